"""CSV that loads straight into pandas, and in which no text becomes a spreadsheet formula."""

import codecs
import csv
import io
import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, cast

from ..replays.disk import replacing


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, cast(Sequence[Any], value)))
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    # Spreadsheets skip leading white space before they look for a formula.
    risky = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return f"'{value}" if risky else value


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Columns in order of first appearance. None is an empty cell, and numbers stay numbers."""
    with replacing(path, ".csv") as draft:
        stream_csv(draft, list(dict.fromkeys(column for row in rows for column in row)), rows)


def stream_csv(file: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Holds one row at a time. The caller sees to it that `file` may be written."""
    with TemporaryFile(dir=file.parent) as body, file.open("wb") as whole:
        line = io.StringIO()
        # Quoting all text keeps a semicolon or tab in a name from starting a cell.
        writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)

        def flush() -> None:
            text = line.getvalue()
            # Excel reads anything beyond ASCII correctly only after a byte-order mark.
            if not text.isascii() and not whole.tell():
                whole.write(codecs.BOM_UTF8)
            body.write(text.encode(errors="backslashreplace"))
            line.seek(0)
            line.truncate()

        csv.writer(line).writerow(map(_cell, columns))
        flush()
        for row in rows:
            writer.writerow([_cell(row.get(column)) for column in columns])
            flush()
        body.seek(0)
        shutil.copyfileobj(body, whole)
