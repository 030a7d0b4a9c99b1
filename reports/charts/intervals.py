"""Estimates with their intervals, a row for each agent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..document import Chart
from ..figures import rank_range
from ..ratings import Rating
from .style import BLUE, ORANGE, PURPLE, axis_label, height_for


class Estimate(NamedTuple):
    name: str
    value: float
    low: float | None
    high: float | None


def draw_intervals(axes: Any, rows: Sequence[Estimate | None], measure: str, colour: str) -> None:
    known = [(y, row) for y, row in enumerate(rows) if row]
    if ranged := [(y, row.low, row.high) for y, row in known if row.low is not None]:
        axes.hlines(*zip(*ranged, strict=True), color=colour, linewidth=3, alpha=0.4)
    for bare, face in ((False, colour), (True, "white")):
        if points := [(row.value, y) for y, row in known if (row.low is None) == bare]:
            axes.plot(*zip(*points, strict=True), "o", color=colour, markerfacecolor=face, markersize=5)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=measure, yticks=[])
    axes.margins(x=0.08)
    axes.locator_params(axis="x", nbins=6)
    axes.grid(axis="both")
    axes.spines["left"].set_visible(False)


def intervals(names: Sequence[str], panels: Mapping[str, Sequence[Estimate | None]]) -> Chart:
    """A row for each name, and a panel for each measure."""

    def draw(figure: Any) -> None:
        for index, (measure, rows) in enumerate(panels.items()):
            axes = figure.add_subplot(1, len(panels), index + 1)
            draw_intervals(axes, rows, measure, BLUE)
            axes.set_yticks(range(len(names)), ["" if index else axis_label(name) for name in names])

    return Chart(f"{' and '.join(panels)} of each agent, with 95% intervals", height_for(len(names)), draw)


def ranking_change(
    titles: tuple[str, str], before: Sequence[Rating], after: Sequence[Rating], measure: str
) -> Chart:
    """Lines lead from each agent's place `before` to its place `after`, whose intervals stand beside it."""
    rows = max(len(before), len(after))

    def draw(figure: Any) -> None:
        if before:
            slopes, axes = figure.subplots(1, 2, width_ratios=(2, 3))
            was = {agent.name: (y, agent.rank) for y, agent in enumerate(before)}
            for y, agent in enumerate(after):
                if agent.name in was:
                    start, rank = was[agent.name]
                    colour = _colour_of_move(rank, agent.rank)
                    slopes.plot((0, 1), (start, y), "o-", color=colour, linewidth=1.2, markersize=3)
            slopes.set(xlim=(-0.04, 1.04), ylim=(rows - 0.5, -0.5), xticks=[], frame_on=False)
            slopes.set_yticks(range(len(before)), [f"{axis_label(a.name)}  #{rank_range(a)}" for a in before])
            slopes.set_xlabel(f"{axis_label(titles[0])}  →  {axis_label(titles[1])}")
        else:
            axes = figure.subplots()
        estimates: list[Estimate | None] = [Estimate(a.name, a.rating, a.low, a.high) for a in after]
        draw_intervals(axes, estimates + [None] * (rows - len(after)), f"This judge's {measure}", PURPLE)
        axes.set_yticks(range(len(after)), [f"{axis_label(a.name)}  #{rank_range(a)}" for a in after])

    return Chart(f"The ranking by {titles[1]}, with 95% intervals", height_for(rows) + 0.1, draw)


def _colour_of_move(was: int, now: int) -> str:
    if now == was:
        return "#aab2bc"
    return BLUE if now < was else ORANGE
