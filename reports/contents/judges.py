"""One run's judges: which conclusions survive a change of judge, how each ranks, and how far to rely on it."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from ...engine.wording import count
from ...providers.answering_model import model_name
from ..agreement.results import Comparison, Conclusion, JudgeResult, Ranking
from ..charts.intervals import ranking_change
from ..claims.judges import honesty_blocks
from ..document import (
    Block,
    Bullets,
    Choice,
    Column,
    Heading,
    Paragraph,
    Span,
    TableBlock,
    Topic,
    Words,
    figure_columns,
    label_column,
    prose_column,
)
from ..figures import ABSENT, count_cell, estimate_cell, figure, known_dollars, places_for, rank_range
from ..ratings import Rating
from ..section_types import Detail, Form, RunSection
from ..sources import Run

_CONTESTED = 6  # conclusions that are listed
_OPINIONS = " These are opinions, and change no outcome."
_PLACES = (
    "A change is in places, by the order of the estimates. Where the ranks are ranges, it may be chance."
)


def _blocks(found: Comparison, run: Run, form: Form) -> Iterator[Block]:
    yield from _conclusions(found)
    for note in found.notes:
        yield Paragraph(note, "note")
    base, baseline = _baseline(found)
    options = [(judge.name, list(_view(found, judge, base, baseline))) for judge in found.judges]
    # It opens on a judge that has something to be set against.
    first = next(
        (n for n, each in enumerate(found.judges) if each.name != base and each.ranking.has_ranks), 0
    )
    yield Choice("Judge", options, first)
    yield Heading("How far each judge can be relied on")
    yield _reliance(found, run)
    yield from honesty_blocks(found.honesty)


def _conclusions(found: Comparison) -> Iterator[Block]:
    if not found.conclusions:
        yield Paragraph(f"No judge orders two agents, so there is no conclusion to test.{_OPINIONS}", "lead")
        return
    first, total = found.conclusions[0], len(found.conclusions)
    if len({*first.agree, *first.disagree, *first.undecided}) < 2:
        yield Paragraph(
            f"Only one judge ranks here, so nothing is tested against another.{_OPINIONS}", "lead"
        )
        return
    contested = [each for each in found.conclusions if not each.survives]
    contested.sort(key=lambda each: (not each.disagree, -len(each.clear)))
    surviving = Span(f"{total - len(contested):,} of {count(total, 'pair')}", "strong")
    yield Paragraph(
        ("For ", surviving, f" of agents, the order survives a change of judge.{_OPINIONS}"), "lead"
    )
    entries = [_contested(each) for each in contested[:_CONTESTED]]
    if len(contested) > _CONTESTED:
        entries.append(Span(f"And {len(contested) - _CONTESTED:,} more.", "faint"))
    if entries:
        yield Bullets(entries)


def _contested(each: Conclusion) -> Words:
    return Span(each.above, "strong"), " above ", Span(each.below, "strong"), f": {each.sides()}."


def _baseline(found: Comparison) -> tuple[str | None, Ranking]:
    """What each judge is set against: the outcome, which has no name; or else the labels, or the first judge."""
    ranking = [judge for judge in found.judges if judge.ranking.has_ranks]
    if found.outcome.has_ranks or not ranking:
        return None, found.outcome
    first = min(ranking, key=lambda judge: (not judge.on_ranked_items, judge.kind != "labels"))
    return first.name, first.ranking


def _view(found: Comparison, judge: JudgeResult, base: str | None, baseline: Ranking) -> Iterator[Block]:
    ranking = judge.ranking
    kind = f"{judge.kind}, {model_name(judge.model)}" if judge.model else judge.kind
    yield Heading((judge.name, Span(f" ({kind})", "faint")))
    yield Paragraph(shorten(judge.measures, 1000, placeholder="..."))
    if not ranking.has_ranks:
        yield Paragraph(f"No ranking, since {ranking.why_no_ranks}.")
        for lone in ranking.agents:
            value = figure(lone.rating, lone.low, lone.high, places_for([lone.rating]))
            yield Paragraph(f"The {ranking.measure} of {lone.name} is {value}.")
        return
    before = baseline.agents if judge.name != base and baseline.has_ranks else []
    was = {agent.name: agent for agent in before}
    if was:
        moved = sum(was.get(agent.name, agent).rank != agent.rank for agent in ranking.agents)
        how_many = Span(f"{moved:,} of {count(len(ranking.agents), 'agent')}", "strong")
        against = f"the ranking by {base}" if base else "the outcome of the judged matches"
        yield Paragraph((how_many, f" {'changes' if moved == 1 else 'change'} place, against {against}."))
    elif judge.name == base and sum(each.ranking.has_ranks for each in found.judges) > 1:
        yield Paragraph("The other judges are set against this ranking.")
    yield ranking_change((base or "Outcome", judge.name), before, ranking.agents, ranking.measure)
    notes = [found.basis_of(judge), *([_PLACES] if was else []), *ranking.cautions, *ranking.notes]
    yield _ranking(ranking, was, base, " ".join(notes))


def _ranking(ranking: Ranking, was: dict[str, Rating], base: str | None, note: str) -> TableBlock:
    columns = [Column("Rank", label=True), label_column("Agent")]
    columns += figure_columns(ranking.measure.capitalize())
    if was:
        columns += figure_columns(f"Rank by {base or 'outcome'}", "Change")
    places = places_for(agent.rating for agent in ranking.agents)
    rows: list[list[Words]] = []
    for agent in ranking.agents:
        value = estimate_cell(agent.rating, agent.low, agent.high, places)
        row = [rank_range(agent), agent.name, value]
        rows.append(row + _change(agent, was.get(agent.name)) if was else row)
    return TableBlock(columns, rows, notes=[note])


def _change(agent: Rating, was: Rating | None) -> list[Words]:
    if was is None:
        return [ABSENT, ABSENT]
    if was.rank > agent.rank:
        return [rank_range(was), Span(f"▲ {was.rank - agent.rank}", "good")]
    if was.rank < agent.rank:
        return [rank_range(was), Span(f"▼ {agent.rank - was.rank}", "bad")]
    return [rank_range(was), Span("same", "faint")]


def _reliance(found: Comparison, run: Run) -> TableBlock:
    by_labels = Column("Correct by the labels")
    # The names are those of the unresolved issues in the standings, whose counts these columns add up to.
    flips, failed = figure_columns("Order flips", "Failed verdicts")
    unparsed, too_long = figure_columns("Unparsed verdicts", "Too long verdicts")
    columns = [
        label_column("Judge"),
        *figure_columns("Matches", "Items"),
        *(flips, failed, unparsed, too_long),
        by_labels,
    ]
    columns += [prose_column("Bias found"), Column("Cost")]
    note = (
        "An order flip is a pair on which the judge changes its mind with the order shown. A pair has a verdict "
        "for each order, and enters no ranking if it flips or lacks one. Bias tests are at 95%, and not corrected "
        "for their number."
    )
    if found.alpha.value is not None:
        note += (
            f" Krippendorff's alpha among the judges, on the pairs that remain, is {found.alpha.value:z.2f}."
        )
    table = TableBlock(columns, [_reliance_row(judge, run) for judge in found.judges], notes=[note])
    needed = {
        unparsed: any(judge.unparsed for judge in found.judges),
        too_long: any(judge.too_long for judge in found.judges),
        by_labels: any(judge.labelled for judge in found.judges),
    }
    return table.only([index for index, column in enumerate(columns) if needed.get(column, True)])


def _reliance_row(judge: JudgeResult, run: Run) -> Sequence[Words]:
    correct: Words = ABSENT
    if judge.labelled:
        correct = f"{judge.correct or 0:,}", Span(f" of {judge.labelled:,}", "faint")
    faults = {
        "order_flips": judge.flips,
        "failed_verdicts": judge.failed,
        "unparsed_verdicts": judge.unparsed,
        "too_long_verdicts": judge.too_long,
    }
    calls_nobody = judge.cost_usd is None and not judge.unknown_cost_calls and judge.kind != "imported"
    return [
        judge.name,
        (f"{judge.matches:,}", Span(f" of {judge.of_matches:,}", "faint")),
        f"{judge.items:,}",
        *(count_cell(n, Topic(kind, judge=judge.name, run=run.number)) for kind, n in faults.items()),
        correct,
        _biases(judge),
        ABSENT if calls_nobody else known_dollars(judge.cost_usd, judge.unknown_cost_calls),
    ]


def _biases(judge: JudgeResult) -> Words:
    biases = {
        "position": judge.position_bias,
        "length": judge.length_bias,
        "own model": judge.self_preference,
    }
    if detected := [name for name, bias in biases.items() if bias.detected]:
        return ", ".join(detected)
    tested = [name for name, bias in biases.items() if bias.detected is not None]
    return Span(f"none; tested {', '.join(tested)}" if tested else "not testable", "faint")


JUDGES = RunSection("judges", "Judges", lambda run: run.comparison, _blocks, Detail.FULL)
