"""Make one spec from another."""

from collections.abc import Mapping
from typing import Any

from ...engine import InputError
from ...games import find_game
from ...games.libraries import check_playable
from ...inputs.validation import validated
from ...providers.defaults import with_defaults
from ...providers.listing import UNLISTED, Listing
from .model import ModelAgent, RunLimits, Spec
from .parsing import nowhere


def with_limits(spec: Spec, limits: Mapping[str, Any]) -> Spec:
    changed = validated(RunLimits, spec.limits.model_dump(exclude_unset=True) | dict(limits), nowhere)
    return spec.model_copy(update={"limits": changed})


def under_rules(spec: Spec, rules: str | None, options: Mapping[str, Any]) -> Spec:
    """`spec` with another version of its game, or other options. Its agents are not looked up."""
    game = find_game(rules or spec.game)
    if game.name != spec.game.partition("@")[0]:
        raise InputError(f"--rules must be a version of the same game: this run is of {spec.game}.")
    if options.get("seats", spec.seats) != spec.seats:
        raise InputError("the number of seats cannot change: the saved orders belong to their seats.")
    spec = spec.model_copy(update={"options": spec.options | dict(options)})
    check_playable(game, spec.game_options, spec.seats)
    return spec.model_copy(
        update={"game": game.id, "options": {"seats": spec.seats} | game.changed(spec.game_options)}
    )


def revised(spec: Spec, paths_as_in: Spec | None, **changes: Any) -> Spec:
    new = spec.model_copy(update=changes)
    new._folder = (paths_as_in or spec).folder  # pyright: ignore[reportPrivateUsage]
    return new


def without_design(spec: Spec) -> Spec:
    """For a single match that is taken from a spec, to which its gauntlet and its stopping rule do not apply."""
    return spec.model_copy(update={"schedule": None, "references": None, "stopping": None})


def capped(spec: Spec, listings: Mapping[str, Listing] | None = None) -> Spec:
    """The spec of a new run, in which every model has its cap and its other defaults spelt out.

    `listings` holds what the servers say of the models, by agent. Without it, a cap may yet be lowered.
    """
    listings = listings or {}
    agents = [
        with_defaults(agent, listings.get(agent.name, UNLISTED)) if isinstance(agent, ModelAgent) else agent
        for agent in spec.agents
    ]
    return spec.model_copy(update={"agents": agents})
