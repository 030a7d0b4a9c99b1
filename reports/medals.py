"""Several runs together: one table for each game and set of options, and the medals that those give."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engine import InputError
from ..engine.wording import some
from ..records.collections import all_runs
from ..records.origins import Rerun
from ..records.saved import SavedRun
from .across.benchmark_names import joined_labels
from .across.benchmarks import Benchmarks, benchmarks_of, named_exams
from .across.overall import Overall, overall_rating
from .across.play import check_distinct, identity, is_import
from .across.sweep import Sweep, sweeps
from .method import CURRENT, Method
from .questions import task_sets
from .results import NOT_COMPARED, Report
from .standings import standings


@dataclass(frozen=True)
class Medals:
    name: str
    games: int  # that it has a result in
    gold: int
    silver: int
    bronze: int
    too_close: int  # medals whose place the data do not settle


@dataclass(frozen=True)
class MedalTable:
    medals: list[Medals]  # most gold first
    games: list[Report]
    warnings: list[str]
    overall: Overall | None = None  # None unless the runs are of several games, of which any can be rated
    # One for each game that was played under several options.
    sweep: list[Sweep] = field(default_factory=list[Sweep])
    benchmarks: Benchmarks | None = None  # None unless some exam has an accuracy

    def data(self) -> dict[str, Any]:
        """What `report --json` prints of several runs."""
        return asdict(self)


def pools(saved: Sequence[SavedRun], method: Method = CURRENT) -> list[tuple[str | None, list[SavedRun]]]:
    """The runs of each table of standings, with the label of its task set."""
    groups: defaultdict[tuple[str, str], list[SavedRun]] = defaultdict(list)
    for run, tasks in zip(saved, task_sets(saved, method), strict=True):
        options = dict(run.plan.spec.options)
        if method.pooled_if_asked_alike and is_import(run):
            options.pop("answer_limit", None)  # It follows from the longest answer, and cuts none.
        groups[f"{run.plan.spec.game} {sorted(options.items())}", tasks or ""].append(run)
    return [(tasks or None, group) for (_, tasks), group in sorted(groups.items())]


def medal_table(runs: Iterable[str | os.PathLike[str]], *, method: Method = CURRENT) -> MedalTable:
    """Runs under the same rules are pooled. Equal figures share a medal, and playing alone earns none."""
    return medals_of(list(map(SavedRun, all_runs(runs))), method)


def medals_of(saved: list[SavedRun], method: Method = CURRENT, unnamed: Collection[Path] = ()) -> MedalTable:
    """The exams in the folders `unnamed` go by their task sets, and not by their names."""
    _check_independent(saved)
    pooled = pools(saved, method)
    exams = named_exams(pooled, unnamed)
    reports: list[Report] = []
    for place, (tasks, group) in enumerate(pooled):
        labels = [exam.label for exam in exams if exam.table == place and exam.is_named]
        benchmark = joined_labels(labels) or None
        reports.append(replace(standings(group, method=method), task_set=tasks, benchmark=benchmark))
    counts: defaultdict[str, Counter[int | str]] = defaultdict(Counter)
    contests = [report for report in reports if sum(agent.rank is not None for agent in report.agents) > 1]
    unfair = [report for report in reports if _is_unfair(report)]
    contests = [report for report in contests if not _is_unfair(report)]
    for agent in (agent for report in contests for agent in report.agents if agent.rank is not None):
        counts[agent.name].update(["games", agent.rank or 0])
        counts[agent.name]["close"] += agent.rank in (1, 2, 3) and agent.best_rank != agent.worst_rank
    medals = [Medals(name, c["games"], c[1], c[2], c[3], c["close"]) for name, c in counts.items()]
    medals.sort(key=lambda m: (-m.gold, -m.silver, -m.bronze, m.name))
    tables = list(zip(reports, (group for _, group in pooled), strict=True))
    warnings = [*name_clashes(saved), *map(_no_medal, unfair), *_resized(saved)]
    # Nobody chose an import's options: its answer limit follows from its longest answer.
    swept = sweeps([report for report, group in tables if not any(map(is_import, group))])
    overall = overall_rating(tables, contests)
    return MedalTable(medals, reports, warnings, overall, swept, benchmarks_of(exams, reports, saved))


def _resized(saved: list[SavedRun]) -> list[str]:
    numbers = [
        f"run {n}" for n, run in enumerate(saved, 1) if run.plan.was_resized and not run.plan.spec.stopping
    ]
    if not numbers:
        return []
    return [
        f"Extended or closed early, after results were seen, so the intervals may be too narrow: {some(numbers)}."
    ]


def _is_unfair(report: Report) -> bool:
    return report.provisional or any(NOT_COMPARED in agent.flags for agent in report.agents)


def _no_medal(report: Report) -> str:
    why = "timeouts or outages were many" if report.provisional else "not all of its agents can be compared"
    return f"No medal is given for {report.rules}, because {why}."


def _check_independent(saved: list[SavedRun]) -> None:
    """Play that is counted twice would narrow every interval."""
    for run in saved:
        origin = run.plan.record.origin
        if isinstance(origin, Rerun):
            raise InputError(f"{run.path} is a rerun of one match, so it earns no medal. Report it alone.")
        if origin and origin.kind == "readjudication" and run.missing():
            raise InputError(f"some matches of {run.path} diverged, so it earns no medal. Report it alone.")
    check_distinct(saved)


def name_clashes(saved: Sequence[SavedRun]) -> list[str]:
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for agent in (agent for run in saved for agent in run.plan.spec.agents):
        kinds[agent.name].add(identity(agent))
    return [
        f"{name} is not the same agent in every run, but is counted as one."
        for name, found in sorted(kinds.items())
        if len(found) > 1
    ]
