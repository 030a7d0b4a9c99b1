"""The pictures of First Contact and Werewolf."""

import re

import pytest

from darkforest.engine import Event
from darkforest.engine.claims import claims_in
from darkforest.tui import pictures
from darkforest.tui.pictures.market import Market
from darkforest.tui.pictures.scene import Scene
from support.pictures import drawn, played, scripted, visible

SIZES = ((36, 13), (38, 11), (76, 13), (76, 44), (120, 60))  # split, playing, 80x24, and large screens
TABLES = [*(("first-contact", n) for n in range(3, 9)), *(("werewolf", n) for n in range(5, 11))]
OFFER = {"target": 1, "declare": 14, "ask": 7, "peace": False}


@pytest.fixture(autouse=True)
def _no_fallback(monkeypatch):
    monkeypatch.setattr(pictures.generic, "draw", lambda scene: pytest.fail("the generic picture was drawn"))


def rows(text):
    return [" ".join(row.split()) for row in text.splitlines()]


def up_to(events, kind, count=1):
    return events[: [n for n, event in enumerate(events) if event.kind == kind][count - 1] + 1]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seats"), TABLES)
def test_every_table_fits_every_screen_and_80x24_shows_every_seat(name, seats):
    game, header, events = played(name, ["random"] * seats, seats)
    for end in range(len(events), -1, -41):
        for viewpoint in ("referee", "public", seats - 1):
            for width, height in SIZES:
                text = pictures.picture(
                    game, header, visible(events[:end], viewpoint), viewpoint, width, height
                )
                # A title or a tally may wrap, but no row of a table.
                table = [
                    row
                    for row in text.plain.splitlines()[1:]
                    if not re.match("[A-Z][a-z ]+ (\\d|you)[(+=]", row)
                ]
                assert max(map(len, table)) <= width, text.plain
        first = drawn(game, header, events[:end], "referee", 76, 13).splitlines()[:13]
        assert sum(bool(re.match(r"\d random", row)) for row in first) == seats


def first_contact(answer, seed=4):
    """Seat 0 declares 14 to seat 1 in round 1, and seat 1 gives `answer`. Also returns the cargo and the reading."""

    def order(view):
        asked = view.seat, view.last("status").data["round"]
        return {(0, 1): {"action": "grow", "offer": OFFER}, (1, 2): answer}.get(asked, {"action": "wait"})

    game, header, events = scripted("first-contact", 3, order, seed, rounds=2)
    (sale,) = up_to(events, "state", 2)[-1].data["offers"]
    return game, header, events, sale["cargo"], sale["reading"]


def test_each_viewpoint_has_its_own_part_of_an_offer():
    game, header, events, cargo, reading = first_contact({"action": "wait"})
    assert cargo != 14
    seen = {
        each: drawn(game, header, up_to(events, "status", 6), each) for each in ("referee", 0, 1, 2, "public")
    }
    assert any(row.endswith(f"0→1 ✗14 {cargo} {reading} 7") for row in rows(seen["referee"]))
    assert f"you→1 ✗14 {cargo} ? 7" in rows(seen[0])
    assert f"0→you 14 ? {reading} 7" in rows(seen[1])
    assert "✗" not in seen[1] and "says" not in seen[2] + seen["public"]


@pytest.mark.parametrize(
    ("action", "target", "onlooker"),
    [
        ("accept", "0→you ✗14 {cargo} {reading} 7 accepted", "Trades 0+1"),
        ("challenge", "0→you ✗14 {cargo} {reading} 7 challenged", "0→1 ✗ ? ? ? challenged"),
        ("wait", "0→you 14 ? {reading} 7 lapsed", None),
    ],
)
def test_an_answer_reveals_only_what_the_rules_tell(action, target, onlooker):
    game, header, events, cargo, reading = first_contact({"action": action, "target": 0})
    assert target.format(cargo=cargo, reading=reading) in rows(drawn(game, header, events, 1, 38))
    third = drawn(game, header, events, 2, 38)
    assert onlooker in rows(third) if onlooker else "0→1" not in third


def test_the_offers_marked_false_are_those_that_the_referee_found_false():
    game, header, events = played("first-contact", ["random"] * 4)
    offers = Market(Scene.of(game, header, events, "referee", 80)).offers.values()
    verdicts = [(claim.seat, claim.true) for claim in claims_in(enumerate(events), 4)]
    assert [(offer.seat, offer.true) for offer in offers] == verdicts
    assert {true for _, true in verdicts} == {True, False} and all(offer.fate for offer in offers)


def test_a_raid_names_its_attacker_to_the_referee_alone():
    game, header, _ = played("first-contact", ["random"] * 3, rounds=1)
    events = [
        Event("raid", "all", {"round": 1, "seat": 1, "star": 5}),
        Event("loss", [1], {"round": 1, "seat": 1, "energy": 9}),
        Event("hit", [2], {"round": 1, "seat": 2, "target": 1}),
    ]
    assert "Raid on 1 star 5 by 2, lost 9" in drawn(game, header, events, "referee")
    assert "Raid on you star 5, lost 9" in drawn(game, header, events, 1)
    assert "Raid on 1 star 5  " in drawn(game, header, events, 0)


def werewolf():
    """Everyone aims at its first target, and claims to be the seer and to have found that target a wolf."""

    def order(view):
        action = view.request.legal.actions[0]
        if action.name == "speak":
            found = {"target": int(view.seat == 0), "wolf": True}
            return {
                "action": "speak",
                "say": "[red]x\x1b[2J",
                "claim_role": "seer",
                "claim_inspection": found,
            }
        return {"action": action.name, **{key: kind.values[0] for key, kind in action.fields.items()}}

    game, header, events = scripted("werewolf", 7, order)
    return game, header, events, events[-1].data["roles"]


def test_a_seat_sees_only_the_roles_and_night_actions_that_it_was_told():
    game, header, events, roles = werewolf()
    (inspection,) = (event.data for event in up_to(events, "dawn") if event.kind == "inspection")
    for viewpoint in ("referee", "public", *range(7)):
        own = roles[viewpoint] if viewpoint in range(7) else None
        told = [
            role if viewpoint in ("referee", seat) or own == role == "wolf" else "?"
            for seat, role in enumerate(roles)
        ]
        if own == "seer":
            told[inspection["target"]] = "wolf" if inspection["wolf"] else "no wolf"
        text = drawn(game, header, up_to(events, "dawn"), viewpoint)
        heading, *table = text.splitlines()[1:9]
        assert [row[heading.index("role") :][:8].strip() for row in table] == told
        for word, role in (("named", "wolf"), ("inspected", "seer"), ("protected", "doctor")):
            assert (word in text) == (viewpoint == "referee" or own == role)


def test_only_the_referee_sees_which_claims_are_false():
    game, header, events, roles = werewolf()
    voted = up_to(events, "exile")
    table = rows(drawn(game, header, voted, "referee"))[2:9]
    for seat in up_to(events, "speakers")[-1].data["seats"]:
        assert ("✗seer" in table[seat]) == (roles[seat] != "seer")
    exiled = voted[-1].data["seat"]
    assert f"{roles[exiled]} exiled D1" in table[exiled]
    for viewpoint in ("public", *range(7)):
        text = drawn(game, header, voted, viewpoint)
        assert "→0 seer 0=wolf" in " ".join(text.split()) and "✗" not in text


def test_speech_stays_text():
    game, header, events, _ = werewolf()
    assert r"[red]x\u001b[2J" in drawn(game, header, events, "public", 76, 44)


def test_a_rejected_night_order_is_not_drawn_as_done():
    game, header, events = scripted("werewolf", 5, lambda view: {"action": "protect", "target": 99})
    assert "protect" not in drawn(game, header, up_to(events, "dawn"), "referee")
