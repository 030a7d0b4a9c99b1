"""A replay file is read, verified and shown, or refused as Damage. What is read is stored as the same bytes.

Skimming cuts the file into the same matches.
"""

import io
import json
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from zipfile import ZipFile

from darkforest.engine import Answer, InputError, Match
from darkforest.engine.reexecute import recorded_answer
from darkforest.engine.tools import rehearsed
from darkforest.games.kinds import kind_of_game
from darkforest.records.reexecution import game_of
from darkforest.replays import Damage, encode_match, read_matches
from darkforest.replays.skimming import skim
from darkforest.reports import transcript
from darkforest.verification.matches import check_matches

from . import GOLDEN
from .sealing import changed_replay

mutate = changed_replay
_MOST_TURNS = 300


def golden_matches():
    files = sorted(GOLDEN.glob("games/*/matches.dfr"))
    games = [list(read_matches(io.BytesIO(file.read_bytes()))) for file in files]
    for first, *_ in games:
        if kind_of_game(first.header.game).pooled:  # as in a run
            first.header = first.header._replace(task={"id": "panel", "names": ["openai:gpt-4o", "trader"]})
    return games


def seeds():
    chosen = []
    for matches in golden_matches():
        # Two of each game, and the exam's tasks with their various checks.
        chosen += matches[:2] + [each for each in matches if each.header.match >= 200]
    with ZipFile(GOLDEN / "packets/rerun-1.zip") as packet:
        rerun = packet.read("replays/00000000-00000000.dfr")
    return [*(encode_match(each.header, each.frames) for each in chosen), rerun]


def check(data):
    found, _ = check_matches("file", read_matches(io.BytesIO(data)))
    assert (found.status == "verified") == (not found.problems)
    try:
        replays = list(read_matches(io.BytesIO(data)))
    except Damage:
        assert found.status != "verified"
        with suppress(Damage):
            assert b"".join(each.data for each in skim(io.BytesIO(data))) == data
        return
    assert [each.data for each in skim(io.BytesIO(data))] == [
        encode_match(r.header, r.frames) for r in replays
    ]
    assert b"".join(encode_match(each.header, each.frames) for each in replays) == data
    for replay in replays:
        show(replay, verified=found.status == "verified")
        if found.status != "verified" and (match := _played_again(replay)):
            check_stored(match)


def show(replay, verified):
    views = [
        partial(transcript.match_line, replay),
        partial(transcript.match_data, replay, True),
        partial(transcript.seat_data, replay, 0),
        lambda: list(transcript.full_transcript(replay)),
        lambda: list(transcript.seat_transcript(replay, 0)),
        lambda: list(transcript.seat_prompts(replay, 0, None)),
    ]
    for view in views:
        with suppress(*(() if verified else (Damage, InputError))):
            json.dumps(view(), allow_nan=False)


def check_stored(match):
    """A match that was played reads back the same, verifies, and can be shown."""
    (replay,) = read_matches(io.BytesIO(encode_match(match.header, match.frames)))
    assert list(replay.frames) == match.frames
    found, _ = check_matches("file", [replay])
    assert found.status == "verified", found.problems
    show(replay, verified=True)


def _played_again(replay):
    """Re-execution is a seal too: a forger gets past it by playing the changed header and orders."""
    try:
        match = Match(game_of(replay.header), replay.header, tools=rehearsed)
        answers = chain(filter(None, map(recorded_answer, replay.events())), repeat(Answer(failure="crash")))
    except (Damage, InputError):
        return None
    for _ in range(_MOST_TURNS):
        if match.outcome:
            return match
        match.submit([next(answers) for _ in match.pending])
    return None
