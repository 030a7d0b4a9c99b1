"""The family of Dark Forest bots: the shared tactics, and trades that are weighed by who gains most from them."""

from collections.abc import Mapping

from ....engine import View
from .beliefs import Beliefs, Data, Rival
from .settings import ForestSettings
from .tactics import Order, TacticalBot


class ForestBeliefs(Beliefs):
    def __init__(self, seat: int, seats: int, options: Mapping[str, int]) -> None:
        luck = (options["breakthrough"] - options["growth"]) / options["breakthrough_odds"]
        super().__init__(seat, seats, options, options["growth"] + luck)

    def learn(self, kind: str, data: Data) -> None:
        options = self.options
        match kind:
            case "trade":
                for seat in data["seats"]:
                    self.by_seat[seat].trades += 1
                    # Onlookers do not hear who offered. Each party spent one order on the trade.
                    if self.seat not in data["seats"]:
                        self.by_seat[seat].tech += (
                            options["offer_tech"] + options["accept_tech"]
                        ) / 2 - self.growth
            case "offer":
                offerer = self.by_seat[data["seat"]]
                offerer.tech -= self.growth
                offerer.offers += 1
                offerer.refusals = 0
            case "terms":
                offerer, accepter = self.by_seat[data["seat"]], self.by_seat[data["target"]]
                offerer.tech += options["offer_tech"]
                offerer.energy -= data["price"]
                offerer.sold += 1
                accepter.tech += options["accept_tech"] - self.growth
                accepter.energy += data["price"]
                accepter.bought += 1
                accepter.refusals = 0
            case "refund":
                self.by_seat[data["target"]].refusals += 1
            case _:
                super().learn(kind, data)


class ForestPolicy(TacticalBot[ForestSettings, ForestBeliefs]):
    def new_beliefs(self, view: View) -> ForestBeliefs:
        return ForestBeliefs(view.seat, view.seats, view.options)

    def after_hit(self, rival: Rival, score: float, armed: bool) -> tuple[float, float]:
        options = self.options
        energy = rival.energy + rival.tech * options["strike_delay"]
        loot = 0 if armed else energy * options["loot_numerator"] / options["loot_denominator"]
        return energy - loot, loot

    def trade(self) -> Order | None:
        return (
            self._offer() or self._accept() if self.settings.offer_first else self._accept() or self._offer()
        )

    def _offerers_edge(self, price: int, delay: int) -> float:
        """The points that a trade gives its offerer, less those that it gives the seat that accepts."""
        return (self.options["offer_tech"] - self.options["accept_tech"]) * (
            self.tech_worth - delay
        ) - 2 * price

    def _accept(self) -> Order | None:
        settings, seat = self.settings, self.beliefs.seat
        if not self.status["offers"] or not settings.accept_from <= self.stage <= settings.accept_until:
            return None
        # Accepting costs this round's growth. The offerer has already given up its own.
        forgone = self.beliefs.growth * self.tech_worth
        leads = {
            offer["seat"]: self.lead(
                self.beliefs.by_seat[offer["seat"]], self._offerers_edge(offer["price"], 0) + forgone
            )
            for offer in self.status["offers"]
            if offer["target"] == seat and offer["price"] >= settings.accept_price
        }
        sellers = [r for r in self.living if r.seat in leads and leads[r.seat] <= settings.accept_lead]
        if not sellers:
            return None
        seller = self.best(sellers, lambda rival: self._affection(rival) - leads[rival.seat])
        return {"action": "accept", "target": seller.seat}

    def _offer(self) -> Order | None:
        settings = self.settings
        if not self.rounds_left or not settings.offer_from <= self.stage <= settings.offer_until:
            return None
        strangers = (
            self.stage <= settings.stranger_until and self.draw(100, "stranger") < settings.stranger_rate
        )
        waiting = [] if settings.offer_twice else [offer["target"] for offer in self.status["offers"]]
        targets = [
            rival
            for rival in self.living
            if (strangers or rival.trades or rival.offers)
            and rival.refusals < settings.patience
            and rival.seat not in waiting
            and self.lead(rival, -self._offerers_edge(self._price(rival), 1)) <= settings.offer_lead
        ]
        if not targets:
            return None
        target = self.best(targets, lambda rival: self._affection(rival) - self.lead(rival))
        return {
            "action": "offer",
            "target": target.seat,
            "price": self._price(target),
            "peace": bool(settings.peace),
        }

    def _affection(self, rival: Rival) -> int:
        return self.settings.loyalty if rival.bought or rival.offers else 0

    def _price(self, rival: Rival) -> int:
        price = self.settings.price + self.settings.raise_price * rival.refusals
        return min(price, self.options["max_price"], self.status["energy"])
