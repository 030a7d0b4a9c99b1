"""From a run's judgment sets to plain tables of scores: one for each panel, with every outside reviewer."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean, pstdev
from typing import Any, NamedTuple, cast

from ...engine.activity import counted
from ...judges.items import questions_of
from ...judges.judgment import Judgment
from ...judges.peer import criteria_of, is_reviewer
from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading
from ..agreement.facts import Facts
from .grid import Score
from .results import Consistency, Criterion, Reviewer

Turn = tuple[int, int | None]  # deal and turn


@dataclass
class Asked:
    """The run's questions, and the answers that there were to score."""

    authors: dict[Turn, str | None] = field(default_factory=dict[Turn, str | None])
    kinds: dict[Turn, str] = field(default_factory=dict[Turn, str])
    answers: set[str] = field(default_factory=set[str])  # ids of items
    unanswered: Counter[str] = field(default_factory=Counter[str])  # by agent


class Ballot(NamedTuple):
    """All that one reviewer said."""

    judge: str  # the name of its set
    panel: str | None  # None for an outside reviewer
    reviewer: Reviewer
    scores: list[Score]
    selves: set[str]  # the agents that are its own model
    probes: dict[str, str]  # kinds, by question
    scale: list[float] | None


def _asked(run: SavedRun) -> Asked:
    asked = Asked()
    for question, items in questions_of(run.matches()):
        asked.authors[question.deal, question.turn] = question.author
        if question.kind:
            asked.kinds[question.deal, question.turn] = question.kind
        for item in items:
            if item.text(0).strip():
                asked.answers.add(item.id)
            else:
                asked.unanswered[item.subjects[0].agent] += 1
    return asked


def _second_score(judgment: Judgment) -> float | None:
    repeat = judgment.details.get("repeat")
    score = cast(dict[str, Any], repeat).get("score") if isinstance(repeat, dict) else None
    return score if isinstance(score, int | float) and abs(score) <= 1e15 else None


def _consistency(judgments: list[Judgment]) -> Consistency | None:
    gaps: list[float] = []
    by_question: defaultdict[Turn, list[float]] = defaultdict(list)
    for each in judgments:
        if each.score is not None:
            by_question[each.deal, each.turn].append(each.score)
            if (second := _second_score(each)) is not None:
                gaps.append(abs(each.score - second))
    between = [abs(a - b) for scores in by_question.values() for a, b in combinations(scores, 2)]
    return (
        Consistency(len(gaps), gaps.count(0), fmean(gaps), fmean(between) if between else None)
        if gaps
        else None
    )


def _reviewer(source: JudgmentSet, name: str, outside: bool, said: list[Judgment], due: set[str]) -> Reviewer:
    stated = criteria_of(source)
    scores = [each.score for each in said if each.score is not None]
    unscored = Counter[str](each.status for each in said if each.score is None and each.item in due)
    unscored["missing"] = len(due - {each.item for each in said})
    batches = {(j.deal, j.turn): n for j in said if isinstance(n := j.details.get("batches"), int) and n > 1}
    return Reviewer(
        name=name,
        outside=outside,
        criteria_status=stated.status if stated else "not asked",
        criteria=[Criterion(*each) for each in stated.criteria] if stated else [],
        rationale=stated.rationale if stated and stated.rationale else None,
        scored=len(scores),
        unscored=dict(sorted((+unscored).items())),
        mean=fmean(scores) if scores else None,
        spread=pstdev(scores) if scores else None,
        consistency=_consistency(said),
        batched_questions=len(batches),
        most_batches=max(batches.values(), default=1),
    )


def _ballot(source: JudgmentSet, facts: Facts, asked: Asked, agents: list[str]) -> Ballot:
    judge = source.info.name
    latest: dict[str, tuple[str, Judgment]] = {}
    for judgment in source.judgments():
        cluster, earlier = facts.bound(judgment, judge), latest.get(judgment.item)
        # A further try stands in for one that gave no score.
        if cluster is not None and judgment.probe is None and not (earlier and earlier[1].status == "ok"):
            latest[judgment.item] = cluster, judgment
    said = [judgment for _, judgment in latest.values()]
    # A reviewer that has scored nothing yet is known only by the name of its set.
    named = [name for name in agents if judge.endswith(f"/{name}") and not judge.endswith(f"/outside/{name}")]
    member = said[0].details.get("reviewer") if said else max(named, key=len, default=None)
    member = member if member in agents else None
    name = member or judge.replace("peer/outside/", "", 1)
    name = f"{name} (outside)" if member is None and name in agents else name
    return Ballot(
        judge=judge,
        panel=None if member is None else judge.removesuffix(f"/{member}"),
        reviewer=_reviewer(source, name, member is None, said, asked.answers),
        scores=[
            Score(cluster, asked.authors.get((j.deal, j.turn)), name, j.subjects[0].agent, j.score)
            for cluster, j in latest.values()
            if j.score is not None
        ],
        selves={each.subjects[0].agent for each in said if "own model" in each.flags},
        probes={c: kind for c, j in latest.values() if (kind := asked.kinds.get((j.deal, j.turn)))},
        scale=source.info.scale,
    )


def panels_of(run: SavedRun) -> tuple[dict[str, list[Ballot]], Asked]:
    """By the panel's name. Outside reviewers alone make a panel called "peer"."""
    sets = sorted((s for s in run.judgment_sets() if is_reviewer(s.info)), key=lambda each: each.info.name)
    if not sets:
        return {}, Asked()
    facts, agents = Facts(run), [agent.name for agent in run.plan.spec.agents]
    with reading(run.path):
        asked = _asked(run)
        ballots = [_ballot(each, facts, asked, agents) for each in counted(sets, "Reading", "reviewers")]
    outsiders = [ballot for ballot in ballots if ballot.panel is None]
    names = list(dict.fromkeys(ballot.panel for ballot in ballots if ballot.panel)) or ["peer"]
    return {name: [b for b in ballots if b.panel == name] + outsiders for name in names}, asked
