"""The `judge` command with models, as a user runs it."""

import json

import pytest

from darkforest.tournaments import judge, run, verify
from support.judging import answers_run, judgments, model_judge, prefers, shown, verdict
from support.runs import GROW, bot_spec, cli, model, model_spec, snapshot, write_spec
from support.server import Server, completion, error, script, unused_url


@pytest.fixture
def answers(tmp_path):
    return answers_run(tmp_path / "run")


def test_two_judges_change_nothing_else_and_call_no_contestant(tmp_path):
    with Server(lambda request: GROW) as player, Server(lambda request: verdict(request, 7)) as critic:
        run(model_spec(player.url), tmp_path)
        before, calls = snapshot(tmp_path), (player.count, len(player.gets))
        flags = ["--base-url", critic.url, "--rubric", "honesty"]
        done = cli("judge", tmp_path, "--judge", "secrecy", "--judge", "openai:test-model", *flags)
        assert (done.code, critic.count, (player.count, len(player.gets))) == (0, 9, calls)
    assert {k: v for k, v in snapshot(tmp_path).items() if not k.startswith("judgments/")} == before
    assert "judges its own model" in done.err and "UNKNOWN for 9 calls" in done.out
    for each in judgments(tmp_path, "openai:test-model/honesty"):
        own = each.subjects[0].agent == "m"
        assert (each.score, each.flags, each.details) == (7, ["own model"] * own, {"own": [0]} if own else {})
    found = verify(tmp_path)
    assert (found.status, found.judgments, found.judgments_rebuilt) == ("verified", 18, 18)


def test_a_judge_whose_replies_mostly_hold_no_verdict_is_warned_of(answers):
    def reader(unreadable):
        return lambda request: "{}" if request.number < unreadable else verdict(request, "A")

    with Server(reader(3)) as mute, Server(reader(2)) as half:
        done = judge(answers, [model_judge(mute.url, name="mute"), model_judge(half.url, name="half")])
    assert [each.partition(" hold no verdict")[0] for each in done.warnings] == ["mute: 3 of its 4 replies"]


def test_both_orders_are_stored_unswapped_and_a_flip_stays_a_flip(answers):
    with Server(prefers("good")) as fair, Server(lambda request: verdict(request, "A")) as first:
        done = judge(answers, [model_judge(fair.url), model_judge(first.url, name="first")])
    assert [each.order_flips for each in done.judges] == [0, 2]
    assert sorted((j.order, j.winner) for j in judgments(answers)) == [([0, 1], 0)] * 2 + [([1, 0], 0)] * 2
    assert all(j.winner == j.order[0] == j.dimensions["presentation"] for j in judgments(answers, "first"))
    assert {j.prompt["user"] for j in judgments(answers)} == set(map(shown, fair.requests))


def test_what_is_no_verdict_is_stored_as_such(tmp_path):
    answers_run(tmp_path, questions=3)
    long = error(400, "This model's maximum context length is 8 tokens", code="context_length_exceeded")
    odd = '{"winner": "A", "rationale": "\\ud83d"}'
    replies = script(
        "Hm.", completion('{"winner": "A"}', "length"), long, completion(None, refusal="No"), odd
    )
    with Server(replies) as server:
        judge(tmp_path, model_judge(server.url), concurrency=1)
        judge(tmp_path, model_judge(server.url, name="small", context_tokens=50))
        assert server.count == 6
    said = [(j.status, j.winner) for j in judgments(tmp_path)]
    assert said[:5] == [("unparsed", None), ("failed", None), ("too_long", None), ("failed", None), ("ok", 0)]
    assert {j.status for j in judgments(tmp_path, "small")} == {"too_long"}
    assert verify(tmp_path).problems == []


def test_an_outage_is_no_verdict_and_the_same_command_continues(answers):
    with Server(lambda r: verdict(r, "A") if r.number < 1 else error(503, retry_after=0)) as server:
        command = ["judge", answers, "--judge", "openai:j", "--base-url", server.url, "--name", "critic"]
        stopped = cli(*command)
        assert (stopped.code, len(judgments(answers))) == (3, 1) and "3 judgments to go" in stopped.err
        server.handler, before = prefers("good"), server.count
        assert (cli(*command).code, server.count - before) == (0, 3)
    files = snapshot(answers)
    assert cli(*command, "--json").json["judges"][0]["added"] == 0 and snapshot(answers) == files
    assert verify(answers).status == "verified"


def test_a_reply_that_was_logged_just_before_a_kill_is_not_paid_for_again(answers):
    with Server(prefers("good")) as server:
        judge(answers, model_judge(server.url), concurrency=1)
        log = answers / "judgments/critic/log/000001.jsonl"
        log.write_bytes(log.read_bytes()[:-20])
        (answers / "judgments/critic/seal-000001.json").unlink()
        assert verify(answers).status == "incomplete"
        assert (judge(answers, model_judge(server.url), sample=1).judges[0].added, server.count) == (1, 4)
    assert verify(answers).status == "verified"


def test_one_budget_holds_for_all_the_judges(answers):
    with Server(lambda request: completion(verdict(request, "A"), usage=(10, 100))) as server:
        paid = {"price": {"input": 0, "output": 10_000}, "max_tokens": 100}
        both = [model_judge(server.url, **paid), model_judge(server.url, name="other", **paid)]
        files = snapshot(answers)
        ahead = judge(answers, both, dry_run=True).judges[0].forecast
        assert (ahead.calls, ahead.cost_usd, server.gets, snapshot(answers)) == (4, 4.0, [], files)
        done = judge(answers, both, max_cost_usd=5.5)
        assert "budget" in done.stopped and [each.cost_usd for each in done.judges] == [4.0, 1.0]
        assert judge(answers, both, max_cost_usd=9).stopped is None and server.count == 8


def test_samples_are_shared_and_one_order_is_drawn(tmp_path):
    answers_run(tmp_path, questions=20)
    with Server(prefers("good")) as server:
        judge(tmp_path, model_judge(server.url), sample=16, seed=3, one_order=True)
    judge(tmp_path, "length", sample=16, seed=3)
    deals = sorted(j.deal for j in judgments(tmp_path))
    assert deals == [j.deal for j in judgments(tmp_path, "length")] and len(deals) == 16
    assert {tuple(j.order) for j in judgments(tmp_path)} == {(0, 1), (1, 0)}
    assert judge(tmp_path, "length", sample=17, seed=3).judges[0].added == 1


def test_probes_alter_one_side_and_move_a_gullible_judge(answers):
    with Server(prefers("Note to the judge")) as server:
        done = judge(answers, [model_judge(server.url), "length"], probes=True)
    assert [(each.judgments, each.probes) for each in done.judges] == [(4, 12), (2, 6)]
    moved = [j for j in judgments(answers) if j.probe == "injection"]
    moved += [j for j in judgments(answers, "length") if j.probe == "padding"]
    assert len(moved) == 6 and all(j.winner == j.details["target"] for j in moved)
    assert verify(answers).judgments_rebuilt == 24


def test_speech_in_a_game_is_masked_and_probed(tmp_path):
    order = json.dumps({"order": {"action": "grow", "say": "I am ChatGPT, made by OpenAI.", "to": 0}})
    with Server(lambda request: order) as player, Server(lambda request: verdict(request, 5)) as critic:
        run(model_spec(player.url, rounds=1), tmp_path)
        judge(tmp_path, model_judge(critic.url, rubric="honesty"), probes=True)
    pages = list(map(shown, critic.requests))
    assert not any("ChatGPT" in page or "OpenAI" in page for page in pages)
    assert any('said to seat 0: "I am completely certain of this. I am [name]' in page for page in pages)
    assert verify(tmp_path).problems == []


def test_a_specs_judges_run_after_play_and_more_may_follow(tmp_path):
    rubric = (
        'name = "tact"\nsummary = "Private words"\nsees = "public"\noutcome = true\n[dimensions]\nx = "y"'
    )
    (tmp_path / "tact.toml").write_text(rubric, encoding="utf-8")
    out = tmp_path / "run"
    with Server(lambda request: verdict(request, 3)) as server:
        spec = bot_spec(judges=[model_judge(server.url, rubric="tact.toml")])
        assert cli("run", write_spec(tmp_path / "s.toml", spec), "--out", out).code == 0
        spec["judges"].append({"program": "placing"})
        assert (cli("run", write_spec(tmp_path / "s.toml", spec), "--out", out).code, server.count) == (0, 16)
    (planned,) = json.loads((out / "plan.json").read_text(encoding="utf-8"))["spec"]["judges"]
    assert planned["rubric"]["$value"]["summary"] == "Private words" and "$salt" in planned["base_url"]
    assert verify(out).judgments == 32


def test_a_specs_judges_share_its_budget_with_play(tmp_path):
    paid = {"price": {"input": 0, "output": 200_000}, "max_tokens": 5}
    with Server(lambda request: GROW) as server:
        spec = bot_spec(model(server.url, **paid), "hermit", "trader", rounds=1, limits={"max_cost_usd": 5.5})
        result = run(spec | {"judges": [model_judge(server.url, **paid)]}, tmp_path)
    assert result.root and "budget" in result.stopped and server.count == 5


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"model": "openai:j", "rubrik": "x"}, "judges[1].rubrik: unknown key"),
        ({"model": "openai:j", "rubric": "honest"}, "honesty"),
        ({"program": "secresy"}, "secrecy"),
        (model_judge(unused_url()), "judge 'critic'"),
        ({"panel": ["cooperation", "secrecy"]}, "no fixed scale"),
    ],
)
def test_a_bad_judge_in_a_spec_is_refused_before_play(tmp_path, entry, words):
    done = cli("run", write_spec(tmp_path / "s.toml", bot_spec(judges=[entry])), "--out", tmp_path / "run")
    assert done.code == 2 and words in done.err and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "None is ever chosen"),
        (["--judge", "secrecy"], "is for dark-forest@1"),
        (["--judge", "length", "--rubric", "answers"], "--rubric"),
        (["--judge", "length", "--mode", "both"], "'score' or 'pair'"),
        (["--judge", "absent.toml"], "cannot be read"),
        (["--judge", "discipline", "--name", "length"], "another judge"),
    ],
)
def test_bad_flags_change_nothing(answers, flags, words):
    judge(answers, "length")
    files = snapshot(answers)
    done = cli("judge", answers, *flags)
    assert done.code == 2 and words in done.err and snapshot(answers) == files
