"""What the viewer's screens share: slow work in the background, a banner, and three small dialogues."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, Generic, TypeVar, cast

from rich.cells import cell_len
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from ...engine import InputError
from ...engine.wording import count
from ...reports.browsing.ticks import Tick
from ..look import PaneScreen, line, plain

T = TypeVar("T")
_CHOICE = 42  # cells


class _Abandoned(Exception):
    pass


def hidden_words(headings: Sequence[str], room: int) -> str:
    """The mark of a table that has lost columns. It names them if that takes at most `room` cells."""
    named = f"▸ hidden: {', '.join(headings)}"
    counted = f"▸ {count(len(headings), 'column')} hidden"
    return "" if not headings else named if cell_len(named) <= room else counted


class Page(PaneScreen):
    # At the bottom, a message would hide the current event and the timeline.
    DEFAULT_CSS = "Page ToastRack { dock: top; align: right top; margin: 2 0 0 0; }"

    @property
    def viewer(self) -> App[None]:
        return cast(App[None], self.app)  # pyright: ignore[reportUnknownMemberType]

    def say(self, text: str) -> None:
        self.viewer.clear_notifications()
        self.notify(plain(text).plain, markup=False, timeout=3)

    def banner(self, problems: Sequence[str]) -> None:
        banner = self.query_one(".banner", Static)
        banner.display = bool(problems)
        more = f" (And {len(problems) - 1:,} more: see darkforest verify.)" if len(problems) > 1 else ""
        banner.update(plain(problems[0] + more if problems else ""))


class Job(Generic[T]):
    """Runs `work` in a thread, and gives its result or its InputError to `done` on the screen's own.

    Textual's workers are not used, since quitting would wait for them.
    """

    def __init__(self, page: Page, work: Callable[[Tick], T], done: Callable[[T | InputError], Any]) -> None:
        self.progress = "starting"
        self.running = True
        self._page, self._work, self._done = page, work, done
        threading.Thread(target=self._run, daemon=True).start()

    def abandon(self) -> None:
        self.running = False

    def _tick(self, progress: str) -> None:
        if not (self.running and self._page.is_running):
            raise _Abandoned
        self.progress = progress

    def _run(self) -> None:
        try:
            result = self._work(self._tick)
        except _Abandoned:
            return
        except Exception as error:
            result = error
        self._page.call_later(self._finish, result)

    def _finish(self, result: T | Exception) -> None:
        if self.running:
            self.running = False
            if isinstance(result, Exception) and not isinstance(result, InputError):
                raise result
            self._done(result)


class Ask(ModalScreen[str | None]):
    DEFAULT_CSS = """
    Ask { align: center bottom; background: $background 0%; }
    Ask Input { border: round $primary; }
    Ask Input:focus { border: round $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]

    def __init__(self, question: str, value: str = "") -> None:
        super().__init__()
        self._input = Input(value, max_length=200)
        self._input.border_title = plain(question)

    def compose(self) -> ComposeResult:
        yield self._input

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Pick(ModalScreen[int | None]):
    DEFAULT_CSS = """
    Pick { align: center middle; }
    Pick OptionList { width: 48; height: auto; max-height: 80%; }
    Pick OptionList:focus { border: round $primary; }
    Pick OptionList > .option-list--option-highlighted { text-style: bold underline; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss", "Cancel"),
        Binding("j", "move(1)", "Down"),
        Binding("k", "move(-1)", "Up"),
    ]

    def __init__(self, question: str, choices: Sequence[str]) -> None:
        super().__init__()
        self._list = OptionList(*(line(choice, _CHOICE) for choice in choices), markup=False)
        self._list.border_title = plain(question)

    def compose(self) -> ComposeResult:
        yield self._list

    def action_move(self, by: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + by) % self._list.option_count

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.chosen(event.option_index)

    def chosen(self, index: int) -> None:
        self.dismiss(index)


class PickSome(Pick):
    """Space or a click ticks a choice. Textual's own list shows a tick by its colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "Tick"),
        Binding("enter", "finish", "Apply", priority=True),
    ]

    def __init__(
        self,
        question: str,
        choices: Sequence[str],
        ticked: Collection[str],
        done: Callable[[list[str]], None],
    ) -> None:
        self._choices, self._ticked, self._done = choices, set(ticked), done
        super().__init__(question, [self._label(choice) for choice in choices])
        self._list.border_subtitle = "Space ticks · Enter applies"

    def _label(self, choice: str) -> str:
        return f"[{'x' if choice in self._ticked else ' '}] {choice}"

    def action_tick(self) -> None:
        index = self._list.highlighted or 0
        self._ticked ^= {self._choices[index]}
        self._list.replace_option_prompt_at_index(index, line(self._label(self._choices[index]), _CHOICE))

    def chosen(self, index: int) -> None:
        self.action_tick()

    def action_finish(self) -> None:
        if ticked := [choice for choice in self._choices if choice in self._ticked]:
            self.dismiss()
            self._done(ticked)
        else:
            self._list.border_subtitle = "Tick at least one with Space"
