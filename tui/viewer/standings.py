"""The standings on the first screen. Lesser columns and long names give way, so that the four groups fit."""

from dataclasses import replace

from rich.text import Text

from ...reports.browsing.scoreboard import Scoreboard
from ...reports.document import TableBlock, text_of
from ...reports.layout import lines_of
from ...reports.table_layout import cut, styled, table_lines, width_of

_WIDEST, _NARROWEST = 24, 10  # cells, for a name


def _with_names_cut(table: TableBlock, cells: int) -> TableBlock:
    columns = [replace(column, heading=cut(column.heading, cells)) for column in table.columns]
    names = [column.align == "left" for column in columns]
    rows = [
        [cut(text_of(cell), cells) if is_name else cell for cell, is_name in zip(row, names, strict=True)]
        for row in table.rows
    ]
    return TableBlock(columns, rows)


def _with_names_shortened(table: TableBlock, width: int) -> TableBlock:
    return table if width_of(table) <= width else _with_names_cut(table, _WIDEST)


def _kept(table: TableBlock, width: int) -> list[int]:
    """The indexes of the columns that stay. Empty ones go first, and then minor ones from the right."""
    table, kept = _with_names_shortened(table, width), list(range(len(table.columns)))
    minor = [index for index in kept if table.columns[index].weight == "minor"]
    empty = [index for index in kept if table.columns[index].weight == "empty"]
    for index in [*empty, *reversed(minor)]:
        if width_of(table.only(kept)) > width:
            kept.remove(index)
    return kept


def fitted(table: TableBlock, width: int) -> TableBlock:
    """Figures are never cut. The whole report has what is left out here."""
    shown = _with_names_shortened(table, width).only(_kept(table, width))
    for cells in range(_WIDEST, _NARROWEST - 1, -1):
        if width_of(shown) <= width:
            break
        shown = _with_names_cut(shown, cells)
    return shown


def hidden_columns(board: Scoreboard, width: int) -> list[str]:
    """The headings that `standings_text` leaves out."""
    kept = _kept(board.table, width)
    return [column.heading for index, column in enumerate(board.table.columns) if index not in kept]


def standings_text(board: Scoreboard, width: int) -> Text:
    lines = lines_of(board.warnings, width)
    if board.table.title:
        lines.append(styled(board.table.title, "bold"))
    lines += table_lines(fitted(board.table, width), width, ruled=False)
    # The pane has few rows, and none to spare for empty lines.
    lines += [line for line in lines_of(board.rest, width) if line]
    return Text("\n").join(lines)
