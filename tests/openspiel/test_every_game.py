"""Every listed game plays, agrees with the library, and verifies in another process."""

import math
from collections import Counter

import pytest

import darkforest
from darkforest.agents.bots import bots_of
from darkforest.engine import Answer, Chance, Match, Table
from darkforest.engine.chance import derive
from darkforest.engine.events import read_event
from darkforest.engine.hostile import Hostile
from darkforest.engine.table import Log
from darkforest.games import find_game
from darkforest.games.openspiel import names, play
from darkforest.games.openspiel.library import load_game
from darkforest.games.openspiel.listing import entry
from darkforest.games.openspiel.presentation import Presentation
from darkforest.replays import encode_match
from darkforest.tournaments.conformance.process import run_checks
from darkforest.tournaments.conformance.trials import Trial
from support.runs import cli_process

# One of each kind: perfect information, simultaneous, hidden, seeded, fractional and alone.
QUICK = ["pig", "oshi_zumo", "euchre", "tarok", "skat", "catch"]
GAMES = [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in names()]


def begun(name, number, seats=None):
    game, seed = find_game(f"openspiel:{name}"), derive(bytes(32), name, number)
    header = game.header(seed, ["hostile"] * (seats or game.seats.default))._replace(match=number)
    return Match(game, header), Hostile(Chance(derive(seed, "answers")), faults=10)


def stored(match):
    return encode_match(match.header, match.frames)


def check_interleaved(games, file):
    matches = [begun(name, number) for name in games for number in (0, 1)]
    while live := [(match, player) for match, player in matches if match.outcome is None]:
        for match, player in live:
            match.submit([player.answer(decision.view) for decision in match.pending])
    file.write_bytes(b"".join(stored(match) for match, _ in matches))
    done = cli_process("verify", file, "--json", PYTHONHASHSEED="77")
    assert (done.json["status"], done.json["matches"]) == ("verified", 2 * len(games)), done.out


def test_interleaved_matches_verify_in_another_process(tmp_path):
    check_interleaved(QUICK, tmp_path / "some.dfr")


@pytest.mark.slow
def test_interleaved_matches_of_every_game_verify_in_another_process(tmp_path):
    assert len(names()) >= 100
    check_interleaved(names(), tmp_path / "all.dfr")


@pytest.mark.parametrize("name", GAMES)
def test_the_scores_are_the_librarys_returns_at_every_size_of_table(name, monkeypatch):
    states = []

    class Watched:
        def __init__(self, game):
            self._game = game

        def __getattr__(self, attribute):
            return getattr(self._game, attribute)

        def new_initial_state(self):
            states.append(self._game.new_initial_state())
            return states[-1]

    monkeypatch.setattr(play, "load_game", lambda *settings: Watched(load_game(*settings)))
    for seats in range(entry(name).seats.low, entry(name).seats.high + 1):
        match, player = begun(name, 0, seats)
        outcome = match.play(player.answer)
        assert states[-1].is_terminal() and sum(outcome.decisions) > 0
        assert outcome.points == pytest.approx(states[-1].returns(), abs=6e-7)


@pytest.mark.slow
@pytest.mark.parametrize("name", names())
def test_each_game_has_the_status_that_rules_gives_it(name):
    game = find_game(f"openspiel:{name}")
    trial = Trial(
        game, game.seats.default, matches=30 if game.secrets and entry(name).hidden and game.rulebook else 1
    )
    results = {each["name"]: each for each in run_checks(trial)}
    leaks = results.pop("leaks")
    assert [each for each in results.values() if each["status"] != "passed"] == []
    assert leaks["status"] == ("passed" if darkforest.game_rules(game.id).leak_tested else "not tested"), (
        leaks
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in names() if len(bots_of(find_game(f"openspiel:{name}"))) > 1]
)
def test_the_search_orders_the_move_that_it_chose(name):
    match, _ = begun(name, 0)
    bots = [bots_of(find_game(match.header.game))["mcts-10"](Chance(bytes(32))) for _ in range(2)]
    for _ in range(8):
        if match.outcome is None:
            view = match.pending[0].view
            state = bots[view.seat]._follow(view)
            assert state.current_player() == view.seat
            place = len(state.legal_actions()) // 2
            match.submit([Answer(view.request.legal.values[place])])
            moves = [event for event in map(read_event, match.frames) if event.kind == "move"]
            assert moves[-1].data["action"] == state.legal_actions()[place]


def test_unequal_chances_are_drawn_at_the_librarys_odds():
    state = load_game(entry("2048"), find_game("openspiel:2048").defaults, 1).new_initial_state()
    odds, draws = dict(state.chance_outcomes()), 7200
    assert len(set(odds.values())) == 2
    shown = Presentation(Table(2, {}, Chance(bytes(32)), Log(2), {}), hides=False)
    drawn = Counter(shown.draw(state, number) for number in range(draws))
    assert all(
        abs(drawn[action] - draws * chance) < 4 * math.sqrt(draws * chance) for action, chance in odds.items()
    )


def test_a_game_that_draws_for_itself_follows_the_matchs_seed():
    first, again, other = (begun("negotiation", number)[0].frames for number in (0, 0, 1))
    assert first == again != other
