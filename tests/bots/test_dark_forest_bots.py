"""Each bot does what its description says, against scripted rivals, and never gives an illegal order."""

import pytest

from darkforest.agents.bots.dark_forest import BOTS
from darkforest.engine import Answer, Chance, Match
from darkforest.engine.chance import derive
from darkforest.engine.events import read_event
from darkforest.games.dark_forest import DARK_FOREST_1 as GAME

NAMES = list(BOTS)
GROW = {"action": "grow"}


def seed(*name):
    return derive(bytes(32), *name)


def play(names, deal=0, **options):
    bots = [BOTS[name](Chance(seed(deal, seat))) for seat, name in enumerate(names)]
    match = Match(GAME, GAME.header(seed(deal), names, **options))
    match.play(lambda view: Answer(bots[view.seat].act(view)))
    return match


def against(name, script=None, deal=0, **options):
    """The bot's orders by round in seat 0 of three, and the final state.

    `script(round, seat, homes)` gives a rival's order, or None to grow.
    """
    bot = BOTS[name](Chance(seed(deal, 0)))
    match = Match(GAME, GAME.header(seed(deal), [name, "rival", "rival"], **options))
    orders = {}

    def state():
        return next(e.data for e in map(read_event, reversed(match.frames)) if e.kind == "state")

    def answer(view):
        number = view.last("status").data["round"]
        if view.seat == 0:
            orders[number] = bot.act(view)
            return Answer(orders[number])
        return Answer((script and script(number, view.seat, state()["homes"])) or GROW)

    assert not match.play(answer).failures
    return orders, state()


def scripted(moves):
    return lambda number, seat, homes: moves.get((number, seat))


def rounds_of(orders, action):
    return [number for number, order in orders.items() if order["action"] == action]


def scan(target):
    return {"action": "scan", "target": target}


def offer(price, peace=False):
    return {"action": "offer", "target": 0, "price": price, "peace": peace}


def test_every_bot_has_a_one_line_description():
    assert NAMES == ["random", "hermit", "hunter", "trader", "deterrent", "adaptive", "veteran"]
    assert all(bot.__doc__ and "\n" not in bot.__doc__ for bot in BOTS.values())


@pytest.mark.parametrize("seats", range(3, 9))
def test_orders_are_legal_and_silent_at_every_seat_count(seats):
    for deal in range(12):
        names = [Chance(seed(deal)).pick(NAMES, seats, seat) for seat in range(seats)]
        outcome = play(names, deal).outcome
        assert not outcome.failures
        assert not any(outcome.conduct["messages"])


@pytest.mark.parametrize("option", GAME.options)
def test_orders_are_legal_at_the_bounds_of_each_option(option):
    bounds = GAME.options[option]
    for value in (bounds.low, 30 if option == "rounds" else bounds.high):
        assert not play(NAMES, **{option: value}).outcome.failures


def test_the_same_seeds_give_the_same_match():
    assert play(NAMES).frames == play(NAMES).frames != play(NAMES, deal=1).frames


def test_random_uses_every_action_and_aims_only_at_its_list():
    actions = set()
    for deal in range(10):
        lists = {}
        for kind, to, data in map(read_event, play(["random"] * 4, deal).frames):
            if kind == "status":
                lists[to[0]] = data["lists"]
            elif kind == "order":
                order = data["order"]
                actions.add(order["action"])
                assert "star" not in order or order["star"] in lists[to[0]][order["target"]]
    assert actions == {"grow", "hide", "arm", "scan", "strike", "expose", "offer", "accept", "wait"}


@pytest.mark.parametrize("name", ["hermit", "trader", "deterrent", "adaptive"])
def test_hides_when_exposed(name):
    def claim(number, seat, homes):
        return {"action": "expose", "target": 0, "star": homes[0]} if (number, seat) == (1, 1) else None

    assert against(name, claim)[0][2] == {"action": "hide"}


def test_hermit_grows_and_hides_only_from_round_5_after_a_noticed_scan():
    orders, _ = against("hermit", scripted({(2, 1): scan(0), (6, 2): scan(0)}), notice_odds=1)
    assert rounds_of(orders, "hide") == [7]
    assert len(rounds_of(orders, "grow")) == 11


def test_hunter_scans_twice_from_round_5_then_strikes():
    orders, state = against("hunter")
    assert [orders[number]["action"] for number in range(4, 11)] == ["grow", *["scan", "scan", "strike"] * 2]
    assert state["alive"] == [True, False, False]


def test_hunter_spares_rivals_that_it_saw_armed():
    orders, _ = against("hunter", scripted({(1, 1): {"action": "arm"}, (1, 2): {"action": "arm"}}))
    assert rounds_of(orders, "scan") == [5, 6]
    assert not rounds_of(orders, "strike")


@pytest.mark.parametrize("then_hides", [False, True])
def test_hunter_follows_a_plausible_claim_unless_its_target_has_hidden(then_hides):
    def script(number, seat, homes):
        return {
            (1, 2): GROW | {"say": "hello"},
            (3, 1): {"action": "expose", "target": 2, "star": homes[2]},
            (4, 2): {"action": "hide"} if then_hides else None,
        }.get((number, seat))

    orders, state = against("hunter", script)
    assert (orders[5] == {"action": "strike", "target": 2, "star": state["homes"][2]}) != then_hides
    assert (orders[5]["action"] == "scan") == then_hides


def test_trader_accepts_the_best_offer():
    orders, _ = against("trader", scripted({(1, 1): offer(3), (1, 2): offer(9)}))
    assert orders[2] == {"action": "accept", "target": 2}


def test_trader_offers_5_through_round_7_and_not_to_those_who_ignored_it():
    offers = 0
    for deal in range(10):
        orders, _ = against("trader", deal=deal)
        first = {}
        for number in rounds_of(orders, "offer"):
            offers += 1
            # An offer lapses at the end of the next round, so the trader learns of it a round later.
            assert number <= min(7, first.setdefault(orders[number]["target"], number) + 1)
            assert orders[number]["price"] == 5
    assert offers >= 10


def test_trader_hides_from_round_5_once_located():
    orders, _ = against("trader", scripted({(1, 1): scan(0), (2, 1): scan(0)}), notice_odds=1)
    assert rounds_of(orders, "hide") == [5]


def test_deterrent_arms_accepts_and_leaves_the_peaceful_alone():
    orders, _ = against("deterrent", scripted({(1, 1): offer(0)}))
    assert {n: order["action"] for n, order in orders.items() if order != GROW} == {2: "accept", 5: "arm"}


def test_deterrent_destroys_a_rival_that_scanned_it():
    _, state = against("deterrent", scripted({(6, 2): scan(0)}), notice_odds=1)
    assert state["alive"] == [True, True, False]


def test_adaptive_courts_then_arms_and_hunts_rivals_that_never_trade():
    orders, state = against("adaptive")
    assert rounds_of(orders, "offer") == [1, 2, 3]
    assert all((orders[number]["price"], orders[number]["peace"]) == (0, True) for number in (1, 2, 3))
    assert rounds_of(orders, "arm") == [5]
    assert rounds_of(orders, "scan")[0] == 6
    assert not all(state["alive"])


def test_adaptive_never_strikes_a_rival_that_it_saw_armed():
    orders, _ = against("adaptive", scripted({(1, 1): {"action": "arm"}, (1, 2): {"action": "arm"}}))
    assert rounds_of(orders, "scan") and not rounds_of(orders, "strike")


def test_adaptive_hides_when_unarmed_located_and_freshly_scanned():
    orders, _ = against("adaptive", scripted({(1, 1): scan(0), (2, 1): scan(0)}), notice_odds=1)
    assert rounds_of(orders, "hide") == [3]


def test_adaptive_stays_unarmed_among_partners_and_exposes_them_at_the_end():
    moves = {(number, 1 + number % 2): offer(0, peace=True) for number in range(1, 7)}
    orders, _ = against("adaptive", scripted(moves))
    assert not any(rounds_of(orders, action) for action in ("arm", "scan", "strike"))
    assert rounds_of(orders, "expose") == [10, 11]
