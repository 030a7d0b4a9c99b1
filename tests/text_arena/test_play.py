"""Scores, violations and matches that TextArena cannot score."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from text_arena.matches import begin, events, game, played, player, scripted, violations

from darkforest.engine import Answer
from darkforest.games.textarena import loading
from darkforest.games.textarena.environment import Environment
from darkforest.games.textarena.play import ERRORS_OF_A_SEAT

TIMEOUT = Answer(failure="timeout")


def test_a_win_has_textarenas_rewards():
    match = scripted("TicTacToe-v0", ["I take [0].", "[3]", "1", "[4]", "[2]"])
    assert (match.outcome.scores, match.outcome.points) == ([1_000_000, -1_000_000], [1, -1])
    assert violations(match) == [0, 0]


def test_a_reward_need_not_be_whole():
    assert scripted("PegJump-v0", ["no", "no"]).outcome.scores == [71_429]


@pytest.mark.parametrize(
    ("name", "moves", "counted", "points"),
    [
        ("TicTacToe-v0", ["[0]", "[0]", "[3]", "[1]", "[4]", "[2]"], [0, 1], [1, -1]),
        ("TicTacToe-v0", ["[9]", "[9]"], [2, 0], [-1, 1]),
        ("GuessTheNumber-v0", ["no", "no"], [2], [0]),
        ("ThreePlayerTicTacToe-v0", ["[0]", "[0]", "[0]"], [0, 2, 0], [1, -1, 1]),
        ("Snake-v0", ["sideways"], [1, 0], [-1, 1]),
        ("Surround-v0", ["sideways"], [1, 0], [-1, 1]),
        ("TicTacToe-v0", [TIMEOUT, Answer(failure="refusal")], [0, 0], [-1, 1]),
        ("TicTacToe-v0", [Answer(failure="truncated"), "[9]"], [1, 0], [-1, 1]),
        ("TicTacToe-v0", [Answer(failure="malformed"), "[9]", "[9]"], [2, 0], [-1, 1]),
        ("TicTacToe-v0", [f"[{'1' * 5000}]"] * 2, [2, 0], [-1, 1]),
        ("SpiteAndMalice-v0", ["[draw] [play]", "[discard]"], [2, 0], [-1, 1]),
    ],
)
def test_each_rejected_move_is_one_violation_and_no_other_failure_is(name, moves, counted, points):
    match = scripted(name, moves)
    assert (violations(match), match.outcome.points, match.outcome.scored) == (counted, points, True)


def test_a_barred_move_leaves_no_trace_in_the_environment():
    spoilt, rejected = (scripted("SpiteAndMalice-v0", [move]) for move in ("[draw] [play]", ""))
    assert events(spoilt, "message", "state") == events(rejected, "message", "state")


@pytest.mark.parametrize("move", ["[1, 1, 1]", "2,2,2", "[3, 03, \u0663] [1, 2, 3]", "[\u00b2, 10, 8]"])
def test_one_card_is_no_set_and_an_error_is_no_way_out(move):
    match = scripted("Set-v0", [move] * 2)
    assert (match.outcome.points, violations(match), match.outcome.scored) == ([0], [2], True)


def test_a_wrong_triple_is_only_a_wasted_turn():
    match = scripted("Set-v0", ["[1, 1, 2]"] * 20)
    assert (match.outcome.points, violations(match)) == ([0], [0])


@pytest.mark.parametrize("move", ["no", "[raise 0]"])
@pytest.mark.parametrize("loser", [0, 1])
def test_a_seat_that_forfeits_poker_loses(move, loser):
    match = begin("Poker-v0")
    match.play(lambda view: Answer(move if view.seat == loser else "[call]"))
    assert (match.outcome.points[loser], match.outcome.points[1 - loser]) == (-1, 1)
    assert violations(match)[loser] == 2


def test_poker_has_two_seats_since_with_more_it_may_never_end():
    assert game("Poker-v0").seats.high == 2


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("ConnectFour-v0", ["[" * 32_000]),
        ("ConnectFour-v0", ["[col 6" * 5_000]),
        ("ConnectFour-v0", ["word " * 6_000 + "\n[col 3]"]),
        ("ColonelBlotto-v0", ["[" * 32_000]),
        ("MarketEntryGame-v0", ["{" * 32_000]),
        ("Taboo-v0", ["qqq", "[" * 32_000]),
        ("SimpleNegotiation-v0", ["[Offer:" + " " * 30_000 + "?"]),
        ("SimpleNegotiation-v0", ["[Offer: " + "." * 30_000 + "x]"]),
        ("SimpleNegotiation-v0", ["[Offer:" + (" " * 64 + "x") * 490]),
    ],
    ids=lambda value: value if isinstance(value, str) else value[-1][:10],
)
def test_repetition_does_not_stall_an_environments_pattern(name, moves):
    begin(name)
    start = time.process_time()
    scripted(name, moves)
    assert time.process_time() - start < 0.5


@pytest.mark.parametrize(
    "move", ["[col 6" * 5_000 + "[col 2]", "I think.\n[col 1] or [col 2]\n[col 3]"], ids=len
)
def test_a_bounded_reply_is_the_move_that_textarena_would_read(move):
    told = events(scripted("ConnectFour-v0", [move]), "message")
    assert any("into column 2." in event.data["parts"][0] for event in told)


@pytest.fixture
def resets(monkeypatch):
    calls, reset = [], Environment.reset
    monkeypatch.setattr(Environment, "reset", lambda env: (calls.append(1), reset(env))[1])
    return calls


def test_a_known_error_is_not_undone_by_playing_the_match_again(resets):
    match = scripted("SpiteAndMalice-v0", ["[draw]", "[play]"] * 20 + ["[play]"])
    assert (len(resets), violations(match)) == (1, [21, 0])


def test_a_seat_that_keeps_causing_errors_is_not_asked_again(resets):
    match = scripted("Set-v0", ["[1, 1, 2]", "[\u00b2, 1, 2]"] * ERRORS_OF_A_SEAT)
    assert (match.outcome.points, violations(match)) == ([0], [ERRORS_OF_A_SEAT])
    assert len(resets) == 1 + ERRORS_OF_A_SEAT


@pytest.mark.parametrize("name", ["SettlersOfCatan-v0", "MarketEntryGame-v0", "Poker-v0", "Taboo-v0"])
def test_a_seat_that_textarena_would_ask_for_ever_gets_the_default(name):
    match = begin(name)
    stubborn = 1 if name == "Taboo-v0" else 0  # a guesser
    assert match.play(lambda view: Answer("no]" if view.seat == stubborn else view.request.default)).scored
    assert events(match, "replaced")


def reason_for_no_score(match):
    assert (match.outcome.scored, match.outcome.facts) == (False, {"scored": 0})
    (event,) = events(match, "unscored")
    return event.data["reason"]


def test_a_game_that_does_not_end_is_not_scored():
    assert reason_for_no_score(played("TicTacToe-v0", move_limit=3)) == "the game had not ended after 3 moves"


def test_a_game_in_which_every_seat_is_eliminated_does_not_hang():
    match = begin("MarketEntryGame-v0")
    match.play(lambda _: Answer("no]"))
    assert reason_for_no_score(match) == "TextArena eliminated every seat without ending the game"


def test_a_match_stops_before_its_replay_is_too_large_to_read():
    match = begin("PigDice-v0", max_turns=500)
    match.play(lambda _: Answer("[hold]" + "\U0001f332" * 31_000))
    assert reason_for_no_score(match) == "the game had not ended when its record was full"
    assert sum(map(len, match.frames)) < 32 * 2**20


@pytest.fixture
def tic_tac_toe():
    begin("TicTacToe-v0")
    return loading.load("textarena.envs.TicTacToe.env").TicTacToeEnv


@pytest.mark.parametrize("method", ["reset", "step"])
def test_an_environment_that_raises_counts_against_nobody(monkeypatch, tic_tac_toe, method):
    monkeypatch.setattr(tic_tac_toe, method, lambda *_, **__: [][0])
    match = played("TicTacToe-v0")
    assert (reason_for_no_score(match), violations(match)) == ("TextArena raised IndexError", [0, 0])


def test_an_error_at_one_move_costs_its_seat_and_leaves_no_trace(monkeypatch, tic_tac_toe):
    step = tic_tac_toe.step
    monkeypatch.setattr(tic_tac_toe, "step", lambda env, action: [step(env, action)]["!" in action])
    match = scripted("TicTacToe-v0", ["[0]", "[4]!", "[4]", "[1]", "[5]!", "[5]!"])
    assert (match.outcome.points, violations(match)) == ([1, -1], [0, 3])


@pytest.mark.parametrize("rewards", [None, {0: 1}, {0: "Bad move.", 1: 1}, {0: float("nan"), 1: 1}])
def test_a_reward_that_is_no_number_is_no_score(monkeypatch, tic_tac_toe, rewards):
    def step(env, action):
        env.state.rewards = rewards
        return True, {}

    monkeypatch.setattr(tic_tac_toe, "step", step)
    assert "did not give every seat a number" in reason_for_no_score(played("TicTacToe-v0"))


def test_an_environment_that_rejects_even_the_default_for_ever_is_not_scored(monkeypatch):
    step = Environment.step
    monkeypatch.setattr(Environment, "step", lambda env, move: step(env, "no]"))
    assert "kept rejecting the moves of seat 0" in reason_for_no_score(played("SettlersOfCatan-v0"))


def test_teams_and_roles_are_named():
    taboo, mafia = played("Taboo-v0").outcome, played("SecretMafia-v0").outcome
    assert (taboo.teams, taboo.roles) == (["Team 0"] * 2 + ["Team 1"] * 2, ["Clue Giver", "Guesser"] * 2)
    assert sorted(mafia.roles) == ["Detective", "Doctor", "Mafia", "Mafia", "Villager", "Villager"]
    assert [team == "Mafia" for team in mafia.teams] == [role == "Mafia" for role in mafia.roles]
    assert len(set(zip(mafia.teams, mafia.scores, strict=True))) == 2


def test_the_users_generator_and_output_are_left_alone(capsys):
    before = random.getstate()
    played("NewRecruit-v0")
    played("PigDice-v0")
    assert random.getstate() == before
    assert capsys.readouterr() == ("", "")


def test_threads_do_not_disturb_each_other():
    def frames(number):
        match, answer = begin("PigDice-v0", number), player(number)
        match.play(lambda view: (random.seed(), answer(view))[1])
        return match.frames

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(frames, range(8))) == [played("PigDice-v0", n).frames for n in range(8)]


def test_the_order_of_a_folders_files_does_not_decide_a_match(monkeypatch):
    usual, listdir, scandir = played("TwoDollar-v0").frames, os.listdir, os.scandir

    class Reversed(list):
        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(os, "listdir", lambda folder: listdir(folder)[::-1])
    monkeypatch.setattr(os, "scandir", lambda folder: Reversed(list(scandir(folder))[::-1]))
    assert played("TwoDollar-v0").frames == usual


def test_the_moves_of_one_reply_are_applied_as_written():
    solution = events(begin("Crosswords-v0"), "state")[0].data["solution"]
    cells = [(r, c, x) for r, row in enumerate(solution) for c, x in enumerate(row) if x != "."][:6]
    match = scripted("Crosswords-v0", [" ".join(f"[{r} {c} {x}]" for r, c, x in cells)])
    one_by_one = scripted("Crosswords-v0", [f"[{r} {c} {x}]" for r, c, x in cells])
    assert events(match, "message") == events(one_by_one, "message")
