"""The report as a LaTeX document that needs only the packages of a basic installation.

Each table stands by itself, so that it can be copied into a paper. None is scaled down or cut: columns that do
not fit go into a further table, as in the terminal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil

from ..document import Bullets, Collection, Column, Command, Paragraph, Span, TableBlock
from ..table_layout import fitted
from .latex_text import CODE_POINT, stand_in, typeset
from .outline import Part, Title, outline

_PREAMBLE = rf"""\documentclass{{article}}
\usepackage[T1]{{fontenc}}
\IfFileExists{{lmodern.sty}}{{\usepackage{{lmodern}}}}{{}}
\usepackage[margin=2cm]{{geometry}}
% A paper into which a table is copied needs the next two lines.
\usepackage{{array,booktabs,longtable}}
{CODE_POINT}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{0.5em}}
\setlength{{\tabcolsep}}{{4pt}}
\setlength{{\LTleft}}{{0pt}}
\begin{{document}}
\raggedright"""
_TITLES = {1: "section", 2: "subsection", 3: "subsubsection", 4: "subsubsection"}
_ACROSS = 110  # digits in a line of the tables' type
_WIDEST_HEADING = 32
_EM = 0.5  # the width of a digit, which is more than that of the average letter
# A longer table may break across pages. That takes a longtable, which a paper in two columns cannot hold.
_MOST_LINES = 30


def latex(report: Collection) -> str:
    return "\n\n".join([_PREAMBLE, *map(_part, outline(report)), "\\end{document}\n"])


def _part(part: Part) -> str:
    match part:
        case Title():
            return rf"\{_TITLES[part.level]}*{{{typeset(part.text)}}}"
        case Paragraph():
            text = typeset(part.text)
            return rf"{{\footnotesize {text}\par}}" if part.role == "note" else text
        case Bullets():
            items = (rf"\item {typeset(entry)}" for entry in part.entries)
            return "\n".join([r"\begin{itemize}\setlength{\itemsep}{0pt}", *items, r"\end{itemize}"])
        case Command():
            return rf"{{\footnotesize {typeset(Span(part.line, 'code'))}\par}}"
        case TableBlock():
            return "\n\n".join(_tables(part))


def _tables(table: TableBlock) -> Iterator[str]:
    if table.title:
        yield rf"{typeset(Span(table.title, 'strong'))}\par\nopagebreak"
    headings = [stand_in(column.heading) for column in table.columns]
    cells = [
        [stand_in(c, of.emphasis) for of, c in zip(table.columns, row, strict=True)] for row in table.rows
    ]
    # The layout gives a heading all the room that it asks for, so a long one asks for less and is wrapped.
    columns = [
        replace(of, heading=h[:_WIDEST_HEADING]) for of, h in zip(table.columns, headings, strict=True)
    ]
    for widths in fitted(TableBlock(columns, cells), _ACROSS):
        lines = [
            {i: ceil(len(row[i]) / (width or 1)) for i, width in widths.items()} for row in (headings, *cells)
        ]
        wrapped = [width if any(row[i] > 1 for row in lines) else None for i, width in widths.items()]
        is_long = sum(max(row.values()) for row in lines) > _MOST_LINES
        yield "\n".join(_table(table.only(list(widths)), wrapped, is_long))


def _table(table: TableBlock, widths: Sequence[int | None], is_long: bool) -> Iterator[str]:
    columns, environment = table.columns, "longtable" if is_long else "tabular"
    yield r"{\footnotesize"
    # From its top line, so that a title above it keeps its distance.
    place = "" if is_long else "[t]"
    yield rf"\begin{{{environment}}}{place}{{{''.join(map(_alignment, columns, widths))}}}"
    yield r"\toprule"
    if any(column.group for column in columns):
        yield from _groups(columns)
    yield _row([typeset(column.heading) for column in columns])
    yield r"\midrule\endhead" if is_long else r"\midrule"
    for row in table.rows:
        yield _row([typeset(cell, column.emphasis) for column, cell in zip(columns, row, strict=True)])
    yield r"\bottomrule"
    yield rf"\end{{{environment}}}\par}}"


def _alignment(column: Column, width: int | None) -> str:
    if width is None:
        return "l" if column.align == "left" else "r"
    ragged = "raggedright" if column.align == "left" else "raggedleft"
    return rf">{{\{ragged}\arraybackslash}}p{{{width * _EM:g}em}}"


def _groups(columns: Sequence[Column]) -> Iterator[str]:
    cells: list[str] = []
    rules: list[str] = []
    first = 1
    for group, run in groupby(column.group for column in columns):
        size = len(list(run))
        cells.append(rf"\multicolumn{{{size}}}{{c}}{{{typeset(group.title) if group else ''}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + size - 1}}}")
        first += size
    yield _row(cells)
    yield "".join(rules)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
