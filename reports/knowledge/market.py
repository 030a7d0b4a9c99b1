"""What one viewpoint has been told of the offers and raids in First Contact. Unknown is None."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .told import Told

Fate = Literal["accepted", "challenged", "lapsed"]


@dataclass
class Offer:
    """An onlooker hears of one only if it is challenged, and then none of its terms."""

    round: int
    seat: int
    target: int
    declare: int | None = None
    ask: int | None = None
    peace: bool = False
    cargo: int | None = None
    reading: int | None = None
    verdict: bool | None = None
    fate: Fate | None = None

    @property
    def true(self) -> bool | None:
        return self.verdict if self.declare is None or self.cargo is None else self.declare == self.cargo


@dataclass
class Raid:
    round: int
    seat: int
    star: int
    attackers: list[int] = field(default_factory=list[int])
    lost: int | None = None


class Market:
    def __init__(self, told: Told) -> None:
        self.round = 0
        self.cargo: dict[int, int] = {}  # of this round, by seat
        self.offers: dict[tuple[int, int], Offer] = {}  # by round and seller, which makes one at most
        self.raids: list[Raid] = []
        for kind, _, data in told.events:
            if data.get("round", self.round) != self.round:
                self.round, self.cargo = data["round"], {}
            if kind in ("order", "default") and told.me is not None:
                self._answer(told.me, data["order"])
            else:
                self._news(kind, data)

    def _news(self, kind: str, data: dict[str, Any]) -> None:
        match kind:
            case "status":
                self.cargo[data["seat"]] = data["cargo"]
            case "offer":
                terms = (data[key] for key in ("seat", "target", "declare", "ask", "peace"))
                offer = self.offers[self.round, data["seat"]] = Offer(self.round, *terms)
                offer.cargo = self.cargo.get(offer.seat)
            case "reading":
                self.offers[self.round, data["seat"]].reading = data["reading"]
            case "lapse":
                self._due(data).fate = "lapsed"
            case "terms":
                self._due(data).fate, self._due(data).cargo = "accepted", data["cargo"]
            case "challenge":
                self._due(data).fate = "challenged"
            case "verdict":
                self._due(data).verdict = data["verdict"]
            case "settlement":
                self._due(data).cargo = data["cargo"]
            case "raid":
                self.raids.append(Raid(self.round, data["seat"], data["star"]))
            case "loss":
                self.raids[-1].lost = data["energy"]
            case "hit":
                self.raids[-1].attackers.append(data["seat"])
            case _:
                pass

    def _due(self, data: dict[str, Any]) -> Offer:
        """The offer of last round that an event answers."""
        made, seat = self.round - 1, data["seat"]
        return self.offers.setdefault((made, seat), Offer(made, seat, data["target"]))

    def _answer(self, me: int, order: Any) -> None:
        """A target is told of no lapse, since its own order is the cause."""
        match order:
            case {"action": "accept" | "challenge", "target": int(seller)}:
                pass
            case _:
                seller = None
        for offer in self.offers.values():
            if (offer.round, offer.target) == (self.round - 1, me):
                offer.fate = None if offer.seat == seller else "lapsed"


def last_answered(market: Market) -> list[Offer]:
    """The latest round's. Those that lapsed come last, where a short screen may cut them off."""
    closed = [offer for offer in market.offers.values() if offer.fate and offer.round >= market.round - 2]
    latest = max((offer.round for offer in closed), default=0)
    return sorted(
        (offer for offer in closed if offer.round == latest), key=lambda offer: offer.fate == "lapsed"
    )
