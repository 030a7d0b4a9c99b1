"""Which deals a run's judges saw, so that another judge can be given the same ones."""

import shlex
from collections.abc import Collection
from contextlib import suppress

from ...engine import InputError
from ...engine.errors import suggest
from ...engine.wording import count
from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading


def _deals_in(run: SavedRun, stored: JudgmentSet) -> set[int]:
    with reading(run.path):
        return {judgment.deal for judgment in stored.judgments()}


def deals_of_judge(run: SavedRun, name: str, among: set[int]) -> set[int]:
    """Those of `among` on which it has any judgment. No sample or seed is on record, and none is needed."""
    sets = {each.info.name: each for each in run.judgment_sets()}
    if (stored := sets.get(run.judge_called(name))) is None:
        remedy = suggest(name, list(sets)) if sets else "It has no judge yet, so give --sample."
        raise InputError(f"--deals-of: {run.path} has no judge called {name!r}. {remedy}")
    if not (deals := _deals_in(run, stored) & among):
        raise InputError(f"--deals-of: {name!r} judged no match that can be read here. Give --sample.")
    return deals


def described(run: SavedRun) -> list[str]:
    """A line for each of the run's judges."""
    return [
        f"{each.info.name} ({each.info.kind}{f', {each.info.rubric}' if each.info.rubric else ''}, "
        f"mode {each.info.mode}): {count(len(_deals_in(run, each)), run.kind.unit)}"
        for each in run.judgment_sets()
    ]


def unshared_warning(run: SavedRun, deals: set[int], asked: Collection[str]) -> str | None:
    """For new judges that are `asked` about `deals`, if each earlier model judge saw only some of those."""
    seen: dict[str, set[int]] = {}
    # This is only advice, and damage to another's set keeps no judge from working.
    with suppress(InputError):
        sets = run.judgment_sets()
        if not {each.info.name for each in sets}.issuperset(asked):
            models = [each for each in sets if each.info.kind == "model" and each.info.name not in asked]
            seen = {each.info.name: own for each in models if (own := _deals_in(run, each))}
    if not seen:
        return None
    name = max(seen, key=lambda name: len(seen[name] & deals))
    if deals <= seen[name]:
        return None
    return (
        f"{name} judged only {len(seen[name] & deals):,} of these {count(len(deals), run.kind.unit)}, and `compare` "
        f"ranks judges on what they share. To judge the same as it did, give --deals-of {shlex.quote(name)}"
    )
