"""A match from one viewpoint, step by step. Each step is made from that viewpoint's `Telling` alone."""

from bisect import bisect_left
from math import ceil
from typing import NamedTuple, TypedDict

from ...engine import Event, Text
from ...engine.inert import inert
from ...games import quote
from ..browsing.story import DECISION_KINDS, QUIET_KINDS, Story, Telling, Viewpoint, is_failure
from ..phrasing.orders import order_words
from ..phrasing.speech import Message, messages
from .boards import board
from .texts import Texts

# A board is drawn from all the events before it, so drawing one at every event takes quadratic time.
MOST_BOARDS = 1500  # for one viewpoint
_MOST_READ = 4_500_000  # boards times events, for one viewpoint. The longest game of Go stays within both.
_NAMES: dict[Viewpoint, tuple[str, str]] = {
    "referee": ("Truth", "The truth"),
    "public": ("Public", "What all were told"),
}


class Step(NamedTuple):
    """Texts are given by their numbers in `Texts`. Truth values are 1 and 0, which take less room."""

    event: int
    round: int
    ends_round: int
    halts: int  # whether stepping halts here
    talk: int  # whether it belongs to the conversation
    look: int  # the row's classes
    seat: int | None  # who acts or speaks
    words: int | None  # None for an event that only changes the board, such as a new position
    audience: int | None
    said: int | None  # speech, which `words` then introduces
    flag: int | None  # why a claim is false
    decision: int | None  # the event of the decision to show beside it
    board: int


class View(TypedDict):
    name: str
    title: str
    seat: int | None
    by_rounds: bool  # whether its lists have a heading for each round
    steps: list[Step]


def view_of(story: Story, viewpoint: Viewpoint, texts: Texts, most_boards: int = MOST_BOARDS) -> View:
    telling = story.told(viewpoint)
    listed, flags = set(telling.listed), _false_claims(telling)
    stops = [telling.known(cursor) - 1 for cursor in telling.stops]
    drawn, thinned = _drawn_steps(story, telling, stops, most_boards)
    halts = listed | {0} if telling.referee else set(stops)
    spoken = {each.event: each for each in messages(story.events, wordless_claims=True)} if story.game else {}
    rounds = [*map(story.round_of, telling.cursors), -1]
    latest: dict[int | None, int] = {}  # decisions by seat, and under None that of any seat
    steps: list[Step] = []
    picture, drawn_to = 0, -1

    def stored(text: str | None) -> int | None:
        return None if text is None else texts.add(inert(text))

    for step, (cursor, event) in enumerate(zip(telling.cursors, telling.events, strict=True)):
        seat = _actor(event, len(story.header.seats)) if story.game else None
        if (message := spoken.get(cursor)) and telling.referee:
            seat = message.seat  # its audience may not know who spoke
        if cursor in story.decisions:
            latest[seat] = latest[None] = cursor
        # The truth shows a move beside the position that follows it. A seat's board never runs ahead.
        upto = stops[bisect_left(stops, step)] if telling.referee else step
        if upto != drawn_to and (upto in drawn or not steps):
            markup = board(story.game, telling.header, telling.pictured(upto + 1), viewpoint)
            picture, drawn_to = texts.add(inert(str(markup)), ("board", viewpoint)), upto
        look, words, said = _row(story, telling, step, message) if step in listed else ("plain", None, None)
        steps.append(
            Step(
                event=cursor,
                round=rounds[step],
                ends_round=int(rounds[step] != rounds[step + 1]),
                halts=int(step in halts),
                talk=int(message is not None),
                look=texts.add(f"p-{look} p-false" if cursor in flags else f"p-{look}"),
                seat=seat,
                words=stored(words),
                audience=stored(_audience_words(event)) if telling.referee else None,
                said=stored(said),
                flag=stored(flags.get(cursor)),
                decision=latest.get(seat, latest.get(None)),
                board=picture,
            )
        )
    name, title = _NAMES.get(viewpoint, (f"Seat {viewpoint}", f"What seat {viewpoint} was told"))
    view = View(
        name=name,
        title=title + " (the board is redrawn only at some events)" * thinned,
        seat=telling.seat,
        # Where a round is one move, as in chess, headings would be half of the list.
        by_rounds=telling.referee and len(story.decisions) > len(story.round_ends),
        steps=steps,
    )
    texts.charge(view)
    return view


def _drawn_steps(story: Story, telling: Telling, stops: list[int], most: int) -> tuple[set[int], bool]:
    """Where a board is drawn, and whether that is at only some steps: the ends of rounds, evenly thinned."""
    count = len(telling.events)
    most = max(1, min(most, _MOST_READ // max(1, count)))
    if len(stops) <= most:
        return set(range(count)), False
    if len(story.round_ends) > 2:
        stops = sorted({stops[bisect_left(stops, telling.known(end) - 1)] for end in story.round_ends})
    return {count - 1, *stops[:: ceil(len(stops) / most)]}, True


def _false_claims(telling: Telling) -> dict[int, str]:
    """The referee's words on each false claim, by the event in which it was stated."""
    found: dict[int, str] = {}
    for step in telling.false_claims:
        if isinstance(stated := telling.events[step].data.get("event"), int):
            found[stated] = f"{found.get(stated, '')} {telling.words(step)}".strip()
    return found


def _actor(event: Event, seats: int) -> int | None:
    seat = event.to[0] if event.kind in DECISION_KINDS else event.data.get("seat")
    return seat if type(seat) is int and 0 <= seat < seats else None


def _row(story: Story, telling: Telling, step: int, message: Message | None) -> tuple[str, str, str | None]:
    """An event's look, its words, and what was said in it."""
    event = telling.events[step]
    kind, data = event.kind, event.data
    if story.game is None:  # nothing has checked its shape
        return "plain", telling.words(step), None
    if message and message.text:
        # The game's own words introduce it, since they say what this viewpoint knows of its speaker.
        words, quoted = telling.words(step), quote(message.text)
        return "speech", words.removesuffix(quoted).replace(quoted, "…").strip(), message.text
    who = "You" if telling.seat is not None else f"Seat {_actor(event, len(story.header.seats))}"
    asked = story.decisions.get(telling.cursors[step])
    if (
        asked
        and isinstance(asked.view.request.legal, Text)
        and isinstance(data.get("order"), str)
        and data["order"]
    ):
        return "speech", f"{who} wrote:", data["order"]
    if kind in ("order", "default"):
        is_legal = not story.is_refused(telling.cursors[step])
        words = order_words(story.header.game, data["order"], is_legal=is_legal)
        return "order", f"{who}{', by default' * (kind == 'default')}: {words}", None
    if is_failure(event) or kind == "failure":
        return "fault", telling.words(step), None
    quiet = kind in QUIET_KINDS
    return "result" if kind == "outcome" else "quiet" if quiet else "plain", telling.words(step), None


def _audience_words(event: Event) -> str:
    if event.to == "all":
        return "all"
    return f"seat{'s' * (len(event.to) > 1)} {', '.join(map(str, event.to))}" if event.to else "referee"
