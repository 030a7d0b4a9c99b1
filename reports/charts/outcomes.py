"""Head to head as a heat map, and score against cost."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from rich.cells import cell_len

from ..document import Chart
from ..figures import percent
from ..ratings import HeadToHead
from .intervals import Estimate
from .style import BLUE, FAINT, INK, RULE, axis_label, colour_scale

# In a heat map, up to so many agents have their share written in each cell, and their record beneath it.
_NUMBERED_CELLS, _RECORDED_CELLS = 16, 6
_LEVEL_NUMBERS = 40  # columns that are each wide enough for two digits
_NARROW = 5  # inches


def heat_map(names: Sequence[str], pairs: Sequence[HeadToHead]) -> Chart:
    size, index = len(names), {name: number for number, name in enumerate(names)}
    met = [p for p in pairs if p.name in index and p.opponent in index and p.wins + p.ties + p.losses]
    shares = np.full((size, size), np.nan)
    for p in met:
        shares[index[p.name], index[p.opponent]] = (p.wins + p.ties / 2) / (p.wins + p.ties + p.losses)
    labels, edges = [axis_label(name) for name in names], np.arange(size + 1) - 0.5
    widest = max(map(cell_len, labels))
    # Names that do not fit above their columns would stand on end, and push the cells far down.
    numbered = size * widest > 60
    columns = [str(number) for number in range(1, size + 1)] if numbered else labels
    rows = [f"{label}  {number}" for number, label in enumerate(labels, 1)] if numbered else labels

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        # Few enough steps that the colour bar is drawn, and not embedded as a bitmap.
        colours = colour_scale(["#e58842", "#e4e2de", "#589bd8"], 21)
        lines = {"edgecolors": "white", "linewidth": 1.5 if size <= _NUMBERED_CELLS else 0.2}
        mesh = axes.pcolormesh(edges, edges, shares, cmap=colours, vmin=0, vmax=1, **lines)
        font = {"fontsize": min(8.5, 400 / size), "color": INK}
        axes.set_xticks(range(size), columns, rotation=90 if size > _LEVEL_NUMBERS else 0, **font)
        axes.set_yticks(range(size), rows, **font)
        axes.set(ylim=(size - 0.5, -0.5), frame_on=False)
        axes.tick_params(labeltop=True, labelbottom=False)
        for p in met if size <= _NUMBERED_CELLS else ():
            share = float(shares[row := index[p.name], column := index[p.opponent]])
            record = f"\n{p.wins:,} / {p.ties:,} / {p.losses:,}" if size <= _RECORDED_CELLS else ""
            axes.text(column, row, percent(share) + record, ha="center", va="center", in_layout=False)
        bar = figure.colorbar(mesh, fraction=0.03, pad=0.02, aspect=40 if size > 6 else 16)
        bar.set_ticks((0, 0.5, 1), labels=("0%", "50%", "100%"))
        bar.outline.set_visible(False)

    records = "; then wins / ties / losses" if size <= _RECORDED_CELLS else ""
    caption = (
        f"The share of meetings in which the row outscored the column, a tie counting half{records}. "
        "A blank pair never met."
    )
    if numbered:
        caption += " A column is the agent whose row has that number."
    height = min(0.5 + 0.5 * size, 7.4)
    return Chart(
        "The share of meetings that each row's agent won against each column's", height, draw, caption
    )


def against_cost(points: Sequence[tuple[Estimate, float, bool]]) -> Chart:
    """Each point has a score, a cost, and whether that cost is only a lower bound."""
    points = sorted(points, key=lambda point: point[0].value)
    costs = [cost for _, cost, _ in points]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        for row, cost, partial in points:
            if row.low is not None:
                axes.vlines(cost, row.low, row.high, color=BLUE, linewidth=3, alpha=0.4)
            face = "white" if row.low is None else BLUE
            axes.plot(cost, row.value, ">" if partial else "o", color=BLUE, markerfacecolor=face)
        narrow = figure.get_figwidth() < _NARROW
        label = "US dollars for each" + ("\n" if narrow else " ") + "completed match"
        axes.set(xlabel=label, ylabel="Mean score")
        if min(costs) > 0 and max(costs) > 50 * min(costs):
            axes.set(xscale="log", xlabel=f"{label} (log scale)")
            axes.minorticks_off()
        else:
            axes.set_xlim(-0.04 * max(costs), 1.08 * max(costs))
        axes.xaxis.set_major_formatter(_price)
        axes.tick_params("x", labelrotation=90 if narrow else 0)
        axes.grid(color=RULE)
        axes.margins(y=0.12)
        _name_points(axes, [(axis_label(row.name), cost, row.value) for row, cost, _ in points], narrow)

    caption = (
        "Up and to the left is better. Cost covers every attempt, failed ones too. Bars are 95% intervals."
    )
    if any(partial for _, _, partial in points):
        caption += " A triangle leaves out calls of unknown cost, so its true place is further right."
    description = "Each agent's mean score against its cost for a completed match"
    return Chart(description, max(3.0, 0.6 + 0.16 * len(points)), draw, caption, fits_narrow=True)


def _name_points(axes: Any, points: Sequence[tuple[str, float, float]], narrow: bool) -> None:
    """Beside the points. If there is no room there, all go in the margin, in order, each on a dotted line."""
    axes.autoscale_view()
    spots = axes.transLimits.transform(axes.transScale.transform([point[1:] for point in points]))
    boxes: list[tuple[float, float, float]] = []  # left, right and height, as shares of the axes
    for (name, _, _), (x, y) in zip(points, spots, strict=True):
        width = 0.02 + 0.01 * cell_len(name)
        boxes.append((x - width, x + 0.01, y) if x > 0.6 else (x - 0.01, x + width, y))
    crowded = any(a[0] < b[1] and b[0] < a[1] and abs(a[2] - b[2]) < 0.06 for a, b in combinations(boxes, 2))
    leader = {"arrowstyle": "-", "color": FAINT, "ls": ":", "lw": 0.6, "relpos": (0, 0.5), "shrinkB": 5}
    for number, (name, *point) in enumerate(points):
        if crowded or narrow:
            spot = (1.03, (number + 0.5) / len(points))
            axes.annotate(name, point, spot, textcoords="axes fraction", va="center", arrowprops=leader)
        else:
            shift, side = (-7, "right") if spots[number][0] > 0.6 else (7, "left")
            axes.annotate(name, point, (shift, 0), textcoords="offset points", va="center", ha=side)


def _price(value: float, _: int) -> str:
    return "$" + (f"{value:z.10f}".rstrip("0").rstrip("."))
