"""Each agent's headline figure at each value of the options in which some runs differ.

The figures are those of each table of standings. Nothing is estimated again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...engine.wording import some
from ...records.collections import option_text
from ..results import AgentResult, Report
from .play import defaults_of

Value = int | str | None  # None for the default of a game that is not installed
Values = dict[str, Value]  # by option


@dataclass(frozen=True)
class SweepFigure:
    name: str
    value: float | None  # None if the agent has no result that can be compared
    low: float | None
    high: float | None


@dataclass(frozen=True)
class SweepPoint:
    values: Values
    deals: int
    provisional: bool
    agents: list[SweepFigure]  # in one order at every point


@dataclass(frozen=True)
class Sweep:
    game: str
    task_set: str | None
    options: list[str]  # those that vary
    headline: str  # "rating", "placing", "score" or "accuracy"
    points: list[SweepPoint]  # in rising order of their values
    notes: list[str]
    warnings: list[str]


def sweeps(reports: Sequence[Report]) -> list[Sweep]:
    """One for each game version whose tables have the same agents and questions, and differ in options."""
    groups: defaultdict[tuple[str, str, tuple[str, ...], tuple[str, ...]], list[Report]] = defaultdict(list)
    for report in reports:
        names = tuple(agent.name for agent in _contestants(report))
        groups[report.game, report.task_set or "", names, tuple(sorted(report.references))].append(report)
    return [_sweep(group) for _, group in sorted(groups.items()) if len(group) > 1 and _ranked(group)]


def setting(values: Values) -> str:
    return ", ".join(f"{name} = {shown(value)}" for name, value in values.items())


def shown(value: Value) -> str:
    return "default" if value is None else option_text(value)


def rising(value: Value) -> tuple[bool, float, str]:
    """The key that puts an option's values in order. A decimal is stored as text."""
    is_number = isinstance(value, int) or (value is not None and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value))
    return value is not None, float(value or 0) if is_number else 0, str(value)


def _contestants(report: Report) -> list[AgentResult]:
    return sorted((a for a in report.agents if a.name not in report.references), key=lambda a: a.name)


def _ranked(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if any(agent.rank is not None for agent in report.agents)]


def _sweep(reports: Sequence[Report]) -> Sweep:
    defaults = defaults_of(reports[0].game)
    named = sorted({name for report in reports for name in report.options})
    options = [name for name in named if len({report.options.get(name) for report in reports}) > 1]
    headlines = {report.headline for report in _ranked(reports)}
    # Tables that are ranked in different ways still all have scores.
    headline = headlines.pop() if len(headlines) == 1 else "score"
    points = [
        SweepPoint(
            {name: report.options.get(name, defaults.get(name)) for name in options},
            report.deals,
            report.provisional,
            [_figure(agent, headline) for agent in _contestants(report)],
        )
        for report in reports
    ]
    points.sort(key=lambda point: list(map(rising, point.values.values())))
    first = reports[0]
    warnings = list(_warnings(first.game, points))
    return Sweep(
        first.game, first.task_set, options, headline, points, list(_notes(headline, points)), warnings
    )


def _figure(agent: AgentResult, headline: str) -> SweepFigure:
    if agent.rank is None:
        return SweepFigure(agent.name, None, None, None)
    if headline == "rating":
        return SweepFigure(agent.name, agent.rating, agent.low, agent.high)
    if headline == "placing":
        return SweepFigure(agent.name, agent.placing, agent.placing_low, agent.placing_high)
    if headline == "accuracy" and agent.exam and (accuracy := agent.exam.accuracy):
        return SweepFigure(agent.name, accuracy.value, accuracy.low, accuracy.high)
    return SweepFigure(agent.name, agent.mean_score, agent.score_low, agent.score_high)


def _notes(headline: str, points: Sequence[SweepPoint]) -> Iterator[str]:
    if headline == "rating":
        yield "Ratings have a mean of 1000 at every value, so they show only how an agent does against the others."
    yield "Each interval is for its own figure. Whether two of them overlap is no test of a change."
    figures = [figure for point in points for figure in point.agents]
    if any(figure.value is not None and figure.low is None for figure in figures):
        yield "Where a figure has no interval, the standings at that value say why."


def _warnings(game: str, points: Sequence[SweepPoint]) -> Iterator[str]:
    if provisional := [f"({setting(point.values)})" for point in points if point.provisional]:
        yield f"The sweep of {game} is provisional at {some(provisional)}, because timeouts or outages were many."
