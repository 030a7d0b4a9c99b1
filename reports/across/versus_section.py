"""The paired difference in words and as a table."""

import math
from dataclasses import replace

from ...engine.wording import count
from ..document import (
    Block,
    Caution,
    Chapter,
    Collection,
    Heading,
    Paragraph,
    Span,
    TableBlock,
    Words,
    figure_columns,
    label_column,
)
from ..figures import ABSENT
from ..ratings.paired import LEVEL
from .versus import Difference, Versus, labels

_TITLE = "Paired difference"
_ROWS = {"accuracy": "Accuracy, in %", "placing": "Placing, 0 to 100", "score": "Mean score"}


def with_versus(report: Collection, found: Versus, *, first: bool) -> Collection:
    """It is what was asked for, so it goes where the eye falls: `first` on a page, and last in a terminal."""
    blocks = _blocks(found)
    if summary := report.summary:
        own = [Heading(_TITLE), *blocks]
        rest = [Heading("Medals"), *summary.blocks] if summary.blocks else []
        joined = [*own, *rest] if first else [*summary.blocks, *own]
        return replace(report, summary=replace(summary, blocks=joined))
    (document,) = report.documents
    chapter = Chapter("versus", _TITLE, blocks)
    chapters = [chapter, *document.chapters] if first else [*document.chapters, chapter]
    return replace(report, documents=[replace(document, chapters=chapters)])


def _blocks(found: Versus) -> list[Block]:
    a, b = labels(found.a, found.b)
    scale = 100 if found.measure == "accuracy" else 1
    main = Difference(found.difference, found.low, found.high, found.p)
    rows = [[_ROWS[found.measure], *_cells(main, scale)]]
    # Without partial credit, an exam's score is its accuracy over again.
    if not math.isclose(found.score.difference, scale * found.difference) or found.measure == "placing":
        rows.append(
            ["Unlimited mean score" if found.measure == "score" else _ROWS["score"], *_cells(found.score, 1)]
        )
    places = _places(main, scale)
    basis = (
        f"{a} minus {b}, on the {count(found.clusters, found.unit)} that both played. Their means there are "
        f"{scale * found.a.mean:z,.{places}f} and {scale * found.b.mean:z,.{places}f}. The p-value is two-sided."
    )
    notes = [basis, *found.notes]
    if found.a.name == found.b.name:
        notes.append("Everywhere else in this report, the two count as one agent, since they have one name.")
    columns = [label_column("Measure"), *figure_columns("Difference", "95% interval", "p")]
    return [
        Paragraph(_lead(found, a, b), "lead"),
        *map(Caution, found.warnings),
        TableBlock(columns, rows, notes=notes),
    ]


def _lead(found: Versus, a: str, b: str) -> Words:
    if found.provisional:
        return f"Nothing is settled between {a} and {b}, because timeouts or outages were many."
    if not found.apart:
        return f"The data do not settle whether {a} or {b} has the better {found.measure}."
    ahead, behind = (a, b) if found.difference > 0 else (b, a)
    return Span(ahead, "strong"), f" has a better {found.measure} than {behind}, by more than chance."


def _places(found: Difference, scale: int) -> int:
    """Enough for two digits of the margin, and for no end of the interval to be rounded to zero."""
    ends = [scale * end for end in (found.low, found.high) if end is not None]
    size = (ends[1] - ends[0]) / 2 if ends else abs(scale * found.difference)
    places = max(1, 1 - math.floor(math.log10(size))) if size else 1
    while places < 6 and any(end and not round(end, places) for end in ends):
        places += 1
    return places


def _cells(found: Difference, scale: int) -> list[Words]:
    places = _places(found, scale)

    def signed(value: float) -> str:
        return f"{scale * value:+,.{places}f}" if value else f"{0:.{places}f}"

    interval = (
        ABSENT if found.low is None or found.high is None else f"{signed(found.low)} to {signed(found.high)}"
    )
    return [Span(signed(found.difference), "strong"), interval, _p_value(found.p)]


def _p_value(p: float | None) -> str:
    if p is None:
        return ABSENT
    if p < 0.0001:
        return "<0.0001"
    # Rounding must not take it across the level.
    return f">{LEVEL}" if LEVEL < p < LEVEL + 0.0005 else f"{p:.{4 if p < 0.01 else 3}f}"
