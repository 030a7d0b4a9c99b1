"""Sums over the rows equal the report's totals, whatever became of the run."""

import pytest
from data.sums import assert_sums_hold, total

import darkforest
from darkforest.reports.data import data
from support.exams import exam_spec, questions
from support.judged import add_judge, answers, both
from support.judging import answers_run, model_judge, verdict
from support.packets import pack
from support.reviewed import reviewed_run
from support.runs import GROW, bot_spec, cli, model, model_spec
from support.server import Server, error
from support.shared import shared

PRICE = {"price": {"input": 3, "output": 7}}
ONE_AT_A_TIME = {"limits": {"concurrency": 1}, "policy": {"outage_retries": 0}}


def test_with_retries_failures_and_unknown_costs(played):
    agent = assert_sums_hold(played[0])["m"]
    assert {"illegal", "malformed", "refusal"} <= agent.failures.keys()
    assert agent.unknown_cost_calls >= 1
    assert agent.cost_usd > 0
    assert total(list(data(played[0], "seats")), "latency_s") == pytest.approx(
        total(list(data(played[0], "decisions")), "latency_s")
    )


@pytest.mark.slow
def test_an_attempt_without_a_match_keeps_its_cost_until_the_run_is_resumed(tmp_path):
    run = tmp_path / "run"
    with Server(lambda request: GROW if request.number < 9 else error(503, retry_after=0)) as server:
        spec = model_spec(server.url, deals=2, settings=PRICE, **ONE_AT_A_TIME)
        assert darkforest.run(spec, run).stopped
        assert assert_sums_hold(run)["m"].failures["outage"]
        lost = [row for row in data(run, "seats", agent="m") if row["status"] == "unfinished"]
        assert total(lost, "cost_usd") == pytest.approx((10 * 3 + 5 * 7) / 1e6)
        assert {(row["score"], row["decisions"], row["compared"]) for row in lost} == {(None, None, False)}
        server.handler = lambda request: GROW
        assert not darkforest.run(spec, run).stopped
    assert assert_sums_hold(run)["m"].calls == server.count
    assert {row["status"] for row in data(run, "decisions")} == {"completed"}


@pytest.mark.slow
def test_a_closed_run_keeps_the_cost_of_what_it_set_aside(tmp_path):
    run = tmp_path / "run"
    with Server(lambda request: GROW if request.number < 9 else error(503, retry_after=0)) as server:
        darkforest.run(model_spec(server.url, deals=2, settings=PRICE, **ONE_AT_A_TIME), run)
    assert cli("close", run).code == 0
    assert_sums_hold(run)
    assert {row["status"] for row in data(run, "seats")} == {"completed", "set_aside"}


@pytest.mark.slow
def test_an_extended_run(tmp_path):
    run = tmp_path / "run"
    with Server(lambda request: GROW) as server:
        spec = {"game": "dark-forest", "options": {"rounds": 1, "seats": 3}, "seed": 1, "deals": 1}
        agents = [{"bot": "hermit"}, {"bot": "trader"}, {"bot": "hunter"}]
        darkforest.run(spec | {"agents": agents}, run)
        darkforest.run(spec | {"agents": [*agents, model(server.url, **PRICE)], "deals": 2}, run, extend=True)
    assert assert_sums_hold(run)["m"].calls == server.count > 0


def test_claims_and_messages(tmp_path):
    spec = bot_spec("liar", "honest", "credulous", "silent") | {"game": "first-contact"}
    darkforest.run(spec, run := tmp_path / "run")
    agents, said = assert_sums_hold(run), list(data(run, "messages"))
    for name, agent in agents.items():
        own = [row for row in said if row["agent"] == name]
        assert len(own) == agent.conduct["messages"]
        assert (total(own, "false_claims") or 0) == agent.conduct["overstatements"]
    assert total(said, "false_claims") > 0
    assert all(row["text"] and row["to"] and row["seat"] not in row["to"] for row in said)


def test_a_packet_bills_its_withheld_matches_and_shows_nothing_of_them(played, tmp_path):
    packet = pack(played[0], tmp_path / "packet.zip", withheld=(0, 1, 2))
    assert assert_sums_hold(packet)["m"].withheld == 3
    hidden = [row for row in data(packet, "decisions") if row["match"] < 3]
    assert {(row["status"], row["order"], row["reply"], *row["withheld"]) for row in hidden} == {
        ("withheld", None, None, "match")
    }
    assert {row["match"] for row in data(packet, "chats")} == {3, 4, 5}


@pytest.mark.slow
def test_judgments_with_probes_an_outage_and_unreadable_verdicts(tmp_path):
    run = answers_run(tmp_path / "run", questions=3)

    def answer(request):
        if request.number == 2:
            return error(503, retry_after=0)
        return "No idea." if request.number == 4 else verdict(request, "A")

    with Server(answer) as server:
        darkforest.judge(run, model_judge(server.url, mode="pair", **PRICE), probes=True)
    assert_sums_hold(run)
    rows = list(data(run, "judgments"))
    assert total(rows, "calls") == server.count
    assert any(row["probe"] for row in rows)
    assert not any(row["counted"] for row in rows if row["probe"])
    # It always picks the one that it is shown first.
    assert {(row["shown_first"], row["win"]) for row in rows if row["status"] == "ok"} == {
        (True, 1),
        (False, 0),
    }


def test_a_later_verdict_replaces_a_failed_one_and_a_voters_earlier_one(tmp_path):
    run = answers(tmp_path, deals=1)
    votes = [{"winner": 0, "voter": "v"}, {"winner": 1, "voter": "v"}, {"winner": "tie", "voter": "w"}]
    add_judge(run, "people", lambda item: votes, kind="person")
    add_judge(run, "retried", lambda item: [*both("failed", "unparsed"), both(0, cost_usd=0.5)[0]])
    assert_sums_hold(run)
    assert [(row["win"], row["counted"]) for row in data(run, "judgments")] == [
        *[(1, False), (0, True), (0.5, True)],
        *[(None, False), (None, True), (1, True)],
    ]


def test_an_import_has_the_costs_that_it_states(tmp_path):
    (file := tmp_path / "answers.csv").write_text(
        "id,prompt,model,answer,cost_usd\n1,Hi,a,Yes,0.25\n1,Hi,b,No,\n"
    )
    run = tmp_path / "run"
    assert cli("import", "answers", file, "--out", run).code == 0
    assert_sums_hold(run)
    assert [(row["cost_usd"], row["score"]) for row in data(run, "seats")] == [(0.25, None), (None, None)]


@pytest.mark.slow
def test_a_peer_reviewers_calls_have_rows_of_their_own(tmp_path):
    reviewed_run(run := tmp_path / "run", lambda *_: 5, questions=3)
    assert_sums_hold(run)
    assert {row["status"] for row in data(run, "judgments") if row["calls"]} == {"calls"}


@pytest.mark.slow
def test_teams_and_a_real_export(tmp_path):
    spec = bot_spec("random", {"bot": "random", "name": "other"}) | {"game": "werewolf", "options": {}}
    darkforest.run(spec, run := tmp_path / "run")
    darkforest.export(run, packet := tmp_path / "packet.zip")
    assert_sums_hold(packet)
    assert list(data(packet, "seats")) == list(data(run, "seats"))
    assert all(row["team"] and row["role"] for row in data(run, "seats"))


@pytest.mark.slow
def test_an_exam(tmp_path):
    with Server(lambda request: "The answer is 4.") as server:
        spec = exam_spec(questions(tmp_path), model(server.url, **PRICE))
        darkforest.run(spec, run := tmp_path / "run")
    assert assert_sums_hold(run)["m"].calls == server.count
    sent = sorted(str(request.body["messages"]) for request in server.requests)
    assert sorted(str(row["messages"][:-1]) for row in data(run, "chats")) == sent


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        ("kaggle", ("kaggle", "chess-forfeit.json")),
        ("inspect", ("inspect", "popularity.json")),
        ("mt-bench", ("mt-bench",)),
    ],
)
def test_imported_runs(tmp_path, kind, parts):
    if kind == "kaggle":
        pytest.importorskip("pyspiel")
    run = tmp_path / "run"
    assert cli("import", kind, shared("data", *parts), "--out", run).code == 0
    assert sum(agent.decisions for agent in assert_sums_hold(run).values()) > 0
    assert {row["prompt"] for row in data(run, "chats")} == {"imported" if kind == "kaggle" else "unchecked"}
