"""Any file that is given as a Kaggle episode becomes a run that verifies, or is refused and leaves nothing."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from game_arena.invented import CHANCE, episode, of_every_kind

from .imported import import_checked


def seeds():
    dealt = episode([(CHANCE, 2), (CHANCE, 0), (0, 1), (1, 0)], game="kuhn_poker(players=2)")
    at_once = episode([], game="matrix_rps()", last={0: {"submission": 1}, 1: {"submission": 7}})
    return [json.dumps(each).encode() for each in (*of_every_kind(), dealt, at_once)]


def mutate(data, mutator):
    return mutator.json(data)


def check(data):
    with TemporaryDirectory() as place:
        (file := Path(place, "episode.json")).write_bytes(data)
        return import_checked("kaggle", file)
