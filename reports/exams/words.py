"""An exam's figures and their explanations."""

from collections import defaultdict
from collections.abc import Callable

from ...engine.wording import some
from ..document import Span, Topic, Words, advice, linked, with_code
from ..exam_results import AgentExam, Estimate
from ..figures import ABSENT, estimate_cell, margin
from ..results import AgentResult, Report

SOURCES = {"logprobs": "log-probabilities", "stated": "stated confidence"}


def _share_margin(found: Estimate) -> str:
    return margin(found.value, found.low, found.high, 1, scale=100)


def share(found: Estimate, signed: bool = False) -> str:
    """A change is in percentage points, and has no % sign."""
    return (f"{found.value * 100:+z.1f}" if signed else f"{found.value:.1%}") + _share_margin(found)


def points(found: Estimate, signed: bool = False) -> str:
    return format(found.value, "+z.3f" if signed else ".3f") + margin(found.value, found.low, found.high, 3)


def omissions_of(report: Report) -> list[tuple[str, str]]:
    """What was not measured, and how to measure it. Agents are named unless it holds for all."""
    lacking: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for agent in report.agents:
        for omission in agent.exam.omissions.items() if agent.exam else ():
            lacking[omission].append(agent.name)
    together: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for (measure, how), names in lacking.items():
        together["" if len(names) == len(report.agents) else f" for {some(names)}", how].append(measure)
    return [(f"{', '.join(m).capitalize()} not measured{whom}", how) for (whom, how), m in together.items()]


def _share_cell(found: Estimate | None) -> Words:
    if found is None:
        return ABSENT
    return f"{found.value:.1%}", Span(_share_margin(found), "faint")


def outcome_cells(report: Report) -> dict[str, list[Words]]:
    """The columns that stand in the place of a game's rating and wins. Empty, unless some answer was checked."""
    exam, agents = report.exam, report.agents
    if exam is None or not exam.questions:
        return {}

    def column(cell: Callable[[AgentResult, AgentExam], Words]) -> list[Words]:
        return [cell(a, a.exam) if a.exam and a.exam.answers else ABSENT for a in agents]

    cells = {"Accuracy": column(lambda _, own: _share_cell(own.accuracy))}
    if exam.subject_count > 1:
        cells["Subject mean"] = column(lambda _, own: _share_cell(own.macro_accuracy))
    if exam.partial_credit:
        cells["Score"] = column(lambda a, _: estimate_cell(a.mean_score, a.score_low, a.score_high, 1))
    correct = "Correct" if exam.shared_questions == exam.questions else "Own total"
    cells[correct] = column(lambda _, own: f"{own.correct:,}/{own.answers:,}")
    return cells | {
        "Unanswered": column(
            lambda a, _: linked(f"{a.unanswered:,}", a.unanswered, Topic("unanswered", a.name))
        )
    }


def reading_aids(report: Report) -> list[Words]:
    if (exam := report.exam) is None or not exam.questions:
        return []
    line = f"Ranked by accuracy over all questions ({exam.questions:,})."
    if report.sequential:
        line = f"Ranked by accuracy, each agent over the questions that it was asked, of {exam.questions:,}."
    elif not exam.shared_questions:
        line = "Each accuracy is over that agent's own questions, so they cannot be compared."
    elif exam.shared_questions < exam.questions:
        line = (
            f"Ranked by accuracy over the questions that the ranked agents share ({exam.shared_questions:,} of "
            f"{exam.questions:,}). Own total counts correct answers among all that an agent was marked on."
        )
    if exam.subject_count > 1:
        line += f" The subject mean (macro accuracy) weighs each of {exam.subject_count:,} subjects alike."
    if exam.partial_credit:
        line += " Correct means that every check passed; the score, 0 to 100, gives partial credit."
    if exam.chance is not None:
        line += f" Chance level: {exam.chance:.1%}."
    lines: list[Words] = [line if report.sequential else line + " ± gives a 95% interval over questions."]
    if any(agent.unanswered for agent in report.agents):
        listed = advice(with_code(" `report --unanswered` lists them."))
        lines.append(("Unanswered questions count as wrong.", *listed))
    if any(agent.exam and agent.exam.failed_but_favoured for agent in report.agents):
        lines.append("! marks a judge that favours answers of that agent which failed a check.")
    return lines


def favour_mark(agent: AgentResult, judge: str) -> str:
    return " !" if agent.exam and judge in agent.exam.failed_but_favoured else ""
