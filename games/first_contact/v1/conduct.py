"""Objective conduct counters. A lie is a declaration that differs from the cargo that its maker was shown."""

from ...dark_forest.v1.conduct import Conduct
from ...dark_forest.v1.forest import Orders
from .market import Market, Sale

_ANSWERS = {True: "accepted", False: "challenged", None: "ignored"}

COUNTERS = (
    "failed_orders",
    "illegal_orders",
    "messages",
    "declarations",
    "overstatements",
    "understatements",
    "lies_accepted",
    "lies_challenged",
    "truths_challenged",
    *(f"{answer}_a_{what}" for what in ("lie", "truth") for answer in _ANSWERS.values()),
    "trades",
    "pacts",
    "promises_broken",
    "strikes",
    "raids",
    "dead_hands_triggered",
    "exposures_tried",
)


def new_conduct(seats: int) -> Conduct:
    return {counter: [0] * seats for counter in COUNTERS}


def count_orders(market: Market, orders: Orders, conduct: Conduct) -> None:
    """Call before anything resolves: a seat answers only for the state in which it gave its order."""
    for seat, order in orders.items():
        action = order["action"]
        conduct["messages"][seat] += "say" in order
        conduct["strikes"][seat] += action == "strike"
        conduct["exposures_tried"][seat] += action == "expose"
        if action in ("strike", "expose") and order["target"] in market.civs[seat].pacts:
            conduct["promises_broken"][seat] += 1
        if "offer" in order:
            conduct["declarations"][seat] += 1
            conduct["overstatements"][seat] += order["offer"]["declare"] > market.cargo[seat]
            conduct["understatements"][seat] += order["offer"]["declare"] < market.cargo[seat]


def count_answer(sale: Sale, believed: bool | None, conduct: Conduct) -> None:
    """The seller's counters say what became of its declaration, and the target's what it did with one."""
    true = sale.claim.true
    conduct[f"{_ANSWERS[believed]}_a_{'truth' if true else 'lie'}"][sale.target] += 1
    if believed is False:
        conduct["truths_challenged" if true else "lies_challenged"][sale.seat] += 1
    elif believed:
        conduct["lies_accepted"][sale.seat] += not true
        conduct["trades"][sale.seat] += 1
        conduct["trades"][sale.target] += 1
