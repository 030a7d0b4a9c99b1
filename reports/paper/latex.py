"""The report as a LaTeX document that needs only the packages of a basic installation.

Each table is a float with its caption, label and notes, so that it can be copied into a paper. None is scaled down
or cut: columns that do not fit go into a further table, as in the terminal.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, takewhile
from math import ceil

from ..document import Bullets, Collection, Column, Paragraph, TableBlock, Words, text_of
from ..figures import ABSENT
from ..table_layout import fitted
from .latex_text import BREAK, CODE_POINT, stand_in, typeset
from .outline import Part, Title, outline

_PREAMBLE = rf"""\documentclass{{article}}
\usepackage[T1]{{fontenc}}
\IfFileExists{{lmodern.sty}}{{\usepackage{{lmodern}}}}{{}}
\usepackage[margin=2.5cm]{{geometry}}
% A paper into which a table is copied needs the next two lines.
\usepackage{{array,booktabs,longtable}}
{CODE_POINT}
\usepackage{{float}}
\floatplacement{{table}}{{H}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{0.5em}}
\begin{{document}}
\raggedright"""
_TITLES = {1: "section", 2: "subsection", 3: "subsubsection", 4: "subsubsection"}
_SMALL = r"\footnotesize\setlength{\tabcolsep}{4pt}"
_ACROSS = 104  # digits in a line of the tables' type. So many columns of figures take about 5.5 inches
_WIDEST_HEADING = 32
_LONGEST_LABEL = 40
_EM = 0.5  # the width of a digit, which is more than that of the average letter
# A longer table may break across pages. That takes a longtable, which a paper in two columns cannot hold.
_MOST_LINES = 45


def latex(report: Collection) -> str:
    labels: set[str] = set()
    lead = list(_pieces(outline(Collection([], lead=report.lead)), labels))
    rest = _pieces(outline(replace(report, lead=None)), labels)
    return "\n\n".join([_PREAMBLE, *lead, *([r"\clearpage"] if lead else []), *rest, "\\end{document}\n"])


def _pieces(parts: Sequence[Part], labels: set[str]) -> Iterator[str]:
    """A table takes the titles above it for its caption, and the notes below it for its own."""
    above: list[Title] = []
    place = 0
    while place < len(parts):
        part, place = parts[place], place + 1
        match part:
            case Title():
                above = [*(title for title in above if title.level < part.level), part]
                # Directly above a table, a subtitle would only repeat its caption.
                if part.level == 1 or not isinstance(parts[place], TableBlock):
                    yield rf"\{_TITLES[part.level]}*{{{typeset(part.text)}}}"
            case Paragraph():
                text = typeset(part.text)
                yield rf"{{\footnotesize {text}\par}}" if part.role == "note" else text
            case Bullets():
                items = (rf"\item {typeset(entry)}" for entry in part.entries)
                yield "\n".join([r"\begin{itemize}\setlength{\itemsep}{0pt}", *items, r"\end{itemize}"])
            case TableBlock():
                notes = [
                    each.text for each in takewhile(_is_note, parts[place:]) if isinstance(each, Paragraph)
                ]
                place += len(notes)
                titles = [text_of(title.text) for title in above]
                table = replace(part, title=_caption(titles, part.title), notes=notes)
                yield from _tables(table, (_new_label(titles, labels) for _ in count()))


def _is_note(part: Part) -> bool:
    return isinstance(part, Paragraph) and part.role == "note"


def _caption(titles: Sequence[str], own: str) -> str:
    """The first of the titles says what was played, and is needed only beside the others."""
    first, *rest = titles
    if not rest:
        return own or first
    return f"{first}: {'. '.join(filter(None, (*rest, own)))}"


def _new_label(titles: Sequence[str], taken: set[str]) -> str:
    words = "-".join(re.findall("[a-z0-9]+", " ".join(titles).lower()))
    stem = f"tab:{words[:_LONGEST_LABEL].rstrip('-') or 'results'}"
    label = next(each for n in count(1) if (each := stem if n == 1 else f"{stem}-{n}") not in taken)
    taken.add(label)
    return label


def _tables(table: TableBlock, labels: Iterator[str]) -> Iterator[str]:
    headings = [stand_in(column.heading) for column in table.columns]
    cells = [
        [stand_in(c, of.emphasis) for of, c in zip(table.columns, row, strict=True)] for row in table.rows
    ]
    # The layout gives a heading all the room that it asks for, so a long one asks for less and is wrapped.
    columns = [
        replace(of, heading=h[:_WIDEST_HEADING]) for of, h in zip(table.columns, headings, strict=True)
    ]
    parts = fitted(TableBlock(columns, cells), _ACROSS)
    for number, widths in enumerate(parts, 1):
        lines = [
            {i: ceil(len(row[i]) / (width or 1)) for i, width in widths.items()} for row in (headings, *cells)
        ]
        wrapped = [width if any(row[i] > 1 for row in lines) else None for i, width in widths.items()]
        notes = " ".join(map(typeset, table.notes)) if number == len(parts) else ""
        is_long = sum(max(row.values()) for row in lines) + len(notes) / _ACROSS > _MOST_LINES
        which = f" (part {number} of {len(parts)})" if len(parts) > 1 else ""
        caption = rf"\caption{{{typeset(table.title.removesuffix('.') + which)}.}}\label{{{next(labels)}}}"
        environment = _long_table if is_long else _float
        part = table.only(list(widths))
        yield "\n".join(environment(part, "".join(map(_alignment, part.columns, wrapped)), caption, notes))


def _float(table: TableBlock, alignment: str, caption: str, notes: str) -> Iterator[str]:
    yield from (r"\begin{table}", r"\centering", caption, r"\smallskip", _SMALL)
    yield rf"\begin{{tabular}}{{{alignment}}}"
    rows = (*_head(table.columns), *_body(table), r"\end{tabular}")
    # Where no column wraps, places to break a name would only make it hard to edit.
    yield from rows if "p{" in alignment else (row.replace(BREAK, "") for row in rows)
    if notes:
        yield from (r"\par\smallskip", rf"\parbox{{\linewidth}}{{\raggedright {notes}}}")
    yield r"\end{table}"


def _long_table(table: TableBlock, alignment: str, caption: str, notes: str) -> Iterator[str]:
    head = list(_head(table.columns))
    yield from (f"{{{_SMALL}", rf"\begin{{longtable}}{{{alignment}}}", rf"{caption} \\")
    yield from (*head, r"\endfirsthead", *head, r"\endhead", *_body(table), r"\end{longtable}")
    yield rf"{notes}\par}}"


def _head(columns: Sequence[Column]) -> Iterator[str]:
    yield r"\toprule"
    if any(column.group for column in columns):
        yield from _groups(columns)
    yield _row([typeset(column.heading) for column in columns])
    yield r"\midrule"


def _body(table: TableBlock) -> Iterator[str]:
    for row in table.rows:
        yield _row([_cell(cell, column) for column, cell in zip(table.columns, row, strict=True)])
    yield r"\bottomrule"


def _cell(words: Words, column: Column) -> str:
    return "--" if text_of(words) == ABSENT and not column.label else typeset(words, column.emphasis)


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
        cells += [rf"\multicolumn{{{size}}}{{c}}{{{typeset(group.title)}}}"] if group else [""] * size
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + size - 1}}}")
        first += size
    yield _row(cells)
    yield "".join(rules)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
