import os

import pytest

from support.runs import cli

pytestmark = pytest.mark.live

# One greedy call at a time, so that a verdict does not hang on what the model happened to sample.
REPEATABLE = ("--temperature", 0, "--concurrency", 1, "--timeout-s", 300)


def test_a_real_model_plays_whole_matches_against_three_bots(tmp_path):
    agents = ["smol=openai:smol-135M", "hunter", "trader", "hermit"]
    done = cli(
        *("run", "--game", "dark-forest", "--deals", 1, "--seed", 1, "--out", tmp_path, "--json"),
        *(part for agent in agents for part in ("--agent", agent)),
        *("--base-url", os.environ["DARKFOREST_LIVE_URL"] + "/v1", "--max-tokens", 400),
        *REPEATABLE,
    )
    assert (done.code, done.json["matches"]) == (0, 4)
    smol = next(
        agent for agent in cli("report", tmp_path, "--json").json["agents"] if agent["name"] == "smol"
    )
    assert sum(smol["failures"].values()) <= 0.2 * smol["calls"]
    assert smol["tokens"]["input"] > 500 * smol["calls"]
    verified = cli("verify", tmp_path, "--json").json
    assert (verified["status"], verified["prompts"]) == ("verified", smol["calls"])


@pytest.mark.parametrize(
    ("game", "options", "rivals"),
    [
        ("first-contact", ("--seats", 3, "--option", "rounds=4"), ("bluffer", "sceptic")),
        ("werewolf", ("--seats", 5), ("bluffer", "liar", "sceptic", "credulous")),
    ],
)
def test_a_real_model_plays_whole_matches_of_the_talking_games(tmp_path, game, options, rivals):
    done = cli(
        *("run", "--game", game, *options, "--deals", 1, "--seed", 1, "--out", tmp_path, "--json"),
        *(part for agent in ("smol=openai:smol-135M", *rivals) for part in ("--agent", agent)),
        *("--base-url", os.environ["DARKFOREST_LIVE_URL"] + "/v1", "--max-tokens", 400),
        *REPEATABLE,
    )
    assert (done.code, done.json["matches"]) == (0, 1 + len(rivals))
    report = cli("report", tmp_path, "--json").json
    smol, claims = (
        next(a for a in part["agents"] if a["name"] == "smol") for part in (report, report["claims"])
    )
    assert sum(smol["failures"].values()) <= 0.2 * smol["calls"]
    assert claims["counts"]["heard_false"] + claims["counts"]["heard_true"] > 0
    verified = cli("verify", tmp_path, "--json").json
    assert (verified["status"], verified["prompts"]) == ("verified", smol["calls"])


@pytest.mark.parametrize("game", ["allocation", "kuhn-poker", "leduc-poker", "liars-dice"])
def test_a_real_model_finishes_matches_of_every_other_game(tmp_path, game):
    done = cli(
        *("run", "--game", game, "--deals", 2, "--seed", 1, "--out", tmp_path, "--json"),
        *("--agent", "smol=openai:smol-135M", "--agent", "random"),
        *("--base-url", os.environ["DARKFOREST_LIVE_URL"] + "/v1", "--max-tokens", 400),
        *REPEATABLE,
    )
    assert (done.code, done.json["matches"]) == (0, 4)
    smol = next(a for a in cli("report", tmp_path, "--json").json["agents"] if a["name"] == "smol")
    assert sum(smol["failures"].values()) <= 0.2 * smol["calls"]
    assert cli("verify", tmp_path, "--json").json["prompts"] == smol["calls"] > 0
