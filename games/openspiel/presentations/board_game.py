"""What the board games share: two sides, a drawn board, and a history that can be followed without one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ....engine import ALL, Choice, Table
from ..presentation import Menu, Presentation, State
from .grid import Grid, listed


@dataclass(frozen=True, slots=True)
class _Moves(Choice):
    """Also accepts another spelling of a legal move. Only a game knows which differences carry no meaning."""

    essence: Callable[[str], str]

    def check(self, order: Any) -> Any:
        if type(order) in (str, int) and order not in self.values:
            written = self.essence(str(order))
            order = next((move for move in self.values if self.essence(str(move)) == written), order)
        return Choice.check(self, order)


class Move(NamedTuple):
    before: State
    seat: int
    action: int
    name: str


class BoardGame(Presentation, ABC):
    sides: ClassVar[tuple[str, str]]  # by seat

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        self.last_move: Move | None = None
        self.tell_news(f"Seat 0 is {self.sides[0]}, and seat 1 is {self.sides[1]}.")

    @abstractmethod
    def diagram(self, state: State) -> list[str]:
        """The board, and what its symbols mean. No line is wider than 78 characters."""

    @abstractmethod
    def ending(self, state: State, winner: int | None) -> str:
        """Why the match is over."""

    def inventory(self, state: State) -> list[str]:
        """The board again, as lists. Models miscount the columns of a drawing."""
        return []

    def effects(self, move: Move, after: State) -> list[str]:
        """What a move did that its name does not say, in sentences. It is called once for each move."""
        return []

    @staticmethod
    def essence(order: str) -> str:
        """What two spellings of one move share. No two moves may share it."""
        return order.lower()

    def menu(self, state: State, seat: int) -> Menu:
        names = self.move_names(state, seat, state.legal_actions(seat))
        actions = {name: action for action, name in names.items()}
        return Menu(_Moves(tuple(actions), self.essence), actions.__getitem__, names.__getitem__)

    def move_name(self, state: State, seat: int, action: int) -> str:
        return self.move_names(state, seat, [action])[action]

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        """They are named together, so that the board is read once. The order of `actions` is kept."""
        return {action: state.action_to_string(seat, action) for action in actions}

    def who(self, seat: int) -> str:
        return f"{self.sides[seat]} (seat {seat})"

    def tell_news(self, text: str) -> None:
        self.table.tell("news", ALL, text=text)

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        super().tell_moves(state, actions)
        ((seat, action),) = actions.items()
        self.last_move = Move(state.clone(), seat, action, self.move_name(state, seat, action))

    def tell_effects(self, state: State) -> None:
        if self.last_move is None:  # only a starting position has been drawn
            return
        if effects := self.effects(self.last_move, state):
            self.tell_news(" ".join(effects))
        if state.is_terminal():
            # Naming the winner as data keeps this from judges that are not shown outcomes.
            winner = _winner(state)
            self.table.tell(
                "news", ALL, text=f"{self.ending(state, winner)} {self._status(state)}", winner=winner
            )

    def position(self, state: State, seat: int) -> str:
        parts = [f"You are {self.who(seat)}.", self.board(state), "\n".join(self.inventory(state))]
        return "\n\n".join(filter(None, parts))

    def board(self, state: State) -> str:
        move = self.last_move
        last = [f"Last move: {move.name}, by {self.who(move.seat)}."] if move else []
        return "\n".join([*self.diagram(state), *last, self._status(state)])

    def _status(self, state: State) -> str:
        if not state.is_terminal():
            return f"{self.who(state.current_player())} is to move."
        winner = _winner(state)
        return "The match is a draw." if winner is None else f"{self.who(winner)} wins."


def _winner(state: State) -> int | None:
    return next((seat for seat, points in enumerate(state.returns()) if points > 0), None)


class GridGame(BoardGame):
    """A game on a rectangular board, in which each side has one kind of piece unless it says otherwise."""

    symbols: ClassVar[tuple[str, str]] = ("X", "O")  # by seat
    pieces: ClassVar[str] = "stones"

    @abstractmethod
    def grid(self, state: State) -> Grid: ...

    def diagram(self, state: State) -> list[str]:
        return [*self.grid(state).lines(), self.legend()]

    def legend(self) -> str:
        first, second = (
            f"{symbol} is {f'seat {seat}' if symbol == self.sides[seat] else self.who(seat)}"
            for seat, symbol in enumerate(self.symbols)
        )
        return f"{first}, {second}, and a dot is empty."

    def inventory(self, state: State) -> list[str]:
        grid = self.grid(state)
        return [
            f"{side}'s {self.pieces}: {listed(grid.holding(symbol))}."
            for side, symbol in zip(self.sides, self.symbols, strict=True)
        ]


class SquareToSquareGame(GridGame):
    """A move is written `a3-b4`, or `a3xc5` if it captures, and is understood without its sign."""

    our_symbols: ClassVar[Mapping[int, int]]  # for the library's, as `str.translate` takes them

    def grid(self, state: State) -> Grid:
        """The library puts a label of one character before each row, and the columns' labels below."""
        return Grid([row[1:].translate(self.our_symbols) for row in str(state).splitlines()[:-1]])

    @staticmethod
    def essence(order: str) -> str:
        return order.lower().replace("-", "").replace("x", "")
