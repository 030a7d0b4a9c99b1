"""A match from start to end. Each step finishes for all seats before the next, so no seat acts first.

Where the sequence of events could betray a secret order, they are sorted by what their audience is told.
"""

from ....engine import ALL, Outcome, Play, Table
from .conduct import Conduct, count_orders, count_totals, new_conduct
from .forest import Forest, Offer, Orders, halved
from .requests import request
from .strikes import land_strikes, launch_strikes


def play(table: Table) -> Play:
    forest = Forest(table)
    conduct = new_conduct(table.seats)
    forest.report()
    while forest.round < table.options["rounds"] and (living := forest.living()):
        forest.round += 1
        for seat in living:
            forest.tell_status(seat, living)
        orders: Orders = yield [request(forest, seat, living) for seat in living]
        count_orders(forest, orders, conduct)
        resolve(forest, orders, conduct)
        forest.report()
    count_totals(forest, conduct)
    return Outcome([forest.score(civ) for civ in forest.civs], conduct)


def resolve(forest: Forest, orders: Orders, conduct: Conduct) -> None:
    """One round, from orders that are already validated against its start."""
    due, forest.offers = forest.offers, []
    grow_and_arm(forest, orders)
    launch_strikes(forest, orders)
    escrow_offers(forest, orders)
    claimed = judge_claims(forest, orders)
    hide(forest, orders)
    traders = trade(forest, orders, due, conduct)
    speak(forest, orders)
    signal(forest, orders, traders)
    scan(forest, orders)
    named = land_strikes(forest, conduct)
    expose(forest, claimed + named)
    pay_income(forest, orders)


def grow_and_arm(forest: Forest, orders: Orders) -> None:
    options = forest.options
    for seat, order in orders.items():
        if order["action"] == "grow":
            lucky = forest.chance.below(options["breakthrough_odds"], "grow", forest.round, seat) == 0
            gain = options["breakthrough" if lucky else "growth"]
            forest.civs[seat].tech += gain
            forest.tell("growth", (seat,), seat=seat, tech=gain)
        elif order["action"] == "arm":
            forest.civs[seat].armed = True


def escrow_offers(forest: Forest, orders: Orders) -> None:
    for seat, order in orders.items():
        if order["action"] == "offer":
            offer = Offer(seat, order["target"], order["price"], order["peace"])
            forest.civs[seat].energy -= offer.price
            forest.offers.append(offer)
            forest.tell("offer", sorted((seat, offer.target)), **offer._asdict())


def judge_claims(forest: Forest, orders: Orders) -> list[int]:
    """Publish every claim and pay for the successful ones. Returns their targets."""
    fee = forest.options["claim_fee"]
    claimed: list[int] = []
    for seat, order in orders.items():
        if order["action"] != "expose":
            continue
        target = forest.civs[int(order["target"])]
        forest.tell("claim", ALL, seat=seat, target=target.seat, star=order["star"])
        if order["star"] == target.home and not target.exposed and orders[target.seat]["action"] != "hide":
            forest.civs[seat].energy += fee
            forest.tell("fee", (seat,), seat=seat, target=target.seat, energy=fee)
            claimed.append(target.seat)
    return claimed


def hide(forest: Forest, orders: Orders) -> None:
    for seat, order in orders.items():
        if order["action"] == "hide":
            forest.move(seat, "hide")


def trade(forest: Forest, orders: Orders, due: list[Offer], conduct: Conduct) -> list[int]:
    """Execute last round's accepted offers and refund the rest. Returns the seats that traded."""
    traders: list[int] = []
    # The public hears who traded, but not which of the two made the offer.
    for pair, offer in sorted((sorted((offer.seat, offer.target)), offer) for offer in due):
        answer = orders[offer.target]
        if answer["action"] != "accept" or answer["target"] != offer.seat:
            forest.refund(offer)
            continue
        offerer, accepter = forest.civs[offer.seat], forest.civs[offer.target]
        offerer.tech += forest.options["offer_tech"]
        accepter.tech += forest.options["accept_tech"]
        accepter.energy += offer.price
        if offer.peace:
            forest.make_pact(offerer, accepter)
        forest.tell("trade", ALL, seats=pair)
        forest.tell("terms", pair, **offer._asdict())
        traders += pair
    for seat in traders:
        conduct["trades"][seat] += 1
    return traders


def speak(forest: Forest, orders: Orders) -> None:
    for seat, order in orders.items():
        if "to" in order:
            target = order["to"]
            forest.tell("message", sorted((seat, target)), seat=seat, target=target, text=order["say"])
        elif "say" in order:
            forest.tell("broadcast", ALL, seat=seat, text=order["say"])


def signal(forest: Forest, orders: Orders, traders: list[int]) -> None:
    """Halve each listener's list for each sender, once however many signals reached it."""
    offered = forest.offer_targets()
    for seat, order in orders.items():
        to_all = seat in traders or order["action"] == "expose" or ("say" in order and "to" not in order)
        addressed = (order.get("to"), offered.get(seat))
        known_to = forest.civs[seat].known_to
        for listener in orders:
            if listener != seat and (to_all or listener in addressed):
                forest.narrow(listener, seat, 1, "signal")
                known_to[listener] = halved(known_to[listener], 1)


def scan(forest: Forest, orders: Orders) -> None:
    scans = [(seat, int(order["target"])) for seat, order in orders.items() if order["action"] == "scan"]
    times, odds = forest.options["scan_halvings"], forest.options["notice_odds"]
    for seat, target in scans:
        forest.narrow(seat, target, times, "scan")
    for seat, target in scans:
        if forest.chance.below(odds, "notice", forest.round, seat, target) == 0:
            # The scanner's own `known_to` stays as it is: it must not learn that it was noticed.
            forest.narrow(target, seat, times, "trace")
            known_to = forest.civs[target].known_to
            known_to[seat] = halved(known_to[seat], times)
            forest.tell("noticed", (target,), seat=seat, target=target)
    for seat, target in scans:
        seen = forest.civs[target]
        forest.tell(
            "scan",
            (seat,),
            seat=seat,
            target=target,
            energy=seen.energy,
            tech=seen.tech,
            armed=seen.armed,
            stars=forest.civs[seat].lists[target],
        )


def expose(forest: Forest, seats: list[int]) -> None:
    for seat in seats:
        forest.civs[seat].exposed = True
        forest.civs[seat].armed = False


def pay_income(forest: Forest, orders: Orders) -> None:
    for seat, order in orders.items():
        civ = forest.civs[seat]
        if civ.alive and order["action"] != "hide":
            upkeep = civ.tech // forest.options["upkeep_divisor"] if civ.armed else 0
            civ.energy += civ.tech - upkeep
