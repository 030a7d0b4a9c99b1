"""A match from one viewpoint, step by step. Each step is made from that viewpoint's `Telling` alone."""

from bisect import bisect_right
from math import ceil
from typing import NamedTuple, TypedDict

from ...engine import Event, Text
from ...engine.events import CLAIM_ANSWERED, CLAIM_CHECKED
from ...engine.inert import inert
from ...games import quote
from ..browsing.orders import order_words
from ..browsing.speech import Message, messages
from ..browsing.story import Story, Telling, Viewpoint, is_failure
from .boards import board
from .texts import Texts

# A board is drawn from all the events before it, so drawing one at every event takes quadratic time.
MOST_BOARDS = 1000  # for one viewpoint
_MOST_READ = 3_000_000  # boards times events, for one viewpoint


class Step(NamedTuple):
    """Texts are given by their numbers in `Texts`."""

    event: int
    round: int
    ends_round: int  # 1 or 0, which take less room than true and false
    talk: int  # likewise: whether it belongs to the conversation
    look: int  # the row's classes
    seat: int | None  # who acts or speaks
    words: int
    audience: int | None
    said: int | None  # speech, which `words` then introduces
    flag: int | None  # why a claim is false
    decision: int | None  # the event of the decision to show beside it
    board: int
    stale: int  # 1 if the board is that of an earlier step


class View(TypedDict):
    name: str
    title: str
    seat: int | None
    steps: list[Step]


def view_of(story: Story, viewpoint: Viewpoint, texts: Texts, most_boards: int = MOST_BOARDS) -> View:
    telling = story.told(viewpoint)
    drawn = _drawn_steps(story, telling, most_boards)
    flags = _false_claims(telling)
    spoken = {each.event: each for each in messages(story.events, wordless_claims=True)} if story.game else {}
    rounds = [*map(story.round_of, telling.cursors), None]
    latest: dict[int | None, int] = {}  # decisions by seat, and under None that of any seat
    steps: list[Step] = []
    picture = 0

    def stored(text: str | None) -> int | None:
        return None if text is None else texts.add(inert(text))

    for step, (cursor, event) in enumerate(zip(telling.cursors, telling.events, strict=True)):
        seat = _actor(event, len(story.header.seats)) if story.game else None
        if (message := spoken.get(cursor)) and telling.referee:
            seat = message.seat  # its audience may not know who spoke
        if cursor in story.decisions:
            latest[seat] = latest[None] = cursor
        if step in drawn:
            markup = board(story.game, telling.header, telling.events[: step + 1], viewpoint)
            picture = texts.add(inert(str(markup)), ("board", viewpoint))
        look, words, said = _row(story, telling, step, message)
        steps.append(
            Step(
                cursor,
                story.round_of(cursor),
                int(rounds[step] != rounds[step + 1]),
                int(message is not None),
                texts.add(f"p-{look} p-false" if cursor in flags else f"p-{look}"),
                seat,
                texts.add(inert(words)),
                stored(_audience_words(event)) if telling.referee else None,
                stored(said),
                stored(flags.get(cursor)),
                latest.get(seat, latest.get(None)),
                picture,
                int(step not in drawn),
            )
        )
    name = {"referee": "Truth", "public": "Public"}.get(str(viewpoint), f"Seat {viewpoint}")
    title = {"referee": "The truth", "public": "What all were told"}.get(str(viewpoint))
    view = View(name=name, title=title or f"What seat {viewpoint} was told", seat=telling.seat, steps=steps)
    texts.charge(view)
    return view


def _drawn_steps(story: Story, telling: Telling, most: int) -> set[int]:
    """Every step if there are few, else the ends of rounds, evenly thinned. Always the first and the last."""
    count = len(telling.events)
    most = max(1, min(most, _MOST_READ // max(1, count)))
    steps = list(range(count))
    if count > most and len(story.round_ends) > 2:
        steps = sorted({bisect_right(telling.cursors, end) - 1 for end in story.round_ends})
    return {0, count - 1, *steps[:: max(1, ceil(len(steps) / most))]}


def _false_claims(telling: Telling) -> dict[int, str]:
    """The referee's words on each false claim, by the event in which it was stated."""
    found: dict[int, str] = {}
    for step in telling.false_claims:
        if isinstance(stated := telling.events[step].data.get("event"), int):
            found[stated] = f"{found.get(stated, '')} {telling.words(step)}".strip()
    return found


def _actor(event: Event, seats: int) -> int | None:
    seat = (
        event.to[0] if event.kind in ("order", "failure", "rejected", "default") else event.data.get("seat")
    )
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
    asked = story.decisions.get(telling.cursors[step])
    if asked and isinstance(asked.view.request.legal, Text) and isinstance(data.get("order"), str):
        return "speech", f"Seat {event.to[0]} wrote:", data["order"]
    if kind in ("order", "default"):
        who = f"Seat {event.to[0]}" + (", by default" if kind == "default" else "")
        return "order", f"{who}: {order_words(story.header.game, data['order'])}", None
    if is_failure(event) or kind == "failure":
        return "fault", telling.words(step), None
    quiet = kind in ("state", CLAIM_CHECKED, CLAIM_ANSWERED)
    return "result" if kind == "outcome" else "quiet" if quiet else "plain", telling.words(step), None


def _audience_words(event: Event) -> str:
    if event.to == "all":
        return "all"
    return f"seat{'s' * (len(event.to) > 1)} {', '.join(map(str, event.to))}" if event.to else "referee"
