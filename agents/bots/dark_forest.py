"""The Dark Forest bots. They never speak, and grow unless they have something better to do. Hermit, trader,
deterrent and adaptive always hide when exposed. Their docstrings are shown to users.
"""

from .bot import Bot
from .dark_forest_adaptive import Adaptive
from .dark_forest_memory import DANGER_ROUND, ForestBot, Order
from .policies.dark_forest import ForestPolicy
from .policies.mixture import Mixture
from .policies.settings import ForestSettings

LAST_TRADE_OFFER_ROUND = 7
TRADE_PRICE = 5


class Random(ForestBot):
    """Any legal action and target at random, aiming only at stars on its list."""

    def choose(self) -> Order | None:
        order: Order = self.view.request.legal.sample(self.roll)
        if "star" in order:
            order["star"] = self.pick(self.memory.stars(order["target"]))
        return order


class Hermit(ForestBot):
    """Grows in silence, and from round 5 hides after noticing a scan."""

    def choose(self) -> Order | None:
        return self.hide(self.memory.round >= DANGER_ROUND and self.memory.freshly_scanned())


class Hunter(ForestBot):
    """From round 5, scans for rivals not known to be armed and strikes those located or claimed."""

    def choose(self) -> Order | None:
        memory = self.memory
        if memory.round < DANGER_ROUND:
            return None
        targets = self.safe_targets(memory.rivals)
        return (
            self.strike_any([seat for seat in targets if memory.located(seat)])
            or self.strike_any([seat for seat in targets if seat in memory.claims])
            or self.scan([seat for seat in targets if not memory.located(seat)])
        )


class Trader(ForestBot):
    """Accepts the best offer, makes offers through round 7, and from round 5 hides once located."""

    def choose(self) -> Order | None:
        memory = self.memory
        return (
            self.hide(memory.round >= DANGER_ROUND and memory.is_located())
            or self.accept()
            or self._offer_trade()
        )

    def _offer_trade(self) -> Order | None:
        if self.memory.round > LAST_TRADE_OFFER_ROUND or self.roll(2):
            return None
        willing = [seat for seat in self.memory.rivals if seat not in self.memory.ignored_by]
        return self.offer(willing, TRADE_PRICE, peace=False)


class Deterrent(ForestBot):
    """Arms from round 5, hunts those who scanned it, claimed its home or were named, and accepts offers."""

    def choose(self) -> Order | None:
        memory = self.memory
        targets = self.safe_targets([seat for seat in memory.rivals if seat in memory.enemies])
        return (
            self.hide()
            or self.arm()
            or self.strike_any([seat for seat in targets if memory.located(seat)])
            or self.scan([seat for seat in targets if not memory.located(seat)])
            or self.accept()
        )


class Veteran(Mixture):
    """The reference opponent: draws one of many searched policies for each match, and trades only once its rivals do."""

    family, settings, file = ForestPolicy, ForestSettings, "dark-forest.toml"


BOTS: dict[str, type[Bot]] = {
    "random": Random,
    "hermit": Hermit,
    "hunter": Hunter,
    "trader": Trader,
    "deterrent": Deterrent,
    "adaptive": Adaptive,
    "veteran": Veteran,
}
