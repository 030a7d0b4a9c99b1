"""The one reader for tables that people save: CSV, JSON Lines, JSON, Parquet or .xlsx, also packed with gzip.

The content decides the format, not the file's name. What could be read in two ways is an error or a warning that
names its place.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..engine import InputError
from .cells import Row, RowPlace
from .csv_rows import csv_rows
from .headings import Columns, HeadingError, IsData, column_key
from .json_rows import is_json, json_rows
from .parquet_rows import PARQUET, parquet_rows
from .totals import without_totals
from .userfiles import as_text, read_bytes
from .workbook_rows import ZIP, workbook_rows

__all__ = ["MAX_TABLE_BYTES", "HeadingError", "UserTable", "column_key", "read_table", "with_point"]

MAX_TABLE_BYTES = 256 * 2**20


@dataclass(frozen=True, slots=True)
class UserTable:
    """Its rows can be read once, and a bad one raises InputError when it is reached."""

    path: Path
    columns: list[str]  # of the header, or of the first JSON object
    placed: Iterator[Row]
    headings: Mapping[str, str]  # each column's, as the file spells it; empty if it has no header


def with_point(cell: str) -> str | None:
    """`2,5` and `0,125` with a decimal point. None for `1,250`, whose comma may as well mark thousands."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3} ?%?", cell):
        return None
    return cell.replace(",", ".") if re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+| ?%)?", cell) else cell


def read_table(
    path: Path,
    required: Sequence[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
    headerless: Sequence[str] = (),
    limit: int = MAX_TABLE_BYTES,
    is_data: IsData | None = None,
) -> UserTable:
    """Every column, under its `column_key`, or under the name of which that is one of the `aliases`.

    The header is the first row that has all of `required`. If there is none, a CSV file is read as the
    columns `headerless`, where those are given. Cells of CSV files and workbooks are text; JSON and
    Parquet values keep their types.
    `is_data` recognises a headerless row. With it, such a row must be seen for a file to be read without a
    header, and nothing below one is taken for a header, whatever words it holds.
    """
    columns = Columns(required, aliases or {}, headerless, is_data)
    rows = without_totals(_rows(path, columns, limit), required)
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path}: has no rows. It needs at least one, with {', '.join(required)}.")
    return UserTable(path, list(first[1]), chain([first], rows), columns.headings)


def _rows(path: Path, columns: Columns, limit: int) -> Iterator[Row]:
    data = read_bytes(path, limit, unpack=True)
    if data.startswith(PARQUET):
        return parquet_rows(path, data, columns, limit)
    if data.startswith(ZIP):
        return workbook_rows(path, data, columns, limit)
    text = as_text(data, path)
    if re.match(r'\s*(?:(?:```|//|#).*\n\s*){1,50}+\[?\s*\{\s*"', text):
        raise RowPlace(path, 1).error(
            "a comment or a code fence comes before the JSON. Remove all such lines."
        )
    return json_rows(path, text, columns) if is_json(text) else csv_rows(path, text, columns)
