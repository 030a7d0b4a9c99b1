"""What a newcomer will cost: by a trial, by a dry run, and against a budget that is partly spent."""

import pytest

import darkforest
from growth.specs import by_skill, calls_by_model, gauntlet, skill_exam, skilled
from support.exams import exam_spec, questions
from support.runs import GROW, cli, records, snapshot, write_spec
from support.server import Server

PRICE = {"input": 1.0, "output": 10.0}


def test_a_trial_of_an_extension_asks_and_prices_the_newcomer_alone(tmp_path):
    out = tmp_path / "run"
    with Server(lambda request: GROW) as server:
        old, new = skilled(server.url, "old", "new", price=PRICE)
        darkforest.run(gauntlet(old, deals=1), out)
        before, asked = snapshot(out), server.count
        larger = write_spec(tmp_path / "s.toml", gauntlet(old, new, deals=1))
        tried = cli("run", larger, "--out", out, "--extend", "--trial", "--json").json
        assert calls_by_model(server, asked) == {"new": tried["trial_calls"]} and snapshot(out) == before
        asked = server.count
        darkforest.run(larger, out, extend=True)
    assert [(agent["name"], agent["ok"]) for agent in tried["agents"]] == [("new", True)]
    assert tried["matches"] == 4 and tried["calls"] == pytest.approx(server.count - asked, rel=0.25)
    assert "those of new alone" in tried["warnings"][0]
    refused = cli("run", larger, "--out", out, "--extend", "--trial")
    assert refused.code == 2 and "nobody new to try" in refused.err


def test_a_dry_run_with_a_stopping_rule_gives_the_newcomers_own_cost(tmp_path):
    tasks, rule = questions(tmp_path, 20), {"goal": "best"}
    with Server(by_skill) as server:
        agents = skilled(server.url, "s90", "s10", "s50", price=PRICE)
        darkforest.run(exam_spec(tasks, *agents[:2], seed=7, stopping=rule), tmp_path / "run")
    found = darkforest.estimate(
        exam_spec(tasks, *agents, seed=7, stopping=rule), tmp_path / "run", extend=True
    )
    assert any(f"${found.agents[2].cost_usd:.4f} is for s50." in each for each in found.warnings)


def test_a_budget_below_what_is_spent_is_not_called_reached(tmp_path):
    tasks, out = questions(tmp_path, 4), tmp_path / "run"
    with Server(by_skill) as server:
        flags = ["--game", "exam", "--option", f"tasks={tasks}", "--base-url", server.url, "--out", out]
        flags += ["--price", "1000,2000", "--max-tokens", 10, "--agent", "openai:s90"]
        assert cli("run", *flags, "--max-cost-usd", 100).code == 0
        stopped = cli("run", *flags, "--agent", "openai:s50", "--extend", "--max-cost-usd", 0.001)
    used = [record["usage"] for record in records(out, "reply")]
    spent = sum(each["input"] / 1000 + each["output"] / 500 for each in used)
    assert stopped.code == 3 and f"is below the ${spent:.4f} that is already spent" in stopped.err


@pytest.mark.parametrize("price", ["1", "1,2,3", "$1,$2", "-1,2", "nan,1"])
def test_a_price_that_is_not_two_amounts_is_refused(price):
    flags = ["--game", "kuhn-poker", "--agent", "openai:m", "--agent", "random", "--deals", 1, "--dry-run"]
    done = cli("run", *flags, f"--price={price}")
    assert done.code == 2 and "price" in done.err


def test_a_dry_run_lists_like_settings_once(tmp_path):
    spec = skill_exam("http://127.0.0.1:9/v1", questions(tmp_path, 4), "s10", "s20", "s30")
    spec["agents"][1]["temperature"] = 0.5
    shown = cli("run", write_spec(tmp_path / "s.toml", spec), "--dry-run").out
    assert shown.count("Every call sends") == 2 and "openai:s10, openai:s30" in shown
