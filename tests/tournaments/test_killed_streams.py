"""A process that is killed in the middle of streams loses those calls alone, and their cost stays counted."""

import json
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager

import pytest

from darkforest.tournaments import run, verify
from support.runs import COMMAND, model_spec, records, the_model, varied_order, write_spec
from support.server import Server, completion
from support.streams import streamed

pytestmark = pytest.mark.slow

IN_FLIGHT = 3
PRICED = {"price": {"input": 0.0, "output": 100.0}, "max_tokens": 100}
CALL_USD = 0.01  # every reply uses its whole cap, so this is both what is reserved and what is billed


class Model:
    """Answers with streams. While `stalling`, each one stops after its text and before its finish reason."""

    def __init__(self):
        self.stalled = []
        self._answers_left = None
        self._lock, self._midway = threading.Lock(), threading.Semaphore(0)

    def __call__(self, request):
        assert request.body["stream"]
        stream = streamed(completion(varied_order(request), usage=(1000, 100)), size=20)
        with self._lock:
            if self._answers_left:
                self._answers_left -= 1
            elif self._answers_left == 0:
                self.stalled.append(prompt_of(request))
                stream.stall_after, stream.on_stall = len(stream.chunks) - 3, self._midway.release
        return stream

    @contextmanager
    def stalling(self, after):
        self._answers_left = after
        yield
        self._answers_left = None

    def kill_midway(self, spec, out, answered):
        """Run until `answered` calls have their replies and every slot holds a stream that has begun."""
        command = [*COMMAND, "run", str(write_spec(out.with_suffix(".toml"), spec)), "--out", str(out)]
        with self.stalling(answered), subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                assert all(self._midway.acquire(timeout=40) for _ in range(IN_FLIGHT))
            finally:
                process.kill()


def prompt_of(request):
    return json.dumps(request.body["messages"])


def spec_for(server, **limits):
    return model_spec(server.url, deals=4, settings=PRICED, limits={"concurrency": IN_FLIGHT} | limits)


def test_only_the_streams_in_flight_are_asked_for_again(tmp_path):
    model, out = Model(), tmp_path / "killed"
    with Server(model) as server:
        unbroken = run(spec_for(server), tmp_path / "unbroken")
        needed = server.count
        for kills, answered in enumerate((4, 7), 1):
            model.kill_midway(spec_for(server), out, answered)
            assert len(model.stalled) == kills * IN_FLIGHT
        assert len(records(out, "reply")) == 4 + 7
        resumed = run(spec_for(server), out)
    prompts = [prompt_of(request) for request in server.requests]
    assert Counter(prompts[needed:]) == Counter(prompts[:needed]) + Counter(model.stalled)
    assert (resumed.replay_root, verify(out).status) == (unbroken.replay_root, "verified")
    agent = the_model(out)
    assert agent.unanswered_calls == agent.unknown_cost_calls == 2 * IN_FLIGHT


def test_the_budget_covers_the_streams_that_a_kill_lost(tmp_path):
    model, out = Model(), tmp_path / "killed"
    with Server(model) as server:
        spec = spec_for(server, max_cost_usd=20.5 * CALL_USD)
        model.kill_midway(spec, out, answered=4)
        assert "$0.0300 held for calls of unknown cost" in run(spec, out).stopped
        assert (server.count, len(records(out, "reply"))) == (20, 20 - IN_FLIGHT)
        assert run(spec_for(server, max_cost_usd=1), out).matches == 12
    assert verify(out).status == "verified"


def test_the_budget_covers_streams_that_were_cut(tmp_path):
    def cut_every_other(request):
        return streamed(
            completion(varied_order(request), usage=(1000, 100)), cut_after=5 if request.number % 2 else None
        )

    with Server(cut_every_other) as server:
        spec = spec_for(server, max_cost_usd=4.5 * CALL_USD)
        for _ in range(2):
            assert "$0.0200 held for calls of unknown cost" in run(spec, tmp_path).stopped
    costs = Counter((reply["cause"], reply["cost_usd"]) for reply in records(tmp_path, "reply"))
    assert (server.count, costs) == (4, {(None, CALL_USD): 2, ("connection_cut", None): 2})
