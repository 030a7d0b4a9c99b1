"""What a seat can work out about its rivals from its own events: their wealth, their defences and their record.

A rival is taken to grow in every round, and gives that growth back whenever it is seen to have done something
else. A scan replaces the estimate with the truth.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....engine import Event

Data = dict[str, Any]


@dataclass(slots=True)
class Rival:
    """Rounds count from 1, so 0 stands for never. The same goes for stars."""

    seat: int
    tech: float
    energy: float
    stars: list[int]
    alive: bool = True
    armed: bool = False  # when it was last scanned, unless it has been exposed since
    checked: int = 0  # the round in which `armed` was last known
    claimed: int = 0  # the star that it was said to live at, while that is on the list
    claimed_in: int = 0
    hostile: bool = False  # it scanned this seat, claimed its home or was named
    trades: int = 0  # with anyone
    offers: int = 0  # to this seat
    sold: int = 0  # offers of its own that this seat took
    bought: int = 0  # offers of this seat's that it took
    lapsed: int = 0  # and that it did not
    refusals: int = 0  # how many of those came in a row, since it last offered or bought
    challenges: int = 0  # of anyone

    @property
    def exposed(self) -> bool:
        return self.claimed > 0 and len(self.stars) == 1


class Beliefs:
    """The part that both games share. Each game's subclass adds its trades."""

    def __init__(self, seat: int, seats: int, options: Mapping[str, int], growth: float) -> None:
        self.seat = seat
        self.options = options
        self.growth = growth  # on average
        stars = list(range(1, options["stars"] + 1))
        # The seat has an entry of its own, so that an event about anyone can be filed.
        self.by_seat = [Rival(n, options["start_tech"], options["start_energy"], stars) for n in range(seats)]
        self.rivals = [rival for rival in self.by_seat if rival.seat != seat]
        self.status: Data = {}
        self.alarmed = 0  # the latest round with a noticed scan or a near miss
        self.alarmed_before = 0
        self.heard_hit = False
        self._read = 0
        # Of the round that is being read:
        self._reports: dict[int, Data] = {}
        self._victims: list[int] = []
        self._own_hit: Data = {}
        self._named: list[Data] = []

    def of(self, seat: int) -> Rival:
        return self.by_seat[seat]

    def update(self, events: Sequence[Event]) -> None:
        for kind, _, data in events[self._read :]:
            if kind == "status":
                if self.status:
                    self._close_round(data)
                self.status = data
            elif kind != "growth":
                self.learn(kind, data)
        self._read = len(events)

    def learn(self, kind: str, data: Data) -> None:
        match kind:
            case "scan":
                self._reports[data["target"]] = data
            case "noticed":
                self.of(data["seat"]).hostile = True
                self.of(data["seat"]).tech -= self.growth
                self._alarm(data["round"])
            case "near_miss":
                self._alarm(data["round"])
            case "claim":
                self._learn_claim(data)
            case "miss":
                self.of(data["target"]).claimed = 0
            case "destroyed" | "raid":
                self._victims.append(data["seat"])
                self.heard_hit = True
            case "hit":
                self._own_hit = data
            case "named":
                self._named.append(data)
            case _:
                pass

    def _alarm(self, number: int) -> None:
        if number != self.alarmed:
            self.alarmed_before, self.alarmed = self.alarmed, number

    def _learn_claim(self, data: Data) -> None:
        claimant, target = self.of(data["seat"]), self.of(data["target"])
        claimant.tech -= self.growth
        if target.seat == self.seat:
            if data["star"] == self.status["home"]:
                claimant.hostile = True
                claimant.energy += 0 if self.status["exposed"] else self.options["claim_fee"]
        elif data["star"] in target.stars and not target.exposed:
            claimant.energy += self.options["claim_fee"] if len(target.stars) <= 2 else 0
            target.claimed, target.claimed_in = data["star"], data["round"]

    def _close_round(self, status: Data) -> None:
        """Bring every rival up to the start of the round that `status` opens."""
        earning = [rival for rival in self.rivals if rival.alive and self._follow(rival, status)]
        for victim in self._victims:
            self._share_loot(self.of(victim))
        for data in self._named:
            rival = self.of(data["seat"])
            rival.tech -= rival.tech / self.options["tech_loss_divisor"]
            rival.claimed, rival.claimed_in = data["star"], data["round"]
            rival.hostile, rival.armed = True, False
        for rival in earning:
            rival.energy += rival.tech - (rival.tech / self.options["upkeep_divisor"] if rival.armed else 0)
        if self._reports or self._victims:
            self._reports, self._victims, self._own_hit, self._named = {}, [], {}, []

    def _follow(self, rival: Rival, status: Data) -> bool:
        """Take in a rival's new list and report. Returns whether it earned its income."""
        stars, before = status["lists"][rival.seat], rival.stars
        rival.stars, rival.alive = stars, rival.seat in status["living"]
        # A list gains a star only when its rival moves.
        moved = stars != before and not set(stars).issubset(before)
        hid = moved and rival.seat not in self._victims
        if rival.claimed:
            if len(before) == 1 or (not moved and stars == [rival.claimed]):
                rival.armed, rival.checked = False, status["round"] - 1
            if moved or rival.claimed not in stars:
                rival.claimed = 0
        if report := self._reports.get(rival.seat):
            rival.tech, rival.energy = report["tech"], report["energy"]
            rival.armed, rival.checked = report["armed"] and not rival.exposed, report["round"]
            if report["armed"] and rival.claimed_in < report["round"]:
                rival.armed, rival.claimed = True, 0
        elif not hid:
            rival.tech += self.growth
        return rival.alive and not hid

    def _share_loot(self, victim: Rival) -> None:
        """Strikes are anonymous, so each suspect is credited with an equal share."""
        own = self._own_hit.get("target") == victim.seat
        if self._own_hit["armed"] if own else self._named:
            victim.armed = True
            return
        energy = self.status["energy"] if victim.seat == self.seat else victim.energy
        loot = energy * self.options["loot_numerator"] / self.options["loot_denominator"]
        victim.energy -= loot
        suspects = [] if own else [rival for rival in self.rivals if rival.alive and rival is not victim]
        for rival in suspects:
            rival.energy += loot / len(suspects)

    def prospects(self, momentum: float) -> list[float]:
        """Each seat's expected final score. `momentum` is the share of its extra growth so far that it keeps up."""
        options, status = self.options, self.status
        incomes = options["rounds"] - status["round"] + 1
        worth = incomes + options["tech_weight"]
        future = incomes * (
            (incomes + 1) / 2 + options["tech_weight"]
        )  # what 1 tech in every round would add
        played = max(1, status["round"] - 1)
        own = self.of(self.seat)
        own.tech, own.energy = status["tech"], status["energy"]
        scores: list[float] = []
        for civ in self.by_seat:
            extra = (civ.tech - options["start_tech"]) / played - self.growth
            to_come = civ.tech * worth + (self.growth + (momentum * extra if extra > 0 else 0)) * future
            scores.append(civ.energy + to_come if civ.alive else civ.energy)
        return scores
