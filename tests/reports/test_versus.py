"""`report --versus`: the paired difference, against scipy and against sums taken straight from the matches."""

import runpy
import shutil
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np
import pytest
from scipy import stats

from darkforest.engine import InputError
from darkforest.records.saved import SavedRun
from darkforest.reports import report
from darkforest.reports.across import pairing
from darkforest.reports.across.play import Played
from darkforest.reports.across.versus import versus
from darkforest.reports.ratings.difference import infer_difference
from darkforest.tournaments import rerun, run
from support.exam_reports import question, sat
from support.pages import NAME, Page
from support.releases import exported
from support.runs import GROW, bot_spec, cli, model_spec
from support.server import Server, error
from support.tables import by_name, printed, without_last_match

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "differences.py"


def played(out, *bots, deals=8, **more):
    return run(bot_spec(*bots, deals=deals, **more), out, workers=1).out


def placings(out, name):
    """By deal, with scipy's ranks."""
    found = defaultdict(list)
    for replay in SavedRun(out).matches():
        seats, ranks = replay.header.seats, stats.rankdata(replay.outcome().scores)
        found[replay.header.deal] += [
            100 * (rank - 1) / (len(seats) - 1)
            for each, rank in zip(seats, ranks, strict=True)
            if each == name
        ]
    return {deal: fmean(values) for deal, values in found.items() if values}


def right_below(limits):
    return lambda agent, number, prompt: "Answer: B" if number < limits[agent] else "Answer: A"


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    return played(tmp_path_factory.mktemp("forest") / "run", deals=12)


@pytest.mark.parametrize("size", [6, 12, 400])
@pytest.mark.parametrize("shift", [-1.5, 0.05, 2])
def test_the_interval_is_students_and_the_p_value_the_larger_of_two(size, shift):
    values = np.random.RandomState(size).normal(shift, 1, size)
    found, student = infer_difference(values.tolist()), stats.ttest_1samp(values, 0)
    exact = stats.permutation_test((values,), np.mean, permutation_type="samples").pvalue if size < 13 else 0
    assert found.p == pytest.approx(max(student.pvalue, exact), abs=0.012)
    low, high = student.confidence_interval()
    if exact > 0.05:
        low, high = min(low, 0), max(high, 0)
    assert (found.low, found.high) == pytest.approx((low, high), abs=3e-4)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (6, 0), (3, 14), (30, 20), (7, 7)])
def test_right_and_wrong_answers_get_the_sign_test(wins, losses):
    found = infer_difference([1] * wins + [-1] * losses + [0] * 100)
    assert found.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_an_interval_reaches_zero_where_the_exact_test_does_not_rule_it_out():
    values = [1] * 4 + [0] * 96
    assert stats.ttest_1samp(values, 0).confidence_interval().low > 0
    assert infer_difference(values) == pytest.approx((0, 0.0791, 0.125), abs=1e-4)


def test_the_interval_and_the_p_value_never_disagree():
    random, verdicts = np.random.RandomState(0), set()
    for _ in range(1000):
        values = np.round(random.normal(random.choice([-0.5, 0.5]), 1, random.randint(6, 20)))
        low, high, p = infer_difference(values.tolist(), limit=9)
        if low is not None:
            assert (p <= 0.05) == (low > 0 or high < 0)
            verdicts.add(p <= 0.05)
    assert verdicts == {True, False}


def test_what_the_data_cannot_support_is_none():
    assert infer_difference([1, 2, 3, 4, 5]) == (None, None, None)
    assert infer_difference([0] * 9) == (None, None, 1)
    assert infer_difference([-0.1] * 7) == (None, None, 2 / 2**7)
    assert infer_difference([1] * 9 + [0], limit=1).high == 1


@pytest.mark.slow
def test_intervals_cover_and_equal_agents_are_seldom_called_apart():
    benchmark = runpy.run_path(str(BENCHMARK))
    for draw, _ in benchmark["KINDS"].values():
        false, _, coverage = benchmark["versus_rates"](draw, 30, 1500)
        assert false < 0.06
        assert 0.935 < coverage < 0.98


def test_placing_counts_a_tie_as_half():
    assert [pairing.placing([5, 9, 5, 1], seat) for seat in range(4)] == [
        Fraction(1, 2),
        1,
        Fraction(1, 2),
        0,
    ]


def test_two_agents_of_one_game_are_compared_by_placing(forest):
    data = cli("report", forest, "--versus", "trader", "random", "--json").json
    found, ours, theirs = data["versus"], placings(forest, "trader"), placings(forest, "random")
    student = stats.ttest_rel(list(ours.values()), list(theirs.values()))
    assert (found["measure"], found["clusters"], found["apart"], found["warnings"]) == (
        "placing",
        12,
        True,
        [],
    )
    assert found["difference"] == pytest.approx(fmean(ours.values()) - fmean(theirs.values()))
    assert (found["low"], found["high"]) == pytest.approx(student.confidence_interval(), abs=1e-3)
    scores = {agent["name"]: agent["mean_score"] for agent in data["agents"]}
    assert found["score"]["difference"] == pytest.approx(scores["trader"] - scores["random"])
    turned = versus(forest, "random", "trader")
    assert (-turned.difference, -turned.high, -turned.low, turned.p) == tuple(
        found[key] for key in ("difference", "low", "high", "p")
    )
    assert "versus" not in cli("report", forest, "--json").json


def test_poker_is_compared_by_score_on_the_deals_that_both_played(tmp_path):
    agents = [{"bot": "equilibrium"}, {"bot": "random"}, {"name": "third", "bot": "random"}]
    out = run(
        {"game": "kuhn-poker", "deals": 60, "seed": 1, "agents": agents}, tmp_path / "run", workers=1
    ).out
    won = [
        replay.outcome().scores[replay.header.seats.index("equilibrium")]
        for replay in SavedRun(out).matches()
        if "third" not in replay.header.seats
    ]
    found = versus(out, "equilibrium", "random")
    assert (found.measure, found.clusters, found.difference) == ("score", 20, pytest.approx(2 * fmean(won)))
    assert "Left out: 20 deals in which only random has a result." in found.notes


@pytest.mark.slow
def test_one_name_in_two_runs_is_the_first_against_the_second(forest, tmp_path):
    other = played(tmp_path / "other", {"name": "hunter", "bot": "random"}, "trader", "random", "adaptive")
    ours, theirs = placings(forest, "hunter"), placings(other, "hunter")
    data = cli("report", forest, other, "--versus", "hunter", "hunter", "--json").json
    found = data["versus"]
    assert found["difference"] == pytest.approx(fmean(ours[deal] - theirs[deal] for deal in theirs))
    assert found["difference"] != 0
    assert (found["clusters"], found["a"]["runs"], found["b"]["runs"], found["warnings"]) == (8, [1], [2], [])
    assert data["medals"]
    assert "hunter (run 1) minus hunter (run 2)" in printed(
        "report", forest, other, "--versus", "hunter", "hunter"
    )
    # Now the agent under that name is an opponent, and so the opponents differ.
    (warning,) = versus([forest, other], "trader", "trader").warnings
    assert "met different opponents in 8 of 8 deals" in warning


@pytest.mark.slow
def test_runs_that_hold_both_are_pooled_and_a_shared_deal_counts_once(forest, tmp_path):
    shorter, fresh = played(tmp_path / "shorter"), played(tmp_path / "fresh", seed=8)
    without = played(tmp_path / "without", "hunter", "hermit", "random", deals=1)
    alone, pooled = versus(forest, "hunter", "trader"), versus([shorter, without, forest], "hunter", "trader")
    assert (pooled.clusters, pooled.difference, pooled.low) == (12, alone.difference, alone.low)
    assert "Not used, for lack of one or both agents: run 2." in pooled.notes
    assert versus([forest, fresh], "hunter", "trader").clusters == 20


def test_contestants_that_never_meet_are_paired_through_their_deals(forest):
    """As in a gauntlet, where `random` is the reference: it beats `hunter` and loses to `trader`."""
    results = [("hunter", 1), ("trader", 3), ("adaptive", 3)]
    play = [
        Played(0, str(deal), *zip(*[(name, score), ("random", 2)][::turn], strict=True), None)
        for deal in range(7)
        for name, score in results[: 2 if deal else 3]
        for turn in (1, -1)
    ]
    with mock.patch.object(pairing, "comparable_play", lambda run, by_content: play):
        found = versus(forest, "trader", "hunter")
        assert (found.difference, found.clusters, found.warnings) == (100, 7, [])
        assert versus(forest, "random", "hunter").a.mean == 100
        assert versus(forest, "hunter", "adaptive").clusters == 1


@pytest.mark.slow
def test_a_deal_that_lacks_a_match_is_left_out(forest, tmp_path):
    found = versus(exported(forest, tmp_path / "p.zip", "--withhold", "match:5"), "trader", "random")
    ours, theirs = placings(forest, "trader"), placings(forest, "random")
    assert found.difference == pytest.approx(fmean(ours[deal] - theirs[deal] for deal in ours if deal != 1))
    assert found.clusters == 11
    assert "lacks 4 withheld matches" in found.warnings[0]
    with Server(lambda request: GROW) as server:
        killed = without_last_match(run(model_spec(server.url, 3, 1), tmp_path / "killed").out)
    found = versus(killed, "m", "hermit")
    assert (found.clusters, found.low, found.high, found.p, found.apart) == (2, None, None, None, False)
    assert "lacks 1 scheduled match" in found.warnings[0]
    assert "that takes at least 6 deals" in printed("report", killed, "--versus", "m", "hermit")


@pytest.mark.slow
def test_an_exam_is_compared_by_accuracy_without_its_variants(tmp_path):
    out = sat(tmp_path, right_below({"a": 15, "b": 7}), 20, ("a", "b"), repeats=2, variants=["order"])
    found, agents = versus(out, "a", "b"), by_name(report(out).agents)
    assert (found.measure, found.unit, found.clusters, found.difference) == ("accuracy", "question", 20, 0.4)
    assert (found.a.mean, found.b.mean) == (agents["a"].accuracy, agents["b"].accuracy)
    assert found.p == 2 / 2**8
    assert "Accuracy, in % │ +40.0 +16.5 to +63.5 0.0078" in printed("report", out, "--versus", "a", "b")


@pytest.mark.slow
def test_two_exams_are_paired_by_content_and_not_by_id(tmp_path):
    first = sat(tmp_path / "first", right_below({"m": 8}), 12)
    with mock.patch("support.exam_reports.question", lambda n: question(n + 4)):
        second = sat(tmp_path / "second", right_below({"m": 6}), 12, spec={"seed": 2})
    found = versus([first, second], "m", "m")
    assert (found.clusters, found.a.mean, found.b.mean, found.differing) == (8, 0.5, 0.25, 2)


@pytest.mark.slow
def test_a_provisional_run_settles_nothing(tmp_path):
    def reply(agent, number, prompt):
        return (
            error(504, retry_after=0)
            if agent == "a" and number % 5 == 0
            else right_below({"a": 99, "b": 3})(agent, number, prompt)
        )

    out = sat(
        tmp_path, reply, 20, ("a", "b"), spec={"policy": {"outage_retries": 0}, "limits": {"concurrency": 1}}
    )
    found = versus(out, "a", "b")
    assert (found.clusters, found.p < 0.001, found.provisional, found.apart) == (16, True, True, False)
    assert "Nothing is settled between a and b" in printed("report", out, "--versus", "a", "b")


@pytest.mark.slow
def test_what_cannot_be_paired_is_refused_with_a_remedy(forest, tmp_path):
    def refusal(runs, a="hunter", b="hunter"):
        with pytest.raises(InputError) as caught:
            versus(runs, a, b)
        return str(caught.value)

    assert "Give both specs the same seed" in refusal([forest, played(tmp_path / "seed", deals=1, seed=8)])
    longer = played(tmp_path / "rounds", deals=1, rounds=12)
    assert "rounds is 3 in one and 12 in the other" in refusal([forest, longer])
    assert "hold the same play" in refusal([forest, shutil.copytree(forest, tmp_path / "copy")])
    assert "Give exactly two runs that hold it" in refusal(forest)
    assert "no agent called 'huntr'. Did you mean 'hunter'?" in refusal(forest, "trader", "huntr")
    assert "is a rerun" in refusal(rerun(forest, 0, tmp_path / "again").out, "trader")
    assert "There is no run" in refusal([])
    page = tmp_path / "page.html"
    for flags in (("huntr",), ("hunter", "--judge", "x")):
        assert cli("report", forest, "--html", page, "--versus", "trader", *flags).code == 2
    assert cli("report", forest, "--unanswered", "--versus", "trader", "hunter").code == 2
    assert not page.exists()


@pytest.mark.slow
def test_the_page_shows_the_difference_and_takes_names_as_text(tmp_path):
    out = played(tmp_path / "run", {"name": NAME, "bot": "trader"}, "random", "hunter")
    assert f"{NAME} minus random" in printed(
        "report", out, "--versus", NAME, "random", "--html", tmp_path / "p.html"
    )
    page, found = Page(tmp_path / "p.html"), versus(out, NAME, "random")
    assert page.rows["versus"][1][:3] == [
        "Placing, 0 to 100",
        f"{found.difference:+.1f}",
        f"{found.low:+.1f} to {found.high:+.1f}",
    ]
    assert f"{NAME} minus random" in page.text["versus"]
    assert not page.stray_scripts()
    assert str(tmp_path) not in page.source
