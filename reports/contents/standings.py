"""The standings: who is first, the table, how to read it, and the intervals as a chart."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from ...engine.wording import count, some
from ..cases.topics import issues_linked
from ..charts.intervals import Estimate, intervals
from ..document import Block, Paragraph, Span, Words, advice, with_code
from ..exam_results import Estimate as Share
from ..exam_results import Exam
from ..exams.words import reading_aids
from ..figures import too_close_note
from ..results import NOT_COMPARED, AgentResult, Report
from ..section_types import Detail, Form, StandingsSection
from ..sources import Results
from .names import named
from .standings_table import (
    MOST_JUDGES,
    has_outcome,
    opinions_table,
    participation_table,
    played_alike,
    standings_table,
)

_GROUPS = "The groups are never mixed: an opinion changes no outcome. Violations are illegal orders and budget breaches."
_HARMLESS = " An unknown cost changes no result."
_UNPRICED = " If a model has no price, give its next run `--price IN,OUT`, or `--price 0,0` if it is free."
_HOLLOW = "Bars are 95% intervals. A hollow point has none: its data are too few, or never vary."


def standings_blocks(results: Results, form: Form) -> Iterator[Block]:
    report, full = results.report, form.detail is Detail.FULL
    if lead := _lead(report):
        yield Paragraph(lead, "lead")
    yield participation_table(report) if report.only_participation else standings_table(report)
    for note in _notes(report):
        yield Paragraph(note, "note")
    if full:
        yield from (Paragraph(note, "note") for note in (*_flags(report), advice(_GROUPS)))
        if has_outcome(report) or report.chosen_judge:
            yield Paragraph("A rank is a range unless the data settle it.", "note")
        yield from _chart(report)
    if report.only_participation:
        if full and report.judges:
            yield opinions_table(report)
    elif len(report.judges) > MOST_JUDGES:
        yield opinions_table(report)


def _lead(report: Report) -> Words | None:
    if not report.completed:
        why = "The matches are withheld" if report.withheld else "No match was completed"
        return f"{why}, so nobody is ranked."
    if not report.kind.ranked:
        return "No rule scores the answers."
    apart = [agent.name for agent in report.agents if NOT_COMPARED in agent.flags]
    if apart and not has_outcome(report):
        return f"This report cannot compare the agents: they share too few {report.unit}s. Nobody is ranked."
    if not has_outcome(report):
        # With judges, one of the report's own notes says how the agents are ordered.
        if report.ordered_by_judge or (report.judges and report.chosen_judge is None):
            return "No rule scores these matches."
        return "No rule scores these matches, so there is no objective outcome. Agents are listed by name."
    ranked = [agent for agent in report.agents if agent.rank is not None]
    if len(ranked) < 2:
        return None
    if report.provisional:
        return "No rank is settled, because timeouts or outages were many. See the warnings."
    if ranked[0].worst_rank == 1 and apart:
        rest = f" leads those that can be compared. This report cannot compare {some(apart)} with them."
        return Span(ranked[0].name, "strong"), rest
    if ranked[0].worst_rank == 1:
        return Span(ranked[0].name, "strong"), " is first, by more than chance."
    contenders = named([agent.name for agent in ranked if agent.best_rank == 1], 4)
    return "The data do not settle first place: it is open between ", Span(contenders, "strong"), "."


def _notes(report: Report) -> Iterator[Words]:
    yield from reading_aids(report) or _basis(report)
    if any(agent.placing is not None for agent in report.agents):
        yield "Placing is the share of its rivals that an agent outscored, from 0 to 100. A tie counts as half."
    if report.references:
        yield f"A gauntlet: each contestant met only the references ({some(report.references)})."
    if report.too_close:
        yield too_close_note(report.too_close, is_tested=not report.sequential)
    if report.more_deals:
        more = count(report.more_deals, f"more {report.unit}")
        yield f"If their gap holds, about {more} would separate the top two."
    if report.completed and played_alike(report):
        yield _matches_each(report.agents[0])
    if report.unresolved:
        yield _on_issues(report)
    yield from _on_judges(report)
    yield from _coverage(report)
    yield from report.notes


def _on_issues(report: Report) -> Words:
    """Says how the table's column relates to the total, wherever the column does not add up to it."""
    total, rows = sum(report.unresolved.values()), [sum(a.unresolved.values()) for a in report.agents]
    words = "."
    if sum(rows) != total:
        words += (
            f" That is {count(total, 'issue')} in all, and the table counts an issue in the row of every agent "
            "that it concerns."
        )
    note = "Unresolved: ", *issues_linked(report.unresolved), words
    if "unknown_costs" not in report.unresolved:
        return note
    # An import states its own costs, or none.
    remedy = advice(with_code(_HARMLESS if report.origin else _HARMLESS + _UNPRICED))
    # The table of spend says as much, and a reader of the standings would take it for a fault.
    return (*advice(note), *remedy) if len(report.unresolved) == 1 else (*note, *remedy)


def _basis(report: Report) -> list[str]:
    if not has_outcome(report):
        return []
    deals = count(report.deals, report.unit)
    if report.sequential:
        return [f"Ranked by {report.headline}, each agent over those of the {deals} that it played."]
    if any((a.low, a.score_low, a.placing_low) != (None, None, None) for a in report.agents):
        return [f"Ranked by {report.headline}. ± gives a 95% interval over {deals}."]
    return [f"Ranked by {report.headline}, over {deals}, with no interval."]


def _flags(report: Report) -> Iterator[str]:
    """A flag that every ranked agent has is explained once, in the report's own notes."""
    ranked = sum(agent.rank is not None for agent in report.agents)
    flagged: defaultdict[str, list[str]] = defaultdict(list)
    for agent in report.agents:
        for flag in agent.flags:
            flagged[flag].append(agent.name)
    for flag, names in flagged.items():
        if len(names) < ranked:
            yield f"{flag.capitalize()}: {', '.join(names)}."


def _matches_each(agent: AgentResult) -> str:
    if agent.completed == agent.scheduled:
        return f"Each agent completed {count(agent.completed, 'match', 'matches')}."
    return f"Each agent completed {agent.completed:,} of {count(agent.scheduled, 'match', 'matches')}."


def _on_judges(report: Report) -> Iterator[Words]:
    if report.chosen_judge is not None:
        yield f"{report.chosen_judge} measures: {report.measures[report.chosen_judge]}"
        interval = f" Its ± is a 95% interval over the {report.unit}s that it judged."
        yield "That is an opinion." + ("" if report.sequential else interval)
    elif report.judges and report.only_participation:
        yield advice(f"--judge NAME gives one judge's opinion: {some(report.judges)}.")
    elif report.judges:
        compared = advice(with_code(" `compare` sets them side by side."))
        yield "Judges give opinions: a rating or mean score, and its rank.", *compared


def _coverage(report: Report) -> Iterator[str]:
    by_count: defaultdict[int, list[str]] = defaultdict(list)
    for judge, seen in report.judged.items():
        by_count[seen.matches].append(judge)
    completed = count(report.completed, "match", "matches")
    if by_count:
        said = (f"{seen:,} of {completed} by {some(judges)}" for seen, judges in sorted(by_count.items()))
        yield f"Judged: {'; '.join(said)}."


def score_estimate(agent: AgentResult) -> Estimate | None:
    if agent.mean_score is None:
        return None
    return Estimate(agent.name, agent.mean_score, agent.score_low, agent.score_high)


def _rating(agent: AgentResult) -> Estimate | None:
    return None if agent.rating is None else Estimate(agent.name, agent.rating, agent.low, agent.high)


def _placing(agent: AgentResult) -> Estimate | None:
    if agent.placing is None:
        return None
    return Estimate(agent.name, agent.placing, agent.placing_low, agent.placing_high)


def _in_percent(name: str, share: Share | None) -> Estimate | None:
    if share is None:
        return None
    low, high = (None if end is None else 100 * end for end in (share.low, share.high))
    return Estimate(name, 100 * share.value, low, high)


def _accuracy(agent: AgentResult) -> Estimate | None:
    return _in_percent(agent.name, agent.exam.accuracy) if agent.exam else None


def _macro_accuracy(agent: AgentResult) -> Estimate | None:
    return _in_percent(agent.name, agent.exam.macro_accuracy) if agent.exam else None


def _accuracy_title(exam: Exam) -> str:
    return f"Accuracy over {'all' if exam.shared_questions == exam.questions else 'shared'} questions, %"


def _measures(report: Report) -> dict[str, Callable[[AgentResult], Estimate | None]]:
    if report.exam and report.exam.subject_count > 1:
        return {_accuracy_title(report.exam): _accuracy, "Mean over subjects, %": _macro_accuracy}
    if report.exam:
        return {_accuracy_title(report.exam): _accuracy}
    by_rivals = (
        {"Placing": _placing} if report.references or report.headline == "placing" else {"Rating": _rating}
    )
    if report.headline == "score":
        return {"Mean score": score_estimate, **by_rivals}
    return {**by_rivals, "Mean score": score_estimate}


def _chart(report: Report) -> Iterator[Block]:
    ranked = [agent for agent in report.agents if agent.rank is not None]
    panels = {name: [measure(agent) for agent in ranked] for name, measure in _measures(report).items()}
    if known := {name: rows for name, rows in panels.items() if any(rows)}:
        yield replace(intervals([agent.name for agent in ranked], known), caption=_HOLLOW)


STANDINGS = StandingsSection("standings", "Standings", standings_blocks, Detail.BRIEF)
