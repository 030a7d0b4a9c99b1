"""The harnesses still fit the code, and their seeds get as deep as they are meant to. None of this needs atheris."""

from importlib import import_module

import pytest

from darkforest.replays import Replay
from fuzz import TARGETS, order, packet, replay
from fuzz.mutator import Mutator

QUICK = ("calllog", "verdict", "response", "phrase")
LIBRARIES = {"episode": ["pyspiel"], "move": ["pyspiel", "textarena"], "spec": ["pyspiel", "textarena"]}


@pytest.mark.parametrize(
    "name",
    [
        name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
        for name in TARGETS
        if name != "packet"
    ],
)
def test_a_harness_holds_on_its_seeds_and_on_a_mutation_of_each(name):
    for library in LIBRARIES.get(name, ()):
        pytest.importorskip(library)
    target = import_module(f"fuzz.{name}")
    seeds = target.seeds()
    mutants = [target.mutate(seed, Mutator(number)) for number, seed in enumerate(seeds)]
    assert mutants != seeds
    for data in [*seeds, *mutants]:
        target.check(data)


@pytest.mark.slow
def test_a_changed_packet_is_sealed_again():
    archive, *changes = packet.seeds()
    packet.check(packet.mutate(archive, Mutator(0)))
    plan = next(seed for seed in changes if seed.startswith(b"rerun-1.zip\nplan.json\n"))
    found = packet.check(plan.replace(b'"created": "2', b'"created": "3'))
    assert found.root != packet.check(plan).root
    assert found.matches == 1
    assert [each for each in found.problems if not each.startswith(("tables/", "README.md"))] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["spec", "userfile", "imported", "phrase"])
def test_no_seed_is_refused(name):
    for library in LIBRARIES.get(name, ()):
        pytest.importorskip(library)
    target = import_module(f"fuzz.{name}")
    assert [seed[:80] for seed in target.seeds() if not target.check(seed)] == []


def test_the_tasks_written_for_the_order_harness_are_valid():
    assert all(order.check(seed) for seed in order.seeds()[:4])


def test_a_harness_notices_a_planted_fault(monkeypatch):
    monkeypatch.setattr(Replay, "final_state", lambda self: {"x": float("nan")})
    with pytest.raises(ValueError, match="not JSON compliant"):
        replay.check(replay.seeds()[0])
