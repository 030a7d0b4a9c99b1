"""What the page's template needs to know of a table's shape."""

from itertools import groupby
from math import ceil

from ..document import Group, TableBlock

_ACROSS = 7  # columns of figures that fit on paper whatever their headings
_SHORT_HEADINGS, _MOST_SHORT = 70, 10  # characters in all, with which so many columns fit too


def split_for_paper(table: TableBlock) -> list[TableBlock]:
    """Columns that would not fit go into further tables of equal size, which repeat the labels."""
    labels = [index for index, column in enumerate(table.columns) if column.label]
    others = [index for index, column in enumerate(table.columns) if not column.label]
    headings = sum(len(table.columns[index].heading) for index in others)
    short = len(others) <= _MOST_SHORT and headings <= _SHORT_HEADINGS
    if len(others) <= _ACROSS or short or any(column.group for column in table.columns):
        return [table]
    each = ceil(len(others) / ceil(len(others) / _ACROSS))
    return [table.only([*labels, *others[start : start + each]]) for start in range(0, len(others), each)]


def group_spans(table: TableBlock) -> list[tuple[Group | None, int]]:
    """Each group with its number of columns. Empty for a table without groups."""
    if not any(column.group for column in table.columns):
        return []
    return [(group, len(list(run))) for group, run in groupby(column.group for column in table.columns)]


def column_classes(table: TableBlock) -> list[str]:
    classes: list[str] = []
    # The first column of names stays in view while the others scroll.
    pinned = next((each for each in table.columns if each.label and each.align == "left"), None)
    for index, column in enumerate(table.columns):
        own: list[str] = []
        if column.align == "left":
            own.append("name")
        elif column.label and index == 0:
            own.append("rank")
        if column is pinned:
            own.append("pinned")
        if column.prose:
            own.append("prose")
        if index and column.group != table.columns[index - 1].group:
            own.append("edge")
        if column.emphasis:
            own.append(column.emphasis)
        classes.append(" ".join(own))
    return classes
