"""Write a table as CSV, JSON Lines or Parquet. The file appears whole or not at all."""

import importlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...replays.disk import check_replaceable, replacing
from ...replays.folder import RunFolder
from ..spreadsheet import stream_csv
from .columns import Row
from .tables import Rows

# A group of a Parquet file is held whole while it is written, and ends at whichever of these comes first.
_GROUP_ROWS, _GROUP_CHARACTERS = 10_000, 8 * 2**20


def write_data(
    path: str | os.PathLike[str], table: str, file: str | os.PathLike[str], *, agent: str | None = None
) -> Rows:
    """The ending of `file` chooses the format. Returns the rows, read, for their count and notes."""
    file = Path(file)
    suffix = file.suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"{file}: its ending chooses the format. Give a .csv, .jsonl or .parquet file.")
    check_replaceable(file, suffix)
    _check_outside_records(file)
    if suffix == ".parquet":
        _check_pyarrow(file)
    rows = Rows(path, table, agent)
    with replacing(file, suffix) as draft:
        _WRITERS[suffix](draft, rows)
    return rows


def _check_outside_records(file: Path) -> None:
    """A run's logs are .jsonl files and a packet's tables are .csv files, so the ending does not protect them."""
    for parent in Path(os.path.realpath(file)).parents[1:]:
        folder = RunFolder(parent)
        if os.path.exists(folder.plan) and any(map(os.path.exists, (folder.manifest, folder.secrets))):  # noqa: PTH110 (never raises)
            raise InputError(f"{file} lies among the records of {parent}. Choose a path outside that folder.")


def _check_pyarrow(file: Path) -> None:
    try:
        importlib.import_module("pyarrow.parquet")
    except ImportError:
        raise InputError(
            f"{file}: a Parquet file needs pyarrow. Install the extra: pip install 'darkforest[parquet]'"
        ) from None


def _csv(file: Path, rows: Rows) -> None:
    lists = [name for name, kind in rows.columns.items() if kind in ("ints", "texts", "chat")]

    def flat(row: Row) -> Row:
        return row | {
            name: json.dumps(row[name], ensure_ascii=False) for name in lists if row[name] is not None
        }

    stream_csv(file, list(rows.columns), map(flat, rows))


def _jsonl(file: Path, rows: Rows) -> None:
    # In ASCII, since some readers end a line at U+2028, and half of a surrogate pair has no UTF-8.
    with file.open("w", encoding="ascii", newline="\n") as stream:
        stream.writelines(json.dumps(row, allow_nan=False) + "\n" for row in rows)


def _parquet(file: Path, rows: Rows) -> None:
    arrow: Any = importlib.import_module("pyarrow")
    parquet: Any = importlib.import_module("pyarrow.parquet")
    text, whole = arrow.string(), arrow.int64()
    types = {
        "int": whole,
        "float": arrow.float64(),
        "bool": arrow.bool_(),
        "text": text,
        "json": text,
        "ints": arrow.list_(whole),
        "texts": arrow.list_(text),
        "chat": arrow.list_(arrow.struct([("role", text), ("content", text)])),
    }
    schema = arrow.schema([(name, types[kind]) for name, kind in rows.columns.items()])
    with file.open("wb") as stream, parquet.ParquetWriter(stream, schema) as writer:
        for group in _groups(rows):
            try:
                writer.write_table(arrow.Table.from_pylist(group, schema))
            except (OverflowError, arrow.ArrowInvalid):
                raise InputError("a number is too large for a Parquet column. Write a .jsonl file.") from None


def _groups(rows: Rows) -> Iterator[list[Row]]:
    group: list[Row] = []
    size = 0

    def storable(text: str) -> str:
        nonlocal size
        size += len(text)
        return text if text.isascii() else text.encode(errors="backslashreplace").decode()

    for row in rows:
        for name, kind in rows.columns.items():
            if (value := row[name]) is None:
                continue
            if kind in ("text", "json"):
                row[name] = storable(value)
            elif kind == "texts":
                row[name] = list(map(storable, value))
            elif kind == "chat":
                row[name] = [message | {"content": storable(message["content"])} for message in value]
        group.append(row)
        if len(group) == _GROUP_ROWS or size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


_WRITERS: dict[str, Callable[[Path, Rows], None]] = {".csv": _csv, ".jsonl": _jsonl, ".parquet": _parquet}
