"""What the seats of a match said to each other, in any game, so that no other reader needs a game's event kinds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...engine import Event
from ...engine.events import CLAIM_CHECKED, ENGINE_KINDS, Audience

_KINDS = frozenset({"speech", "message", "broadcast", "whisper"})
_TEXT_KEYS = ("text", "say", "message", "words")

Said = tuple[int, str]  # the speaker's seat, and the text
Orders = dict[int, Event]  # each seat's latest, with the newest last


class Message(NamedTuple):
    event: int  # the index of the event that delivered it, which is the id that judges cite
    seat: int  # the speaker's
    to: Audience  # "all", or the other seats that received it
    text: str  # the speaker's own, unquoted
    order: int | None  # the index of the order that it came from; None if a default order stood in
    claims: tuple[int, ...] = ()  # the indexes of the referee's checks of the claims that it makes
    is_false: bool = False  # whether any of those claims is false. Only the referee knows
    is_signed: bool = True  # whether the event gives the speaker's seat. If not, its audience may not know


def messages(events: Sequence[Event], *, wordless_claims: bool = False) -> list[Message]:
    """The messages among all of a match's events, in order. A viewpoint hears those whose event reaches it.

    An event that reaches another seat than the speaker's is a message in any of three cases.
    - Its kind is `speech`, `message`, `broadcast` or `whisper`, and it has a `seat` and a `text`.
    - Its `text`, `say`, `message` or `words` is the `say` of a seat's latest order, as in a plug-in's own kind.
    - It is TextArena's referee passing on one player's words. A digest of several players' words is not listed.

    With `wordless_claims`, an event that makes a checked claim without any speech, such as an offer that declares a
    cargo, is listed too, with an empty text. Events of any shape are safe to pass.
    """
    checks: dict[int, list[int]] = {}
    for index, (kind, _, data) in enumerate(events):
        if kind == CLAIM_CHECKED and type(data.get("event")) is int and type(data.get("seat")) is int:
            checks.setdefault(data["event"], []).append(index)
    found: list[Message] = []
    orders: Orders = {}
    ordered_at: dict[int, int | None] = {}
    for index, event in enumerate(events):
        kind, to, data = event
        if kind in ENGINE_KINDS:
            if kind in ("order", "default") and to and not isinstance(to, str):
                orders.pop(to[0], None)
                orders[to[0]] = event
                ordered_at[to[0]] = index if kind == "order" else None
            continue
        claims = tuple(checks.get(index, ()))
        said = _stated(kind, data) or _repeated(data, orders) or _passed_on(data, orders)
        if not said and wordless_claims and claims:
            said = events[claims[0]].data["seat"], ""
        if not said:
            continue
        seat, text = said
        if listeners := to if isinstance(to, str) else tuple(each for each in to if each != seat):
            is_false = any(events[claim].data.get("verdict") is False for claim in claims)
            is_signed = data.get("seat") == seat
            found.append(
                Message(index, seat, listeners, text, ordered_at.get(seat), claims, is_false, is_signed)
            )
    return found


def _stated(kind: str, data: Mapping[str, Any]) -> Said | None:
    if kind in _KINDS and type(data.get("seat")) is int and type(data.get("text")) is str and data["text"]:
        return data["seat"], data["text"]
    return None


def _repeated(data: Mapping[str, Any], orders: Orders) -> Said | None:
    for key in _TEXT_KEYS:
        if type(text := data.get(key)) is str and text:
            # Two seats may say the same, so an event that names a seat is taken at its word.
            for seat in sorted(orders, key=lambda seat: seat != data.get("seat")):
                match orders[seat].data.get("order"):
                    case {"say": str(say)} if say.startswith(text):
                        return seat, text
                    case _:
                        pass
    return None


def _passed_on(data: Mapping[str, Any], orders: Orders) -> Said | None:
    match data.get("parts"):
        case [str(), str(text), str()] if text:
            for seat, order in reversed(orders.items()):
                if type(move := order.data.get("order")) is str and text in move:
                    return seat, text
        case _:
            pass
    return None
