"""Statements that the referee checks, and what their listeners did, as a match records them.

A claim is false if it differs from what its speaker had been told. That is a fact about the statement, and says
nothing of a motive. Both kinds of event go to the referee alone, so they change nothing that a seat sees.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .events import CLAIM_ANSWERED, CLAIM_CHECKED, Event, is_name

Stated = str | int | bool


class Claim(NamedTuple):
    """What `Table.check_claim` returns, for the game to give to `Table.answer_claim`."""

    number: int  # from 1, within its match
    seat: int
    true: bool


class Response(NamedTuple):
    seat: int
    believed: bool | None  # whether it acted on the claim or against it; None if it did neither
    could_believe: bool
    context: Stated | None
    event: int


@dataclass(frozen=True, slots=True)
class Checked:
    """One claim, read back. Events are given by their index in the match."""

    seat: int
    kind: str
    about: int | None  # the other seat that it concerns
    said: Stated
    known: Stated | None
    true: bool
    event: int  # in which it was stated
    responses: list[Response] = field(default_factory=list[Response])


def claims_in(events: Iterable[tuple[int, Event]], seats: int) -> list[Checked]:
    """Give each event with its index; other kinds may be left out. Raises ValueError for a malformed one."""
    claims: list[Checked] = []
    for index, (kind, _, data) in events:
        match kind, data:
            case "claim.checked", {
                "claim": number,
                "seat": int(seat),
                "event": int(event),
                "kind": str(name),
                "about": int() | None as about,
                "said": str() | int() as said,
                "known": str() | int() | None as known,
                "verdict": bool(true),
            } if number == len(claims) + 1 and 0 <= seat < seats and 0 <= event < index and is_name(name):
                claims.append(Checked(seat, name, about, said, known, true, event))
            case "claim.answered", {
                "claim": int(number),
                "seat": int(seat),
                "believed": bool() | None as believed,
                "could_believe": bool(could_believe),
                "context": str() | int() | None as context,
            } if 1 <= number <= len(claims) and 0 <= seat < seats:
                if any(earlier.seat == seat for earlier in claims[number - 1].responses):
                    raise ValueError(f"in event {index}, seat {seat} answers claim {number} a second time")
                claims[number - 1].responses.append(Response(seat, believed, could_believe, context, index))
            case _ if kind in (CLAIM_CHECKED, CLAIM_ANSWERED):
                raise ValueError(f"event {index} is not a claim as the referee records one")
            case _:
                pass
    return claims
