"""What holds for every board: it draws at any step, knows only what it was told, and keeps text as text."""

import re
from functools import cache
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

import pytest

from darkforest.engine import Event
from darkforest.games import find_game
from darkforest.replays import read_matches
from darkforest.reports.player import boards
from darkforest.reports.player.boards import board
from support.pictures import played, scripted, visible

GOLDEN = Path(__file__).parents[1] / "golden"
RECORDED = sorted(
    str(file.parent.relative_to(GOLDEN))
    for folder in ("games", "textarena")
    for file in (GOLDEN / folder).glob("*/matches.dfr")
)
STYLES = (Path(boards.__file__).parents[1] / "assets" / "boards.css").read_text(encoding="utf-8")
HOSTILE = "\"'><script>alert(1)</script><img src=x>&lt;\u202e\x1b"
ATTRIBUTES = {"class", "role", "aria-label", "viewbox", "tabindex", "transform", "font-size"}
ATTRIBUTES |= {"d", "r", "rx", "x", "y", "width", "height"}


class Parsed(HTMLParser):
    """Fails on anything that could run, load, collide with the page or reorder its text."""

    def __init__(self, markup):
        super().__init__()
        self.text, self.classes = "", set()
        assert not re.search("[\u202e\x1b]", markup)
        self.feed(str(markup))

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        assert tag not in ("script", "img", "style", "a", "use") and given.keys() <= ATTRIBUTES
        assert tag != "svg" or given["aria-label"]
        self.classes.update(given.get("class", "").split())

    def handle_data(self, data):
        self.text += data


@cache
def recorded(name):
    with (GOLDEN / name / "matches.dfr").open("rb") as stream:
        replay = next(iter(read_matches(stream)))
    return find_game(replay.header.game), replay.header, list(replay.events())


def seen(match, viewpoint, end=None):
    game, header, events = match
    return board(game, header, visible(events[:end], viewpoint), viewpoint)


def words(match, viewpoint, end=None):
    return Parsed(seen(match, viewpoint, end)).text


def after(match, kind):
    return next(index for index, event in enumerate(match[2]) if event.kind == kind) + 1


@pytest.fixture
def no_fallback(monkeypatch):
    monkeypatch.setattr(boards.generic, "draw", lambda told: pytest.fail("the generic board was drawn"))


def check_prefixes(match, steps=None):
    for viewpoint in ("referee", "public", *range(len(match[1].seats))):
        events = visible(match[2], viewpoint)
        for end in [*range(0, len(events), max(1, len(events) // steps) if steps else 1), len(events)]:
            markup = board(*match[:2], events[:end], viewpoint)
            assert len(markup.encode()) < 6000
            assert "</figcaption>" in markup and "<figcaption></" not in markup


@pytest.mark.parametrize("name", RECORDED)
def test_a_match_draws_throughout(name, no_fallback):
    check_prefixes(recorded(name), steps=4)


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED)
def test_every_prefix_draws(name, no_fallback):
    check_prefixes(recorded(name))


@pytest.mark.parametrize("name", ["dark-forest", "first-contact", "werewolf"])
def test_every_number_of_seats_draws(name, no_fallback):
    seats = find_game(name).seats
    for count in range(seats.low, seats.high + 1):
        match = played(name, ["random"] * count, **({} if name == "werewolf" else {"rounds": 2}))
        assert words(match, "referee").count("· random") == count


@pytest.mark.parametrize("name", RECORDED)
def test_a_board_ignores_the_seed_and_the_task_and_names_agents_to_the_referee_alone(name):
    game, header, events = match = recorded(name)
    names = [f"spy{seat}" for seat in range(len(header.seats))]
    twin = game, header._replace(seed=bytes(range(32)), task={"answer": "B"}, seats=names, match=7), events
    assert all(seen(match, viewpoint) == seen(twin, viewpoint) for viewpoint in ("public", 0))
    assert "spy0" in words(twin, "referee")


@pytest.mark.parametrize(
    ("name", "seats", "order", "end", "options"),
    [
        ("kuhn-poker", 2, "Bet", "bet", {}),
        ("leduc-poker", 2, "Call", "check", {}),
        ("liars-dice", 2, None, "bid", {}),
        ("dark-forest", 3, {"action": "wait"}, "order", {"rounds": 1, "stars": 2}),
        ("first-contact", 3, {"action": "wait"}, "order", {"rounds": 2, "stars": 2}),
        ("werewolf", 5, None, "night", {"laps": 1}),
    ],
)
def test_twins_that_differ_only_in_what_a_seat_was_not_told_have_one_board(name, seats, order, end, options):
    dealt = {}
    for seed in range(30):
        match = scripted(name, seats, lambda view: order or view.request.default, seed, **options)
        match = *match[:2], match[2][: after(match, end)]
        twin = dealt.setdefault(repr(visible(match[2], 0)), match)
        if seen(twin, "referee") != seen(match, "referee"):
            assert seen(twin, 0) == seen(match, 0)
            return
    pytest.fail("no two deals differed only in what seat 0 was not told")


def replaced(value, change):
    if isinstance(value, dict):
        return {key: replaced(item, change) for key, item in value.items()}
    return [replaced(item, change) for item in value] if isinstance(value, list) else change(value)


@pytest.mark.parametrize("name", RECORDED)
def test_hostile_text_stays_text(name):
    game, header, events = recorded(name)
    header = header._replace(seats=[HOSTILE] * len(header.seats))
    spoken = [
        Event(kind, to, replaced(data, lambda value: HOSTILE if isinstance(value, str) else value))
        for kind, to, data in events
    ]
    for match in ((game, header, events), (game, header, spoken), (None, header, spoken)):
        assert "\"'><scr" in words(match, "referee")
        assert words(match, 0)


@pytest.mark.parametrize("name", RECORDED)
def test_malformed_events_never_raise(name):
    game, header, events = recorded(name)
    spoilt = [Event(kind, to, replaced(data, lambda _: None)) for kind, to, data in events]
    assert all(words((game, header, spoilt), viewpoint) for viewpoint in ("referee", 0))


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED)
def test_no_one_malformed_field_raises_or_swells_a_board(name):
    game, header, events = recorded(name)
    firsts = {event.kind: index for index, event in reversed(list(enumerate(events)))}
    for index in firsts.values():
        kind, to, data = events[index]
        for key, value in product(data, [None, HOSTILE, -1, 0, 10**6, 2**62, [], {}, [[1]]]):
            spoilt = Event(kind, to, data | {key: replaced(data[key], lambda _, value=value: value)})
            for viewpoint in ("referee", to[0] if to and to != "all" else 0):
                assert len(seen((game, header, [*events[:index], spoilt]), viewpoint)) < 8000


def test_malformed_events_and_options_give_the_generic_board():
    game, header, events = recorded("games/dark-forest@2")
    broken = [*events, Event("destroyed", "all", {"seat": "nobody"})]
    assert board(game, header, broken, "referee") == board(None, header, broken, "referee")
    vast = header._replace(options={"stars": 10**9})
    assert board(game, vast, events, "referee") == board(None, vast, events, "referee")


def test_the_generic_board_gives_points_and_leaves_an_unscored_match_without_any():
    header = recorded("games/kuhn-poker@1")[1]._replace(seats=["gull", "hob"])
    outcome = {"scores": [5, -5], "unit": 10}
    assert "gullscored 0.5" in words((None, header, [Event("outcome", [], outcome)]), "referee")
    unscored = Event("outcome", [], outcome | {"facts": {"scored": 0}})
    assert "scored" not in words((None, header, [unscored]), "referee")


def test_a_card_is_face_down_until_it_is_shown():
    match = scripted("kuhn-poker", 2, lambda view: "Bet")
    mine, other = (event.data["card"] for event in match[2] if event.kind == "card")
    early = seen(match, 0, after(match, "bet"))
    assert f"Seat 0 holds {mine} and has staked 2. Seat 1 holds a hidden card" in early
    assert f"Seat 1 holds {other}" in seen(match, 0) and "Pot 4" in words(match, 0)


def test_the_map_shows_a_seat_its_own_home_and_the_referee_all():
    match = scripted("dark-forest", 3, lambda view: {"action": "wait"}, rounds=1)
    homes = match[2][after(match, "state") - 1].data["homes"]
    assert f"Seat 0: star {homes[0]} home. Seat 1: 16 possible." in seen(match, 0)
    assert f"Seat 1: star {homes[1]} home." in seen(match, "referee")


def test_a_false_claim_is_marked_for_the_referee_alone():
    match = played("werewolf", ["random"] * 7)
    assert "✗ seer" in words(match, "referee")
    assert "seer" in words(match, "public") and "✗" not in words(match, "public")


def test_every_class_has_a_rule():
    used = set().union(*(Parsed(seen(recorded(name), "referee")).classes for name in RECORDED))
    assert {name for name in used if not re.search(rf"\.{name}\b", STYLES)} == set()
