"""OpenSpiel's games on a lettered grid. One drawing serves all, and a `Look` says how a game's differs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from markupsafe import Markup

from ....games.openspiel.presentations.grid import EMPTY, Grid
from .markup import NOTHING, join, tag
from .shapes import Point, path, stamps

_CELL = 40
_HEX_ROW = 0.87  # the height of a row of hexagons, in cells
_MAX_SIDE = 52

# Outlines around the centre of a cell, each of which ends where it starts.
_CHESSMEN = {
    "p": "m-9 15q0-7 6-11l1-4h-4l4-4a5 5 0 1 1 4 0l4 4h-4l1 4q6 4 6 11zm9-15",
    "r": "m-11 15v-4l4-3 1-12-4-3v-7h5v3h3v-3h4v3h3v-3h5v7l-4 3 1 12 4 3v4zm11-15",
    "n": "m-8 15q0-8 8-16l-9 5-4-4 7-10 1-6 4 4q14 1 13 27zm8-15",
    "b": "m-11 15v-3l7-3q-9-9 2-20a3 3 0 1 1 4 0l2 2-4 7 6-5q6 9-2 16l7 3v3zm11-15",
    "q": "m-10 15 1-7-6-17 8 9 1-14 4 12 2-14 2 14 4-12 1 14 8-9-6 17 1 7zm10-15",
    "k": "m-9 15v-6c-11-10-3-20 7-13v-6h-3v-4h3v-3h4v3h3v4h-3v6c10-7 18 3 7 13v6zm9-15",
}
_CROWN = "m-8 6-2-11 6 4 4-7 4 7 6-4-2 11zm8-6"
_RING = "m0-17a17 17 0 0 0 0 34 17 17 0 0 0 0-34m0 17"
_MARKS = {"X": "m-9-9 18 18m0-18-18 18m9-9", "O": "m0-10a10 10 0 0 0 0 20 10 10 0 0 0 0-20m0 10"}


class Look(NamedTuple):
    ground: Literal["squares", "lines", "baize", "holes", "paper", "hexes"]
    discs: Mapping[str, str] = {}  # the class of the disc that a symbol stands for
    shapes: Mapping[
        str, tuple[str, str]
    ] = {}  # the class and the outline of what is drawn for it, over any disc
    at_top: int | None = None  # the seat that starts at the top, for which the board is turned round


_STONES = {"X": "black", "O": "white"}
_SIGNS = {symbol: (f"sign{symbol}", outline) for symbol, outline in _MARKS.items()}
LOOKS: Mapping[str, Look] = {
    "breakthrough": Look("squares", {"B": "black", "W": "white"}, at_top=0),
    "checkers": Look(
        "squares",
        {"b": "black", "B": "black", "w": "white", "W": "white"},
        dict.fromkeys("BW", ("crown", _CROWN)),
        at_top=1,
    ),
    "chess": Look(
        "squares",
        shapes={letter: ("dark", outline) for letter, outline in _CHESSMEN.items()}
        | {letter.upper(): ("light", outline) for letter, outline in _CHESSMEN.items()},
        at_top=0,
    ),
    "connect_four": Look("holes", {EMPTY: "hole", "X": "red", "O": "yellow"}, _SIGNS),
    "go": Look("lines", _STONES),
    "gomoku": Look("lines", _STONES),
    "hex": Look("hexes", {EMPTY: "hole", **_STONES}),
    "othello": Look("baize", _STONES),
    "tic_tac_toe": Look("paper", shapes=_SIGNS),
}


def read_grid(text: str) -> Grid | None:
    """The inverse of `Grid.lines`: rows with their number at both ends, under a line of column labels."""
    lines = [line.split() for line in text.split("\n")]
    for start, labels in enumerate(lines):
        rows: list[list[str]] = []
        for words in lines[start + 1 : start + 1 + _MAX_SIDE]:
            if len(words) != len(labels) + 2 or words[0] != words[-1] or not words[0].isdecimal():
                break
            rows.append(words)
        if rows and 0 < len(labels) <= _MAX_SIDE and lines[start + 1 + len(rows) :][:1] == [labels]:
            squares = ["".join(words[1:-1]) for words in rows]
            if all(len(row) == len(labels) for row in squares):
                return Grid(squares, labels, counts_down=rows[0][0] == "1")
    return None


def draw_grid(look: Look, grid: Grid, before: Grid | None, me: int | None) -> Markup:
    """What has changed since `before` is marked."""
    high, wide = len(grid.rows), len(grid.labels)
    turned, slanted = me is not None and me == look.at_top, look.ground == "hexes"

    def place(row: int, column: int) -> Point:
        if turned:
            row, column = high - 1 - row, wide - 1 - column
        return (2 * column + row, 2 * row) if slanted else (column, row)

    def centre(at: Point) -> Point:
        return (
            (at[0] * _CELL // 2, round(at[1] * _CELL * _HEX_ROW / 2))
            if slanted
            else (at[0] * _CELL, at[1] * _CELL)
        )

    held: dict[str, list[Point]] = {}
    changed: list[Point] = []
    for row, squares in enumerate(grid.rows):
        for column, symbol in enumerate(squares):
            held.setdefault(symbol, []).append(place(row, column))
            was = before.rows[row][column] if before else symbol
            if was != symbol and (was == EMPTY or look.ground == "squares"):
                changed.append(centre(place(row, column)))
    if unknown := held.keys() - {EMPTY, *look.discs, *look.shapes}:
        raise ValueError(f"no piece is drawn for {sorted(unknown)}")

    # A stone is a dot whose place is counted in cells, since a full Go board would otherwise be twice the size.
    discs: list[Markup] = []
    for symbol, classes in look.discs.items():
        dots = stamps(map(centre, held.get(symbol, ())) if slanted else held.get(symbol, ()))
        discs += [path("rim", dots) if classes == "white" else NOTHING, path(classes, dots)]
    shapes = (
        path(classes, stamps(map(centre, held.get(symbol, ())), outline))
        for symbol, (classes, outline) in look.shapes.items()
    )
    under = look.ground == "squares"
    marked = (
        path("moved", stamps(changed, "m-19-19h38v38h-38zm19 19"))
        if under
        else path("last", stamps(changed, _RING))
    )
    right, bottom = centre((2 * wide + high - 3, 2 * high - 2) if slanted else (wide - 1, high - 1))
    size = max(wide + high // 2 * slanted, high, 4)
    border = _CELL // 2 + 14 * slanted  # from the centre of an outer cell to the edge of the board
    near, far = border + size, border + 2 * size + 4  # the far sides have the coordinates
    return tag(
        "svg",
        f"grid {look.ground}",
        _ground(look, wide, high, right, bottom),
        marked if under else NOTHING,
        tag("g", "discs", *discs, **({} if slanted else {"transform": f"scale({_CELL})"}))
        if discs
        else NOTHING,
        *shapes,
        NOTHING if under else marked,
        _coordinates(grid, lambda row, column: centre(place(row, column)), bottom, size, border, turned),
        viewBox=f"{-far} {-near} {right + far + near} {bottom + far + near}",
        role="img",
        aria_label=_description(grid),
    )


def _ground(look: Look, wide: int, high: int, right: int, bottom: int) -> Markup:
    half, across, down = _CELL // 2, wide * _CELL, high * _CELL
    plate = tag("rect", "plate", x=-half, y=-half, width=across, height=down)
    match look.ground:
        case "squares":
            # A dashed line as thick as a square draws every other square of a row.
            rows = (f"M{-half + (row + 1) % 2 * _CELL} {row * _CELL}H{across - half}" for row in range(high))
            return plate + path("chequer", "".join(rows))
        case "lines":
            lines = f"M0 0{f'h{right}m-{right} {_CELL}' * high}M0 0{f'v{bottom}m{_CELL}-{bottom}' * wide}"
            points = [n * _CELL for n in _star_points(wide)] if wide == high else []
            return (
                plate + path("rule", lines) + path("points", stamps((x, y) for x in points for y in points))
            )
        case "baize" | "paper":
            rows = f"M-{half} {half}" + f"h{across}m-{across} {_CELL}" * (high - 1)
            return plate + path("rule", f"{rows}M{half}-{half}" + f"v{down}m{_CELL}-{down}" * (wide - 1))
        case "hexes":
            top, slant = across + 14, (high - 1) * half + 28
            corner, rise = "M-41-24", bottom + 48
            return join(
                [
                    path("plate", f"{corner}h{top}l{slant} {rise}h-{top}z"),
                    path("edge white", f"{corner}l{slant} {rise}m{top} 0l-{slant}-{rise}"),
                    path("edge black", f"{corner}h{top}m{slant} {rise}h-{top}"),
                ]
            )
        case "holes":
            return plate


def _star_points(size: int) -> Sequence[int]:
    edge = 3 if size >= 13 else 2
    return () if size < 9 else (edge, size - 1 - edge, *[size // 2] * (size % 2 and size > 13))


def _coordinates(
    grid: Grid, centre: Callable[[int, int], Point], bottom: int, size: int, border: int, turned: bool
) -> Markup:
    """Along the left and the bottom. Their type grows with the grid, so that it keeps its size on the page."""
    rows, columns = range(len(grid.rows)), range(len(grid.labels))
    away, type_size = border + size + 3, round(1.2 * size + 2)
    xs = [centre(0 if turned else rows[-1], column)[0] for column in columns]
    low = bottom + away + type_size // 3
    if all(len(label) == 1 for label in grid.labels):
        labels = [tag("text", "", "".join(grid.labels), x=" ".join(map(str, xs)), y=low)]
    else:
        labels = [tag("text", "", label[:3], x=x, y=low) for label, x in zip(grid.labels, xs, strict=True)]
    for row in rows:
        x, y = centre(row, columns[-1] if turned else 0)
        number = grid.name(row, 0).removeprefix(grid.labels[0])
        labels.append(tag("text", "", number, x=x - away - (border - _CELL // 2) // 2, y=y + type_size // 3))
    return tag("g", "axes", *labels, font_size=type_size)


def _description(grid: Grid) -> str:
    """Where a board is crowded, its pieces are counted and not listed."""
    symbols = sorted(set("".join(grid.rows)) - {EMPTY})
    listed = grid.count("".join(symbols)) <= 42
    pieces = (
        f"{each} on {' '.join(grid.holding(each))}" if listed else f"{grid.count(each)} of {each}"
        for each in symbols
    )
    return f"A board of {len(grid.labels)} by {len(grid.rows)}. {'; '.join(pieces) or 'It is empty'}."
