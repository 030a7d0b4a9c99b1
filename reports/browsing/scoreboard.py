"""What the viewer's first screen says of the standings: of a run, or of matches that have no plan."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from ..contents.opening import cautions_of, match_counts
from ..contents.standings import standings_blocks
from ..contents.standings_table import ISSUES, NO_JUDGES, OUTCOME, VIOLATIONS
from ..document import Block, Caution, Column, Counts, Paragraph, TableBlock, Words, label_column
from ..figures import ABSENT, count_cell, figure, places_for
from ..growth.sections import RESIZED
from ..section_types import Detail, Form
from ..sources import Results
from .match_list import Row


@dataclass(frozen=True)
class Scoreboard:
    """The table stands apart, since a small pane has to show it before anything that is said about it."""

    warnings: list[Caution]
    table: TableBlock
    rest: list[Block]
    results: Results | None = None  # from which the whole report follows; None without a plan


def of_results(results: Results) -> Scoreboard:
    report = results.report
    blocks = list(standings_blocks(results, Form(Detail.BRIEF)))
    table = next(block for block in blocks if isinstance(block, TableBlock))
    # What stands above the table only sums it up, so here it yields its place to the notes.
    place = blocks.index(table)
    rest = [*blocks[place + 1 :], *blocks[:place]]
    if any(run.saved.plan.was_resized for run in results.runs):
        rest.insert(0, Paragraph(RESIZED, "note"))
    counts = Counts("Matches", match_counts(report))
    return Scoreboard(cautions_of(report), table, [counts, *rest], results)


def of_rows(rows: list[Row]) -> Scoreboard:
    """Matches without a plan may be any selection, so they are summed up and nobody is ranked."""
    scores: defaultdict[str, list[float]] = defaultdict(list)
    violations, damaged = Counter[str](), Counter[str]()
    for row in rows:
        for seat, name in enumerate(row.seats):
            scores[name] += row.scores[seat : seat + 1] if row.scores else ()
            violations[name] += row.violations[seat] if row.violations else 0
            damaged[name] += row.damage is not None
    means = {name: sum(own) / len(own) for name, own in scores.items() if own}
    places = places_for(means.values())
    cells: list[list[Words]] = []
    for name in sorted(scores):
        outcome = [figure(means.get(name), None, None, places), f"{len(scores[name]):,}"]
        cells.append(
            [ABSENT, name, *outcome, count_cell(violations[name]), ABSENT, count_cell(damaged[name])]
        )
    columns = [Column("Rank", label=True), label_column("Agent"), Column("Score", group=OUTCOME)]
    columns += [Column("Seats", group=OUTCOME, weight="minor"), VIOLATIONS, NO_JUDGES, ISSUES]
    note = Paragraph("Mean scores. Without a run's plan, nobody is ranked.", "note")
    return Scoreboard([], TableBlock(columns, cells), [note])
