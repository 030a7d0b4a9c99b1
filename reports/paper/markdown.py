"""The report as CommonMark with GitHub's tables. No text in it becomes markup, HTML, a link or a formula."""

import re
from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len

from ..document import Bullets, Collection, Column, Emphasis, Paragraph, TableBlock, Words, spans
from .outline import Part, Title, on_one_line, outline

# What is markup anywhere, and then what makes a bare address or an emoji's name out of plain words.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$^{}@]|:(?=\S)|(?<=\w)\.(?=[^\W\d])|(?<=www)\.|/(?=/)", re.IGNORECASE)
# What begins a heading, a list or a rule, if it stands first in a line.
_OPENING = re.compile(r"^(\d*)([-+=#:]|(?<=\d)[.)](?!\S))")
_UNFIT_FOR_CODE = re.compile(r"[`|\\]")
_WIDEST = 40  # cells to which a column is padded, so that one long text does not stretch every line


def markdown(report: Collection) -> str:
    return "\n\n".join(map(_part, outline(report))) + "\n"


def _part(part: Part) -> str:
    match part:
        case Title():
            # A heading drops the # signs at its end.
            return f"{'#' * part.level} " + _inline(part.text).replace("#", "\\#")
        case Paragraph():
            return _line(part.text)
        case Bullets():
            return "\n".join(f"- {_line(entry)}" for entry in part.entries)
        case TableBlock():
            return _table(part)


def _line(words: Words) -> str:
    return _OPENING.sub(r"\1\\\2", _inline(words))


def _inline(words: Words, emphasis: Emphasis | None = None) -> str:
    """Of the kinds of emphasis, Markdown has only strong and code."""
    styled = [(span.emphasis or emphasis, on_one_line(span.text)) for span in spans(words) if span.text]
    runs = [
        (style, "".join(text for _, text in run))
        for style, run in groupby(styled, lambda each: each[0] if each[0] in ("strong", "code") else None)
    ]
    line = ""
    for index, (style, text) in enumerate(runs):
        after = runs[index + 1][1][0] if index + 1 < len(runs) else " "
        core = text.strip()
        before, _, behind = text.partition(core) if core else (text, "", "")
        # Asterisks that touch a neighbouring word may be shown as asterisks.
        is_apart = (line + before)[-1:] in ("", " ", "(") and (behind + after)[0] in " .,;:)"
        if core and style == "strong" and is_apart:
            line += f"{before}**{_escaped(core)}**{behind}"
        elif core and style == "code" and not _UNFIT_FOR_CODE.search(core):
            line += f"{before}`{core}`{behind}"
        else:
            line += _escaped(text)
    return line.strip()


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _heading(column: Column) -> str:
    """No cell can span columns, so each column names its group."""
    return ": ".join(filter(None, (column.group.title if column.group else "", column.heading)))


def _table(table: TableBlock) -> str:
    columns = table.columns
    rows = [[_inline(_heading(column)) for column in columns]]
    rows += [
        [_inline(cell, column.emphasis) for column, cell in zip(columns, row, strict=True)]
        for row in table.rows
    ]
    widths = [min(max(3, *map(cell_len, cells)), _WIDEST) for cells in zip(*rows, strict=True)]
    left = [column.align == "left" for column in columns]

    def line(cells: Sequence[str]) -> str:
        padded: list[str] = []
        for cell, width, is_left in zip(cells, widths, left, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(cell + gap if is_left else gap + cell)
        return f"| {' | '.join(padded)} |"

    rule = [
        ":".ljust(n, "-") if is_left else ":".rjust(n, "-") for n, is_left in zip(widths, left, strict=True)
    ]
    lines = "\n".join(map(line, [rows[0], rule, *rows[1:]]))
    return f"**{_inline(table.title)}**\n\n{lines}" if table.title else lines
