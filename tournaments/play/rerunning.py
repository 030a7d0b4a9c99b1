"""Ask agents to act again in one saved match, as a new run that points at the old one."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...engine.ids import match_number
from ...games import find_game, quote
from ...games.registry import version_meant
from ...providers.defaults import with_recorded
from ...records.amendments import RAISABLE, game_begun, limits_in_force
from ...records.collections import option_text
from ...records.origins import Rerun
from ...records.progress import OnProgress, ignore
from ...records.saved import SavedRun, reading, saved_matches
from ...records.spec import (
    Agent,
    BotAgent,
    ModelAgent,
    Spec,
    agent_for,
    check_rulebook,
    load_spec,
    revised,
    under_rules,
    with_limits,
    without_design,
)
from ...replays import Replay
from ...workers.processes import LocalWorkers
from .lockstep import Diverged, play_under, recorded_play
from .opening import Draft, original_match, secrets_to_reuse
from .running import RunResult, play_draft

# Settings that do not make an agent another one.
_ACCESS_SETTINGS = {"base_url", "api_key_env", "headers", "headers_env", "price", "stream"}


@dataclass(frozen=True)
class RerunResult(RunResult):
    rerun: "Divergence | None" = None  # how play differed from the original; None until a repeat is saved


def rerun(
    run: str | os.PathLike[str],
    match: int | str,
    out: str | os.PathLike[str],
    *,
    from_decision: int = 1,
    times: int = 1,
    seats: Mapping[int, str | Mapping[str, Any]] | None = None,
    spec: Spec | Mapping[str, Any] | str | os.PathLike[str] | None = None,
    rules: str | None = None,
    options: Mapping[str, Any] | None = None,
    limits: Mapping[str, Any] | None = None,
    on_progress: OnProgress = ignore,
) -> RerunResult:
    """Keep the saved answers before `from_decision`, and ask for the rest, `times` times over.

    `seats` puts another agent in a seat: by its name in the run or in `spec`, or as a spec's table.
    It resumes like any run.
    """
    old, match = SavedRun(run), match_number(match)
    if old.plan.record.origin is not None:
        raise InputError(
            f"{old.path} is itself derived ({old.plan.record.origin.kind}). Give a run that agents played."
        )
    kept = secrets_to_reuse(old)
    replay = next(saved_matches(run, match))
    given = None if spec is None else load_spec(spec, old.plan.spec.game)
    with reading(old.path):
        asked = [decision for decision, _ in recorded_play(replay)[1]]
        last = asked[-1].number
    if not 1 <= from_decision <= last:
        raise InputError(f"--from-decision must be from 1 to {last} in match {match}.")
    if not 1 <= times <= 1_000_000:
        raise InputError("--times must be from 1 to 1,000,000.")
    seated = _agents_by_seat(old, replay, seats or {}, given)
    for seat in seats or {}:
        if not any(d.view.seat == seat and d.number >= from_decision for d in asked) and from_decision > 1:
            raise InputError(f"seat {seat} had no decision from {from_decision} on. Start at an earlier one.")
    agents = list({agent.name: agent for agent in seated}.values())
    if rules is not None:
        rules = version_meant(rules, game_begun(Path(out)))
    base = under_rules(_inherited_spec(old, Path(out)), rules, options or {})
    holdout = old.plan.record.holdout
    if holdout and not {agent.name for agent in agents} <= {agent.name for agent in old.plan.spec.agents}:
        raise InputError(
            f"{old.path} was played on {holdout.words()}, and a new agent would see it uncounted. "
            "Play that agent in a run of its own on the holdout."
        )
    # Whoever reruns a match may not be who declared the run.
    declared = given.disclosure if given else None
    new = with_limits(revised(base, given, deals=times, agents=agents, disclosure=declared), limits or {})
    if (new.game, new.options) != (old.plan.spec.game, old.plan.spec.options):
        _check_reachable(replay, new, from_decision)
    check_rulebook(new)
    origin = Rerun(
        run=old.root,
        match=match,
        deal=replay.header.deal,
        digest=replay.digest.hex(),
        from_decision=from_decision,
        rotation=old.plan.schedule.together_with(match).index(match) % len(seated)
        if old.plan.spec.references
        else None,
    )
    changes = [
        f"{seated[s].name} in seat {s}"
        for s, name in enumerate(replay.header.seats)
        if seated[s].name != name
    ]
    if new.game != old.plan.spec.game:
        changes.append(new.game)
    changes += [f"{name}={option_text(value)}" for name, value in (options or {}).items()]
    origin = origin.model_copy(update={"changes": changes})
    line_up = [agents.index(agent) for agent in seated]
    tasks = [replay.header.task] if replay.header.task else []
    draft = Draft(
        new, origin, kept, line_up, replay, holdout=holdout, tasks=tasks, scorecard=old.plan.scorecard
    )
    result = play_draft(draft, Path(out), LocalWorkers(), on_progress)
    return RerunResult(**vars(result), rerun=divergence(out) if result.matches else None)


def _agents_by_seat(
    old: SavedRun, replay: Replay, changes: Mapping[int, str | Mapping[str, Any]], given: Spec | None
) -> list[Agent]:
    offered = {agent.name: agent for agent in given.agents} if given else {}
    played = {agent.name: agent for agent in old.plan.spec.agents}
    known = played | offered
    wanted = dict(enumerate(replay.header.seats)) | dict(changes)
    if len(wanted) != len(replay.header.seats):
        raise InputError(f"a seat must be from 0 to {len(replay.header.seats) - 1} in this match.")
    seated: list[Agent] = []
    for seat, each in wanted.items():
        # Even a hosted model's entry chooses which of the reader's keys is sent, and what is paid for.
        packets_own = old.is_packet and isinstance(each, str) and each in played and each not in offered
        if packets_own and isinstance(played[str(each)], ModelAgent):
            raise InputError(
                f"{each!r} is a model, and nothing that a packet names is called. Define it yourself in "
                f"--spec FILE, or put another agent in its place with --seat {seat}=AGENT."
            )
        if isinstance(each, str) and each in known:
            agent = known[each]
            if isinstance(agent, ModelAgent) and each in played:
                agent = with_recorded(agent, played[each].model_dump())
            # Otherwise an edited prompt or model would pass for the same agent changing its mind.
            if each in played and agent.model_dump(exclude=_ACCESS_SETTINGS) != played[each].model_dump(
                exclude=_ACCESS_SETTINGS
            ):
                raise InputError(
                    f"--spec defines {each!r} differently from the run. Give the new agent a name of its own, "
                    "and seat it with --seat."
                )
        else:
            table = {"model" if ":" in each else "bot": each} if isinstance(each, str) else dict(each)
            agent = agent_for(old.plan.spec.game, table)
        # A run folder may come from someone else, so what it names is never executed on its word alone.
        if isinstance(each, str) and not isinstance(agent, BotAgent | ModelAgent) and each not in offered:
            raise InputError(
                f"{each!r} is a program. To run it again, give the spec that defines it: --spec FILE."
            )
        if any(other.name == agent.name and other != agent for other in seated):
            raise InputError(
                f"two different agents are called {agent.name!r}. Give the new one a name of its own."
            )
        seated.append(agent)
    return seated


def _check_reachable(replay: Replay, spec: Spec, from_decision: int) -> None:
    game = find_game(spec.game)
    played = play_under(replay, game, replay.header._replace(options=spec.game_options))
    if isinstance(played, Diverged) and not played.at_tool and played.decision < from_decision:
        raise InputError(
            f"under these rules the match diverges at decision {played.decision}, "
            f"so --from-decision can be at most {played.decision}."
        )


@dataclass(frozen=True)
class Repeat:
    match: int
    scores: list[float]
    # The first answer that is not the original's. All None if play was the same.
    decision: int | None
    seat: int | None
    was: str | None
    now: str | None


@dataclass(frozen=True)
class Divergence:
    label: str
    original_seats: list[str]
    original_scores: list[float]
    seats: list[str]
    diverged: int
    changed_scores: int
    by_decision: dict[int, int]  # how many repeats first differed there
    repeats: list[Repeat]


def divergence(run: str | os.PathLike[str]) -> Divergence:
    """How often, and where, a rerun's play left the original. Speech counts; private notes do not."""
    saved = SavedRun(run)
    origin = saved.plan.record.origin
    if not isinstance(origin, Rerun):
        raise InputError(f"{saved.path} is not a rerun. Give the --out folder of `darkforest rerun`.")
    with reading(saved.path):
        original = original_match(saved.folder, origin)
        before, scores = _answers(original), list(original.outcome().points)
        repeats = [_repeat(replay, before) for replay in saved.matches()]
    firsts = Counter(repeat.decision for repeat in repeats if repeat.decision is not None)
    return Divergence(
        label=origin.label(),
        original_seats=list(original.header.seats),
        original_scores=scores,
        seats=saved.plan.schedule.seats(0),
        diverged=firsts.total(),
        changed_scores=sum(repeat.scores != scores for repeat in repeats),
        by_decision=dict(sorted(firsts.items())),
        repeats=repeats,
    )


def _answers(replay: Replay) -> list[tuple[int, int, str]]:
    played = recorded_play(replay)[1]
    return [
        (asked.number, asked.view.seat, answer.failure or quote(answer.order)) for asked, answer in played
    ]


def _repeat(replay: Replay, before: list[tuple[int, int, str]]) -> Repeat:
    scores = list(replay.outcome().points)
    after = _answers(replay)
    for index in range(max(len(before), len(after))):
        was, now = (side[index] if index < len(side) else None for side in (before, after))
        if was != now and (first := now or was):
            decision, seat, _ = first
            old_answer = was[2] if was else None
            new_answer = now[2] if now else None
            return Repeat(replay.header.match, scores, decision, seat, old_answer, new_answer)
    return Repeat(replay.header.match, scores, None, None, None, None)


def _inherited_spec(old: SavedRun, out: Path) -> Spec:
    """The original's spec with the limits that it ended with. A rerun that has begun keeps its own."""
    source = SavedRun(out) if game_begun(out) else old
    with reading(source.path):
        in_force = limits_in_force(source.folder, source.plan)
    # In a plan of format 1 nobody declared the time control, so a new run does not inherit it.
    is_undeclared = source is old and old.plan.record.format == 1
    timeouts = "outage" if is_undeclared else source.plan.spec.policy.timeouts
    policy = old.plan.spec.policy.model_copy(update={"timeouts": timeouts})
    spec = with_limits(without_design(old.plan.spec), {name: in_force[name] for name in RAISABLE})
    return spec.model_copy(update={"policy": policy})
