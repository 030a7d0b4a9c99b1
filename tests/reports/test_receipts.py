import json

import pytest

from darkforest import reports
from darkforest.tournaments import readjudicate, run, saved_matches, verify
from support.runs import GROW, bot_spec, cli, model_spec, records
from support.server import Server, error, script


@pytest.fixture
def out(tmp_path):
    settings = {"price": {"input": 1, "output": 2}, "temperature": 0.0, "max_tokens": 50}
    with Server(script(error(429, retry_after=0.05), "no order", GROW)) as server:
        run(model_spec(server.url, settings=settings, limits={"concurrency": 1}), tmp_path)
    return tmp_path


def test_a_matchs_receipt_covers_every_attempt_and_links_to_its_records(out):
    receipt = cli("receipt", out, "--match", 0, "--json").json
    agent = receipt["agents"][0]
    assert (receipt["game"], receipt["status"]) == ("dark-forest@2", "completed")
    assert (agent["asked"], agent["answered"]) == ("openai:test-model", {"test-model": 3})
    assert (agent["sampling"], agent["structured"], agent["tools"]) == (
        {"max_tokens": 50, "temperature": 0},
        True,
        [],
    )
    assert (agent["prices"][0]["output"], agent["prices"][0]["source"]) == (2, "spec")
    assert (agent["bill"]["calls"], agent["bill"]["cost_usd"]) == (4, pytest.approx(60e-6))
    assert agent["failed_calls"] == {"rate_limit": 1}
    assert receipt["time"]["retry_delay_s"] >= 0.05
    latency = sum(r["latency_s"] for r in records(out, "reply") if r["key"]["match"] == 0)
    assert receipt["time"]["model_latency_s"] == pytest.approx(latency, abs=1e-3)
    assert receipt["links"]["digest"] == next(saved_matches(out, 0)).digest.hex()
    file, line = receipt["calls"][1]["output"].split(":")
    assert "no order" in json.loads((out / file).read_bytes().splitlines()[int(line) - 1])["body"]["$value"]
    assert f"{file}:{line}" in cli("receipt", out, "--match", 0).out


def test_human_time_is_unknown_until_an_operator_says(out):
    def human(*more):
        return cli("receipt", out, "--json", *more).json["time"]["human_s"]

    root = verify(out).root
    assert human() is None
    assert cli("note", out, "--kind", "restarted the server", "--minutes", 4, "--match", 1).code == 0
    assert (human(), human("--match", 1), human("--match", 0)) == (240, 240, None)
    cli("note", out, "--kind", "none", "--match", 0)
    assert human("--match", 0) == 0
    cli("note", out, "--kind", "looked at it")
    assert human() is None
    assert "restarted the server (match 1, 240.0 s)" in cli("receipt", out).out
    assert (verify(out).status, verify(out).root) == ("verified", root)


def test_a_run_whose_matches_diverged_is_closed_and_not_unfinished(tmp_path):
    run(bot_spec(), tmp_path / "old")
    readjudicate(tmp_path / "old", tmp_path / "new", options={"rounds": 2})
    whole, one = reports.receipt(tmp_path / "new"), reports.receipt(tmp_path / "new", 0)
    assert (whole.status, one.status) == ("closed", "excluded")
    assert "No result for 4 matches: diverged." in whole.omissions
