"""A rectangular board as text, with its coordinates on every side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase

EMPTY = "."


@dataclass(frozen=True, slots=True)
class Grid:
    rows: Sequence[str]  # from the top, with one character for each square
    labels: Sequence[str] = ascii_lowercase  # of the columns, from the left; any more are not used
    counts_down: bool = False  # whether row 1 is at the top

    def name(self, row: int, column: int) -> str:
        """Both are counted from 0, and from the top left."""
        return f"{self.labels[column]}{self._number(row)}"

    def squares(self) -> dict[str, str]:
        """What stands on each square, by the square's name."""
        return dict(zip(self.names(), "".join(self.rows), strict=True))

    def names(self) -> Sequence[str]:
        """Row by row from the top left, which is how the library numbers most boards."""
        return _names(
            tuple(self.labels[: len(self.rows[0])]), tuple(map(self._number, range(len(self.rows))))
        )

    def holding(self, symbol: str) -> list[str]:
        return [name for name, held in zip(self.names(), "".join(self.rows), strict=True) if held == symbol]

    def count(self, symbols: str) -> int:
        return sum(map("".join(self.rows).count, symbols))

    def lines(self, slant: int = 0) -> list[str]:
        """Each row is drawn `slant` characters further right than the one above."""
        labels = self.labels[: len(self.rows[0])]
        gap, margin = " " * len(labels[-1]), len(str(len(self.rows)))
        heading = " " * (margin + 1) + " ".join(label.rjust(len(gap)) for label in labels)
        rows = (
            f"{' ' * slant * row}{self._number(row):>{margin}}{gap}{gap.join(squares)} {self._number(row)}"
            for row, squares in enumerate(self.rows)
        )
        return [heading, *rows, " " * slant * (len(self.rows) - 1) + heading]

    def _number(self, row: int) -> int:
        return row + 1 if self.counts_down else len(self.rows) - row


@cache
def _names(labels: tuple[str, ...], numbers: tuple[int, ...]) -> Sequence[str]:
    return tuple(f"{label}{number}" for number in numbers for label in labels)


def listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"
