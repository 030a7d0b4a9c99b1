"""The strongest hand-written Dark Forest bot. Its constants were tuned against the other five, at the default options."""

from .dark_forest_memory import ForestBot, Order

OPEN_OFFER_ROUNDS = 3  # it offers to anyone at first, to learn who trades
NO_PARTNER_HUNT_ROUND = 6  # without a partner there is nothing better to do
HUNT_ROUNDS_LEFT = 3  # round 9 of 12
EXPOSE_ROUNDS_LEFT = 2  # round 10 of 12
OFFER_ROUNDS_LEFT = 2  # a later trade would repay too little
CLAIM_TRUST = 0.6  # the chance that a plausible claim is true
ARMING_RATE = 0.1  # the chance that a rival arms in a round
ARMED_PRIOR = 0.5
STRIKE_MARGIN = 10


class Adaptive(ForestBot):
    """Trades with those who trade, arms against those who do not, and strikes when the loot is worth it."""

    def choose(self) -> Order | None:
        memory = self.memory
        in_danger = not memory.status["armed"] and memory.is_located() and memory.freshly_scanned()
        has_non_traders = any(seat not in memory.trades for seat in memory.rivals)
        candidates = self._candidates()
        return (
            self.hide(in_danger)
            or (self.arm() if has_non_traders else None)
            or self._strike(candidates)
            or self.accept()
            or self.scan([seat for seat in self.safe_targets(candidates) if self._worth_scanning(seat)])
            or self._expose()
            or self._offer_trade()
        )

    def _candidates(self) -> list[int]:
        """The rivals that it may hunt now: never a partner."""
        memory = self.memory
        without_pact = [seat for seat in memory.rivals if seat not in memory.status["pacts"]]
        no_partner = without_pact == memory.rivals and memory.round >= NO_PARTNER_HUNT_ROUND
        return without_pact if no_partner or self.rounds_left <= HUNT_ROUNDS_LEFT else []

    def _worth_scanning(self, rival: int) -> bool:
        return not self.memory.located(rival) or rival not in self.memory.scans

    def _strike(self, candidates: list[int]) -> Order | None:
        if not self.may("strike"):
            return None
        gains = {
            seat: self._strike_gain(seat) for seat in candidates if not self.memory.is_being_struck(seat)
        }
        targets = [seat for seat, gain in gains.items() if gain > STRIKE_MARGIN]
        return self.strike(self.best(targets, gains.__getitem__)) if targets else None

    def _strike_gain(self, rival: int) -> float:
        """Expected points: the loot, less the dead-hand risk, the cost and a round of growth forgone."""
        memory, options = self.memory, self.view.options
        hit = max(1 / len(memory.stars(rival)), CLAIM_TRUST if rival in memory.claims else 0)
        armed = self._chance_armed(rival)
        loot = self._energy_at_landing(rival) * options["loot_numerator"] / options["loot_denominator"]
        # A point of tech is worth its weight at the end, and one energy at each income until then.
        tech_worth = self.rounds_left + options["tech_weight"]
        penalty = memory.status["tech"] / options["tech_loss_divisor"] * tech_worth
        forgone = self._mean_growth() * (tech_worth + 1)
        return hit * ((1 - armed) * loot - armed * penalty) - options["strike_cost"] - forgone

    def _chance_armed(self, rival: int) -> float:
        memory = self.memory
        if memory.seems_exposed(rival):
            return 0
        if rival not in memory.scans:
            return ARMED_PRIOR
        scan = memory.scans[rival]
        return 1 if scan["armed"] else min(ARMED_PRIOR, ARMING_RATE * (memory.round - scan["round"]))

    def _mean_growth(self) -> float:
        options = self.view.options
        return (
            options["growth"] + (options["breakthrough"] - options["growth"]) / options["breakthrough_odds"]
        )

    def _energy_at_landing(self, rival: int) -> float:
        """From its last scan or the start, supposing that it grew whenever it did not trade."""
        options, scan = self.view.options, self.memory.scans.get(rival)
        if scan:  # a report precedes its round's income
            since, tech, energy = scan["round"], scan["tech"], scan["energy"] + scan["tech"]
        else:
            since, tech, energy = 0, options["start_tech"], options["start_energy"]
        trades = self.memory.trades.get(rival, [])
        growth, trade_tech = self._mean_growth(), (options["offer_tech"] + options["accept_tech"]) / 2
        for number in range(since + 1, self.memory.round + options["strike_delay"]):
            from_trades = trades.count(number) * trade_tech
            tech += from_trades or growth
            energy += tech
        return energy

    def _expose(self) -> Order | None:
        memory = self.memory
        if self.rounds_left > EXPOSE_ROUNDS_LEFT:
            return None
        # A located rival that was claimed or named is exposed already, and would earn no fee.
        spent = [*memory.claims, *(seat for seat in memory.named if memory.seems_exposed(seat))]
        targets = [seat for seat in memory.rivals if memory.located(seat) and seat not in spent]
        if not targets:
            return None
        target = self.pick(targets)
        return {"action": "expose", "target": target, "star": memory.stars(target)[0]}

    def _offer_trade(self) -> Order | None:
        memory = self.memory
        if self.rounds_left < OFFER_ROUNDS_LEFT:
            return None
        targets = memory.rivals
        if memory.round > OPEN_OFFER_ROUNDS:
            targets = [seat for seat in targets if seat in memory.trades and seat not in memory.ignored_by]
        return self.offer(targets, 0, peace=True)
