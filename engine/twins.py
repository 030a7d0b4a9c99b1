"""Play a match turn by turn, keeping all that each seat was shown, with at most one draw changed."""

import json
from collections.abc import Callable, Container, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

from .chance import Chance, derive
from .events import Header, start_of
from .game import Game
from .match import Answer, Decision, Match
from .orders import Actions, Request, verdict
from .packing import unpack
from .secrets import DrawName, Turn
from .tools import rehearsed

T = TypeVar("T")

# How the packed events about a seat's own answer begin.
_INPUTS = tuple(map(start_of, ("order", "failure", "rejected", "default")))


class Draw(NamedTuple):
    value: Any
    turn: int
    events: int  # how many had been logged before it


class Step(NamedTuple):
    """One turn as the seats met it, in the order of these fields."""

    requests: Mapping[int, Sequence[str]]  # all that a seat could learn from its request
    answers: Mapping[int, Sequence[Answer]]  # every try
    inputs: Sequence[Sequence[bytes]]  # by seat: the events about its tries
    told: Sequence[Sequence[bytes]]  # by seat: the game's events
    asked_next: Sequence[int]
    frames: Sequence[bytes]  # the whole turn, as the referee has it
    turn: Turn


class Swap(NamedTuple):
    """The draw that a twin changes. `salt` chooses among its other results."""

    name: DrawName
    base: Mapping[DrawName, Draw]
    salt: int


class _Draws(Chance):
    """A seed's draws, listed as they are made."""

    def __init__(self, seed: bytes, swap: Swap | None, place: Callable[[], tuple[int, int]]) -> None:
        super().__init__(seed)
        self.made: dict[DrawName, Draw] = {}
        self._honest = Chance(seed)
        self._swap = swap
        self._place = place

    def below(self, bound: int, *name: str | int) -> int:
        value = self._honest.below(bound, *name)
        if self._swap and name == self._swap.name and bound > 1:
            value = (value + 1 + self._swap.salt % (bound - 1)) % bound
        return self._keep(name, value)

    def sample(self, items: Sequence[T], count: int, *name: str | int) -> list[T]:
        swap = self._swap
        chance = Chance(derive(self._seed, swap.salt)) if swap and name == swap.name else self._honest
        return self._keep(name, chance.sample(items, count, *name))[:]

    def card(self, undealt: Sequence[str], *name: str | int) -> str:
        swap = self._swap
        if swap is None or name not in swap.base or swap.base[name].value not in undealt:
            return self._keep(name, self._honest.card(undealt, *name))
        # Every other card stays where it was. Drawing afresh from a changed deck would move them all.
        dealt = [draw.value for draw in swap.base.values()]
        spare = [card for card in undealt if card not in dealt] if name == swap.name else []
        return self._keep(name, spare[swap.salt % len(spare)] if spare else swap.base[name].value)

    def _keep(self, name: DrawName, value: T) -> T:
        self.made.setdefault(name, Draw(value, *self._place()))
        return value


class Watched(Match):
    """A match that keeps a Step for its set-up and for each call of `play_turn`."""

    def __init__(self, game: Game, header: Header, swap: Swap | None = None) -> None:
        self.steps: list[Step] = []
        self.requests: list[Mapping[int, Request]] = [{}]
        self._shown = [0] * len(header.seats)
        self._logged = 0
        self._taken: dict[int, Any] = {}
        chance = _Draws(header.seed, swap, lambda: (len(self.steps), len(self.frames)))
        self.draws = chance.made
        super().__init__(game, header, chance, rehearsed)
        self._close_turn({}, {})

    def play_turn(self, answer: Callable[[Decision], Answer], watched: Container[int]) -> Step:
        """Play until the game has its orders. Requests are described for `watched` seats only: it is slow."""
        asked = {decision.view.seat: decision.view.request for decision in self.pending}
        self.requests.append(asked)
        requests = {seat: _describe(request) for seat, request in asked.items() if seat in watched}
        answers: dict[int, list[Answer]] = {seat: [] for seat in asked}
        while True:
            given = [answer(decision) for decision in self.pending]
            for decision, one in zip(self.pending, given, strict=True):
                answers[decision.view.seat].append(one)
            self.submit(given)
            if not self.pending or self.pending[0].tries == 1:
                return self._close_turn(requests, answers)

    def _close_turn(
        self, requests: Mapping[int, Sequence[str]], answers: Mapping[int, Sequence[Answer]]
    ) -> Step:
        fresh = [self.seen(seat)[shown:] for seat, shown in enumerate(self._shown)]
        self._shown = [shown + len(new) for shown, new in zip(self._shown, fresh, strict=True)]
        frames, self._logged = self.frames[self._logged :], len(self.frames)
        inputs = [[frame for frame in new if frame.startswith(_INPUTS)] for new in fresh]
        told = [new[len(own) :] for new, own in zip(fresh, inputs, strict=True)]
        events = [(kind, data) for kind, _, data in (unpack(f) for f in frames if not f.startswith(_INPUTS))]
        older: Mapping[str, Any] = self.steps[-1].turn.state if self.steps else {}
        state = next((data for kind, data in reversed(events) if kind == "state"), older)
        asked_next = [decision.view.seat for decision in self.pending]
        turn = Turn(self._taken, events, state)
        self.steps.append(Step(requests, answers, inputs, told, asked_next, frames, turn))
        return self.steps[-1]

    def _advance(self, orders: Any) -> None:
        # Copied, since a game may change the orders that it is given.
        self._taken = {seat: deepcopy(orders if self._single else orders[seat]) for seat in self.requests[-1]}
        super()._advance(orders)


def _describe(request: Request) -> list[str]:
    legal = request.legal
    # Error texts, such as why an action is closed, are in neither the words nor the schema. So ask.
    actions = legal.actions if isinstance(legal, Actions) else ()
    probes: list[Any] = [None, {}, *({"action": action.name} for action in actions)]
    if isinstance(legal, Actions):
        # A list is no field's value, so each is refused. An empty object would count as left out.
        probes += [{**request.default, attachment.name: []} for attachment in legal.attachments]
    return [
        *(f"the legal order {line}" for line in legal.words().split("\n")),
        f"the default order {request.default!r}",
        *(f"the answer to {probe}: {verdict(legal, probe)}" for probe in probes),
        f"the schema {json.dumps(legal.schema())}",
    ]
