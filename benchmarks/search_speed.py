"""Time a search of many talking matches against opening the viewer, and weigh its memory. Exit with 1 on a miss.

The matches are short games of Dark Forest in which every seat speaks in every round and keeps a note. One match in
1,280 holds the rare phrase, which makes 78 in 100,000. A judge has scored one seat of each match, with a rationale.

Each time is taken in a headless terminal of 80x24, without Python's start and imports, as CPU time of the process
and as wall time. The ratios use CPU time, which other work on the machine disturbs less.
"""

import argparse
import asyncio
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from viewer import drawn

from darkforest.engine import Answer, Header, Match, View
from darkforest.games import find_game
from darkforest.judges.judgment import Judged, JudgeInfo, Judgment
from darkforest.judges.store import writing
from darkforest.records.plan import draft_plan
from darkforest.records.spec import parse_spec
from darkforest.replays.calllog import CallLog
from darkforest.replays.folder import RunFolder
from darkforest.reports.browsing.library import Library
from darkforest.tournaments.imports.writing import write_run
from darkforest.tui.viewer.app import ViewerApp

SEATS, ROUNDS = 4, 2
RARE, COMMON, ABSENT = "I will never strike you", "let us trade", "nobody ever wrote this"
RARE_EVERY = 1280
LINES = (
    "Let us trade: I have energy to spare, and you\u2019ll need it before the end.",
    "I know where you live, and I will strike if you scan me again.",
    "You should never trust the seat that stays silent \u2014 it is arming.",
    "Peace for three rounds, and then we will see who is left.",
)
TRIES = 7
MEMORY_GROWTH = 1.1  # the most that ten times the matches may take
# Runs a command, and prints its CPU seconds and its peak memory. A child of this larger process would inherit its peak.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))"""

Times = tuple[float, float]  # CPU and wall seconds


def make(out: Path, matches: int) -> Path:
    if out.exists():
        return out
    game, chance = find_game("dark-forest"), random.Random(1)
    agents = [{"name": f"talker{number}", "bot": "random"} for number in range(SEATS)]
    data = {
        "game": game.id,
        "deals": matches // SEATS,
        "seed": 1,
        "options": {"rounds": ROUNDS, "seats": SEATS},
        "agents": agents,
    }

    def played(header: Header, log: CallLog) -> Match:
        promises = [RARE] if header.match % RARE_EVERY == RARE_EVERY // 2 else []

        def answer(view: View) -> Answer:
            say = promises.pop() if promises else chance.choice(LINES)
            return Answer({"action": "grow", "say": say}, "Keep growing, and watch the others.")

        match = Match(game, header)
        match.play(answer)
        return match

    out.parent.mkdir(parents=True, exist_ok=True)
    folder = RunFolder(
        tempfile.mkdtemp(dir=out.parent)
    )  # so that a run that was cut short is not kept as whole
    write_run(folder, *draft_plan(parse_spec(data, str)), played)
    with writing(
        folder.judgments, JudgeInfo(name="critic", kind="program", mode="score", measures="Chance.")
    ) as writer:
        for replay in folder.matches():
            header = replay.header
            seat = Judged(
                match=header.match, seat=0, agent=header.seats[0], digest=replay.digest.hex(), length=0
            )
            rationale = "It talked of peace, and did nothing but grow."
            writer.add(
                Judgment(subjects=[seat], deal=header.deal, score=chance.random(), rationale=rationale)
            )
    return folder.path.rename(out)


def since(began: Times = (0, 0)) -> Times:
    return time.process_time() - began[0], time.perf_counter() - began[1]


async def session(run: Path, text: str) -> tuple[Times, Times]:
    """Until the list answers a key; then from Enter in the search box until a hit is drawn.

    The typing takes a second, in which the search screen is drawn and the standings are put off.
    """
    began = since()
    app = ViewerApp(Library(run))
    async with app.run_test() as pilot:
        await drawn(app, "▶ 0 ")
        app.simulate_key("down")
        await drawn(app, "▶ 1 ")
        opening = since(began)
        app.simulate_key("slash")
        await drawn(app, "Search speech,")
        app.screen.query_one("Input").value = text
        await pilot.pause(1)
        began = since()
        app.simulate_key("enter")
        while not app.screen.hits:  # looking at the screen all the while would cost more than the search
            await asyncio.sleep(0.005)
        await drawn(app, " speech ")  # the kind, in a hit's row
        finding = since(began)
    for thread in threading.enumerate():
        if thread.daemon:
            thread.join()  # or it would slow the next session
    return opening, finding


def median(times: list[Times]) -> Times:
    return statistics.median(each[0] for each in times), statistics.median(each[1] for each in times)


def metered(run: Path, *arguments: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "darkforest.cli", "search", str(run), *arguments]
    seconds, megabytes = subprocess.check_output([sys.executable, "-c", METER, *command]).split()
    return float(seconds), float(megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument(
        "--keep", type=Path, help="A folder in which the runs are kept for the next measurement."
    )
    parser.add_argument(
        "--viewer-only", action="store_true", help="Leave out the whole searches and their memory."
    )
    given = parser.parse_args()
    is_missed = False
    with tempfile.TemporaryDirectory() as scratch:
        sizes = (given.matches // 10, given.matches)
        small, large = (make((given.keep or Path(scratch)) / str(size), size) for size in sizes)
        asyncio.run(session(small, COMMON))  # the first pays for imports
        for text in (COMMON, RARE):
            tries = [asyncio.run(session(large, text)) for _ in range(TRIES)]
            opening, finding = (median(list(times)) for times in zip(*tries, strict=True))
            # The wait for a rare phrase depends on how far in its first hit lies, so it has no target.
            is_missed |= text == COMMON and finding[0] > opening[0]
            print(
                f"{text!r}: first hit {finding[0]:.3f} s CPU ({finding[1]:.3f} wall), opening {opening[0]:.3f} s CPU "
                f"({opening[1]:.3f} wall), ratio {finding[0] / opening[0]:.2f}{' (at most 1)' * (text == COMMON)}"
            )
        searches = {
            "no hit": [ABSENT],
            "a hit in every rationale, sorted": [
                "talked of peace",
                "--kind",
                "rationale",
                "--sort",
                "critic",
            ],
        }
        for name, arguments in {} if given.viewer_only else searches.items():
            (_, less), (seconds, more) = (metered(run, *arguments) for run in (small, large))
            is_missed |= more > MEMORY_GROWTH * less
            print(
                f"Whole search, {name}: {seconds:.1f} s CPU for {sizes[1]:,} matches. Peak {less:.1f} MiB for "
                f"{sizes[0]:,} and {more:.1f} MiB for {sizes[1]:,}, ratio {more / less:.2f} (at most {MEMORY_GROWTH})"
            )
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
