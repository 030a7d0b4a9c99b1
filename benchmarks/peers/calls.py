"""The cost of a model call, against Inspect."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from figures import Figure
from measure import HERE, Bench, Failed
from server import ANSWER

CALLS, IN_FLIGHT, DELAY_S = 10_000, 256, 0.2


@contextmanager
def _server() -> Iterator[int]:
    command = [sys.executable, HERE / "server.py", str(DELAY_S)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield int(process.stdout.readline())


def _served(port: int, expected: int) -> dict[str, float]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/count")
        seen = json.load(connection.getresponse())
    print(
        f"  the server: {seen['server_cpu_s']:.2f} s of CPU, {seen['most_in_flight']} at once",
        file=sys.stderr,
    )
    if seen["calls"] != expected or seen["most_in_flight"] > IN_FLIGHT:
        raise Failed(f"{expected} calls were due, {IN_FLIGHT} at a time, and the server saw {seen}")
    return seen


def calls(bench: Bench) -> Iterator[Figure]:
    count = bench.size(CALLS)
    lines = (f"q{n},Question {n}: what is the capital of France?,{ANSWER}\n" for n in range(count))
    (bench.scratch / "questions.csv").write_text("id,question,answer\n" + "".join(lines), encoding="utf-8")
    with _server() as port:
        url = f"http://127.0.0.1:{port}/v1"
        exam = ("run", "--game", "exam", "--option", "tasks=questions.csv", "--agent", "openai:bench")
        ours = bench.ours(*exam, "--base-url", url, "--concurrency", IN_FLIGHT, "--out", "exam")
        our_span = _served(port, count)["first_to_last_s"]
        theirs = bench.peer("inspect_calls", "questions.csv", url, IN_FLIGHT, "inspect")
        their_span = _served(port, count)["first_to_last_s"]
    work = f"{count:,} model calls"
    yield Figure(
        f"{work}: calls a second", count / ours.wall_s, "Inspect", count / theirs.wall_s, at_least=10
    )
    yield Figure(
        f"{work}: the same, first request to last reply", count / our_span, "Inspect", count / their_span
    )
    each = 1000 / count
    yield Figure(
        f"{work}: ms of CPU a call",
        ours.cpu_s * each,
        "Inspect",
        theirs.cpu_s * each,
        at_most=2,
        absolute=True,
    )
