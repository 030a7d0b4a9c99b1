"""Go, with points named as in the Go Text Protocol: "D4", and no column I."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ....engine import InputError, Table
from ..presentation import State
from .board_game import GridGame, Move
from .grid import EMPTY, Grid, listed

_COLUMNS = "ABCDEFGHJKLMNOPQRST"
_FULL_SIZE = 19
_STAR_POINTS = ("D4", "Q16", "D16", "Q4", "D10", "Q10", "K4", "K16")
_CENTRE = "K10"


class Go(GridGame):
    sides = ("Black", "White")
    default_words = '"pass"'

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        self._captured = [0, 0]  # by the seat that captured them
        self._handicap = _handicap_stones(table.options)
        self._limit = _move_limit(table.options)
        if self._handicap:
            self.tell_news(f"Black starts with handicap stones on {listed(self._handicap)}.")

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        # The library puts the stones on the same points whatever the size, even if they are off the board.
        if _handicap_stones(options) and options["board_size"] != _FULL_SIZE:
            raise InputError(
                f"Handicap stones in go need a board_size of {_FULL_SIZE}. Set handicap to 0, and change komi instead."
            )
        # It scores in single precision, where such a komi may be whole and turn a win into a draw.
        if 0 < abs(options["komi"] - round(options["komi"])) < 0.0001:
            raise InputError(
                "This komi is too near a whole number to be told from it. Round it, or use a half point."
            )
        return options | {"max_game_length": _move_limit(options)}

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        stones = _handicap_stones(options)
        return {
            "start": f"Black starts with handicap stones on {listed(stones)}, and White moves first."
            if stones
            else "The board starts empty, and Black moves first.",
            "compensation": f", and {len(stones)} more for Black's handicap stones" if stones else "",
            "last_column": _COLUMNS[options["board_size"] - 1],
            "limit": _move_limit(options),
        }

    def grid(self, state: State) -> Grid:
        return Grid([row[3:].replace("+", EMPTY) for row in str(state).splitlines()[2:-1]], _COLUMNS)

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        size = state.get_game().get_parameters()["board_size"]
        return {
            action: f"{_COLUMNS[action % size]}{action // size + 1}" if action < size * size else "pass"
            for action in actions
        }

    def passive_action(self, state: State, seat: int) -> int:
        return _pass(state)

    def diagram(self, state: State) -> list[str]:
        handicap = f", and {len(self._handicap)} for the handicap" if self._handicap else ""
        lines = [
            *super().diagram(state),
            f"Komi for White: {self.table.options['komi']}{handicap}.",
            f"Stones captured by Black: {self._captured[0]}. By White: {self._captured[1]}.",
            f"Moves played: {state.move_number()} of at most {self._limit}.",
        ]
        if not state.is_terminal() and state.history()[-1:] == [_pass(state)]:
            lines.append("Another pass now ends the match, and the board is scored as it stands.")
        return lines

    def inventory(self, state: State) -> list[str]:
        lines, seat = super().inventory(state), state.current_player()
        if not state.is_terminal():
            legal = set(self.move_names(state, seat, state.legal_actions()).values())
            if barred := [point for point in self.grid(state).holding(EMPTY) if point not in legal]:
                lines.append(
                    f"{self.sides[seat]} may not play on these empty points now (ko or suicide): {listed(barred)}."
                )
        return lines

    def effects(self, move: Move, after: State) -> list[str]:
        was, now, rival = self.grid(move.before), self.grid(after), self.symbols[1 - move.seat]
        if was.count(rival) == now.count(rival):
            return []
        left = set(now.holding(rival))
        captured = [point for point in was.holding(rival) if point not in left]
        self._captured[move.seat] += len(captured)
        return [f"{self.sides[move.seat]} captures {listed(captured)}."]

    def ending(self, state: State, winner: int | None) -> str:
        areas = _areas(self.grid(state))
        black, white = areas["X"], areas["O"] + Decimal(self.table.options["komi"]) + len(self._handicap)
        if state.history()[-2:] == [_pass(state)] * 2:
            reason = "Both sides have passed."
        # The last move that the limit allows may also repeat a position, and only the result shows it.
        elif state.move_number() < self._limit or (winner is None and black != white):
            return "That move repeats an earlier position."
        else:
            reason = f"The limit of {self._limit} moves is reached."
        return f"{reason} Black has {black} points, and White has {white}, of which {areas['O']} are on the board."


def _pass(state: State) -> int:
    return state.num_distinct_actions() - 1


def _move_limit(options: Mapping[str, Any]) -> int:
    return options["max_game_length"] or 2 * options["board_size"] ** 2


def _handicap_stones(options: Mapping[str, Any]) -> tuple[str, ...]:
    """A handicap of 1 is only the first move, which Black has anyway."""
    count = options["handicap"]
    if count < 2:
        return ()
    return (*_STAR_POINTS[: count - 1], _CENTRE) if count in (5, 7, 9) else _STAR_POINTS[:count]


def _areas(grid: Grid) -> Counter[str]:
    """Each colour's stones, and the empty points that reach no other colour. The library tells only who won."""
    points = {(row, column): held for row, line in enumerate(grid.rows) for column, held in enumerate(line)}
    areas, seen = Counter(points.values()), set[tuple[int, int]]()
    for start, held in points.items():
        if held != EMPTY or start in seen:
            continue
        region, colours = [start], set[str]()
        seen.add(start)
        for row, column in region:
            for point in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if points.get(point, EMPTY) != EMPTY:
                    colours.add(points[point])
                elif point in points and point not in seen:
                    seen.add(point)
                    region.append(point)
        if len(colours) == 1:
            areas[colours.pop()] += len(region)
    return areas


PRESENTATION = Go
