"""Whether newcomers met the same rivals as the other agents did."""

from collections import Counter
from itertools import chain, combinations

from ...records.history.stages import all_play_every_deal
from ...records.saved import SavedRun


def is_balanced(saved: SavedRun) -> bool:
    """Whether all agents met the same field, so that their means compare.

    At a table of over two seats a newcomer meets fewer line-ups, and a closing can cut its meetings short.
    """
    plan, schedule = saved.plan, saved.plan.schedule
    if all_play_every_deal(plan.spec) or not any(stage.newcomers for stage in plan.stages):
        return True
    if plan.spec.seats > 2:
        return False
    met = Counter(frozenset(schedule.seats(match)) for match in chain(*schedule.stretches()))
    deals = [met[frozenset(pair)] // 2 for pair in combinations(plan.spec.contestants, 2)]
    # Each stage can leave a pair a deal short or ahead, where its deals do not divide evenly.
    uneven = min(len(plan.stages), max(1, min(deals) // 10))
    return min(deals) > 0 and max(deals) - min(deals) <= uneven
