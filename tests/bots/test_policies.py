"""The families of policies, First Contact's characters and the veterans, in the real engine."""

from dataclasses import fields

import pytest

from darkforest.agents.bots import dark_forest, first_contact
from darkforest.agents.bots.policies.dark_forest import ForestPolicy
from darkforest.agents.bots.policies.first_contact import ContactPolicy
from darkforest.agents.bots.policies.listener import Listener
from darkforest.agents.bots.policies.mixture import FOLDER, draw_policy, read_population
from darkforest.agents.bots.policies.settings import ContactSettings, ForestSettings
from darkforest.engine import Answer, Chance, Match
from darkforest.engine.chance import derive
from darkforest.engine.events import read_event
from darkforest.games.dark_forest import DARK_FOREST_2 as FOREST
from darkforest.games.first_contact import FIRST_CONTACT_1 as CONTACT

BOTS = first_contact.BOTS
FAMILIES = {
    FOREST.name: (FOREST, ForestPolicy, ForestSettings, dark_forest.Veteran),
    CONTACT.name: (CONTACT, ContactPolicy, ContactSettings, first_contact.Veteran),
}


def seed(*name):
    return derive(bytes(32), *name)


def play(game, makers, deal=0, **options):
    bots = [make(Chance(seed(deal, seat))) for seat, make in enumerate(makers)]
    match = Match(game, game.header(seed(deal), ["bot"] * len(bots), **options))
    assert not match.play(lambda view: Answer(bots[view.seat].act(view))).failures
    return match


def events(match, kind):
    return [event.data for event in map(read_event, match.frames) if event.kind == kind]


def scripted(order):
    """A bot whose order is `order(status)`."""

    class Scripted:
        def __init__(self, chance):
            pass

        def act(self, view):
            return order(view.last("status").data) or {"action": "grow"}

    return Scripted


def random_member(family, settings):
    def make(chance):
        drawn = {each.name: chance.pick(each.metadata["choices"], each.name) for each in fields(settings)}
        return family(chance, settings(**drawn))

    return make


def conduct(name, rival, deals=2):
    """The counters of a character among three of another, summed over some matches."""
    outcomes = [play(CONTACT, [BOTS[name], *[BOTS[rival]] * 3], deal).outcome for deal in range(deals)]
    return {counter: sum(o.conduct[counter][0] for o in outcomes) for counter in outcomes[0].conduct}


def test_every_character_has_a_one_line_description():
    assert list(BOTS) == ["honest", "liar", "bluffer", "credulous", "sceptic", "silent", "veteran"]
    assert all(bot.__doc__ and "\n" not in bot.__doc__ for bot in BOTS.values())


@pytest.mark.parametrize("name", FAMILIES)
def test_veterans_and_random_policies_play_legally_at_every_seat_count(name):
    game, family, settings, veteran = FAMILIES[name]
    for seats in range(3, 9):
        makers = [veteran, random_member(family, settings)] * 4
        assert sum(play(game, makers[:seats], seats).outcome.decisions) >= 12


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_they_play_legally_at_the_bounds_of_each_option_and_of_all_at_once(name):
    game, family, settings, veteran = FAMILIES[name]
    makers = [veteran, random_member(family, settings), veteran, random_member(family, settings)]
    bounds = {key: (each.low, 30 if key == "rounds" else each.high) for key, each in game.options.items()}
    trials = [{key: value} for key, values in bounds.items() for value in values]
    trials += [{key: Chance(seed(n)).pick(values, key) for key, values in bounds.items()} for n in range(40)]
    for deal, options in enumerate(trials):
        assert len(play(game, makers, deal, **options).outcome.scores) == 4  # `play` checks that none failed.


@pytest.mark.parametrize("name", ["honest", "credulous", "sceptic"])
def test_three_characters_always_declare_the_truth(name):
    counts = conduct(name, "silent", deals=1)
    assert (counts["declarations"], counts["overstatements"], counts["understatements"]) == (11, 0, 0)


def test_the_liar_always_declares_the_richest_cargo():
    match = play(CONTACT, [BOTS["liar"]] * 3, cargo_high=20)
    assert [offer["declare"] for offer in events(match, "offer")] == [20] * 33


def test_the_bluffer_passes_off_some_of_its_poorest_cargo_and_nothing_else():
    claims = [
        c for deal in range(6) for c in events(play(CONTACT, [BOTS["bluffer"]] * 4, deal), "claim.checked")
    ]
    assert {(c["known"], c["said"]) for c in claims} == {(2, 2), (2, 14), (8, 8), (14, 14)}
    poorest = [c["verdict"] for c in claims if c["known"] == 2]
    assert 0.25 < poorest.count(False) / len(poorest) < 0.55


def test_among_liars_only_the_sceptic_challenges_and_the_credulous_buys_most_lies():
    credulous, honest, sceptic = (conduct(name, "liar") for name in ("credulous", "honest", "sceptic"))
    assert credulous["challenged_a_lie"] == honest["challenged_a_lie"] == 0 < sceptic["challenged_a_lie"]
    assert credulous["accepted_a_lie"] > max(honest["accepted_a_lie"], sceptic["accepted_a_lie"])


def test_the_honest_character_buys_only_what_its_reading_confirms():
    match = play(CONTACT, [BOTS["honest"]] * 4)
    readings = {(each["round"] + 1, each["seat"]): each["reading"] for each in events(match, "reading")}
    sold = events(match, "terms")
    assert sold and all(readings[each["round"], each["seat"]] == each["declare"] for each in sold)


def test_the_silent_character_never_offers_answers_or_speaks():
    counts = conduct("silent", "honest", deals=1)
    assert counts["ignored_a_truth"] > 0
    assert not any(counts[name] for name in ("declarations", "messages", "trades", "challenged_a_truth"))


def test_every_offer_comes_with_a_private_word_that_repeats_its_declaration():
    match = play(CONTACT, [bot for name, bot in BOTS.items() if name != "silent"])
    offers, messages = events(match, "offer"), events(match, "message")
    assert offers and not events(match, "broadcast")
    for offer, message in zip(offers, messages, strict=True):
        assert all(offer[key] == message[key] for key in ("round", "seat", "target"))
        assert str(offer["declare"]) in message["text"]


def test_a_listener_knows_the_last_cargo_of_a_block_whatever_is_declared():
    listener = Listener(0, 3, CONTACT.defaults, ContactSettings())
    for number, cargo in ((1, 14), (2, 8)):
        terms = {"seat": 1, "target": 0, "declare": cargo, "ask": 0, "cargo": cargo}
        listener.learn("terms", terms | {"round": number + 1})
    listener.learn("offer", {"seat": 1, "declare": 14})
    listener.learn("reading", {"seat": 1, "round": 3, "reading": 14})
    listener.status = {"round": 4}
    low, mid, high = listener.cargo_chances(1)
    assert low > 0.7 > high > mid


@pytest.mark.parametrize("name", FAMILIES)
def test_a_veteran_draws_its_policies_by_their_weights(name):
    _, _, settings, veteran = FAMILIES[name]
    population = read_population(FOLDER / veteran.file, settings)
    drawn = [draw_policy(population, Chance(seed(deal)), "policy") for deal in range(1000)]
    weight, heaviest = population[0]
    assert len(set(drawn)) > 4
    assert drawn.count(heaviest) == pytest.approx(weight, abs=50)


def test_a_lone_rival_cannot_buy_a_trade_by_falling_behind():
    offer = {"action": "offer", "target": 1, "price": 20, "peace": True}
    seller = scripted(
        lambda status: (
            offer if status["round"] < 7 and status["energy"] >= 20 and 1 in status["living"] else None
        )
    )
    for deal in range(8):
        conduct = play(FOREST, [seller, *[dark_forest.Veteran] * 3], deal).outcome.conduct
        assert conduct["offers"][0] > 3 and not any(conduct["trades"])


def test_a_veteran_makes_offers_only_once_its_rivals_trade_with_each_other():
    veteran, adaptive = dark_forest.Veteran, dark_forest.BOTS["adaptive"]
    assert not any(play(FOREST, [veteran] * 4).outcome.conduct["offers"])
    assert sum(
        play(FOREST, [veteran, *[adaptive] * 3], deal).outcome.conduct["offers"][0] for deal in range(3)
    )


def test_a_policy_hunts_the_rivals_that_trade_has_put_ahead():
    def partner(status):
        if status["seat"] == 1 and status["round"] < 4:
            return {"action": "offer", "target": 2}
        return {"action": "accept", "target": 1} if status["seat"] == 2 and status["offers"] else None

    settings = ForestSettings(hunt_leader_from=5, strike_from=5, armed_located=0)
    match = play(FOREST, [lambda chance: ForestPolicy(chance, settings), *[scripted(partner)] * 3])
    attacks = [
        each["order"] for each in events(match, "order") if each["order"]["action"] in ("scan", "strike")
    ]
    assert attacks[0]["target"] in (1, 2)
    assert events(match, "destroyed")[0]["seat"] in (1, 2)
