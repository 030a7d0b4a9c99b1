from collections import Counter

import pytest

import darkforest
from darkforest import InputError
from darkforest.records.saved import SavedRun
from darkforest.records.spec import load_spec
from growth.specs import REFERENCES, duel, gauntlet, scores_by_deal
from support.runs import bot_spec, cli, model, varied_order, write_spec
from support.server import Server


def figures(out, name):
    agent = next(each for each in darkforest.report(out).agents if each.name == name)
    return [
        getattr(agent, key)
        for key in ("placing", "placing_low", "placing_high", "mean_score", "score_low", "rating")
    ]


def test_another_contestant_changes_nothing_for_this_one(tmp_path):
    many = [*REFERENCES, {"bot": "deterrent", "reference": True}]
    darkforest.run(gauntlet("random", deals=8, references=many), tmp_path / "alone")
    darkforest.run(gauntlet("adaptive", "random", deals=8, references=many[::-1]), tmp_path / "both")
    assert scores_by_deal(tmp_path / "alone", "random") == scores_by_deal(tmp_path / "both", "random")
    assert figures(tmp_path / "alone", "random") == pytest.approx(figures(tmp_path / "both", "random"))
    assert None not in figures(tmp_path / "both", "random")[:5]
    seated = [replay.header.seats for replay in SavedRun(tmp_path / "both").matches()]
    assert all(len({"adaptive", "random"} & set(seats)) == 1 and len(set(seats)) == 4 for seats in seated)
    assert set(Counter(name for seats in seated for name in seats).values()) == {32, 48}
    assert darkforest.verify(tmp_path / "both").status == "verified"


def test_the_placing_is_the_share_of_rivals_outscored_and_references_are_not_ranked(tmp_path):
    darkforest.run(gauntlet("adaptive", "random"), tmp_path)
    found = darkforest.report(tmp_path)
    shares = [
        sum((scores[seats.index("random")] > s) + (scores[seats.index("random")] == s) / 2 for s in scores)
        - 0.5
        for _, seats, scores in scores_by_deal(tmp_path, "random")
    ]
    assert figures(tmp_path, "random")[0] == pytest.approx(100 * sum(shares) / 3 / 12)
    assert (found.headline, found.references, found.warnings) == (
        "placing",
        ["hermit", "hunter", "trader"],
        [],
    )
    assert [(a.rank, a.flags, a.completed) for a in found.agents[2:]] == [(None, ["reference"], 24)] * 3
    assert "Placing" in cli("report", tmp_path, "--html", tmp_path.parent / "gauntlet.html").out


def test_a_game_of_margins_ranks_a_gauntlet_by_score(tmp_path):
    spec = duel(8, schedule="gauntlet")
    spec["agents"][0]["reference"] = True
    darkforest.run(spec, tmp_path)
    assert darkforest.report(tmp_path).headline == "score"


def test_gauntlets_of_different_months_make_one_table(tmp_path):
    for name in ("adaptive", "random"):
        darkforest.run(gauntlet(name, deals=6), tmp_path / name)
    (pooled,) = darkforest.medal_table([tmp_path / "adaptive", tmp_path / "random"]).games
    assert (pooled.headline, pooled.warnings) == ("placing", [])
    assert {a.name: a.placing for a in pooled.agents[:2]} == {
        name: figures(tmp_path / name, name)[0] for name in ("adaptive", "random")
    }


def test_a_gauntlet_can_be_rerun_and_readjudicated(tmp_path):
    darkforest.run(gauntlet("adaptive", "random", deals=1), tmp_path / "run")
    darkforest.rerun(tmp_path / "run", 5, tmp_path / "again")
    (again,) = SavedRun(tmp_path / "again").matches()
    assert again.frames == list(SavedRun(tmp_path / "run").matches())[5].frames
    darkforest.readjudicate(tmp_path / "run", tmp_path / "other", options={"rounds": 2})
    assert [darkforest.verify(tmp_path / name).status for name in ("again", "other")] == ["verified"] * 2


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        (gauntlet("random", references=REFERENCES[:1]), "(hunter)"),
        (gauntlet({"name": "twin", "bot": "hunter"}), "(hunter, twin)"),
        (bot_spec("hunter", "trader"), "(hunter, trader)"),
        (bot_spec("hunter", "trader", {"name": "twin", "bot": "hunter"}), "(hunter, twin)"),
        (gauntlet("random", {"name": "twin", "bot": "random"}), None),
        (bot_spec("hunter"), None),
        (bot_spec(), None),
    ],
)
def test_copies_of_one_agent_among_others_are_warned_of(tmp_path, spec, named):
    darkforest.run(spec | {"deals": 1}, tmp_path)
    for warnings in (darkforest.report(tmp_path).warnings, darkforest.estimate(spec).warnings):
        assert [named in each for each in warnings] == ([True] if named else [])


def test_the_warning_of_copies_comes_before_the_first_paid_call(tmp_path, caplog):
    with Server(lambda request: seen.append(caplog.text) or varied_order(request)) as server:
        seen = []
        darkforest.run(gauntlet(model(server.url), deals=1, rounds=1, references=REFERENCES[:1]), tmp_path)
    assert "Copies of one agent" in seen[0]


@pytest.mark.parametrize(
    ("game", "reference"), [("dark-forest", "veteran"), ("first-contact", "veteran"), ("werewolf", "bluffer")]
)
def test_a_gauntlet_without_references_meets_the_games_own_without_a_warning(game, reference):
    spec = {"game": game, "schedule": "gauntlet", "deals": 1, "agents": [{"bot": "random"}]}
    assert (load_spec(spec).references, load_spec(spec).contestants) == ([reference], ["random"])
    estimate = darkforest.estimate(spec)
    assert (estimate.references, estimate.warnings) == ([reference], [])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            gauntlet("random", references=[], game="kuhn-poker", options={}),
            "schedule: a gauntlet needs agents for the contestants",
        ),
        (
            gauntlet("veteran", references=[]),
            "agents[1]: 'veteran' is the name of dark-forest's default reference",
        ),
        (gauntlet(), "agents: all are references"),
        (gauntlet("random", schedule="rotation"), 'agents[1].reference: goes with schedule = "gauntlet"'),
        (gauntlet("random", schedule="swiss"), "schedule: must be 'rotation' or 'gauntlet'"),
        (gauntlet({"bot": "random", "reference": "yes"}), "agents[4].reference: must be true or false"),
        (gauntlet("random") | {"references": ["random"]}, "references: unknown key"),
        (gauntlet("random", stopping={}), "compares 2 to 100 contestants, and this spec has 1"),
        (gauntlet("random", "adaptive", stopping={"goal": "worst"}), "stopping.goal: must be 'best' or"),
        (gauntlet("random", "adaptive", stopping={"confidence": 95}), "confidence: must be less than 1"),
        (gauntlet("random", "adaptive", stopping={"confidense": 0.9}), "Did you mean 'confidence'"),
        (gauntlet("random", "adaptive", stopping={"score_range": [0, 9]}), "on the rivals outscored"),
        (bot_spec(stopping={}), 'Set schedule = "gauntlet"'),
        (duel(5, "random", "fair", game="allocation", stopping={}), "Add score_range"),
        (duel(5, stopping={"score_range": [2, 2]}), "must be the lowest and the highest score"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_its_line(tmp_path, spec, message):
    with pytest.raises(InputError) as refused:
        load_spec(write_spec(tmp_path / "spec.toml", spec))
    assert message in str(refused.value) and "spec.toml, line" in str(refused.value)


def test_judges_and_compare_rank_only_the_contestants_as_the_report_does(tmp_path):
    darkforest.run(gauntlet("adaptive", "random", deals=2, rounds=2), tmp_path)
    darkforest.judge(tmp_path, ["placing", {"program": "placing", "mode": "pair"}])
    report, found = darkforest.report(tmp_path), darkforest.compare(tmp_path, resamples=20)
    placings = {agent.name: agent.placing for agent in report.agents if agent.placing is not None}
    assert sorted(placings) == ["adaptive", "random"]
    for ranking in (found.outcome, *(judge.ranking for judge in found.judges)):
        assert {each.name: each.rating for each in ranking.agents} == pytest.approx(placings, abs=0.01)
    assert {agent.name for agent in report.agents if agent.assessments} == placings.keys()
