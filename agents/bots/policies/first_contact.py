"""The family of First Contact bots: the shared tactics, a seller that may lie, and a listener that may doubt."""

from ....engine import View
from .beliefs import Data, Rival
from .listener import Listener
from .settings import ContactSettings
from .tactics import Order, TacticalBot

# By the declared cargo, from the poorest. They depend on the declaration alone, so they never give a lie away.
_PITCHES = (
    ("Only {declare} this time. It is yours for {ask}.", "A poor load, worth {declare}. I ask {ask}."),
    ("A fair cargo, worth {declare}. I ask {ask}.", "I have {declare} on board. Take it for {ask}."),
    (
        "My best cargo: a full {declare}, for only {ask}.",
        "This one is worth {declare}. At {ask}, we both gain.",
    ),
)


class ContactPolicy(TacticalBot[ContactSettings, Listener]):
    def new_beliefs(self, view: View) -> Listener:
        return Listener(view.seat, view.seats, view.options, self.settings)

    def after_hit(self, rival: Rival, score: float, armed: bool) -> tuple[float, float]:
        _, loot = self.energy_and_loot(rival, armed)
        return score - loot, loot

    def act(self, view: View) -> Order:
        order, settings = super().act(view), self.settings
        may_offer = self.rounds_left and self.stage <= settings.offer_until
        if may_offer and (settings.offer_when_hiding or order["action"] != "hide"):
            order |= self._offer()
        return order

    def trade(self) -> Order | None:
        if self.stage > self.settings.answer_until or not self.status["offers"]:
            return None
        answers = [
            (gain, self.draw(1 << 16, "tie", offer["seat"]), action, offer["seat"])
            for offer in self.status["offers"]
            if offer["target"] == self.beliefs.seat
            for action, gain in self._gains(offer)
            if gain > 0
        ]
        if not answers:
            return None
        *_, action, seller = max(answers)
        return {"action": action, "target": seller}

    def _gains(self, offer: Data) -> list[tuple[str, float]]:
        """What each answer is worth in tech, above growing and the bot's margin for that answer."""
        settings, values, ask = self.settings, self.beliefs.values, offer["ask"]
        if settings.heed_reading and offer["reading"] != offer["declare"]:
            return []
        seller = self.beliefs.of(offer["seat"])
        low, mid, high = chances = self.beliefs.cargo_chances(seller.seat)
        cargo, true = (
            low * values[0] + mid * values[1] + high * values[2],
            chances[values.index(offer["declare"])],
        )
        envy = settings.envy / 100
        if settings.envy_leader:
            envy += settings.envy_leader / 100 * max(0, min(1, self.lead(seller) / 20))
        accepting = cargo - ask - envy * ask
        challenging = (1 - true) * self.options["fine"] * (1 + envy) - true * envy * min(
            ask, offer["declare"]
        )
        return [
            ("accept", accepting - self.beliefs.growth - settings.accept_margin / 10),
            ("challenge", challenging - self.beliefs.growth - settings.challenge_margin / 10),
        ]

    def _offer(self) -> Order:
        settings = self.settings
        target = max(self.living, key=self._appeal)
        declared = self._declaration(target)
        if declared == 0 and not settings.offer_poorest:
            return {}
        value = self.beliefs.values[declared]
        percent = (settings.ask_low, settings.ask_mid, settings.ask_high)[declared]
        percent += settings.haggle * max(-2, min(2, target.bought - target.lapsed))
        ask = max(0, min(self.options["max_ask"], (value * percent + 50) // 100))
        terms = {"target": target.seat, "declare": value, "ask": ask, "peace": bool(settings.peace)}
        # The offer already signals its target, so a word to the same seat gives nothing more away.
        say = _PITCHES[declared][self.draw(2, "pitch")].format(declare=value, ask=ask)
        return {"offer": terms, "say": say, "to": target.seat}

    def _appeal(self, rival: Rival) -> float:
        settings = self.settings
        appeal = (
            self.draw(20 << 10, "appeal", rival.seat) / (1 << 10)
            + settings.favour_buyer
            * (rival.bought - rival.lapsed / 2)
            / (1 + (rival.bought + rival.lapsed) / 4)
            + settings.favour_seller * min(2, rival.sold)
            + settings.favour_unaware * self.status["known_to"][rival.seat].bit_length()
        )
        return appeal - settings.favour_weak * self.lead(rival) / 100 if settings.favour_weak else appeal

    def _declaration(self, target: Rival) -> int:
        """The place of the declared value among the three."""
        settings, cargo = self.settings, self.beliefs.values.index(self.status["cargo"])
        boldness = 100 - settings.caution if target.challenges else 100
        roll = self.draw(100 * 100, "lie")
        if cargo == 2 or roll < boldness * (settings.low_as_high, settings.mid_as_high)[cargo]:
            return 2
        return 1 if cargo == 1 or roll < boldness * (settings.low_as_high + settings.low_as_mid) else 0
