"""One file of questions as rows: with the columns that the user chose, and the layout that it is found to have."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...inputs.nested import at_path
from ...inputs.tables import HeadingError, UserTable, column_key, read_table
from ...inputs.task_cells import QUESTION, TaskCells, headings_for
from ...records.task_options import TaskOptions
from .choices import wrong_answers
from .layouts import LAYOUTS, recognised
from .layouts.layout import Layout, Sample

MAX_QUESTIONS = 200_000

_MMLU = ("question", "a", "b", "c", "d", "answer")
_SAMPLE = 50  # rows by which a layout is recognised


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    rows: list[TaskCells]
    headings: Mapping[str, str]  # as the file or the user spells them, by the rows' own keys
    layout: Layout | None
    format: str | None
    has_own_reference: bool  # whether the user chose its column, which a layout would otherwise fill


def too_many(file: Path) -> InputError:
    return InputError(f"{file}: takes the exam past {MAX_QUESTIONS:,} questions. Use a part of them.")


def read_sheet(file: Path, options: TaskOptions) -> Sheet:
    format = options.format
    chosen: dict[str, str] = dict((options.columns or {}).items())
    table = _table(file, format, chosen.get("question"))
    rows: list[TaskCells] = []
    for place, values in counted(table.placed, "Reading", "rows"):
        rows.append(TaskCells(place, values))
        if len(rows) > MAX_QUESTIONS:
            raise too_many(file)
    asks = column_key(table.headings.get("question", ""))
    rows = _with_chosen(rows, chosen, asks)
    if format == "gpqa" and not wrong_answers(rows[0]):
        raise rows[0].error("lacks GPQA's columns Incorrect Answer 1 to 3. Add them, or remove format.")
    layout = LAYOUTS.get(format or "")
    # Whoever says where the key is does not want a layout to look for it elsewhere.
    if format is None and chosen.keys().isdisjoint({"answer", "options", "tests"}):
        layout = recognised(Sample(rows[:_SAMPLE], asks))
    if format is None and not table.headings:
        format = "mmlu"
    return Sheet(file, rows, {**table.headings, **chosen}, layout, format, "reference" in chosen)


def _is_mmlu_row(cells: Sequence[str]) -> bool:
    if len(cells) < len(_MMLU) - 1 or not re.fullmatch(r"\(?\w[.)]?", cells[-1].strip()):
        return False
    keys = [column_key(cell) for cell in cells]
    asks = [key in ("question", *QUESTION) for key in keys]
    return not (asks[0] or (any(asks) and {"a", "b"} <= set(keys)))


def _table(file: Path, format: str | None, question: str | None) -> UserTable:
    if question:
        with suppress(InputError):
            return read_table(file, [column_key(question)])
        return read_table(file, [column_key(question.partition(".")[0])])
    headerless = _MMLU if format in (None, "mmlu") else ()
    try:
        return read_table(file, ["question"], {"question": QUESTION}, headerless, is_data=_is_mmlu_row)
    except InputError as error:
        layouts = [layout for name, layout in LAYOUTS.items() if format in (None, name)]
        for header in (header for layout in layouts for header in layout.headers):
            with suppress(InputError):
                return read_table(file, header)
        with suppress(InputError):
            return read_table(file, ["question"], {"question": ["messages"]})
        if isinstance(error, HeadingError):
            raise InputError(f"{error} Or choose one with --column question=HEADING.") from None
        raise


def _with_chosen(rows: list[TaskCells], chosen: Mapping[str, str], asks: str) -> list[TaskCells]:
    """A chosen column has that role alone, and no other column has it. An empty heading leaves a role unfilled."""
    if not chosen:
        return rows
    # The table has renamed the question's column, which may hold other roles too.
    sources = [{asks: row.values.get("question"), **row.values} if asks else row.values for row in rows]
    for role, path in chosen.items():
        if path and all(at_path(values, path) is None for values in sources):
            raise InputError(
                f"{rows[0].place.path}: no row has a value at {path[:100]!r}, which was chosen as the {role}. "
                f"{suggest(path, list(sources[0]))[:2000]}"
            )
    taken = {column_key(path) for path in chosen.values()} - {"question"}
    taken |= {heading for role, path in chosen.items() if not path for heading in headings_for(role)}
    return [
        replace(
            row,
            values={name: value for name, value in row.values.items() if name not in taken}
            | {role: at_path(values, path) for role, path in chosen.items() if path},
        )
        for row, values in zip(rows, sources, strict=True)
    ]
