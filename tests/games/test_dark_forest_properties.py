"""No answer crashes Dark Forest or its wording, at any size or setting, and every match re-executes."""

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from darkforest.engine import Answer, Chance, Illegal, Match, reexecute
from darkforest.engine.events import read_event
from darkforest.engine.hostile import Hostile
from darkforest.engine.orders import verdict
from darkforest.engine.packing import is_plain, unpack
from darkforest.games.dark_forest import DARK_FOREST_1 as GAME
from darkforest.games.words import decision_words, event_words, history_words
from support.values import VALUES, near_orders

ACTIONS = ["grow", "hide", "arm", "scan", "strike", "expose", "offer", "accept", "wait"]
ORDERS = VALUES | near_orders(ACTIONS, ["target", "star", "price", "peace", "say", "to"])
OPTIONS = st.fixed_dictionaries(
    # Few stars bring deaths, and few rounds keep the test quick.
    {"rounds": st.integers(1, 10), "stars": st.sampled_from([2, 3, 16, 256])},
    optional={
        name: st.sampled_from([option.low, option.high]) | st.integers(option.low, option.high)
        for name, option in GAME.options.items()
        if name not in ("rounds", "stars")
    },
)


def assert_sound(state):
    seats = range(len(state["alive"]))
    assert min(state["energy"] + state["tech"]) >= 0
    assert not any(armed and exposed for armed, exposed in zip(state["armed"], state["exposed"], strict=True))
    assert all(state["alive"][offer[end]] for offer in state["offers"] for end in ("seat", "target"))
    for holder, rival in ((a, b) for a in seats for b in seats if a != b):
        stars = state["lists"][holder][rival]
        assert state["homes"][rival] in stars and stars == sorted(set(stars))
        assert len(stars) <= state["known_to"][rival][holder]


@settings(max_examples=50)
@given(
    st.integers(3, 8),
    OPTIONS,
    st.integers(0, 2),
    st.binary(min_size=32, max_size=32),
    st.lists(st.tuples(ORDERS, VALUES), min_size=1, max_size=6),
)
def test_any_answers_give_a_sound_match_that_reexecutes(seats, options, retries, seed, wild):
    match = Match(GAME, GAME.header(seed, ["agent"] * seats, retries, **options))
    hostile = Hostile(Chance(seed[::-1]), faults=10)

    def answer(view):
        assert decision_words(GAME, view).encode()
        return hostile.answer(view) if hostile.roll(4) else Answer(*wild[hostile.roll(len(wild))])

    match.play(answer)
    assert all(is_plain(unpack(frame)) for frame in match.frames)
    events = [read_event(frame) for frame in match.frames]
    for event in events:
        assert len(event_words(GAME, event, None).encode().splitlines()) == 1
        if event.kind == "state":
            assert_sound(event.data)
    for seat in range(seats):
        assert "\n".join(history_words(GAME, (e for e in events if e.reaches(seat)), seat)).encode()
    tries = list(reexecute(GAME, match.header, match.frames))
    assert len(tries) == sum(event.kind in ("order", "failure") for event in events)


def test_every_request_has_a_valid_schema_that_allows_its_default_and_its_samples():
    match = Match(GAME, GAME.header(bytes(32), ["agent"] * 3, stars=2))
    hostile = Hostile(Chance(bytes(32)))

    def answer(view):
        legal = view.request.legal
        schema = Draft202012Validator(legal.schema())
        for order in (view.request.default, legal.sample(hostile.roll), legal.sample(hostile.roll)):
            assert schema.is_valid(order) and not isinstance(verdict(legal, order), Illegal)
        return hostile.answer(view)

    assert sum(match.play(answer).conduct["kills"]) > 0, "requests must also be tried after a death"
