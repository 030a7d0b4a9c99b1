"""Choose what a twin match changes: one draw, one order, one note or one failed try."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .hostile import Hostile
from .match import Answer
from .orders import Illegal, accepts, verdict
from .secrets import SecretDraw, SecretOrder, Until
from .twins import Swap, Watched

# The engine promises that these are private, so they are tested in every game.
NOTE = "note"
FAILED_TRY = "failed try"

_SPEECH = ("say", "to")
_TRIES_AT_ANOTHER_ORDER = 60


class Change(NamedTuple):
    """Either a `swap`, or other `answers` for one seat in one turn."""

    words: str
    turn: int
    knowing: frozenset[int]
    until: Until = None
    swap: Swap | None = None
    answers: Mapping[int, Sequence[Answer]] = {}
    decides_requests: bool = False


def change_draw(secret: SecretDraw, base: Watched, hostile: Hostile) -> Change | None:
    names = [name for name in base.draws if name[:1] == (secret.name,)]
    if not names:
        return None
    name = names[hostile.roll(len(names))]
    turn, knowing = base.draws[name].turn, frozenset(secret.known_to(*name[1:]))
    swap = Swap(name, base.draws, hostile.roll(2**32))
    return Change(f"the draw {list(name)}", turn, knowing, secret.until, swap, {}, secret.decides_requests)


def change_order(secret: SecretOrder, base: Watched, hostile: Hostile) -> Change | None:
    places = [(t, seat) for t, seat in _accepted(base) if secret.when(base.steps[t].turn.orders[seat])]
    if not places:
        return None
    turn, seat = places[hostile.roll(len(places))]
    legal, old = base.requests[turn][seat].legal, base.steps[turn].turn.orders[seat]
    *failed, last = base.steps[turn].answers[seat]
    for _ in range(_TRIES_AT_ANOTHER_ORDER):
        order = _blend(last.order, hostile.legal_order(legal), secret.fields)
        new = verdict(legal, order)
        if not isinstance(new, Illegal) and new != old and secret.when(new):
            words = f"seat {seat}'s order, from {old!r:.200} to {new!r:.200}"
            knowing = frozenset([seat, *secret.known_to(old), *secret.known_to(new)])
            return Change(
                words, turn, knowing, secret.until, None, {seat: [*failed, Answer(order, last.note)]}
            )
    return None


def change_try(kind: str, base: Watched, hostile: Hostile) -> Change | None:
    """Give an accepted order another note, or let it come at the second try."""
    places = [(turn, seat) for turn, seat in _accepted(base) if len(base.steps[turn].answers[seat]) == 1]
    if not places:
        return None
    turn, seat = places[hostile.roll(len(places))]
    (answer,) = base.steps[turn].answers[seat]
    if kind == NOTE:
        answers = [Answer(answer.order, "another note")]
    else:
        answers = [Answer(failure="malformed") if hostile.roll(2) else Answer(None), answer]
    return Change(f"seat {seat}'s {kind}", turn, frozenset([seat]), answers={seat: answers})


def _accepted(base: Watched) -> list[tuple[int, int]]:
    """The turn and seat of each decision that did not end in the default order."""
    return [
        (turn, seat)
        for turn, step in enumerate(base.steps)
        for seat, (*_, last) in step.answers.items()
        if last.failure is None and accepts(base.requests[turn][seat].legal, last.order)
    ]


def _blend(old: Any, new: Any, fields: Sequence[str]) -> Any:
    """`old` with the `fields` of `new`; without `fields`, `new` with the speech of `old`."""
    if any(type(order) is not dict for order in (old, new)):
        return new
    kept, taken, keys = (old, new, fields) if fields else (new, old, _SPEECH)
    return {k: v for k, v in kept.items() if k not in keys} | {k: taken[k] for k in keys if k in taken}
