"""The talking games pass the leak test, and fail it with any of these leaks planted."""

from dataclasses import replace

import pytest

from darkforest.engine import ALL, Table, find_leaks
from darkforest.games import find_game
from darkforest.games.first_contact.v1 import rounds
from darkforest.games.first_contact.v1.market import Market, Sale
from darkforest.games.werewolf.v1 import requests
from darkforest.games.werewolf.v1.village import Village


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seats", "options", "secrets"),
    [
        ("first-contact", 3, {}, 18),
        ("first-contact", 8, {"stars": 8}, 18),
        ("werewolf", 5, {}, 5),
        ("werewolf", 10, {}, 7),
    ],
)
def test_no_secret_leaks_at_the_fewest_and_the_most_seats(name, seats, options, secrets):
    report = find_leaks(find_game(name), seats=seats, options=options, matches=12, twins=1)
    assert report.problems == [] and len(report.compared) == secrets


def changed(state, leaky, change):
    """A leak in which `change(state, to, data)` gives the audience and data of every event of one kind."""

    def plant(monkeypatch):
        honest = state.tell

        def tell(self, kind, to, /, **data):
            to, data = change(self, to, data) if kind == leaky else (to, data)
            honest(self, kind, to, **data)

        monkeypatch.setattr(state, "tell", tell)

    return plant


def sent_to_all(state, kind):
    return changed(state, kind, lambda _, to, data: (ALL, data))


def with_fields(state, kind, fields):
    return changed(state, kind, lambda own, to, data: (to, data | fields(own, data)))


def status_shows(field):
    def plant(monkeypatch):
        monkeypatch.setattr(
            Sale, "as_known_to", lambda sale, seat: sale.terms() | {field: getattr(sale, field)}
        )

    return plant


def verdicts_to_all(monkeypatch):
    def check_claim(table, seat, kind, honest=Table.check_claim, **stated):
        claim = honest(table, seat, kind, **stated)
        table.tell("checked", ALL, true=claim.true)
        return claim

    monkeypatch.setattr(Table, "check_claim", check_claim)


def ballot_lists_wolves_last(monkeypatch):
    def vote(village, seat):
        others = sorted(village.others(seat), key=lambda other: village.roles[other] == "wolf")
        legal = requests.Actions((requests._aimed("vote", others), requests.Action("abstain")))
        return requests.Request(seat, legal, {"action": "abstain"})

    monkeypatch.setattr(requests, "vote", vote)


def refusal_of_an_offer_names_a_cargo(monkeypatch):
    def request(market, seat, honest=rounds.request):
        asked = honest(market, seat)
        closed = replace(asked.legal.attachments[0], closed=f"not beside a cargo of {market.cargo[seat - 1]}")
        return asked._replace(legal=replace(asked.legal, attachments=[closed]))

    monkeypatch.setattr(rounds, "request", request)


def role_of(village, data):
    return {"role_of": None if data["seat"] is None else village.roles[data["seat"]]}


PLANTED = {
    "cargo in the offer": ("cargo", with_fields(Market, "offer", lambda m, d: {"cargo": m.cargo[d["seat"]]})),
    "cargo in the target's status": ("cargo", status_shows("cargo")),
    "cargo of a trade told to all": ("cargo", sent_to_all(Market, "terms")),
    "cargo of a challenge told to all": ("cargo", sent_to_all(Market, "settlement")),
    "verdict on each declaration": ("cargo", verdicts_to_all),
    "reading told to all": ("reading", sent_to_all(Market, "reading")),
    "reading told to the seller": (
        "reading",
        changed(Market, "reading", lambda _, to, d: ([d["seat"], *to], d)),
    ),
    "reading in the seller's status": ("reading", status_shows("reading")),
    "offer told to all": ("offer", sent_to_all(Market, "offer")),
    "role told to all": ("roles", sent_to_all(Village, "role")),
    "pack told to all": ("roles", sent_to_all(Village, "pack")),
    "role of the night's victim": ("roles", with_fields(Village, "dawn", role_of)),
    "role of each speaker": ("roles", with_fields(Village, "speech", role_of)),
    "verdict on each claim": ("roles", verdicts_to_all),
    "roles in the ballot's order": ("roles", ballot_lists_wolves_last),
    "whisper told to all": ("pack's message", sent_to_all(Village, "whisper")),
    "whisper told to the seer": (
        "pack's message",
        changed(Village, "whisper", lambda village, to, data: ([*to, *village.living_as("seer")], data)),
    ),
    "inspection told to all": ("seer's target", sent_to_all(Village, "inspection")),
    "protected seat at dawn": (
        "doctor's target",
        with_fields(Village, "dawn", lambda v, _: {"safe": v.protected}),
    ),
    "hunt told to all": ("wolf's target", sent_to_all(Village, "hunt")),
}


RARE = ("cargo of a trade told to all", "cargo of a challenge told to all")


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * (n in RARE)) for n in PLANTED])
def test_a_planted_leak_is_caught_and_named(name, monkeypatch):
    secret, plant = PLANTED[name]
    game = find_game("first-contact" if secret in ("cargo", "reading", "offer") else "werewolf")
    game = replace(game, secrets=[each for each in game.secrets if each.name == secret])
    plant(monkeypatch)
    # A longer run repeats the shorter one's matches, and the longest is what `rules check` plays.
    reports = (find_leaks(game, matches=matches) for matches in (1, 5, 30))
    assert next(leak for report in reports for leak in report.leaks).secret == secret


def test_the_reason_that_an_attachment_is_closed_is_compared_whether_or_not_a_seat_tries_it(monkeypatch):
    refusal_of_an_offer_names_a_cargo(monkeypatch)
    game = find_game("first-contact")
    (leak,) = find_leaks(replace(game, secrets=game.secrets[:1]), matches=2).leaks
    assert leak.base.startswith("the answer to") and "not beside a cargo of" in leak.base
