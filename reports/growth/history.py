"""A run's history as figures. They come from its plan and entries alone, so withheld matches do not change them."""

from dataclasses import dataclass

from ...records.history.stages import all_play_every_deal
from ...records.plan import Plan
from ...records.saved import SavedRun
from ...records.stopping.measures import Measure, measure_of


@dataclass(frozen=True)
class Closed:
    time: str
    deals: int  # that were whole
    reason: str
    called_off: int  # matches; they are not excluded, because they are no longer scheduled
    set_aside: int  # those of them that were finished


@dataclass(frozen=True)
class StageResult:
    """The run as first planned, or one extension."""

    time: str
    agents: list[str]  # that it brought in
    withdrawn: list[str]  # earlier newcomers without a result, which left or joined anew
    deals: int  # planned for the whole run
    matches: int  # of the whole run, after this stage
    root: str | None  # None while it is not finished
    closed: Closed | None  # if it was ended early
    holdout_use: int | None
    best: str | None  # of this stage's field, if the stopping rule found one


@dataclass(frozen=True)
class History:
    stages: list[StageResult]
    size_chosen_after_results: bool = True


def history_of(saved: SavedRun) -> History | None:
    """None for a run that was neither extended nor closed early."""
    plan = saved.plan
    if not plan.was_resized:
        return None
    roots = [*(stage.extension.extends for stage in plan.stages if stage.extension), saved.root]
    stages: list[StageResult] = []
    for stage, root in zip(plan.stages, roots, strict=True):
        extension, closed, matches = stage.extension, None, stage.schedule.matches
        if closing := stage.closing:
            planned, aside = plan.up_to(stage.entries - 1).schedule.matches, sum(map(len, stage.set_aside))
            closed = Closed(closing.time, closing.deals, closing.reason, planned - matches, aside)
        first_use = plan.record.holdout.use if plan.record.holdout else None
        stages.append(
            StageResult(
                time=extension.time if extension else plan.record.created,
                agents=stage.newcomers if extension else [agent.name for agent in stage.spec.agents],
                withdrawn=stage.withdrawn,
                best=stage.decisions[-1].best if stage.decisions else None,
                deals=stage.spec.deals,
                matches=matches,
                root=root,
                closed=closed,
                holdout_use=extension.holdout_use if extension else first_use,
            )
        )
    return History(stages)


@dataclass(frozen=True)
class Stopped:
    """What the stopping rule has decided. After an extension, that is for the present field."""

    settled: bool
    best: str | None
    dropped: list[str]  # all who stopped playing but the best, in that order
    goal: str
    confidence: float
    measure: Measure
    out_after: dict[str, int]  # the deals after which each stopped playing
    most_deals: int
    matches: int  # played, or still to be
    most_matches: int  # if everybody played every deal


def stopped_of(saved: SavedRun) -> Stopped | None:
    plan = saved.plan
    if (rule := plan.spec.stopping) is None:
        return None
    stage = plan.stages[-1]
    best = stage.decisions[-1].best if stage.decisions else None
    out_after = {name: decision.deals for decision in stage.decisions for name in decision.out}
    return Stopped(
        settled=stage.is_settled,
        best=best,
        dropped=[name for name in out_after if name != best],
        goal=rule.goal,
        confidence=rule.confidence,
        measure=measure_of(plan.spec),
        out_after=out_after,
        most_deals=plan.spec.deals,
        matches=plan.schedule.matches,
        most_matches=_most_matches(plan),
    )


def _most_matches(plan: Plan) -> int:
    spec = plan.spec
    return spec.deals * spec.seats * (len(spec.contestants) if all_play_every_deal(spec) else 1)
