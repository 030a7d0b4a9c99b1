"""The match screen. Outside the referee's perspective, only the split view shows what the viewpoint was not told."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.timer import Timer
from textual.widgets import Footer, Static

from ...engine import InputError
from ...reports.browsing.details import Detail, detail_of
from ...reports.browsing.library import Library
from ...reports.browsing.match_records import MatchRecords, records_of, standing_of
from ...reports.browsing.overlaps import marked_answers, novelty_judgments
from ...reports.browsing.set_aside import MARK, is_set_aside
from ...reports.browsing.story import Story, Viewpoint
from ...reports.knowledge.rounds import round_name
from ...reports.transcript import origin_tag
from ..look import Pane, plain
from ..pictures.scene import FALSE
from .conversation import ConversationScreen
from .keys import MATCH_KEYS
from .opinions import OpinionSheet
from .overlaps import OverlapSheet
from .parts import Ask, Job, Page
from .seeking import marks, wanted
from .sheets import DecisionSheet, EventSheet, facts_text
from .stage import Log, Moved, Perspectives, Picture, Stage, Timeline, named


class MatchScreen(Page):
    CSS_PATH = "match.tcss"
    HELP = "A seat's perspective shows only what that seat had been told by then."
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = MATCH_KEYS

    def __init__(self, library: Library, story: Story, viewpoint: Viewpoint = "referee") -> None:
        super().__init__()
        self.story, self.telling = story, story.told(viewpoint)
        self.cursor = self.telling.stops[0] if self.telling.stops else 0
        self.records: MatchRecords | None = None
        self._library = library
        self._marks = marks(story.told("referee"), ())
        self._sought = "landmark"
        self._pace = 0.6  # seconds an event
        self._player: Timer | None = None

    def compose(self) -> ComposeResult:
        yield Static(classes="title")
        yield Static(classes="banner")
        yield Perspectives(self.story.viewpoints)
        with Stage(id="stage"):
            with Horizontal(id="pictures"):
                yield Picture(id="known")
                yield Picture(id="truth")
            with Container(id="side"):
                yield Log()
                yield Pane(id="decision", can_focus=False)
        yield Timeline()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        Job(self, lambda tick: records_of(self._library, self.story), self._got_records)
        self._draw_frame()

    def _got_records(self, records: MatchRecords | InputError) -> None:
        self.records = MatchRecords(problems=[str(records)]) if isinstance(records, InputError) else records
        self._marks = marks(self.story.told("referee"), self.records.cited)
        self._draw_frame()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "overlaps":
            return self.telling.referee and bool(self.records and novelty_judgments(self.story, self.records))
        if action == "opinions" or parameters in (("cited event",), ("false claim",)):
            return self.telling.referee
        return action != "seat" or parameters[0] in self.story.viewpoints

    def _heading(self) -> str:
        header, telling = self.story.header, self.telling
        subject = f"Match {header.match}" if telling.referee else f"{named(telling.viewpoint)}'s perspective"
        truth = ", beside the truth" if self.has_class("split") else ""
        aside = f" [{MARK}]" if is_set_aside(self._library.run, header.match) else ""
        return f"{origin_tag(self.story.replay)}{aside} {subject}{truth} · {header.game}".strip()

    def _draw_frame(self) -> None:
        """What changes with the viewpoint, and not with the cursor."""
        status, reasons = standing_of(self.story, self.records)
        referee = self.telling.referee
        seats = f" · {', '.join(self.story.header.seats)}" if referee else ""
        self.query_one(".title", Static).update(plain(f"{self._heading()} · {status}{seats}"))
        # The reason may quote a secret.
        why = "; ".join(reasons) if referee else "the referee's perspective says why"
        self.banner([] if status in ("verified", "checking") else [f"{status.upper()}: {why}"])
        self.query_one(Timeline).display = referee
        log, false = self.query_one(Log), len(self.telling.false_claims)
        log.border_title = plain("Events" if referee else "What it was told")
        log.border_subtitle = (
            f"{FALSE} {false} false claim{'s' * (false > 1)} · b goes to the next" if false else ""
        )
        self.refresh_bindings()
        self._draw()

    def _draw(self) -> None:
        story, telling, cursor = self.story, self.telling, self.cursor
        who, split = named(telling.viewpoint), self.has_class("split")
        article = "the " if telling.seat is None else ""
        title = "What was true" if telling.referee else f"What {article}{who.lower()} knew"
        self.query_one("#known", Picture).show(title, story.game, telling, cursor)
        if split:
            self.query_one("#truth", Picture).show("What was true", story.game, story.told("referee"), cursor)
        step = telling.current(cursor)
        number = (
            (cursor if telling.referee else telling.known(cursor)) if step is None else telling.number(step)
        )
        where = f"step {number}"
        if telling.referee:
            when = round_name(story.header.game, story.round_of(number))
            where = f"{when} · event {number} of {max(0, len(story.events) - 1)}"
            self.query_one(Timeline).show(cursor, len(story.events), self._marks)
        self.query_one(Perspectives).show(telling.viewpoint, f"playing · {where}" if self._player else where)
        self.query_one(Log).show(
            telling, cursor, self.records.cited if self.records and telling.referee else ()
        )
        if self.has_class("-wide"):
            self._draw_decision()

    def _draw_decision(self) -> None:
        title, text = "Decision", plain("This event is no decision. d goes to the next.", "dim")
        if found := self._decision():
            title, detail = found
            text = Text.assemble(
                facts_text(detail.facts), "\n\n", ("Reply    ", "dim"), plain(detail.reply[:600])
            )
        self.query_one("#decision", Pane).show(title, text)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)
        self.call_after_refresh(self.query_one(Stage).arrange_rows)

    def _decision(self) -> tuple[str, Detail] | None:
        telling, step = self.telling, self.telling.current(self.cursor)
        if self.records is None or step is None or (index := telling.decision_at(step)) is None:
            return None
        number, _, view = self.story.decisions[index]
        if telling.referee:
            title = f"Decision {number}: seat {view.seat}, {self.story.header.seats[view.seat]}"
            return title, detail_of(self.story, self.records, index)
        return "Its own decision", detail_of(self.story, self.records, index, self.cursor)

    def move_to(self, cursor: int) -> None:
        self.cursor = cursor
        self._draw()

    def on_moved(self, event: Moved) -> None:
        self.move_to(event.cursor)

    def action_step(self, by: int) -> None:
        self.move_to(self.telling.step(self.cursor, by))

    def action_round(self, by: int) -> None:
        self.move_to(self.telling.round(self.cursor, by))

    def action_play(self) -> None:
        if self._player:
            self._player.stop()
        elif self.telling.step(self.cursor, 1) <= self.cursor:
            self.cursor = self.telling.step(self.cursor, -len(self.telling.cursors))
        self._player = None if self._player else self.set_interval(self._pace, self._play_on)
        self._draw()

    def _play_on(self) -> None:
        self.action_step(1)
        if self._player and self.telling.step(self.cursor, 1) <= self.cursor:
            self.action_play()

    def on_screen_suspend(self) -> None:
        if self._player:
            self._player.stop()
            self._player = None

    def on_screen_resume(self) -> None:
        self._draw()

    def action_pace(self, factor: float) -> None:
        self._pace = min(4.8, max(0.0375, self._pace * factor))
        self.say(f"{1 / self._pace:.1f} events a second")
        if self._player:
            self._player.stop()
            self._player = self.set_interval(self._pace, self._play_on)

    def look_from(self, viewpoint: Viewpoint) -> None:
        self.telling = self.story.told(viewpoint)
        if self.telling.referee:
            self.remove_class("split")
        self.viewer.clear_notifications()
        self._draw_frame()
        self.query_one(Stage).arrange_rows()

    def on_perspectives_chosen(self, event: Perspectives.Chosen) -> None:
        self.look_from(event.viewpoint)

    def action_perspective(self, by: int) -> None:
        choices = self.story.viewpoints[1:] if self.has_class("split") else self.story.viewpoints
        self.look_from(choices[(choices.index(self.telling.viewpoint) + by) % len(choices)])

    def action_referee(self) -> None:
        self.look_from("referee")

    def action_seat(self, seat: int) -> None:
        self.look_from(seat)

    def action_split(self) -> None:
        self.toggle_class("split")
        viewpoint: Viewpoint = self.telling.viewpoint
        if self.telling.referee:
            told = self.story.events[self.cursor].to if self.story.events else ()
            viewpoint = next((seat for seat in range(len(self.story.header.seats)) if seat in list(told)), 0)
        self.look_from(viewpoint)

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.query_one(Stage).arrange_rows()

    def action_slide(self, by: int) -> None:
        for picture in self.query(Picture):
            picture.scroll_relative(y=by * max(1, picture.size.height // 2), animate=False)

    def action_seek(self, what: str) -> None:
        self._sought = what
        self.action_again(1)

    def action_again(self, by: int) -> None:
        cited = self.records.cited if self.records and self.telling.referee else ()
        # From the event that the list marks, or else going back would find that one again.
        step = self.telling.current(self.cursor)
        start = self.cursor if by > 0 or step is None else self.telling.cursors[step]
        found = self.telling.find(start, by, wanted(self._sought, self.telling, cited))
        if found is None:
            self.say(f"No {'later' if by > 0 else 'earlier'} {self._sought} in this perspective.")
        else:
            self.move_to(self.telling.step(found, 0))

    def action_search(self) -> None:
        def search(text: str | None) -> None:
            if text:
                self.action_seek(f'"{text}"')

        self.viewer.push_screen(Ask("Search the later events (then n and N)"), search)

    def action_jump(self) -> None:
        name = partial(round_name, self.story.header.game)
        rounds = {name(number): f"r{number}" for number in range(len(self.story.round_ends))}

        def jump(text: str | None) -> None:
            if text and (cursor := self.telling.place(rounds.get(text.strip().lower(), text))) is not None:
                self.move_to(cursor)
            elif text:
                self.say(f"There is no {text} in this perspective.")

        example = "r3" if name(3) == "round 3" else name(3)
        places = (
            f"an event (12), round ({example}) or decision (d7)"
            if self.telling.referee
            else f"a step (12) or round ({example})"
        )
        self.viewer.push_screen(Ask(f"Go to {places}"), jump)

    def action_detail(self) -> None:
        telling, step = self.telling, self.telling.current(self.cursor) or 0
        if self.records is None:
            self.say("The call log is still being read.")
        elif found := self._decision():
            self.viewer.push_screen(DecisionSheet(f"{self._heading()} · {found[0]}", found[1]))
        elif events := telling.events[step : telling.known(self.cursor)]:
            self.viewer.push_screen(EventSheet(self._heading(), telling.words(step), events))

    def action_conversation(self) -> None:
        def go_to(viewpoint: Viewpoint, cursor: int) -> None:
            self.cursor = cursor
            self.look_from(viewpoint)

        self.viewer.push_screen(ConversationScreen(self.story, self.telling.viewpoint, self.cursor, go_to))

    def action_overlaps(self) -> None:
        if records := self.records:
            find = partial(marked_answers, self._library, self.story, records)
            self.viewer.push_screen(OverlapSheet(self._heading(), find))

    def action_opinions(self) -> None:
        if self.records is None:
            self.say("The judgments are still being read.")
        else:
            self.viewer.push_screen(OpinionSheet(self._heading(), self.story, self.records))
