"""Find a best response to a field: race many starting points, evolve the best of them, and race the results.

A match says little, so no policy gets many. Evolution pools the evidence instead: a setting that helps spreads
through a generation, whichever policies carry it.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache

from darkforest.agents.bots.policies.settings import Tactics

from .arena import Choices, Draws, Field

CHILDREN = 28
PARENTS = 7
DEALS = 20  # for each child
MUTATIONS = 3  # settings changed in a child, on average
NO_LIMITS: Choices = {}


@cache
def choices(settings: type[Tactics]) -> dict[str, Sequence[int]]:
    return {each.name: each.metadata["choices"] for each in fields(settings)}


def random_policy(settings: type[Tactics], draws: Draws, limits: Choices = NO_LIMITS) -> Tactics:
    return settings(
        **{name: draws.pick(limits.get(name, values)) for name, values in choices(settings).items()}
    )


def mutate(policy: Tactics, draws: Draws, limits: Choices) -> Tactics:
    """Half of the changes are to a neighbouring value, and half to any."""
    changes, allowed = {}, {**choices(type(policy)), **limits}
    for name, values in allowed.items():
        if len(values) == 1 or draws.random() * len(allowed) >= MUTATIONS:
            continue
        ordered, value = sorted(set(values)), getattr(policy, name)
        if draws.below(2) and value in ordered:
            place = ordered.index(value)
            changes[name] = draws.pick(ordered[max(0, place - 1) : place] + ordered[place + 1 : place + 2])
        else:
            changes[name] = draws.pick(values)
    return replace(policy, **changes)


def cross(one: Tactics, other: Tactics, draws: Draws) -> Tactics:
    return replace(one, **{name: getattr(other, name) for name in choices(type(one)) if draws.below(2)})


def graft(policy: Tactics, donor: Tactics, draws: Draws) -> Tactics:
    """Takes a run of settings from `donor`. Neighbours serve one purpose, so a run carries a whole habit over."""
    names = list(choices(type(policy)))
    length = 6 + draws.below(len(names) // 3)
    first = draws.below(len(names) + length) - length
    return replace(
        policy, **{name: getattr(donor, name) for name in names[max(0, first) : first + length + 1]}
    )


def consensus(policies: Sequence[Tactics]) -> Tactics:
    """The median of each setting, which drops the mutations that have not spread."""
    names, middle = choices(type(policies[0])), len(policies) // 2
    return replace(
        policies[0], **{name: sorted(getattr(p, name) for p in policies)[middle] for name in names}
    )


def race(
    field: Field, policies: Sequence[Tactics], draws: Draws, matches: int, keep: int = 1
) -> list[Tactics]:
    """Successive halving, within about `matches`. Returns the last `keep` policies, the best first."""
    totals = dict.fromkeys(policies, 0.0)
    heats = max(1, ((len(totals) - 1) // keep).bit_length())
    for _ in range(heats):
        deals = field.deals(draws, max(1, matches // heats // len(totals)))
        for policy in totals:
            totals[policy] += field.payoff(policy, deals) * len(deals)
        ranked = sorted(totals, key=lambda policy: -totals[policy])
        totals = {policy: totals[policy] for policy in ranked[: max(keep, (len(ranked) + 1) // 2)]}
    return list(totals)


def evolve(
    field: Field, parents: Sequence[Tactics], draws: Draws, generations: int, limits: Choices
) -> list[Tactics]:
    """Returns the last parents, with the consensus of them and of a few earlier generations."""
    milestones = []
    for generation in range(generations):
        children = [
            mutate(cross(draws.pick(parents), draws.pick(parents), draws), draws, limits)
            for _ in range(CHILDREN)
        ]
        deals = field.deals(draws, DEALS)
        parents = sorted(children, key=lambda child: -field.payoff(child, deals))[:PARENTS]
        if (generations - 1 - generation) % 4 == 0:
            milestones.append(consensus(parents))
    return [*milestones[-4:], *parents]


def best_response(
    field: Field, known: Sequence[Tactics], draws: Draws, matches: int, limits: Choices = NO_LIMITS
) -> Tactics:
    """Spends about `matches`. It starts from the `known` policies, from grafts onto them and from random ones."""
    settings, count = field.arena.settings, max(4, matches // 800)
    starts = [*known, *(random_policy(settings, draws, limits) for _ in range(count))]
    for _ in range(2 * count):
        starts.append(graft(draws.pick(known or starts), random_policy(settings, draws, limits), draws))
        starts.append(graft(draws.pick(known or starts), draws.pick(known or starts), draws))
    parents = race(field, starts, draws, matches // 4, keep=3)
    evolved = evolve(field, parents, draws, matches * 3 // 5 // (CHILDREN * DEALS), limits)
    return race(field, [*evolved, parents[0]], draws, matches * 3 // 20)[0]
