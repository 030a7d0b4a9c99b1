"""What holds for every card game that has a rulebook: its scores, its secrets and its words."""

import re
from collections import defaultdict

import pytest

from darkforest.agents.prompt import prompt_for
from darkforest.engine import ALL, Table, find_leaks
from darkforest.games import find_game
from darkforest.games.openspiel.library import load_game
from darkforest.games.openspiel.listing import entry
from darkforest.games.openspiel.presentations import presentation_of
from openspiel.card_games import chance_actions, patient, play, position

pytest.importorskip("pyspiel")

SETUPS = [
    ("no_limit_holdem", 2, {"hands": 3}),
    ("no_limit_holdem", 6, {"hands": 2, "stack": 20000, "small_blind": 50, "big_blind": 100}),
    ("hanabi", 2, {}),
    ("hanabi", 5, {"colors": 4, "ranks": 3, "hand_size": 2, "max_information_tokens": 1}),
    ("goofspiel", 2, {"num_cards": 2, "points_order": "ascending"}),
    ("goofspiel", 2, {"num_cards": 6, "imp_info": True}),
    ("goofspiel", 6, {"num_cards": 20, "imp_info": True, "points_order": "descending"}),
    ("liars_dice", 2, {}),
    ("liars_dice", 2, {"numdice": 5, "dice_sides": 2, "bidding_rule": "reset-quantity"}),
    ("kuhn_poker", 2, {}),
    ("kuhn_poker", 10, {}),
    ("leduc_poker", 2, {}),
    ("leduc_poker", 6, {}),
]
every_setup = pytest.mark.parametrize(("name", "seats", "options"), SETUPS)
# The secret of each game, with options under which it arises.
SECRETS = [
    ("no_limit_holdem", "card", {"hands": 2}),
    ("hanabi", "card", {}),
    ("goofspiel", "bid", {"imp_info": True, "num_cards": 8}),
    ("liars_dice", "die", {}),
    ("kuhn_poker", "card", {}),
    ("leduc_poker", "card", {}),
]
every_secret = pytest.mark.parametrize(("name", "secret", "options"), SECRETS)


@every_setup
def test_a_match_is_told_alike_when_its_draws_are_recorded_ones(name, seats, options):
    played = play(name, seats, order=patient(0), **options)
    again = play(name, seats, seed=1, order=patient(0), draws=chance_actions(played.states[-1]), **options)
    assert again.events == played.events


@every_setup
def test_the_scores_are_the_librarys_returns_for_the_same_actions(name, seats, options):
    played = play(name, seats, **options)
    state = load_game(entry(name), find_game(f"openspiel:{name}").settle(options), seats).new_initial_state()
    history = played.states[-1].history()
    while history:
        count = seats if state.is_simultaneous_node() else 1
        actions, history = history[:count], history[count:]
        if count == 1:
            state.apply_action_with_legality_check(*actions)
        else:
            state.apply_actions_with_legality_checks(actions)
    assert state.is_terminal()
    assert played.scores == pytest.approx(state.returns(), abs=1e-6)


@every_setup
def test_the_board_fits_and_the_prompt_is_filled_in(name, seats, options):
    played = play(name, seats, order=patient(1), **options)
    boards = [event.data["board"] for event in played.events if event.kind == "state"]
    assert max(len(line) for board in boards for line in board.split("\n")) <= 78
    _, view = played.decisions[-1]
    prompt = prompt_for(find_game(f"openspiel:{name}"), view)
    assert "$" not in prompt.system
    assert position(view) in prompt.turns[0].text


@every_setup
def test_a_result_is_told_only_in_events_that_are_kept_from_judges(name, seats, options):
    events = play(name, seats, order=patient(2), **options).events
    shown = [
        e.data["text"] for e in events if e.kind == "news" and not {"scores", "payoffs", "winner"} & {*e.data}
    ]
    assert not re.search("wins|takes the pot|Showdown|Chips|Points|score", " ".join(shown))


@pytest.mark.parametrize(
    ("name", "seats", "options"),
    [
        ("kuhn_poker", 3, {}),
        ("leduc_poker", 2, {}),
        ("liars_dice", 2, {"numdice": 2, "dice_sides": 2}),
        ("goofspiel", 2, {"num_cards": 4, "imp_info": True, "points_order": "descending"}),
    ],
)
def test_a_seat_is_told_exactly_its_information_state(name, seats, options):
    views, states, decisions = defaultdict(set), defaultdict(set), 0
    for seed in range(60):
        for state, view in play(name, seats, seed, **options).decisions:
            known, told = (view.seat, state.information_state_string(view.seat)), (view.seat, *view.frames)
            views[known].add(told)
            states[told].add(known)
            decisions += 1
    assert len(views) < 0.8 * decisions
    assert {len(each) for each in (*views.values(), *states.values())} == {1}


@pytest.mark.parametrize(("name", "seats"), [("no_limit_holdem", 3), ("hanabi", 3)])
def test_a_seat_is_told_no_more_than_the_library_lets_it_observe(name, seats):
    """These two have no information state. Swap two cards that are dealt, and repeat the orders."""
    alike = 0
    for seed in range(8):
        base = play(name, seats, seed, order=patient(seed))
        draws = chance_actions(base.states[-1])
        first, second = (seed % 2, 2 + seed // 4) if name == "no_limit_holdem" else (seed % 4, 4)
        draws[first], draws[second] = draws[second], draws[first]
        orders = [event.data["order"] for event in base.events if event.kind == "order"]
        # Once the matches part, the twin may need more cards than the base match drew.
        twin = play(name, seats, order=orders, draws=draws + _undrawn(name, draws))
        observing = set(range(seats))
        for (state, view), (other, twin_view) in zip(base.decisions, twin.decisions, strict=False):
            if _moves(state) != _moves(other):
                break
            observing -= {
                s for s in range(seats) if state.observation_string(s) != other.observation_string(s)
            }
            if view.seat in observing:
                assert view.frames == twin_view.frames
                alike += str(state) != str(other)
    assert alike >= 5


def _moves(state):
    return [step.action for step in state.full_history() if step.player >= 0]


def _undrawn(name, draws):
    if name == "no_limit_holdem":
        deck = list(range(52))
    else:
        deck = [5 * colour + rank for colour in range(5) for rank in (0, 0, 0, 1, 1, 2, 2, 3, 3, 4)]
    for card in draws:
        deck.remove(card)
    return deck


@every_secret
def test_no_secret_leaks(name, secret, options):
    report = find_leaks(find_game(f"openspiel:{name}"), options=options, matches=6)
    assert (report.problems, report.not_tested) == ([], [])
    assert report.compared[secret]


@pytest.mark.slow
@every_setup
def test_no_secret_leaks_at_any_table(name, seats, options):
    report = find_leaks(find_game(f"openspiel:{name}"), seats=seats, options=options, matches=60)
    assert report.leaks == report.undeclared == report.not_tested == []


def _leaked(name, options, seats=2, matches=6):
    report = find_leaks(find_game(f"openspiel:{name}"), seats=seats, options=options, matches=matches)
    return [leak.secret for leak in report.leaks]


@every_secret
def test_private_news_that_is_told_to_all_is_caught(monkeypatch, name, secret, options):
    tell = Table.tell
    monkeypatch.setattr(
        Table, "tell", lambda self, kind, to, **data: tell(self, kind, ALL if kind == "news" else to, **data)
    )
    assert _leaked(name, options) == [secret]


@every_secret
def test_a_position_that_shows_the_referees_board_is_caught(monkeypatch, name, secret, options):
    monkeypatch.setattr(presentation_of(name), "position", lambda self, state, seat: self.board(state))
    assert _leaked(name, options) == [secret]


def test_a_showdown_that_shows_a_folded_hand_is_caught(monkeypatch):
    shown = presentation_of("kuhn_poker")
    showings = shown.showings
    monkeypatch.setattr(shown, "showings", lambda self, state: [" ".join(showings(self, state))] * 3)
    assert _leaked("kuhn_poker", {}, seats=3, matches=20) == ["card"]
