"""The cost of a model call, answered whole and streamed, against Inspect and the release."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from figures import Figure
from measure import RELEASE, Bench, Cost, Failed
from server import Server, running

CALLS, STREAMED_CALLS, IN_FLIGHT, DELAY_S = 10_000, 5_000, 256, 0.2
# Inspect would take a quarter of an hour over them all, so it is asked this share. Its start-up would then weigh
# more than ours, and is taken off.
INSPECT_SHARE = 0.2

ANSWER = "Paris"
# 100 words, and so 100 chunks.
REASONED_ANSWER = 14 * "The government sits in the largest city. " + f"\nAnswer: {ANSWER}"


class Calls(NamedTuple):
    count: int
    wall_s: float
    cpu_s: float
    first_to_last_s: float

    @property
    def a_second(self) -> float:
        return self.count / self.wall_s

    @property
    def a_second_at_the_server(self) -> float:
        return self.count / self.first_to_last_s

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_s / self.count


def _questions(bench: Bench, count: int) -> str:
    lines = (f"q{n},Question {n}: what is the capital of France?,{ANSWER}\n" for n in range(count))
    path = bench.scratch / f"questions-{count}.csv"
    path.write_text("id,question,answer\n" + "".join(lines), encoding="utf-8")
    return path.name


def _served(server: Server, cost: Cost, count: int, streamed: bool) -> Calls:
    seen = server.seen()
    print(
        f"  the server: {seen['server_cpu_s']:.2f} s of CPU, {seen['most_in_flight']} at once",
        file=sys.stderr,
    )
    if (seen["calls"], seen["streamed"]) != (count, count * streamed) or seen["most_in_flight"] > IN_FLIGHT:
        raise Failed(f"{count} calls were due, {IN_FLIGHT} at a time, and the server saw {seen}")
    return Calls(count, cost.wall_s, cost.cpu_s, seen["first_to_last_s"])


def _exam(bench: Bench, server: Server, count: int) -> tuple[object, ...]:
    game = ("--game", "exam", "--option", f"tasks={_questions(bench, count)}")
    return ("run", *game, "--agent", "openai:bench", "--base-url", server.url, "--concurrency", IN_FLIGHT)


def _inspect(bench: Bench, server: Server, count: int, streamed: bool) -> Calls:
    def ask(count: int) -> Calls:
        how = "streamed" if streamed else "whole"
        cost = bench.peer("inspect_calls", _questions(bench, count), server.url, IN_FLIGHT, how, "inspect")
        return _served(server, cost, count, streamed)

    # The longer run goes first, so that whatever a first run must prepare is not taken off as start-up.
    asked, start_up = ask(max(round(count * INSPECT_SHARE), 1)), ask(1)
    # With a few questions, the difference is noise. It is never less than the time that the server saw.
    wall_s = max(asked.wall_s - (start_up.wall_s - start_up.first_to_last_s), asked.first_to_last_s)
    return asked._replace(wall_s=wall_s, cpu_s=max(asked.cpu_s - start_up.cpu_s, 0))


def _against_inspect(work: str, ours: Calls, theirs: Calls) -> Iterator[Figure]:
    peer = "Inspect, less start-up"
    yield Figure(f"{work}: calls a second", ours.a_second, peer, theirs.a_second, at_least=15)
    yield Figure(f"{work}: ms of CPU a call", ours.cpu_ms, peer, theirs.cpu_ms, at_most=1.6, absolute=True)


def calls(bench: Bench) -> Iterator[Figure]:
    count = bench.size(CALLS)
    with running(DELAY_S, ANSWER) as server:
        exam = _exam(bench, server, count)
        ours = _served(server, bench.ours(*exam, "--no-stream", "--out", "exam"), count, streamed=False)
        release = _served(server, bench.release(*exam, "--out", "exam-release"), count, streamed=False)
        inspect = _inspect(bench, server, count, streamed=False)
    work = f"{count:,} model calls"
    yield from _against_inspect(work, ours, inspect)
    yield Figure(
        f"{work}: the same, first request to last reply",
        ours.a_second_at_the_server,
        "Inspect",
        inspect.a_second_at_the_server,
    )
    yield Figure(f"{work}: calls a second", ours.a_second, f"release {RELEASE}", release.a_second)
    yield Figure(f"{work}: ms of CPU a call", ours.cpu_ms, f"release {RELEASE}", release.cpu_ms)


def streams(bench: Bench) -> Iterator[Figure]:
    """The release cannot stream. Nothing is timed at the server, which may end a stream long before it is read."""
    count = bench.size(STREAMED_CALLS)
    with running(DELAY_S, REASONED_ANSWER) as server:
        cost = bench.ours(*_exam(bench, server, count), "--out", "exam-streamed")
        ours = _served(server, cost, count, streamed=True)
        inspect = _inspect(bench, server, count, streamed=True)
    yield from _against_inspect(f"{count:,} calls of {len(REASONED_ANSWER.split())} chunks", ours, inspect)
