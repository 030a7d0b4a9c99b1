"""A sweep as a table of agent by value, and as a chart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...engine.wording import count
from ..charts.intervals import Estimate
from ..charts.sweep import Panel, by_value
from ..document import Block, Caution, Column, Heading, Span, TableBlock, Words, label_column, spans
from ..figures import ABSENT, estimate_cell, places_for
from .sweep import Sweep, SweepPoint, Value, rising, setting, shown

_MEASURES = {"rating": "Rating", "placing": "Placing", "score": "Mean score", "accuracy": "Accuracy in %"}
# For each setting of the other options, the point at each value of the option that runs across.
_Grid = Mapping[str, Mapping[Value, SweepPoint]]


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    across = max(sweep.options, key=lambda name: len({point.values[name] for point in sweep.points}))
    values = sorted({point.values[across] for point in sweep.points}, key=rising)
    grid: defaultdict[str, dict[Value, SweepPoint]] = defaultdict(dict)
    for point in sweep.points:
        grid[setting({k: v for k, v in point.values.items() if k != across})][point.values[across]] = point
    names, measure = [figure.name for figure in sweep.points[0].agents], _MEASURES[sweep.headline]
    panels = _panels(grid, values, 100 if sweep.headline == "accuracy" else 1, len(names))

    game = f"{sweep.game} ({sweep.task_set})" if sweep.task_set else sweep.game
    yield Heading(f"Sweep of {game}")
    yield from map(Caution, sweep.warnings)
    columns = [label_column("Agent"), *(Column(shown(value)) for value in values)]
    figures = [each.value for panel in panels for line in panel.lines for each in line if each]
    places = {"rating": 0, "placing": 1, "accuracy": 1}.get(sweep.headline, places_for(figures))
    for panel, points in zip(panels, grid.values(), strict=True):
        open_at = [value in points and points[value].provisional for value in values]
        rows = [
            [
                name,
                *(_cell(each, places, provisional) for each, provisional in zip(line, open_at, strict=True)),
            ]
            for name, line in zip(names, panel.lines, strict=True)
        ]
        title = f"{measure} by {across}" + (f", with {panel.title}" if panel.title else "")
        yield TableBlock(columns, rows, title, _notes(sweep) if panel is panels[-1] else ())
    yield by_value(names, across, [shown(value) for value in values], panels, measure)


def _panels(grid: _Grid, values: Sequence[Value], scale: int, agents: int) -> list[Panel]:
    def estimate(point: SweepPoint | None, agent: int) -> Estimate | None:
        if point is None or (own := point.agents[agent]).value is None:
            return None
        low, high = (None if end is None else scale * end for end in (own.low, own.high))
        return Estimate(own.name, scale * own.value, low, high)

    return [
        Panel(title, [[estimate(points.get(value), agent) for value in values] for agent in range(agents)])
        for title, points in grid.items()
    ]


def _cell(estimate: Estimate | None, places: int, provisional: bool) -> Words:
    if estimate is None:
        return ABSENT
    figure = estimate_cell(estimate.value, estimate.low, estimate.high, places)
    return (*spans(figure), Span("*", "bad")) if provisional else figure


def _notes(sweep: Sweep) -> list[str]:
    unit = "question" if sweep.headline == "accuracy" else "deal"
    fewest, most = min(point.deals for point in sweep.points), max(point.deals for point in sweep.points)
    size = count(most, unit) if fewest == most else f"{fewest:,} to {count(most, unit)}"
    notes = [f"Each value has {size}. ± gives a 95% interval.", *sweep.notes]
    return [*notes, "* marks a provisional figure."] if any(p.provisional for p in sweep.points) else notes
