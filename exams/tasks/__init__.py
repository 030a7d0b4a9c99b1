"""Turn an exam's options into its tasks: a pure function of the files, the options and the seed."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ...engine import Chance, InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...games.exam import MARKINGS
from ...games.exam.shapes import Task
from ...records.task_options import MATRIX, NOVELTY, VARIANTS, TaskOptions, path_of
from .analogues import novelty_tasks
from .examples import Examples, drawn
from .loading import find_files, load, subject_key
from .summary import benchmark_in, log_summary
from .variants import probes_of, variants_of


class Built(NamedTuple):
    tasks: list[Task]
    benchmark: str | None = None  # the public one whose layout the files have
    is_sample: bool = False  # whether another seed would draw other questions from the files


def build_tasks(options: TaskOptions, folder: Path, seed: bytes, version: int = max(MARKINGS)) -> Built:
    """Each question, followed by its variants, for that version of the exam. Repeats are not listed."""
    if options.tasks == MATRIX:
        return Built(_from_matrix(options, folder, seed))
    if options.tasks == NOVELTY:
        return Built(_sampled(novelty_tasks(), options, Chance(seed), "the novelty prompts"))
    path, chance = path_of(folder, options.tasks), Chance(seed)
    files = find_files(path)
    questions, sheets = load(files.questions, files.by_subject, options, chance, version)
    questions = _of_subjects(questions, options, path)
    log_summary(path, sheets, questions, options.sample)
    given = load(files.examples, files.by_subject, options, chance, version)[0] if options.shots else []
    examples = Examples(questions, given, options.shots, chance, path)
    tasks: list[Task] = []
    asked = _sampled(examples.questions, options, chance, str(path))
    for question in counted(asked, "Preparing", "questions"):
        for task in _with_variants(question, options, chance):
            tasks.append(examples.added_to(task, question) if options.shots else task)
        if options.contamination:
            tasks += probes_of(question, options.contamination)
    if clash := next((id for id, count in Counter(task["id"] for task in tasks).items() if count > 1), None):
        raise InputError(f"{path}: the id {clash!r} is also that of a variant. Take the # out of it.")
    if version < max(MARKINGS):
        _check_playable(tasks, version, path)
    return Built(tasks, benchmark_in(sheets), len(asked) < len(examples.questions))


def _check_playable(tasks: list[Task], version: int, path: Path) -> None:
    for task in tasks:
        try:
            MARKINGS[version].validate(task)
        except InputError:
            raise InputError(
                f"{path}: task {task['id']!r:.100} needs exam@2, because exam@{version} has no math check, no "
                'prelude for a program, and at most 10 options. Set game = "exam".'
            ) from None


def _of_subjects(questions: list[Task], options: TaskOptions, path: Path) -> list[Task]:
    if options.subjects is None:
        return questions
    subjects = {task["subject"] for task in questions} - {""}
    for name in options.subjects:
        if subject_key(name) not in map(subject_key, subjects):
            raise InputError(f"{path}: has no subject {name[:100]!r}. {suggest(name, subjects)[:2000]}")
    wanted = set(map(subject_key, options.subjects))
    return [task for task in questions if subject_key(task["subject"]) in wanted]


def _sampled(questions: list[Task], options: TaskOptions, chance: Chance, source: str) -> list[Task]:
    if options.sample is None:
        return questions
    if options.sample > len(questions):
        raise InputError(
            f"{source}: sample = {options.sample}, but there are {len(questions)} questions to ask. "
            "Lower sample, or remove it to ask them all."
        )
    chosen = {task["id"] for task in drawn(questions, options.sample, chance, "sample")}
    return [task for task in questions if task["id"] in chosen]


def _with_variants(question: Task, options: TaskOptions, chance: Chance) -> list[Task]:
    # A line about confidence would count against a limit on words, and could satisfy a pattern.
    kinds = {check["kind"] for check in question.get("checks", ())}
    if options.confidence and kinds and kinds.isdisjoint({"constraints", "pattern"}):
        question = {**question, "confidence": True}
    return (
        [question] if "variant" in question else [question, *variants_of(question, options.variants, chance)]
    )


def _from_matrix(options: TaskOptions, folder: Path, seed: bytes) -> list[Task]:
    from ..matrix import matrix_tasks
    from ..scorecard import load_card

    made = matrix_tasks(
        seed,
        profile=options.profile,
        items=options.items,
        subjects=options.subjects,
        variants=[name for name in options.variants if name not in VARIANTS],
        card=load_card(path_of(folder, options.scorecard) if options.scorecard else None),
    )
    chance = Chance(seed)
    asked = {
        task["id"] for task in _sampled([t for t in made if "of" not in t], options, chance, "the matrix")
    }
    kept = [task for task in made if task.get("of", task["id"]) in asked]
    return [task for question in kept for task in _with_variants(question, options, chance)]
