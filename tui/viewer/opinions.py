"""The judges' opinions of a match, a column for each judge. What they say of one seat begins on one row."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalScroll
from textual.widgets import Static

from ...engine.wording import count
from ...judges.judgment import Judgment
from ...reports.browsing.details import ABSENT, by_seat, judge_words, remarks_on, verdict_words
from ...reports.browsing.match_records import MatchRecords, standing_of
from ...reports.browsing.story import Story
from ..look import Pane, plain
from .sheets import Sheet

_NARROWEST = 26  # of a judge's pane: three fit in 80 columns


def _opinion(judgment: Judgment, match: int) -> Text:
    text = Text.assemble(plain(verdict_words(judgment, match), "bold"), "\n")
    reason = judgment.rationale or judgment.raw
    text.append(plain(reason) if reason else plain(f"Rationale {ABSENT}.", "dim italic"))
    remarks = "; ".join(remarks_on(judgment))
    return text.append(plain(f"\n{remarks}", "dim")) if remarks else text


def _columns(story: Story, records: MatchRecords) -> list[list[Text]]:
    """For each judge, a cell for each seat and turn that any judge has spoken of, and then what it measures."""
    match, names = story.header.match, story.header.seats
    grouped = [by_seat(judgments, match) for _, judgments in records.opinions]
    rows = sorted({row for each in grouped for row in each})
    columns: list[list[Text]] = []
    for (info, judgments), said in zip(records.opinions, grouped, strict=True):
        cells: list[Text] = []
        named = {(s.seat, each.turn or 0) for each in judgments for s in each.subjects if s.match == match}
        for seat, turn in rows:
            instead = "compared above" if (seat, turn) in named else "no opinion"
            who = f"{names[seat]} (seat {seat})" if seat < len(names) else f"Seat {seat}"
            absent = plain(f"{f'Turn {turn}: ' if turn else ''}{who}: {instead}", "dim")
            opinions = [_opinion(judgment, match) for judgment in said.get((seat, turn), ())]
            cells.append(Text("\n\n").join(opinions) if opinions else absent)
        if not said:
            cells = [plain("It has not judged this match."), *(Text() for _ in rows[1:])]
        columns.append([*cells, plain(judge_words(info), "dim italic")])
    return columns


class Opinion(Pane):
    def on_resize(self) -> None:
        if isinstance(sheet := self.screen, OpinionSheet):
            sheet.call_after_refresh(sheet.align)


class OpinionSheet(Sheet):
    AUTO_FOCUS = "#judges Pane"
    HELP = "The scores are the rules' own. What judges say is opinion, and changes no outcome."
    DEFAULT_CSS = """
    OpinionSheet #record { height: auto; max-height: 40%; }
    OpinionSheet #judges { scrollbar-size-horizontal: 0; }
    OpinionSheet Opinion { scrollbar-gutter: stable; padding: 0 0 0 1; }
    OpinionSheet #hidden { display: none; height: 1; padding: 0 1; color: $warning; }
    """

    def __init__(self, title: str, story: Story, records: MatchRecords) -> None:
        status, reasons = standing_of(story, records)
        record = plain(" ".join(reasons) + "\n").append(
            f"Digest {story.replay.digest.hex() or 'unsealed'}", "dim"
        )
        if story.game and story.events and story.events[-1].kind == "outcome":
            scores = story.told("referee").words(len(story.events) - 1)
            record = Text.assemble(plain(scores, "bold"), "\n", record)
        panes = {"record": (f"The record: {status}", record)}
        titles = [f"Opinion of {info.name}" for info, _ in records.opinions] or ["Opinions"]
        none = plain("There are none. `darkforest judge` adds them to a run.")
        self._columns = _columns(story, records) or [[none]]
        for number, (name, cells) in enumerate(zip(titles, self._columns, strict=True)):
            # They can be aligned only once the panes have a width.
            panes[f"judge{number}"] = (name, Text("\n\n").join(cells))
        super().__init__(title, panes)

    def panes(self) -> ComposeResult:
        yield Pane(id="record")
        yield Static(id="hidden", markup=False)
        with HorizontalScroll(id="judges", can_focus=False):
            yield from (Opinion(id=name) for name in self._panes if name != "record")

    def on_mount(self) -> None:
        for pane in self.query(Opinion):
            self.watch(pane, "scroll_y", partial(self._scroll_with, pane), init=False)
        self.watch(self.query_one("#judges"), "scroll_x", self._mark_hidden, init=False)

    def _beside(self) -> int:
        return max(1, min(len(self._columns), self.size.width // _NARROWEST))

    def on_resize(self) -> None:
        """Not `1fr` with a least width: once that overflows, Textual gives each pane the whole screen."""
        for pane in self.query(Opinion):
            pane.styles.width = "100%" if pane is self.maximized else f"{100 / self._beside()}%"
        self._mark_hidden()

    def action_zoom(self) -> None:
        super().action_zoom()
        self.on_resize()

    def minimize(self) -> None:
        """Esc ends a zoom too."""
        super().minimize()
        self.on_resize()

    def align(self) -> None:
        """Each cell is wrapped here and padded to the tallest of its row. A zoomed pane stands alone."""
        shown = list(zip(self.query(Opinion), self._columns, strict=True))
        shown = [each for each in shown if each[0] is self.maximized] or shown
        if not (width := min(pane.scrollable_content_region.width for pane, _ in shown)):
            return
        wrapped = [[list(cell.wrap(self.viewer.console, width)) for cell in cells] for _, cells in shown]
        heights = [max(map(len, row)) + 1 for row in zip(*wrapped, strict=True)]
        for (pane, _), cells in zip(shown, wrapped, strict=True):
            padded = (cell + [Text()] * (tall - len(cell)) for cell, tall in zip(cells, heights, strict=True))
            pane.query_one(Static).update(Text("\n").join([row for cell in padded for row in cell][:-1]))

    def _scroll_with(self, moved: Opinion) -> None:
        for pane in self.query(Opinion):
            if not self.maximized and pane.scroll_y != moved.scroll_y:
                pane.scroll_to(y=moved.scroll_y, animate=False, immediate=True)

    def _mark_hidden(self) -> None:
        judges, mark = self.query_one("#judges"), self.query_one("#hidden", Static)
        hidden = len(self._columns) - self._beside()
        left = round(hidden * judges.scroll_x / judges.max_scroll_x) if judges.max_scroll_x else 0
        before = f"◀ {count(left, 'more judge')} (←)" if left else ""
        after = f"{count(hidden - left, 'more judge')} (→) ▶" if hidden > left else ""
        mark.display = hidden > 0
        mark.update(before + after.rjust(self.size.width - 2 - len(before)))
