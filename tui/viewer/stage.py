"""The widgets of the match screen. Each is given one viewpoint's telling, and can show nothing else."""

from collections.abc import Collection, Mapping

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from ...engine import Event, Game
from ...engine.events import CLAIM_ANSWERED
from ...reports.browsing.story import QUIET_KINDS, Telling, Viewpoint, is_failure, is_false_claim
from ..look import line, plain
from ..pictures import picture
from ..pictures.scene import FALSE

# The least that the events keep of the stage's height: a share, by the screen's width, and a number of rows.
_EVENTS_NARROW, _EVENTS_WIDE, _FEWEST_ROWS = 0.28, 0.24, 5


def named(viewpoint: Viewpoint) -> str:
    return f"Seat {viewpoint}" if isinstance(viewpoint, int) else viewpoint.capitalize()


def _audience(event: Event) -> str:
    if event.to == "all":
        return "all"
    return "to " + ",".join(map(str, event.to)) if event.to else "ref"


def _answers_up_to(telling: Telling, step: int) -> int:
    """How many events in a row, ending with this one, are answers to claims."""
    others = (each for each in range(step, -1, -1) if telling.events[each].kind != CLAIM_ANSWERED)
    return step - next(others, -1)


class Moved(Message):
    def __init__(self, cursor: int) -> None:
        super().__init__()
        self.cursor = cursor


class Picture(VerticalScroll, can_focus=False):
    class Drawn(Message):
        pass

    _shown: tuple[Game | None, Telling, int] | None = None
    room = 0  # the rows that it may fill, with its border
    # The most rows that it has needed in this perspective. Were it to shrink again, the events would jump.
    needed = 0
    _space = (0, 0)  # the width and the room in which it needed them

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def show(self, title: str, game: Game | None, telling: Telling, cursor: int) -> None:
        self.border_title = plain(title)
        if self._shown and self._shown[1] is not telling:
            self.needed = 0
        self._shown = game, telling, cursor
        self.draw()

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        if self._shown and self.room and (width := self.scrollable_content_region.width):
            game, telling, cursor = self._shown
            known, border = telling.pictured(telling.known(cursor)), self.gutter.height
            drawn = picture(game, telling.header, known, telling.viewpoint, width, self.room - border)
            self.query_one(Static).update(drawn)
            console = self.app.console  # pyright: ignore[reportUnknownMemberType]
            rows = len(console.render_lines(drawn, console.options.update_width(width), pad=False)) + border
            if (width, self.room) != self._space:
                self._space, self.needed = (width, self.room), 0
            if rows > self.needed:
                self.needed = rows
                self.post_message(self.Drawn())


class Stage(Container):
    """Where the pictures stand above the events, the events get the rows that the pictures do not need."""

    def _is_stacked(self) -> bool:
        screen = self.screen
        return not screen.has_class("zoomed") and (screen.has_class("split") or not screen.has_class("-wide"))

    def _room(self) -> int:
        share = _EVENTS_WIDE if self.screen.has_class("-wide") else _EVENTS_NARROW
        kept = max(_FEWEST_ROWS, int(self.size.height * share)) if self._is_stacked() else 0
        return max(0, self.size.height - kept)

    def arrange_rows(self) -> None:
        for each in self.query(Picture):
            each.room = self._room()
            each.draw()
        self.on_picture_drawn()

    def on_resize(self) -> None:
        self.arrange_rows()

    def on_picture_drawn(self) -> None:
        needed = max(each.needed for each in self.query(Picture) if each.display)
        rows = min(needed, self._room()) if self._is_stacked() else 0
        self.query_one("#pictures").styles.height = rows or "1fr"


class Log(Widget):
    """The events up to the cursor, newest last. Only those that fit are put into words."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._telling: Telling | None = None
        self._cursor = 0
        self._cited: Collection[int] = ()
        self._cursors: list[int] = []  # of each line drawn

    def show(self, telling: Telling, cursor: int, cited: Collection[int]) -> None:
        self._telling, self._cursor, self._cited = telling, cursor, cited
        self.refresh()

    def render(self) -> Text:
        telling, height = self._telling, self.size.height
        if telling is None or (current := telling.current(self._cursor)) is None:
            self._cursors = []
            return plain("Nothing has been told in words yet.", "dim")
        lines: list[Text] = []
        self._cursors = []
        step = current
        # A vote answers dozens of claims, which would push the vote itself out of sight.
        folding = telling.events[step].kind != CLAIM_ANSWERED
        while step is not None and len(lines) < height:
            answers = _answers_up_to(telling, step) if folding else 0
            if answers > 2:
                step -= answers - 1
                entry = [
                    self._margin(telling, step, False).append(f"{answers} answers to claims", "not bold dim")
                ]
            else:
                entry = self._entry(telling, step, step == current)
            lines[:0], self._cursors[:0] = entry, [telling.step(telling.cursors[step], 0)] * len(entry)
            step = telling.current(telling.cursors[step] - 1)
        self._cursors = self._cursors[-height:]
        return Text("\n", no_wrap=True).join(lines[-height:])

    def _margin(self, telling: Telling, step: int, current: bool) -> Text:
        event, cursor = telling.events[step], telling.cursors[step]
        margin = Text("▶" if current else " ", "bold")
        margin.append(f"{telling.number(step):>4} ", "not bold dim")
        if telling.referee:
            margin.append(line(_audience(event), 7, "not bold cyan")).append(
                "*" if cursor in self._cited else " ", "magenta"
            )
        return margin

    def _entry(self, telling: Telling, step: int, current: bool) -> list[Text]:
        event, margin = telling.events[step], self._margin(telling, step, current)
        false = is_false_claim(event) or telling.cursors[step] in telling.false_statements
        style = "dim" if event.kind in QUIET_KINDS and not current else ""
        if false or is_failure(event):
            style = "red"
        width = max(10, self.size.width - margin.cell_len)
        room = self.size.height if current else max(3, self.size.height // 5)
        told = f"{FALSE} " * false + telling.words(step)[: width * (room + 1)]
        words = plain(told, f"bold {style}" if current else style)
        rows = list(words.wrap(self.app.console, width))  # pyright: ignore[reportUnknownMemberType]
        if len(rows) > room:
            rows[room - 1 :] = [plain("… Enter shows all of it" if current else "…", "dim")]
        indent = Text(" " * margin.cell_len)
        return [Text.assemble(indent if index else margin, row) for index, row in enumerate(rows)]

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is not None and at.y < len(self._cursors):
            self.post_message(Moved(self._cursors[at.y]))

    def on_mouse_scroll_down(self) -> None:
        if self._telling:
            self.post_message(Moved(self._telling.step(self._cursor, 1)))

    def on_mouse_scroll_up(self) -> None:
        if self._telling:
            self.post_message(Moved(self._telling.step(self._cursor, -1)))


class Timeline(Widget):
    """The whole match in a line. It shows the future, so it is the referee's alone."""

    ALLOW_SELECT = False
    _cursor = 0
    _length = 1
    _marks: Mapping[int, tuple[str, str]] = {}

    def show(self, cursor: int, length: int, marks: Mapping[int, tuple[str, str]]) -> None:
        self._cursor, self._length, self._marks = cursor, length, marks
        self.refresh()

    def render(self) -> Text:
        width, last = max(1, self.size.width), max(1, self._length - 1)
        here = self._cursor * (width - 1) // last
        cells = [("━", "cyan") if x < here else ("─", "dim") for x in range(width)]
        for cursor, mark in self._marks.items():
            cells[cursor * (width - 1) // last] = mark
        cells[here] = ("●", "bold")
        return Text.assemble(*cells)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is not None:  # the first cell is falsy
            self.post_message(Moved(-(-at.x * max(0, self._length - 1) // max(1, self.size.width - 1))))


class Perspectives(Widget):
    """A tab for each viewpoint, and where the match stands."""

    ALLOW_SELECT = False

    class Chosen(Message):
        def __init__(self, viewpoint: Viewpoint) -> None:
            super().__init__()
            self.viewpoint: Viewpoint = viewpoint

    def __init__(self, viewpoints: list[Viewpoint]) -> None:
        super().__init__()
        self._viewpoints = viewpoints
        self._chosen: Viewpoint = "referee"
        self._where = ""

    def show(self, chosen: Viewpoint, where: str) -> None:
        self._chosen, self._where = chosen, where
        self.refresh()

    def _tabs(self) -> list[Text]:
        short = 9 * len(self._viewpoints) + 28 > self.size.width
        return [
            Text(f"[{named(each)}]", "bold reverse")
            if each == self._chosen
            else Text(f" {each if short and isinstance(each, int) else named(each)} ", "dim")
            for each in self._viewpoints
        ]

    def render(self) -> Text:
        tabs = Text().join(self._tabs())
        return tabs.append(line(self._where, max(1, self.size.width - tabs.cell_len), right=True))

    def on_click(self, event: events.Click) -> None:
        edge = self.gutter.left
        for viewpoint, tab in zip(self._viewpoints, self._tabs(), strict=True):
            if event.x < (edge := edge + tab.cell_len):
                self.post_message(self.Chosen(viewpoint))
                return
