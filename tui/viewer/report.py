"""The whole report document on one screen. Each section appears as soon as it is computed."""

from typing import ClassVar

from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Footer, Static

from ...engine import InputError
from ...reports.browsing.ticks import Tick
from ...reports.contents.opening import opening
from ...reports.document import Chapter
from ...reports.layout import chapter_lines, lines_of
from ...reports.reporting import chapters
from ...reports.section_types import Detail, Form
from ...reports.sources import Results
from ..look import Pane, plain
from .parts import Job, Page, Pick

_FORM = Form(Detail.FULL)


class Lines(ScrollView, can_focus=True):
    """Draws only the lines in sight, since the report on seventy agents has thousands."""

    DEFAULT_CSS = "Lines { padding: 0 0 0 1; overflow-y: scroll; scrollbar-size: 1 1; }"
    BINDINGS: ClassVar[list[BindingType]] = Pane.BINDINGS

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Text] = []

    def show(self, lines: list[Text]) -> None:
        self.lines = lines
        self.virtual_size = Size(max((line.cell_len for line in lines), default=0), len(lines))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        line = self.lines[top + y] if top + y < len(self.lines) else Text()
        segments = Segment.apply_style(line.render(self.app.console), self.rich_style)  # pyright: ignore[reportUnknownMemberType]
        return Strip(segments).crop_extend(left, left + self.size.width, self.rich_style)


class ReportScreen(Page):
    AUTO_FOCUS = "Lines"
    HELP = (
        "The whole report, as it stood when this screen was opened. Its charts are on the page that "
        "`darkforest report RUN --html FILE` writes."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Back"),
        Binding("right_square_bracket,n", "step(1)", "Next section"),
        Binding("left_square_bracket,N", "step(-1)", "Previous section"),
        Binding("colon", "pick", "Sections", key_display=":", tooltip="Go to a section"),
    ]

    def __init__(self, name: str, results: Results) -> None:
        super().__init__()
        self._run_name, self._results = name, results
        self._view = Lines()
        self._computed: list[Chapter] = []  # only the job's thread adds to it
        self._laid: list[tuple[Chapter, list[Text]]] = []
        self._starts: list[tuple[str, int]] = []  # each section's title and first line
        self._width = 0
        self._job: Job[None] | None = None

    @property
    def busy(self) -> bool:
        return self._job is None or self._job.running

    def compose(self) -> ComposeResult:
        yield Static(classes="title")
        yield Static(classes="banner")
        yield self._view
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.banner([])
        self._job = Job(self, self._compute, self._finished)
        self.call_after_refresh(self._draw)
        self.set_interval(0.25, self._draw)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def _compute(self, tick: Tick) -> None:
        for chapter in chapters(self._results, _FORM):
            self._computed.append(chapter)
            # This ends the work if the screen has been closed.
            tick(chapter.title)

    def _finished(self, fault: InputError | None) -> None:
        if fault:
            self.banner([f"The rest of the report cannot be shown: {fault}"])
        self._draw()

    def _draw(self) -> None:
        state = " · computing further sections…" if self.busy else ""
        self.query_one(".title", Static).update(plain(f"{self._run_name} · report{state}"))
        width, computed = self._view.scrollable_content_region.width, self._computed[:]
        if not width or (width, len(computed)) == (self._width, len(self._laid)):
            return
        if width != self._width:
            self._width, self._laid = width, []
        self._laid += [(chapter, chapter_lines(chapter, width)) for chapter in computed[len(self._laid) :]]
        lines = lines_of(list(opening(self._results, _FORM)), width)
        self._starts = []
        for chapter, own in self._laid:
            if own:
                self._starts.append((chapter.title, len(lines) + 1))
                lines += [Text(), *own]
        self._view.show(lines)

    def _go_to(self, line: int) -> None:
        self._view.scroll_to(y=line, animate=False)

    def action_step(self, by: int) -> None:
        top = self._view.scroll_offset.y
        if by > 0:
            self._go_to(min((start for _, start in self._starts if start > top), default=top))
        else:
            self._go_to(max((start for _, start in self._starts if start < top), default=0))

    def action_pick(self) -> None:
        def choose(index: int | None) -> None:
            if index is not None:
                self._go_to(self._starts[index][1])

        if self._starts:
            self.viewer.push_screen(Pick("Which section?", [title for title, _ in self._starts]), choose)
