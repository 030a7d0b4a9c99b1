"""Play many matches of a small game, and apply its rules only once to each position.

A game without a task sees nothing but its options, its draws and the orders. So matches in which those are the same
have the same events, and the first one's serve for the rest. Each still has its own draws and asks its own agents.
Re-execution never uses this, so `verify` checks each such match against the rules.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from .chance import Chance
from .events import Header
from .game import Game
from .match import Answer, Match
from .orders import Choice, Request
from .tools import Tool, Tools
from .view import Feed, View

MAX_STEPS = 24  # draws and decisions in one match; in a longer game, positions seldom come again
MAX_BYTES = 4 * 2**20  # of the events that are kept, which is enough for all of Leduc poker

_Result = TypeVar("_Result")


class _Draw(dict[int, Any]):
    """Holds what follows each number that was drawn here: another draw, a turn, or the result."""

    __slots__ = ("bound", "last", "name")

    def __init__(self, bound: int, name: tuple[str | int, ...]) -> None:
        self.bound, self.name = bound, name
        # A seed and what it draws here. A deal's matches follow each other, and share their seed.
        self.last: tuple[bytes, int] = b"", 0


class _Turn(dict[str | int | None, Any]):
    """Holds what follows each order that was given here. `seen` are the events that have reached the seat."""

    __slots__ = ("request", "seat", "seen")

    def __init__(self, request: Request, seen: list[bytes]) -> None:
        self.request, self.seat, self.seen = request, request.seat, seen


_Step = tuple[_Draw | _Turn, str | int | None]


class _NotedChance(Chance):
    def __init__(self, seed: bytes, steps: list[_Step]) -> None:
        super().__init__(seed)
        self._steps = steps

    def below(self, bound: int, *name: str | int) -> int:
        drawn = super().below(bound, *name)
        self._steps.append((_Draw(bound, name), drawn))
        return drawn


def _plain_order(answer: Answer) -> str | int | None:
    """None unless the answer is just a text or an integer. True and 1.0 equal 1, and are other orders."""
    is_plain = type(order := answer.order) is str or type(order) is int
    return order if is_plain and answer.note is None and answer.failure is None else None


class Positions(Generic[_Result]):
    """For matches of one game whose headers have the same options, retries and number of seats.

    The first match that shows the game not to be small ends the keeping, and the rest are played by the rules.
    """

    def __init__(
        self, game: Game, result: Callable[[Sequence[bytes], int], _Result], *, is_deterministic: bool
    ) -> None:
        """`result` is given a match's events and its number of decisions. What it returns is shared by matches.

        Nothing is kept of a game that may have randomness of its own, since its first luck would be repeated.
        """
        self._game, self._result = game, result
        self._is_small = is_deterministic
        self._start: dict[Any, Any] = {}
        self._room = MAX_BYTES
        self._options: Mapping[str, Any] | None = None

    def play(self, header: Header, answer: Callable[[View], Answer], tools: Tools) -> _Result:
        """`answer` gets the views that `Match.play` would give it."""
        if not self._is_small or header.task is not None:
            return self._played(Match(self._game, header, tools=tools), answer)
        seed, seats, options = header.seed, len(header.seats), self._options
        if options is None:
            options = self._options = self._game.settle(header.options)
        # Each match decodes its own events, so an agent that changes one reaches no other match.
        feeds = [Feed() for _ in range(seats)]
        given: list[Answer] = []
        position = self._start.get(None)
        while True:
            if type(position) is _Turn:
                feed = feeds[position.seat]
                feed.frames = position.seen
                given.append(reply := answer(View(position.request, seats, options, feed)))
                position = position.get(_plain_order(reply))
            elif type(position) is _Draw:
                if (last := position.last)[0] != seed:
                    last = position.last = seed, Chance(seed).below(position.bound, *position.name)
                position = position.get(last[1])
            elif position is None:
                return self._explore(header, answer, tools, given, feeds)
            else:
                return position

    def _played(self, match: Match, answer: Callable[[View], Answer]) -> _Result:
        return self._result(match.frames, sum(match.play(answer).decisions))

    def _explore(
        self,
        header: Header,
        answer: Callable[[View], Answer],
        tools: Tools,
        given: list[Answer],
        feeds: list[Feed],
    ) -> _Result:
        """Play by the rules from the start. The first answers are those already `given`."""
        steps: list[_Step] = []
        earlier = iter(given)

        def noted_answer(view: View) -> Answer:
            request, seen = view.request, view.frames
            self._is_small &= _is_constant(request)
            if (reply := next(earlier, None)) is None:
                feeds[view.seat].frames = seen
                reply = answer(View(request, view.seats, view.options, feeds[view.seat]))
            # An illegal order may be of any length, and MAX_BYTES counts only the part that is logged.
            order = _plain_order(reply)
            steps.append((_Turn(request, seen), order if _is_listed(order, request) else None))
            return reply

        def noted_tool(tool: Tool) -> Any:
            self._is_small = False  # A tool may give another result next time.
            return tools(tool)

        match = Match(self._game, header, _NotedChance(header.seed, steps), noted_tool)
        played = self._played(match, noted_answer)
        self._is_small &= len(steps) <= MAX_STEPS
        if self._is_small and self._room > 0 and all(taken is not None for _, taken in steps):
            self._room -= sum(map(len, match.frames))
            after, key = self._start, None
            for position, taken in steps:
                after, key = after.setdefault(key, position), taken
            after[key] = played
        return played


def _is_listed(order: object, request: Request) -> bool:
    return type(request.legal) is Choice and order in request.legal.values


def _is_constant(request: Request) -> bool:
    """Whether matches can share it, because neither the game nor an agent can change it."""
    return type(request.legal) is Choice and type(request.legal.values) is tuple
