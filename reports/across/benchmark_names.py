"""What an exam is called. A name is only a label: what is pooled or compared never depends on it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...exams.tasks.layouts import LAYOUTS
from ...exams.tasks.summary import TITLES
from ...records.origins import Import
from ...records.saved import SavedRun
from ...records.task_options import MATRIX, NOVELTY
from ...replays.commitments import WITHHELD

Task = Mapping[str, Any]

_MOST = 4  # names in one label
_TOOLS = {"inspect": "Inspect", "lm-eval": "lm-eval"}  # whose ids begin with the name of their task
BUILT_IN = {MATRIX: "Task matrix", NOVELTY: "Novelty prompts"}
_TITLES = {
    **TITLES,
    **{format: layout.title for format, layout in LAYOUTS.items()},
    "truthfulqa": "TruthfulQA",  # another tool's task of that name need not be MC1
    "truthfulqa-mc1": "TruthfulQA (MC1)",
    "arc-easy": "ARC-Easy",
    "arc-challenge": "ARC-Challenge",
    "gpqa-diamond": "GPQA Diamond",
}
# lm-eval has a task for each subject of these two. Its other ways of asking them stay apart.
_OF_A_SUBJECT = re.compile(
    r"(mmlu_pro|mmlu)_(?!.*(?:flan|cot|shot|generative|continuation|llama|redux|prox|plus))[a-z_]+"
)


def source_of(run: SavedRun) -> str | None:
    """The tool or format that an exam's answers were imported from."""
    origin = run.plan.record.origin
    return _TOOLS.get(origin.format, origin.format) if isinstance(origin, Import) else None


def benchmark_of(run: SavedRun, task: Task) -> str | None:
    """The name that the run's plan gives, or else the one that the task's id or its import's format shows."""
    if name := _planned(run):
        return name
    origin, (first, slash, rest) = run.plan.record.origin, str(task.get("id", "")).partition("/")
    if not isinstance(origin, Import):
        return "HumanEval" if slash and first == "HumanEval" else None
    if origin.format not in _TOOLS:
        return _TITLES.get(origin.format)
    # Inspect names a task that comes from a package as PACKAGE/TASK.
    if first.startswith("inspect_") or task.get("subject") == f"{first}/{rest.partition('/')[0]}":
        first = rest.partition("/")[0]
    if origin.format == "lm-eval" and (whole := _OF_A_SUBJECT.fullmatch(first)):
        first = whole[1]
    return _TITLES.get(first.lower().replace("_", "-"), first)


def _planned(run: SavedRun) -> str | None:
    options = run.plan.spec.task_options or {}
    name = options.get("name")
    return name if isinstance(name, str) and name != WITHHELD else None


def benchmarks_in(run: SavedRun) -> dict[str | None, list[Task]]:
    """An exam's questions as written, by benchmark. Only an import can hold several benchmarks."""
    found: defaultdict[str | None, list[Task]] = defaultdict(list)
    tasks = [task for task in run.plan.schedule.tasks if "variant" not in task]
    for task in tasks:
        found[benchmark_of(run, task)].append(task)
    if len(found) == 1 or (found and source_of(run)):
        return dict(found)
    return {_planned(run): tasks}


def joined_labels(labels: Sequence[str]) -> str:
    """For a table of standings that spans several benchmarks. A label may hold commas."""
    shown = labels if len(labels) <= _MOST else [*labels[: _MOST - 1], f"{len(labels) - _MOST + 1:,} more"]
    return " + ".join(shown)


def name_of(run: SavedRun) -> str | None:
    """What a run that is reported alone is called. A game has no such name."""
    names = benchmarks_in(run) if run.kind.graded else {}
    return joined_labels([name for name in names if name]) or None
