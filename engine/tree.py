"""Walk a small game's whole tree: every result of every draw, and every legal order.

Each history is a real match, played from the start with scripted chance. So the walk sees what agents and
replays would, and a game needs no second description of itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .chance import SEED_BYTES, Chance
from .errors import InputError
from .game import Game
from .match import Answer, Match
from .orders import Choice
from .view import View

MAX_HISTORIES = 1_000_000
MAX_DEPTH = 200  # draws and decisions in one history


class Move(NamedTuple):
    """One decision. Those with the same `seat` and `view` are one information state."""

    seat: int
    view: bytes  # the seat's events so far, as they are stored
    legal: Sequence[Any]
    chosen: int  # a position in `legal`


class History(NamedTuple):
    """One way in which a match can go."""

    moves: Sequence[Move]
    odds: int  # its draws come up once in this many times
    scores: Sequence[int]
    frames: Sequence[bytes]


class _Script(Chance):
    """The branch to take at each draw and decision, advanced like an odometer."""

    def __init__(self, game: str) -> None:
        super().__init__(bytes(SEED_BYTES))
        self._game = game
        self._taken: list[int] = []
        self._widths: list[int] = []
        self._depth = 0
        self.odds = 1

    def below(self, bound: int, *name: str | int) -> int:
        self.odds *= bound
        return self.branch(bound)

    def branch(self, width: int) -> int:
        if self._depth == len(self._taken):
            if self._depth == MAX_DEPTH:
                raise InputError(f"{self._game} is too deep to walk: over {MAX_DEPTH} draws and decisions.")
            self._taken.append(0)
            self._widths.append(width)
        self._depth += 1
        return self._taken[self._depth - 1]

    def advance(self) -> bool:
        """Rewind for the next history. False if there is none."""
        self._depth, self.odds = 0, 1
        while self._taken and self._taken[-1] + 1 == self._widths[-1]:
            del self._taken[-1], self._widths[-1]
        if self._taken:
            self._taken[-1] += 1
        return bool(self._taken)


def walk(
    game: Game, options: Mapping[str, Any] | None = None, limit: int = MAX_HISTORIES
) -> Iterator[History]:
    """Every terminal history, depth first, with the game's usual number of seats.

    Raises InputError past `limit` histories, or at a request whose orders are not a list.
    """
    script = _Script(game.id)
    header = game.header(bytes(SEED_BYTES), ["walk"] * game.seats.default)._replace(options=options or {})
    moves: list[Move] = []

    def answer(view: View) -> Answer:
        legal = view.request.legal
        if not isinstance(legal, Choice):
            raise InputError(f"{game.id} cannot be walked: every request must be a Choice.")
        chosen = script.branch(len(legal.values))
        moves.append(Move(view.seat, b"".join(view.frames), legal.values, chosen))
        return Answer(legal.values[chosen])

    for _ in range(limit):
        match = Match(game, header, script)
        scores = match.play(answer).scores
        yield History(tuple(moves), script.odds, scores, match.frames)
        moves.clear()
        if not script.advance():
            return
    raise InputError(f"{game.id} is too large to walk: over {limit:,} histories.")
