"""The policy search plays the engine's game, repeats itself, and finds what it should."""

import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from darkforest.agents.bots.policies.mixture import read_population
from darkforest.agents.bots.policies.settings import ForestSettings
from darkforest.engine import Answer, Match

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
# Last, so that no script there hides an installed package of its name.
sys.path.append(str(BENCHMARKS))

from search import contact_exploits, forest_held_out  # noqa: E402
from search.arena import ARENAS, CONTACT, FOREST, Draws, Field, placing, win  # noqa: E402
from search.light import play_light  # noqa: E402
from search.measuring import Pairing, Result, play, verdict  # noqa: E402
from search.responses import best_response, mutate, random_policy  # noqa: E402
from search.weighing import Sample  # noqa: E402

HELD_OUT = {FOREST.game.name: forest_held_out.HELD_OUT, CONTACT.game.name: contact_exploits.HELD_OUT}


def script(name, *arguments):
    command = [sys.executable, BENCHMARKS / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ARENAS)
def test_the_light_table_gives_the_engines_outcome_under_the_same_draws(name):
    arena, draws = ARENAS[name], Draws("same")
    bots = [*arena.bots.values(), *arena.exploits.values(), *HELD_OUT[name].values()]
    for bot in bots:
        entrants = [bot, draws.pick(bots), *(random_policy(arena.settings, draws) for _ in range(2))]
        chance, *own = (draws.chance() for _ in range(5))
        light = play_light(arena.game, list(map(arena.seat, entrants, own)), chance)
        seated = list(map(arena.seat, entrants, own))
        match = Match(arena.game, arena.game.header(bytes(32), ["bot"] * 4), chance)
        real = match.play(lambda view, seated=seated: Answer(seated[view.seat].act(view)))
        assert not real.failures
        assert (light.scores, light.conduct) == (real.scores, real.conduct)


def test_light_draws_of_two_names_are_uniform_and_independent():
    draws = Draws("uniform")
    chances = [draws.chance() for _ in range(4800)]
    pairs = Counter((c.below(4, "grow", 1, 0), c.sample(range(4), 2, "grow", 1, 1)[1]) for c in chances)
    assert len(pairs) == 16
    assert sum((count - 300) ** 2 / 300 for count in pairs.values()) < 37.7  # chi-squared, 15 d.f., p = 0.001


def test_tied_wins_are_split_and_a_tie_counts_half_in_placing():
    scores = [9, 9, 5, 1]
    assert [win(scores, seat) for seat in range(4)] == [0.5, 0.5, 0, 0]
    assert [placing(scores, seat) for seat in range(4)] == pytest.approx([5 / 6, 5 / 6, 1 / 3, 0])


def test_the_veterans_policies_and_their_mutants_keep_to_the_limits():
    draws = Draws("limits")
    for _, policy in read_population(FOREST.file, ForestSettings):
        for each in (policy, mutate(policy, draws, FOREST.limits)):
            assert all(getattr(each, name) in values for name, values in FOREST.limits.items())


def test_weighing_moves_the_weight_to_the_better_policy_unless_a_bonus_outweighs_it():
    policies, sample = (
        [ForestSettings(arm_from=1), ForestSettings()],
        Sample(),
    )  # nobody strikes, so arming is waste
    sample.add(Field(FOREST, [], 0.5), policies, {0: 1, 1: 1}, Draws("weigh"), 80)
    assert sample.settle({0: 900, 1: 100}, [0, 0])[1] > 0.9
    assert sample.settle({0: 100, 1: 900}, [1, 0])[0] > 0.9


def test_a_missed_target_gives_exit_code_1(capsys):
    targets = runpy.run_path(str(BENCHMARKS / "veteran.py"))["targets"]
    fair, strong = {"a": Result(28, 50, 100)}, {"a": Result(40.1, 50, 100)}
    assert verdict(targets(fair, fair, fair)) == 0
    assert verdict(targets(fair, fair, strong)) == 1
    assert capsys.readouterr().out.count("MISSED") == 1


@pytest.mark.parametrize(("strongest", "met"), [(["bluffer"], False), (["bluffer", "sceptic"], True)])
def test_the_balance_check_fails_if_one_character_beats_all_the_others(strongest, met):
    script = runpy.run_path(str(BENCHMARKS / "first_contact.py"))
    winners = [script["CONTACT"].bots[name] for name in strongest]
    meter = SimpleNamespace(
        size=lambda _: 8,
        outcomes=lambda seatings: [
            SimpleNamespace(scores=[bot in winners for bot in each]) for each in seatings
        ],
    )
    assert script["two_against_two"](meter) == {"no character beats all the others": met}


@pytest.mark.slow
def test_the_search_finds_an_exploit_of_adaptive():
    adaptive = FOREST.bots["adaptive"]
    policy = best_response(Field(FOREST, [(1, adaptive)], 1), [], Draws("exploit"), 2500)
    wins = 0
    for deal in range(60):
        entrants = [policy if seat == deal % 4 else adaptive for seat in range(4)]
        wins += win(play(Pairing(FOREST.game.name, bytes([deal]) * 32, entrants)).scores, deal % 4)
    assert wins > 0.7 * 60


@pytest.mark.slow
def test_the_same_seed_gives_the_same_population(tmp_path):
    for name, seed in (("one", "a"), ("again", "a"), ("other", "b")):
        flags = "--seed", seed, "--iterations", "1", "--matches", "500"
        assert script("policy_search.py", "dark-forest", tmp_path / name, *flags).returncode == 0
    one, again, other = (
        read_population(tmp_path / name, ForestSettings) for name in ("one", "again", "other")
    )
    assert one == again != other
    assert sum(weight for weight, _ in one) == pytest.approx(1000, abs=100)
