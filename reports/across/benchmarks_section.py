"""The table of models by benchmark. Its notes state facts and give no advice, since it is meant for a paper."""

from collections.abc import Iterator, Sequence

from ..document import Chapter, Column, Group, Span, TableBlock, Words, label_column
from ..figures import ABSENT, margin
from ..ratings.intervals import MIN_CLUSTERS
from .benchmarks import BenchmarkColumn, BenchmarkResult, Benchmarks

_TITLE = "Accuracy (%) by benchmark, with 95% intervals (±) over n questions"
_LEADS, _APART = "*", "†"


def benchmarks_chapter(found: Benchmarks, clashes: Sequence[str]) -> Chapter:
    """`clashes` are the sentences about names that stand for several agents."""
    columns = [Column(_heading(each), group=Group(each.benchmark)) for each in found.columns]
    rows = [[model, *(_cell(each, model) for each in found.columns)] for model in found.models]
    notes = [*_key(found), *found.notes, *(note for each in found.columns for note in each.notes), *clashes]
    table = TableBlock([label_column("Model"), *columns], rows, _TITLE, notes)
    return Chapter("benchmarks", "Benchmarks", [table])


def _size(column: BenchmarkColumn) -> int:
    """The number of questions behind the figures that can be compared."""
    return max((each.questions for each in column.results if each.comparable), default=column.questions)


def _heading(column: BenchmarkColumn) -> str:
    return ", ".join(filter(None, (column.setting, f"n = {_size(column):,}")))


def _cell(column: BenchmarkColumn, model: str) -> Words:
    result = next((each for each in column.results if each.name == model), None)
    if result is None:
        return Span(ABSENT, "faint")
    value = Span(f"{100 * result.accuracy:.1f}", "strong" if result.leads else None)
    own = "" if result.comparable else f" (n = {result.questions:,}){_APART}"
    return value, _LEADS if result.leads else "", Span(_margin(result), "faint"), own


def _margin(result: BenchmarkResult) -> str:
    low, high = (None if end is None else 100 * end for end in (result.low, result.high))
    return margin(100 * result.accuracy, low, high, 1)


def _key(found: Benchmarks) -> Iterator[str]:
    results = [result for column in found.columns for result in column.results]
    dash = ", and a dash means no result" if len(results) < len(found.models) * len(found.columns) else ""
    yield f"Figures are comparable only within a column{dash}. A reply without an answer counts as wrong."
    if any(each.leads for each in results):
        yield f"A {_LEADS} marks a lead over all others in the column that a paired test sets apart from chance."
    if not all(each.comparable for each in results):
        yield f"A {_APART} marks a figure over other questions than the rest of its column, so not comparable."
    if any(each.low is None and each.comparable for each in results):
        yield f"There is no interval for results that never vary, or for fewer than {MIN_CLUSTERS} questions."
    if any(column.imported for column in found.columns):
        yield "Imported answers were marked again by darkforest, so a figure may differ from its source's."
