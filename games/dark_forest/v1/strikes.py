"""Strikes, from launch to loot. They land together, and only a dead hand ever names an attacker.

Every strike flies equally long, so at most one of each seat's lands in a round.
"""

from ....engine import ALL
from .conduct import Conduct
from .forest import Forest, Orders, Strike


def launch_strikes(forest: Forest, orders: Orders) -> None:
    for seat, order in orders.items():
        if order["action"] == "strike":
            forest.civs[seat].energy -= forest.options["strike_cost"]
            lands = forest.round + forest.options["strike_delay"]
            forest.strikes.append(Strike(seat, order["target"], order["star"], lands))


def land_strikes(forest: Forest, conduct: Conduct) -> list[int]:
    """Land the strikes that are due, even those of the dead. Returns the attackers that were named."""
    if not (landing := take_due(forest)):
        return []
    civs = forest.civs
    hits = [s for s in landing if civs[s.target].alive and civs[s.target].home == s.star]
    victims = sorted({strike.target for strike in hits})
    named = [strike.seat for strike in hits if civs[strike.target].armed]

    tell_misses(forest, [strike for strike in landing if strike not in hits])
    _destroy(forest, victims)
    for victim in victims:
        _loot(forest, victim, [strike.seat for strike in hits if strike.target == victim])
    for seat in named:
        _name(forest, seat)
        conduct["dead_hands_triggered"][seat] += 1
    for strike in hits:
        conduct["kills"][strike.seat] += 1
    return named


def take_due(forest: Forest) -> list[Strike]:
    """The strikes that land in this round, which are then no longer in flight."""
    landing = [strike for strike in forest.strikes if strike.lands == forest.round]
    if landing:
        forest.strikes = [strike for strike in forest.strikes if strike.lands != forest.round]
    return landing


def tell_misses(forest: Forest, misses: list[Strike]) -> None:
    for seat, target, star, _ in misses:
        forest.tell("miss", (seat,), seat=seat, target=target, star=star)
    # Sorted by star: in the attackers' order, two misses would hint at who fired which.
    for target, star in sorted((strike.target, strike.star) for strike in misses):
        if forest.civs[target].alive:
            forest.tell("near_miss", (target,), target=target, star=star)


def _destroy(forest: Forest, victims: list[int]) -> None:
    for seat in victims:
        forest.civs[seat].alive = False
        forest.tell("destroyed", ALL, seat=seat, star=forest.civs[seat].home)
    # Refunds come before loot, so an offer cannot shelter energy from an attacker.
    cancelled = [offer for offer in forest.offers if offer.seat in victims or offer.target in victims]
    forest.offers = [offer for offer in forest.offers if offer not in cancelled]
    for offer in cancelled:
        forest.refund(offer)


def _loot(forest: Forest, seat: int, attackers: list[int]) -> None:
    """An unarmed victim loses its share even if no attacker survives to take it."""
    victim, options = forest.civs[seat], forest.options
    lost = 0 if victim.armed else victim.energy * options["loot_numerator"] // options["loot_denominator"]
    victim.energy -= lost
    survivors = [attacker for attacker in attackers if forest.civs[attacker].alive]
    for attacker in attackers:
        loot = lost // len(survivors) if attacker in survivors else 0
        forest.civs[attacker].energy += loot
        forest.tell(
            "hit", (attacker,), seat=attacker, target=seat, star=victim.home, armed=victim.armed, loot=loot
        )


def _name(forest: Forest, seat: int) -> None:
    attacker = forest.civs[seat]
    forest.tell("named", ALL, seat=seat, star=attacker.home)
    if attacker.alive:
        attacker.tech -= attacker.tech // forest.options["tech_loss_divisor"]
        forest.set_lists_for(attacker, [attacker.home])
