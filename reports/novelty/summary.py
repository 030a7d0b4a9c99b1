"""Sum up each novelty judge of a run from its stored judgments. No crowd and no embedding model is read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...engine.activity import counted
from ...engine.wording import count
from ...judges.novelty.judge import is_novelty
from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading
from ..method import CURRENT, Method
from ..novelty_answers import ScoredAnswer, answers_in, credit, ineligible, mostly_passed
from ..questions import cluster_of
from ..ratings.clusters import alphabetical
from ..ratings.shared import ItemScores
from .results import Model, NoveltyReport, Prompt
from .statistics import middle, pareto_front, quartiles, regression, separations, spread

MIN_PROMPTS = 20
_EXCERPT = 100


def novelty_sets(saved: SavedRun) -> list[JudgmentSet]:
    sets = [each for each in saved.judgment_sets() if each.info.mode == "score" and is_novelty(each.info)]
    return sorted(sets, key=lambda each: each.info.name)


def novelty_reports(
    saved: SavedRun, judge: str | None = None, method: Method = CURRENT
) -> list[NoveltyReport]:
    with reading(saved.path):
        sets = {each.info.name: each for each in novelty_sets(saved) if judge in (None, each.info.name)}
        found = {name: _with_questions(answers_in(each), saved) for name, each in sets.items()}
        return [
            summary(name, answers, saved.plan.schedule.tasks, method)
            for name, answers in found.items()
            if answers
        ]


def _with_questions(answers: list[ScoredAnswer], saved: SavedRun) -> list[ScoredAnswer]:
    if not (answers and saved.kind.graded and saved.plan.spec.task_options):
        return answers
    questions = {replay.header.deal: cluster_of(saved, replay.header) for replay in saved.matches()}
    return [answer._replace(question=questions.get(answer.deal)) for answer in answers]


def summary(
    judge: str, answers: Sequence[ScoredAnswer], tasks: Sequence[Any] = (), method: Method = CURRENT
) -> NoveltyReport:
    by_model = defaultdict[str, list[ScoredAnswer]](list)
    for answer in answers:
        by_model[answer.model].append(answer)
    asked = len({answer.prompt for answer in answers if answer.score is not None})
    embedders = sorted({answer.details.semantic_model or "" for answer in answers} - {""})
    focus = "semantic_focus" if embedders else "focus"
    models = [
        _model(name, own, asked) for name, own in counted(by_model.items(), "Summing up novelty", "models")
    ]
    if method.shared_items:
        models = _on_shared_prompts(models, answers)
    return NoveltyReport(
        judge=judge,
        crowds=sorted({answer.details.crowd or "" for answer in answers} - {""}),
        embedders=embedders,
        focus=focus,
        models=_placed(models, focus),
        regression=regression(answers),
        prompts=_prompts(answers, tasks),
        warnings=_warnings(judge, answers),
    )


def _model(name: str, answers: Sequence[ScoredAnswer], asked: int) -> Model:
    scored = [answer for answer in answers if answer.score is not None]
    scores = [answer.score for answer in answers if answer.score is not None]
    clean = [answer for answer in scored if not answer.faults]
    failures, flagged = sum(answer.failed for answer in answers), len(scored) - len(clean)
    passed = sum(answer.checked for answer in clean)
    words = sum(answer.details.words for answer in scored)
    overlaps = [sum(answer.details.overlaps[n] for answer in scored) for n in range(4)]
    prompts = len({answer.prompt for answer in answers if answer.score is not None or answer.failed})
    fit = regression(answers, resamples=0)
    return Model(
        name=name,
        rank=None,
        prompts=prompts,
        answers=len(answers),
        scored=len(scored),
        failures=failures,
        unscored=len(answers) - len(scored) - failures,
        flagged=flagged,
        flags=dict(sorted(Counter(fault for answer in scored for fault in answer.faults).items())),
        unchecked=len(clean) - passed,
        passed=passed,
        credited=middle([*(answer.score for answer in clean), *[0.0] * (failures + flagged)]),
        median=middle(scores),
        quartiles=quartiles(scores),
        spread=spread(scores),
        words=middle(answer.details.words for answer in scored),
        overlaps=overlaps,
        overlaps_per_100_words=[100 * each / words for each in overlaps] if words else None,
        slope=fit.slope if fit else None,
        focus=middle(answer.details.focus for answer in scored),
        semantic_focus=middle(answer.details.semantic_focus for answer in scored),
        semantic_distance=middle(answer.details.semantic_distance for answer in scored),
        # Prompts differ more than models do, so a few of them give no comparable median.
        eligible=mostly_passed(answers) and 2 * prompts > asked,
        front=False,
    )


def _on_shared_prompts(models: Sequence[Model], answers: Sequence[ScoredAnswer]) -> list[Model]:
    """The same medians and ranks as in the standings."""
    scores = ItemScores()
    for answer in answers:
        if (earned := credit(answer)) is not None:
            scores.add(answer.model, earned, answer.cluster, answer.turn)
    ranked = {each.name: each.rating for each in scores.by_median(0, "prompt", ineligible(answers)).ratings}
    return [replace(m, credited=ranked.get(m.name, m.credited), eligible=m.name in ranked) for m in models]


def _placed(models: Sequence[Model], focus: str) -> list[Model]:
    ranked = {m.name: m.credited for m in models if m.eligible and m.credited is not None}
    focused = {m.name: value for m in models if (value := getattr(m, focus)) is not None}
    front = pareto_front({name: (ranked[name], focused[name]) for name in ranked if name in focused})
    ranks = {name: 1 + sum(other > own for other in ranked.values()) for name, own in ranked.items()}
    order = sorted(
        models, key=lambda m: (not m.eligible, m.credited is None, -(m.credited or 0), alphabetical(m.name))
    )
    return [replace(m, rank=ranks.get(m.name), front=m.name in front) for m in order]


def _prompts(answers: Sequence[ScoredAnswer], tasks: Sequence[Any]) -> list[Prompt]:
    first = {answer.prompt: answer for answer in reversed(answers)}
    prompts: list[Prompt] = []
    for key, found in separations(answers).items():
        deal, turn = first[key].deal, first[key].turn
        task: dict[str, Any] = tasks[deal % len(tasks)] if tasks else {}
        asked: list[str] = task.get("turns", [])[(turn or 1) - 1 :]
        text = " ".join(asked[0].strip().split("\n\n")[0].split())[:_EXCERPT] if asked else None
        prompts.append(Prompt(deal, turn, task.get("id"), text, *found))
    return prompts


def _warnings(judge: str, answers: Sequence[ScoredAnswer]) -> list[str]:
    prompts = defaultdict[str, set[str]](set)
    for answer in answers:
        if answer.score is not None or answer.failed:
            prompts[answer.model].add(answer.prompt)
    total = len({answer.prompt for answer in answers if answer.score is not None})
    if total < MIN_PROMPTS:
        rests = f"The judge {judge} rests on {count(total, 'prompt')}"
        return [f"{rests}. Below {MIN_PROMPTS}, a median depends much on which were asked."]
    few = sum(len(own) < MIN_PROMPTS for own in prompts.values())
    return [f"The judge {judge} has fewer than {MIN_PROMPTS} prompts for {few} of the models."] if few else []
