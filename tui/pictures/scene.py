"""All that a picture may know. The seed and the task are left behind here, so none can show them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from rich.text import Text

from ...engine import Event, Game, Header
from ..look import plain

Viewpoint = int | Literal["referee", "public"]

FALSE = "✗"  # marks a false claim, in every game and without colour


class Scene(NamedTuple):
    game: Game | None
    options: Mapping[str, Any]
    seats: int
    names: Sequence[str]  # empty but for the referee
    events: Sequence[Event]
    me: int | None
    referee: bool
    width: int
    height: int = 0  # rows that may be filled; 0 for as few as will do

    @classmethod
    def of(
        cls, game: Game | None, header: Header, events: Sequence[Event], viewpoint: Viewpoint, width: int
    ) -> "Scene":
        referee = viewpoint == "referee"
        return cls(
            game,
            {**(game.defaults if game else {}), **header.options},
            len(header.seats),
            header.seats if referee else (),
            events,
            viewpoint if isinstance(viewpoint, int) else None,
            referee,
            max(width, 20),
        )

    def last(self, kind: str) -> dict[str, Any] | None:
        return next((event.data for event in reversed(self.events) if event.kind == kind), None)

    def label(self, seat: int, room: int = 14) -> Text:
        """`2 hunter` for the referee, `2 you` for that seat, and otherwise `Seat 2`."""
        if self.names:
            return cut(f"{seat} {self.names[seat]}", room, "bold")
        return Text(f"{seat} you", "bold reverse") if seat == self.me else Text(f"Seat {seat}", "bold")

    def labels(self) -> list[Text]:
        """The first column of a table that has a heading and a row for each seat."""
        room = 8 if self.width < 60 else 11 if self.width < 110 else 16
        return padded([Text(), *(self.label(seat, room) for seat in range(self.seats))])

    def who(self, seat: int) -> str:
        return "you" if seat == self.me else f"{seat:d}"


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
