"""Work out what a spec adds to a closed run: newcomers, further deals, or what an early closing called off."""

from collections.abc import Sequence
from importlib.metadata import version
from itertools import chain
from typing import Any, NamedTuple

from ...engine import InputError
from ...engine.wording import count, shell
from ...exams.build import further_tasks
from ...games import find_game
from ...games.kinds import kind_of_game
from ...judges.novelty.judge import is_novelty
from ...judges.store import sets_in
from ...records.amendments import in_planned_order, is_same_agent
from ...records.history.entries import GROWING, Extension, append_entry
from ...records.history.joined import Joined, Part
from ...records.history.stages import all_play_every_deal, catching_up, without
from ...records.holdouts import take_use, usable_holdout
from ...records.lineups import line_ups, line_ups_for_newcomers, stored_form
from ...records.manifest import summary
from ...records.plan import Plan, now, read_plan
from ...records.saved import SavedRun
from ...records.spec import Agent, Spec, capped
from ...records.taskfile import AnyTask, stored_tasks
from ...replays import Damage, disk
from ...replays.folder import RunFolder
from ...workers.pool import Workers
from .opening import Draft, check_no_packet, continued
from .players import check_players, due_to_play
from .preflight import fitted_to_servers


class Extended(NamedTuple):
    """A run as it would be. Nothing of it is written yet."""

    plan: Plan
    spec: Spec  # to play it with


def check_extendable(folder: RunFolder) -> None:
    """A mistyped folder must not turn into a new run, which would pay for everything again."""
    check_no_packet(folder)
    if not folder.plan.exists():
        raise InputError(
            f"{folder.path} holds no run to extend. Check --out, or leave out --extend to begin one."
        )


def extend_run(folder: RunFolder, spec: Spec, workers: Workers) -> None:
    """Append the extension that `spec` asks for, if it adds anything. The caller holds the lock."""
    if (extended := extension_of(folder, spec, workers)) is None:
        return
    plan, spec = extended
    check_players(workers, due_to_play(spec, plan, folder), plan.schedule.tasks)
    if disk.read_json(folder.manifest) != summary(folder)[0]:
        raise Damage("corrupt", "its files are not those that its manifest lists (see darkforest verify)")
    entry = plan.history[-1]
    if spec.holdout and plan.stages[-1].newcomers:
        entry = entry.model_copy(update={"holdout_use": take_use(spec)[1].use})
    append_entry(folder, entry)


def extension_of(folder: RunFolder, spec: Spec, workers: Workers | None = None) -> Extended | None:
    """None if `spec` only continues the run. Without `workers`, no server is asked for a newcomer's defaults."""
    plan = read_plan(folder)
    if plan.record.origin or plan.spec.has_person or kind_of_game(plan.spec.game).pooled:
        what = "peer review" if kind_of_game(plan.spec.game).pooled else "match with a person"
        raise InputError(
            f"{folder.path} is a {plan.record.origin.kind if plan.record.origin else what}, which cannot be "
            "extended. Play a new run, in another --out."
        )
    leaving = _to_withdraw(folder, plan, spec)
    known = {agent.name for agent in plan.spec.agents} - {agent.name for agent in leaving}
    if lacking := sorted(known - {agent.name for agent in spec.agents}):
        raise InputError(
            f"{folder.path} has the agent {lacking[0]!r}, and the spec does not. An extension keeps every agent, "
            "so put it back."
        )
    newcomers = [agent for agent in spec.agents if agent.name not in known]
    if late := [agent.name for agent in newcomers if agent.name in (spec.references or ())]:
        raise InputError(
            f"{late[0]!r} cannot join as a reference, since every contestant must meet the same ones. "
            "Add it as a contestant, or begin a new run."
        )
    staying = [agent for agent in spec.agents if agent.name in known]
    draft = Draft(as_before(spec.model_copy(update={"agents": [*staying, *leaving]}), plan.spec))
    _, seed, _ = continued(folder, draft)
    tasks = further_tasks(plan, spec, seed)
    deals = _deals(plan, spec, tasks)
    if not _adds_anything(folder, plan, bool(newcomers or leaving), deals):
        return None
    if not folder.manifest.exists():
        raise InputError(
            f"{folder.path} is not finished, and only a finished run is extended. Finish it with the spec that it "
            f"has now, or end it where it stands: darkforest close {shell(folder.path)}"
        )
    _check_judges(folder)
    _, _, resumed = continued(folder, draft, reopening=True)
    if newcomers:
        usable_holdout(spec)
        joining = resumed.model_copy(update={"agents": newcomers})
        newcomers = (fitted_to_servers(joining, workers) if workers else capped(joining)).agents
    agents = [*(agent for agent in resumed.agents if agent.name in known), *newcomers]
    changes = {"agents": agents, "deals": deals, "task_options": spec.task_options}
    whole = resumed.model_copy(update=changes)
    withdrawn = [agent.name for agent in leaving]
    return Extended(plan.followed_by(_entry(folder, plan, whole, newcomers, withdrawn, tasks)), whole)


def _to_withdraw(folder: RunFolder, plan: Plan, spec: Spec) -> list[Agent]:
    """Earlier newcomers that `spec` changes or leaves out, if they never answered, as with a mistyped model."""
    given = {agent.name: agent for agent in spec.agents}
    joined = {name: number for number, stage in enumerate(plan.stages) for name in stage.newcomers}
    later = [agent for agent in plan.spec.agents if agent.name in joined]
    changed = [a for a in later if not (a.name in given and is_same_agent(a, given[a.name]))]
    if not changed:
        return []
    saved = SavedRun(folder.path)
    answered = {
        record["key"]["agent"]
        for record in saved.calls()
        if (record["type"] == "reply" or record["type"] == "turn") and record["failure"] != "outage"
    }
    stored = chain.from_iterable(file.matches for file in folder.replay_files())
    answered.update(chain.from_iterable(map(plan.schedule.seats, stored)))
    if saved.waiting_in_batches() or any(agent.name in answered for agent in changed):
        return []
    if plan.stages[-1].closing is None:
        raise InputError(
            f"{changed[0].name!r} has never answered, so it can be corrected or left out. First close the run, "
            f"and then give this command again: darkforest close {shell(folder.path)}"
        )
    if all_play_every_deal(plan.spec):
        return changed
    # Whoever joined with it or after it has line-ups that seat it, and so must join anew.
    leaving = [agent for agent in later if joined[agent.name] >= joined[changed[0].name]]
    return [] if any(plan.schedule.matches_of().get(agent.name) for agent in leaving) else leaving


def as_before(spec: Spec, planned: Spec) -> Spec:
    """`spec` without all that an extension may add, so that any other difference from the plan shows."""
    known = {agent.name for agent in planned.agents}
    options = spec.task_options
    if options is not None and planned.task_options is not None:
        options = {name: value for name, value in options.items() if name not in GROWING}
        options |= {name: value for name, value in planned.task_options.items() if name in GROWING}
    agents = in_planned_order([agent for agent in spec.agents if agent.name in known], planned)
    return spec.model_copy(update={"agents": agents, "deals": planned.deals, "task_options": options})


def _deals(plan: Plan, spec: Spec, tasks: Sequence[AnyTask]) -> int:
    if spec.task_options is None or plan.spec.task_options is None:
        return spec.deals
    if (repeats := spec.task_options["repeats"]) < (before := plan.spec.task_options["repeats"]):
        raise InputError(f"repeats was {before} and is now {repeats}. An extension can only raise it.")
    return (len(plan.schedule.tasks) + len(tasks)) * repeats


def _adds_anything(folder: RunFolder, plan: Plan, has_other_agents: bool, deals: int) -> bool:
    """Raises InputError for a spec that differs from the run's, and yet has nothing new to play."""
    schedule, stage = plan.schedule, plan.stages[-1]
    reached = 1 + max(schedule.deal(stretch[-1]) for stretch in schedule.stretches())
    if deals < reached:
        raise InputError(
            f"{folder.path} has {count(reached, 'deal')}, and the spec asks for {deals:,}. An extension can only "
            f"add, so give at least {reached:,}."
        )
    if has_other_agents or (stage.closing and deals > stage.closing.deals):
        return True
    if deals == plan.spec.deals:
        return False
    if stage.is_settled:
        raise InputError(
            f"{folder.path} is settled, so no further deal would be played. It is left as it is."
        )
    if deals < plan.spec.deals:
        raise InputError(
            f"{folder.path} has its {count(deals, 'deal')} already. Raise deals, or add an agent."
        )
    return True


def _check_judges(folder: RunFolder) -> None:
    """The novelty judge scores each answer against the run's others, unless it was given a crowd."""
    for each in sets_in(folder.judgments):
        options: Any = each.info.settings.get("options")
        if is_novelty(each.info) and isinstance(options, dict) and "crowd" not in options:
            raise InputError(
                f"the judge {each.info.name!r} scored each answer against the others in {folder.path}, so new "
                "answers would change its scores. Move its folder out of judgments/, extend the run, and judge "
                "it again. With --crowd FILE, its scores do not depend on who else plays."
            )


def _entry(
    folder: RunFolder,
    plan: Plan,
    spec: Spec,
    newcomers: list[Agent],
    withdrawn: list[str],
    tasks: Sequence[AnyTask],
) -> Extension:
    first: list[list[int]] = []
    later: list[list[int]] = []
    if not all_play_every_deal(spec):
        agents = len(spec.agents)
        later = line_ups(agents, spec.seats, spec.deals, find_game(spec.game).alternating_teams)
        if newcomers:
            tables, deals = catching_up(without(_parts(plan), withdrawn), spec, len(newcomers))
            first = line_ups_for_newcomers(agents - len(newcomers), agents, spec.seats, tables * deals)
    options = spec.task_options
    return Extension(
        product=f"darkforest {version('darkforest')}",
        time=now(),
        extends=disk.read_json(folder.manifest)["root"],
        deals=spec.deals,
        agents=[agent.model_dump(mode="json", exclude_none=True) for agent in newcomers],
        catching_up=stored_form(first),
        line_ups=stored_form(later),
        task_options=None if options is None else {name: options.get(name) for name in GROWING},
        tasks=stored_tasks(tasks) if tasks else None,
        withdrawn=withdrawn,
    )


def _parts(plan: Plan) -> Sequence[Part]:
    schedule = plan.schedule
    if isinstance(schedule, Joined):
        return schedule.parts
    return [Part(0, schedule, range(schedule.deals), schedule.deals, plan.spec.contestants)]
