"""Play a game's own code without the engine's record: nothing is packed, hashed, logged or checked.

Given the same draws, a match has the scores and conduct that the engine gives it. A bot gets the game's events, but
not the engine's, such as its own past orders. They are plain tuples, so `View.last` does not work.
A bot shares their data with the game, and must not change it.
"""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, TypeVar

from darkforest.agents import Bot
from darkforest.engine import ALL, Chance, Claim, Game, Outcome, Table, View

T = TypeVar("T")

PRIME = 2**31 - 1
_keys: dict[tuple[str | int, ...], int] = {}  # a few thousand names recur in every match


class LightChance(Chance):
    """Named draws from a multiplicative hash. It is uniform enough to tune on, and keeps nothing secret."""

    __slots__ = ("_factor", "_salt")

    def __init__(self, salt: int, factor: int) -> None:
        """Both are random numbers from 1 to PRIME - 1."""
        self._salt, self._factor = salt, factor

    def below(self, bound: int, *name: str | int) -> int:
        key = _keys.get(name)
        if key is None:
            key = _keys[name] = int.from_bytes(blake2b(repr(name).encode()).digest()[:4], "big") >> 1
        return (key ^ self._salt) * self._factor % PRIME % bound

    def sample(self, items: Sequence[T], count: int, *name: str | int) -> list[T]:
        if not count:
            return []
        pool, state, drawn = list(items), self.below(PRIME, *name), []
        for _ in range(count):
            drawn.append(pool.pop(state % len(pool)))
            state = (state ^ self._salt) * self._factor % PRIME
        return drawn


class _Feed:
    """Holds a seat's events as they were told, where the engine's feed holds their bytes."""

    __slots__ = ("frames",)

    def __init__(self) -> None:
        self.frames: list[Any] = []

    def first(self, count: int) -> list[Any]:
        return self.frames[:count]


class _LightTable(Table):
    __slots__ = ("feeds",)

    def __init__(self, seats: int, options: Mapping[str, int], chance: Chance) -> None:
        self.seats, self.options, self.chance, self.failures = seats, options, chance, {}
        self.feeds = [_Feed() for _ in range(seats)]

    def tell(self, kind: str, to: Any, /, **data: Any) -> None:
        if kind == "status":
            # The only data that either game changes after telling it.
            data["lists"], data["known_to"] = data["lists"][:], data["known_to"][:]
        event = (kind, to, data)
        for seat in range(self.seats) if to is ALL else to:
            self.feeds[seat].frames.append(event)

    def check_claim(self, seat: int, kind: str, *, said: Any, known: Any, about: Any = None) -> Claim:
        return Claim(0, seat, said == known)

    def answer_claim(self, claim: Claim, seat: int, *, believed: bool | None, **terms: Any) -> None:
        pass

    def state(self, **state: Any) -> None:
        pass


def play_light(game: Game, bots: Sequence[Bot], chance: Chance) -> Outcome:
    """For a game that asks all its seats at once, at the default options. Orders must be legal and whole."""
    table = _LightTable(len(bots), dict(game.defaults), chance)
    play, orders = game.play(table), None
    while True:
        try:
            requests: Any = play.send(orders)
        except StopIteration as stop:
            return stop.value
        orders = {}
        for request in requests:
            view = View(request, table.seats, table.options, table.feeds[request.seat])
            orders[request.seat] = bots[request.seat].act(view)
