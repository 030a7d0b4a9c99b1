"""The part of a comparison that is about two agents."""

from dataclasses import replace

from ...engine import InputError
from ...engine.errors import suggest
from .results import Comparison


def between(found: Comparison, one: str, other: str) -> Comparison:
    """Its conclusions, reversals and cases are those of the two. Rankings and tests of judges stay whole.

    The cases are the causes of those reversals, the weightiest first, and then every other on both agents.
    """
    for name in (one, other):
        if name in found.references:
            raise InputError(f"{name!r} is a reference, and no judge ranks those. Name two contestants.")
        if name not in found.agents:
            raise InputError(f"these judges rank no agent called {name!r}. {suggest(name, found.agents)}")
    if one == other:
        raise InputError(f"--pair takes two different agents, and was given {one!r} twice.")
    two = {one, other}
    pairs = [
        replace(pair, reversals=[each for each in pair.reversals if {each.above, each.below} == two])
        for pair in found.pairs
    ]
    causes = [cause for pair in pairs for each in pair.reversals for cause in each.causes]
    items = [cause.item for cause in sorted(causes, key=lambda cause: -cause.weight)]
    items += [item for item, case in found.cases.items() if case.agents == two]
    return replace(
        found,
        conclusions=[each for each in found.conclusions if {each.above, each.below} == two],
        pairs=pairs,
        cases={item: found.cases[item] for item in items},
    )
