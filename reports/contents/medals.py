"""The medal table of several runs, and what else those runs say together."""

from ...engine.wording import count
from ..across.overall_section import overall_blocks
from ..across.sweep_section import sweep_blocks
from ..document import Block, Caution, Chapter, Paragraph, TableBlock, figure_columns, label_column
from ..figures import count_cell
from ..medals import MedalTable


def medal_chapter(found: MedalTable, runs: int) -> Chapter:
    pooling = "Runs under the same rules are pooled, and agents are matched by name."
    basis = f"Medals over {count(len(found.games), 'game')}, from {count(runs, 'run')}. {pooling}"
    blocks: list[Block] = [Paragraph(basis, "note"), *map(Caution, found.warnings)]
    if found.benchmarks and not found.medals:
        blocks = list(map(Caution, found.warnings))  # The table of benchmarks has said all that there is.
    elif found.medals:
        columns = figure_columns("Games", "Gold", "Silver", "Bronze", "Of those, too close to call")
        rows = [
            [each.name, *map(count_cell, (each.games, each.gold, each.silver, each.bronze, each.too_close))]
            for each in found.medals
        ]
        notes = ["Medals rest on outcomes alone. Equal figures share one."]
        blocks.append(TableBlock([label_column("Agent"), *columns], rows, notes=notes))
    else:
        blocks.append(
            Paragraph("No medal is given, since no game has two agents with an outcome that can be compared.")
        )
    if found.overall:
        blocks += overall_blocks(found.overall)
    for sweep in found.sweep:
        blocks += sweep_blocks(sweep)
    return Chapter("medals", "Medal table" if found.medals or not found.benchmarks else "Across runs", blocks)
