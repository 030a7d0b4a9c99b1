"""Extensions, closings and the stopping rule, together with comparisons, sweeps and batches."""

from zipfile import ZipFile

import numpy as np
import pytest

import darkforest
from batches.provider import Provider, agent, exam
from darkforest import InputError
from darkforest.records.stopping.betting import interval
from darkforest.reports.ratings.difference import infer_at_any_size
from growth.specs import by_skill, duel, gauntlet, reopened, scores_by_deal, skill_exam
from support.exams import questions
from support.releases import few_resamples, key_pair
from support.runs import cli, write_spec
from support.server import Server, error
from sweeps.specs import NAMES, swept


@pytest.fixture(autouse=True)
def quick():
    with few_resamples():
        yield


def test_versus_after_stopping_bets_on_the_paired_differences(tmp_path):
    darkforest.run(duel(20, stopping={}), tmp_path)
    found = darkforest.versus(tmp_path, "equilibrium", "random")
    hands = [
        2 * scores[seats.index("equilibrium")] for _, seats, scores in scores_by_deal(tmp_path, "random")
    ]
    gaps = np.array(hands).reshape(20, 2).mean(axis=1)
    low, high = interval((gaps + 4) / 8)  # A hand of Kuhn poker wins or loses at most 2.
    assert (found.sequential, found.clusters, found.difference) == (True, 20, pytest.approx(gaps.mean()))
    assert (found.low, found.high) == pytest.approx((8 * low - 4, 8 * high - 4))
    assert (
        "although play could stop early" in cli("report", tmp_path, "--versus", "equilibrium", "random").out
    )


def test_a_reader_who_stops_at_the_first_small_p_value_is_seldom_misled():
    random, misled = np.random.RandomState(0), 0
    for _ in range(40):
        gaps = random.choice([-100.0, 100.0], 160).tolist()
        misled += any(infer_at_any_size(gaps[:size], 100).p <= 0.05 for size in range(20, 161, 20))
    assert misled <= 2
    low, _, p = infer_at_any_size([100.0] * 12, 100)
    assert low > 0 and p < 0.05


def test_scores_outside_the_rules_range_get_no_interval_of_their_own(tmp_path):
    darkforest.run(duel(20, stopping={"score_range": [-1, 1]}), tmp_path)
    found = darkforest.versus(tmp_path, "equilibrium", "random")
    assert -2 <= found.low < found.high <= 2 and (found.score.low, found.score.p) == (None, None)


@pytest.mark.slow
def test_two_stopped_exams_are_compared_only_if_they_asked_in_one_order(tmp_path):
    tasks = questions(tmp_path, 30)
    with Server(by_skill) as server:
        for name, seed, field in (("a", 7, "s95"), ("b", 7, "s10"), ("c", 8, "s10")):
            spec = skill_exam(server.url, tasks, field, f"{field}x", stopping={}) | {"seed": seed}
            darkforest.run(spec, tmp_path / name)
    same, other = (darkforest.versus([tmp_path / "a", tmp_path / name], "s95", "s10") for name in "bc")
    assert (same.apart, other.apart, other.low, other.p) == (True, False, None, None)


def test_a_closed_run_lacks_nothing_and_versus_says_that_its_size_was_chosen(tmp_path):
    darkforest.run(duel(9), tmp_path)
    reopened(tmp_path, lambda header: header.match != 14)
    darkforest.close(tmp_path)
    found = darkforest.versus(tmp_path, "equilibrium", "random")
    assert (found.clusters, len(found.warnings)) == (7, 1) and "extended or closed early" in found.warnings[0]


def test_an_overall_rating_settles_nothing_if_a_run_could_stop_early(tmp_path):
    darkforest.run(duel(20, stopping={}), tmp_path / "kuhn")
    agents = [{"name": name, "bot": "random"} for name in ("equilibrium", "random")]
    darkforest.run(duel(20, game="leduc-poker") | {"agents": agents}, tmp_path / "leduc")
    overall = darkforest.medal_table([tmp_path / "kuhn", tmp_path / "leduc"]).overall
    assert [(each.low, each.best_rank, each.worst_rank) for each in overall.ratings] == [(None, 1, 2)] * 2


@pytest.mark.slow
def test_a_swept_gauntlet_takes_a_newcomer_and_is_reported_and_published_as_one(tmp_path):
    out, larger = tmp_path / "sweep", swept(gauntlet("adaptive", "random", deals=2))
    for start in (darkforest.run, darkforest.estimate):
        with pytest.raises(InputError, match="holds no run to extend"):
            start(larger, out, extend=True)
    first = darkforest.run(swept(gauntlet("adaptive", deals=2)), out)
    assert darkforest.estimate(larger, out, extend=True).matches == 16
    assert darkforest.run(larger, out, extend=True).matches == 32
    darkforest.export(out, packet := tmp_path / "sweep.zip")
    for path, root in ((packet, first.root), (out, first.replay_root)):
        found = darkforest.verify(path, expect=root)
        assert (found.status, found.earlier_roots) == ("verified", [first.root])
    assert "after results were seen: strike_cost-5" in ZipFile(packet).read("README.md").decode()
    assert "after results were seen" in darkforest.medal_table([out]).warnings[0]
    (table,) = cli("report", packet, "--json", "--html", tmp_path / "page.html").json["sweep"]
    assert table["headline"] == "placing"
    for name, point in zip(NAMES, table["points"], strict=True):
        placings = {each.name: each.placing for each in darkforest.report(out / name).agents[:2]}
        assert {each["name"]: each["value"] for each in point["agents"]} == placings
    assert "(strike_cost = 60, run 2)" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Placing by strike_cost" in cli("report", out).out


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [[12, 1], [1, 12]])
def test_further_deals_pass_over_a_value_that_is_settled(tmp_path, rounds):
    def spec(deals, *more):
        data = gauntlet("adaptive", {"name": "loner", "bot": "hermit"}, *more, deals=deals, stopping={})
        return swept(data | {"options": {}}, rounds=rounds) | {"seed": 7}

    first = darkforest.run(spec(30), tmp_path)
    assert [darkforest.report(run.out).stopping.settled for run in first.runs] == [n == 12 for n in rounds]
    second = darkforest.run(spec(40), tmp_path, extend=True)
    assert (second.matches, darkforest.run(spec(40), tmp_path).root) == (first.matches + 80, second.root)
    darkforest.run(spec(40, "deterrent"), tmp_path, extend=True)
    found = darkforest.verify(tmp_path)
    assert (found.status, found.earlier_roots) == ("verified", [first.root, second.root])
    assert found.stops_recomputed == sum(run.stops_recomputed for run in found.runs.values()) > 0


def test_a_sweep_that_was_closed_and_taken_up_keeps_its_earlier_root(tmp_path):
    darkforest.run(swept(), tmp_path)
    reopened(tmp_path / NAMES[1], lambda header: header.deal == 0)
    darkforest.close(tmp_path / NAMES[1])
    closed = darkforest.verify(tmp_path).root
    darkforest.run(swept(), tmp_path, extend=True)
    found = darkforest.verify(tmp_path, expect=closed)
    assert (found.status, found.earlier_roots) == ("verified", [closed])


def test_verify_says_that_a_signed_plan_was_closed_early(tmp_path):
    key, public = key_pair(tmp_path / "key")
    darkforest.run(duel(9), out := tmp_path / "run", sign=key)
    reopened(out, lambda header: header.match != 14)
    darkforest.close(out)
    said = cli("verify", out, "--signers", public).out
    assert (
        "4 planned matches do not count, of which 3 had been played" in said and "covers no extension" in said
    )


def test_a_stop_names_close_only_where_it_would_leave_something(tmp_path):
    tasks = questions(tmp_path)
    for answered in (0, 2):

        def answer(request, answered=answered):
            return by_skill(request) if request.number < answered else error(500, retry_after=0)

        with Server(answer) as server:
            more = {"policy": {"outage_retries": 0}, "limits": {"concurrency": 1}}
            spec = write_spec(tmp_path / "spec.toml", skill_exam(server.url, tasks, "s90", **more))
            done = cli("run", spec, "--out", tmp_path / str(answered))
        assert (done.code, "darkforest close" in done.err) == (3, bool(answered))


@pytest.mark.slow
def test_a_batch_that_a_closing_left_behind_is_collected_by_an_extension(tmp_path, caplog):
    out = tmp_path / "run"
    with Provider() as server:
        first = exam(tmp_path, agent("openai", server, "old", batch=False), policy={"outage_retries": 0})
        darkforest.run(first, out)
        larger = first | {"agents": [*first["agents"], agent("openai", server, "new")]}
        server.on_get = lambda path: error(503, retry_after=0) if path.endswith("/content") else None
        assert darkforest.run(larger, out, extend=True).root is None
        assert darkforest.close(out).matches == 6 and "6 requests in a batch had not been" in caplog.text
        assert darkforest.verify(out).status == "verified"
        server.on_get = lambda path: None
        assert (darkforest.run(larger, out, extend=True).matches, server.sizes) == (12, [6])
    assert darkforest.verify(out).status == "verified"


@pytest.mark.slow
def test_each_look_of_the_stopping_rule_is_one_batch_and_that_is_warned_of(tmp_path, caplog):
    with Provider() as server:
        agents = agent("openai", server, "a"), agent("openai", server, "b", batch=False)
        darkforest.run(exam(tmp_path, *agents, count=8, stopping={"every": 5}), tmp_path / "run")
    assert server.sizes == [5, 3] and "each look waits for a batch" in caplog.text
    assert darkforest.verify(tmp_path / "run").status == "verified"
