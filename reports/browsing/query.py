"""Which matches are listed, and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...engine.events import rival_scores
from .library import Library
from .match_list import Row
from .ticks import Tick

SORTS = ("match", "score", "margin", "decisions", "failures", "violations")


@dataclass(frozen=True)
class Query:
    """With an agent, failures, violations, score and margin are that agent's own."""

    text: str = ""
    agent: str | None = None
    failure: bool = False
    violation: bool = False
    disputed: bool = False
    sort: str = "match"
    reverse: bool = False

    def words(self) -> str:
        parts = [f'"{self.text}"'] if self.text else []
        parts += [f"agent {self.agent}"] if self.agent is not None else []
        asked = {"failures": self.failure, "violations": self.violation, "judges differ": self.disputed}
        parts += [name for name, chosen in asked.items() if chosen]
        if self.sort != "match" or self.reverse:
            parts.append(f"by {self.sort} {'↓' if self.descending else '↑'}")
        return ", ".join(parts)

    @property
    def descending(self) -> bool:
        return (self.sort != "match") != self.reverse


def select(library: Library, query: Query, tick: Tick) -> list[Row]:
    rows = library.rows(tick)
    if query.agent is not None:
        rows = [row for row in rows if query.agent in row.seats]
    if query.failure:
        rows = [row for row in rows if any(_own(row, row.failed, query.agent))]
    if query.violation:
        rows = [row for row in rows if any(_own(row, row.violations, query.agent))]
    if query.disputed:
        disputed = library.disputed(tick)
        rows = [row for row in rows if row.match in disputed]
    for word in query.text.casefold().split():
        rows = [row for row in rows if _mentions(row, word)]
    key = _key(query.sort, query.agent)
    # A match without a score is no match with a low one: it stands last either way.
    unscored = [row for row in rows if row.scores is None] if query.sort in ("score", "margin") else []
    if unscored:
        rows = [row for row in rows if row.scores is not None]
    return sorted(rows, key=key, reverse=query.descending) + unscored


def _mentions(row: Row, word: str) -> bool:
    damage = row.damage.status if row.damage else ""
    told = " ".join((*row.seats, *row.kinds, row.task, row.origin, damage))
    return word == str(row.match) or word in told.casefold()


def _own(row: Row, by_seat: Sequence[float], agent: str | None) -> list[float]:
    return [value for name, value in zip(row.seats, by_seat, strict=False) if agent in (None, name)]


def _key(sort: str, agent: str | None) -> Callable[[Row], float]:
    def score(row: Row) -> float:
        return max(_own(row, row.scores or (), agent))

    def margin(row: Row) -> float:
        scores = row.scores or ()
        leads = [
            own - max(rival_scores(scores, row.teams, seat), default=0) for seat, own in enumerate(scores)
        ]
        return max(_own(row, leads, agent))

    keys: dict[str, Callable[[Row], float]] = {
        "match": lambda row: row.match,
        "score": score,
        "margin": margin,
        "decisions": lambda row: row.decisions,
        "failures": lambda row: sum(_own(row, row.failed, agent)),
        "violations": lambda row: sum(_own(row, row.violations, agent)),
    }
    return keys[sort]
