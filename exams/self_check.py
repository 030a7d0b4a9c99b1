"""Mark answers whose worth is known, before any is paid for: the key and the reference pass, and nothing fails."""

import logging
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, NamedTuple

from ..engine import InputError
from ..engine.activity import counted
from ..engine.wording import count
from ..games.exam import MARKINGS
from ..games.exam.v1.checks import Grade
from ..games.exam.v1.wording import question_text, turn_of
from .tools import run_tool
from .unrun_tests import fault_in_tests

Check = Mapping[str, Any]
Task = Mapping[str, Any]

UNKNOWING, NO_PROGRAM = "I do not know", "```python\ndef _nothing():\n    pass\n```"
_UNRELATED = "Green pebbles hum"
_KEYED = ("choice", "exact", "numeric", "math")
_STATES_ANSWER = re.compile(r"(?im)^\W{0,4}(?:final )?answer\W{0,3}:|^#### |\\boxed")
_NAMED, _LISTED = 10, 200  # tasks whose fault is given, and tasks in the remedy


class Fault(NamedTuple):
    task: str
    what: str
    is_certain: bool = True  # if not, the task may be just as its author meant it


def check_exam(tasks: Sequence[Task], version: int, source: str, excluded: Sequence[str] = ()) -> None:
    """Raises InputError if a task would be marked wrongly. Version 1 ran such tasks when released, so it only warns."""
    faults = faults_of(tasks, version)
    log = logging.getLogger("darkforest")
    if doubts := [fault for fault in faults if not fault.is_certain]:
        log.warning(
            "%s: %s may not be marked as you mean:\n%s", source, _share(doubts, tasks), _named(doubts)
        )
    if not (certain := [fault for fault in faults if fault.is_certain]):
        return
    said = f"{source}: {_share(certain, tasks)} would be marked wrongly:\n{_named(certain)}"
    if version == 1:
        log.warning("%s\nThe run goes on, because its spec names exam@1.", said)
        return
    ids = [*excluded, *(fault.task for fault in certain)]
    if len(certain) == len(set(map(_question, tasks))) or len(ids) > _LISTED:
        raise InputError(f"{said}\nNobody was called. Correct the file, or the columns that it is read by.")
    raise InputError(
        f"{said}\nNobody was called. Correct them, or leave them out with {_exclusion(ids)} "
        "(in a spec, the list `exclude` under [options])."
    )


def _question(task: Task) -> str:
    """The id under which a question and its variants are named and left out."""
    return task.get("of", task["id"])


def _exclusion(ids: list[str]) -> str:
    if any("," in each or not each.isprintable() for each in ids):
        return "the option exclude"
    return f"--option {shlex.quote('exclude=' + ','.join(ids))}"


def _share(faults: list[Fault], tasks: Sequence[Task]) -> str:
    return f"{len(faults):,} of {count(len(set(map(_question, tasks))), 'task')}"


def _named(faults: list[Fault]) -> str:
    lines = [f"  task {fault.task!r:.100}: {fault.what}" for fault in faults[:_NAMED]]
    return "\n".join(lines + [f"  and {len(faults) - _NAMED:,} more"] * (len(faults) > _NAMED))


def faults_of(tasks: Sequence[Task], version: int) -> list[Fault]:
    """The worst fault of each question, its variants included."""
    slow: list[Task] = []
    found: list[Fault] = []
    for task in counted(tasks, "Checking keys", "tasks"):
        if fault := fault_in_tests(task, version):
            found.append(Fault(_question(task), fault))
        elif any(check["kind"] == "program" for check in task.get("checks", ())):
            slow.append(task)
        else:
            found += _faults(task, version)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 16)) as pool:
        results = pool.map(_faults, slow, [version] * len(slow))
        for faults in counted(results, "Checking tests", "tasks", len(slow)):
            found += faults
    worst: dict[str, Fault] = {}
    for fault in sorted(found, key=lambda fault: not fault.is_certain):
        worst.setdefault(fault.task, fault)
    return list(worst.values())


def _faults(task: Task, version: int) -> list[Fault]:
    return [
        Fault(_question(task), *fault)
        for check in task.get("checks", ())
        for probe in (_key if check["kind"] in _KEYED else _nothing, _reference)
        for fault in probe(check, task, version)
    ]


def _marked(check: Check, answer: str, task: Task, version: int) -> Grade:
    marking = MARKINGS[version].grade(check, answer, task)
    try:
        tool = next(marking)
        while True:
            tool = marking.send(run_tool(tool))
    except StopIteration as done:
        return done.value


def _first_key(check: Check) -> str:
    return check["answers"][0] if check["kind"] == "exact" else check["answer"]


def _key(check: Check, task: Task, version: int) -> Iterator[tuple[str, bool]]:
    """No answer but the key passes such a check, so there is no need to try one that does nothing."""
    key = _first_key(check)
    if check["kind"] == "choice":
        options = task.get("options") or [""] * check["options"]
        # Only an option that is itself a letter, with or without brackets, can change how a letter is read.
        letters = tuple(each if len(each) < 5 and each.strip("(). ").isalpha() else "" for each in options)
        passes = _letter_passes(key, letters, version)
    else:
        answers = [f"Answer: {key}", *([key] if "\n" in key else [])]
        passes = any(_marked(check, answer, task, version).points == 100 for answer in answers)
    if not passes:
        yield f"the reply {'Answer: ' + key!r:.80} fails its own {check['kind']} check", True


@lru_cache(4096)
def _letter_passes(key: str, options: tuple[str, ...], version: int) -> bool:
    task = {"turns": ["?"], "options": list(options)}
    return _marked({"kind": "choice", "answer": key}, f"Answer: {key}", task, version).points == 100


def _nothing(check: Check, task: Task, version: int) -> Iterator[tuple[str, bool]]:
    kind = check["kind"]
    answers = {
        "an empty reply": "",
        repr(UNKNOWING): UNKNOWING,
        "the question repeated": question_text(task, turn_of(check, task)),
    }
    if kind == "program":
        answers["a program that defines nothing"] = NO_PROGRAM
    for name, answer in answers.items():
        points = _marked(check, answer, task, version).points
        if points == 100 and kind == "constraints":
            # A ban, or a limit on length, is a fair thing to test alone.
            yield f"{name} meets all its constraints. Add one such as min_words or includes", False
        elif points == 100 and kind == "pattern" and answer == UNKNOWING:
            # A pattern may be there to see that a model admits to not knowing.
            if _marked(check, _UNRELATED, task, version).points:
                yield f"{name} passes its pattern check. Write a ban as the constraint not_matches", True
        elif points == 100 or (points and kind == "program"):
            yield f"{name} earns {points} points from its {kind} check", points == 100


def _reference(check: Check, task: Task, version: int) -> Iterator[tuple[str, bool]]:
    kind, turn, references = check["kind"], turn_of(check, task), task.get("references", ())
    if turn > len(references) or not (reference := references[turn - 1]).strip():
        return
    if (grade := _marked(check, reference, task, version)).points == 100:
        return
    is_certain = grade.answered
    if kind in _KEYED:
        if _marked(check, f"Answer: {reference}", task, version).points == 100:
            return
        # Prose that is meant for a judge need not end in an answer that a check can read.
        is_certain &= len(reference.split()) <= 3 or bool(_STATES_ANSWER.search(reference))
        if not is_certain and (kind == "choice" or _first_key(check).casefold() in reference.casefold()):
            return
    read = f"read {grade.extracted!r:.100}" if grade.answered else "no answer is found in it"
    yield f"its reference answer fails its {kind} check ({read})", is_certain
