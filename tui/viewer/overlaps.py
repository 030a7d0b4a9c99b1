"""An answer with the phrases that it shares with the crowd. Guillemets mark them, so colour is not needed."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, Static

from ...engine import InputError
from ...reports.browsing.overlaps import Marked, Span
from ...reports.browsing.ticks import Tick
from ..look import Pane, plain
from .parts import Job, Page

_STYLES = ("underline", "underline yellow", "underline bold magenta", "underline bold red")
_LENGTHS = "¹²³⁴"
_PROBLEMS = {
    "empty": "the answer is empty, which is a failure",
    "no_words": "the answer has no word, which is a failure",
    "unknown_prompt": "the crowd does not have this prompt",
    "small_crowd": "too few other models answered this prompt",
}


def highlighted(text: str, spans: Sequence[Span], shortest: int = 1) -> Text:
    """Cut first and escaped after, since spelling out an escape would move the offsets."""
    shown, done = Text(), 0
    for start, end, length in spans:
        if length >= shortest:
            shown.append(plain(text[done:start])).append("«", "dim")
            shown.append(plain(text[start:end], _STYLES[length - 1])).append(
                f"»{_LENGTHS[length - 1]}", "dim"
            )
            done = end
    return shown.append(plain(text[done:]))


def _entry(marked: Marked, shortest: int) -> Text:
    judgment = marked.judgment
    details: dict[str, Any] = judgment.details
    who = judgment.subjects[0].agent + (f", turn {judgment.turn}" if judgment.turn else "")
    if judgment.score is None:
        said = f"no score from {marked.judge}: {_PROBLEMS.get(judgment.problem or '', judgment.problem)}"
        notes = []
    else:
        said = f"{judgment.score:g} from {marked.judge}" + "".join(f", {flag}" for flag in judgment.flags)
        crowd = f"Crowd {str(details.get('crowd'))[:12]}, {details.get('models')} other models."
        notes = [f"{details.get('words')} words. Overlaps of 1 to 4 words: {details.get('overlaps')}.", crowd]
        if marked.spans is None:
            notes.append("That crowd is not at hand, so nothing is marked.")
    return Text.assemble(
        plain(f"{who}: {said}\n", "bold"),
        plain("".join(f"{note}\n" for note in notes), "dim"),
        "\n",
        highlighted(marked.text, marked.spans or (), shortest),
    )


class OverlapSheet(Page):
    AUTO_FOCUS = "#answers"
    HELP = (
        "Other models used the words between « and » too. The raised digit is the length of their sequence."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Back"),
        Binding(
            "1", "shortest(1)", "Shortest marked", key_display="1-4", tooltip="Mark from that many words"
        ),
        *(Binding(str(n), f"shortest({n})", show=False) for n in (2, 3, 4)),
    ]

    def __init__(self, title: str, find: Callable[[Tick], list[Marked]]) -> None:
        super().__init__()
        self._heading, self._find, self._shortest = title, find, 1
        self.found: list[Marked] | InputError | None = None

    def compose(self) -> ComposeResult:
        yield Static(plain(self._heading), classes="title")
        yield Pane(id="answers")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._draw(None)
        Job(self, self._find, self._draw)

    def action_shortest(self, words: int) -> None:
        self._shortest = words
        self._draw(self.found)

    def _draw(self, found: list[Marked] | InputError | None) -> None:
        self.found = found
        if isinstance(found, list):
            text = Text("\n\n").join(_entry(each, self._shortest) for each in found)
        else:
            text = plain("Reading the crowd…", "dim") if found is None else plain(str(found), "red")
        title = f"Shared with the crowd: «phrase»ⁿ, by sequences of n ≥ {self._shortest} words"
        self.query_one(Pane).show(title, text)
