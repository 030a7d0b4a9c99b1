"""Exact skill in Kuhn and Leduc poker: what a best response would win against an agent's observed choices.

The best response is exact, but the strategy is estimated from counts, so the figure is biased upwards
(`docs/games/reference-games.md`). Nothing is re-executed, and the order of the matches cannot matter.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

from ..engine import Game, InputError
from ..engine.events import start_of
from ..engine.tree import walk
from ..replays import Damage, Replay

# Two seats, zero sum, and a final state that spells out the whole history.
_MEASURED = ("kuhn-poker", "leduc-poker")
_UNSEEN_RULE = "in an information state that was never seen, every legal order counts as equally likely"
_STATE_MARK = start_of("state")

# The probability of each legal order, for each of a tree's information states.
Strategy = Sequence[Sequence[float]]
# An information state and an order there, each by its position.
_Step = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Skill:
    """One agent's figure, with the evidence behind it."""

    exploitability: float  # chips a hand, averaged over both seats; 0 is an equilibrium
    states_seen: int
    states: int
    share_seen: float  # 0 to 1
    unseen_rule: str
    decisions: int


class State(NamedTuple):
    seat: int
    view: bytes
    orders: int
    after: _Step | None  # this seat's previous decision


class _Leaf(NamedTuple):
    steps: tuple[list[_Step], list[_Step]]  # by seat
    odds: int
    scores: Sequence[int]


class Tree:
    """A two-seat, zero-sum game's information states, and its histories by their packed final state."""

    def __init__(self, game: Game, options: Mapping[str, int] | None = None) -> None:
        self.states: list[State] = []
        self.leaves: dict[bytes, _Leaf] = {}
        numbers: dict[tuple[int, bytes], int] = {}
        for history in walk(game, options):
            leaf = _Leaf(([], []), history.odds, history.scores)
            for seat, view, legal, chosen in history.moves:
                own = leaf.steps[seat]
                number = numbers.setdefault((seat, view), len(numbers))
                if number == len(self.states):
                    self.states.append(State(seat, view, len(legal), own[-1] if own else None))
                own.append((number, chosen))
            if self.leaves.setdefault(_final_state(history.frames), leaf) is not leaf:
                raise ValueError(f"two histories of {game.id} end in the same state")

    def exploitability(self, strategy: Strategy) -> float:
        """The mean over both seats of a best response's winnings. The game's own value cancels out."""
        # Rounding can leave an equilibrium a hair below zero.
        return max(0.0, sum(self._best_response(seat, strategy) for seat in (0, 1)) / 2)

    def _best_response(self, seat: int, strategy: Strategy) -> float:
        # Each payoff is credited to the responder's last step, weighted by chance and by the rival's play.
        worth: defaultdict[_Step | None, float] = defaultdict(float)
        for steps, odds, scores in self.leaves.values():
            reach = prod(strategy[state][order] for state, order in steps[1 - seat]) / odds
            worth[steps[seat][-1] if steps[seat] else None] += reach * scores[seat]
        # A state is numbered after the one that leads to it, so backwards its orders' worth is complete.
        for number, state in reversed(list(enumerate(self.states))):
            if state.seat == seat:
                worth[state.after] += max(worth[number, order] for order in range(state.orders))
        return worth[None]


class SkillMeter:
    """Counts how each agent's matches ended. Its memory follows the size of the tree, not of the run."""

    def __init__(self, game: Game, options: Mapping[str, int]) -> None:
        self._game = game
        self._options = game.settle({name: value for name, value in options.items() if name != "seats"})
        self._endings: defaultdict[tuple[str, int], dict[bytes, int]] = defaultdict(lambda: defaultdict(int))
        self._examples: dict[bytes, Replay] = {}  # without their events: only to name a corrupt match
        self._checked: object = None  # the last match's game, options and number of seats

    def add(self, replay: Replay) -> None:
        """The final state lists the orders that were played, so a default order counts as that order."""
        header = replay.header
        if (terms := (header.game, header.options, len(header.seats))) != self._checked:
            if header.game != self._game.id or self._game.settle(header.options) != self._options:
                raise InputError(
                    f"match {header.match} was not played under these rules of {self._game.id}. "
                    "Measure each version and set of options apart."
                )
            self._game.check_seats(len(header.seats))
            self._checked = terms
        ending = _final_state(replay.frames)
        if ending not in self._examples:
            self._examples[ending] = Replay(header, (), replay.digest)
        first, second = header.seats
        self._endings[first, 0][ending] += 1
        self._endings[second, 1][ending] += 1

    def results(self) -> dict[str, Skill]:
        """By agent. Raises Damage if a match ended in a state that the rules cannot reach."""
        for ending, replay in self._examples.items():
            if ending not in self._tree.leaves:
                raise Damage("corrupt", f"its final state cannot arise in {self._game.id}", replay)
        return {name: self._skill(name) for name in sorted({name for name, _ in self._endings})}

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._game, self._options)

    def _skill(self, name: str) -> Skill:
        counts = [[0] * state.orders for state in self._tree.states]
        for seat in (0, 1):
            for ending, times in self._endings.get((name, seat), {}).items():
                for state, order in self._tree.leaves[ending].steps[seat]:
                    counts[state][order] += times
        strategy = [[n / sum(row) if any(row) else 1 / len(row) for n in row] for row in counts]
        seen, states, decisions = sum(map(any, counts)), len(counts), sum(map(sum, counts))
        return Skill(
            self._tree.exploitability(strategy), seen, states, seen / states, _UNSEEN_RULE, decisions
        )


def skill_meter(game: Game, options: Mapping[str, int]) -> SkillMeter | None:
    """None for a game in which skill is not measured exactly. `options` may leave out the defaults."""
    return SkillMeter(game, options) if game.name in _MEASURED else None


def _final_state(frames: Sequence[bytes]) -> bytes:
    for frame in reversed(frames):
        if frame.startswith(_STATE_MARK):
            return frame
    return b""
