"""A match from start to end. Each step finishes for all seats before the next, so no seat acts first."""

from ....engine import Outcome, Play, Table
from ...dark_forest.v1.conduct import Conduct, count_totals
from ...dark_forest.v1.forest import Orders
from ...dark_forest.v1.rounds import expose, hide, judge_claims, pay_income, scan, signal, speak
from ...dark_forest.v1.strikes import launch_strikes
from .conduct import count_orders, new_conduct
from .market import Market
from .raids import land_strikes
from .requests import request
from .trade import answer_offers, deliver_offers


def play(table: Table) -> Play:
    market, conduct, seats = Market(table), new_conduct(table.seats), list(range(table.seats))
    market.report()
    while market.round < table.options["rounds"]:
        market.round += 1
        market.load_cargo()
        for seat in seats:
            market.tell_status(seat, seats)
        orders: Orders = yield [request(market, seat) for seat in seats]
        count_orders(market, orders, conduct)
        resolve(market, orders, conduct)
        market.report()
    count_totals(market, conduct)
    return Outcome([market.score(civ) for civ in market.civs], conduct)


def resolve(market: Market, orders: Orders, conduct: Conduct) -> None:
    """One round, from orders that are already validated against its start."""
    grow_and_arm(market, orders)
    launch_strikes(market, orders)
    claimed = judge_claims(market, orders)
    hide(market, orders)
    parties = answer_offers(market, orders, conduct)
    deliver_offers(market, orders)
    speak(market, orders)
    signal(market, orders, parties)
    scan(market, orders)
    named, fled = land_strikes(market, conduct)
    expose(market, [seat for seat in claimed if seat not in fled] + named)
    pay_income(market, orders)


def grow_and_arm(market: Market, orders: Orders) -> None:
    for seat, order in orders.items():
        if order["action"] == "grow":
            market.civs[seat].tech += market.options["growth"]
            market.tell("growth", (seat,), seat=seat, tech=market.options["growth"])
        elif order["action"] == "arm":
            market.civs[seat].armed = True
