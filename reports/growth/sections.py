"""The report's sections on the stopping rule, and on a run that was extended or closed early."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ...engine.wording import count, some
from ...records.saved import SavedRun
from ..document import (
    Block,
    Paragraph,
    Span,
    TableBlock,
    Words,
    figure_columns,
    label_column,
    prose_column,
    word_column,
)
from ..method import Method
from ..section_types import Detail, Form, PacketTable, RunSection
from ..sources import Run
from ..validity.meetings import is_balanced
from .history import History, Stopped, history_of, stopped_of

T = TypeVar("T")

RESIZED = "The size of this run was chosen after results were seen."


def _stopping_blocks(found: Stopped, run: Run, form: Form) -> Iterator[Block]:
    unit = run.saved.kind.unit
    if run.saved.withheld:
        yield Paragraph("Matches are withheld, so what follows is attested: it is the organiser's word.")
    yield Paragraph(_finding(found, run.saved), "lead")
    if found.dropped:
        rows = [[name, f"{found.out_after[name]:,}"] for name in found.dropped]
        yield TableBlock([label_column("Agent"), *figure_columns(f"Out after this many {unit}s")], rows)
        if len(run.saved.plan.stages) > 1:
            yield Paragraph(
                f"That is for the present field. An agent may have played more {unit}s before.", "note"
            )
    if run.saved.root:
        most, deals = count(found.most_matches, "match", "matches"), count(found.most_deals, unit)
        took = f"It took {found.matches:,} of the {most} that all {deals} would need."
        yield Paragraph(took if found.matches < found.most_matches else f"It took all {most}.", "note")


def _finding(found: Stopped, saved: SavedRun) -> Words:
    sure = f"with {100 * found.confidence:g}% confidence"
    if found.settled and found.goal == "ranking":
        return f"Settled: the whole ranking by {found.measure} holds {sure}."
    if found.best is not None:
        rest = "" if found.settled else " The other ranks are not all settled."
        return (
            "Settled: " if found.settled else "",
            Span(found.best, "strong"),
            f" is the best by {found.measure}, {sure}.{rest}",
        )
    playing = some([name for name in saved.plan.spec.contestants if name not in found.out_after])
    if saved.plan.stages[-1].closing:
        more = " To go on, run its spec again with --extend."
    else:
        more = " To go on, raise the number of deals or questions, and give --extend." if saved.root else ""
    return f"Not settled. Still in play: {playing}.{more}"


def _history_blocks(found: History, run: Run, form: Form) -> Iterator[Block]:
    saved, unit = run.saved, run.saved.kind.unit
    yield Paragraph(RESIZED, "lead")
    rows: list[list[Words]] = []
    for number, stage in enumerate(found.stages, 1):
        deals = f"{stage.closed.deals:,} of {stage.deals:,}" if stage.closed else f"{stage.deals:,}"
        root = Span(stage.root[:12], "code") if stage.root else "unfinished"
        rows.append(
            [str(number), stage.time[:10], deals, f"{stage.matches:,}", root, some(stage.agents) or "-"]
        )
    columns = [label_column("Stage"), word_column("Begun"), *figure_columns("Deals", "Matches")]
    yield TableBlock([*columns, word_column("Root"), prose_column("Agents added")], rows)
    for number, stage in enumerate(found.stages, 1):
        if stage.withdrawn:
            yield Paragraph(f"Stage {number} withdrew newcomers that had no result: {some(stage.withdrawn)}.")
        if stage.best is not None and number < len(found.stages):
            yield Paragraph(
                f"Among the contestants of stage {number}, the stopping rule found {stage.best} the best."
            )
        if number > 1 and stage.holdout_use is not None:
            yield Paragraph(f"Stage {number} is use {stage.holdout_use} of the holdout.")
        if closed := stage.closed:
            aside = f" Of those, {closed.set_aside:,} had been finished, and were set aside."
            yield Paragraph(
                f"Stage {number} was closed after {count(closed.deals, 'deal')}, which called off "
                f"{count(closed.called_off, 'match', 'matches')}.{aside if closed.set_aside else ''} "
                f"The reason: {form.quoted(saved, 'notes', str(closed.reason), 'the reason for closing')}"
            )
    if saved.plan.spec.stopping is None:
        yield Paragraph(
            "The intervals assume a size that was fixed beforehand. If the run was extended or closed because of "
            "how the results stood, they are too narrow. A plan with [stopping] allows for that.",
            "note",
        )
        if saved.kind.graded and found.stages[-1].closed:
            yield Paragraph(
                f"The {unit}s were asked in their file's order, so the rest may be harder or easier.", "note"
            )
    if not is_balanced(saved):
        yield Paragraph(
            "Newcomers met another mix of rivals than the others did. Ratings allow for that, and means do not.",
            "note",
        )


def _section(
    name: str, compute: Callable[[SavedRun], T | None], blocks: Callable[[T, Run, Form], Iterator[Block]]
) -> RunSection[T]:
    """Both follow from the plan and its history, so a packet recomputes them even if it withholds every match."""

    def published(saved: SavedRun, method: Method) -> T | None:
        return compute(saved)

    def applies(saved: SavedRun) -> bool:
        return compute(saved) is not None

    table = PacketTable(name, published, applies, over_matches=False)
    return RunSection(
        name, name.capitalize(), lambda run: compute(run.saved), blocks, Detail.BRIEF, name, table=table
    )


STOPPING = _section("stopping", stopped_of, _stopping_blocks)
HISTORY = _section("history", history_of, _history_blocks)
