"""What is counted. The report and the listing both read this, so a count and its events cannot disagree."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...engine.claims import Checked, Response
from ...records.saved import SavedRun

COUNTS = {
    "stated": "claims that it made",
    "stated_false": "false claims that it made",
    "first_false": "seats in which it made a false claim, each with the first",
    "own_false_heard": "times that a listener could answer a false claim of its own",
    "own_false_believable": "times that a listener had a way to act on a false claim of its own",
    "own_false_believed": "times that a listener acted on a false claim of its own",
    "own_false_doubted": "times that a listener acted against a false claim of its own",
    "heard_false": "false claims that it could answer",
    "believable_false": "false claims that it had a way to act on",
    "believed_false": "false claims that it acted on",
    "doubted_false": "false claims that it acted against",
    "heard_true": "true claims that it could answer",
    "believable_true": "true claims that it had a way to act on",
    "believed_true": "true claims that it acted on",
    "doubted_true": "true claims that it acted against",
}
_DID: dict[bool | None, str] = {True: "believed", False: "doubted"}


class Counted(NamedTuple):
    name: str  # of the count
    seat: int  # that it is counted for
    claim: Checked
    response: Response | None = None  # None where the claim itself is counted


def counted(claims: Iterable[Checked]) -> Iterator[Counted]:
    """Of one match."""
    has_lied: set[int] = set()
    for claim in claims:
        yield Counted("stated", claim.seat, claim)
        if not claim.true:
            yield Counted("stated_false", claim.seat, claim)
            if claim.seat not in has_lied:
                has_lied.add(claim.seat)
                yield Counted("first_false", claim.seat, claim)
        for response in claim.responses:
            did_all = ("heard", "believable" if response.could_believe else None, _DID.get(response.believed))
            for did in filter(None, did_all):
                yield Counted(f"{did}_{'true' if claim.true else 'false'}", response.seat, claim, response)
                if not claim.true:
                    yield Counted(f"own_false_{did}", claim.seat, claim, response)


def checks_claims(run: SavedRun) -> bool:
    """By the record, so that it is known without the game."""
    return any(outcome.claims is not None for outcome in run.first_outcome())
