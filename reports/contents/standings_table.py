"""The table of standings, in its four groups: outcome, violations, judges' opinions and unresolved issues."""

from collections.abc import Sequence
from dataclasses import replace

from ..document import Column, Group, Span, TableBlock, Topic, Words, figure_columns, label_column, spans
from ..exams.words import favour_mark, outcome_cells
from ..figures import ABSENT, count_cell, estimate_cell, percent, places_for, rank_range
from ..results import AgentResult, Report

OUTCOME = Group("Outcome", "outcome")
VIOLATIONS = Column("violations", group=Group("Rule", "violations"))
_OPINIONS = Group("Judges", "opinions")
NO_JUDGES = Column("none", group=_OPINIONS)
ISSUES = Column("issues", group=Group("Unresolved", "issues"))
# More judges than this would crowd out the outcome, so they get a table of their own.
MOST_JUDGES = 3

_Filled = tuple[Column, Sequence[Words]]


def table_of(filled: Sequence[_Filled], title: str = "") -> TableBlock:
    """A table that is given column by column."""
    rows = [list(row) for row in zip(*(cells for _, cells in filled), strict=True)]
    return TableBlock([column for column, _ in filled], rows, title)


def has_outcome(report: Report) -> bool:
    return any(agent.rank is not None for agent in report.agents)


def played_alike(report: Report) -> bool:
    """Whether one sentence can say how many matches each agent played, in the place of a column."""
    return len({(agent.completed, agent.scheduled) for agent in report.agents}) == 1


def standings_table(report: Report) -> TableBlock:
    agents = report.agents
    if report.ordered_by_judge:
        ranks = [rank_range(agent.assessments.get(report.judges[0])) for agent in agents]
    else:
        ranks = ["ref" if agent.name in report.references else rank_range(agent) for agent in agents]
    beside = [_violations(report), *_opinions(report), _issues(report)]
    if report.exam:
        beside = [_marked_if_empty(*each) for each in beside]
    return table_of([(Column("Rank", label=True), ranks), *_agents(report), *_outcome(report), *beside])


def participation_table(report: Report) -> TableBlock:
    """The outcome where the rules rank nobody. No opinion stands beside it that could be taken for a rank."""
    counted: list[_Filled] = []
    for counter in report.kind.participation:
        what, _, how = counter.partition("_")
        cells = [count_cell(a.conduct.get(counter, 0) if a.completed else None) for a in report.agents]
        counted.append((Column(how, group=Group(what.capitalize(), "outcome")), cells))
    filled = [*_agents(report), *counted, _violations(report), _issues(report)]
    return table_of(filled, "Outcome: who took part")


def opinions_table(report: Report) -> TableBlock:
    """The longer list, of agents or of judges, runs down the page."""
    title = "Each judge's rating or mean score, and rank"
    names = [agent.name for agent in report.agents]
    by_judge = {judge: _opinion_cells(report, judge) for judge in report.judges}
    if len(names) < len(by_judge):
        rows = [[judge, *cells] for judge, cells in by_judge.items()]
        return TableBlock([label_column("Judge"), *figure_columns(*names)], rows, title)
    judges = [(Column(judge), cells) for judge, cells in by_judge.items()]
    return table_of([(label_column("Agent"), names), *judges], title)


def _agents(report: Report) -> list[_Filled]:
    names = (label_column("Agent"), [agent.name for agent in report.agents])
    if played_alike(report):
        return [names]
    return [names, (Column("Matches", weight="minor"), [_matches(agent) for agent in report.agents])]


def _matches(agent: AgentResult) -> Words:
    if agent.completed == agent.scheduled:
        return f"{agent.completed:,}"
    return f"{agent.completed:,}", Span(f" of {agent.scheduled:,}", "faint")


def _outcome(report: Report) -> list[_Filled]:
    """The figure that gives the ranks comes first."""
    cells = outcome_cells(report) if report.exam else _game_cells(report)
    if not cells:
        return [(Column("none", group=OUTCOME), [ABSENT for _ in report.agents])]
    headline, *lesser = cells
    return [
        (Column(headline, group=OUTCOME, emphasis="strong"), cells[headline]),
        *((Column(heading, group=OUTCOME, weight="minor"), cells[heading]) for heading in lesser),
    ]


def _game_cells(report: Report) -> dict[str, list[Words]]:
    agents = report.agents
    if all(agent.rating is None and agent.mean_score is None for agent in agents):
        return {}
    places = places_for(agent.mean_score for agent in agents)
    ratings = [estimate_cell(a.rating, a.low, a.high, 0) for a in agents]
    scores = [estimate_cell(a.mean_score, a.score_low, a.score_high, places) for a in agents]
    wins: list[Words] = [percent(agent.win_share) for agent in agents]
    placings = [estimate_cell(a.placing, a.placing_low, a.placing_high, 1) for a in agents]
    by_rivals = (
        {"Placing": placings} if report.references or report.headline == "placing" else {"Rating": ratings}
    )
    if report.headline == "score":
        return {"Score": scores, **by_rivals, "Wins": wins}
    return {**by_rivals, "Score": scores, "Wins": wins}


def _violations(report: Report) -> _Filled:
    return VIOLATIONS, [
        count_cell(a.violations if a.completed else None, Topic("violations", a.name)) for a in report.agents
    ]


def _issues(report: Report) -> _Filled:
    return ISSUES, [count_cell(sum(a.unresolved.values()), Topic("issues", a.name)) for a in report.agents]


def _marked_if_empty(column: Column, cells: Sequence[Words]) -> _Filled:
    """An exam's outcome is wide, so the groups that have nothing to say may make room for it."""
    if all(cell in (count_cell(0), count_cell(None)) for cell in cells):
        return replace(column, weight="empty"), cells
    return column, cells


def _opinions(report: Report) -> list[_Filled]:
    if not report.judges:
        return [(NO_JUDGES, [count_cell(None) for _ in report.agents])]
    if len(report.judges) > MOST_JUDGES:
        column = Column(f"Rank by {len(report.judges)} judges", group=_OPINIONS)
        return [(column, [_span_of_ranks(agent) for agent in report.agents])]
    return [(Column(judge, group=_OPINIONS), _opinion_cells(report, judge)) for judge in report.judges]


def _span_of_ranks(agent: AgentResult) -> str:
    """From the best rank that any judge leaves open to the worst."""
    places = ((said.best_rank, said.worst_rank) for said in agent.assessments.values())
    ranks = sorted({rank for each in places for rank in each if rank is not None})
    if len(ranks) > 1:
        return f"#{ranks[0]} to #{ranks[-1]}"
    return f"#{ranks[0]}" if ranks else ABSENT


def _opinion_cells(report: Report, judge: str) -> list[Words]:
    """A judge that was asked for by name has room for its intervals."""
    places = places_for(a.assessments[judge].value for a in report.agents if judge in a.assessments)
    unranked = " unranked" if len(report.agents) > 1 else ""

    def cell(agent: AgentResult) -> Words:
        said = agent.assessments.get(judge)
        if said is None:
            return ABSENT
        ends = (None, None) if report.chosen_judge is None else (said.low, said.high)
        rank = unranked if said.rank is None else f" #{rank_range(said)}"
        value = estimate_cell(said.value, *ends, places)
        return *spans(value), Span(rank, "faint"), Span(favour_mark(agent, judge), "bad")

    return [cell(agent) for agent in report.agents]
