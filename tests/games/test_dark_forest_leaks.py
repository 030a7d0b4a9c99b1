"""Dark Forest passes the leak test, and fails it with any of these leaks planted."""

from dataclasses import replace

import pytest

from darkforest.engine import ALL, Actions, Illegal, find_leaks
from darkforest.games.dark_forest import DARK_FOREST_1
from darkforest.games.dark_forest.v1 import rounds
from darkforest.games.dark_forest.v1.forest import Forest

EVENTS = {
    *("order", "failure", "rejected", "default", "state", "outcome", "status", "growth", "move", "offer"),
    *("refund", "trade", "terms", "claim", "fee", "broadcast", "message", "scan", "noticed", "miss"),
    *("near_miss", "destroyed", "hit", "named"),
}


# Eight stars make hits and true claims common, and still leave a halving something to draw.
@pytest.mark.parametrize(
    ("seats", "stars", "matches"),
    [(3, 16, 12), *(pytest.param(*case, marks=pytest.mark.slow) for case in [(4, 16, 12), (8, 8, 5)])],
)
def test_no_secret_leaks(seats, stars, matches):
    report = find_leaks(DARK_FOREST_1, seats=seats, options={"stars": stars}, matches=matches, twins=1)
    assert report.problems == []
    assert len(report.compared) == 16 and min(report.compared.values()) > 0
    assert set(report.reached) == EVENTS


def after_each_event(change):
    """A leak in which `change(forest, kind, to, data)` gives an event's new audience and data."""

    def plant(monkeypatch):
        honest = Forest.tell

        def tell(forest, kind, to, /, **data):
            to, data = change(forest, kind, to, data)
            honest(forest, kind, to, **data)

        monkeypatch.setattr(Forest, "tell", tell)

    return plant


def sent_to_all(leaky):
    return after_each_event(lambda forest, kind, to, data: (ALL if kind == leaky else to, data))


def with_fields(leaky, fields):
    return after_each_event(
        lambda forest, kind, to, data: (to, data | fields(forest, data) if kind == leaky else data)
    )


def known_to_read_from_the_lists(forest, status):
    return {"known_to": [len(rival.lists[status["seat"]]) for rival in forest.civs]}


def public_total_of_energy(monkeypatch):
    def pay_income(forest, orders, honest=rounds.pay_income):
        honest(forest, orders)
        forest.tell("census", ALL, energy=sum(civ.energy for civ in forest.civs))

    monkeypatch.setattr(rounds, "pay_income", pay_income)


def error_text_with_a_rivals_dead_hand(monkeypatch):
    """The requests are honest; only the refusal of a bad field says too much."""

    def request(forest, seat, living, honest=rounds.request):
        armed = sum(civ.armed for civ in forest.civs)

        class Talkative(Actions):
            def check(self, order):
                try:
                    return super().check(order)
                except Illegal as illegal:
                    telling = str(illegal).startswith(('"target"', '"star"', '"say"'))
                    raise Illegal(f"{illegal}{f' ({armed} armed)' * telling}") from None

        asked = honest(forest, seat, living)
        return asked._replace(legal=Talkative(asked.legal.actions, asked.legal.speech))

    monkeypatch.setattr(rounds, "request", request)


def default_order_with_a_rivals_home(monkeypatch):
    def request(forest, seat, living, honest=rounds.request):
        hinted = {"action": "wait", "hint": forest.civs[seat - 1].home}
        return honest(forest, seat, living)._replace(default=hinted)

    monkeypatch.setattr(rounds, "request", request)


def private_message_signals_everyone(monkeypatch):
    def signal(forest, orders, traders, honest=rounds.signal):
        honest(forest, {s: {k: v for k, v in o.items() if k != "to"} for s, o in orders.items()}, traders)

    monkeypatch.setattr(rounds, "signal", signal)


PLANTED = {
    "private message sent to all": (sent_to_all("message"), "message text", "'message' to all"),
    "public total of energy": (public_total_of_energy, "grow", "'census' to all"),
    "error text with a dead hand": (error_text_with_a_rivals_dead_hand, "grow or arm", "armed)"),
    "default order with a home": (default_order_with_a_rivals_home, "home", "the default order"),
    "scan report sent to all": (sent_to_all("scan"), "scan", "'scan' to all"),
    "noticing sent to all": (sent_to_all("noticed"), "notice", "'noticed' to all"),
    "offer sent to all": (sent_to_all("offer"), "offer terms", "'offer' to all"),
    "miss sent to all": (sent_to_all("miss"), "strike star", "'miss' to all"),
    "known_to read from lists": (with_fields("status", known_to_read_from_the_lists), "notice", "known_to"),
    "scan report with a third home": (
        with_fields("scan", lambda forest, report: {"home": forest.civs[report["target"] - 1].home}),
        "home",
        "'scan' to",
    ),
    "private message signals all": (private_message_signals_everyone, "who messaged whom", "'status' to"),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_leak_is_caught_and_named(name, seed, monkeypatch):
    plant, secret, words = PLANTED[name]
    plant(monkeypatch)
    game = replace(DARK_FOREST_1, secrets=[s for s in DARK_FOREST_1.secrets if s.name == secret])
    # A longer run repeats the shorter one's matches, so stopping at the first catch only saves time.
    reports = (find_leaks(game, matches=matches, seed=seed) for matches in (1, 4, 30))
    leak = next(leak for report in reports for leak in report.leaks)
    assert leak.secret == secret
    assert words in leak.base + leak.twin
