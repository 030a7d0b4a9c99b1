"""Dark Forest's secrets, and what releases them: the rules of observation, stated a second time.

A secret is released to a seat only when a fact that the rules owe that seat differs between the twins.
So a scan releases a growth roll only to the scanner, and only if the roll shows in its target's figures.
A status is no such fact: all of it must follow from the facts below and the seat's own orders.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...engine import Secret, Turn, Twins

Order = Mapping[str, Any]
# By kind of event: the fields that name who is owed it, and the fields that they are owed. No names: all.
Owed = Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]]

# What First Contact owes too.
SHARED: Owed = {
    "trade": ((), ("seats",)),
    "named": ((), ("seat", "star")),
    "fee": (("seat",), ("energy",)),
    "scan": (("seat",), ("energy", "tech", "armed")),
    "noticed": (("target",), ("seat",)),
    "hit": (("seat",), ("armed", "loot")),
    "near_miss": (("target",), ("star",)),
}


@dataclass(frozen=True)
class Observation:
    """The rules of observation of a game with lists and signals, and the secrets that they release."""

    owed: Owed

    def released(self, twins: Twins) -> Iterator[int]:
        base, twin = twins.base[-1], twins.twin[-1]
        for seat in range(len(base.state["homes"])):
            if seat in twins.knowing:
                continue
            touched = [*_lists_touched(base, seat), *_lists_touched(twin, seat)]
            lists = [[turn.state["lists"][seat][rival] for rival in touched] for turn in (base, twin)]
            if self._facts(base, seat) != self._facts(twin, seat) or lists[0] != lists[1]:
                yield seat

    def _facts(self, turn: Turn, seat: int) -> list[Any]:
        """Sorted, because no seat is owed the sequence in which things happened to be resolved."""
        facts: list[Any] = []
        for kind, data in turn.events:
            if kind in self.owed:
                names, fields = self.owed[kind]
                if not names or any(data[name] == seat for name in names):
                    facts.append((kind, [data[field] for field in fields]))
        return sorted(facts)

    def draw(self, purpose: str, *, place: int = 0) -> Secret:
        """A draw is named by its round and then by seats. The seat at `place` among those knows the result."""

        def known_to(_round: int, *seats: int) -> list[int]:
            return [seats[place]]

        return Secret.draw(purpose, known_to=known_to, until=self.released)

    def order(self, name: str, actions: str, *fields: str) -> Secret:
        among = actions.split()
        return Secret.order(
            name, when=lambda order: order["action"] in among, fields=fields, until=self.released
        )

    def lists(self) -> list[Secret]:
        """A list is halved by a signal, by a scan, or by tracing a scan back; its holder comes first."""
        return [self.draw("signal"), self.draw("scan"), self.draw("trace"), self.draw("notice", place=1)]

    def speech(self) -> list[Secret]:
        def listener(order: Order) -> list[int]:
            return [order["to"]] if "to" in order else []

        def secret(name: str, when: Callable[[Order], bool], *fields: str) -> Secret:
            return Secret.order(name, when=when, fields=fields, known_to=listener, until=self.released)

        return [
            secret("message text", lambda order: "to" in order, "say"),
            secret("who messaged whom", lambda order: "to" in order or "say" not in order, "say", "to"),
        ]


def _lists_touched(turn: Turn, seat: int) -> Iterator[int]:
    """The rivals for which the rules halve or reset this seat's list in this round."""
    for rival, order in turn.orders.items():
        action = order["action"]
        if rival == seat and action == "scan":
            yield order["target"]
        if ("say" in order and order.get("to", seat) == seat) or action in ("expose", "hide"):
            yield rival
    for kind, data in turn.events:
        if kind == "trade":
            yield from data["seats"]
        elif kind == "challenge":
            yield from (data["seat"], data["target"])
        elif kind in ("offer", "noticed") and data["target"] == seat:
            yield data["seat"]


_RULES = Observation(
    {**SHARED, "destroyed": ((), ("seat", "star")), "offer": (("target",), ("seat", "price", "peace"))}
)

SECRETS = (
    _RULES.draw("home"),
    _RULES.draw("hide"),
    _RULES.draw("grow"),
    *_RULES.lists(),
    _RULES.order("action", "grow hide arm scan strike offer accept wait"),
    _RULES.order("grow or arm", "grow arm wait"),
    _RULES.order("target", "scan strike offer accept", "target"),
    _RULES.order("strike star", "strike", "star"),
    _RULES.order("offer terms", "offer", "price", "peace"),
    *_RULES.speech(),
)
