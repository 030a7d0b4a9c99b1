"""Find what would stop a run before anything is played or paid for."""

import asyncio
import logging
from collections.abc import Iterable, Iterator

from ...agents.program import check_program
from ...engine import InputError
from ...engine.wording import count
from ...games import find_game
from ...games.kinds import kind_of_game
from ...providers.errors import SetupError
from ...providers.listing import Listing
from ...providers.preflight import cautions, check_settings, listing_of, preflight
from ...providers.prices import check_budget, price_of
from ...records.spec import Agent, CommandAgent, ModelAgent, PythonAgent, Spec, capped
from ...workers.background import run_in_background
from ...workers.pool import Workers


def fitted_to_servers(spec: Spec, workers: Workers) -> Spec:
    """The spec of a new run, with defaults that its servers take. A default that is lowered is warned of."""
    if not spec.models:
        return spec
    check_batches(spec, workers.is_remote)
    # A worker asks, because only the machines that will play need the keys.
    [listings] = workers.map_in_order(listings_for, [spec], 0)
    for agent in spec.models:
        for caution in cautions(agent, listings[agent.name]):
            logging.getLogger("darkforest").warning("Agent %r: %s", agent.name, caution)
    spec = capped(spec, listings)
    _warn_of_unequal_schemas(spec)
    return spec


def _warn_of_unequal_schemas(spec: Spec) -> None:
    """The schema of a whole match lets a model give illegal orders that the schema of one turn would prevent."""
    sent = {bool(a.prompt_cache): a.name for a in spec.models if a.structured and not a.json_mode}
    if len(sent) > 1 and find_game(spec.game).all_orders:
        logging.getLogger("darkforest").warning(
            "Agent %r is sent one schema for the whole match, which keeps its prompt cache, while the schema of %r "
            "also rules out each turn's illegal orders. For equal terms, give every model the same prompt_cache.",
            sent[True],
            sent[False],
        )


def listings_for(spec: Spec) -> dict[str, Listing]:
    """What the servers say of the models, by agent. The requests cost nothing."""

    async def ask_all() -> list[Listing]:
        return await asyncio.gather(*map(listing_of, spec.models))

    return {agent.name: found for agent, found in zip(spec.models, run_in_background(ask_all()), strict=True)}


def check_batches(spec: Spec, on_cluster: bool = False) -> None:
    """Refuse a run in which an agent with `batch = true` could not work, or would not play on equal terms."""
    if not (batched := [agent.name for agent in spec.models if agent.batch]):
        return
    if not kind_of_game(spec.game).graded:
        problem = (
            f"each turn of {spec.game} could wait a day, so batch is only for exams and judges. Remove batch"
        )
    elif spec.policy.timeouts == "forfeit":
        problem = 'a batch cannot keep a time control. Remove batch, or timeouts = "forfeit" from [policy]'
    elif spec.limits.max_seat_cost_usd is not None:
        problem = (
            "at the price of a batch, max_seat_cost_usd would buy it twice the tokens. "
            "Remove batch, or limit seats with max_seat_tokens"
        )
    elif on_cluster:
        problem = (
            "a batch is submitted and collected by one process, so batch cannot be used with --scheduler. "
            "Leave out one of them"
        )
    else:
        return
    raise InputError(f"agent {batched[0]!r}: {problem}.")


def batch_warnings(spec: Spec) -> list[str]:
    if spec.stopping is None or not any(agent.batch for agent in spec.models):
        return []
    return [
        f"[stopping] looks at the results after as few as {count(spec.stopping.every, 'question')}, and each look "
        "waits for a batch, which may take a day. To wait less often, raise every in [stopping]."
    ]


def check_budgets(spec: Spec) -> None:
    """A budget that could not be kept is refused, and so is a setting that cannot work. Needs no network."""
    check_batches(spec)
    for agent in spec.models:
        try:
            check_budget(agent, spec.limits)
            check_settings(agent)
        except SetupError as error:
            raise InputError(f"agent {agent.name!r}: {error}") from None
        if spec.limits.max_seat_cost_usd is not None and price_of(agent) is None:
            raise InputError(
                f"agent {agent.name!r}: max_seat_cost_usd needs a known price. "
                "Add price = { input = ..., output = ... }, in USD per million tokens."
            )


def program_problems(spec: Spec, agents: Iterable[Agent]) -> Iterator[tuple[str, InputError]]:
    """The name of each program among `agents` that cannot be loaded, and why."""
    for agent in agents:
        if isinstance(agent, PythonAgent | CommandAgent):
            run = agent.python if isinstance(agent, PythonAgent) else agent.command
            try:
                check_program(run, spec.folder, spec.limits.timeout_s)
            except InputError as error:
                yield agent.name, error


def check_agents(spec: Spec) -> None:
    """Reach every server, without a paid call, and load every program."""
    check_budgets(spec)
    for name, problem in program_problems(spec, spec.agents):
        raise InputError(f"agent {name!r}: {problem}")
    if spec.models and (problems := run_in_background(_reach_all(spec))):
        raise InputError("\n".join(problems))


async def _reach_all(spec: Spec) -> list[str]:
    async def reach(agent: ModelAgent) -> str | None:
        try:
            await preflight(agent, spec.limits)
        except SetupError as error:
            return f"agent {agent.name!r}: {error}"
        return None

    return [problem for problem in await asyncio.gather(*map(reach, spec.models)) if problem]
