"""Figures as the cells and sentences of a report give them. Unknown is never zero."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from ..engine.wording import UNKNOWN, count, dollars
from ..games.kinds import kind_of_game
from ..records.saved import SavedRun
from .document import Span, Topic, Words
from .ratings.intervals import MIN_CLUSTERS
from .ratings.shares import Share

ABSENT = "-"
_MOST_CHAINS = 3  # of neighbours, that a note lists


class Ranked(Protocol):
    @property
    def best_rank(self) -> int | None: ...

    @property
    def worst_rank(self) -> int | None: ...


class Estimated(Protocol):
    @property
    def value(self) -> float | None: ...

    @property
    def low(self) -> float | None: ...

    @property
    def high(self) -> float | None: ...


def places_for(values: Iterable[float | None]) -> int:
    """The decimal places that give the largest of a column about three digits."""
    largest = max((abs(value) for value in values if value is not None), default=0)
    if largest >= 100:
        return 0
    return 1 if largest >= 10 else 2


def margin(value: float, low: float | None, high: float | None, places: int, scale: int = 1) -> str:
    """The longer arm of an interval, to follow its value. Empty if there is no interval."""
    return "" if low is None or high is None else f" ±{max(value - low, high - value) * scale:,.{places}f}"


def figure(value: float | None, low: float | None, high: float | None, places: int) -> str:
    return ABSENT if value is None else f"{value:z.{places}f}{margin(value, low, high, places)}"


def estimate_cell(value: float | None, low: float | None, high: float | None, places: int) -> Words:
    """`figure`, with less weight on the margin than on the value."""
    if value is None:
        return ABSENT
    return f"{value:z.{places}f}", Span(margin(value, low, high, places), "faint")


def count_cell(number: int | None, topic: Topic | None = None) -> Words:
    """Zeros recede, so that the few counts that are not zero can be found. `topic` names the cases behind it."""
    if number is None:
        return Span(ABSENT, "faint")
    if number and topic:
        return Span(f"{number:,}", opens=topic)
    return f"{number:,}" if number else Span("0", "faint")


def rank_range(place: Ranked | None) -> str:
    """All the ranks that the data leave open."""
    if place is None or place.best_rank is None:
        return ABSENT
    if place.worst_rank == place.best_rank:
        return str(place.best_rank)
    return f"{place.best_rank}-{place.worst_rank}"


def percent(share: float | None) -> str:
    """Rounding never turns some into none, or nearly all into all."""
    if share is None:
        return ABSENT
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def share_cell(share: Estimated) -> Words:
    """A percentage with the ends of its interval, which near 0 or 100 is far from symmetric."""
    if share.value is None:
        return Span(ABSENT, "faint")
    ends = (
        "" if share.low is None or share.high is None else f" ({100 * share.low:.0f}-{100 * share.high:.0f})"
    )
    return percent(share.value), Span(ends, "faint")


def fraction_cell(share: Share) -> Words:
    return f"{share.count:,}/{share.of:,}" if share.of else Span("0/0", "faint")


def intervals_note(run: SavedRun, deals: int) -> str:
    """What to say under a table of `share_cell`s."""
    if run.plan.spec.stopping:
        return "The run could stop early, so these figures have no valid interval."
    if deals < MIN_CLUSTERS:
        return f"An interval takes at least {MIN_CLUSTERS} deals."
    return f"In brackets are 95% intervals over deals, where at least {MIN_CLUSTERS} bear on the figure."


def known_tokens(tokens: float | None, unknown_calls: int) -> str:
    """+ marks a sum that lacks some calls."""
    if tokens is None:
        return UNKNOWN
    return f"{tokens:,.0f}+" if unknown_calls else f"{tokens:,.0f}"


def known_dollars(amount: float | None, unknown_calls: int) -> str:
    """+ marks a sum that lacks some calls."""
    return f"{dollars(amount)}+" if unknown_calls and amount is not None else dollars(amount)


def spaced(key: str) -> str:
    return key.replace("_", " ")


def tallied(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {spaced(kind)}" for kind, number in counts.items())


def issues_tallied(issues: Mapping[str, int]) -> str:
    """Each kind of unresolved issue is named by a regular plural."""
    return tallied(
        {kind.removesuffix("s") if number == 1 else kind: number for kind, number in issues.items()}
    )


def too_close_note(pairs: Iterable[tuple[str, str]], is_tested: bool = True) -> str:
    """Pairs that follow one another are named by the ends of their chain, which may themselves be far apart.

    After an early stop, even two neighbours may be far apart and their order still untested.
    """
    chains: list[list[str]] = []
    for above, below in pairs:
        if chains and chains[-1][-1] == above:
            chains[-1].append(below)
        else:
            chains.append([above, below])
    named = [
        " and ".join(chain) if len(chain) == 2 else f"all neighbours from {chain[0]} down to {chain[-1]}"
        for chain in chains
    ]
    if rest := sum(len(chain) - 1 for chain in chains[_MOST_CHAINS:]):
        named[_MOST_CHAINS:] = [f"and {count(rest, 'more pair')} of neighbours"]
    return f"{'Too close to call' if is_tested else 'Order not settled'}: {'; '.join(named)}."


def settings(values: Mapping[str, Any]) -> str:
    """Numbers and single words. Anything else may hold a path or an address, so only its name is given."""

    def shown(value: Any) -> str:
        plain = isinstance(value, int | float) or (isinstance(value, str) and value.isalpha())
        return str(value) if plain else "(not shown)"

    return ", ".join(f"{name} = {shown(value)}" for name, value in values.items() if value is not None)


def structured_output(is_on: bool | None, game: str | None) -> str:
    """`game` is the one that an agent plays, and None for a judge, which is always asked for JSON."""
    if game is not None and kind_of_game(game).free_text:
        return "not used (replies are free text)"
    return "on" if is_on else "off"
