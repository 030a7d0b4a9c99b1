"""A spec gives runs that can be planned and read back, or an InputError. The input is its tables, as JSON.

Nothing is played, and no server is asked. A spec that names a file or code to load is passed over.
"""

import json
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from darkforest.engine import InputError
from darkforest.records.plan import draft_plan, read_plan, write_plan
from darkforest.replays.folder import RunFolder
from darkforest.tournaments.judging.setup import build_judges
from darkforest.tournaments.sweeps.expanding import Sweep, spec_or_sweep

from . import GOLDEN

_STORED = ("grown", "stopped", "joined", "moves", "peers-2", "judged-2")
_MODEL = {"model": "azure:m", "base_url": "http://127.0.0.1:9", "api_version": "v1", "headers": {"a": "b"}}
_TALKING = {
    "game": "werewolf",
    "deals": 9,
    "agents": [{"bot": "liar"}, _MODEL | {"reasoning": "low", "stream": True, "extra": {"a": 1}}],
    "stopping": {"goal": "ranking"},
    "judges": [{"panel": ["candour", "placing"], "mode": "score"}],
}
_SWEPT = {"game": "first-contact", "deals": 2, "agents": [{"bot": "random"}], "sweep": {"rounds": [3, 6]}}
_LOADING = (b'"python"', b'"command"', b'"holdout"', b'"tasks"', b'"embeddings"', b"_file", b".toml")
_LARGEST = 10_000  # deals, since a plan's size grows with them


def seeds():
    stored = [tomllib.loads((GOLDEN / "stored" / name / "spec.toml").read_text("utf-8")) for name in _STORED]
    return [json.dumps(spec).encode() for spec in (*stored, _TALKING, _SWEPT)]


def mutate(data, mutator):
    return mutator.json(data)


def check(data):
    """Returns the plans, unless the spec was refused."""
    try:
        tables = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(tables, dict) or any(word in data for word in _LOADING):
        return None
    try:
        loaded = spec_or_sweep(tables, None)
        specs = [member.spec for member in loaded.members] if isinstance(loaded, Sweep) else [loaded]
        build_judges(specs[0].judges or (), specs[0])
        return [_planned(spec) for spec in specs[:2] if spec.deals <= _LARGEST]
    except InputError as error:
        assert str(error)
        return None


def _planned(spec):
    plan, secrets = draft_plan(spec)
    with TemporaryDirectory() as place:
        write_plan(folder := RunFolder(Path(place)), plan, secrets)
        stored = read_plan(folder)
    assert (stored.spec.options, stored.schedule.matches) == (spec.options, plan.schedule.matches)
    assert stored.schedule.seats(0) == plan.schedule.seats(0)
    return stored
