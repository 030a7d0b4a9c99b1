"""The list of matches. Only the rows on the screen are read or drawn."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ...reports.browsing.match_list import Listing, Row, position_of
from ...reports.browsing.set_aside import MARK
from ...reports.browsing.teams import Team, teams_of
from ..look import line

_WIDE = 110
_LEGIBLE = 11  # cells for a seat's name and score
_TEAM = 26  # and for a team's name and one member's
_LONGEST = 30  # and for the names of the judges that are compared


class _Column(NamedTuple):
    key: str
    heading: str
    width: int
    sort: str


class MatchList(ScrollView, can_focus=True):
    """Its first line, the headings, stays in place."""

    DEFAULT_CSS = """
    MatchList {
        height: 1fr;
        min-height: 6;
        border: round $foreground 30%;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $text-muted;
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
    }
    MatchList:focus { border: heavy $primary; }
    MatchList > .match-list--cursor { background: $primary 30%; }
    """
    COMPONENT_CLASSES: ClassVar[set[str]] = {"match-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", tooltip="Open the match"),
        Binding("right,l", "open", "Open the match", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("pagedown,ctrl+d", "page(1)", "Page down", show=False),
        Binding("pageup,ctrl+u", "page(-1)", "Page up", show=False),
        Binding("home,g", "move(-1_000_000_000)", "First match", show=False),
        Binding("end,G", "move(1_000_000_000)", "Last match", show=False),
    ]

    class Opened(Message):
        def __init__(self, row: Row) -> None:
            super().__init__()
            self.row = row

    class Sorted(Message):
        def __init__(self, by: str) -> None:
            super().__init__()
            self.by = by

    def __init__(self, is_set_aside: Callable[[int], bool]) -> None:
        super().__init__()
        self._is_set_aside = is_set_aside
        self.rows: Listing | list[Row] = []
        self.disputed: frozenset[int] = frozenset()
        self.cursor = 0
        self.empty = ""
        self._highest = 0

    def show(self, rows: Listing | list[Row], stay: bool) -> None:
        """With `stay`, the cursor keeps its match."""
        here = position_of(rows, self.rows[self.cursor].match) if stay and self.cursor else None
        self.rows, self._highest = rows, max(self._highest, len(rows) - 1)
        self.virtual_size = Size(0, len(rows) + 1)
        if here == self.cursor:
            self.refresh()
        else:
            self.move_to(here or 0)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, force=True, immediate=True)
        self.refresh()

    def action_move(self, by: int) -> None:
        self.move_to(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.size.height - 2))

    def action_open(self) -> None:
        if len(self.rows):
            self.post_message(self.Opened(self.rows[self.cursor]))

    def on_click(self, event: events.Click) -> None:
        """A click on a heading sorts; on a row it selects, and on the selected row it opens."""
        if (at := event.get_content_offset(self)) is None:
            return
        index, edge = self.scroll_offset.y + at.y - 1, 0
        if at.y == 0:
            for _, _, width, sort in self._columns():
                if edge <= at.x < (edge := edge + width + 1) and sort:
                    self.post_message(self.Sorted(sort))
                    return
        elif index == self.cursor:
            self.action_open()
        elif index < len(self.rows):
            self.move_to(index)

    def hidden_columns(self) -> list[str]:
        return [] if self.scrollable_content_region.width >= _WIDE else ["Deal", "Decisions"]

    def _columns(self) -> list[_Column]:
        width = self.scrollable_content_region.width
        wide = width >= _WIDE
        before = [_Column("match", "Match", max(7 if wide else 6, len(str(self._highest)) + 1), "match")]
        after = [
            _Column("failures", "Fail", 4, "failures"),
            _Column("violations", "Viol", 4, "violations"),
            _Column("notes", "Notes", 24, "") if wide else _Column("notes", "Note", 4, ""),
        ]
        if wide:
            before.append(_Column("deal", "Deal", 6, "match"))
            after.insert(0, _Column("decisions", "Decisions", 9, "decisions"))
        rest = width - sum(column.width + 1 for column in before + after)
        return [*before, _Column("seats", "Seats and scores", max(rest, 10), "score"), *after]

    def render_line(self, y: int) -> Strip:
        columns, index = self._columns(), self.scroll_offset.y + y - 1
        style, width = self.rich_style, self.scrollable_content_region.width
        if y == 0:
            cells = [line(name, size, "dim", sort not in ("score", "")) for _, name, size, sort in columns]
        elif index < len(self.rows):
            cells = [self._cell(self.rows[index], key, size) for key, _, size, _ in columns]
            if index == self.cursor:
                cells[0] = Text.assemble("▶", cells[0].plain.removeprefix(" "), style="bold")
                style = self.get_component_rich_style("match-list--cursor")
        else:
            cells = [line(f" {self.empty}" if index == 0 else "", width, "dim")]
        console = self.app.console  # pyright: ignore[reportUnknownMemberType]
        segments = Text(" ").join(cells).render(console)
        return Strip(segments).apply_style(style).crop_extend(0, width, style)

    def _cell(self, row: Row, key: str, width: int) -> Text:
        if key == "seats":
            return _seats(row, width)
        if key == "notes":
            notes = [("judges differ" if width > 5 else "≠")] if row.match in self.disputed else []
            notes += [row.damage.status.upper()] if row.damage else []
            notes += [MARK if width > 5 else "out"] if self._is_set_aside(row.match) else []
            notes += [row.origin] if row.origin else []
            return line(" ".join(notes), width, "bold red" if row.damage else "magenta")
        if key == "match":
            return line(str(row.match), width, right=True)
        if key in ("failures", "violations"):
            count = sum(row.failed if key == "failures" else row.violations)
            return line("?" if row.damage else str(count or "·"), width, "bold red" if count else "dim", True)
        number = row.deal if key == "deal" else row.decisions
        return line("?" if row.damage else str(number), width, "dim", right=True)


def _leaders(names: Sequence[str], scores: Sequence[float], width: int) -> Text:
    """A few names that can be read tell more than every seat's initial."""
    ranked = sorted(zip(names, scores, strict=True), key=lambda seat: -seat[1])
    shown = min(len(ranked), max(1, (width - 7) // 17))
    room, text = (width - 7) // shown, Text()
    for name, score in ranked[:shown]:
        text.append(_seat(name, f" {score}", room, score == ranked[0][1]))
    text.append(f"+{len(ranked) - shown} more" if shown < len(ranked) else "", "dim")
    text.truncate(width, pad=True, overflow="crop")
    return text


def _seat(name: str, score: str, room: int, best: bool) -> Text:
    named = line(name, max(1, room - len(score) - 1))
    named.rstrip()
    cell = Text.assemble(named, score, style="bold green" if best else "")
    cell.align("left", max(room, cell.cell_len + 1))
    return cell


def _teams(row: Row, scores: Sequence[float], width: int) -> Text:
    """The best team first. The smallest is given its room first, since its members tell the most."""
    teams, cells = teams_of(scores, row.teams), dict[str, Text]()
    # Where a score says only who won, it would repeat the heading.
    decided = teams[0].won and set(scores) == {0, 1}
    names = [name if decided else f"{name} {score}" for name, score in zip(row.seats, scores, strict=True)]
    with_roles = [f"{name} ({role})" for name, role in zip(names, row.roles, strict=False)]
    if (
        with_roles
        and sum(len(each) + 2 for each in (*with_roles, *(team.name for team in teams))) + 4 <= width
    ):
        names = with_roles
    left = width + 2
    for place, team in enumerate(sorted(teams, key=lambda team: len(team.seats))):
        later = len(teams) - place - 1
        room = max(left // (later + 1), left - later * _TEAM) - 2
        cell = cells[team.name] = _members(team, [names[seat] for seat in team.seats], max(room, 1))
        left -= cell.cell_len + 2
    text = Text("  ").join(cells[team.name] for team in teams)
    text.truncate(width, pad=True, overflow="crop")
    return text


def _members(team: Team, names: Sequence[str], room: int) -> Text:
    heading = f"{team.name} won" if team.won else team.name
    forms = [f"{', '.join(names[:shown])} +{len(names) - shown}" for shown in range(len(names) - 1, 0, -1)]
    listed = next((form for form in (", ".join(names), *forms) if len(heading) + 2 + len(form) <= room), None)
    cell = line(f"{heading}: {listed or ', '.join(names)}", room, "green" if team.won else "")
    cell.rstrip()
    cell.stylize("bold", 0, len(heading))
    return cell


def _seats(row: Row, width: int) -> Text:
    if row.damage and not row.scores:
        return line(f"{', '.join(row.seats) or 'Unreadable'}: {row.damage.reason}", width, "red")
    if row.teams and row.scores:
        return _teams(row, row.scores, width)
    room = max(4, min(28, (width + 1) // (len(row.seats) + bool(row.task))))
    if room < _LEGIBLE and row.scores:
        return _leaders(row.seats, row.scores, width)
    text = Text()
    for seat, name in enumerate(row.seats):
        score = f" {row.scores[seat]}" if row.scores else ""
        best = row.scores and len(row.seats) > 1 and row.scores[seat] == max(row.scores)
        text.append(_seat(name, score, room, bool(best)))
    if row.task:
        text.append(line(f"task {row.task}", max(1, width - text.cell_len), "dim"))
    text.truncate(width, pad=True, overflow="crop")
    return text


def differ_words(compared: Sequence[str] | None, is_any: bool) -> str:
    """The key to the mark. A choice of judges is named even if it marks nothing, so that it is not forgotten."""
    if compared is None:
        return "≠ judges differ (D picks them)" if is_any else ""
    names = ", ".join(compared)
    if len(compared) == 1:
        return f"≠ {names if cell_len(names) <= _LONGEST else 'one judge'} flips with the order"
    return f"≠ {names if cell_len(names) <= _LONGEST else f'{len(compared)} chosen judges'} differ"
