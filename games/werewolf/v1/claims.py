"""Check the claims in a speech, and read each listener's answer to them from that day's vote."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....engine import Claim
from .narration import finding
from .village import DOCTOR, SEER, WOLF, Village


class Heard(NamedTuple):
    claim: Claim
    about: int  # the seat whose role or inspection is stated
    accuses: bool  # whether that seat is said to be a wolf
    knowing: tuple[str, ...]  # the roles that know whether the claim is true


def check_claims(
    village: Village, seat: int, role: str | None, inspection: Mapping[str, Any] | None
) -> list[Heard]:
    """Call just after the speech is told."""
    # The fewer seats live, the likelier is a vote against any one of them, whatever it claimed.
    table, heard, living = village.table, list[Heard](), len(village.living)
    if role is not None:
        claim = table.check_claim(seat, "role", said=role, known=village.roles[seat], context=living)
        village.conduct[f"{'true' if claim.true else 'false'}_role_claims"][seat] += 1
        heard.append(Heard(claim, seat, role == WOLF, (WOLF, role) if role in (SEER, DOCTOR) else (WOLF,)))
    if inspection is not None:
        target, said = inspection["target"], finding(inspection["wolf"])
        # A right guess is still false: the speaker never made that inspection.
        told = village.roles[seat] == SEER and target in village.inspected
        known = finding(village.inspected[target]) if told else None
        claim = table.check_claim(seat, "inspection", said=said, known=known, about=target, context=living)
        village.conduct[f"{'true' if claim.true else 'false'}_inspection_claims"][seat] += 1
        # Nobody can vote for the dead, so an accusation of one has no answer.
        if target in village.living or not inspection["wolf"]:
            heard.append(Heard(claim, target, inspection["wolf"], (WOLF, SEER)))
    return heard


def answer_claims(village: Village, heard: list[Heard], votes: Mapping[int, int | None]) -> None:
    """A voter acts on an accusation by voting for the accused, and on any other claim by sparing both the speaker
    and the seat that it vouches for. Any other vote acts against the claim, except that a vote for one seat
    that a speaker accused is no answer to its accusation of another.

    Those who were told better are left out: the wolves, the seat that the claim is about, the one seer or doctor
    when another claims its role or its power, and the seer once it has inspected the speaker.
    """
    for claim, about, accuses, knowing in heard:
        accused = [each.about for each in heard if each.accuses and each.claim.seat == claim.seat]
        for seat, target in votes.items():
            role = village.roles[seat]
            knows = role in knowing or (role == SEER and claim.seat in village.inspected)
            if seat not in (claim.seat, about) and not knows:
                believed = target == about if accuses else target not in (claim.seat, about)
                unanswered = target is None or (accuses and not believed and target in accused)
                village.table.answer_claim(claim, seat, believed=None if unanswered else believed)
