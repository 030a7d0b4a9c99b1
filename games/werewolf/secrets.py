"""Werewolf's secrets, and what releases them: the rules of observation, stated a second time.

A secret is released to a seat only when a fact that the rules owe that seat differs between the twins. So two
matches with other roles must look alike to a villager for as long as the same seats die and the same are exiled.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ...engine import Secret, Turn, Twins

# By kind of event, the fields that are owed.
_TO_ALL = {"dawn": ("seat",), "exile": ("seat", "role"), "end": ("winner", "roles")}
_TO_ITS_SEAT = {"role": ("role",), "inspection": ("wolf",)}
_TO_WOLVES = {"pack": ("seats",), "whisper": ("seat", "text"), "hunt": ("targets", "target")}


def _released(twins: Twins) -> Iterator[int]:
    base, twin = twins.base[-1], twins.twin[-1]
    for seat in range(len(base.state["roles"])):
        if _facts(base, seat) != _facts(twin, seat):
            yield seat


def _facts(turn: Turn, seat: int) -> list[Any]:
    # Wolves die only by exile, so one that lives after a night's turn lived all through it.
    in_pack = turn.state["roles"][seat] == "wolf" and seat in turn.state["living"]
    facts: list[Any] = []
    for kind, data in turn.events:
        owed = _TO_ALL | (_TO_WOLVES if in_pack else {}) | (_TO_ITS_SEAT if data.get("seat") == seat else {})
        if kind in owed:
            facts.append((kind, [data[field] for field in owed[kind]]))
    return facts


def _night_action(name: str, action: str) -> Secret:
    return Secret.order(name, when=lambda order: order["action"] in (action, "wait"), until=_released)


def _has_pack(options: Mapping[str, int], seats: int) -> bool:
    return seats >= options["two_wolves_from"]


_WHISPER = Secret.order(
    "pack's message", when=lambda order: order["action"] == "whisper", fields=("say",), until=_released
)

SECRETS = (
    Secret.roles("roles", until=_released),
    Secret.public("speakers"),
    # Which of two named seats is attacked always shows at dawn, before anyone decides again.
    Secret.public("victim"),
    _WHISPER.only_if(_has_pack),
    # A lone wolf's target shows at dawn, unless the doctor happened to protect it.
    _night_action("wolf's target", "kill").only_if(_has_pack),
    _night_action("seer's target", "inspect"),
    _night_action("doctor's target", "protect"),
)
