"""The SVG that several boards use. Coordinates are whole numbers, which keeps a board short and its bytes equal."""

from collections.abc import Iterable
from math import cos, hypot, pi, sin

from markupsafe import Markup

from ...knowledge.told import Told
from .markup import Content, seat_name, tag

Point = tuple[int, int]
WIDTH = 400  # of every drawing but a grid's, so that its text has one size in all games


def canvas(classes: str, height: int, description: str, *content: Markup) -> Markup:
    return tag("svg", classes, *content, viewBox=f"0 0 {WIDTH} {height}", role="img", aria_label=description)


def group(classes: str, at: Point, *content: Markup) -> Markup:
    return tag("g", classes, *content, transform=f"translate({at[0]} {at[1]})")


def text(classes: str, at: Point, words: Content) -> Markup:
    place = {axis: value for axis, value in zip("xy", at, strict=True) if value}
    return tag("text", classes, words, **place)


def name_plate(told: Told, seat: int, at: Point, most: int) -> Markup:
    name = seat_name(told, seat, most)
    return text("name", at, name if not told.names and seat != told.me else f"{seat:d} · {name}")


def path(classes: str, outline: str) -> Markup:
    return tag("path", classes, d=outline) if outline else Markup()


def stamps(points: Iterable[Point], shape: str = "h0") -> str:
    """One outline with `shape`, which ends where it starts, at every point. The default is a round cap: a dot."""
    outline, last_x, last_y = "", 0, 0
    for x, y in points:
        outline += f"m{x - last_x} {y - last_y}{shape}".replace(" -", "-")
        last_x, last_y = x, y
    return outline


def ring(count: int, centre: Point, across: int, down: int) -> list[Point]:
    """Clockwise from the top left, stretched until the outermost are `across` and `down` from the centre."""
    angles = [(2 * place - 1) * pi / count for place in range(count)]
    xs, ys = [sin(angle) for angle in angles], [-cos(angle) for angle in angles]
    wide, low, high = max(max(xs), 0.01), min(ys), max(ys)
    tall = max((high - low) / 2, 0.01)
    return [
        (centre[0] + round(x / wide * across), centre[1] + round((y - (low + high) / 2) / tall * down))
        for x, y in zip(xs, ys, strict=True)
    ]


def arrow(start: Point, end: Point, gaps: tuple[int, int], bend: float = 0.12) -> tuple[str, str]:
    """The outlines of its shaft and of its head. It curves to its left, so that two opposite ones do not overlap."""
    if start == end:
        return "", ""
    dx, dy = end[0] - start[0], end[1] - start[1]
    middle = round(start[0] + dx / 2 + dy * bend), round(start[1] + dy / 2 - dx * bend)
    first, tip = _towards(start, middle, gaps[0]), _towards(end, middle, gaps[1])
    base = _towards(end, middle, gaps[1] + 9)
    side_x, side_y = round((tip[1] - base[1]) / 2), round((base[0] - tip[0]) / 2)
    shaft = "M{} {}Q{} {} {} {}".format(*first, *middle, *base)
    head = f"M{tip[0]} {tip[1]}L{base[0] + side_x} {base[1] + side_y}l{-2 * side_x} {-2 * side_y}z"
    return shaft, head


def arrows(kind: str, outlines: Iterable[tuple[str, str]]) -> Markup:
    shafts, heads = "", ""
    for shaft, head in outlines:
        shafts, heads = shafts + shaft, heads + head
    return tag("g", f"arrow {kind}", path("", shafts), path("", heads)) if shafts else Markup()


def _towards(start: Point, end: Point, distance: int) -> Point:
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = hypot(dx, dy) or 1
    return round(start[0] + dx * distance / length), round(start[1] + dy * distance / length)
