import shutil

import pandas as pd
import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports import medal_table, report
from darkforest.tournaments import run
from support.runs import GROW, bot_spec, cli, model_spec
from support.server import Server


def kuhn(deals, *bots, seed=3):
    agents = [
        {"name": name, "bot": bot} for name, bot in bots or (("nash", "equilibrium"), ("random", "random"))
    ]
    return {"game": "kuhn-poker", "deals": deals, "seed": seed, "agents": agents}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    run(bot_spec(deals=20, rounds=12, composite={"win_share": 2, "violations": -0.5}), folder / "forest")
    run(kuhn(1500), folder / "kuhn")
    return folder


def test_the_main_table_keeps_four_groups_apart(runs):
    titles = next(line for line in cli("report", runs / "forest").out.splitlines() if "│" in line).split("│")
    assert [title.strip() for title in titles[1:]] == ["Outcome", "Rule", "Judges", "Unresolved"]


def test_ratings_have_intervals_from_deals_and_a_head_to_head(runs):
    found = report(runs / "forest")
    assert (found.deals, found.headline, found.agents[0].name) == (20, "rating", "adaptive")
    assert sum(agent.rating for agent in found.agents) == pytest.approx(4000)
    assert all(a.low < a.rating < a.high and a.best_rank <= a.rank <= a.worst_rank for a in found.agents)
    assert {pair.wins + pair.ties + pair.losses for pair in found.head_to_head} == {80}


def test_no_result_depends_on_the_order_of_the_matches(runs, monkeypatch):
    forward, matches = report(runs / "forest"), list(SavedRun(runs / "forest").matches())
    for reader in ("matches", "endings"):
        monkeypatch.setattr(SavedRun, reader, lambda self: reversed(matches))
    assert report(runs / "forest") == forward


def test_poker_leads_with_the_mean_score_and_gives_exact_skill(runs):
    nash, random = report(runs / "kuhn").agents
    assert (nash.name, nash.score_low > 0, random.best_rank) == ("nash", True, 2)
    assert nash.skill.exploitability < 0.05
    assert random.skill.exploitability == pytest.approx(0.458, abs=0.06)
    text = cli("report", runs / "kuhn").out
    assert all(part in text for part in ("Ranked by score", "12 of 12", "never seen"))


def test_equal_agents_are_too_close_to_call(tmp_path):
    run(kuhn(50, ("a", "random"), ("b", "random")), tmp_path)
    assert {(agent.best_rank, agent.worst_rank) for agent in report(tmp_path).agents} == {(1, 2)}
    text = cli("report", tmp_path).out
    assert "Too close to call" in text
    assert "more deals would separate the top two" in text


@pytest.mark.slow
def test_a_composite_exists_only_if_declared_and_shows_its_working(runs):
    assert "omposite" not in cli("report", runs / "kuhn").out
    assert "2 x win_share - 0.5 x violations" in cli("report", runs / "forest").out
    agent = report(runs / "forest").agents[0]
    assert (agent.composite.value, agent.composite.inputs["violations"]) == (2 * agent.win_share, 0)


def test_an_unknown_input_makes_the_composite_unknown(tmp_path):
    with Server(lambda request: GROW) as server:
        run(model_spec(server.url, composite={"mean_score": 1, "cost_per_completion": -1}), tmp_path)
    agents = {agent.name: agent for agent in report(tmp_path).agents}
    assert (agents["m"].composite.value, agents["m"].unresolved) == (None, {"unknown_costs": 6})
    assert agents["hermit"].composite.value == agents["hermit"].mean_score


def test_csv_and_json_load_straight_into_pandas(tmp_path):
    run(kuhn(10, ("=cmd()", "random"), ("Zoë", "random")), tmp_path / "run")
    done = cli("report", tmp_path / "run", "--json", "--csv", tmp_path / "r.csv")
    table, same = pd.read_csv(tmp_path / "r.csv"), pd.json_normalize(done.json["agents"])
    assert set(table["name"]) == {"'=cmd()", "Zoë"}
    for column in ("mean_score", "rating", "tokens.input", "skill.exploitability"):
        assert list(table[column]) == pytest.approx(list(same[column]))
    assert list(table["failures.illegal"]) == [0, 0]


@pytest.mark.slow
def test_several_runs_are_pooled_by_game_into_a_medal_table(runs, tmp_path):
    run(kuhn(500, seed=4), tmp_path)
    table = medal_table([runs / "forest", runs / "kuhn", tmp_path])
    assert [(each.game, each.deals) for each in table.games] == [
        ("dark-forest@2", 20),
        ("kuhn-poker@1", 2000),
    ]
    medals = {m.name: (m.games, m.gold, m.silver, m.bronze) for m in table.medals}
    assert medals["nash"] == medals["adaptive"] == (1, 1, 0, 0)
    assert medals["random"][:3] == (2, 0, 1)
    assert "Medals over 2 games" in cli("report", runs / "forest", runs / "kuhn").out


def test_the_same_play_is_not_counted_twice(runs, tmp_path):
    done = cli("report", runs / "forest", shutil.copytree(runs / "forest", tmp_path / "copy"))
    assert (done.code, "the same play" in done.err) == (2, True)


def test_runs_with_different_fields_are_not_ranked_by_mean_score(runs, tmp_path):
    run(kuhn(20, ("nash", "equilibrium"), ("other", "equilibrium")), tmp_path)
    (pooled,) = medal_table([runs / "kuhn", tmp_path]).games
    assert (pooled.headline, "different opponents" in pooled.warnings[0]) == ("rating", True)


def test_changed_options_are_named_and_an_export_overwrites_no_part_of_a_run(tmp_path):
    run(bot_spec(), tmp_path)
    assert "dark-forest@2 (rounds = 3)" in cli("report", tmp_path).out
    assert cli("report", tmp_path, "--csv", tmp_path / "plan.json").code == 2
