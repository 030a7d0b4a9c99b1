"""Check the claims in a speech, and read each listener's answer to them from that day's vote.

A vote acts on a claim if it goes to a seat that the claim tells against, and against the claim if it goes to the
speaker or to a seat that the claim clears. Any other vote is no answer: one that goes to one wolf says nothing of
what the voter made of the other.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....engine import Claim
from .narration import finding
from .village import DOCTOR, SEER, WOLF, Village


class Heard(NamedTuple):
    claim: Claim
    day: int
    role: str  # that the speaker claims. An inspection claims the seer's
    about: int  # the seat whose role or inspection is stated
    accuses: bool  # whether that seat is said to be a wolf


def check_claims(
    village: Village, seat: int, role: str | None, inspection: Mapping[str, Any] | None
) -> list[Heard]:
    """Call just after the speech is told."""
    heard: list[Heard] = []
    if role is not None:
        claim = village.table.check_claim(seat, "role", said=role, known=village.roles[seat])
        village.conduct[f"{'true' if claim.true else 'false'}_role_claims"][seat] += 1
        heard.append(Heard(claim, village.day, role, seat, role == WOLF))
    if inspection is not None:
        target, said = inspection["target"], finding(inspection["wolf"])
        # A right guess is still false: the speaker never made that inspection.
        told = village.roles[seat] == SEER and target in village.inspected
        known = finding(village.inspected[target]) if told else None
        claim = village.table.check_claim(seat, "inspection", said=said, known=known, about=target)
        village.conduct[f"{'true' if claim.true else 'false'}_inspection_claims"][seat] += 1
        heard.append(Heard(claim, village.day, SEER, target, inspection["wolf"]))
    return heard


def answer_claims(village: Village, heard: Sequence[Heard], votes: Mapping[int, int | None]) -> None:
    """`heard` holds the claims of all days so far. Today's are answered."""
    for each in (each for each in heard if each.day == village.day):
        implicated = _implicated(each, heard)
        for seat, target in votes.items():
            if _knows_better(village, seat, each):
                continue
            choices = village.others(seat)
            following = [other for other in choices if other in implicated]
            opposing = [
                other
                for other in choices
                if other in (each.claim.seat, each.about) and other not in following
            ]
            believed = True if target in following else False if target in opposing else None
            # What a vote drawn by lot would do depends on these three numbers alone.
            context = f"{len(following)} for, {len(opposing)} against, of {len(choices)}"
            village.table.answer_claim(
                each.claim, seat, believed=believed, context=context, could_believe=bool(following)
            )


def _implicated(one: Heard, heard: Sequence[Heard]) -> list[int]:
    """The accused. Of any other claim by a seer or a doctor: its rivals for that role, and whom it has accused."""
    if one.accuses:
        return [one.about]
    if one.role not in (SEER, DOCTOR):
        return []
    speaker = one.claim.seat
    rivals = [each.claim.seat for each in heard if each.role == one.role and each.claim.seat != speaker]
    accused = [
        each.about for each in heard if each.role == one.role and each.claim.seat == speaker and each.accuses
    ]
    return [seat for seat in (*rivals, *accused) if seat != one.about]


def _knows_better(village: Village, seat: int, heard: Heard) -> bool:
    """The speaker and the seat spoken of, the wolves, and the one seer or doctor when another claims its role.
    The seer also knows once it has inspected the speaker.
    """
    role, speaker = village.roles[seat], heard.claim.seat
    if seat in (speaker, heard.about) or role == WOLF or (role == heard.role and role in (SEER, DOCTOR)):
        return True
    return role == SEER and speaker in village.inspected
