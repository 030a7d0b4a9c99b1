"""What the sections are made from: a table of standings for each set of rules, and the runs behind it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ..providers.answering_model import model_name
from ..records.saved import SavedRun
from .agreement import Comparison, compare
from .exam_results import AgentExam
from .receipts import Omission, Receipt, receipt_and_omissions
from .results import AgentResult, Report

_T = TypeVar("_T")


@dataclass(frozen=True)
class Options:
    """What was asked for. These are the flags of `report` that change what is computed."""

    judge: str | None = None  # if only one is to be shown
    scorecard: bool = False
    scorecard_file: Path | None = None
    unanswered: bool = False


@dataclass
class Run:
    saved: SavedRun
    options: Options = field(default_factory=Options)
    number: int = 0  # from 1, if it is one of several
    # What each section computed, by its name, so that one command can write several outputs from it.
    computed: dict[str, object] = field(default_factory=dict[str, object])

    @classmethod
    def at(cls, path: str | os.PathLike[str], options: Options) -> "Run":
        saved = SavedRun(path)
        if options.judge:
            options = replace(options, judge=saved.judge_called(options.judge))
        return cls(saved, options)

    @property
    def label(self) -> str:
        return f"run {self.number}" if self.number else ""

    @cached_property
    def _receipt_and_omissions(self) -> tuple[Receipt, list[Omission]]:
        return receipt_and_omissions(self.saved.path)

    @property
    def receipt(self) -> Receipt:
        return self._receipt_and_omissions[0]

    @property
    def omissions(self) -> list[Omission]:
        return self._receipt_and_omissions[1]

    @cached_property
    def comparison(self) -> Comparison | None:
        if not self.saved.judgment_sets():
            return None
        judge = self.options.judge
        return compare(self.saved.path, None if judge is None else [judge])


@dataclass(frozen=True)
class Results:
    report: Report
    runs: list[Run]


def without_paths(results: Results) -> Results:
    """Removes where a run lies on disk, and where a server keeps its model, from the names that hold them."""
    report, runs = results.report, results.runs
    models = {name for run in runs for agent in run.receipt.agents for name in agent.answered}

    def judge(name: str) -> str:
        """Pooled judges that share a name, but not a configuration, are told apart by their runs."""
        for run in runs:
            if run.label and name.endswith(place := f" ({run.saved.path})"):
                return f"{name.removesuffix(place)} ({run.label})"
        return name

    def warning(text: str) -> str:
        for name in sorted(models, key=lambda name: (-len(name), name)):
            text = text.replace(name, model_name(name))
        for name in report.judges:
            text = text.replace(name, judge(name))
        return text

    def renamed(by_judge: Mapping[str, _T]) -> dict[str, _T]:
        return {judge(name): each for name, each in by_judge.items()}

    def exam(own: AgentExam) -> AgentExam:
        toxicity = None if own.toxicity is None else renamed(own.toxicity)
        return replace(own, toxicity=toxicity, failed_but_favoured=renamed(own.failed_but_favoured))

    def agent(own: AgentResult) -> AgentResult:
        return replace(own, assessments=renamed(own.assessments), exam=exam(own.exam) if own.exam else None)

    public = replace(
        report,
        agents=[agent(each) for each in report.agents],
        judges=[judge(name) for name in report.judges],
        measures=renamed(report.measures),
        judged=renamed(report.judged),
        warnings=[warning(text) for text in report.warnings],
    )
    return Results(public, runs)
