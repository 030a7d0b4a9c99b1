"""What a seat may order. A request names no seat on account of a role that this seat does not know."""

from collections.abc import Mapping, Sequence

from ....engine import Action, Actions, Attachment, Flag, OneOf, Request, Speech
from .village import DOCTOR, ROLES, SEER, WOLF, Village

_POWERS = {WOLF: "kill", SEER: "inspect", DOCTOR: "protect"}


def whisper(village: Village, seat: int) -> Request:
    legal = Actions((Action("whisper"),), Speech(village.options["speech_limit"]))
    return Request(seat, legal, {"action": "whisper"})


def night_action(village: Village, seat: int) -> Request:
    role = village.roles[seat]
    if role == WOLF:
        targets = [other for other in village.living if village.roles[other] != WOLF]
    elif role == SEER:
        targets = village.others(seat)
    else:
        targets = [other for other in village.living if other != village.protected]
    return Request(seat, Actions((_aimed(_POWERS[role], targets), Action("wait"))), {"action": "wait"})


def speech(village: Village, seat: int) -> Request:
    # The dead are among them, since a seer may have inspected one.
    others = [other for other in range(village.table.seats) if other != seat]
    # With no listener to name, "to" is refused. Were it ignored, words meant for one seat would go to all.
    legal = Actions((Action("speak"),), Speech(village.options["speech_limit"], ()), _claims(others))
    return Request(seat, legal, {"action": "speak"})


def vote(village: Village, seat: int) -> Request:
    return Request(
        seat, Actions((_aimed("vote", village.others(seat)), Action("abstain"))), {"action": "abstain"}
    )


def all_orders(options: Mapping[str, int], seats: int) -> Actions:
    everyone = range(seats)
    plain = [Action(name) for name in ("whisper", "speak", "wait", "abstain")]
    aimed = [_aimed(name, everyone) for name in (*_POWERS.values(), "vote")]
    return Actions((*plain, *aimed), Speech(options["speech_limit"]), _claims(everyone))


def _aimed(name: str, targets: Sequence[int]) -> Action:
    return Action(name, {"target": OneOf(tuple(targets))})


def _claims(targets: Sequence[int]) -> tuple[Attachment, ...]:
    inspection = {"target": OneOf(tuple(targets)), "wolf": Flag()}
    return Attachment("claim_role", OneOf(ROLES)), Attachment("claim_inspection", inspection)
