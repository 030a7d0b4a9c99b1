"""Decide whether a spec continues the run in a folder. Only what cannot shape play may differ."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from ..engine import InputError
from ..games import find_game
from ..providers.defaults import with_recorded
from ..replays import Damage
from ..replays.calllog import CallLog
from ..replays.folder import RunFolder
from .history.entries import GROWING
from .logs import AmendmentRecord, read_calls
from .origins import Rerun
from .plan import Plan, now, read_plan, seed_from, spec_record
from .spec import Agent, CommandAgent, ModelAgent, PythonAgent, Spec, SpecSource, load_spec

# The limits that may change when a run resumes, and those that may only be raised.
AMENDABLE = ("concurrency", "requests_per_minute", "max_cost_usd", "max_tokens")
RAISABLE = ("timeout_s", "max_reply_bytes")


def game_begun(out: Path | None) -> str | None:
    """The game and version of the run in the folder `out`, if there is one."""
    if out is None:
        return None
    try:
        return read_plan(RunFolder(out)).spec.game
    except (Damage, OSError):
        return None  # opening the folder reports what is wrong with it


def spec_for(source: SpecSource, out: Path | None) -> Spec:
    """The spec that begins a run in `out`, or continues the one that is there under its own game version."""
    return load_spec(source, game_begun(out))


def with_planned_defaults(folder: RunFolder, plan: Plan, spec: Spec, is_open: bool) -> Spec:
    """`spec`, with the run's own values where it leaves out a setting whose default may have changed since.

    Those are the policy for timeouts, the limits on one reply, and each model's cap and other defaults.
    `is_open` says that more is to be played.
    """
    policy = spec.policy
    if "timeouts" not in policy.model_fields_set:
        policy = policy.model_copy(update={"timeouts": plan.spec.policy.timeouts})
    limits = with_raised_limits(folder, plan, spec).limits
    planned = {agent.name: agent.model_dump() for agent in plan.spec.models}
    uncapped = [agent.name for agent in plan.spec.models if agent.max_tokens is None]
    if limits.has_budget and uncapped and not plan.spec.limits.has_budget and is_open:
        raise InputError(
            f"{folder.path} began with no cap on the replies of {uncapped[0]!r}, so a budget could not be held, "
            "and a cap now would change play. Continue it without a budget; Ctrl-C stops it at no loss."
        )
    agents = [
        with_recorded(agent, planned.get(agent.name, {})) if isinstance(agent, ModelAgent) else agent
        for agent in spec.agents
    ]
    if len(plan.stages) > 1:  # A spec may list a newcomer anywhere, and the plan has it last.
        agents = in_planned_order(agents, plan.spec)
    return spec.model_copy(update={"policy": policy, "limits": limits, "agents": agents})


def in_planned_order(agents: list[Agent], planned: Spec) -> list[Agent]:
    places = {agent.name: place for place, agent in enumerate(planned.agents)}
    return sorted(agents, key=lambda agent: places.get(agent.name, len(places)))


def with_raised_limits(folder: RunFolder, plan: Plan, spec: Spec) -> Spec:
    """`spec` with the run's present value for each RAISABLE limit that it leaves out."""
    in_force = limits_in_force(folder, plan)
    left_out = {name: in_force[name] for name in RAISABLE if name not in spec.limits.model_fields_set}
    return spec.model_copy(update={"limits": spec.limits.model_copy(update=left_out)})


def limits_in_force(folder: RunFolder, plan: Plan) -> dict[str, Any]:
    """The limits that may change, as the plan and its amendments have left them."""
    limits = {name: getattr(plan.spec.limits, name) for name in AMENDABLE + RAISABLE}
    for record in read_calls(folder.calls):
        if record["type"] == "amendment":
            limits |= record["limits"]
    return limits


def check_same_run(
    folder: RunFolder, plan: Plan, seed: bytes, spec: Spec, origin: Rerun | None, line_up: list[int] | None
) -> None:
    """Raises InputError, naming each difference, unless `spec` is the plan's but for limits that may change."""
    changes = list(_differences(_fixed(plan.spec), _fixed(spec), ""))
    was_given = plan.record.seed_source == "spec"
    if was_given != (spec.seed is not None) or (was_given and seed_from(spec.seed) != seed):
        changes.append("seed is not the one that the run began with")
    if origin != plan.record.origin or (line_up and [line_up] != plan.record.schedule.groups()):
        changes.append(f"it is a {plan.record.origin.label() if plan.record.origin else 'run, not a rerun'}")
    if not changes and find_game(spec.game).rules_hash != plan.schedule.rules:
        changes.append(f"the installed rules of {spec.game} are not those that the run began with")
    if changes:
        is_larger = len(spec.agents) > len(plan.spec.agents) or spec.deals > plan.spec.deals
        is_larger |= any(change.startswith(f"task_options.{name} ") for change in changes for name in GROWING)
        listed = "".join(f"\n  {change}" for change in changes[:10])
        raise InputError(
            f"{folder.path} holds another run, and is left as it is:{listed}\n"
            f"{'To add agents, deals or questions to it, give --extend. ' if is_larger else ''}"
            f"Choose another --out, or restore the spec. "
            f"Only these [limits] of the whole run may change: {', '.join(AMENDABLE)}. "
            f"These may be raised: {', '.join(RAISABLE)}. Of a model's own settings, only stream may change."
        )


def is_same_agent(planned: Agent, given: Agent) -> bool:
    """Whether `given` would continue the play of `planned`."""
    if isinstance(given, ModelAgent):
        given = with_recorded(given, planned.model_dump())
    one, other = (each.model_dump(mode="json", exclude={"stream"}) for each in (planned, given))
    return one == other


def check_only_raised(folder: RunFolder, plan: Plan, spec: Spec, is_open: bool) -> None:
    """Raises InputError if `spec` lowers a RAISABLE limit, or raises one that is a rule of play."""
    in_force = limits_in_force(folder, plan)
    for name in RAISABLE:
        old, new = in_force[name], getattr(spec.limits, name)
        change = f"{folder.path} is left as it is: limits.{name} was {_shown(old)} and is now {_shown(new)}"
        if new < old:
            raise InputError(
                f"{change}, and it can only be raised. Leave it out, give --{name.replace('_', '-')} {old}, "
                "or choose another --out."
            )
        # Once play is over, the limit concerns only the judges.
        if new > old and name == "timeout_s" and _has_time_control(plan) and is_open:
            raise InputError(
                f"{change}, but in this run a timeout costs a turn, so the limit must be the same in every "
                "match. Leave it out to continue, or choose another --out."
            )


def _has_time_control(plan: Plan) -> bool:
    """Whether `timeout_s` is a rule of play for all who are bound by it."""
    return plan.spec.policy.timeouts == "forfeit" or (_has_programs(plan) and not plan.spec.models)


def _has_programs(plan: Plan) -> bool:
    return any(isinstance(agent, PythonAgent | CommandAgent) for agent in plan.spec.agents)


def amend(folder: RunFolder, log: CallLog, plan: Plan, spec: Spec) -> None:
    """Append an amendment if `spec` changes the limits in force."""
    in_force = limits_in_force(folder, plan)
    wanted = {name: getattr(spec.limits, name) for name in AMENDABLE + RAISABLE}
    changed = {name: value for name, value in wanted.items() if value != in_force[name]}
    if "timeout_s" in changed and _has_programs(plan):
        logging.getLogger("darkforest").warning(
            "The new timeout_s is for models. Programs keep the %g s that the run began with.",
            plan.spec.limits.timeout_s,
        )
    if changed:
        log.write(AmendmentRecord(type="amendment", time=now(), limits=changed), {})


def _fixed(spec: Spec) -> dict[str, Any]:
    record = spec_record(spec)
    record.pop("judges", None)  # they come after play, and more may be added at any time
    may_change = AMENDABLE + RAISABLE
    record["limits"] = {name: value for name, value in record["limits"].items() if name not in may_change}
    for agent in record["agents"]:
        agent.pop("stream", None)  # it changes how a reply travels, and not what is asked or stored
    names = [agent["name"] for agent in record["agents"]]
    return record | {"agents": dict(zip(names, record["agents"], strict=True)), "the list of agents": names}


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        before, after = cast(dict[str, Any], old), cast(dict[str, Any], new)
        # An agent that came or went shows in the list of agents; its settings would only be noise.
        keys = [key for key in before | after if place != "agents" or (key in before and key in after)]
        for key in keys:
            yield from _differences(before.get(key), after.get(key), f"{place}.{key}".lstrip("."))
    elif old != new:
        yield f"{place} was {_shown(old)} and is now {_shown(new)}"


def _shown(value: Any) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)[:200]
