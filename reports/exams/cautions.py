"""Warnings about an exam: where its figures say less than they seem to."""

from collections import Counter
from collections.abc import Sequence

from ...engine.wording import count, some
from ..exam_results import Exam
from ..results import AgentResult

_SATURATED = 0.9  # accuracy
_FEWEST_TO_SATURATE = 10  # questions. With fewer, a perfect score says little about how hard they are.
MANY_UNANSWERED = 0.1
_HARDER, _MORE = ": use a harder one.", " More questions may separate them."
_LOOK = ": see `report --unanswered`."


def without_advice(warning: str) -> str:
    """For a paper, whose reader cannot act on it."""
    for advice in (_HARDER, _LOOK):
        if warning.endswith(advice):
            return warning.removesuffix(advice) + "."
    return warning.removesuffix(_MORE)


def exam_warnings(exam: Exam, agents: Sequence[AgentResult], provisional: bool) -> list[str]:
    """`agents` are best first. Ranks that are `provisional` are open for a reason that is not the exam's."""
    found: list[str] = []
    if len(top := [agent for agent in agents if agent.best_rank == 1]) > 1 and not provisional:
        questions = count(exam.shared_questions, "question")
        warning = (
            f"This exam cannot tell the top models apart ({some([agent.name for agent in top])}): compared "
            f"question by question, they differ by no more than chance over {questions}."
        )
        at_ceiling = all((agent.accuracy or 0) >= _SATURATED for agent in top)
        if at_ceiling and exam.shared_questions >= _FEWEST_TO_SATURATE:
            warning += f" The exam is nearly saturated{_HARDER}"
        else:
            warning += _MORE
        found.append(warning)
    favoured: Counter[str] = Counter()
    for agent in agents:
        if (own := agent.exam) is None:
            continue
        favoured.update(own.failed_but_favoured)
        if agent.unanswered and agent.unanswered > MANY_UNANSWERED * own.answers:
            found.append(
                f"{agent.name} left {agent.unanswered:,} of {own.answers:,} unanswered, and those count as wrong. "
                f"That may be its format or max_tokens, and not its knowledge{_LOOK}"
            )
        if own.contamination and own.contamination.flagged:
            found.append(
                f"{agent.name} may have been trained on these questions, which would inflate its accuracy. "
                "The contamination probe is evidence, not proof."
            )
    return found + [
        f"{judge} favours {count(number, 'answer')} that failed a check over ones that "
        "passed. That is its opinion, and changes no accuracy."
        for judge, number in sorted(favoured.items())
    ]
