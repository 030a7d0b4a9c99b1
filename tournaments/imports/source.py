"""What a format's reader finds, gathered and checked before anything is written."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from blake3 import blake3

from ...engine import Answer, InputError
from ...engine.activity import counted
from ...games.exam.shapes import Check, Task
from ...games.exam.v1.words import visible
from ...inputs.cells import RowPlace
from ...inputs.import_cells import ImportCells
from ...inputs.tables import read_table
from ...judges.items import Mode
from ...judges.judgment import JudgeInfo, JudgmentFields, Winner
from ...judges.reading import unparsed
from ...providers.call_records import ImportedUsage

MAX_JUDGES = 200
_BARE_VERDICT = 4  # words, as in "Output (a) is better."

# What FastChat, and the scripts that were copied from it, save in place of a reply that never came.
ERROR = "$ERROR$"


@dataclass
class Question:
    id: str
    subject: str
    turns: list[str]
    references: list[str] = field(default_factory=list[str])  # by turn
    answers: dict[str, list[Answer]] = field(default_factory=dict[str, list[Answer]])  # by model, then turn
    options: list[str] = field(default_factory=list[str])
    checks: list[Check] = field(default_factory=list[Check])
    # What each answer took, by model, then turn.
    usage: dict[str, list[ImportedUsage | None]] = field(
        default_factory=dict[str, list[ImportedUsage | None]]
    )
    of: str | None = None  # the id that all epochs of one question share

    def task(self) -> Task:
        task: Task = {"id": self.id, "subject": self.subject, "turns": self.turns}
        if any(self.references):
            task["references"] = self.references
        if any(self.options):
            task["options"] = self.options
        if self.checks:
            task["checks"] = self.checks
        if self.of:
            task["of"] = self.of
        return task


class Verdict(NamedTuple):
    """In the source's terms: a `winner` among the `fields` is an index into `models`."""

    place: RowPlace
    question: Question
    models: tuple[str, ...]
    fields: JudgmentFields
    turn: int | None = None
    shown_first: int | None = None  # likewise an index, where the order is known
    chance: float | None = None  # that the second of `models` is better
    against_baseline: bool = False  # which is the first of `models`


@dataclass
class Verdicts:
    info: JudgeInfo
    by_case: dict[tuple[Any, ...], Verdict] = field(default_factory=dict[tuple[Any, ...], Verdict])


def replied(raw: str | None) -> JudgmentFields:
    """A judge's reply in prose. It is also the rationale, without its thinking, unless it is a bare verdict."""
    said = visible(raw or "")
    return {"raw": raw or None, "rationale": said if len(said.split()) > _BARE_VERDICT else None}


def won_by(winner: Winner | None) -> JudgmentFields:
    """A verdict that the source could not read is counted as such."""
    return unparsed("no_verdict") if winner is None else {"winner": winner}


def scored(score: float | None) -> JudgmentFields:
    return unparsed("no_verdict") if score is None else {"score": score}


def failed(problem: str) -> JudgmentFields:
    return {"status": "failed", "problem": problem}


def _first_row(path: Path) -> dict[str, Any]:
    def mute(_: logging.LogRecord) -> bool:
        return False  # The warnings come when the file is read in full.

    log = logging.getLogger("darkforest")
    log.addFilter(mute)
    try:
        return next(read_table(path, []).placed)[1]
    except InputError:
        return {}
    finally:
        log.removeFilter(mute)


class Source:
    def __init__(self) -> None:
        self.questions: dict[str, Question] = {}
        self.judges: dict[tuple[str, Mode], Verdicts] = {}
        self._noted: Counter[str] = Counter()
        self._first: dict[str, RowPlace | Path] = {}
        self._files = blake3()
        self._versions: dict[str, dict[str, Question]] = {}  # by the source's id, then by content
        self._with_epochs: set[tuple[str, ...]] = set()  # each an id, and its question's turns
        self._peeked: dict[Path, dict[str, Any]] = {}
        self.failed_calls = 0

    def peek(self, path: Path) -> dict[str, Any]:
        """The first row, by which a layout is recognised. Empty for a pipe, and for a file that is no table."""
        if path not in self._peeked:
            self._peeked[path] = _first_row(path) if path.is_file() else {}
        return self._peeked[path]

    def count_in(self, path: Path) -> None:
        """Add a file to the digest, as `rows` does by itself."""
        if path.is_file():
            self._files.update(blake3().update_mmap(path).digest())

    def rows(
        self, path: Path, required: Sequence[str], aliases: Mapping[str, Sequence[str]] | None = None
    ) -> Iterator[ImportCells]:
        table = read_table(path, required, aliases)
        regular = path.is_file()
        self.count_in(path)
        for place, row in counted(table.placed, f"Reading {path.name}", "rows"):
            if not regular:  # a pipe cannot be read again
                self._files.update(ascii([v for v in row.values() if isinstance(v, str | int)]).encode())
            yield ImportCells(place, row)

    def digest(self) -> str:
        return self._files.hexdigest()

    def warn(self, where: RowPlace | Path, text: str) -> None:
        self._noted[text] += 1
        self._first.setdefault(text, where)

    def warnings(self) -> list[str]:
        """Each once, with the first place at which it applies."""
        warnings: list[str] = []
        for text, times in self._noted.items():
            more = f" and {times - 1:,} more" if times > 1 else ""
            warnings.append(f"{self._first[text]}{more}: {text}")
        return warnings

    def judge(self, place: RowPlace, name: str, mode: Mode, measures: str, **info: Any) -> Verdicts:
        if (name, mode) not in self.judges:
            if len(self.judges) == MAX_JUDGES:
                raise place.error(
                    f"there are over {MAX_JUDGES} judges. If they are one crowd, name them in a voter column."
                )
            info = {"kind": "imported"} | info
            self.judges[name, mode] = Verdicts(JudgeInfo(name=name, mode=mode, measures=measures, **info))
        return self.judges[name, mode]

    def _join_epochs(self, asked: Question) -> None:
        """A log need not announce its epochs, so the first may be known for one only when a later one is read."""
        first = asked.of or asked.id
        if asked.of:
            self._with_epochs.add((first, *asked.turns))
        for each in self._versions.get(first, {}).values():
            if (first, *each.turns) in self._with_epochs:
                each.of = first

    def question(self, place: RowPlace, asked: Question, content: str | None = None) -> Question:
        """The one already known, if it is the same. Another under the same id gets a number, as in `7#2`."""
        versions = self._versions.setdefault(asked.id, {})
        question = versions.setdefault(content or repr(asked.task() | {"of": ""}), asked)
        self._join_epochs(asked)
        if question is asked:
            if len(versions) > 1:
                self.warn(
                    place, "differs from an earlier question with its id, and is imported as another one."
                )
                asked.id += f"#{len(versions)}"
            self.questions[asked.id] = asked
        return question

    def answer(self, place: RowPlace, question: Question, model: str, answers: list[Answer]) -> None:
        if model in question.answers:
            self.warn(place, "repeats an earlier answer. The last one counts.")
            for judge in self.judges.values():
                judge.by_case.pop((question.id, None, frozenset([model]), None, None), None)
        question.answers[model] = answers

    def failed_call(self, place: RowPlace) -> None:
        """The model did nothing wrong, so it gets no match that could be scored against it."""
        self.failed_calls += 1
        self.warn(place, "the call failed. It is left out, and does not count as a wrong answer.")

    def cut_off(self, place: RowPlace) -> None:
        self.warn(place, "the reply was cut off at a limit on tokens, and is scored as it stands.")

    def unscored(self, place: RowPlace, task: str) -> None:
        self.warn(place, f"our checks cannot score {task} as its source did, so it is left unscored.")

    def mark(
        self,
        place: RowPlace,
        name: str,
        question: Question,
        model: str,
        score: float | None,
        said: str = "",
        turn: int | None = None,
        grading: str = "",
    ) -> None:
        """The source's own mark for an answer, with what it took the answer to be and any grader's reply."""
        judge = self.judge(
            place, name, "score", "The mark that the answer had where it was saved.", scale=[0, 1]
        )
        if not 0 <= (score or 0) <= 1:
            # Only a judge with that scale is set against our checks, as saying right or wrong.
            judge.info = judge.info.model_copy(update={"scale": None})
        fields: JudgmentFields = {**replied(grading), "raw": said or None}
        self.add(judge, Verdict(place, question, (model,), fields | scored(score), turn), last_counts=True)

    def labels(self, place: RowPlace, mode: Mode) -> Verdicts:
        return self.judge(place, "labels", mode, "The data set's own right answers.", kind="labels")

    def add(self, judge: Verdicts, verdict: Verdict, *, last_counts: bool = False) -> None:
        place, question, models = verdict[:3]
        if len(set(models)) < len(models):
            self.warn(place, "left out, since it sets a model against itself.")
            return
        if (verdict.turn or 1) > len(question.turns):
            raise place.error(f"prompt {question.id[:60]!r} has no turn {verdict.turn}. Correct the row.")
        if len(question.turns) == 1:
            verdict = verdict._replace(turn=None)
        first = None if verdict.shown_first is None else models[verdict.shown_first]
        case = (question.id, verdict.turn, frozenset(models), first, verdict.fields.get("voter"))
        if earlier := judge.by_case.get(case):
            if not last_counts:
                raise place.error(
                    f"repeats the verdict of {judge.info.name!r} at {earlier.place}. Remove one, or tell "
                    "them apart by judge or voter."
                )
            self.warn(place, "repeats an earlier verdict. The last one counts.")
        judge.by_case[case] = verdict
