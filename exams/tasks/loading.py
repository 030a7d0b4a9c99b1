"""Read a file or folder of questions. Every row is checked, whether or not it will be asked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...engine import Chance, InputError
from ...engine.activity import counted
from ...games.exam import LETTERS
from ...games.exam.shapes import Task, checked_task
from ...inputs.cells import RowPlace
from ...inputs.tables import column_key
from ...inputs.task_cells import TaskCells
from ...records.task_options import TaskOptions
from .altered_keys import warn_of_altered_key
from .choices import is_mmlu_pro, read_options, resolve_keys, wrong_answers
from .columns import INFERRED, check_kinds, check_points, read_checks
from .messages import without_messages
from .ordering import shuffled
from .sheets import MAX_QUESTIONS, Sheet, read_sheet, too_many

_Draft = dict[str, Any]  # a row's task before it is validated, when its checks may be anything that was typed

MAX_NAME = 200
MAX_LEFT_OUT = 0.02  # of a published file's rows; more than that, and the layout is probably misread

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx")
_EXAMPLES = ("dev", "validation", "val")
_SPLIT = re.compile(r"(?i)(?:(.*)[_-])?(test|dev|validation|val)(?:-[0-9]{5}-of-[0-9]{5}(?:-[0-9a-f]+)?)?")
_TRAINING = re.compile(r"(?i)(?:.*[_-])?train(?:-[0-9]{5}-of-.*)?")
_TURN = re.compile(r"turn_?([2-9]|[1-9][0-9])")


@dataclass(frozen=True, slots=True)
class Files:
    questions: list[Path]
    examples: list[Path]
    by_subject: bool  # whether a file's name is the subject of its rows


def _entries(folder: Path) -> list[Path]:
    try:
        # Editors and archivers leave hidden and lock files beside the real ones.
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check the path.") from None
    return sorted(entries, key=lambda entry: entry.name)


def _unzipped(file: Path) -> Path:
    return Path(file.stem) if file.suffix.lower() == ".gz" else file


def _tables(folder: Path) -> list[Path]:
    files = [entry for entry in _entries(folder) if not entry.is_dir()]
    names = {file.name for file in files}
    # Unpacking a file often leaves the packed one beside it.
    files = [file for file in files if _unzipped(file) == file or file.stem not in names]
    return [file for file in files if _unzipped(file).suffix.lower() in _SUFFIXES]


def _name(file: Path) -> tuple[str, str]:
    """`anatomy_test.csv` is ("anatomy", "test")."""
    stem = _unzipped(file).stem
    found = _SPLIT.fullmatch(stem)
    return (found[1] or "", found[2].lower()) if found else (stem, "")


def _splits(folder: Path) -> dict[str, list[Path]]:
    splits: dict[str, list[Path]] = {}
    for file in _tables(folder):
        splits.setdefault(_name(file)[1], []).append(file)
    for entry in _entries(folder):
        if entry.name.lower() in ("test", *_EXAMPLES) and entry.is_dir():
            splits[entry.name.lower()] = _tables(entry)
    return splits


def find_files(path: Path) -> Files:
    def examples(splits: dict[str, list[Path]]) -> list[Path]:
        return next((splits[name] for name in _EXAMPLES if splits.get(name)), list[Path]())

    if not path.is_dir():
        subject, split = _name(path)
        if split != "test" or not path.is_file():
            return Files([path], [], False)
        home = path.parent.parent if path.parent.name.lower() == "test" else path.parent
        return Files([path], [file for file in examples(_splits(home)) if _name(file)[0] == subject], False)
    splits = _splits(path)
    if "test" in splits:
        files = splits["test"]
        # Beside a test/ folder, a loose file is a note; beside x_test.csv, it may be questions.
        loose = [file for file in splits.get("", ()) if not _TRAINING.fullmatch(_name(file)[0])]
        if files and files[0].parent == path and loose:
            raise InputError(
                f"{loose[0]}: is beside {files[0].name}, but is not named as questions or examples. "
                "End its name in _test or _dev, or move it."
            )
    else:
        files = splits.get("", [])
    if not files and "test" not in splits:
        return Files(_tables(path) or _none_in(path), [], True)
    is_split = path.name.lower() == "test" and not examples(splits)
    return Files(files or _none_in(path), examples(_splits(path.parent) if is_split else splits), True)


def _none_in(folder: Path) -> list[Path]:
    raise InputError(f"{folder}: holds no questions. Put .csv or .jsonl files in it, or in its folder test/.")


def subject_key(subject: str) -> str:
    return column_key(subject).rstrip(".")


def load(
    files: Sequence[Path], by_subject: bool, options: TaskOptions, chance: Chance, version: int
) -> tuple[list[Task], list[Sheet]]:
    """The questions, and the files as they were read."""
    tasks: list[Task] = []
    sheets: list[Sheet] = []
    first: dict[str, TaskCells] = {}
    spellings: dict[str, str] = {}
    numbered: Counter[str] = Counter()  # the parts of one split are numbered as one file
    for file in files:
        sheets.append(sheet := read_sheet(file, options))
        name, split = _name(file)
        subject = name if by_subject or split else ""
        reader = _Reader(sheet, options.format, subject, len(files) > 1, version)
        for row, task in reader.tasks(numbered[subject] + 1, chance):
            if (earlier := first.setdefault(task["id"], row)) is not row:
                where = earlier.place.within
                if earlier.place.path != file:
                    where += f" of {earlier.place.path}"
                raise row.error(f"the id {task['id']!r} is also on {where}. Give each question its own.")
            # Two spellings of one subject would count twice in the mean over subjects.
            task["subject"] = spellings.setdefault(subject_key(task["subject"]), task["subject"])
            warn_of_altered_key(row.place, task)
            tasks.append(task)
        if "-of-" in file.name:
            numbered[subject] += len(sheet.rows)
        if len(tasks) > MAX_QUESTIONS:
            raise too_many(file)
    return tasks, sheets


@dataclass(frozen=True, slots=True)
class _Reader:
    sheet: Sheet
    format: str | None
    subject: str  # of a row that names none
    is_one_of_many: bool
    version: int  # of the exam

    def tasks(self, first_number: int, chance: Chance) -> list[tuple[TaskCells, Task]]:
        drafts = self._drafts(first_number)
        check_points([row for row, _, _ in drafts])
        keyed = [(row, task) for row, task, needs_key in drafts if needs_key]
        places = resolve_keys([(row, task["options"]) for row, task in keyed], self.format)
        for (_, task), place in zip(keyed, places, strict=True):
            _set_key(task, place)
        tasks = [(row, _checked(row, task)) for row, task, _ in counted(drafts, "Checking", "questions")]
        right_first = self.sheet.layout and self.sheet.layout.right_first
        return [(row, shuffled(t, chance) if right_first or wrong_answers(row) else t) for row, t in tasks]

    def _drafts(self, first_number: int) -> list[tuple[TaskCells, _Draft, bool]]:
        """Nobody can mend a published file, so a few odd rows are left out of it. In any other, one is an error."""
        rows = self.sheet.rows
        is_published = self.sheet.layout or is_mmlu_pro(rows[0], self.format)
        spare = min(len(rows) - 1, max(1, int(len(rows) * MAX_LEFT_OUT))) if is_published else 0
        drafts: list[tuple[TaskCells, _Draft, bool]] = []
        odd: list[tuple[int, TaskCells, InputError]] = []
        for index, row in enumerate(counted(rows, "Reading", "questions")):
            try:
                drafts.append(self._draft(row, first_number + index))
            except InputError as error:
                odd.append((index, row, error))
                if len(odd) > spare:
                    raise odd[0][2] from None
        for index, row, error in odd:
            place = row.place
            if place.row is None:
                place = RowPlace.numbered(place.path, place.line, index + 1, place.within, row.values)
            place.warn(f"is left out: {str(error).removeprefix(f'{row.place}: ')}")
        return drafts

    def _draft(self, row: TaskCells, number: int) -> tuple[TaskCells, _Draft, bool]:
        """The row in plain columns, its task, and whether that still lacks the key to its options."""
        if layout := self.sheet.layout:
            common = {name: row.get(name) for name in ("id", "subject", "system", "context")}
            chosen = {"reference": row.get("reference")} if self.sheet.has_own_reference else {}
            row = replace(row, values=common | layout.plain(row) | chosen)
        row, shots = without_messages(row)
        given = _label(row, "id")
        prefix = self.subject if self.is_one_of_many or not given else ""
        own_id = given or str(number)
        task: _Draft = {
            "id": f"{prefix}/{own_id}" if prefix else own_id,
            "subject": _label(row, "subject") or self.subject,
            "turns": _turns(row),
            "system": row.text("system"),
            "options": read_options(row, self.format),
            "shots": shots,
        }
        kinds = check_kinds(row, bool(task["options"]))
        task["checks"] = read_checks(row, kinds, task["turns"][-1], self.version)
        task["references"] = _references(row, kinds, len(task["turns"]))
        task = {key: value for key, value in task.items() if value or key == "subject"}
        if "choice" in kinds and wrong_answers(row):
            _set_key(task, 0)
        if layout:
            _checked(row, task)
        return row, task, "choice" in kinds and not wrong_answers(row)


def _checked(row: TaskCells, task: _Draft) -> Task:
    try:
        return checked_task(task)
    except InputError as error:
        raise row.error(str(error)) from None


def _set_key(task: _Draft, place: int) -> None:
    task["checks"] = [{"kind": "choice", "answer": LETTERS[place]}, *task.get("checks", ())]


def _label(row: TaskCells, name: str) -> str:
    text = " ".join(row.text(name).split())
    if len(text) > MAX_NAME or not text.isprintable():
        raise row.error(f"the {name} must be at most {MAX_NAME} printable characters. Shorten or retype it.")
    return text


def _turns(row: TaskCells) -> list[str]:
    value = row.get("question")
    # In a text cell, only a list of quoted texts is a conversation: [1, 2] may be the question itself.
    is_list = not isinstance(value, str) or re.match(r"""\s*\[\s*["']""", value)
    turns = row.texts("question") if is_list else [row.text("question")]
    if not turns:
        turns = [""]
    later = {
        int(found[1]): row.text(heading) for heading in row.values if (found := _TURN.fullmatch(heading))
    }
    last = max((turn for turn, text in later.items() if text), default=1)
    turns += [later.get(turn, "") for turn in range(2, last + 1)]
    if "" in turns:
        what = "the question" if len(turns) == 1 else f"turn {turns.index('') + 1}"
        raise row.error(f"{what} is empty. Fill it in, or remove the row.")
    turns[0] = "\n\n".join([*row.texts("context"), turns[0]])
    return turns


def _references(row: TaskCells, kinds: list[str], turns: int) -> list[str]:
    by_turn = turns > 1 or isinstance(row.get("reference"), list)
    references = row.listed("reference") if by_turn else None
    if references is None:
        text = row.text("reference")
        if not text and not row.text("check") and not {"choice", "exact", "numeric", INFERRED} & set(kinds):
            text = row.text("answer") if isinstance(row.get("answer"), str) else ""
        # A lone reference belongs to the last turn.
        references = [""] * (turns - 1) + [text]
    if len(references) > turns:
        raise row.error(f"has {len(references)} references. Give one for each turn, of which it has {turns}.")
    if not any(references):
        return []
    return references + [""] * (turns - len(references))
