"""Build an exam's tasks from the spec and the run's seed, and refuse an exam that could not be played."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from ..engine import Chance, InputError
from ..engine.activity import counted
from ..engine.chance import derive
from ..games import find_game
from ..games.exam import MARKINGS
from ..games.exam.shapes import Task
from ..records.holdouts import Holdout, check_tasks
from ..records.plan import Plan
from ..records.spec import MAX_MATCHES, Spec
from ..records.task_options import BUILT_IN, MATRIX, NOVELTY, TaskOptions, path_of
from ..records.taskfile import stored_tasks
from .scorecard import load_card
from .self_check import check_exam
from .tasks import Built, build_tasks
from .tasks.examples import drawn
from .tasks.summary import LOG
from .tools import check_tools


class Exam(NamedTuple):
    """What an exam's spec comes to under one seed."""

    spec: Spec  # with its number of deals, and the name of a benchmark that was recognised
    tasks: Sequence[Task]
    scorecard: str | None


def build_exam(spec: Spec, seed: bytes, holdout: Holdout | None = None) -> Exam:
    """Raises InputError for all that would stop the run later. A spec without tasks is left as it is."""
    if spec.task_options is None:
        return Exam(spec, (), None)
    options = TaskOptions.model_validate(spec.task_options)
    if holdout and options.tasks == NOVELTY:
        raise InputError("the novelty prompts are public, so no holdout can keep them. Remove the holdout.")
    if holdout and options.tasks != MATRIX:
        check_tasks(holdout, path_of(spec.folder, options.tasks))
    elif holdout and holdout.tasks is not None:
        raise InputError(
            f"the holdout {holdout.name!r} holds out a file, and the matrix is made from the secret alone. "
            "Make one without --tasks."
        )
    tasks, benchmark, is_sample = _built(spec, seed)
    deals = 1 if spec.has_person else len(tasks) * options.repeats
    _check_playable(spec, tasks, deals)
    if is_sample and spec.seed is None and holdout is None:
        LOG.info(
            "  seed     none, so another run draws other questions. To compare runs, give each the same seed."
        )
    named = with_name(spec, benchmark).model_copy(update={"deals": deals})
    return Exam(named, tasks, _card(spec))


def with_name(spec: Spec, name: str | None) -> Spec:
    """An exam's spec with that name, unless it gives its own."""
    if name is None or spec.task_options is None:
        return spec
    return spec.model_copy(update={"task_options": {"name": name} | spec.task_options})


def _check_playable(spec: Spec, tasks: Sequence[Task], deals: int) -> None:
    options = TaskOptions.model_validate(spec.task_options)
    version = find_game(spec.game).version
    for task in counted(tasks, "Checking", "tasks"):
        try:
            MARKINGS[version].validate(task)
        except InputError as error:
            raise InputError(f"{options.tasks}: task {task['id']!r:.100}: {error}") from None
        if spec.stopping and not task.get("checks"):
            raise InputError(
                f"{options.tasks}: task {task['id']!r:.100} has no answer key, and [stopping] compares correct "
                "answers. Exclude such tasks, or leave out [stopping]."
            )
    if not 0 < deals * len(spec.agents) <= MAX_MATCHES:
        raise InputError(
            f"{options.tasks} gives {deals * len(spec.agents):,} matches, and a run holds 1 to {MAX_MATCHES:,}. "
            "Change the sample or the repeats."
        )
    stored_tasks(tasks)  # too many are refused here, before they take up a use of the holdout
    check_tools(tasks)
    if options.tasks not in BUILT_IN:  # The project's tests hold those to the same rules.
        check_exam(tasks, version, options.tasks, _excluded(options))


def further_tasks(plan: Plan, spec: Spec, seed: bytes) -> list[Task]:
    """What an extension adds: from a larger sample, more items or a file that has grown."""
    if spec.task_options is None or plan.spec.task_options is None:
        return []
    known = {task["id"]: task for task in plan.schedule.tasks}
    asks_for_more = any(
        spec.task_options.get(n) != plan.spec.task_options.get(n) for n in ("sample", "items")
    )
    try:
        built = {task["id"]: task for task in _built(spec, seed).tasks}
    except InputError:
        if asks_for_more:
            raise
        return []  # `check_same_exam` warns of it
    if lost := [name for name, task in known.items() if built.get(name) != task]:
        if not asks_for_more:
            return []
        raise InputError(
            f"{spec.task_options['tasks']} no longer gives the task {lost[0]!r:.100} as the run has it, and an "
            "extension can only add. Restore the file, and raise sample or items rather than lower it. "
            "If the file is unchanged, an earlier release read it otherwise, so begin a new run."
        )
    if added := [task for name, task in built.items() if name not in known]:
        if spec.stopping and not _is_same_pool(plan, spec, seed):
            raise InputError(
                f"{spec.task_options['tasks']} has gained questions. [stopping] takes the questions so far for a "
                "fair sample of all, which they no longer are. Restore the file, or begin a new run."
            )
        _check_playable(spec, added, len(built) * spec.task_options["repeats"])
    return added


def _is_same_pool(plan: Plan, spec: Spec, seed: bytes) -> bool:
    """Whether the run's own `sample` and `items` still give just its tasks."""
    planned = plan.spec.task_options or {}
    options = {**(spec.task_options or {}), "sample": planned.get("sample"), "items": planned.get("items")}
    options = {name: value for name, value in options.items() if value is not None}
    again = _built(spec.model_copy(update={"task_options": options}), seed).tasks
    return {task["id"] for task in again} == {task["id"] for task in plan.schedule.tasks}


def check_same_exam(plan: Plan, spec: Spec, seed: bytes) -> None:
    """A run goes on with the tasks that it began with. Say so if their source has changed since."""
    if spec.task_options is None or plan.record.origin is not None:
        return
    if _card(spec) != plan.scorecard:
        raise InputError(
            f"{spec.task_options['scorecard']} is not the scorecard that the run began with. "
            "Restore it, or choose another --out."
        )
    try:
        # An extension's tasks come last, wherever they stand in their file.
        built, kept = (
            {task["id"]: task for task in each} for each in (_built(spec, seed).tasks, plan.schedule.tasks)
        )
        change = None if built == kept else "now gives other tasks"
    except InputError:
        change = "can no longer be read"
    if change:
        logging.getLogger("darkforest").warning(
            "%r %s. The run keeps the tasks that it began with, in its tasks.json. "
            "For new ones, choose another --out.",
            spec.task_options["tasks"],
            change,
        )


def _built(spec: Spec, seed: bytes) -> Built:
    options = TaskOptions.model_validate(spec.task_options)
    built = build_tasks(options, spec.folder, derive(seed, "tasks"), find_game(spec.game).version)
    return built._replace(tasks=_as_asked(spec, _without_excluded(built.tasks, options), seed))


def _as_asked(spec: Spec, tasks: list[Task], seed: bytes) -> list[Task]:
    if spec.has_person and tasks:
        # A person plays one match, so the seed picks its task.
        return [tasks[int.from_bytes(derive(seed, "task")) % len(tasks)]]
    if spec.stopping:
        # Files are often sorted by subject or difficulty, and the test takes the questions so far for a fair sample.
        return drawn(tasks, len(tasks), Chance(derive(seed, "order")), "order")
    return tasks


def _excluded(options: TaskOptions) -> list[str]:
    return [str(each) for each in options.exclude or ()]


def _without_excluded(tasks: list[Task], options: TaskOptions) -> list[Task]:
    """After any sample is drawn, so that leaving a question out brings in no other."""
    excluded = set(_excluded(options))
    unknown = excluded - {task["id"] for task in tasks}
    if unknown and options.sample is None and options.subjects is None:
        raise InputError(
            f"{options.tasks}: exclude names {min(unknown)!r:.100}, and no task has that id. Correct or remove it."
        )
    return [task for task in tasks if task["id"] not in excluded and task.get("of") not in excluded]


def _card(spec: Spec) -> str | None:
    own = (spec.task_options or {}).get("scorecard")
    return load_card(path_of(spec.folder, own)).frozen() if own else None
