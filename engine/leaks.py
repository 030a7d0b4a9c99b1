"""The leak test: play a match again with one secret changed, and compare what the other seats are shown.

A seat that should not know the secret must get the same bytes, requests and error texts, until the
game's declaration releases the secret to it or the accepted orders differ. The test shows that leaks
exist, never that none does, so it says how much it compared and fails where that is nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from .activity import counted
from .chance import Chance, derive
from .changes import FAILED_TRY, NOTE, Change, change_draw, change_order, change_try
from .game import Game
from .hostile import Hostile
from .match import Answer, Decision
from .orders import accepts
from .packing import unpack
from .secrets import Secret, SecretDraw, SecretOrder, Twins, unknown_secrets
from .twins import Step, Watched

# Percentages of faulty answers and of speech. Quiet matches keep secrets for longest.
_TEMPERS = ((15, 5), (35, 20), (10, 50))


class Leak(NamedTuple):
    """The first difference that a seat was shown, and should not have been. Turn 0 is the set-up."""

    secret: str
    change: str
    seat: int
    turn: int
    base: str
    twin: str

    def __str__(self) -> str:
        return (
            f"The secret {self.secret!r} leaks to seat {self.seat} in turn {self.turn}.\n"
            f"  changed:     {self.change}\n  base match:  {self.base}\n  twin match:  {self.twin}"
        )


@dataclass(slots=True)
class LeakReport:
    compared: dict[str, int]  # by secret: decisions of seats that should not know it
    leaks: list[Leak] = field(default_factory=list[Leak])  # the first of each secret
    undeclared: list[str] = field(default_factory=list[str])  # purposes of draws that no Secret covers
    reached: Counter[str] = field(default_factory=Counter[str])  # the base matches' events, by kind
    not_tested: list[str] = field(default_factory=list[str])  # secrets of which nobody says who may know them

    @property
    def problems(self) -> list[str]:
        """Why the test failed, in words for the game's author. Empty if it did not: it has then passed,
        unless some secrets are `not_tested`.
        """
        leaking = [leak.secret for leak in self.leaks]
        untested = [name for name, count in self.compared.items() if not count and name not in leaking]
        return [
            *map(str, self.leaks),
            *(
                f"No secret covers the draws named {purpose!r}. "
                f"Add Secret.draw({purpose!r}, ...) or Secret.public({purpose!r}) to the game's secrets."
                for purpose in self.undeclared
            ),
            *(
                f"No decision was compared for the secret {name!r}: it never arose, could not be changed, "
                "or was known to every seat before the next decision."
                for name in untested
            ),
        ]


def find_leaks(
    game: Game,
    *,
    seats: int | None = None,
    options: Mapping[str, Any] | None = None,
    matches: int = 30,
    twins: int = 2,
    seed: int = 0,
) -> LeakReport:
    """Play `matches` base matches, and for each, up to `twins` twins for every kind of secret."""
    count = game.seats.default if seats is None else seats
    game.check_seats(count)
    settled = game.settle(options or {})
    kinds = _kinds([secret for secret in game.secrets if secret.arises(settled, count)])
    report = LeakReport(
        {name: 0 for name, _ in kinds}, not_tested=unknown_secrets(game.secrets, settled, count)
    )
    for number in counted(range(matches), "Looking for leaks", "matches"):
        root = derive(bytes(32), "leak test", seed, number)
        header = game.header(derive(root, "match"), ["hostile"] * count)._replace(options=options or {})
        base = Watched(game, header)
        player = Hostile(Chance(derive(root, "answers")), *_TEMPERS[number % len(_TEMPERS)])
        while base.pending:
            base.play_turn(lambda decision, player=player: player.answer(decision.view), range(count))
        report.reached.update(unpack(frame)[0] for frame in base.frames)
        _note_undeclared(game, base, report)
        for index, (name, choose) in enumerate(kinds):
            chooser = Hostile(Chance(derive(root, "changes", index)), talk=50)
            for _ in range(twins):
                if all(leak.secret != name for leak in report.leaks) and (change := choose(base, chooser)):
                    _Comparison(game, base, name, change).add_to(report)
    for name in (NOTE, FAILED_TRY):
        # Where no seat decides after another (an exam, a sealed bid), the author has nothing to mend.
        if not report.compared[name]:
            del report.compared[name]
    return report


def _kinds(secrets: list[Secret]) -> list[tuple[str, Callable[[Watched, Hostile], Change | None]]]:
    return [
        *((s.name, partial(change_draw, s)) for s in secrets if isinstance(s, SecretDraw)),
        *((s.name, partial(change_order, s)) for s in secrets if isinstance(s, SecretOrder)),
        *((name, partial(change_try, name)) for name in (NOTE, FAILED_TRY)),
    ]


def _note_undeclared(game: Game, base: Watched, report: LeakReport) -> None:
    declared = [secret.name for secret in game.secrets if not isinstance(secret, SecretOrder)]
    for name in base.draws:
        purpose = str(name[0]) if name else ""
        if purpose not in declared and purpose not in report.undeclared:
            report.undeclared.append(purpose)


class _Comparison:
    """One twin, played beside the record of its base match for as long as some seat should not know."""

    def __init__(self, game: Game, base: Watched, secret: str, change: Change) -> None:
        self.base = base
        self.twin = Watched(game, base.header, change.swap)
        self.secret = secret
        self.change = change
        self.unaware = [seat for seat in range(len(base.header.seats)) if seat not in change.knowing]
        self.decisions = 0

    def add_to(self, report: LeakReport) -> None:
        leak = self._first_leak()
        if leak:
            report.leaks.append(leak)
        # A change without effect, such as another losing roll, would only flatter the count.
        if self.twin.frames != self.base.frames[: len(self.twin.frames)]:
            report.compared[self.secret] += self.decisions

    def _first_leak(self) -> Leak | None:
        for turn, base in enumerate(self.base.steps):
            watched = self.unaware if turn > self.change.turn else ()
            twin = self.twin.play_turn(partial(self._answer, turn), watched) if turn else self.twin.steps[0]
            if turn < self.change.turn:
                continue
            for seat in twin.requests:
                self.decisions += 1
                if leak := self._differ(seat, turn, base.requests[seat], twin.requests[seat]):
                    return leak
            if leak := self._differ_in_events(turn, base.inputs, twin.inputs):
                return leak
            if any(twin.turn.orders[seat] != base.turn.orders[seat] for seat in self._must_repeat(turn)):
                return None
            released = list(self._released(turn))
            self.unaware = [seat for seat in self.unaware if seat not in released]
            leak = self._differ_in_what_follows(turn, base, twin)
            in_step = twin.asked_next if self.change.decides_requests else base.asked_next == twin.asked_next
            if leak or not self.unaware or not in_step:
                return leak
        return None

    def _must_repeat(self, turn: int) -> list[int]:
        """The seats whose accepted orders have to be the same in both matches for the comparison to go on."""
        asked = self.base.steps[turn].turn.orders
        if self.change.decides_requests:
            return [seat for seat in asked if seat in self.unaware]
        return [seat for seat in asked if turn != self.change.turn or seat not in self.change.answers]

    def _stand_in(self, turn: int, decision: Decision) -> Answer:
        """A seat in another role gives an order of whoever held that role, so that the twin stays alike."""
        request, orders = decision.view.request, self.base.steps[turn].turn.orders
        if self.base.requests[turn].get(request.seat) == request:
            return Answer(orders[request.seat])
        others = [order for order in orders.values() if order != request.default]
        fitting = (order for order in others if accepts(request.legal, order))
        return Answer(next(fitting, request.default))

    def _answer(self, turn: int, decision: Decision) -> Answer:
        seat = decision.view.seat
        if self.change.decides_requests and seat not in self.unaware:
            return self._stand_in(turn, decision)
        changed = turn == self.change.turn and seat in self.change.answers
        answers = (self.change.answers if changed else self.base.steps[turn].answers)[seat]
        return answers[min(decision.tries, len(answers)) - 1]

    def _released(self, turn: int) -> Iterable[int]:
        until, swap = self.change.until, self.change.swap
        if until is None:
            return ()
        if isinstance(until, str):
            # An event before the draw, in the same turn, releases an earlier secret and not this one.
            start = swap.base[swap.name].events if swap else 0
            return self.unaware if any(_tells(m, turn, until, start) for m in (self.base, self.twin)) else ()
        base, twin = ([step.turn for step in match.steps[: turn + 1]] for match in (self.base, self.twin))
        knowing = frozenset(range(len(self.base.header.seats))).difference(self.unaware)
        return until(Twins(base, twin, knowing, swap.name if swap else ()))

    def _differ_in_what_follows(self, turn: int, base: Step, twin: Step) -> Leak | None:
        odd = [
            seat for seat in (*base.asked_next, *twin.asked_next) if _asks(base, seat) != _asks(twin, seat)
        ]
        if self.change.decides_requests:
            odd = [seat for seat in odd if seat in self.unaware]
        if any(seat not in self.unaware for seat in odd):
            # A seat that knows has a turn in one match only. The others cannot tell how long that takes,
            # so they may be further on in the other match.
            common = [min(len(a), len(b)) for a, b in zip(base.told, twin.told, strict=True)]
            cut = ([told[:n] for told, n in zip(step.told, common, strict=True)] for step in (base, twin))
            return self._differ_in_events(turn, *cut)
        leak = self._differ_in_events(turn, base.told, twin.told)
        if odd and not leak:
            return self._differ(odd[0], turn, [_asks(base, odd[0])], [_asks(twin, odd[0])])
        return leak

    def _differ_in_events(
        self, turn: int, base: Sequence[Sequence[bytes]], twin: Sequence[Sequence[bytes]]
    ) -> Leak | None:
        for seat in self.unaware:
            if base[seat] != twin[seat]:
                return self._differ(seat, turn, map(_words, base[seat]), map(_words, twin[seat]))
        return None

    def _differ(self, seat: int, turn: int, base: Iterable[str], twin: Iterable[str]) -> Leak | None:
        for one, other in zip_longest(base, twin, fillvalue="nothing more"):
            if one != other:
                change = f"{self.change.words}, in turn {self.change.turn}"
                return Leak(self.secret, change, seat, turn, one, other)
        return None


def _tells(match: Watched, turn: int, kind: str, start: int) -> bool:
    """Whether a turn has an event of this kind, not counting the first `start` events of the match."""
    skipped = max(0, start - sum(len(step.frames) for step in match.steps[:turn]))
    return any(unpack(frame)[0] == kind for frame in match.steps[turn].frames[skipped:])


def _asks(step: Step, seat: int) -> str:
    return "a request" if seat in step.asked_next else "no request"


def _words(frame: bytes) -> str:
    kind, to, data = unpack(frame)
    return f"the event {kind!r} to {to}: {data!r}"
