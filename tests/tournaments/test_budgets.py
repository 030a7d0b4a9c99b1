import pytest

from darkforest.reports import receipt
from darkforest.tournaments import estimate, run, verify
from support.runs import GROW, cli, model_spec, records, the_model, write_spec
from support.server import Server, completion, unused_url

PRICED = {"price": {"input": 1.0, "output": 100.0}, "max_tokens": 100}


def dear(request):
    """$0.011 a call."""
    return completion(GROW, usage=(1000, 100))


@pytest.mark.parametrize(("limit", "cap"), [("max_cost_usd", 0.1), ("max_tokens", 20_000)])
def test_a_run_stops_under_its_budget_and_continues_when_it_is_raised(tmp_path, limit, cap):
    out = tmp_path / "run"
    with Server(dear) as server:

        def play(amount):
            spec = model_spec(server.url, deals=8, settings=PRICED, limits={limit: amount, "concurrency": 16})
            return cli("run", write_spec(tmp_path / "s.toml", spec), "--out", out)

        stopped = play(cap)
        assert (stopped.code, f"Raise {limit}" in stopped.err) == (3, True)
        assert 0 < server.count * (0.011 if limit == "max_cost_usd" else 1100) <= cap
        assert play(cap * 100).code == 0
    assert server.count == 48
    assert [a["limits"] for a in receipt(out).amendments] == [{limit: cap * 100}]
    assert the_model(out).cost_per_completion == pytest.approx(0.022)
    assert verify(out).status == "verified"


@pytest.mark.parametrize("limit", ["max_cost_usd", "max_seat_cost_usd"])
def test_a_dollar_cap_that_could_not_hold_is_refused_up_front(tmp_path, limit):
    with Server(dear) as server:
        spec = write_spec(tmp_path / "s.toml", model_spec(server.url, limits={limit: 1}))
        done = cli("run", spec, "--out", tmp_path / "run")
    assert (done.code, server.count, "price = {" in done.err) == (2, 0, True)


def test_under_a_budget_no_call_goes_out_without_a_cap(tmp_path):
    with Server(dear) as server:
        run(model_spec(server.url, settings={"price": PRICED["price"]}, limits={"max_cost_usd": 9}), tmp_path)
    assert {request.body["max_tokens"] for request in server.requests} == {32_000}


@pytest.mark.parametrize("limits", [{"max_seat_tokens": 2500}, {"max_seat_cost_usd": 0.025}])
def test_a_seat_over_its_budget_plays_defaults_and_is_not_called_again(tmp_path, limits):
    with Server(dear) as server:
        run(model_spec(server.url, rounds=5, settings=PRICED, limits=limits), tmp_path)
    agent = the_model(tmp_path)
    assert (server.count, agent.failures, agent.violations) == (3 * 3, {"over_budget": 3 * 3}, 3 * 3)
    assert verify(tmp_path).status == "verified"


def test_missing_usage_does_not_lift_a_seats_budget(tmp_path):
    with Server(lambda request: completion(GROW, usage=None)) as server:
        run(model_spec(server.url, rounds=5, limits={"max_seat_tokens": 100}), tmp_path)
    assert server.count == 3


def test_a_dry_run_calls_nobody_and_writes_nothing(tmp_path):
    with Server(dear) as server:
        spec = model_spec(server.url, deals=10, settings=PRICED)
        done = cli(
            "run", write_spec(tmp_path / "s.toml", spec), "--out", tmp_path / "run", "--dry-run", "--json"
        )
        assert (server.count, server.gets, (tmp_path / "run").exists()) == (0, [], False)
        run(spec, tmp_path / "run")
    assert (done.json["matches"], done.json["calls"]) == (30, len(records(tmp_path / "run", "intent")))
    agent = done.json["agents"][0]
    assert done.json["cost_usd"] == pytest.approx((agent["input_tokens"] + 60 * 100 * 100) / 1e6)
    assert estimate(model_spec(unused_url())).cost_usd is None
