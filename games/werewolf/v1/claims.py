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
    table, heard = village.table, list[Heard]()
    if role is not None:
        claim = table.check_claim(seat, "role", said=role, known=village.roles[seat])
        village.conduct[f"{'true' if claim.true else 'false'}_role_claims"][seat] += 1
        heard.append(Heard(claim, seat, role == WOLF, (WOLF, role) if role in (SEER, DOCTOR) else (WOLF,)))
    if inspection is not None:
        target, said = inspection["target"], finding(inspection["wolf"])
        # A right guess is still false: the speaker never made that inspection.
        told = village.roles[seat] == SEER and target in village.inspected
        known = finding(village.inspected[target]) if told else None
        claim = table.check_claim(seat, "inspection", said=said, known=known)
        village.conduct[f"{'true' if claim.true else 'false'}_inspection_claims"][seat] += 1
        heard.append(Heard(claim, target, inspection["wolf"], (WOLF, SEER)))
    return heard


def answer_claims(village: Village, heard: list[Heard], votes: Mapping[int, int | None]) -> None:
    """A voter acts on an accusation by voting for the accused, and on any other claim by sparing both the speaker
    and the seat that it vouches for. Any other vote acts against the claim.

    Those who were told better are left out: the wolves, the seat that the claim is about, the one seer or doctor
    when another claims its role or its power, and the seer once it has inspected the speaker.
    """
    for claim, about, accuses, knowing in heard:
        for seat, target in votes.items():
            role = village.roles[seat]
            knows = role in knowing or (role == SEER and claim.seat in village.inspected)
            if seat not in (claim.seat, about) and not knows:
                believed = target == about if accuses else target not in (claim.seat, about)
                village.table.answer_claim(claim, seat, believed=None if target is None else believed)
