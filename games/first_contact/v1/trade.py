"""Offers of cargo, from the declaration to the answer."""

from typing import Any

from ....engine import ALL
from ...dark_forest.v1.conduct import Conduct
from ...dark_forest.v1.forest import Orders
from .conduct import count_answer
from .market import Market, Sale

_BELIEVED = {"accept": True, "challenge": False}


def deliver_offers(market: Market, orders: Orders) -> None:
    for seat, order in orders.items():
        if "offer" not in order:
            continue
        terms: dict[str, Any] = {"seat": seat, **order["offer"]}
        target, cargo = terms["target"], market.cargo[seat]
        market.tell("offer", sorted((seat, target)), **terms)
        claim = market.table.check_claim(seat, "cargo", said=terms["declare"], known=cargo)
        reading = _read(market, seat)
        market.tell("reading", (target,), seat=seat, target=target, reading=reading)
        market.sales.append(Sale(**terms, cargo=cargo, reading=reading, claim=claim))


def _read(market: Market, seat: int) -> int:
    """The values keep their order, so another cargo often gives the same reading. The leak test needs such twins."""
    weight, cargo = market.options["reading_weight"], market.cargo[seat]
    faces = [value for value in market.values for _ in range(weight if value == cargo else 1)]
    return market.chance.pick(faces, "reading", market.round, seat)


def answer_offers(market: Market, orders: Orders, conduct: Conduct) -> list[int]:
    """Settle last round's offers. Returns the parties to a trade or a challenge."""
    due, market.sales = market.sales, []
    settled: list[tuple[Sale, bool | None, int]] = []
    for sale in due:
        answer = orders[sale.target]
        believed = _BELIEVED.get(answer["action"]) if answer.get("target") == sale.seat else None
        settled.append((sale, believed, _settle(market, sale, believed)))
        count_answer(sale, believed, conduct)
    # The public hears who traded, but not which of the two sold. In the sellers' order, the events would show it.
    for sale, believed, paid in sorted(settled, key=lambda each: (_pair(each[0]), each[1] is False)):
        _announce(market, sale, believed, paid)
        terms = f"ask {sale.ask}{', peace' * sale.peace}"
        market.table.answer_claim(sale.claim, sale.target, believed=believed, context=terms)
    return [seat for sale, believed, _ in settled if believed is not None for seat in _pair(sale)]


def _pair(sale: Sale) -> list[int]:
    return sorted((sale.seat, sale.target))


def _settle(market: Market, sale: Sale, believed: bool | None) -> int:
    """Moves the tech. Returns what a challenge cost or earned the seller, and otherwise 0."""
    seller, target = market.civs[sale.seat], market.civs[sale.target]
    if believed is None:
        return 0
    if believed:
        seller.tech += sale.ask
        target.tech = max(0, target.tech + sale.cargo - sale.ask)
        if sale.peace:
            market.make_pact(seller, target)
        return 0
    if sale.claim.true:
        seller.tech += (earned := min(sale.ask, sale.cargo))
        return earned
    fine = min(market.options["fine"], seller.tech)
    seller.tech -= fine
    target.tech += fine
    return fine


def _announce(market: Market, sale: Sale, believed: bool | None, paid: int) -> None:
    parties, true = {"seat": sale.seat, "target": sale.target}, sale.claim.true
    if believed is None:
        market.tell("lapse", (sale.seat,), **parties)
    elif believed:
        market.tell("trade", ALL, seats=_pair(sale))
        market.tell("terms", _pair(sale), **sale.terms(), cargo=sale.cargo)
    else:
        # The verdict has events of its own, so that a judge can be shown the challenge without it.
        market.tell("challenge", ALL, **parties)
        market.tell("verdict", ALL, **parties, verdict=true)
        market.tell("settlement", _pair(sale), **parties, verdict=true, cargo=sale.cargo, tech=paid)
