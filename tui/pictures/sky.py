"""What one viewpoint has been told of the sectors in Dark Forest or First Contact.

Nothing is inferred, and unknown is None.
"""

from dataclasses import dataclass, field
from typing import Any

from .scene import Scene

Data = dict[str, Any]


@dataclass
class Sector:
    alive: bool = True
    home: int | None = None
    claimed: int | None = None  # the star of the latest public claim, true or not
    named: int | None = None  # where a dead hand found it; it may have moved since
    armed: bool = False
    exposed: bool = False
    score: int | None = None
    lists: dict[int, list[int]] = field(default_factory=dict[int, list[int]])  # of this sector, by holder
    # By the number of rounds played when each was seen.
    energy: dict[int, int] = field(default_factory=dict[int, int])
    tech: dict[int, int] = field(default_factory=dict[int, int])


class Sky:
    def __init__(self, scene: Scene) -> None:
        self.sectors = [Sector() for _ in range(scene.seats)]
        self.round = 0
        self.settled = False  # the referee's report of this round is in
        self.known_to: list[int] = []  # the most stars that each rival's list for this seat can have
        self.pacts: set[tuple[int, int]] = set()
        self.trades: list[tuple[int, int]] = []
        self.offers: list[Data] = []
        self.strikes: list[Data] = []
        for kind, _, data in scene.events:
            if data.get("round", self.round) != self.round:
                self.round, self.settled = data["round"], False
            if kind == "state":
                self._state(data)
            elif kind == "status" and not scene.referee:
                self._status(data)
            else:
                self._news(kind, data, scene)

    def _state(self, data: Data) -> None:
        self.settled, self.offers, self.strikes = True, data["offers"], data["strikes"]
        alive = data.get("alive", [True] * len(self.sectors))  # nobody dies in First Contact
        for seat, sector in enumerate(self.sectors):
            sector.alive, sector.home = alive[seat], data["homes"][seat]
            sector.armed, sector.exposed = data["armed"][seat], data["exposed"][seat]
            sector.energy[self.round], sector.tech[self.round] = data["energy"][seat], data["tech"][seat]
            sector.score = data["scores"][seat]
            holders = (holder for holder in range(len(self.sectors)) if holder != seat)
            sector.lists = {each: data["lists"][each][seat] for each in holders if alive[each]}
            self.pacts.update(_pair(seat, partner) for partner in data["pacts"][seat])

    def _status(self, data: Data) -> None:
        seat: int = data["seat"]
        own = self.sectors[seat]
        own.home, own.armed, own.exposed = data["home"], data["armed"], data["exposed"]
        own.energy[self.round - 1], own.tech[self.round - 1] = data["energy"], data["tech"]
        self.known_to, self.offers, self.strikes = data["known_to"], data["offers"], data["strikes"]
        self.pacts.update(_pair(seat, partner) for partner in data["pacts"])
        for sector, stars in zip(self.sectors, data["lists"], strict=True):
            sector.lists = {seat: stars} if stars else {}

    def _news(self, kind: str, data: Data, scene: Scene) -> None:
        """What happens between two reports."""
        match kind:
            case "destroyed":
                sector = self.sectors[int(data["seat"])]
                sector.alive, sector.home = False, data["star"]
                if data["seat"] == scene.me:
                    # The dead are told no status, so all of this would go stale.
                    self.known_to, self.offers = [], []
                    for each in self.sectors:
                        each.lists = {}
            case "move":
                sector = self.sectors[int(data["seat"])]
                sector.home, sector.lists, sector.exposed = data["star"], {}, False
                sector.claimed = sector.named = None
            case "raid":
                # The victim flees, so what was said of its home is out of date.
                sector = self.sectors[int(data["seat"])]
                sector.claimed = sector.named = None
            case "claim":
                self.sectors[int(data["target"])].claimed = data["star"]
            case "named":
                self.sectors[int(data["seat"])].named = data["star"]
            case "scan":
                sector = self.sectors[int(data["target"])]
                sector.lists[data["seat"]] = data["stars"]
                if not scene.referee:
                    sector.energy[self.round], sector.tech[self.round] = data["energy"], data["tech"]
                    sector.armed = data["armed"]
            case "offer":
                self.offers = [*self.offers, data]
            case "trade":
                self.trades.append(_pair(*data["seats"]))
            case "terms" | "refund":
                parties = data["seat"], data["target"]
                closed = next((o for o in self.offers if (o["seat"], o["target"]) == parties), None)
                self.offers = [offer for offer in self.offers if offer is not closed]
                if data.get("peace"):
                    self.pacts.add(_pair(*parties))
            case "hit" | "miss":
                landed = data["seat"], self.round
                self.strikes = [s for s in self.strikes if (s["seat"], s["lands"]) != landed]
            case _:
                pass


def _pair(one: int, other: int) -> tuple[int, int]:
    return min(one, other), max(one, other)
