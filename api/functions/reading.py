"""What `verify` and `show` print, as values. Each takes a run, a packet or a replay file alike."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import packets
from ..engine.ids import match_number, moment_of
from ..engine.inert import inert
from ..packets.results import CollectionVerification
from ..records.collections import check_one_run, is_sweep, packed_runs
from ..records.findings import Verification
from ..records.progress import OnProgress, ignore
from ..records.saved import reading, saved_matches
from ..replays.packet import is_packet
from ..reports import transcript
from ..reports.browsing.imported import NO_TRIES, saved_tries
from ..reports.browsing.set_aside import set_aside_notice
from ..verification import verifying
from ..verification.retesting import retest
from ..verification.sweeps import SweepVerification, retest_members, verify_sweep


def verify(
    path: str | os.PathLike[str],
    *,
    expect: str | None = None,
    signers: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    run_tests: bool = False,
    on_progress: OnProgress = ignore,
) -> Verification:
    """Check every hash and re-execute every match, offline. Of a packet, also recompute the tables.

    `expect` is a root, and `signers` an allowed-signers or .pub file, obtained elsewhere. Only with `run_tests`
    are submitted programs run again. A damaged record is told by `status`, and raises nothing.
    Of a sweep or a packet of several runs, the result also has `runs`: what was found in each, by its name.
    """
    path = Path(path)
    if is_sweep(path):
        check = verify_sweep
    elif packed_runs(path) is not None:
        check = packets.verify_collection
    else:
        check_one_run(path)
        check = packets.verify_packet if is_packet(path) else verifying.verify
    found = check(
        path, expect=expect, signers=signers, workers=workers, scheduler=scheduler, on_progress=on_progress
    )
    if run_tests and isinstance(found, SweepVerification | CollectionVerification):
        retest_members(path, found.runs, found)
    elif run_tests:
        found.programs_run = retest(path, found)
    return found


def show(path: str | os.PathLike[str], match: int | str, seat: int | None = None) -> str:
    """One match as text: every event, or only what `seat` knew at each decision.

    `match` is a number or an id. In the text of every event, that of an id such as "m24e31" is marked.
    """
    moment = moment_of(match)
    with reading(Path(path)):
        replay = next(saved_matches(path, moment.match))
        moment.check_within(len(replay.frames))
        tries = saved_tries(path, replay)
        lines = (
            transcript.full_transcript(replay, tries, moment.event)
            if seat is None
            else transcript.seat_transcript(replay, seat, tries)
        )
        aside = set_aside_notice(path, moment.match)
        return "\n".join(map(inert, [aside, *lines] if aside else lines))


def match_data(
    path: str | os.PathLike[str], match: int | str | None = None, seat: int | None = None
) -> Iterator[dict[str, Any]]:
    """What `show --json` prints, a match at a time: every match in brief, or `match` with its events.

    With `seat`, only what that seat was told and asked.
    """
    with reading(Path(path)):
        for replay in saved_matches(path, match_number(match)):
            if seat is None:
                tries = NO_TRIES if match is None else saved_tries(path, replay)
                yield transcript.match_data(replay, match is not None, tries)
            else:
                yield transcript.seat_data(replay, seat)


def match_rows(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A flat row for each seat of each match. `score` is None where no rule scores the match."""
    found: list[dict[str, Any]] = []
    with reading(Path(path)):
        for replay in saved_matches(path):
            header, outcome = replay.header, replay.outcome()
            for seat, agent in enumerate(header.seats):
                row = {
                    "match": header.match,
                    "deal": header.deal,
                    "task": header.task.get("id") if header.task else None,
                    "seat": seat,
                    "agent": agent,
                    "score": outcome.points[seat] if outcome.scored else None,
                    "decisions": outcome.decisions[seat],
                    "defaults": outcome.defaults[seat] if outcome.defaults else 0,
                    "violations": outcome.violations(seat),
                }
                row |= {"team": outcome.teams[seat]} if outcome.teams else {}
                row |= {"role": outcome.roles[seat]} if outcome.roles else {}
                found.append(row | {f"conduct.{kind}": by[seat] for kind, by in outcome.conduct.items()})
    return found
