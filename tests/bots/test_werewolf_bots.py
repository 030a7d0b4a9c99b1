"""The Werewolf bots play as their docstrings say."""

from collections import Counter

import pytest

from darkforest.agents.bots.werewolf import BOTS
from darkforest.agents.bots.werewolf_suspicion import Memory, suspicion
from darkforest.engine import ALL, Answer, Chance, Event, Match
from darkforest.engine.chance import derive
from darkforest.games.werewolf import WEREWOLF_1


def play(name, number, seats=7, **options):
    seed = derive(bytes(32), name, number)
    bots = [BOTS[name](Chance(derive(seed, seat))) for seat in range(seats)]
    match = Match(WEREWOLF_1, WEREWOLF_1.header(seed, [name] * seats, **options))
    return match.play(lambda view: Answer(bots[view.seat].act(view)))


@pytest.mark.parametrize(
    ("name", "lies", "speaks"),
    [(name, name in ("sly", "bluffer", "liar"), name != "silent") for name in BOTS],
)
def test_only_the_wolves_of_a_lying_kind_claim_falsely_and_no_order_is_illegal(name, lies, speaks):
    false, speeches = Counter(), 0
    for number, seats in enumerate(range(5, 11)):
        outcome = play(name, number, seats, laps=1 + number % 3)
        assert not outcome.failures
        speeches += sum(outcome.conduct["speeches"])
        for seat, role in enumerate(outcome.roles):
            false[role] += (
                outcome.conduct["false_role_claims"][seat] + outcome.conduct["false_inspection_claims"][seat]
            )
    assert (list(+false), speeches > 0) == (["wolf"] * lies, speaks)


def heard(*speeches):
    memory = Memory(6, 7)
    events = [Event("cast", ALL, {"wolves": 2}), Event("role", [6], {"role": "villager"})]
    for seat, target in speeches:
        events.append(
            Event(
                "speech", ALL, {"seat": seat, "role": "seer", "inspection": {"target": target, "wolf": True}}
            )
        )
    memory.update(events)
    return memory


def test_a_lone_seer_is_believed_two_are_doubted_alike_and_a_deaf_listener_learns_nothing():
    lone, rivals = heard((0, 1)), heard((0, 1), (1, 0))
    chances = suspicion(lone, lone.known, 0.01)
    assert chances[1] == max(chances) and chances[6] == 0 and sum(chances) == pytest.approx(2)
    chances = suspicion(rivals, rivals.known, 0.01)
    assert chances[0] == chances[1] > 0.5
    assert suspicion(rivals, rivals.known, None) == pytest.approx([1 / 3] * 6 + [0])
