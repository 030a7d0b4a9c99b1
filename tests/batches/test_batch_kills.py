"""A real process is killed or interrupted at each step of a batch, and the same command then collects it."""

import json
import random
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from batches.provider import CALL_USD, agent, exam
from darkforest import verify
from darkforest.reports.receipts import receipt
from darkforest.tournaments import run
from support.exams import ADDITION, given_tasks, program
from support.runs import COMMAND, cli, records, write_spec
from support.server import HANG

pytestmark = pytest.mark.slow


@contextmanager
def killed(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    # A background job ignores Ctrl-C, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    with process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def command(provider, server, tmp_path):
    spec = write_spec(tmp_path / "spec.toml", exam(tmp_path, agent(provider, server)))
    return "run", spec, "--out", tmp_path / "out"


def assert_paid_once(server, out, calls=6):
    assert len(server.batched_prompts) == len(set(server.batched_prompts)) == calls
    bill = receipt(out).agents[0].bill
    assert (bill.cost_usd, bill.unknown_cost_calls) == (pytest.approx(calls * CALL_USD / 2), 0)
    assert verify(out).status == "verified"


@pytest.mark.parametrize("is_created", [True, False])
def test_a_kill_before_the_id_is_logged(server, command, is_created):
    arrived = threading.Event()

    def hang(create):
        if is_created:
            create()
        arrived.set()
        return HANG

    server.on_create = hang
    with killed(*command):
        assert arrived.wait(60)
    assert [record["stage"] for record in records(command[-1], "submission")] == ["sending"]
    server.on_create = lambda create: create()
    assert cli(*command).code == 0
    assert server.creates == (1 if is_created else 2)
    assert_paid_once(server, command[-1])


def test_a_kill_during_the_upload(server, tmp_path):
    arrived, handler = threading.Event(), server.handler
    server.handler = lambda request: arrived.set() or HANG
    spec = write_spec(tmp_path / "spec.toml", exam(tmp_path, agent("openai", server)))
    with killed("run", spec, "--out", tmp_path / "out"):
        assert arrived.wait(60)
    server.handler = handler
    assert cli("run", spec, "--out", tmp_path / "out").code == 0
    assert_paid_once(server, tmp_path / "out")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_while_waiting(server, command, how):
    polled = threading.Event()
    server.on_get = lambda path: (polled.set() or HANG) if "batch_0" in path else None
    with killed(*command) as process:
        assert polled.wait(60)
        process.send_signal(how)
        said = process.communicate(timeout=10)[1]
    if how == signal.SIGINT:
        assert process.returncode == 3 and "batch batch_0 stays with the provider" in said
    server.on_get = lambda path: None
    resumed = cli(*command)
    assert resumed.code == 0 and "collecting batch batch_0 of 6 requests" in resumed.err
    assert_paid_once(server, command[-1])


def test_kills_at_random_moments_end_with_the_root_of_an_ordinary_run(provider, server, tmp_path):
    # The budget makes many small batches, and so many moments at which to be killed.
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text("".join(json.dumps({"turns": [f"Q{n}?", "Why?"]}) + "\n" for n in range(40)), "utf-8")
    spec = exam(tmp_path, agent(provider, server, max_tokens=30_000), limits={"max_cost_usd": 1})
    spec["options"]["tasks"] = str(tasks)
    file, out, dice = write_spec(tmp_path / "spec.toml", spec), tmp_path / "out", random.Random(0)
    created = threading.Event()
    server.on_create = lambda create: created.set() or create()
    for _ in range(4):
        created.clear()
        with killed("run", file, "--out", out):
            assert created.wait(60)
            time.sleep(dice.uniform(0, 0.15))
    assert 0 < len(server.batched_prompts) < 80
    resumed = run(file, out)
    assert_paid_once(server, out, calls=80)
    spec["agents"][0]["batch"] = False
    assert resumed.replay_root == run(spec, tmp_path / "ordinary").replay_root


def test_a_killed_judge_collects_its_batch(provider, server, tmp_path):
    out = tmp_path / "out"
    run(exam(tmp_path, {"bot": "random"}), out)
    command = "judge", out, "--judge", f"{provider}:j", "--base-url", server.url, "--batch", "--mode", "score"
    created = threading.Event()
    server.on_create = lambda create: create() and (created.set() or HANG)
    with killed(*command):
        assert created.wait(60)
    [judge] = cli(*command, "--json").json["judges"]
    assert (judge["judgments"], judge["calls"], server.sizes, server.creates) == (6, 6, [6], 1)
    assert verify(out).status == "verified"


def test_ctrl_c_does_not_wait_for_the_tests_of_a_whole_batch(server, tmp_path, monkeypatch):
    monkeypatch.setattr("darkforest.tournaments.play.match_runner.cores", lambda: 1)
    server.answer = lambda body: program("a + b")
    interrupts = [KeyboardInterrupt()]

    def interrupt_once(progress):
        if progress.done and interrupts:
            raise interrupts.pop()

    spec = exam(tmp_path, agent("openai", server))
    with given_tasks(
        *(ADDITION | {"id": str(n), "turns": [f"Write add(a, b), take {n}."]} for n in range(40))
    ):
        stopped = run(spec, tmp_path / "out", on_progress=interrupt_once)
        assert stopped.stop_kind == "interrupted" and 0 < stopped.matches < 40
        assert (run(spec, tmp_path / "out").matches, server.sizes) == (40, [40])
