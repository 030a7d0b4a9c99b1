"""A person's seat: the picture, the very words that a model gets, and order entry.

Until the match is over and saved, this screen is handed nothing but the seat's own events and requests. So while
others decide, it cannot show who they are or how many, which would betray a role in Werewolf.
"""

import asyncio
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.events import AppBlur, AppFocus, InputEvent, Key, MouseDown, MouseMove, Paste
from textual.events import Event as ScreenEvent
from textual.message import Message
from textual.message_pump import MessagePump
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Footer, Static

from ..engine import Event, View
from ..games.words import decision_words, history_words
from ..replays import Replay
from ..reports.browsing.teams import team_words
from ..tournaments.play.with_person import LiveMatch
from .entry import OrderForm
from .look import ForestApp, Pane, plain
from .pictures import is_dead, picture

_WAITING = "Waiting for the other seats…"
_DEAD = (
    "Your seat is dead, and gives no more orders. You can watch to the end. If you leave with q, the match is "
    "paused, and you are told the command that finishes it."
)
_POLL_S = 0.25
_QUIT_KEYS = ("ctrl+q", "ctrl+c")
# Leaving the window takes the focus away, so that too must not overtake a key.
_INPUT = (InputEvent, Paste, AppBlur, AppFocus)
# The longest chain of messages that a key starts: the key itself, its control's Submitted, the form's Sent.
_LONGEST_CHAIN = 3


def result_words(replay: Replay, seat: int) -> list[str]:
    """The recorded scores, highest first. Only now are the rivals named."""
    outcome, names = replay.outcome(), replay.header.seats
    if not outcome.scored:
        return ["The match is over. Its rules give no score."]
    if outcome.teams:
        winner, *teams = team_words(outcome.points, outcome.teams, outcome.roles, names)
        role = "".join(f" ({role})" for role in outcome.roles[seat : seat + 1])
        return [f"{winner} You were seat {seat}{role}, in team {outcome.teams[seat]}.", *teams]
    room = max(len(str(score)) for score in outcome.points)
    roles = [f"  {role}" for role in outcome.roles] or [""] * len(names)
    return [
        f"{outcome.points[each]:>{room}}  seat {each}  {names[each]}{' (you)' * (each == seat)}{roles[each]}"
        for each in sorted(range(len(names)), key=lambda each: -outcome.points[each])
    ]


def _style_of(markdown: str) -> str:
    if markdown.startswith("`"):
        return "bold cyan"
    return "bold" if markdown.startswith(("#", "**")) else ""


class Rules(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+r,f1,q", "dismiss", "Close")]

    def __init__(self, rulebook: str) -> None:
        super().__init__()
        self._rulebook = rulebook

    def compose(self) -> ComposeResult:
        yield Pane(id="rules")

    def on_mount(self) -> None:
        text = plain("")
        for part in re.split(r"(?m)(^#.*|\*\*.+?\*\*|`.+?`)", self._rulebook):
            style = _style_of(part)
            text.append(plain(part.strip("#*` ") if style else part, style))
        self.query_one(Pane).show("Rulebook (Esc closes)", text)


class Board(Pane):
    """A picture is drawn for a width, so it is drawn again when that changes."""

    class Resized(Message):
        pass

    def on_resize(self) -> None:
        self.post_message(self.Resized())


class SeatScreen(Screen[None]):
    HELP = (
        "You see what a model in this seat would see, and have no time limit. Every order is saved as it is "
        "sent: quit at any time, and the same command with this --out continues the match."
    )
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r,f1", "rules", "Rules", tooltip="The rulebook"),
        Binding(
            "pageup", "page(-1)", "History", key_display="PgUp/Dn", priority=True, tooltip="Scroll the words"
        ),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("v", "reveal", "Reveal", tooltip="After the match: the referee's picture, or yours"),
    ]

    class Changed(Message):
        pass

    def __init__(self, live: LiveMatch) -> None:
        super().__init__()
        self._live, game = live, live.game
        self._rulebook = game.rulebook_for(game.settle(live.header.options), len(live.header.seats))
        self._view: View | None = None
        self._events: Sequence[Event] = ()
        self._replay: Replay | None = None
        self._revealed = self._is_deciding = False
        self._form: OrderForm | None = None  # until its order is sent
        self._form_drawn_at = math.inf

    def compose(self) -> ComposeResult:
        live = self._live
        title = (
            f"{live.game.id}  ·  you are seat {live.seat} of {len(live.header.seats)}  ·  saved in {live.out}"
        )
        yield Static(plain(title), classes="title")
        with Horizontal(id="table"):
            yield Board(id="board")
            with VerticalScroll(id="words") as words:
                words.border_title = "What a model would read"
                yield Static(id="earlier", markup=False)
                yield Static(id="latest", markup=False)
        yield Vertical(Static(_WAITING, id="waiting"), id="desk")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._live.on_change = lambda: self.post_message(self.Changed())
        self.post_message(self.Changed())
        self.set_interval(_POLL_S, self._watch)
        # Not call_after_refresh, which can come so long after the drawing that the first keys would be lost.
        self.screen_layout_refresh_signal.subscribe(self, self._drawn, immediate=True)  # pyright: ignore[reportUnknownMemberType]

    async def _watch(self) -> None:
        """Show what the seat is told while it is not asked."""
        live = self._live
        news = live.told(len(self._events))
        if not news or live.person.asked is not None or live.ended.done():
            return
        words = self.query_one("#words")
        # Someone who has scrolled back to read is left there.
        follows = self._is_deciding or words.is_vertical_scroll_end
        self._show([*self._events, *news], "")
        if follows:
            words.scroll_end(animate=False)
        if is_dead(live.game.name, news, live.seat):
            await self._replace_desk(Static(_DEAD, id="waiting"))
            words.focus()

    async def _replace_desk(self, widget: Widget) -> None:
        desk = self.query_one("#desk")
        async with desk.batch():
            await desk.remove_children()
            # The person may have quit while the next turn was on its way.
            if desk.is_attached:
                await desk.mount(widget)

    @on(Changed)
    async def _changed(self) -> None:
        live = self._live
        if (view := live.person.asked) is not None and view is not self._view:
            self._view = view
            self._show(view.events, decision_words(live.game, view))
            self._form, self._form_drawn_at = OrderForm(view, self._rulebook), math.inf
            await self._replace_desk(self._form)
            # Only now, since the form's height decides how far the words can scroll.
            self.call_after_refresh(self.query_one("#latest").scroll_visible, animate=False, top=True)
        elif live.ended.done() and self._replay is None:
            self._replay = live.replay()
            if self._replay is None:
                # The command says why it stopped.
                self.app.exit()  # pyright: ignore[reportUnknownMemberType]
                return
            self._show([event for event in self._replay.events() if event.reaches(live.seat)], "")
            result = Static(plain("\n".join(result_words(self._replay, live.seat))), id="result")
            result.border_title, result.border_subtitle = "Final scores", "v reveals all · q quits"
            await self._replace_desk(result)
            self.query_one("#words").focus().scroll_end(animate=False)
            self.refresh_bindings()

    def _drawn(self, _: object) -> None:
        if self._form is not None and self._form.outer_size:
            now = Message().time  # by the clock that stamps the keys
            self._form_drawn_at = min(self._form_drawn_at, now)

    def is_too_early(self, event: ScreenEvent) -> bool:
        """Whether it would reach a form that was not yet on the screen when it was typed."""
        if self._form is None or (isinstance(event, Key) and event.key in _QUIT_KEYS):
            return False
        is_entry = isinstance(event, Key | Paste | MouseDown)
        return is_entry and event.time < self._form_drawn_at

    @on(OrderForm.Sent)
    def _sent(self, sent: OrderForm.Sent) -> None:
        self._form = None
        form = self.query_one(OrderForm)
        form.border_title, form.border_subtitle = plain(f"Sent. {_WAITING}"), plain("")
        self._live.person.answer(sent.answer)

    def _show(self, events: Sequence[Event], now: str) -> None:
        self._events, self._is_deciding = events, bool(now)
        game, seat = self._live.game, self._live.seat
        # News begins at the seat's last order, so a resumed match opens where it was left.
        read = max((n for n, event in enumerate(events) if event.kind == "order"), default=0)
        old, news = ("\n".join(history_words(game, part, seat)) for part in (events[:read], events[read:]))
        earlier, latest = self.query_one("#earlier", Static), self.query_one("#latest", Static)
        earlier.update(plain(old, "dim"))
        earlier.display = bool(old)
        gap = "\n\n" if news and now else ""
        latest.update(plain(news, "bold").append(plain(gap + now, "not bold")))
        self._draw()

    @on(Board.Resized)
    def _draw(self) -> None:
        board, live = self.query_one(Board), self._live
        size = board.size.width - 1, board.size.height  # less room for a scroll bar
        if self._replay and self._revealed:
            drawn = picture(live.game, self._replay.header, self._replay.events(), "referee", *size)
        else:
            drawn = picture(live.game, live.header, self._events, live.seat, *size)
        board.border_title = plain("What was true" if self._revealed else "What you know")
        board.query_one(Static).update(drawn)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "reveal" or self._replay is not None

    def action_reveal(self) -> None:
        self._revealed = not self._revealed
        self._draw()

    def action_rules(self) -> None:
        self.app.push_screen(Rules(self._rulebook))  # pyright: ignore[reportUnknownMemberType]

    def action_page(self, by: int) -> None:
        pane = self.focused if isinstance(self.focused, Board) else self.query_one("#words")
        pane.scroll_relative(y=by * (pane.size.height - 1), animate=False)


async def _caught_up(node: MessagePump) -> None:
    """Returns once it has handled every message that it holds now."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        await reached.wait()


class PlayApp(ForestApp[None]):
    """Takes input one event at a time, so that the same keys give the same order at any speed.

    Textual hands each key to the focused widget at once, but moves the focus and changes the rows only when
    messages have passed through several queues. Left alone, a fast key goes to the field before the right one.
    """

    CSS_PATH = [Path(__file__).with_name("look.tcss"), Path(__file__).with_suffix(".tcss")]  # noqa: RUF012
    # A text field takes "q" as a letter.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, live: LiveMatch) -> None:
        super().__init__()
        self._live = live
        self._input: asyncio.Queue[ScreenEvent] = asyncio.Queue()

    def get_default_screen(self) -> SeatScreen:
        return SeatScreen(self._live)

    def on_mount(self) -> None:
        # In a worker, since the app's own queue must keep moving: it runs the bindings and moves the focus.
        self.run_worker(self._take_input())

    async def on_event(self, event: ScreenEvent) -> None:
        if isinstance(event, _INPUT) and not event.is_forwarded:
            self._input.put_nowait(event)
        else:
            # A key that no widget took comes back here for its binding, by when a form may have the focus.
            await self._deliver(event)

    async def _deliver(self, event: ScreenEvent) -> None:
        screen = self.screen_stack[-1] if self.screen_stack else None
        if not (isinstance(screen, SeatScreen) and screen.is_too_early(event)):
            await super().on_event(event)

    async def _take_input(self) -> None:
        while True:
            event = await self._input.get()
            if self.return_code is not None:
                return
            await self._deliver(event)
            if not isinstance(event, MouseMove):
                # Messages rise from the focused widget to the app, so each pass this way sees one through.
                for node in (self.focused or self.screen).ancestors_with_self * _LONGEST_CHAIN:
                    await _caught_up(node)
