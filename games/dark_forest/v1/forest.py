"""The hidden state of a match, and the two ways it is shown: a seat's status and the referee's report.

Every list holds the true home. `known_to` is counted apart from the lists, and only from what its owner
witnessed, so a status cannot betray an unnoticed scan.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....engine import Table
from ....engine.events import Audience

Orders = dict[int, dict[str, Any]]  # by seat, in seat order


class Offer(NamedTuple):
    seat: int
    target: int
    price: int
    peace: bool


class Strike(NamedTuple):
    seat: int
    target: int
    star: int
    lands: int  # the round


@dataclass(slots=True)
class Civilization:
    seat: int
    home: int
    energy: int
    tech: int
    # By rival. A list is replaced and never changed in place, so full ones can be shared.
    lists: list[list[int]]
    known_to: list[int]
    pacts: list[int] = field(default_factory=list[int])  # partners, sorted
    alive: bool = True
    armed: bool = False
    exposed: bool = False


def halved(size: int, times: int) -> int:
    return max(1, size >> times)


class Forest:
    """Everything that is true in a match."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.options = table.options
        self.chance = table.chance
        self.round = 0
        self.stars = list(range(1, self.options["stars"] + 1))
        self.civs = [self._settle(seat) for seat in range(table.seats)]
        self.offers: list[Offer] = []
        self.strikes: list[Strike] = []

    def _settle(self, seat: int) -> Civilization:
        seats = range(self.table.seats)
        return Civilization(
            seat,
            home=self.chance.pick(self.stars, "home", self.round, seat),
            energy=self.options["start_energy"],
            tech=self.options["start_tech"],
            lists=[[] if rival == seat else self.stars for rival in seats],
            known_to=[0 if rival == seat else len(self.stars) for rival in seats],
        )

    def living(self) -> list[int]:
        return [civ.seat for civ in self.civs if civ.alive]

    def score(self, civ: Civilization) -> int:
        return civ.energy + self.options["tech_weight"] * civ.tech if civ.alive else civ.energy

    def tell(self, kind: str, to: Audience, /, **data: Any) -> None:
        self.table.tell(kind, to, round=self.round, **data)

    def narrow(self, holder: int, rival: int, times: int, purpose: str) -> None:
        """Halve `holder`'s list for `rival`, keeping the home and uniformly drawn others."""
        lists, home = self.civs[holder].lists, self.civs[rival].home
        others = [star for star in lists[rival] if star != home]
        decoys = halved(len(lists[rival]), times) - 1
        lists[rival] = sorted([home, *self.chance.sample(others, decoys, purpose, self.round, holder, rival)])

    def set_lists_for(self, civ: Civilization, stars: list[int]) -> None:
        """Give every rival the same list for `civ`, which knows that they have it."""
        for rival in self.civs:
            if rival is not civ:
                rival.lists[civ.seat] = stars
                civ.known_to[rival.seat] = len(stars)

    def move(self, seat: int, purpose: str) -> None:
        """To another star, drawn for `purpose`. Every rival's list for the seat is full again."""
        civ = self.civs[seat]
        elsewhere = [star for star in self.stars if star != civ.home]
        civ.home = self.chance.pick(elsewhere, purpose, self.round, seat)
        civ.exposed = False
        self.set_lists_for(civ, self.stars)
        self.tell("move", (seat,), seat=seat, star=civ.home)

    def make_pact(self, one: Civilization, other: Civilization) -> None:
        if other.seat not in one.pacts:
            one.pacts = sorted([*one.pacts, other.seat])
            other.pacts = sorted([*other.pacts, one.seat])

    def offer_targets(self) -> dict[int, int]:
        """By seat, whom its open offer went to."""
        return {offer.seat: offer.target for offer in self.offers}

    def refund(self, offer: Offer) -> None:
        self.civs[offer.seat].energy += offer.price
        self.tell("refund", (offer.seat,), seat=offer.seat, target=offer.target, price=offer.price)

    def tell_status(self, seat: int, living: list[int]) -> None:
        """A seat's observation. `lists` and `known_to` go by seat, and are empty for itself and the dead."""
        civ = self.civs[seat]
        self.tell(
            "status",
            (seat,),
            seat=seat,
            living=living,
            home=civ.home,
            energy=civ.energy,
            tech=civ.tech,
            armed=civ.armed,
            exposed=civ.exposed,
            lists=[civ.lists[rival.seat] if rival.alive else [] for rival in self.civs],
            known_to=[civ.known_to[rival.seat] if rival.alive else 0 for rival in self.civs],
            pacts=civ.pacts,
            offers=[offer._asdict() for offer in self.offers if seat in (offer.seat, offer.target)],
            strikes=[strike._asdict() for strike in self.strikes if strike.seat == seat],
        )

    def report(self) -> None:
        """The whole state, for the referee. All but `round`, `offers` and `strikes` go by seat."""
        civs = self.civs
        self.table.state(
            round=self.round,
            alive=[civ.alive for civ in civs],
            homes=[civ.home for civ in civs],
            energy=[civ.energy for civ in civs],
            tech=[civ.tech for civ in civs],
            armed=[civ.armed for civ in civs],
            exposed=[civ.exposed for civ in civs],
            lists=[civ.lists for civ in civs],
            known_to=[civ.known_to for civ in civs],
            pacts=[civ.pacts for civ in civs],
            offers=[offer._asdict() for offer in self.offers],
            strikes=[strike._asdict() for strike in self.strikes],
            scores=[self.score(civ) for civ in civs],
        )
