"""Play the matches on which a game is checked. The same trial gives the same matches, and all of them end."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from inspect import isgenerator
from typing import Any, NamedTuple, cast

from ...engine import Answer, Chance, Game, Match, Play, Table, View
from ...engine.chance import derive
from ...engine.hostile import Hostile
from ...engine.tools import rehearsed

MAX_DECISIONS = 20_000
MAX_TOLD = 200_000

Player = Callable[[View], Answer]


class Fault(Exception):
    """What a check found, in words for the game's author."""


class NotTested(Exception):
    """A check found no fault, but could not look where one would be. The message says why."""


class Endless(Exception):
    """A match went past the limits above."""


class Played(NamedTuple):
    match: Match
    asked: list[tuple[View, Answer]]


class Trial:
    """One game under test. `steps` grows for as long as the game keeps handing control back."""

    def __init__(
        self,
        game: Game,
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        matches: int = 30,
    ) -> None:
        self.game = replace(game, play=self._guarded)
        self._play = game.play
        # Mostly the usual table, but the smallest and the largest are where games go wrong.
        usual = game.seats.default
        self.seats: Sequence[int] = [seats] if seats else [usual, game.seats.low, usual, game.seats.high]
        self.options = options or {}
        self.matches = matches
        self.steps = 0
        self.compared: dict[str, int] = {}

    def play(self, number: int, player_for: Callable[[Chance], Player]) -> Played:
        root = derive(bytes(32), "rules check", number)
        seats = ["agent"] * self.seats[number % len(self.seats)]
        header = self.game.header(derive(root, "match"), seats)._replace(options=self.options)
        played = Played(Match(self.game, header, tools=rehearsed), [])
        player = player_for(Chance(derive(root, "answers")))

        def answer(view: View) -> Answer:
            played.asked.append((view, player(view)))
            return played.asked[-1][1]

        played.match.play(answer)
        return played

    @cached_property
    def random(self) -> list[Played]:
        return [self.play(n, lambda chance: Hostile(chance, faults=0).answer) for n in range(self.matches)]

    @cached_property
    def hostile(self) -> list[Played]:
        return [self.play(number, hostile_player) for number in range(self.matches)]

    def both(self) -> Iterator[Played]:
        return self.each([*self.random, *self.hostile])

    def views(self, most: int) -> Iterator[View]:
        """Up to `most` views, spread evenly over the matches."""
        views = [view for played in self.both() for view, _ in played.asked]
        return self.each(views[:: len(views) // most + 1])

    def each(self, items: Sequence[Any]) -> Iterator[Any]:
        """Count a step for each item, so that a long check is not taken for a game that hangs."""
        for item in items:
            self.steps += 1
            yield item

    def _guarded(self, table: Table) -> Play:
        play = self._play(cast(Table, _Counted(table)))
        if not isgenerator(play):
            raise Fault("play(table) never yields a Request; it must be a generator")
        orders = None
        for asked in range(MAX_DECISIONS + 1):
            self.steps += 1
            try:
                if asked == MAX_DECISIONS:
                    # Thrown in, so that the traceback shows where the game stands.
                    play.throw(Endless(f"the match has not ended after {MAX_DECISIONS:,} turns"))
                request = play.send(orders)
            except StopIteration as stop:
                return stop.value
            orders = yield request
        raise Endless(f"the match has not ended after {MAX_DECISIONS:,} turns")


def hostile_player(chance: Chance) -> Player:
    return Hostile(chance, faults=30, talk=50).answer


class _Counted:
    """A table that stops a game that tells events for ever, before it has filled the memory."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._told = 0

    def __getattr__(self, name: str) -> Any:
        if name in ("tell", "state"):
            self._told += 1
            if self._told > MAX_TOLD:
                raise Endless(f"the match has not ended after {MAX_TOLD:,} events")
        return getattr(self._table, name)
