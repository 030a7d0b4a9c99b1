"""A plug-in keeps working when its name, or a new version of the game that it judges, is built in later."""

import pytest

import darkforest
from darkforest.agents.bots import bots_of, default_reference, find_bot
from darkforest.games import all_games, find_game
from darkforest.games.plugins import LATER_NAMES
from darkforest.judges.builtin import BUILT_IN
from darkforest.rules import game_names
from support.plugin import plugin
from support.runs import bot_spec

SOURCE = """
from darkforest.agents import Bot
from darkforest.engine import Choice, Game, Outcome, Request
from darkforest.judges import Judge, Verdict


def play(table):
    yield Request(0, Choice(("howl",)), "howl")
    return Outcome([1, 0])


class Idle(Bot):
    def act(self, view):
        return view.request.default


class Steady(Judge):
    measures = "Nothing."
    games = ("dark-forest@1",)

    def score(self, item):
        return Verdict(score=3)


WOLF = Game("werewolf", 1, play, "Howl.")
"""
WOLVES = {"game": "werewolf", "deals": 1, "agents": [{"bot": "honest"}]}


def test_every_name_that_the_first_release_left_free_is_listed():
    games = {"allocation", "dark-forest", "exam", "kuhn-poker", "leduc-poker", "liars-dice", "peer-review"}
    judges = {"cooperation", "secrecy", "placing", "discipline", "length", "novelty"}
    bots = {"random", "hermit", "hunter", "trader", "deterrent", "adaptive"}
    assert {group: set(names) for group, names in LATER_NAMES.items()} == {
        "darkforest.games": set(game_names()) - games,
        "darkforest.judges": BUILT_IN.keys() - judges,
        "darkforest.bots": {
            f"dark-forest.{name}" for name in bots_of(find_game("dark-forest")).keys() - bots
        },
    }


def test_a_plugged_in_game_keeps_its_name_and_its_run_is_never_called_corrupt(tmp_path):
    with plugin(tmp_path, SOURCE, games={"werewolf": "WOLF"}, bots={"werewolf.honest": "Idle"}):
        assert [game.rulebook for game in all_games() if game.name == "werewolf"] == ["Howl."]
        assert default_reference("werewolf") is None
        assert darkforest.run(WOLVES, tmp_path / "run").decisions == 2
        assert darkforest.verify(tmp_path / "run").status == "verified"
    found = darkforest.verify(tmp_path / "run")
    assert found.status == "incomplete" and "A plug-in may have that name too" in found.problems[0]


@pytest.mark.parametrize("name", ["consistency", "steady"])
def test_a_plugged_in_judge_of_version_1_and_a_bot_still_serve_an_unchanged_spec(tmp_path, name):
    with plugin(tmp_path, SOURCE, judges={name: "Steady"}, bots={"dark-forest.veteran": "Idle"}):
        assert find_bot(find_game("dark-forest"), "veteran").__name__ == "Idle"
        darkforest.run(bot_spec(judges=[{"program": name}]), tmp_path / "run")
    assert darkforest.report(tmp_path / "run").agents[0].assessments[name].value == 3
    assert darkforest.verify(tmp_path / "run").status == "verified"
