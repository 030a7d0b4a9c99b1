import json
import re
import shlex

import pytest

from darkforest.cli.app import app
from darkforest.tournaments import run, saved_matches
from support.runs import bot_spec, cli, cli_process, model_spec
from support.server import Server


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    run(bot_spec(rounds=12), folder)
    return folder


@pytest.mark.parametrize("command", [c.name or c.callback.__name__ for c in app.registered_commands])
def test_every_command_has_help_with_an_example(command):
    flags, _, examples = cli(command, "--help").out.partition("Example:")
    assert f"  darkforest {command}" in examples
    assert not re.search(r"<(list|int|str|path)", flags)


@pytest.mark.parametrize("command", ["run", "play", "judge"])
def test_the_flags_for_a_model_are_listed_together(command):
    before, _, after = cli(command, "--help").out.partition("For every model that a flag names:")
    assert "--base-url URL" in after and "--base-url" not in before and "--max-cost-usd" in before


def test_help_imports_nothing_heavy():
    imported = cli_process("--help", PYTHONPROFILEIMPORTTIME="1").err.split()
    assert "typer" in imported
    assert not {"numpy", "aiohttp", "pydantic", "textual"} & set(imported)


@pytest.mark.slow
def test_the_demo_plays_verifies_and_suggests_commands_that_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("demo", "--out", "my demo")
    assert done.code == 0
    assert "Played, judged and verified 120 matches" in done.out
    steps = [
        shlex.split(line, comments=True)[1:] for line in done.out.partition("Try next:\n")[2].splitlines()
    ]
    assert len(steps) >= 4
    assert {cli(*step).code for step in steps if step[0] != "view"} == {0}


def test_the_starter_spec_runs_and_is_never_overwritten(tmp_path):
    assert cli("init", tmp_path / "s.toml").code == 0
    assert cli("init", tmp_path / "s.toml").code == 2
    result = cli("run", tmp_path / "s.toml", "--out", tmp_path / "run", "--json").json
    assert result["matches"] == 40
    assert result.keys() >= {"matches", "decisions", "root", "replay_root"}


def test_flags_give_the_same_run_as_a_spec(tmp_path, out):
    agents = [part for bot in ("hunter", "trader", "random", "adaptive") for part in ("--agent", bot)]
    done = cli(
        "run", "--game", "dark-forest", *agents, "--deals", 1, "--seed", 7, "--out", tmp_path, "--json"
    )
    assert done.json["replay_root"] == cli("verify", out, "--json").json["replay_root"]


def test_a_repeated_flag_makes_a_second_agent_but_a_repeated_name_is_refused(tmp_path):
    start = ["run", "--game", "dark-forest", "--deals", 1, "--option", "rounds=2", "--out", tmp_path]
    assert cli(*start, "--agent", "a=random", "--agent", "a=hunter").code == 2
    assert "random-2" in cli(*start, "--agent", "random", "--agent", "random").out


def test_show_lists_a_line_for_each_match(out):
    lines = [json.loads(line) for line in cli("show", out, "--json").out.splitlines()]
    assert [line["match"] for line in lines] == [0, 1, 2, 3]
    assert lines[0].keys() >= {"match", "seats", "scores", "final_state"}
    assert len(cli("show", out).out.splitlines()) == 4


def test_a_seat_is_shown_its_own_decisions_and_no_secret(out):
    replay = next(saved_matches(out, 1))
    text = cli("show", out, "--match", 1, "--seat", 2).out
    assert text.count("=== Decision") == replay.outcome().decisions[2]
    assert not any(secret in text for secret in ("Seat 0 ordered", "After round", *replay.header.seats))
    data = cli("show", out, "--match", 1, "--seat", 2, "--json").json
    assert all(event["to"] == "all" or 2 in event["to"] for event in data["events"])
    assert "Seat 0 ordered" in cli("show", out, "--match", 1).out


def test_one_match_can_be_cut_out_and_verified_alone(out, tmp_path):
    assert cli("show", out, "--match", 2, "--save", tmp_path / "m.dfr").code == 0
    assert cli("verify", tmp_path / "m.dfr", "--json").json["matches"] == 1
    assert cli("show", tmp_path / "m.dfr", "--json").out == cli("show", out, "--json").out.splitlines(True)[2]


def test_a_report_agrees_with_the_scores(out):
    matches = [json.loads(line) for line in cli("show", out, "--json").out.splitlines()]
    agents = cli("report", out, "--json").json["agents"]
    assert sum(agent["win_share"] for agent in agents) == pytest.approx(1)
    for agent in agents:
        assert agent["mean_score"] == sum(m["scores"][m["seats"].index(agent["name"])] for m in matches) / 4
        assert (agent["attempts"], agent["completed"], agent["cost_usd"]) == (4, 4, 0)


def test_model_text_and_names_stay_text(tmp_path):
    order = {"action": "grow", "say": "\x1b[2J\x9b\u202e[bold]x", "note": "\x1b]0;title\x07"}
    with Server(lambda request: json.dumps(order)) as server:
        run(model_spec(server.url, settings={"name": "[red]m[/oops]"}), tmp_path)
    shown = "".join(
        cli("show", tmp_path, "--match", 0, *more).out for more in ([], ["--seat", 0], ["--seat", 1])
    )
    assert "[bold]x" in shown
    assert not set(shown) & set("\x1b\x9b\u202e\x07")
    assert "[red]m[/oops]" in cli("report", tmp_path).out


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("show RUN --match 99", "darkforest show"),
        ("show RUN --match 0 --seat 9", "from 0 to 3"),
        ("verify RUN/nothing", "no such file"),
        ("report RUN/replays", "no plan.json"),
        ("rules dark-forst", "Did you mean 'dark-forest'?"),
        ("run", "darkforest init"),
        ("run RUN/none.toml --out RUN", "cannot be read"),
        ("run --game dark-forest --agent random --deals 1", "--out"),
        ("run --game dark-forest --agent random --deals 1 --out RUN/plan.json", "is a file"),
    ],
)
def test_bad_usage_exits_2_with_a_remedy(out, arguments, remedy):
    done = cli(*(part.replace("RUN", str(out)) for part in arguments.split()))
    assert (done.code, done.out) == (2, "")
    assert remedy in done.err


def test_rules_lists_and_prints():
    assert "dark-forest@1" in cli("rules").out
    about = cli("rules", "dark-forest", "--json").json
    assert "$" not in about["rulebook"]
    assert len(about["bots"]) == 7
