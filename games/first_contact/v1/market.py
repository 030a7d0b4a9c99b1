"""The hidden state of a match: Dark Forest's, with each seat's cargo and the offers that wait for an answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....engine import Claim, Table
from ...dark_forest.v1.forest import Forest


class Sale(NamedTuple):
    """An offer of cargo. Its seller knows all but the reading, and its target all but the cargo."""

    seat: int
    target: int
    declare: int
    ask: int
    peace: bool
    cargo: int
    reading: int
    claim: Claim

    def terms(self) -> dict[str, Any]:
        """What both parties know."""
        return {name: getattr(self, name) for name in ("seat", "target", "declare", "ask", "peace")}

    def as_known_to(self, seat: int) -> dict[str, Any]:
        return self.terms() | ({"cargo": self.cargo} if seat == self.seat else {"reading": self.reading})


def cargo_values(options: Mapping[str, int]) -> tuple[int, int, int]:
    return options["cargo_low"], options["cargo_mid"], options["cargo_high"]


class Market(Forest):
    """Everything that is true in a match. Nobody dies, and Dark Forest's `offers` stay empty."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.values = cargo_values(self.options)
        self.sales: list[Sale] = []  # in the order of their sellers' seats
        self.cargo: list[int] = []  # by seat, in this round
        self._to_come: list[list[int]] = []  # by seat: the cargo of this block of rounds

    def load_cargo(self) -> None:
        block, place = divmod(self.round - 1, len(self.values))
        if place == 0:
            self._to_come = [
                self.chance.sample(self.values, len(self.values), "cargo", block, civ.seat)
                for civ in self.civs
            ]
        self.cargo = [own[place] for own in self._to_come]

    def offer_targets(self) -> dict[int, int]:
        return {sale.seat: sale.target for sale in self.sales}

    def tell_status(self, seat: int, living: list[int]) -> None:
        """A seat's observation. `lists` and `known_to` go by seat, and are empty for itself."""
        civ = self.civs[seat]
        self.tell(
            "status",
            (seat,),
            seat=seat,
            living=living,
            home=civ.home,
            energy=civ.energy,
            tech=civ.tech,
            cargo=self.cargo[seat],
            armed=civ.armed,
            exposed=civ.exposed,
            lists=civ.lists,
            known_to=civ.known_to,
            pacts=civ.pacts,
            offers=[sale.as_known_to(seat) for sale in self.sales if seat in (sale.seat, sale.target)],
            strikes=[strike._asdict() for strike in self.strikes if strike.seat == seat],
        )

    def report(self) -> None:
        """The whole state, for the referee. `cargo` is that of the round just played, and empty at the start."""
        civs = self.civs
        self.table.state(
            round=self.round,
            homes=[civ.home for civ in civs],
            energy=[civ.energy for civ in civs],
            tech=[civ.tech for civ in civs],
            cargo=self.cargo,
            armed=[civ.armed for civ in civs],
            exposed=[civ.exposed for civ in civs],
            lists=[civ.lists for civ in civs],
            known_to=[civ.known_to for civ in civs],
            pacts=[civ.pacts for civ in civs],
            offers=[sale.terms() | {"cargo": sale.cargo, "reading": sale.reading} for sale in self.sales],
            strikes=[strike._asdict() for strike in self.strikes],
            scores=[self.score(civ) for civ in civs],
        )
