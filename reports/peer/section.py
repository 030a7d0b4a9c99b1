"""The peer review in a report and in a packet. In brief, it is the ranking alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...judges.peer import is_reviewer
from ...records.saved import SavedRun
from ..charts.intervals import Estimate, draw_intervals
from ..charts.style import PURPLE, axis_label, height_for
from ..document import (
    Block,
    Bullets,
    Caution,
    Chart,
    Command,
    Example,
    Heading,
    Paragraph,
    Quote,
    Span,
    Words,
    text_of,
)
from ..method import Method
from ..section_types import Detail, Form, PacketTable, RunSection
from ..sources import Run
from . import tables
from .report import peer_reviews
from .results import Criterion, PeerReview, Reviewer

_USUAL_NAME = "peer"  # of a panel that was not given one
_NO_CRITERIA = {
    "failed": "It stated no criteria that could be read.",
    "withheld": "Its criteria are withheld.",
    "not asked": "It has not been asked yet.",
}


def _compute(run: Run) -> list[PeerReview] | None:
    return peer_reviews(run.saved, run.options.judge) or None


def _blocks(reviews: list[PeerReview], run: Run, form: Form) -> Iterator[Block]:
    for review in reviews:
        if len(reviews) > 1 or review.name != _USUAL_NAME:
            yield Heading(f"By the panel {review.name}")
        yield from map(Caution, review.warnings)
        yield Paragraph(tables.basis(review), "lead")
        yield tables.ranking(review)
        if form.detail > Detail.BRIEF:
            yield from _chart(review)
            yield from tables.details(review)
            yield Heading("Each reviewer's criteria, in its own words")
            yield from (Example(list(_criteria(reviewer, run, form))) for reviewer in review.reviewers)
    if form.detail is Detail.BRIEF:
        yield Paragraph("For the reviewers' criteria and biases:")
        yield Command(f"darkforest report {form.run_name}")


def _criteria(reviewer: Reviewer, run: Run, form: Form) -> Iterator[Block]:
    def entry(criterion: Criterion) -> Words:
        name = Span(criterion.name, "strong")
        return (name, f": {criterion.description}") if criterion.description else name

    role = Span(" (outside)" if reviewer.outside else "", "faint")
    yield Heading((f"Criteria of {reviewer.name}", role), 2)
    entries = [entry(each) for each in reviewer.criteria]
    said = "\n".join([*map(text_of, entries), reviewer.rationale or ""]).strip()
    if said and (
        why := form.release(run.saved).why_text("rubrics", said, f"the criteria of {reviewer.name}")
    ):
        yield Paragraph(f"They are withheld: {why}.", "note")
        return
    if entries:
        yield Bullets(entries)
    if reviewer.rationale:
        yield Quote(f"Why: {reviewer.rationale}")
    if reviewer.criteria_status in _NO_CRITERIA:
        yield Paragraph(_NO_CRITERIA[reviewer.criteria_status], "note")


def _chart(review: PeerReview) -> Iterator[Chart]:
    names = [agent.name for agent in review.rankings["all"].agents]
    views = [key for key in ("all", "without_self", "outsiders") if review.rankings[key].agents]

    def draw(figure: Any) -> None:
        panels = figure.subplots(1, len(views), sharex=True, squeeze=False)[0]
        for key, axes in zip(views, panels, strict=True):
            found = {a.name: Estimate(a.name, a.rating, a.low, a.high) for a in review.rankings[key].agents}
            draw_intervals(axes, [found.get(name) for name in names], tables.VIEWS[key], PURPLE)
            axes.set_yticks(range(len(names)), [axis_label(name) if key == "all" else "" for name in names])

    if names:
        description = "Each model's mean score in peer review, with 95% intervals"
        caption = "Mean scores. Bars are 95% intervals; a hollow point has none."
        yield Chart(description, height_for(len(names)), draw, caption)


def _published(saved: SavedRun, method: Method) -> dict[str, Any] | None:
    """It leaves out the reviewers' words, which the packet may withhold."""
    wordless: dict[str, Any] = {"criteria_status": None, "criteria": [], "rationale": None}
    found = [
        replace(review, reviewers=[replace(each, **wordless) for each in review.reviewers])
        for review in peer_reviews(saved, method=method)
    ]
    return {"peer_reviews": found} if found else None


def _is_reviewed(saved: SavedRun) -> bool:
    return any(is_reviewer(each.info) for each in saved.judgment_sets())


PEER_REVIEW = RunSection(
    "peer-review",
    "Peer review",
    _compute,
    _blocks,
    Detail.BRIEF,
    key="peer_reviews",
    table=PacketTable("peer-review", _published, required=_is_reviewed),
)
