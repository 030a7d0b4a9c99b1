"""The pairs that most need a person's eye."""

from collections import defaultdict
from collections.abc import Sequence

from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading
from .entries import Preference
from .facts import Facts
from .verdicts import Verdicts


def disputed_items(run: SavedRun, sets: Sequence[JudgmentSet] | None = None) -> set[str]:
    """Those on which two judges differ, or on which one changed its mind with the order. `sets` narrows the judges."""
    sets = run.judgment_sets() if sets is None else sets
    if not sets:
        return set()
    facts = Facts(run)
    said: defaultdict[str, set[Preference]] = defaultdict(set)
    with reading(run.path):
        for each in sets:
            for item, pair in Verdicts(each, facts).pairs.items():
                if pair.settled or pair.preference == "flip":
                    said[item].add(pair.preference)
    return {item for item, preferences in said.items() if len(preferences) > 1 or "flip" in preferences}
