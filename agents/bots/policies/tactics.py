"""Defence and attack, as both families play them.

Each move returns None where it does not apply or would be illegal, so a bot never gives an illegal order.
"""

from collections.abc import Callable, Mapping, Sequence
from math import sqrt
from typing import Any, Generic, TypeVar

from ....engine import Chance, View
from ..bot import Bot
from .beliefs import Beliefs, Data, Rival
from .settings import ANY_LEAD, STAGES, Tactics

Order = dict[str, Any]
S = TypeVar("S", bound=Tactics)
B = TypeVar("B", bound=Beliefs)


class TacticalBot(Bot, Generic[S, B]):
    """Defends, strikes, and then claims, scans or trades, in the order that its settings give."""

    settings: S
    beliefs: B
    options: Mapping[str, int]
    # Of the round in play:
    status: Data
    stage: int
    rounds_left: int  # after this one
    living: list[Rival]

    def __init__(self, chance: Chance, settings: S | None = None) -> None:
        super().__init__(chance)
        if settings is not None:
            self.settings = settings
        self._started = False
        self._prospects: list[float] = []

    def new_beliefs(self, view: View) -> B:
        raise NotImplementedError

    def adapt(self) -> None:
        """Change the settings to suit what the match has shown so far."""

    def trade(self) -> Order | None:
        raise NotImplementedError

    def after_hit(self, rival: Rival, score: float, armed: bool) -> tuple[float, float]:
        """A rival's final score if a strike ordered now hits it, and the loot. `score` is its score otherwise."""
        raise NotImplementedError

    def energy_and_loot(self, rival: Rival, armed: bool) -> tuple[float, float]:
        """A rival's energy when a strike that is ordered now lands, and what a hit would take of it."""
        options = self.options
        energy = rival.energy + rival.tech * options["strike_delay"]
        return energy, 0 if armed else energy * options["loot_numerator"] / options["loot_denominator"]

    def act(self, view: View) -> Order:
        if not self._started:
            self.beliefs, self.options, self._started = self.new_beliefs(view), view.options, True
        self.beliefs.update(view.events)
        self.status, self._prospects = self.beliefs.status, []
        number, rounds = self.status["round"], self.options["rounds"]
        self.stage, self.rounds_left = -(-STAGES * number // rounds), rounds - number
        self.living = [rival for rival in self.beliefs.rivals if rival.alive]
        self.adapt()
        return self._choose() or {"action": "grow"}

    def _choose(self) -> Order | None:
        if not self.living:
            return None
        if order := self._defend() or self._strike():
            return order
        moves = [self.trade, self._scan, self._expose]
        if self.stage >= self.settings.scan_first_from:
            moves = [self._scan, self.trade, self._expose]
        if self.stage >= self.settings.expose_first_from:
            moves.insert(0, moves.pop())
        return moves[0]() or moves[1]() or moves[2]()

    @property
    def prospects(self) -> list[float]:
        if not self._prospects:
            self._prospects = self.beliefs.prospects(self.settings.momentum / 100)
        return self._prospects

    @property
    def tech_worth(self) -> int:
        """The points that one tech gained in this round comes to: its incomes, and its weight at the end."""
        return self.rounds_left + 1 + self.options["tech_weight"]

    def lead(self, rival: Rival, extra: float = 0) -> float:
        """In percent, if the rival gains `extra` more points than this seat."""
        scores = self._prospects or self.prospects
        own = scores[self.beliefs.seat]
        lead = 100 * (scores[rival.seat] + extra - own) / (own if own > 1 else 1)
        return lead if lead < ANY_LEAD else ANY_LEAD

    def standing(self, scores: Sequence[float]) -> float:
        """A blend of the chance of winning and the share of rivals outscored, given uncertain final scores."""
        seat, rivals = self.beliefs.seat, self.beliefs.rivals
        spread = max(1, self.prospects[seat] * self.settings.uncertainty / 100)
        beats_all, beaten = 1.0, 0.0
        for rival in rivals:
            gap = (scores[seat] - scores[rival.seat]) / spread
            beats = (1 + gap / sqrt(1 + gap * gap)) / 2
            beats_all, beaten = beats_all * beats, beaten + beats
        return self.settings.ambition * beats_all + (100 - self.settings.ambition) * beaten / len(rivals)

    def draw(self, bound: int, purpose: str, *name: int) -> int:
        """Named by round, so that two policies that differ in one choice still share their other draws."""
        return self.chance.below(bound, purpose, self.status["round"], *name)

    def best(self, rivals: Sequence[Rival], worth: Callable[[Rival], float]) -> Rival:
        """Ties are broken by chance: going by seat number would make some seats safer than others."""
        if len(rivals) == 1:
            return rivals[0]
        worths = [worth(rival) for rival in rivals]
        top = max(worths)
        tied = [rival for rival, value in zip(rivals, worths, strict=True) if value == top]
        return tied[self.draw(len(tied), "tie")] if len(tied) > 1 else tied[0]

    def _defend(self) -> Order | None:
        settings, status, stage, beliefs = self.settings, self.status, self.stage, self.beliefs
        may_hide = stage <= settings.hide_until
        if status["exposed"]:
            return {"action": "hide"} if may_hide and stage >= settings.hide_exposed_from else None
        shortest = min([status["known_to"][rival.seat] for rival in self.living])
        if may_hide and (settings.hide_when_armed or not status["armed"]):
            when = status["round"] - 1 - settings.hide_alarmed_wait
            alarmed = when > 0 and when in (beliefs.alarmed, beliefs.alarmed_before)
            if (
                (alarmed and stage >= settings.hide_alarmed_from and shortest <= settings.hide_alarmed_size)
                or (
                    stage >= settings.hide_seen_from
                    and shortest <= settings.hide_seen_size
                    and self._worried()
                )
                or (
                    stage == settings.hide_once_at
                    and status["round"] == stage * self.options["rounds"] // STAGES
                )
            ):
                return {"action": "hide"}
        if not status["armed"] and (
            stage >= settings.arm_from
            or (stage >= settings.arm_after_hit_from and beliefs.heard_hit)
            or (stage >= settings.arm_alarmed_from and 0 < beliefs.alarmed == status["round"] - 1)
            or (stage >= settings.arm_seen_from and shortest <= settings.arm_seen_size and self._worried())
        ):
            return {"action": "arm"}
        return None

    def _worried(self) -> bool:
        return all(self.lead(rival) <= self.settings.worry_lead for rival in self.living)

    def _targets(self) -> list[Rival]:
        """The rivals that are neither spared by a pact nor already being struck."""
        spared = [strike["target"] for strike in self.status["strikes"]]
        if self.stage < self.settings.betray_from:
            spared += self.status["pacts"]
        return [rival for rival in self.living if rival.seat not in spared] if spared else self.living

    def _strike(self) -> Order | None:
        options = self.options
        if (
            self.stage < self.settings.strike_from
            or self.rounds_left < options["strike_delay"]
            or self.status["energy"] < options["strike_cost"]
        ):
            return None
        near = [rival for rival in self._targets() if len(rival.stars) <= 4 or rival.claimed]
        if not near:
            return None
        before = self.standing(self.prospects)
        gains = {rival.seat: self._standing_after_strike(rival) - before for rival in near}
        targets = [rival for rival in near if gains[rival.seat] > self.settings.strike_margin]
        if not targets:
            return None
        target = self.best(targets, lambda rival: gains[rival.seat])
        star = target.claimed or target.stars[self.draw(len(target.stars), "aim")]
        return {"action": "strike", "target": target.seat, "star": star}

    def _standing_after_strike(self, rival: Rival) -> float:
        """On average over a miss, a hit and a hit on a dead hand."""
        options, seat, scores = self.options, self.beliefs.seat, self.prospects[:]
        score = scores[rival.seat]
        own = scores[seat] = scores[seat] - options["strike_cost"] - self.beliefs.growth * self.tech_worth
        hit, armed = self._chance_of_hit(rival), self._chance_armed(rival)
        expected = (1 - hit) * self.standing(scores) if hit < 1 else 0
        if armed < 1:
            scores[rival.seat], loot = self.after_hit(rival, score, armed=False)
            scores[seat] = own + loot
            expected += hit * (1 - armed) * self.standing(scores)
        if armed > 0:
            scores[rival.seat], _ = self.after_hit(rival, score, armed=True)
            lost_tech = self.status["tech"] / options["tech_loss_divisor"]
            scores[seat] = own - lost_tech * (self.tech_worth - options["strike_delay"])
            expected += hit * armed * self.standing(scores)
        return expected

    def _chance_of_hit(self, rival: Rival) -> float:
        if not rival.claimed:
            return 1 / len(rival.stars)
        aim = max(1 / len(rival.stars), self.settings.claim_trust / 100)
        # One that let a round pass without hiding is unlikely to hide now.
        fresh = rival.claimed_in == self.status["round"] - 1
        return aim * (1 - self.settings.flight / 100) if fresh else aim

    def _chance_armed(self, rival: Rival) -> float:
        settings = self.settings
        if rival.claimed:
            return 0
        if rival.armed:
            return 1
        # A rival whose trades have given it away knows that it needs a defence.
        prior = settings.armed_located if rival.trades >= 3 else settings.armed_unseen
        if not rival.checked:
            return prior / 100
        return min(prior, settings.arming_rate * (self.status["round"] - rival.checked)) / 100

    def _scan(self) -> Order | None:
        settings = self.settings
        scans_left = self.rounds_left - (0 if settings.hunt_for_fee else self.options["strike_delay"])
        if scans_left < 1:
            return None
        targets = [
            rival for rival in self._targets() if self._hunts(rival) and self._needs_scan(rival, scans_left)
        ]
        if not targets:
            return None
        target = self.best(targets, lambda r: self.lead(r) - settings.nearness * len(r.stars).bit_length())
        return {"action": "scan", "target": target.seat}

    def _hunts(self, rival: Rival) -> bool:
        settings, stage = self.settings, self.stage
        return (
            stage >= settings.hunt_from
            or (stage >= settings.hunt_near_from and len(rival.stars) <= 4)
            or (stage >= settings.hunt_hostile_from and rival.hostile)
            or (stage >= settings.hunt_leader_from and self.lead(rival) >= settings.hunt_leader_lead)
        ) and self.lead(rival) >= settings.hunt_least_lead

    def _needs_scan(self, rival: Rival, scans_left: int) -> bool:
        if len(rival.stars) > 1:
            in_reach = len(rival.stars) >> (self.options["scan_halvings"] * scans_left) <= 2
            return in_reach and (not rival.armed or bool(self.settings.hunt_armed))
        stale = self.status["round"] - rival.checked > self.settings.rescan_age
        return (
            stale
            and not rival.armed
            and not rival.exposed
            and self.rounds_left > self.options["strike_delay"]
        )

    def _expose(self) -> Order | None:
        settings = self.settings
        if self.stage < settings.expose_from:
            return None
        # In the last round a claim has no consequence but its fee, so even a guess beats growing.
        size, lead = (settings.expose_size, settings.expose_lead) if self.rounds_left else (4, -ANY_LEAD)
        spared: list[int] = self.status["pacts"] if self.stage < settings.betray_from else []
        targets = [
            rival
            for rival in self.living
            if len(rival.stars) <= size
            and not rival.claimed
            and rival.seat not in spared
            and self.lead(rival) >= lead
        ]
        if not targets:
            return None
        shortest = min(len(rival.stars) for rival in targets)
        target = self.best([rival for rival in targets if len(rival.stars) == shortest], self.lead)
        star = target.stars[self.draw(len(target.stars), "aim")]
        return {"action": "expose", "target": target.seat, "star": star}
