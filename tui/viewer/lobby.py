"""The first screen: the standings over the list of matches. It is usable before either is computed."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, Static

from ...engine import InputError
from ...engine.ids import moment_of
from ...replays import Damage
from ...reports.browsing.library import Library
from ...reports.browsing.match_list import Row, position_of, read_row
from ...reports.browsing.query import SORTS, Query, select
from ...reports.browsing.scoreboard import Scoreboard
from ...reports.browsing.set_aside import is_set_aside
from ...reports.browsing.story import Story
from ...reports.browsing.ticks import Tick
from ..look import Pane, plain
from .match import MatchScreen
from .matchlist import MatchList, differ_words
from .parts import Ask, Job, Page, Pick, PickSome, hidden_words
from .search import QUESTION, SearchScreen
from .standings import hidden_columns, standings_text

FOLLOW_S = 2.0
_WAIT_S = 0.1


class Lobby(Page):
    AUTO_FOCUS = "MatchList"
    HELP = (
        "Outcomes come from the rules, and judges give opinions; they are never mixed. In the list, a match's "
        "best score is bold, Fail counts failed tries, Viol counts illegal orders and budget breaches, and ≠ "
        "marks a match on which judges differ. With an agent chosen, filters and sorts use its own figures."
    )
    DEFAULT_CSS = """
    #origin { height: auto; max-height: 3; padding: 0 1; color: $warning; text-style: bold; }
    #standings { height: auto; max-height: 50%; border-subtitle-color: $text-muted; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search", key_display="/", tooltip=QUESTION),
        Binding("a", "agent", "Agent", tooltip="Only one agent's matches"),
        Binding("f", "only('failure')", "Fail", tooltip="Only matches with a failure"),
        Binding("v", "only('violation')", "Viol", tooltip="Only matches with a violation"),
        Binding("d", "only('disputed')", "Differ", tooltip="Only matches on which judges differ"),
        Binding("D", "judges", "Choose the judges that ≠ and d compare", show=False),
        Binding("s", "sort", "Sort", tooltip="Sort by the next figure"),
        Binding("R", "report", "Report", tooltip="Read the whole report"),
        Binding("F", "filter", "Filter by an agent, a task or a kind of failure", show=False),
        Binding("r", "reverse", "Reverse the order", show=False),
        Binding("colon", "jump", "Go to a match by number or id", show=False, key_display=":"),
        Binding("escape", "clear", "Clear filters and order", show=False),
        Binding("tab", "app.focus_next", "Scroll the standings, or the list", show=False),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library, self.asked = library, Query()
        self.board: Scoreboard | InputError | None = None
        self._list = MatchList(lambda match: is_set_aside(library.run, match))
        self._standings = Pane(id="standings")
        self._survey: Job[Any] | None = None
        self._selection: Job[list[Row]] | None = None
        self._faults: list[str] = []
        self._began = self._next_look = 0.0
        self._said: object = None

    @property
    def busy(self) -> bool:
        return self._survey is None or any(job and job.running for job in (self._survey, self._selection))

    def compose(self) -> ComposeResult:
        yield Static(classes="title")
        if origin := self.library.origin():
            yield Static(plain(origin), id="origin")
        yield Static(classes="banner")
        yield self._standings
        yield self._list
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._select(stay=False)
        self.call_after_refresh(self._start_survey)
        self.set_interval(0.25, self._pulse)

    def on_resize(self) -> None:
        self._draw_standings()

    def _start_survey(self) -> None:
        self._began = time.monotonic()
        self._survey = Job(
            self, lambda tick: self.library.standings(self._patient(tick)), self._got_standings
        )
        self._draw_standings()

    def _patient(self, tick: Tick) -> Tick:
        """Makes the survey wait while a search is in view, which it would otherwise slow by half or more."""
        viewer = self.viewer

        def wait(progress: str) -> None:
            tick(progress)
            while any(isinstance(screen, SearchScreen) for screen in viewer.screen_stack[-1:]):
                time.sleep(_WAIT_S)
                tick(progress)

        return wait

    def _got_standings(self, board: Scoreboard | InputError) -> None:
        def rest(tick: Tick) -> frozenset[int]:
            self.library.rows(self._patient(tick))
            return self.library.disputed(self._patient(tick))

        self.board = board
        self._survey = Job(self, rest, self._got_disputes)
        self._draw_standings()
        self._draw_status()

    def _got_disputes(self, disputed: frozenset[int] | InputError) -> None:
        self._faults = [str(each) for each in (self.board, disputed) if isinstance(each, InputError)][:1]
        self._list.disputed = frozenset() if isinstance(disputed, InputError) else disputed
        # Following a large run may take half of a core, and no more.
        self._next_look = time.monotonic() + max(FOLLOW_S, time.monotonic() - self._began)
        if self.asked == Query():
            self._select(stay=True)
        self._list.refresh()
        self._draw_status()

    def _pulse(self) -> None:
        if not self.busy and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + FOLLOW_S
            self.follow()
        if self.board is None:
            self._draw_standings()
        self._draw_status()

    def follow(self) -> None:
        if self.library.refresh():
            self._select(stay=True)
            self._start_survey()

    def _select(self, stay: bool) -> None:
        def got(rows: list[Row] | InputError) -> None:
            if isinstance(rows, InputError):
                self.say(str(rows))
            self._list.empty = "No match fits. Esc clears the filters."
            self._list.show([] if isinstance(rows, InputError) else rows, stay)
            self._draw_status()

        if self._selection:
            self._selection.abandon()
        if (asked := self.asked) == Query():
            self._list.empty = self.library.why_empty()
            self._list.show(self.library.listing(), stay)
        else:
            self._selection = Job(self, lambda tick: select(self.library, asked, tick), got)
        self._draw_status()

    def _draw_standings(self) -> None:
        if isinstance(self.board, Scoreboard):
            text = standings_text(self.board, self.size.width - 5)
            hidden = hidden_words(hidden_columns(self.board, self.size.width - 5), self.size.width - 24)
            self._standings.border_subtitle = plain(
                hidden + " · R shows all" * bool(hidden and self.board.results)
            )
        elif self.board is None:
            text = plain(f"Computing: {self._survey.progress if self._survey else 'starting'}…")
            text.append("\nThe matches below can be opened meanwhile.", "dim")
        else:
            text = plain(f"There are no standings, since {self.board}")
        self._standings.border_title = plain("Standings")
        self._standings.query_one(Static).update(text)

    def _draw_status(self) -> None:
        library, listed = self.library, f"{len(self._list.rows):,}"
        title = f"{library.path.name} · {library.summary()}"
        if self._selection and self._selection.running:
            listed = f"selecting, {self._selection.progress}…"
        heading = f"Matches: {self.asked.words()} ({listed})" if self.asked != Query() else "Matches"
        marks = differ_words(library.compared, bool(self._list.disputed))
        hidden = hidden_words(self._list.hidden_columns(), self.size.width - len(marks) - 10)
        foot = " · ".join(filter(None, (marks, hidden)))
        if self.board is not None and self._survey and self._survey.running:
            foot = f"{self._survey.progress}…"
        problems = [f"DAMAGED: {problem}" for problem in library.problems() or self._faults]
        if self._said != (said := (title, heading, foot, problems)):
            self._said = said
            self.query_one(".title", Static).update(plain(title))
            self._list.border_title, self._list.border_subtitle = (
                plain(heading.replace("\n", " ")),
                plain(foot),
            )
            self.banner(problems)

    def _ask(self, **changes: Any) -> None:
        self.asked = replace(self.asked, **changes)
        self._select(stay=False)

    def action_report(self) -> None:
        # Its sections import much that the first screen should not wait for.
        from .report import ReportScreen

        if self.board is None:
            self.say("The report follows from the standings, which are still being computed.")
        elif isinstance(self.board, InputError):
            self.say(f"There is no report, since {self.board}")
        elif self.board.results is None:
            self.say("There is no report without a run's plan.")
        else:
            self.viewer.push_screen(ReportScreen(self.library.path.name, self.board.results))

    def action_search(self) -> None:
        def open_hit(row: Row, event: int | None) -> None:
            self.open(row, event=event)

        self.viewer.push_screen(SearchScreen(self.library, self.asked.agent, open_hit))

    def action_filter(self) -> None:
        def narrow(text: str | None) -> None:
            if text is not None:
                self._ask(text=text.strip())

        self.viewer.push_screen(
            Ask("Filter by an agent, a task or a kind of failure", self.asked.text), narrow
        )

    def action_agent(self) -> None:
        def choose(index: int | None) -> None:
            if index is not None:
                self._ask(agent=[None, *agents][index])

        agents = self.library.agents()
        self.viewer.push_screen(Pick("Whose matches?", ["Everyone's", *agents]), choose)

    def action_judges(self) -> None:
        def compare(names: list[str]) -> None:
            library.compared = None if names == library.judges else tuple(names)
            if self._survey and self.board is not None:
                self._survey.abandon()
                self._got_standings(self.board)
            self._select(stay=True)

        library = self.library
        if library.judges:
            ticked = library.compared or library.judges
            self.viewer.push_screen(PickSome("Which judges are compared?", library.judges, ticked, compare))
        else:
            self.say(
                "The judgments are still being read." if self.busy else "There are no judges to compare."
            )

    def action_only(self, what: str) -> None:
        self._ask(**{what: not getattr(self.asked, what)})

    def action_sort(self) -> None:
        self._ask(sort=SORTS[(SORTS.index(self.asked.sort) + 1) % len(SORTS)], reverse=False)

    def action_reverse(self) -> None:
        self._ask(reverse=not self.asked.reverse)

    def on_match_list_sorted(self, event: MatchList.Sorted) -> None:
        self._ask(sort=event.by, reverse=event.by == self.asked.sort and not self.asked.reverse)

    def action_clear(self) -> None:
        self.asked = Query()
        self._select(stay=True)

    def action_jump(self) -> None:
        def jump(text: str | None) -> None:
            if not (text := (text or "").strip()):
                return
            with suppress(InputError):
                match, event = moment_of(text)
                if (index := position_of(self._list.rows, match)) is not None:
                    self._list.move_to(index)
                    if event is not None:
                        self.open(self._list.rows[index], event=event)
                    return
            self.say(f"There is no match {text} in this list.")

        self.viewer.push_screen(Ask("Go to match number or id"), jump)

    def on_match_list_opened(self, event: MatchList.Opened) -> None:
        self.open(event.row)

    def open(self, row: Row, seat: int | None = None, event: int | None = None) -> None:
        try:
            story = Story(read_row(row), row.damage)
        except (Damage, OSError) as error:
            self.say(f"Match {row.match} cannot be opened: {error}.")
        else:
            screen = MatchScreen(self.library, story, "referee" if seat is None else seat)
            if event is not None:
                # A damaged match is shown only up to the damage.
                screen.cursor = max(0, min(event, len(story.events) - 1))
            self.viewer.push_screen(screen)
