"""The family of Dark Forest bots: the shared tactics, and trades that are weighed by who gains most from them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from ....engine import View
from .beliefs import Beliefs, Data, Rival
from .settings import ANY_LEAD, NEVER, STAGES, ForestSettings
from .tactics import Order, TacticalBot


class ForestBeliefs(Beliefs):
    def __init__(self, seat: int, seats: int, options: Mapping[str, int]) -> None:
        luck = (options["breakthrough"] - options["growth"]) / options["breakthrough_odds"]
        super().__init__(seat, seats, options, options["growth"] + luck)
        self.rivals_trades = 0  # with each other

    def learn(self, kind: str, data: Data) -> None:
        options = self.options
        match kind:
            case "trade":
                self.rivals_trades += self.seat not in data["seats"]
                for seat in data["seats"]:
                    self.of(seat).trades += 1
                    # Onlookers do not hear who offered. Each party spent one order on the trade.
                    if self.seat not in data["seats"]:
                        self.of(seat).tech += (
                            options["offer_tech"] + options["accept_tech"]
                        ) / 2 - self.growth
            case "offer":
                offerer = self.of(data["seat"])
                offerer.tech -= self.growth
                offerer.offers += 1
                offerer.refusals = 0
            case "terms":
                offerer, accepter = self.of(data["seat"]), self.of(data["target"])
                offerer.tech += options["offer_tech"]
                offerer.energy -= data["price"]
                offerer.sold += 1
                accepter.tech += options["accept_tech"] - self.growth
                accepter.energy += data["price"]
                accepter.bought += 1
                accepter.refusals = 0
            case "refund":
                self.of(data["target"]).refusals += 1
            case _:
                super().learn(kind, data)


@lru_cache(maxsize=256)
def _when_busy(usual: ForestSettings) -> ForestSettings:
    """Trade behind a dead hand, and put off every attack."""
    attack = usual.busy_attack_from
    return replace(
        usual,
        busy_trades=NEVER,
        busy_traders=NEVER,
        accept_from=1,
        accept_until=STAGES,
        accept_price=0,
        accept_lead=usual.busy_lead,
        offer_from=1,
        offer_until=usual.busy_offer_until,
        offer_lead=usual.busy_lead,
        offer_first=usual.busy_offer_first,
        offer_twice=1,
        patience=usual.busy_patience,
        price=usual.busy_price,
        peace=1,
        arm_from=NEVER,
        arm_seen_from=usual.busy_arm_from,
        arm_seen_size=2,
        worry_lead=ANY_LEAD,
        hide_exposed_from=1,
        hide_seen_from=NEVER,
        hide_once_at=NEVER,
        hide_when_armed=0,
        hunt_leader_from=attack,
        scan_first_from=attack,
        strike_from=attack,
        armed_located=usual.busy_armed,
        expose_from=max(attack, usual.expose_from),
    )


class ForestPolicy(TacticalBot[ForestSettings, ForestBeliefs]):
    def adapt(self) -> None:
        settings = self.settings
        if self.beliefs.rivals_trades >= settings.busy_trades < NEVER or (
            len([rival for rival in self.living if rival.trades or rival.offers]) >= settings.busy_traders
        ):
            self.settings = _when_busy(settings)

    def new_beliefs(self, view: View) -> ForestBeliefs:
        return ForestBeliefs(view.seat, view.seats, view.options)

    def after_hit(self, rival: Rival, score: float, armed: bool) -> tuple[float, float]:
        energy, loot = self.energy_and_loot(rival, armed)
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
                self.beliefs.of(offer["seat"]), self._offerers_edge(offer["price"], 0) + forgone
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
        waiting: list[int] = (
            [] if settings.offer_twice else [offer["target"] for offer in self.status["offers"]]
        )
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
