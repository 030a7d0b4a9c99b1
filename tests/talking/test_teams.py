"""Team-mates are never compared, in any figure. In `tug`, seat 0 always scores more than its mate."""

from unittest import mock

import pytest

import darkforest
from darkforest.engine import Answer, Choice, Outcome, Request
from darkforest.records.saved import SavedRun
from darkforest.records.stopping.measures import DealScores
from darkforest.reports.across.wins import wins_in
from darkforest.tournaments.conformance import checks
from darkforest.tournaments.conformance.trials import Fault
from support.runs import cli
from support.toys import start, toy
from talking.games import spec


@pytest.fixture
def tug(plugged, tmp_path):
    """Strong wins alone against the two others, and wins with either of them."""
    darkforest.run(
        spec("tug", "weak", "fair", "strong", deals=6, judges=[{"program": "placing"}]), tmp_path / "run"
    )
    return tmp_path / "run"


def test_ratings_wins_and_the_placing_judge_rest_on_rivals_alone(tug):
    report = darkforest.report(tug)
    records = {
        (pair.name, pair.opponent): (pair.wins, pair.ties, pair.losses) for pair in report.head_to_head
    }
    assert (records["strong", "weak"], records["fair", "weak"]) == ((12, 0, 0), (6, 0, 6))
    agents = {agent.name: agent for agent in report.agents}
    assert agents["fair"].rating == pytest.approx(agents["weak"].rating)
    assert {name: agent.win_share for name, agent in agents.items()} == pytest.approx(
        {"strong": 1, "fair": 1 / 3, "weak": 1 / 3}
    )
    compared = darkforest.compare(tug)
    assert {each.name: each.rating for each in compared.judges[0].ranking.agents} == pytest.approx(
        {"strong": 100, "fair": 100 / 3, "weak": 100 / 3}
    )
    outcome = {each.name: each.rating for each in compared.outcome.agents}
    assert outcome["fair"] == pytest.approx(outcome["weak"])


def test_versus_and_the_overall_rating_rest_on_rivals_alone(tug):
    versus = darkforest.versus([tug], "strong", "weak")
    assert (versus.a.mean, versus.b.mean) == pytest.approx((100, 100 / 3))
    table = wins_in([SavedRun(tug)], by_margin=False, in_blocks=False)
    assert "strong" not in {table.names[loser] for loser in table.loser}


def test_a_gauntlet_and_its_stopping_rule_count_a_teams_win_whole(plugged, tmp_path):
    agents = ("strong", "fair", {"bot": "weak", "reference": True})
    darkforest.run(spec("tug", *agents, deals=2, schedule="gauntlet"), tmp_path / "plain")
    placings = {agent.name: agent.placing for agent in darkforest.report(tmp_path / "plain").agents}
    assert placings == {"strong": 100, "fair": 100, "weak": None}
    darkforest.run(spec("tug", *agents, deals=2, schedule="gauntlet", stopping={}), tmp_path / "stopped")
    saved = SavedRun(tmp_path / "stopped")
    scores = DealScores(saved.plan.spec)
    for replay in saved.matches():
        scores.add(replay)
    assert scores.values == {"strong": [1, 1], "fair": [1, 1]}


def test_wins_are_reported_by_role_and_a_team_stands_in_for_a_role(tug):
    roles = darkforest.report(tug).roles
    assert {team: (share.count, share.of) for team, share in roles.teams.items()} == {
        "pair": (12, 18),
        "single": (6, 18),
    }
    weak = next(agent for agent in roles.agents if agent.name == "weak").wins
    assert (weak["pair"].count, weak["pair"].of, weak["single"].value) == (6, 12, 0) and weak[
        "single"
    ].high > 0.4
    assert darkforest.match_rows(tug)[2]["team"] == "single"
    assert "(single)" in cli("show", tug).out and "As single" in cli("report", tug).out


def test_every_agent_has_every_role_of_a_deal_equally_often(tmp_path):
    bots = ("honest", "bluffer", "liar", "credulous", "sceptic", "silent", "random")
    darkforest.run(spec("werewolf", *bots, deals=1), tmp_path)
    for agent in darkforest.report(tmp_path).roles.agents:
        assert {role: share.of for role, share in agent.wins.items()} == {
            "doctor": 1,
            "seer": 1,
            "villager": 3,
            "wolf": 2,
        }


@pytest.mark.parametrize(
    "wrong",
    [{"teams": ["a"]}, {"teams": ["a", ""]}, {"roles": [1, 2]}, {"roles": "ab"}, {"roles": ["a", "b\nc"]}],
)
def test_teams_or_roles_that_do_not_fit_the_seats_are_the_games_fault(wrong):
    def play(table):
        return Outcome([0, 0], **wrong)
        yield

    with pytest.raises(ValueError, match="teams and roles"):
        start(toy(play))


def test_no_judge_is_given_a_pair_of_team_mates(tug):
    darkforest.judge(tug, {"program": "placing", "mode": "pair", "name": "pairs"})
    compared = darkforest.compare(tug, resamples=0)
    assert (
        compared.shared_items
        == next(judge.items for judge in compared.judges if judge.name == "pairs")
        == 18 * 2
    )


def test_wins_by_role_leave_out_a_deal_that_is_not_whole(tug):
    with mock.patch("darkforest.reports.contents.roles.in_broken_deals", return_value={0, 1, 2}):
        assert darkforest.report(tug).roles.teams["pair"].of == 15


def test_the_conformance_suite_refuses_teams_in_only_some_matches():
    def play(table):
        table.state()
        order = yield Request(0, Choice(("a", "b")), "a")
        table.state()
        return Outcome([0, 0], teams=["x", "y"] if order == "a" else ())

    outcomes = [start(toy(play)) for _ in "ab"]
    for match, order in zip(outcomes, "ab", strict=True):
        match.submit([Answer(order)])
    trial = mock.Mock(both=lambda: [mock.Mock(match=match) for match in outcomes])
    with pytest.raises(Fault, match="only some outcomes name teams"):
        checks.state(trial)
