"""What a picture is made of and the room that it has, and the means to lay text out in that room."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.text import Text

from ...engine import Event, Game, Header
from ...reports.browsing.story import Viewpoint
from ...reports.knowledge.told import Told
from ..look import plain

FALSE = "✗"  # marks a false claim, in every game and without colour


@dataclass(frozen=True)
class Scene(Told):
    width: int
    height: int = 0  # rows that may be filled; 0 for as few as will do

    @classmethod
    def of(
        cls,
        game: Game | None,
        header: Header,
        events: Sequence[Event],
        viewpoint: Viewpoint,
        width: int,
        height: int = 0,
    ) -> "Scene":
        return cls(**vars(Told.to(viewpoint, game, header, events)), width=max(width, 20), height=height)

    def label(self, seat: int, room: int = 14) -> Text:
        """`2 hunter` for the referee, `2 you` for that seat, and otherwise `Seat 2`."""
        if self.names:
            return cut(f"{seat} {self.names[seat]}", room, "bold")
        return Text(f"{seat} you", "bold reverse") if seat == self.me else Text(f"Seat {seat}", "bold")

    def labels(self) -> list[Text]:
        """The first column of a table that has a heading and a row for each seat."""
        room = 8 if self.width < 60 else 11 if self.width < 110 else 16
        return padded([Text(), *(self.label(seat, room) for seat in range(self.seats))])


def cut(text: str, room: int, style: str = "") -> Text:
    """Outside text on one line of at most `room` cells."""
    shown = plain(" ".join(text[: 4 * room + 100].split()), style)
    shown.truncate(max(room, 1), overflow="ellipsis")
    return shown


def lines(rows: Iterable[Text | str]) -> Text:
    return Text("\n").join(Text(row) if isinstance(row, str) else row for row in rows)


def padded(cells: Sequence[Text], right: bool = False, least: int = 0) -> list[Text]:
    """A column: every cell as wide as the widest."""
    width = max([least, *(cell.cell_len for cell in cells)])
    gaps = [" " * (width - cell.cell_len) for cell in cells]
    return [
        Text.assemble(*((gap, cell) if right else (cell, gap))) for gap, cell in zip(gaps, cells, strict=True)
    ]


def beside(*columns: Sequence[Text], gap: int = 1) -> list[Text]:
    """Columns of equal height, side by side. An empty one is left out."""
    return [
        Text(" " * gap).join(row) for row in zip(*(padded(each) for each in columns if each), strict=True)
    ]


def flow(items: Iterable[Text], width: int, gap: int = 2) -> list[Text]:
    """Items in as few lines as hold them, with none broken that would fit a line."""
    rows: list[Text] = []
    for item in items:
        if rows and rows[-1].cell_len + gap + item.cell_len <= width:
            rows[-1] = Text.assemble(rows[-1], " " * gap, item)
        else:
            rows.append(item)
    return rows
