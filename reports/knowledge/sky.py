"""What one viewpoint has been told of the sectors in Dark Forest or First Contact.

Nothing is inferred, and unknown is None.
"""

from dataclasses import dataclass, field
from typing import Any

from .told import Told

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
    def __init__(self, told: Told) -> None:
        self.sectors = [Sector() for _ in range(told.seats)]
        self.round = 0
        self.settled = False  # the referee's report of this round is in
        self.known_to: list[int] = []  # the most stars that each rival's list for this seat can have
        self.pacts: set[tuple[int, int]] = set()
        self.trades: list[tuple[int, int]] = []
        self.offers: list[Data] = []
        self.strikes: list[Data] = []
        # Of this round alone: who scanned whom, and whose strike on whom was a hit or a miss.
        self.scans: list[tuple[int, int]] = []
        self.landed: list[tuple[int, int, str]] = []
        for kind, _, data in told.events:
            if data.get("round", self.round) != self.round:
                self.round, self.settled = data["round"], False
                self.scans, self.landed = [], []
            if kind == "state":
                self._state(data)
            elif kind == "status" and not told.referee:
                self._status(data)
            else:
                self._news(kind, data, told)

    def living_pacts(self) -> list[tuple[int, int]]:
        return [pair for pair in sorted(self.pacts) if all(self.sectors[seat].alive for seat in pair)]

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

    def _news(self, kind: str, data: Data, told: Told) -> None:
        """What happens between two reports."""
        match kind:
            case "destroyed":
                sector = self.sectors[int(data["seat"])]
                sector.alive, sector.home = False, data["star"]
                if data["seat"] == told.me:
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
                self.scans.append((data["seat"], data["target"]))
                if not told.referee:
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
                self.landed.append((data["seat"], data["target"], kind))
                landed = data["seat"], self.round
                self.strikes = [s for s in self.strikes if (s["seat"], s["lands"]) != landed]
            case _:
                pass


def _pair(one: int, other: int) -> tuple[int, int]:
    return min(one, other), max(one, other)


def round_words(told: Told, sky: Sky) -> str:
    rounds = told.options["rounds"]
    if not sky.round:
        public = told.me is None and not told.referee
        return "Nothing public yet" if public else f"Before round 1 of {rounds}"
    # The public hears nothing of a quiet round, so it knows only when the last news came.
    if sky.settled:
        when = "After round"
    elif told.referee or told.me is not None:
        when = "Round"
    else:
        when = "News of round"
    return f"{when} {sky.round:d} of {rounds}"


def star_marks(told: Told, sky: Sky, seat: int) -> dict[int, str]:
    """What is known of each star in a sector. Later entries cover earlier ones."""
    sector, every = sky.sectors[seat], range(1, told.options["stars"] + 1)
    if not sector.alive:
        return {sector.home or 0: "destroyed"}
    shortest = min(sector.lists.values(), key=len, default=every)
    marks = dict.fromkeys(shortest if sector.home is None or sector.lists else (), "possible")
    for star, mark in ((sector.claimed, "claimed"), (sector.named, "named")):
        # A list that has ruled the star out knows better than old news.
        if star in marks and not told.referee:
            marks[star or 0] = mark
    home = shortest[0] if sector.home is None and len(shortest) == 1 else sector.home
    if home is not None:
        marks[home] = "home"
    for strike in sky.strikes:
        if strike["target"] == seat:
            marks[strike["star"]] = "strike on home" if strike["star"] == home else "strike"
    return marks


def latest(series: dict[int, int]) -> int | None:
    return series[max(series)] if series else None
