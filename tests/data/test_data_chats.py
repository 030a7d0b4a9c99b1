"""A chat holds exactly what its seat was shown."""

import json

import pytest

import darkforest
from darkforest.reports.data import data
from support.judging import ANSWERS, answers_run
from support.packets import pack
from support.runs import GROW, cli, forge_log, forge_manifest, model_spec
from support.server import Server


def test_a_models_chats_are_the_requests_that_its_server_answered_with_the_replies(played):
    run, exchanges = played
    expected = [sent + ([{"role": "assistant", "content": said}] if said else []) for sent, said in exchanges]
    chats = list(data(run, "chats"))
    assert sorted(json.dumps(row["messages"]) for row in chats) == sorted(map(json.dumps, expected))
    assert {(row["agent"], row["prompt"]) for row in chats} == {("m", "verified")}
    assert {row["failure"] for row in chats} == {None, "illegal", "malformed", "refusal"}
    scores = {(row["match"], row["seat"]): row["score"] for row in darkforest.match_rows(run)}
    assert [row["reward"] for row in chats] == [scores[row["match"], row["seat"]] for row in chats]
    assert all(row["reasoning"].startswith("Thought") for row in chats if not row["failure"])


def test_a_prompt_that_is_not_the_logged_one_is_refused(tmp_path):
    with Server(lambda request: GROW) as server:
        darkforest.run(model_spec(server.url, rounds=1), run := tmp_path / "run")

    def swap_hashes(lines):
        one, other, *_ = (line for line in lines if line["type"] == "intent")
        one["prompt_hash"], other["prompt_hash"] = other["prompt_hash"], one["prompt_hash"]

    forge_log(next((run / "calls").glob("*.jsonl")), swap_hashes)
    with pytest.raises(darkforest.InputError, match="call log is not the one"):
        list(data(run, "chats"))
    forge_manifest(run)
    with pytest.raises(darkforest.InputError, match="the logged prompt is not this seat's"):
        list(data(run, "chats"))


def test_an_episodes_chat_is_the_one_that_the_learner_saw(tmp_path):
    env, seen = darkforest.make_env("kuhn-poker", seed=3, name="learner", opponents=["random"]), []
    with (file := tmp_path / "episodes.dfr").open("xb") as stream:
        for match in range(3):
            observation = env.reset()
            while not observation.done:
                observation = env.step("Bet")
            env.save(stream, match)
            seen.append((observation.messages, observation.reward, "episode", None))
    rows = data(file, "chats", agent="learner")
    assert [(row["messages"], row["reward"], row["prompt"], row["cost_usd"]) for row in rows] == seen


def test_a_bot_beside_models_has_a_chat_only_if_it_is_named(played):
    assert [row["prompt"] for row in data(played[0], "chats", agent="hermit")] == ["episode"] * 6


def test_an_unscored_match_has_no_reward(tmp_path):
    rows = list(data(answers_run(tmp_path / "run", questions=1), "chats", agent="ann"))
    asked = [{"role": "user", "content": "Name a prime."}, {"role": "assistant", "content": ANSWERS["ann"]}]
    assert [(row["messages"], row["reward"], row["prompt"]) for row in rows] == [(asked, None, "unchecked")]


def test_what_a_packet_withholds_is_absent_and_said_to_be(played, tmp_path):
    packet, out = pack(played[0], tmp_path / "packet.zip", sealed=False), tmp_path / "chats.jsonl"
    done = cli("data", packet, "chats", "--out", out)
    rows = list(map(json.loads, out.read_text().splitlines()))
    assert f"reply from {len(played[1])} rows" in done.err
    assert {(row["prompt"], row["reasoning"], *row["withheld"]) for row in rows} == {
        ("unchecked", None, "instructions", "prompt_hash", "reply", "reasoning")
    }
    assert {message["role"] for row in rows for message in row["messages"]} == {"user"}
    assert "WITHHELD" not in out.read_text()


@pytest.mark.slow
def test_a_prompt_of_other_rules_than_the_model_read_is_no_chat(played, tmp_path, caplog):
    run = tmp_path / "run"
    assert cli("readjudicate", played[0], "--option", "tech_weight=3", "--out", run).code == 0
    assert list(data(run, "chats")) == []
    assert "holds no prompt for it" in caplog.text
    replies = [[row["reply"] for row in data(each, "decisions", agent="m")] for each in (run, played[0])]
    assert replies[0] == replies[1]
