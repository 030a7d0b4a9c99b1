"""Choose who meets whom. The result is stored in the plan, so this method is free to improve."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain, combinations
from math import comb
from typing import Annotated

from pydantic import Field

from ..agents.bots import default_reference
from ..engine import Chance, InputError
from ..engine.wording import some
from ..games import find_game
from ..games.kinds import kind_of_game
from .spec import BotAgent, Spec

# Line-ups repeat after about this many deals. It keeps the plan small however long the run is.
CYCLE = 720
_EXACT_UP_TO = 300

# Public and fixed: who meets whom is no secret, and must not depend on a seed that is.
_CHANCE = Chance(bytes(32))


# As it is stored: positions in the spec's agents, spaces between. A list would take a line for each number.
LineUp = Annotated[str, Field(pattern=r"^[0-9]{1,4}( [0-9]{1,4})*$")]


def groups_in(stored: list[LineUp]) -> list[list[int]]:
    return [[int(agent) for agent in group.split()] for group in stored]


def stored_form(groups: list[list[int]]) -> list[LineUp]:
    return [" ".join(map(str, group)) for group in groups]


def line_ups(agents: int, seats: int, deals: int, teams: int = 0) -> list[list[int]]:
    """Agents by seat for each deal of one cycle. Every beginning of the cycle is about balanced too.

    `teams` is the number of them, if their seats alternate round the table.
    """
    if agents == teams:
        # In any other order each team would hold both agents, and neither could do better than the other.
        return [[seat % teams for seat in range(seats)]]
    count = min(deals, agents * max(1, CYCLE // agents))
    if agents <= seats:
        groups = [[(deal * seats + seat) % agents for seat in range(seats)] for deal in range(count)]
        groups = groups[: agents * max(1, 120 // agents)]
    elif comb(agents, seats) <= _EXACT_UP_TO:
        every = _least_played_first(list(map(list, combinations(range(agents), seats))), agents, deals)
        groups = (every * (CYCLE // len(every)))[:deals]
    else:
        if seats == 2:
            # The cycle is long enough for every pair to meet.
            count = max(count, comb(agents, 2))
        groups = _greedy_groups(agents, seats, min(deals, count))
    # Rotation alone would keep the same neighbours for ever.
    return [_CHANCE.sample(group, seats, "order", deal) for deal, group in enumerate(groups)]


def rivals_in_gauntlet(references: int, seats: int) -> list[list[int]]:
    """The references that a contestant meets in each deal of one cycle. Too few of them are seated in copies.

    Unlike the rest of this module it is frozen, because scores from different runs are to mean the same. It
    depends on neither the contestants nor the number of deals.
    """
    rivals = seats - 1
    groups: list[list[int]] = []
    while len(groups) < (CYCLE if references > 1 else 1):
        order = _CHANCE.sample(range(references), references, "gauntlet", len(groups))
        # A window at each place of the circle, so that every reference has every seat equally often.
        starts = _CHANCE.sample(range(references), references, "starts", len(groups))
        groups += [[order[(start + seat) % references] for seat in range(rivals)] for start in starts]
    return groups


def line_ups_for_newcomers(earlier: int, agents: int, seats: int, tables: int) -> list[list[int]]:
    """One cycle of line-ups that each seat at least one of the agents from number `earlier` on."""
    newcomers = agents - earlier
    if agents <= seats:
        return line_ups(agents, seats, tables)
    if comb(agents, seats) - comb(earlier, seats) <= _EXACT_UP_TO:
        every = [
            [*others, newcomer]
            for newcomer in range(earlier, agents)
            for others in combinations(range(newcomer), seats - 1)
        ]
        every = _least_played_first(every, agents, tables)
        groups = (every * (CYCLE // len(every)))[:tables]
    else:
        count = min(tables, max(CYCLE, newcomers * agents), 10 * CYCLE)
        groups = _greedy_groups(agents, seats, count, lambda table: [earlier + table % newcomers])
    return [_CHANCE.sample(group, seats, "order", table) for table, group in enumerate(groups)]


def copies_warnings(spec: Spec) -> list[str]:
    """Copies of one agent can recognise and help each other, as no two rivals would."""
    if spec.seats < 3 or not kind_of_game(spec.game).rotated or spec.has_person:
        return []
    seated = spec.references or spec.contestants
    copied = list(seated) if len(seated) + bool(spec.references) < spec.seats else []
    # Partners are meant to play together.
    if not spec.references and len(seated) == _alternating_teams(spec):
        copied = []
    # A game's default reference is made to be seated in copies, and treats them like any other seat.
    usual = default_reference(spec.game)
    if any(isinstance(a, BotAgent) and a.bot == usual and [a.name] == spec.references for a in spec.agents):
        copied = []
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for agent in spec.agents:
        alike[agent.model_dump_json(exclude={"name"})].append(agent.name)
    # Two contestants of a gauntlet never meet.
    twins = [names for names in alike.values() if len(names) > 1 and set(names) & set(seated)]
    if len(alike) == 1 or not (copied or twins):
        return []
    return [
        f"Copies of one agent share a table with others ({some(list(dict.fromkeys(chain(copied, *twins))))}). "
        "Copies can act as a team, so the results may reflect that and not each one's skill. To avoid it, give "
        f"{spec.seats - 1 if spec.references else spec.seats} different {'references' if spec.references else 'agents'}."
    ]


def _alternating_teams(spec: Spec) -> int:
    """A saved run may be of a plug-in that is not installed."""
    try:
        return find_game(spec.game).alternating_teams
    except InputError:
        return 0


class _Meetings:
    def __init__(self, agents: int) -> None:
        self.played = [0] * agents
        self.met: Counter[tuple[int, int]] = Counter()

    def add(self, group: list[int]) -> None:
        self.met.update(combinations(sorted(group), 2))
        for agent in group:
            self.played[agent] += 1

    def load(self, group: list[int]) -> tuple[int, int]:
        pairs = combinations(sorted(group), 2)
        return sum(self.played[agent] for agent in group), sum(self.met[pair] for pair in pairs)


def _least_played_first(unused: list[list[int]], agents: int, deals: int) -> list[list[int]]:
    """Each of the groups once, always the least-played one next."""
    meetings = _Meetings(agents)
    groups: list[list[int]] = []
    while unused and len(groups) < deals:
        groups.append(min(unused, key=meetings.load))
        unused.remove(groups[-1])
        meetings.add(groups[-1])
    return groups


def _greedy_groups(
    agents: int, seats: int, count: int, seated: Callable[[int], list[int]] = lambda deal: []
) -> list[list[int]]:
    """Fill each seat that is left with the least-played agent; among those, the one that the group has met least."""
    meetings = _Meetings(agents)
    groups: list[list[int]] = []
    for deal in range(min(count, 10 * CYCLE)):
        group = seated(deal)
        pool = [each for each in _CHANCE.sample(range(agents), agents, "pool", deal) if each not in group]
        while len(group) < seats:
            group.append(min(pool, key=lambda agent, group=group: meetings.load([*group, agent])))
            pool.remove(group[-1])
        meetings.add(group)
        groups.append(group)
    return groups
