import errno
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from itertools import count

import pytest

from darkforest.engine import InputError
from darkforest.reports import receipt, report
from darkforest.tournaments import run, verify
from support.runs import (
    COMMAND,
    GROW,
    bot_spec,
    cli,
    model,
    model_spec,
    records,
    the_model,
    varied_order,
    write_spec,
)
from support.server import HANG, Server, error

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def start(spec, out):
    command = [*COMMAND, "run", str(spec), "--out", str(out)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def asked(record):
    return tuple(record["key"].values())


def assert_nothing_answered_was_sent_again(out):
    answered = set()
    for record in records(out):
        if record["type"] == "intent":
            assert asked(record) not in answered
        elif record["type"] == "reply" and record["failure"] != "outage":
            answered.add(asked(record))


@pytest.mark.slow
def test_twenty_kills_lose_no_logged_reply_and_change_no_result(tmp_path):
    rng, in_flight, out = random.Random(1), 4, tmp_path / "killed"

    def slow(request):
        time.sleep(random.Random(request.number).uniform(0, 0.01))
        return varied_order(request)

    with Server(slow) as server:
        data = model_spec(server.url, deals=12, rounds=10, limits={"concurrency": in_flight})
        unbroken = run(data, tmp_path / "unbroken")
        needed = server.count
        spec = write_spec(tmp_path / "s.toml", data)
        for _ in range(20):
            target = server.count + rng.randint(1, 20)
            with start(spec, out) as process:
                try:
                    wait_until(lambda: server.count >= target or process.poll() is not None)  # noqa: B023
                    time.sleep(rng.uniform(0, 0.01))
                finally:
                    process.kill()
            assert not (out / "manifest.json").exists()
        resumed = run(data, out)
    assert resumed.replay_root == unbroken.replay_root
    assert verify(out).status == "verified"
    assert_nothing_answered_was_sent_again(out)
    unanswered = Counter(r["file"] for r in records(out, "intent"))
    unanswered.subtract(r["file"] for r in records(out, "reply"))
    assert len(unanswered) == 21
    assert max(unanswered.values()) <= in_flight
    assert len(records(out, "reply")) == needed
    assert 0 < server.count - 2 * needed <= unanswered.total() == the_model(out).unanswered_calls


class FullDisk:
    """The Nth write, sync or link fails. A write gets half of its bytes out first."""

    def __init__(self, patch, nth, stays_full):
        self.calls, self.failed = count(1), False
        for name in ("write", "fsync", "link"):
            patch.setattr(os, name, self.failing(name, getattr(os, name), nth, stays_full))

    def failing(self, name, real, nth, stays_full):
        def call(*arguments):
            if next(self.calls) == nth or (stays_full and self.failed):
                if name == "write" and not self.failed:
                    real(arguments[0], arguments[1][: len(arguments[1]) // 2])
                self.failed = True
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        return call


@pytest.mark.parametrize("stays_full", [False, True])
@pytest.mark.slow
def test_a_run_resumes_and_verifies_whichever_write_fails(tmp_path, stays_full):
    with Server(varied_order) as server:
        spec = model_spec(server.url, limits={"concurrency": 2})
        unbroken = run(spec, tmp_path / "unbroken")
        stops = 0
        for nth in range(1, 200):
            out = tmp_path / str(nth)
            with pytest.MonkeyPatch.context() as patch:
                disk = FullDisk(patch, nth, stays_full)
                stopped = run(spec, out).stopped
            if not disk.failed:
                break
            stops += "No space left" in (stopped or "")
            assert run(spec, out).replay_root == unbroken.replay_root, nth
            assert verify(out).status == "verified", nth
            assert_nothing_answered_was_sent_again(out)
    assert not disk.failed
    assert stops > 30


@posix_only
@pytest.mark.slow
def test_ctrl_c_waits_for_the_calls_in_flight(tmp_path):
    release, out = threading.Event(), tmp_path / "run"
    with Server(lambda request: release.wait(60) and GROW) as server:
        spec = write_spec(tmp_path / "s.toml", model_spec(server.url))
        with start(spec, out) as process:
            wait_until(lambda: server.count == 3)
            process.send_signal(signal.SIGINT)
            assert "calls in flight" in process.stderr.readline()
            release.set()
            assert process.wait(60) == 3
            assert "The same command continues" in process.stderr.read()
        assert len(records(out, "reply")) == server.count == 3
        assert report(out).excluded == {"interrupted": 3}
        assert cli("run", spec, "--out", out).code == 0
    assert server.count == 6
    assert (the_model(out).attempts, the_model(out).completed) == (6, 3)


@posix_only
@pytest.mark.slow
def test_a_second_ctrl_c_abandons_them_as_unknown_spend(tmp_path):
    with Server(lambda request: HANG) as server:
        spec = write_spec(tmp_path / "s.toml", model_spec(server.url))
        with start(spec, tmp_path / "run") as process:
            wait_until(lambda: server.count == 3)
            process.send_signal(signal.SIGINT)
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 3
            assert "Traceback" not in process.stderr.read()
    agent = the_model(tmp_path / "run")
    assert (agent.unanswered_calls, agent.cost_usd, agent.tokens["input"]) == (3, None, None)


def test_an_outage_scores_nothing_and_the_same_command_continues_mid_match(tmp_path):
    down = {1, 2}
    with Server(lambda request: error(503, retry_after=0) if request.number in down else GROW) as server:
        spec = model_spec(server.url, limits={"concurrency": 1}, policy={"outage_retries": 1})
        stopped = run(spec, tmp_path)
        assert (stopped.matches, stopped.root) == (2, None)
        assert report(tmp_path).excluded == {"outage": 1}
        assert verify(tmp_path).status == "incomplete"
        assert run(spec, tmp_path).matches == 3
    assert server.count == 6 + len(down)
    agent = the_model(tmp_path)
    assert (agent.attempts, agent.completed, agent.defaults, agent.failures) == (4, 3, 0, {"outage": 1})
    assert receipt(tmp_path, 0).unfinished_attempts == ["outage"]


def test_a_dead_server_stops_the_run_before_every_match_is_tried(tmp_path):
    with Server(lambda request: error(500, retry_after=0)) as server:
        spec = model_spec(server.url, deals=50, limits={"concurrency": 1}, policy={"outage_retries": 0})
        assert "8 outages in a row" in run(spec, tmp_path).stopped
    assert server.count == 8


def test_one_seats_outage_keeps_the_other_seats_paid_reply(tmp_path):
    with Server(lambda r: error(500) if r.number == 0 else GROW) as flaky, Server(varied_order) as steady:
        spec = bot_spec(model(flaky.url, "a"), model(steady.url, "b"), "hermit", policy={"outage_retries": 0})
        assert run(spec, tmp_path).matches == 2
        assert run(spec, tmp_path).matches == 3
    assert_nothing_answered_was_sent_again(tmp_path)
    assert steady.count == len({asked(r) for r in records(tmp_path, "reply") if r["key"]["agent"] == "b"})


def test_a_damaged_run_is_refused_before_more_is_paid(tmp_path):
    with Server(lambda request: error(500) if request.number == 4 else GROW) as server:
        spec = model_spec(server.url, limits={"concurrency": 1}, policy={"outage_retries": 0})
        run(spec, tmp_path)
        file = tmp_path / "replays/00000000-00000000.dfr"
        file.write_bytes(file.read_bytes()[:-1])
        with pytest.raises(InputError, match=file.name):
            run(spec, tmp_path)
    assert server.count == 5
