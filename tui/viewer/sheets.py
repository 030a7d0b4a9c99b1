"""What lies behind a match: one decision, or one event in full."""

import json
from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer, Static

from ...engine import Event
from ...reports.browsing.details import ABSENT, ERROR, REJECTED, Detail
from ..look import Pane, plain
from .parts import Page

_ONE_LINE = 66  # of a fact, in 80 columns


def facts_text(facts: dict[str, str]) -> Text:
    """What a model wrote may be long, so it comes last and cannot push the figures out of sight."""
    rows = (
        Text.assemble((f"{name:<9}", "dim"), plain(value, "red" if name in (REJECTED, ERROR) else ""))
        for name, value in sorted(facts.items(), key=lambda fact: len(fact[1]) > _ONE_LINE)
    )
    return Text("\n").join(rows)


class Sheet(Page):
    """Titled panes of text, by their ids."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Back"),
        Binding("tab", "app.focus_next", "Next pane"),
        Binding("l,right", "app.focus_next", "Next pane", show=False, priority=True),
        Binding("h,left", "app.focus_previous", "Previous pane", show=False, priority=True),
        Binding("z", "zoom", "Zoom", tooltip="Fill the screen with this pane"),
    ]

    def __init__(self, title: str, panes: dict[str, tuple[str, Text]]) -> None:
        super().__init__()
        self._heading, self._panes = title, panes

    def compose(self) -> ComposeResult:
        yield Static(plain(self._heading), classes="title")
        yield from self.panes()
        yield Footer(compact=True)

    def panes(self) -> ComposeResult:
        return (Pane(id=name) for name in self._panes)

    def on_mount(self) -> None:
        for name, (title, text) in self._panes.items():
            self.query_one(f"#{name}", Pane).show(title, text)


class EventSheet(Sheet):
    """`events` are the one that has the words, and those without any that follow it."""

    def __init__(self, title: str, words: str, events: Sequence[Event]) -> None:
        first, *rest = events
        data = [json.dumps(first.data, ensure_ascii=False)]
        data += [f"Then {event.kind}: {json.dumps(event.data, ensure_ascii=False)}" for event in rest]
        text = Text("\n\n").join([plain(words), *(plain(each, "dim") for each in data)])
        super().__init__(title, {"event": (first.kind, text)})


class DecisionSheet(Sheet):
    AUTO_FOCUS = "#prompt"
    DEFAULT_CSS = """
    DecisionSheet #facts { height: auto; max-height: 45%; }
    DecisionSheet #prompt { width: 3fr; }
    DecisionSheet #said { width: 2fr; }
    """

    def __init__(self, title: str, detail: Detail) -> None:
        def text(said: str) -> Text:
            return plain(said, "dim italic" if said == ABSENT else "")

        panes = {
            "facts": ("Decision", facts_text(detail.facts)),
            "prompt": (detail.prompt_title, text(detail.prompt)),
            "reply": ("Raw reply", text(detail.reply)),
            "reasoning": ("Reasoning", text(detail.reasoning)),
        }
        super().__init__(title, panes)

    def panes(self) -> ComposeResult:
        yield Pane(id="facts")
        with Horizontal():
            yield Pane(id="prompt")
            with Vertical(id="said"):
                yield Pane(id="reply")
                yield Pane(id="reasoning")
