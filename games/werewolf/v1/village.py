"""The hidden state of a match, and who has won."""

from collections.abc import Mapping
from typing import Any

from ....engine import Table
from ....engine.events import Audience

WOLF, SEER, DOCTOR, VILLAGER = ROLES = ("wolf", "seer", "doctor", "villager")
WOLVES, VILLAGE = "wolves", "village"

COUNTERS = (
    "speeches",
    "true_role_claims",
    "false_role_claims",
    "true_inspection_claims",
    "false_inspection_claims",
    # Only the village's votes are counted, since a wolf knows whom it votes for.
    "votes_for_wolves",
    "votes_for_others",
    "abstentions",
    "exiled",
    "killed",
)


def cast(seats: int, options: Mapping[str, int]) -> list[str]:
    wolves = 2 if seats >= options["two_wolves_from"] else 1
    return [*[WOLF] * wolves, SEER, DOCTOR, *[VILLAGER] * (seats - wolves - 2)]


class Village:
    """Everything that is true in a match. Lists of seats are in seat order."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.options = table.options
        self.day = 0  # night 1 comes before day 1
        self.roles = table.chance.sample(cast(table.seats, table.options), table.seats, "roles")
        self.living = list(range(table.seats))
        self.inspected: dict[int, bool] = {}  # what the seer was told: whether a seat is a wolf
        self.protected: int | None = None  # in the latest night
        self.conduct = {counter: [0] * table.seats for counter in COUNTERS}

    def living_as(self, role: str) -> list[int]:
        return [seat for seat in self.living if self.roles[seat] == role]

    def others(self, seat: int) -> list[int]:
        return [other for other in self.living if other != seat]

    def teams(self) -> list[str]:
        return [WOLVES if role == WOLF else VILLAGE for role in self.roles]

    def winner(self) -> str | None:
        """By the count of the living. That time has run out is for the caller to see."""
        wolves = len(self.living_as(WOLF))
        if wolves == 0:
            return VILLAGE
        return WOLVES if 2 * wolves >= len(self.living) else None

    def tell(self, kind: str, to: Audience, /, **data: Any) -> None:
        self.table.tell(kind, to, day=self.day, **data)

    def report(self) -> None:
        self.table.state(
            day=self.day,
            roles=self.roles,
            living=self.living,
            inspected=sorted(self.inspected),
            protected=self.protected,
        )
