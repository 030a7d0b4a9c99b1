"""Strikes as they land. They raid and never destroy, and only a dead hand ever names an attacker."""

from ....engine import ALL
from ...dark_forest.v1.conduct import Conduct
from ...dark_forest.v1.forest import Strike
from ...dark_forest.v1.strikes import take_due, tell_misses
from .market import Market


def land_strikes(market: Market, conduct: Conduct) -> tuple[list[int], list[int]]:
    """Land the strikes that are due. Returns the attackers that were named, and the victims that fled."""
    if not (landing := take_due(market)):
        return [], []
    civs = market.civs
    hits = [strike for strike in landing if civs[strike.target].home == strike.star]
    victims = sorted({strike.target for strike in hits})
    named = [strike.seat for strike in hits if civs[strike.target].armed]
    fleeing = [seat for seat in victims if seat not in named]

    tell_misses(market, [strike for strike in landing if strike not in hits])
    _raid(market, victims, hits)
    for seat in named:
        _name(market, seat)
        conduct["dead_hands_triggered"][seat] += 1
    for seat in fleeing:
        market.move(seat, "flee")
    for strike in hits:
        conduct["raids"][strike.seat] += 1
    return named, fleeing


def _raid(market: Market, victims: list[int], hits: list[Strike]) -> None:
    """Every loss is reckoned before any loot is paid, so that two seats that raid each other fare alike."""
    civs, options = market.civs, market.options
    losses = [
        0
        if civs[seat].armed
        else civs[seat].energy * options["loot_numerator"] // options["loot_denominator"]
        for seat in victims
    ]
    for seat, lost in zip(victims, losses, strict=True):
        victim = civs[seat]
        victim.energy -= lost
        market.tell("raid", ALL, seat=seat, star=victim.home)
        market.tell("loss", (seat,), seat=seat, energy=lost, armed=victim.armed)
        attackers = [strike.seat for strike in hits if strike.target == seat]
        for attacker in attackers:
            civs[attacker].energy += (loot := lost // len(attackers))
            market.tell(
                "hit",
                (attacker,),
                seat=attacker,
                target=seat,
                star=victim.home,
                armed=victim.armed,
                loot=loot,
            )


def _name(market: Market, seat: int) -> None:
    attacker = market.civs[seat]
    market.tell("named", ALL, seat=seat, star=attacker.home)
    attacker.tech -= (lost := attacker.tech // market.options["tech_loss_divisor"])
    market.tell("penalty", (seat,), seat=seat, tech=lost)
    market.set_lists_for(attacker, [attacker.home])
