"""The first screen where room or matches are short."""

import threading

import pytest

from darkforest.engine import InputError
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.scoreboard import Scoreboard
from darkforest.reports.document import Column, Group, TableBlock, label_column
from darkforest.tournaments import run
from darkforest.tui.look import plain
from darkforest.tui.viewer.app import ViewerApp
from darkforest.tui.viewer.sheets import facts_text
from darkforest.tui.viewer.standings import standings_text
from support.judged import add_judge, answers, both
from support.releases import exported
from support.runs import bot_spec, cli
from support.screens import drive, press, screen_text, until
from support.viewing import view


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    run(bot_spec(rounds=1), out := tmp_path_factory.mktemp("small") / "run")
    return out


def first_screen(path):
    return view(path, lambda user: user.press())


def test_long_names_give_way_to_the_four_groups():
    groups = {
        "Rating": "Outcome",
        "violations": "Rule",
        "a-judge-with-a-very-long-name": "Judges",
        "issues": "Unresolved",
    }
    columns = [Column(heading, group=Group(title)) for heading, title in groups.items()]
    cells = ["1-2", "a-model-with-a-very-long-name", "1000 ±120", "3", "0.50 #1", "17"]
    board = Scoreboard(
        [], TableBlock([Column("Rank", label=True), label_column("Agent"), *columns], [cells]), []
    )
    heading, _, row = standings_text(board, 75).plain.splitlines()
    assert heading.endswith("Unresolved")
    assert row.endswith(" 17") and "1000 ±120" in row


def test_a_long_order_leaves_the_cost_in_sight():
    assert facts_text({"Order": "x" * 500, "Cost": "$1"}).plain.startswith("Cost")


def test_direction_marks_are_spelt_out():
    assert plain("\u200e\u200f\u061c").plain == r"\u200e\u200f\u061c"


def test_a_withheld_match_is_not_called_missing(small, tmp_path):
    library = Library(exported(small, tmp_path / "packet.zip", "--withhold", "match:0"))
    with pytest.raises(InputError, match="withheld from"):
        library.find(0)
    assert "withheld" in library.why_empty()


@pytest.mark.slow
def test_a_crowded_match_lists_its_leaders_by_name_and_gets_its_charts(tmp_path):
    agents = ["--agent", "adaptive", "--agent", "hermit"]
    game = ["--game", "dark-forest", "--seats", 8, "--option", "rounds=1"]
    assert cli("run", *game, *agents, "--deals", 1, "--seed", 1, "--out", tmp_path).code == 0
    row = next(line for line in first_screen(tmp_path).splitlines() if "▶" in line)
    assert "hermit" in row and "+6 more" in row
    assert "Energy by round" in view(tmp_path, lambda user: user.press("G"), (160, 50), match=0)


@pytest.mark.slow
def test_an_origin_is_shown_whole_beside_the_runs_name(small, tmp_path):
    assert cli("readjudicate", small, "--option", "rounds=9", "--out", tmp_path / "again").code == 0
    text = " ".join(first_screen(tmp_path / "again").split())
    assert "again · dark-forest@2" in text
    assert Library(tmp_path / "again").origin() in text
    assert "No match was completed." in text
    assert "±" not in first_screen(small)


@pytest.mark.slow
def test_an_origin_does_not_hide_that_judges_differ(tmp_path):
    out = answers(tmp_path, 1)
    for name, winner in (("one", 0), ("other", 1)):
        add_judge(out, name, lambda item, winner=winner: both(winner))
    assert "≠" in next(line for line in first_screen(out).splitlines() if "▶" in line)


@pytest.mark.slow
def test_matches_open_while_the_standings_are_computed(small, monkeypatch):
    library, go = Library(small), threading.Event()
    standings = library.standings

    def slowly(tick):
        tick("1 of 3 matches read")
        go.wait(30)
        return standings(tick)

    async def script(pilot):
        await until(pilot, lambda: "Computing: 1 of 3 matches read" in screen_text(pilot.app))
        await press(pilot, "down", "enter")
        assert "Match 1" in screen_text(pilot.app)
        await press(pilot, "escape")
        go.set()
        await until(pilot, lambda: "Rank" in screen_text(pilot.app))

    monkeypatch.setattr(library, "standings", slowly)
    drive(ViewerApp(library), script)
