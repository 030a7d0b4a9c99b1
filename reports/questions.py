"""Which question a match is about, and which runs asked the same ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..engine import Header
from ..games.episodes import task_is_episode
from ..games.exam import LETTERS
from ..records.origins import Import
from ..records.saved import SavedRun
from ..replays import commitments
from .method import CURRENT, Method


def cluster_of(run: SavedRun, header: Header, pooled: bool = False, method: Method = CURRENT) -> str:
    """What shares its luck: a deal, by its seed so that it is the same in two runs; or an exam's question.

    An import has one deal for each question, and ids that may mean something else in another import. So where
    runs are `pooled`, its questions go by their content. An episode always does, since an import's seed is random.
    """
    if header.task and "episode" in header.task and task_is_episode(header.game):
        return str(header.task["episode"])[:16]
    if header.task and run.kind.graded and run.plan.spec.task_options:
        return str(header.task.get("of", header.task.get("id")))
    if header.task and run.kind.graded and pooled:
        return content_of(header.task)[:16]
    if header.task and run.kind.graded and "of" in header.task:
        return str(header.task["of"])  # the epochs of an imported question
    if method.imports_by_number and run.kind.graded and isinstance(run.plan.record.origin, Import):
        return f"deal {header.deal}"  # so that every import of one file gets the same intervals
    return header.seed[:8].hex()


def variant_of(header: Header) -> str | None:
    return str(header.task["variant"]) if header.task and "variant" in header.task else None


def task_sets(runs: Sequence[SavedRun], method: Method = CURRENT) -> list[str | None]:
    """For each run, a label for its questions, if the runs differ in them. Such exams are never pooled."""
    keys = [_questions(run, method) for run in runs]
    distinct = list(dict.fromkeys(key for key in keys if key is not None))
    return [f"task set {distinct.index(key) + 1}" if key and len(distinct) > 1 else None for key in keys]


def _questions(run: SavedRun, method: Method) -> str | None:
    """The same whatever order a seed gave the options, and whichever variants were added."""
    tasks = [task for task in run.plan.schedule.tasks if "variant" not in task]
    origin = run.plan.record.origin

    def put(task: Mapping[str, Any]) -> tuple[object, ...]:
        source = origin.format if isinstance(origin, Import) else None  # each tool has its own prompts
        return content_of(task), *((source, ways_of_asking(task)) if method.pooled_if_asked_alike else ())

    if run.plan.spec.task_options:
        asked = sorted(str((task.get("id"), put(task))) for task in tasks)
    elif run.kind.graded:
        asked = sorted(str(put(task)) for task in tasks)  # An import's ids are often only its row numbers.
    else:
        return None
    return commitments.digest(asked) if asked else run.plan.record.tasks


def ways_of_asking(task: Mapping[str, Any]) -> tuple[str, int, bool]:
    """What a model is shown besides the question: the system prompt, how many examples, a request for confidence."""
    return task.get("system", ""), len(task.get("shots", ())), bool(task.get("confidence"))


def question_of(task: Mapping[str, Any]) -> str:
    """As `content_of`, but the same whether or not a key spells out that it allows no tolerance."""
    checks = [
        {key: value for key, value in check.items() if (key, value) != ("tolerance", "0")}
        for check in task.get("checks", ())
    ]
    return content_of({**task, "checks": checks})


def content_of(task: Mapping[str, Any]) -> str:
    """A digest of a question and its answer key. A choice's key is the text of the right option."""
    options: list[str] = task.get("options", [])
    texts = dict(zip(LETTERS, options, strict=False))
    checks = [
        {**check, "answer": texts.get(check["answer"], check["answer"])}
        if check["kind"] == "choice"
        else check
        for check in task.get("checks", ())
    ]
    return commitments.digest([task.get("turns"), sorted(options), checks])
