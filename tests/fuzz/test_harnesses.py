"""The harnesses still fit the code, and their seeds get as deep as they are meant to. None of this needs atheris."""

import pytest

from darkforest.replays import Replay
from fuzz import calllog, episode, order, packet, replay, verdict
from fuzz.mutator import Mutator


@pytest.mark.parametrize(
    "target", [replay, calllog, order, verdict, episode], ids=lambda target: target.__name__
)
def test_a_harness_holds_on_its_seeds_and_on_a_mutation_of_each(target):
    if target is episode:
        pytest.importorskip("pyspiel")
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


def test_the_tasks_written_for_the_order_harness_are_valid():
    assert all(order.check(seed) for seed in order.seeds()[:4])


def test_a_harness_notices_a_planted_fault(monkeypatch):
    monkeypatch.setattr(Replay, "final_state", lambda self: {"x": float("nan")})
    with pytest.raises(ValueError, match="not JSON compliant"):
        replay.check(replay.seeds()[0])
