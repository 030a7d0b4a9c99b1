"""The items that a reader is pointed to, with each judge's reasons. Only their text is read into memory."""

from collections.abc import Collection, Iterator, Sequence

from .entries import Preference
from .facts import Facts
from .results import Case, Said, Seat, Stance
from .verdicts import Verdicts


def _stances(judge: Verdicts, items: Collection[str]) -> Iterator[tuple[str, Stance]]:
    pairs = {item: judge.pairs[item] for item in items if item in judge.pairs}
    wanted = {number for pair in pairs.values() for entry in pair.entries for number in entry.numbers}
    reasons = {
        number: (judgment.rationale or judgment.raw, judgment.cites)
        for number, judgment in enumerate(judge.source.judgments() if wanted else ())
        if number in wanted
    }
    for item, pair in pairs.items():
        said = [
            Said(
                v.first,
                index if len(pair.rows) == 2 else None,
                v.status,
                v.winner,
                v.score,
                *reasons[v.number],
            )
            for index, entry in enumerate(pair.entries)
            for v in entry.votes
        ]
        yield item, Stance(pair.preference, said)


def cases(judges: Sequence[Verdicts], facts: Facts, named: Collection[str]) -> dict[str, Case]:
    """Those that are `named`, and all that are disputed."""
    earliest: dict[str, Preference] = {}
    disputed: set[str] = set()
    for judge in judges:
        for item, pair in judge.pairs.items():
            if pair.settled and earliest.setdefault(item, pair.preference) != pair.preference:
                disputed.add(item)
    found: dict[str, Case] = {}
    for judge in judges:
        for item, pair in judge.pairs.items():
            if (item in disputed or item in named) and item not in found:
                seats = [Seat(*side, facts.failed.get((side.match, side.seat))) for side in pair.sides]
                entry = pair.entries[0]
                found[item] = Case(seats, entry.deal, entry.turn, item in disputed, {})
    for judge in judges:
        for item, stance in _stances(judge, found):
            found[item].judges[judge.name] = stance
    return found
