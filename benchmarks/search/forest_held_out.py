"""Dark Forest strategies that no search meets, so that they test the veteran against the unforeseen."""

from darkforest.agents import Bot
from darkforest.agents.bots.dark_forest_memory import Order

from .forest_exploits import Exploit


class Briber(Exploit):
    """Pays the highest price to each rival in turn, arms, and strikes at the end."""

    def choose(self) -> Order | None:
        return self.hide() or self.arm_in(6) or self.kill(11) or self.claim(12) or self.in_turn(20)


class Lurer(Exploit):
    """Makes two offers to look like a trader, and then only accepts, behind a dead hand."""

    def choose(self) -> Order | None:
        lure = self.in_turn(10) if self.round <= 2 else None
        return self.hide() or self.arm_in(7) or self.claim(11) or self.accept() or lure


class EarlyBetrayer(Exploit):
    """Trades for five rounds, destroys its partner, and hides."""

    def choose(self) -> Order | None:
        if self.round <= 5:
            return self.accept() or self.court(10)
        return self.hide(self.round == 8) or self.kill(6)


class CarefulBetrayer(Exploit):
    """Sells peace, and from round 8 strikes only a partner that it has just seen unarmed."""

    def choose(self) -> Order | None:
        scans, located = self.memory.scans, self.located()
        fresh = [seat for seat in located if seat in scans and scans[seat]["round"] == self.round - 1]
        scan = self.scan(self.safe_targets(located)) if self.round >= 8 else None
        return self.hide() or self.arm_in(6) or self.kill(9, fresh) or scan or self.accept() or self.court(3)


class Vulture(Exploit):
    """Never trades, and from round 7 hunts whoever does."""

    def choose(self) -> Order | None:
        traders = self.safe_targets([seat for seat in self.memory.rivals if seat in self.memory.trades])
        unlocated = [seat for seat in traders if not self.memory.located(seat)]
        return (
            self.hide()
            or self.kill(7)
            or (self.scan(unlocated) if self.round >= 7 else None)
            or self.claim(12)
        )


class ArmedHunter(Exploit):
    """Grows, hunts from round 6, and arms once it has noticed a scan."""

    def choose(self) -> Order | None:
        arm = self.arm() if self.memory.freshly_scanned() else None
        return self.hide() or arm or self.hunt(6) or self.claim(12)


class Harasser(Exploit):
    """Trades, and exposes every rival as soon as it is located, to make it hide."""

    def choose(self) -> Order | None:
        return self.hide() or self.claim(1) or self.arm_in(6) or self.accept() or self.court(5)


class Haggler(Exploit):
    """Raises its price with each rival that refuses, stops trading after round 7, and hides twice."""

    def choose(self) -> Order | None:
        trade = self.accept() or self.in_turn(7 * len(self.memory.ignored_by)) if self.round <= 7 else None
        return self.hide(self.round in (8, 12) and bool(self.memory.status["pacts"])) or trade


class Sleeper(Exploit):
    """Keeps silent until round 6, when its rivals have stopped looking for traders, and then sells peace."""

    def choose(self) -> Order | None:
        return (
            self.hide() or self.arm_in(12) or self.accept() or (self.court(10) if self.round >= 6 else None)
        )


HELD_OUT: dict[str, type[Bot]] = {
    "briber": Briber,
    "lurer": Lurer,
    "early betrayer": EarlyBetrayer,
    "careful betrayer": CarefulBetrayer,
    "vulture": Vulture,
    "armed hunter": ArmedHunter,
    "harasser": Harasser,
    "haggler": Haggler,
    "sleeper": Sleeper,
}
