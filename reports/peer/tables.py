"""A peer review's tables and sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...engine.wording import count, some
from ..document import (
    Column,
    Span,
    TableBlock,
    Words,
    figure_columns,
    label_column,
    prose_column,
    word_column,
)
from ..figures import figure, margin, rank_range, tallied, too_close_note
from ..ratings import Rating
from ..ratings.intervals import MIN_CLUSTERS
from .results import Bias, Effect, PeerReview, Reviewer

_PAIRS_SHOWN = 3  # besides those that are flagged
VIEWS = {
    "all": "All reviewers",
    "panel": "Panel",
    "outsiders": "Outsiders",
    "without_self": "No self-votes",
    "normalised": "Normalised",
    "normalised_without_self": "Both",
}
_TEST = [Column("Adjusted p"), word_column("Verdict")]


def _points(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _mean(agent: Rating | None) -> str:
    return "-" if agent is None else figure(agent.rating, agent.low, agent.high, 2)


def _size(effect: Effect) -> str:
    value = effect.value
    return "unknown" if value is None else f"{value:+z.2f}{margin(value, effect.low, effect.high, 2)}"


def _tested(cells: list[str], p: float | None, flagged: bool) -> Sequence[Words]:
    """A row that ends in the columns of `_TEST`. A flagged one stands out whole."""
    if p is None:
        return [*cells, "-", "not tested"]
    cells = [*cells, "<0.001" if p < 0.001 else f"{p:.3f}"]
    return [Span(cell, "bad") for cell in (*cells, "FLAGGED")] if flagged else [*cells, "not flagged"]


def basis(review: PeerReview) -> str:
    outside = sum(each.outside for each in review.reviewers)
    roles = {"panel member": len(review.reviewers) - outside, "outside reviewer": outside}
    who = [count(number, role) for role, number in roles.items() if number]
    scale = f", from {review.scale[0]:g} to {review.scale[-1]:g}" if review.scale else ""
    return (
        f"These are opinions, not outcomes. {' and '.join(who)} scored the answers to "
        f"{count(review.questions, 'question')}{scale}, each by its own criteria."
    )


def ranking(review: PeerReview) -> TableBlock:
    found = review.rankings["all"]
    rows = [[rank_range(a), a.name, _mean(a), f"{a.count:,}"] for a in found.agents]
    notes = [f"No ranking, since {found.why}."] if found.why else []
    if any(agent.low is not None for agent in found.agents):
        notes.append("± is a 95% interval that resamples questions, for these reviewers only.")
    if found.too_close:
        notes.append(too_close_note(found.too_close))
    if review.unanswered:
        missing = some([f"{name} {number:,}" for name, number in review.unanswered.items()])
        notes.append(f"Unanswered questions have no score, so they are left out for everybody: {missing}.")
    columns = [Column("Rank", label=True), label_column("Model"), *figure_columns("Mean score", "Questions")]
    return TableBlock(columns, rows, "Ranking by mean score", notes + found.notes + review.notes)


def _views(review: PeerReview) -> TableBlock:
    views = {key: {a.name: a for a in each.agents} for key, each in review.rankings.items()}
    everyone = views.pop("all")
    shown = {VIEWS[key]: view for key, view in views.items() if view}
    rows = [
        [
            name,
            *(f"{v[name].rating:.2f} #{rank_range(v[name])}" if name in v else "-" for v in shown.values()),
        ]
        for name in everyone
    ]
    notes = [
        "Normalised: every reviewer is moved to the same mean and spread. Both: normalised, and without "
        "self-votes, whose removal alone costs a lenient reviewer."
    ]
    notes += [
        f"{VIEWS[key]}: no ranking, since {review.rankings[key].why}." for key in views if not views[key]
    ]
    columns = [label_column("Model"), *figure_columns(*shown)]
    return TableBlock(columns, rows, "The same scores, counted in other ways", notes if rows else [])


def _kinds(review: PeerReview) -> TableBlock:
    names = [agent.name for agent in review.rankings["all"].agents]
    rows: list[list[str]] = []
    for kind in review.kinds:
        by_name = {agent.name: agent for agent in kind.agents}
        rows.append([kind.name, f"{kind.questions:,}", *(_mean(by_name.get(name)) for name in names)])
    notes: list[str] = []
    if any(kind.questions < MIN_CLUSTERS for kind in review.kinds):
        notes.append(f"A kind with fewer than {MIN_CLUSTERS} questions has no interval, and ranks nobody.")
    columns = [label_column("Kind"), *figure_columns("Questions", *names)]
    return TableBlock(columns, rows, "Mean score by kind of challenge", notes)


def _reasons(effects: list[Effect]) -> list[str]:
    names: dict[tuple[bool, str], list[str]] = {}
    for each in effects:
        if each.why:
            names.setdefault((each.value is None, each.why), []).append(each.name)
    return [
        f"{'Cannot be identified' if unknown else 'Not tested'} for {some(list(dict.fromkeys(who)))}: {why}."
        for (unknown, why), who in names.items()
    ]


def _effects(title: str, columns: list[Column], effects: list[Effect], explained: str) -> TableBlock:
    if all(each.value is None for each in effects):
        return TableBlock([], [], title, _reasons(effects))
    rows = [_tested([each.name, _size(each)], each.p_adjusted, each.flagged) for each in effects]
    return TableBlock([*columns, *_TEST], rows, title, [explained, *_reasons(effects)])


def _pairs(found: Bias) -> TableBlock:
    shown = found.pairs[: sum(pair.flagged for pair in found.pairs) + _PAIRS_SHOWN]
    rows = [
        _tested([p.first.name, p.second.name, _size(p.first), _size(p.second)], p.p_adjusted, p.flagged)
        for p in shown
    ]
    notes: list[str] = []
    if rows:
        notes.append("A flag needs both directions. A shared taste would look the same as collusion.")
    if found.why_no_pairs:
        notes.append(
            f"Cannot be identified: {found.why_no_pairs}. A pair would also distort self-preference."
        )
    if len(shown) < len(found.pairs):
        notes.append(f"These are the strongest of {len(found.pairs):,} pairs; --json has them all.")
    notes += [
        f"Among four, this could also be {' and '.join(pair.or_else)}. Only the scores that the four gave "
        "themselves point to the pair above; an outside reviewer would settle it."
        for pair in shown
        if pair.or_else
    ]
    notes += _reasons([each for pair in shown for each in (pair.first, pair.second)])
    columns = [label_column("A"), label_column("B"), *figure_columns("A adds to B", "B adds to A"), *_TEST]
    return TableBlock(columns, rows, "Pairs that favour each other", notes)


def _bias(found: Bias) -> Iterator[TableBlock]:
    own = _effects(
        "Self-preference",
        [label_column("Reviewer"), Column("Adds to its own")],
        found.self_preference,
        "Points beyond its leniency, its use of the scale, and the quality that the others see.",
    )
    if found.tests:
        corrected = (
            f"Here and below, p is corrected for {count(found.tests, 'test')}. A flag takes p under 0.05 and at "
            f"least {found.least_flagged:.2f} points. No flag is no proof of fairness: read the interval."
        )
        own = replace(own, notes=[*own.notes, corrected])
    yield own
    yield _pairs(found)
    if found.own_questions:
        yield _effects(
            "Advantage on its own questions",
            [label_column("Author"), Column("Advantage")],
            [*found.own_questions, found.own_questions_overall],
            "Its lead in the others' eyes on the questions that it wrote, less its lead on the rest.",
        )


def _reviewers(reviewers: list[Reviewer]) -> TableBlock:
    rows = [
        [
            r.name,
            "outside" if r.outside else "panel",
            _points(r.mean),
            _points(r.spread),
            f"{r.scored:,}",
            tallied(r.unscored) or "none",
        ]
        for r in reviewers
    ]
    notes = [
        f"{r.name} saw the answers to {count(r.batched_questions, 'question')} in up to {r.most_batches} batches."
        for r in reviewers
        if r.batched_questions
    ] or ["No question's answers were split into batches."]
    if any(each.unscored for each in reviewers):
        notes.append("A score that was not given is left out, and never counted as zero.")
    columns = [label_column("Reviewer"), word_column("Role"), *figure_columns("Mean", "Spread", "Scored")]
    return TableBlock([*columns, prose_column("Not scored")], rows, "Reviewers", notes)


def _consistency(reviewers: list[Reviewer]) -> TableBlock:
    rows = [
        [r.name, f"{c.same:,} of {c.answers:,}", _points(c.mean_gap), _points(c.gap_between_answers)]
        for r in reviewers
        if (c := r.consistency)
    ]
    notes: list[str] = []
    if rows:
        notes.append("A reviewer tells answers apart only if the first gap is well below the second.")
    if absent := [each.name for each in reviewers if not each.consistency]:
        notes.append(f"Unknown for {some(absent)}: no answer was scored twice.")
    columns = [
        label_column("Reviewer"),
        *figure_columns("Same score", "Mean gap", "Between different answers"),
    ]
    return TableBlock(columns, rows, "Consistency: the same answer, shown twice", notes)


def details(review: PeerReview) -> list[TableBlock]:
    """All but the ranking and the criteria."""
    tables = [_views(review), _kinds(review), *(_bias(review.bias) if review.bias else ())]
    tables += [_reviewers(review.reviewers), _consistency(review.reviewers)]
    return [table for table in tables if table.rows or table.notes]
