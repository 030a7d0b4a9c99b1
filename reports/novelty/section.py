"""Novelty in a report and in a packet: novelty against focus, and what lies behind each model's score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...engine.wording import some
from ...records.saved import SavedRun
from ..document import Block, Caution, Details, Heading, Paragraph
from ..method import Method
from ..section_types import Detail, Form, PacketTable, RunSection
from ..sources import Run
from . import tables
from .chart import against_focus, is_drawn
from .results import NoveltyReport
from .summary import novelty_reports, novelty_sets

# Longer tables than these are folded away.
_FEW_MODELS, _FEW_PROMPTS = 14, 40


def _compute(run: Run) -> list[NoveltyReport] | None:
    return novelty_reports(run.saved, run.options.judge) or None


def _blocks(reports: list[NoveltyReport], run: Run, form: Form) -> Iterator[Block]:
    with_text = form.release(run.saved).why_kind("tasks") is None
    for report in reports:
        yield Heading(f"By the judge {report.judge}")
        yield from map(Caution, report.warnings)
        yield from _scores(report, form)
        yield Heading("Length", 2)
        yield Paragraph(tables.length(report))
        yield Heading("Prompts", 2)
        yield Paragraph(tables.separation(report))
        if form.detail is Detail.FULL:
            every = tables.prompts(report, only_failing=False, with_text=with_text)
            yield Details("Every prompt", [every], folded=len(report.prompts) > _FEW_PROMPTS)
        elif (failing := tables.prompts(report, only_failing=True, with_text=with_text)).rows:
            yield failing


def _scores(report: NoveltyReport, form: Form) -> Iterator[Block]:
    yield Paragraph(tables.front(report), "lead")
    yield Paragraph(tables.basis(report))
    if form.detail is Detail.FULL:
        if chart := against_focus(report):
            yield chart
        if undrawn := [model.name for model in report.models if not is_drawn(model, report)]:
            why = "half or more of their answers failed or were flagged, or their focus is unknown"
            yield Paragraph(f"Not drawn, since {why}: {some(undrawn, 12)}.")
    yield tables.scores(report)
    many = len(report.models) > _FEW_MODELS
    yield Details("Failed, flagged and unchecked answers", [tables.answers(report)], folded=many)
    yield Details("Word counts and overlaps", [tables.overlaps(report)], folded=many)


def _published(saved: SavedRun, method: Method) -> dict[str, Any] | None:
    """Prompts go by their deals alone, since a packet may withhold the tasks."""
    reports = [
        replace(report, prompts=[replace(prompt, id=None, text=None) for prompt in report.prompts])
        for report in novelty_reports(saved, method=method)
    ]
    return {"novelty": reports} if novelty_sets(saved) else None


def _is_judged(saved: SavedRun) -> bool:
    return bool(novelty_sets(saved))


NOVELTY = RunSection(
    "novelty",
    "Novelty",
    _compute,
    _blocks,
    key="novelty",
    table=PacketTable("novelty", _published, required=_is_judged),
)
