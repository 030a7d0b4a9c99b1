"""Open an .xlsx workbook with openpyxl, within limits, and give each sheet's cells and layout."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from ..engine import InputError
from ..engine.activity import counted
from .userfiles import entry_bytes
from .workbook_cells import UNCALCULATED, Reading, read_cell

MAX_WORKBOOK_BYTES = 64 * 2**20  # unpacked
MAX_WORKBOOK_CELLS = 5_000_000

_LAST_ROW = 2**20
_SAVE_AS = "Save it as an .xlsx workbook or as CSV UTF-8, and give that file"


@dataclass
class Sheet:
    """Rows and columns are counted from 1."""

    name: str
    is_hidden: bool
    # Without the empty cells.
    rows: dict[int, dict[int, Reading]] = field(default_factory=dict[int, dict[int, Reading]])
    hidden_rows: set[int] = field(default_factory=set[int])
    hidden_columns: list[range] = field(default_factory=list[range])
    merged: list[tuple[range, range]] = field(default_factory=list[tuple[range, range]])  # rows, then columns


def read_sheets(path: Path, data: bytes, limit: int) -> list[Sheet]:
    """Those that are not empty."""
    try:
        unpacked = _unpacked(path, data, min(limit, MAX_WORKBOOK_BYTES))
        import openpyxl  # It is slow to import, and most processes read no workbook.

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about features that would be lost on saving.
            book = openpyxl.load_workbook(unpacked, read_only=True, data_only=True, keep_links=False)
            sheets: list[Sheet] = []
            room = MAX_WORKBOOK_CELLS, limit
            for source in book.worksheets:
                sheets.append(sheet := Sheet(source.title, source.sheet_state != "visible"))
                room = _read_cells(path, source, sheet, room)
                _read_layout(source, sheet)
    except InputError:
        raise
    except ImportError:
        raise InputError(
            f"{path}: is a workbook, which needs openpyxl. Install it: pip install openpyxl"
        ) from None
    except Exception as error:
        # openpyxl has no error of its own for a damaged file, and lets any kind through.
        raise InputError(
            f"{path}: starts like an .xlsx workbook, but cannot be read ({str(error)[:200]}). In Excel, choose "
            "File > Save As > CSV UTF-8, or save the workbook again."
        ) from None
    return [sheet for sheet in sheets if sheet.rows]


def _unpacked(path: Path, data: bytes, limit: int) -> io.BytesIO:
    """A copy without compression or pictures, so that openpyxl can read no more than the limit.

    Asked for a whole entry, zipfile inflates all of it before it cuts that to the stated size.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as plain:
        entries = {entry.filename: entry for entry in archive.infolist()}
        sizes = {
            name: 0 if name.startswith("xl/media/") else each.file_size for name, each in entries.items()
        }
        _check_archive(path, sizes, limit)
        for name, entry in entries.items():
            plain.writestr(name, entry_bytes(archive, entry) if sizes[name] else b"")
    return copy


def _check_archive(path: Path, entries: dict[str, int], limit: int) -> None:
    if "content.xml" in entries:
        raise InputError(f"{path}: is an OpenDocument file, such as .ods, which is not read. {_SAVE_AS}.")
    if "xl/workbook.bin" in entries:
        raise InputError(f"{path}: is an .xlsb workbook, which is not read. {_SAVE_AS}.")
    if not any(name.startswith("xl/") for name in entries):
        raise InputError(
            f"{path}: is a zip archive, but no .xlsx workbook. Unpack it, and give the table inside."
        )
    if sum(entries.values()) > limit:
        raise InputError(
            f"{path}: once unpacked, is over the limit of {limit // 2**20} MiB for a workbook. Save its table as "
            "CSV UTF-8."
        )


def _read_cells(path: Path, source: Any, sheet: Sheet, room: tuple[int, int]) -> tuple[int, int]:
    """`room`, like the result, is how many more cells and characters may be read."""
    cells_left, characters_left = room
    source.reset_dimensions()  # Some programs state a wrong size, and the rows beyond it would be lost.
    for number, cells in enumerate(counted(source.iter_rows(), "Reading", "rows"), 1):
        if (cells_left := cells_left - len(cells)) < 0 or number > _LAST_ROW:
            raise InputError(
                f"{path}: spans over {MAX_WORKBOOK_CELLS:,} cells or {_LAST_ROW:,} rows. Save its table as CSV UTF-8."
            )
        for column, cell in enumerate(cells, 1):
            if cell.value is None:
                continue
            reading = read_cell(cell.value, cell.data_type == "e", cell.number_format or "")
            # A text is stored once however many cells hold it, so the archive's size does not bound this.
            if (characters_left := characters_left - len(reading.text)) < 0:
                raise InputError(f"{path}: its cells hold more text than a table may. Use a part of it.")
            if cell.has_style and cell.font.strike:
                reading = reading._replace(
                    doubt="is struck through, but was read. If it does not count, delete it."
                )
            if reading.fault or reading.text.strip():
                sheet.rows.setdefault(number, {})[column] = reading
    return cells_left, characters_left


def _read_layout(source: Any, sheet: Sheet) -> None:
    """What openpyxl's streaming mode leaves out. Its other mode fills in every merged cell, without a limit."""
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    formulas: dict[tuple[int, int], str] = {}
    row = 0
    with source._get_source() as stream:
        for _, element in iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            is_hidden = element.get("hidden") in ("1", "true")
            if tag == "row":
                row = int(float(element.get("r", row + 1)))
                if is_hidden:
                    sheet.hidden_rows.add(row)
                column = 0
                for cell in element.iterfind("{*}c"):
                    column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
                    # A formula whose value is the empty text is saved with the type "str".
                    if len(cell) and cell.find("{*}f") is not None and cell.get("t") != "inlineStr":
                        saved = cell.findtext("{*}v")
                        if saved or saved is None or cell.get("t") != "str":
                            formulas[row, column] = saved or ""
                element.clear()
            elif tag == "col" and is_hidden:
                sheet.hidden_columns.append(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1))
            elif tag == "mergeCell" and re.fullmatch(r"[A-Z]+\d+:[A-Z]+\d+", span := element.get("ref", "")):
                left, top, right, bottom = (bound or 1 for bound in range_boundaries(span))
                sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
    placeholders = set(formulas.values()) == {"0"}
    for (row, column), saved in formulas.items():
        if not saved:
            sheet.rows.setdefault(row, {})[column] = UNCALCULATED
        elif placeholders:
            sheet.rows.setdefault(row, {})[column] = Reading(
                "0",
                "is a formula saved as 0, like all on its sheet, so it may never have been calculated. Recalculate "
                "the workbook in a spreadsheet program, and save it.",
            )
