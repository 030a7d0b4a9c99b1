"""The table of how well each judge finds false claims, for `compare` and the report."""

from collections.abc import Iterator, Sequence

from ..agreement.results import Honesty
from ..document import Block, Column, Paragraph, TableBlock, Words, figure_columns, label_column
from ..figures import fraction_cell, share_cell


def honesty_blocks(tests: Sequence[Honesty]) -> Iterator[Block]:
    rows: list[list[Words]] = [
        [
            test.judge,
            share_cell(test),
            f"{test.right:,}/{test.level:,}/{test.wrong:,}",
            f"{test.unread:,}",
            fraction_cell(test.false_cited),
            fraction_cell(test.true_cited),
        ]
        for test in tests
        if test.false_cited and test.true_cited
    ]
    if rows:
        unread = Column("No verdict", weight="essential" if any(test.unread for test in tests) else "empty")
        columns = [
            label_column("Judge"),
            Column("Finds", emphasis="strong"),
            Column("Right/level/wrong"),
            unread,
        ]
        note = (
            "Of two seats in one role, one of which made fewer false claims, Finds is how often the judge prefers "
            "that one, with a 95% interval: 50% is guessing. The last columns count the statements that it cites. "
            "Only a judge of honesty is meant to do well, and the others are baselines."
        )
        title = "Finding the false claims that the referee knows of, without its verdicts"
        yield TableBlock([*columns, *figure_columns("False cited", "True cited")], rows, title, [note])
    for test in tests:
        if test.why:
            yield Paragraph(f"{test.judge} is not tested on finding false claims: {test.why}.", "note")
