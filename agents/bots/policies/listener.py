"""What a First Contact seat believes of its rivals, and of the cargo behind each declaration.

The chance of each cargo follows from Bayes's rule. The evidence is the declaration, the reading, and what is known of
the seller's other cargo in the same block of rounds, in which each value comes once.
"""

from collections.abc import Mapping

from .beliefs import Beliefs, Data
from .settings import ContactSettings

Weights = list[float]  # by cargo, from the poorest

# No declaration is ruled out, or a single surprise would leave no possible cargo.
_UNEXPECTED = 0.005
_NO_EVIDENCE: Weights = [1, 1, 1]


class Listener(Beliefs):
    def __init__(self, seat: int, seats: int, options: Mapping[str, int], settings: ContactSettings) -> None:
        super().__init__(seat, seats, options, options["growth"])
        self.settings = settings
        self.values = options["cargo_low"], options["cargo_mid"], options["cargo_high"]
        self._evidence: dict[tuple[int, int], Weights] = {}  # by seller and the round of its offer
        self._declared = 0  # in the offer whose reading comes next
        self._said: dict[tuple[int, int], list[int]] = {}  # by seller and block
        # By seller: the lies that it is known to have told, and the times that it could have.
        self._lies = [0.0] * seats
        self._chances = [0.0] * seats

    def learn(self, kind: str, data: Data) -> None:
        match kind:
            case "offer":
                self.of(data["seat"]).offers += 1
                self._declared = data["declare"]
            case "reading":
                self._hear(data["seat"], data["round"], data["reading"])
            case "lapse":
                self.of(data["target"]).lapsed += 1
            case "trade":
                for seat in data["seats"]:
                    self.of(seat).trades += 1
                    # Onlookers hear neither the terms nor who sold. The poorest cargo seldom finds a buyer.
                    if self.seat not in data["seats"]:
                        self.of(seat).tech += ((self.values[1] + self.values[2]) / 2 - self.growth) / 2
            case "terms":
                self._learn_terms(data)
            case "verdict":
                self._learn_verdict(data)
            case "settlement":
                self._reveal(data)
            case _:
                super().learn(kind, data)

    def _learn_terms(self, data: Data) -> None:
        seller, buyer = self.of(data["seat"]), self.of(data["target"])
        seller.tech += data["ask"]
        seller.sold += 1
        buyer.tech += data["cargo"] - data["ask"] - self.growth
        buyer.bought += 1
        self._reveal(data)
        self._record(seller.seat, lied=data["declare"] > data["cargo"])

    def _learn_verdict(self, data: Data) -> None:
        seller, challenger = self.of(data["seat"]), self.of(data["target"])
        fine = 0 if data["verdict"] else min(self.options["fine"], seller.tech)
        seller.tech += self.values[2] / 2 if data["verdict"] else -fine
        challenger.tech += fine - self.growth
        challenger.challenges += 1
        self._record(seller.seat, lied=not data["verdict"])

    def _record(self, seller: int, lied: bool) -> None:
        self._lies[seller] += lied
        # A true declaration is most often of the richest cargo, which nobody can overstate, so it proves less.
        self._chances[seller] += 1 if lied else 0.5

    def _reveal(self, data: Data) -> None:
        known = [1 if value == data["cargo"] else _UNEXPECTED for value in self.values]
        self._evidence[data["seat"], data["round"] - 1] = known

    def _hear(self, seller: int, number: int, reading: int) -> None:
        settings, declared = self.settings, self.values.index(self._declared)
        trust = settings.reputation / 100
        overstates = (settings.doubt / 100 + trust * self._lies[seller]) / (1 + trust * self._chances[seller])
        # The chance of this declaration, given each cargo. The poorest has two lies to choose from.
        weights = (
            [1 - overstates, 0, 0],
            [overstates / 2, 1 - overstates, 0],
            [overstates * 2 / 3, overstates / 2, 1],
        )[declared]
        weights = [weight + _UNEXPECTED * _UNEXPECTED for weight in weights]
        if settings.use_reading:
            weights[self.values.index(reading)] *= self.options["reading_weight"]
        self._evidence[seller, number] = weights
        # Each value comes once in a block, so of two equal declarations in it one is a lie.
        said = self._said.setdefault((seller, (number - 1) // 3), [])
        if declared in said:
            self._record(seller, lied=True)
        said.append(declared)

    def cargo_chances(self, seller: int) -> Weights:
        """Of the offer that `seller` made in the last round."""
        number = self.status["round"] - 1
        weights = self._evidence[seller, number]
        if self.settings.use_counting:
            first = number - (number - 1) % 3
            one, other = (
                self._evidence.get((seller, n), _NO_EVIDENCE) for n in range(first, first + 3) if n != number
            )
            # The block's other two rounds hold the other two values, in either order.
            weights = [weights[c] * (one[c - 1] * other[c - 2] + one[c - 2] * other[c - 1]) for c in range(3)]
        total = weights[0] + weights[1] + weights[2]
        return [weight / total for weight in weights]
