"""The parts that boards are built of. Every text and attribute passes through `tag`, which escapes it."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ....engine.inert import inert
from ...knowledge.told import Told

Content = str | int
NOTHING = Markup()
FALSE = "✗"  # marks a false claim without colour
_SEAT_COLOURS = 10


class Drawing(NamedTuple):
    title: str
    parts: Sequence[Markup]
    # These stand beside the parts where there is room. An empty one keeps its place, so the layout keeps still.
    details: Sequence[Markup] = ()


def tag(name: str, classes: str = "", *content: Content, **attributes: Content) -> Markup:
    """Each class gets the prefix `b-`, so that no rule of the page around a board applies to it."""
    start = name
    if classes:
        start += f' class="b-{escape(" b-".join(classes.split()))}"'
    for key, value in attributes.items():
        start += f' {key.replace("_", "-")}="{escape(inert(str(value)))}"'
    if name in ("path", "circle", "rect"):
        return Markup(f"<{start}/>")
    return Markup(f"<{start}>{join(content)}</{name}>")


def join(content: Iterable[Content]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(inert(str(part))) for part in content))


def clip(text: str, most: int) -> str:
    """On one line."""
    words = " ".join(text[: 4 * most].split())
    return words if len(words) <= most and len(text) <= 4 * most else f"{words[: most - 1]}…"


def passage(text: str, most: int) -> str:
    """A long text loses its middle, since options and final answers stand at the end."""
    text = text.strip()
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"


def colour(seat: int) -> str:
    return f"s{seat % _SEAT_COLOURS:d}"


def seat_name(told: Told, seat: int, most: int = 24) -> str:
    if told.names:
        return clip(told.names[seat], most)
    return "You" if seat == told.me else f"Seat {seat:d}"


def badge(seat: int) -> Markup:
    return tag("b", colour(seat), f"{seat:d}")


def seat_label(told: Told, seat: int) -> Markup:
    return join([badge(seat), seat_name(told, seat)])


def table(headings: Sequence[Content], rows: Iterable[Sequence[Content]]) -> Markup:
    """The end tags of rows and cells are optional in HTML, and would be a third of the bytes."""
    lines = ["<tr>" + "".join(f"<th>{join([cell])}" for cell in headings)]
    lines += ("<tr>" + "".join(f"<td>{join([cell])}" for cell in row) for row in rows)
    return tag("div", "scroll", tag("table", "", Markup("".join(lines))))


def chips(items: Iterable[Content], heading: str = "") -> Markup:
    """Short facts that wrap as a line of words does."""
    if not (cells := "".join(f"<li>{join([item])}" for item in items)):
        return NOTHING
    return tag("ul", "chips", tag("li", "lead", heading) if heading else "", Markup(cells))


def note(text: str) -> Markup:
    return tag("p", "note", text) if text else NOTHING


def false_mark(words: Content) -> Markup:
    return tag("em", "false", FALSE, " ", words)
