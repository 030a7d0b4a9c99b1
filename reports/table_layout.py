"""A table as lines of fixed-width text. No figure is ever cut: what does not fit goes into a further table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from rich.console import Console
from rich.text import Text

from ..engine.inert import inert
from .document import Column, Emphasis, TableBlock, Words, spans

_STYLES: dict[Emphasis | None, str] = {"strong": "bold", "faint": "dim", "good": "green", "bad": "red"}
_ON_ONE_LINE = str.maketrans("\n\r\t", "   ")
_NARROWEST = 16  # cells, for a column of words that is wrapped
_LABEL_SHARE = 0.4  # of the width, for a column of names in a table that does not fit
_GAP, _BAR, _CROSSING = "  ", " │ ", "─┼─"
# Rich asks for a console to wrap text. Nothing is printed to it.
_MEASURING = Console()


def styled(words: Words, style: str = "") -> Text:
    """On one line. No markup is read, and escapes are spelt out. Backticks set code apart from other words."""
    text = Text()
    parts = spans(words)
    for span in parts:
        shown = inert(span.text).translate(_ON_ONE_LINE)
        own = _STYLES.get(span.emphasis, "")
        text.append(
            f"`{shown}`" if span.emphasis == "code" and len(parts) > 1 else shown, f"{style} {own}".strip()
        )
    return text


def wrapped(text: Text, width: int) -> list[Text]:
    if text.cell_len <= width:
        return [text]
    lines = list(text.wrap(_MEASURING, max(width, 10), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


@dataclass
class _Laid:
    """A column, and the width that it has been given."""

    index: int
    column: Column
    title: Text  # of its group
    heading: Text
    cells: list[Text]
    width: int

    def padded(self, text: Text) -> Text:
        gap = " " * (self.width - text.cell_len)
        return Text.assemble(text, gap) if self.column.align == "left" else Text.assemble(gap, text)


def _laid_out(table: TableBlock) -> list[_Laid]:
    laid: list[_Laid] = []
    for index, column in enumerate(table.columns):
        title, heading = styled(column.group.title if column.group else "", "bold"), styled(column.heading)
        cells = [styled(row[index], _STYLES.get(column.emphasis, "")) for row in table.rows]
        width = max(text.cell_len for text in (heading, *cells))
        laid.append(_Laid(index, column, title, heading, cells, width))
    return laid


def _groups(part: Sequence[_Laid]) -> list[list[_Laid]]:
    return [list(group) for _, group in groupby(part, lambda each: (each.column.label, each.column.group))]


def _columns_width(group: Sequence[_Laid]) -> int:
    return sum(each.width for each in group) + len(_GAP) * (len(group) - 1)


def _group_width(group: Sequence[_Laid]) -> int:
    return max(_columns_width(group), group[0].title.cell_len)


def _width(part: Sequence[_Laid]) -> int:
    groups = _groups(part)
    return sum(map(_group_width, groups)) + len(_BAR) * (len(groups) - 1)


def width_of(table: TableBlock) -> int:
    """With every cell on one line."""
    return _width(_laid_out(table))


def _narrow(columns: Sequence[_Laid], excess: int) -> None:
    """Takes room from the widest first. Their cells then wrap."""
    for each in sorted(columns, key=lambda each: -each.width):
        taken = max(0, min(excess, each.width - max(_NARROWEST, each.heading.cell_len)))
        each.width -= taken
        excess -= taken


def _parts(table: TableBlock, width: int) -> list[list[_Laid]]:
    laid = _laid_out(table)
    if _width(laid) > width:
        laid = [each for each in laid if each.column.weight != "empty"]
    _narrow([each for each in laid if each.column.prose], _width(laid) - width)
    labels = [each for each in laid if each.column.label]
    others = [each for each in laid if not each.column.label]
    if _width(laid) > width:
        # Every part repeats the labels, so one very long name would leave room for only one figure in each.
        for each in labels:
            _narrow([each], each.width - int(width * _LABEL_SHARE))
    for each in others:
        words = [column for column in (*labels, each) if column.column.align == "left"]
        _narrow(words, _width([*labels, each]) - width)
    parts = [list(labels)]
    for each in others:
        if len(parts[-1]) > len(labels) and _width([*parts[-1], each]) > width:
            parts.append(list(labels))
        parts[-1].append(each)
    return parts


def fitted(table: TableBlock, width: int) -> list[dict[int, int]]:
    """For an output that sets the lines itself: the parts of a table, each as its columns' widths by index."""
    return [{each.index: each.width for each in part} for part in _parts(table, width)]


def table_lines(table: TableBlock, width: int, ruled: bool = True) -> Iterator[Text]:
    for index, part in enumerate(_parts(table, width)):
        groups = _groups(part)
        if index:
            yield Text()
        if any(each.column.group for each in part):
            titles = [
                Text.assemble(g[0].title, " " * (_group_width(g) - g[0].title.cell_len)) for g in groups
            ]
            yield _between_bars(titles)
        yield _line(groups, [each.heading for each in part])
        if ruled:
            yield Text(_CROSSING.join("─" * _group_width(group) for group in groups), "dim")
        for row in range(len(table.rows)):
            cells = [wrapped(each.cells[row], each.width) for each in part]
            for texts in zip_longest(*cells, fillvalue=Text()):
                yield _line(groups, texts)


def _line(groups: Sequence[Sequence[_Laid]], texts: Sequence[Text]) -> Text:
    """`texts` has one for each column. A group whose title is wider than its columns is filled on the left."""
    remaining = iter(texts)
    pieces: list[Text] = []
    for group in groups:
        filling = " " * (_group_width(group) - _columns_width(group))
        pieces.append(Text.assemble(filling, Text(_GAP).join(each.padded(next(remaining)) for each in group)))
    return _between_bars(pieces)


def _between_bars(pieces: Sequence[Text]) -> Text:
    line = Text.assemble((_BAR, "dim")).join(pieces)
    line.rstrip()
    return line


def cut(name: str, cells: int) -> str:
    """A name in no more than so many cells, for where a row must keep to one line."""
    text = styled(name)
    text.truncate(cells, overflow="ellipsis")
    return text.plain
