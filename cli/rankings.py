"""Judges' rankings as text: how they differ in a few sentences, and then side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..engine.wording import count
from ..reports.agreement.rankings import Order
from ..reports.agreement.results import Comparison, Ranking
from ..reports.document import TableBlock, figure_columns, label_column
from ..reports.figures import margin, places_for, rank_range
from .output import say
from .prose import SHOWN, few, more, prose
from .tables import print_columns

_AGENTS = 12
_MOVERS = 2


def _ordinal(place: int) -> str:
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


def _joined(names: Sequence[str], shown: int = 4) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if 1 < len(names) <= shown else few(names, shown)


def _ends(order: Order) -> str:
    ranks = {name: place.rank for name, place in order.places.items()}
    first, last = (
        [name for name, rank in ranks.items() if rank == end]
        for end in (min(ranks.values()), max(ranks.values()))
    )
    return "all agents level" if first == last else f"{_joined(first)} first, and {_joined(last)} last"


def _movers(orders: dict[str, Order]) -> Iterator[str]:
    """The agents whose place depends most on the judge."""
    places: dict[str, dict[str, int]] = {}
    for judge, order in orders.items():
        for agent, place in order.places.items():
            places.setdefault(agent, {})[judge] = place.rank
    spread = {agent: max(own.values()) - min(own.values()) for agent, own in places.items()}
    for agent in sorted(filter(spread.__getitem__, spread), key=lambda agent: -spread[agent])[:_MOVERS]:
        own = places[agent]
        best, worst = min(own, key=own.__getitem__), max(own, key=own.__getitem__)
        yield f"{agent} is {_ordinal(own[best])} by {best} and {_ordinal(own[worst])} by {worst}"


def print_summary(found: Comparison) -> None:
    """Of the judges that are ranked on the same items."""
    every = {judge.name: Order(judge.ranking) for judge in found.judges if judge.on_ranked_items}
    orders = {name: order for name, order in every.items() if len(order.places) > 1}
    if not orders:
        return
    alike: dict[str, list[str]] = {}
    for name, order in orders.items():
        alike.setdefault(_ends(order), []).append(name)
    say("")
    for ends, judges in list(alike.items())[:SHOWN]:
        prose(f"{_joined(judges)} {'put' if judges[1:] else 'puts'} {ends}.")
    more(len(alike), indent=0)
    if movers := list(_movers(orders)):
        prose(f"Furthest apart: {'; '.join(movers)}.")
    elif len(orders) > 1:
        prose("They give every agent the same place.")
    if found.why_untested:
        prose(f"Any of these orders may be chance: none is tested, since {found.why_untested}.")
    elif not any(each.clear for each in found.conclusions):
        prose("Any of these orders may be chance: no gap between two agents is beyond it.")


def _cells(ranking: Ranking, agents: Sequence[str], with_ranges: bool) -> list[str]:
    places, sharing = places_for([a.rating for a in ranking.agents]), Counter(a.rank for a in ranking.agents)
    parts = {
        a.name: (
            f"{'=' * (sharing[a.rank] > 1)}{_ordinal(a.rank)} " if ranking.has_ranks else "",
            f"{a.rating:z.{places}f}",
            margin(a.rating, a.low, a.high, places),
            f" #{rank_range(a)}" if ranking.has_ranks and with_ranges else "",
        )
        for a in ranking.agents
    }
    # Each part is padded by itself, so that places and figures can be read down the column.
    widths = [max((len(each[part]) for each in parts.values()), default=0) for part in (1, 2, 3)]
    cells = {
        name: place + value.rjust(widths[0]) + arm.ljust(widths[1]) + ranks.ljust(widths[2])
        for name, (place, value, arm, ranks) in parts.items()
    }
    return [cells.get(name, "-") for name in agents]


def _outcome_note(found: Comparison) -> str:
    measure, played = found.outcome.measure, max(judge.of_matches for judge in found.judges)
    if found.outcome_matches >= played:
        return f"Outcome is the {measure} by the game's rules."
    return (
        f"Outcome is the {measure} by the game's rules in only the {found.outcome_matches:,} of "
        f"{count(played, 'match', 'matches')} that these rankings use. `darkforest report` ranks on all."
    )


def print_rankings(found: Comparison, controlled: bool = False, only: Sequence[str] = ()) -> None:
    """In the order of the first judge. `only` names the agents to show."""
    rankings: dict[str, Ranking] = {}
    missing: dict[str, list[str]] = {}
    has_outcome = not (controlled or found.outcome.why)
    for judge in sorted(found.judges, key=lambda judge: not judge.on_ranked_items):
        ranking = judge.length_controlled if controlled else judge.ranking
        if ranking.why:
            missing.setdefault(ranking.why, []).append(judge.name)
        else:
            name = f"{judge.name} (judge)" if judge.name == "Outcome" else judge.name
            rankings[name + ("" if judge.on_ranked_items else "*")] = ranking
    if has_outcome:
        rankings["Outcome"] = found.outcome
    say("")
    if rankings:
        title = "ratings as if both sides wrote equally much" if controlled else "ratings or mean scores"
        key = "" if found.why_untested else " (± 95% interval, # the ranks that the data leave open)"
        prose(f"Places and {title}{key}")
        _print_table(rankings, only, with_ranges=not found.why_untested)
    if has_outcome:
        prose(_outcome_note(found))
    if any(not judge.on_ranked_items and f"{judge.name}*" in rankings for judge in found.judges):
        say("* On its own items.")
    bare = [agent for ranking in rankings.values() for agent in ranking.agents if agent.low is None]
    if bare:
        flags = {flag for agent in bare for flag in agent.flags}
        prose(f"Where there is no interval: {', '.join(sorted(flags)) or 'no resamples'}.")
    for name, ranking in rankings.items():
        if ranking.unranked:
            prose(f"Not ranked by {name}: {few(list(ranking.unranked))}.")
        if not ranking.has_ranks:
            prose(f"No rank by {name}: {ranking.why_no_ranks}.")
    for why, names in missing.items():
        prose(f"No {'ranking that allows for length' if controlled else 'ranking'} by {few(names)}: {why}.")


def _print_table(rankings: dict[str, Ranking], only: Sequence[str], with_ranges: bool) -> None:
    everyone = list(only or dict.fromkeys(a.name for ranking in rankings.values() for a in ranking.agents))
    agents = everyone[:_AGENTS]
    cells = {name: _cells(ranking, agents, with_ranges) for name, ranking in rankings.items()}
    if len(agents) < len(cells) > 4:
        rows = [[name, *row] for name, row in cells.items()]
        print_columns(TableBlock([label_column("Judge"), *figure_columns(*agents)], rows))
    else:
        rows = list(zip(agents, *cells.values(), strict=True))
        print_columns(TableBlock([label_column("Agent"), *figure_columns(*cells)], rows))
    more(len(everyone), _AGENTS, 0)
