"""How a game is put to its seats: what each is told, how it writes an order, and how chance is drawn.

This class does so for any game, in the library's own words. It tells the seats of a draw or a move only where the
library says that nothing is hidden. A game with a rulebook has a subclass in `presentations/`.
Whatever is told ends up in replays and prompts, so all of it is frozen once released.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

from ...engine import ALL, REFEREE, Choice, Secret, Table
from ...engine.events import Audience
from ...engine.orders import Legal

State = Any  # the library has no type annotations

CHANCE = "chance"  # the purpose of the draws for the library's chance nodes
# Unequal chances are drawn in steps of one part in this. The leak test cannot shift a draw by more than 2**32.
_PARTS = 2**30


class Menu(NamedTuple):
    """What a seat may order now, and how an order corresponds to one of the library's actions."""

    legal: Legal  # A Choice keeps the order of the library's legal actions, on which the search bots rely.
    action_of: Callable[[Any], int]  # given an order that `legal` has accepted
    order_of: Callable[[int], Any]


class Presentation:
    """One is made for each match. `tell_draw` and `tell_moves` are given the state before it changes."""

    # Who may know each draw and order, where the game hides some. Without it, the game is not leak-tested.
    secrets: ClassVar[Sequence[Secret] | None] = None
    # For the rulebook: what is played for a seat that gives no legal order. It must agree with `passive_action`.
    default_words: ClassVar[str] = "a random legal move"

    def __init__(self, table: Table, hides: bool) -> None:
        self.table = table
        self.hides = hides
        self._audience: Audience = REFEREE if hides else ALL

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        """The library's parameters for the listed options. It may raise InputError."""
        return options

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        """What the rulebook names as `$name`, beside the options and `$seats`."""
        return {}

    def draw(self, state: State, number: int) -> int:
        """The action at a chance node. `number` counts the match's chance nodes from 0."""
        actions, chances = zip(*state.chance_outcomes(), strict=True)
        if len(set(chances)) == 1:
            return self.table.chance.pick(actions, CHANCE, number)
        ends = list(accumulate(round(chance * _PARTS) for chance in chances))
        return actions[bisect_right(ends, self.table.chance.below(ends[-1], CHANCE, number))]

    def tell_draw(self, state: State, action: int) -> None:
        outcome = state.action_to_string(state.current_player(), action)
        self.table.tell("chance", self._audience, action=action, outcome=outcome)

    def move_name(self, state: State, seat: int, action: int) -> str:
        return state.action_to_string(seat, action)

    def menu(self, state: State, seat: int) -> Menu:
        names = {action: self.move_name(state, seat, action) for action in state.legal_actions(seat)}
        if len(set(names.values())) < len(names):
            times = Counter(names.values())
            names = {
                action: f"{name} #{action}" if times[name] > 1 else name for action, name in names.items()
            }
        actions = {name: action for action, name in names.items()}
        return Menu(Choice(tuple(actions)), actions.__getitem__, names.__getitem__)

    def passive_action(self, state: State, seat: int) -> int | None:
        """What is played for a seat that gives no legal order, if the game has a way to do nothing.

        Otherwise a random move is. A fixed one would be a strategy: always the first column beats random play at
        Connect Four.
        """
        return None

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        """`actions` are by seat. There are several if the seats moved at once."""
        for seat, action in actions.items():
            move = self.move_name(state, seat, action)
            self.table.tell("move", self._audience, seat=seat, action=action, move=move)

    def tell_effects(self, state: State) -> None:
        """Given the state after each draw or turn, for what followed from it: a capture, say, or a showdown."""

    @property
    def knows_positions(self) -> bool:
        """If not, only the library knows what a seat may see, and `position` is not called."""
        return not self.hides or self.secrets is not None

    def position(self, state: State, seat: int) -> str:
        """Where a seat stands, made only of what it has been told."""
        is_observed = state.get_game().get_type().provides_observation_string
        return state.observation_string(seat) if is_observed else state.information_state_string(seat)

    def board(self, state: State) -> str:
        """The whole state, hidden parts included, for the referee."""
        return str(state)
