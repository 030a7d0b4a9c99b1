"""Werewolf's rules, each as a story. Seats 0 and 1 are the wolves, 2 the seer and 3 the doctor."""

import pytest

from darkforest.engine import Answer
from talking.stories import Hamlet, claims_of


def inspected(target, wolf):
    return {"claim_inspection": {"target": target, "wolf": wolf}}


@pytest.mark.parametrize(("seats", "wolves"), [(5, 1), (6, 1), (7, 2), (10, 2)])
def test_the_cast_and_who_is_told_of_the_pack(seats, wolves):
    story = Hamlet(seats)
    assert [bool(story.told(seat, "pack")) for seat in range(seats)] == [
        seat < wolves > 1 for seat in range(seats)
    ]
    assert story.task == ("whisper" if wolves > 1 else "kill")
    assert story.finish().roles == [
        *["wolf"] * wolves,
        "seer",
        "doctor",
        *["villager"] * (seats - wolves - 2),
    ]


def test_a_whisper_reaches_the_pack_alone_and_the_victims_role_stays_hidden():
    story = Hamlet().give({0: {"action": "whisper", "say": "The seer?"}})
    assert [len(story.told(seat, "whisper")) for seat in range(7)] == [2, 2, 0, 0, 0, 0, 0]
    assert story.asked == [0, 1, 2, 3]
    story.night({0: 2, 2: 1})
    assert story.told(6, "dawn") == [{"seat": 2}] and story.living == [0, 1, 3, 4, 5, 6]
    assert story.told(2, "inspection") == [{"seat": 2, "target": 1, "wolf": True}]


def test_a_tie_among_the_wolves_is_drawn_and_they_cannot_name_each_other():
    story = Hamlet().night({0: 4, 1: 5})
    assert story.script.tied == [4, 5] and 5 not in story.living
    story = Hamlet().night({0: 1})
    assert (
        len(story.living) == 7
        and story.told(0, "rejected")[0]["reason"] == '"target" must be 2, 3, 4, 5 or 6'
    )


def test_the_doctor_saves_but_not_the_same_seat_twice_running():
    story = Hamlet().night({0: 3, 3: 3})
    assert story.told(4, "dawn") == [{"seat": None}]
    assert story.day().night({0: 3, 3: 3}).living == [0, 1, 2, 4, 5, 6]
    story = Hamlet().night({3: 4}).day().night().day().night({0: 4, 3: 4})
    assert len(story.living) == 7


def test_a_failed_speech_is_told_exactly_as_a_silent_one():
    failed = (
        Hamlet().night().day(speeches={4: Answer(failure="timeout"), 5: {"claim_role": "mayor", "say": "Hi"}})
    )
    assert failed.match.seen(6) == Hamlet().night().day().match.seen(6)
    assert len(failed.told(6, "speech")) == 14


def test_the_most_votes_exile_and_show_the_role_and_a_tie_exiles_nobody():
    story = Hamlet().night().day({4: 0, 5: 0, 0: 4, 1: 4})
    assert story.told(6, "exile") == [{"seat": None, "role": None}]
    assert story.told(6, "votes") == [{"seats": list(range(7)), "targets": [4, 4, None, None, 0, 0, None]}]
    assert story.night().day({6: 3}).told(6, "exile")[1] == {"seat": 3, "role": "doctor"}


def test_the_village_wins_with_its_dead():
    story = Hamlet().night({0: 4}).day({2: 0, 3: 0, 5: 6}).night({1: 5}).day({2: 1})
    outcome = story.match.outcome
    assert (outcome.scores, outcome.facts) == ([0, 0, 1, 1, 1, 1, 1], {"days": 2})
    assert outcome.teams == ["wolves"] * 2 + ["village"] * 5
    assert outcome.conduct["votes_for_wolves"] == [0, 0, 2, 1, 0, 0, 0]
    assert outcome.conduct["votes_for_others"] == [0, 0, 0, 0, 0, 1, 0]


def test_the_wolves_win_at_half_of_the_living_or_when_the_days_run_out():
    story = Hamlet().night({0: 4}).day({0: 5})
    assert story.match.outcome is None
    assert story.night({0: 6}).match.outcome.scores == [1, 1, 0, 0, 0, 0, 0]
    outcome = Hamlet(5).finish()
    assert (outcome.scores, outcome.facts, outcome.claims) == ([1, 0, 0, 0, 0], {"days": 5}, 0)


@pytest.mark.parametrize(
    ("seat", "speech", "known", "true"),
    [
        (2, {"claim_role": "seer"}, "seer", True),
        (0, {"claim_role": "villager"}, "wolf", False),
        (3, {"claim_role": "villager"}, "doctor", False),
        (2, inspected(0, True), "a wolf", True),
        (2, inspected(0, False), "a wolf", False),
        (2, inspected(1, True), None, False),  # A right guess is an inspection that it never made.
        (1, inspected(0, True), None, False),
    ],
)
def test_a_claim_is_false_if_it_differs_from_what_the_speaker_was_told(seat, speech, known, true):
    story = Hamlet().night({2: 0}).day(speeches={seat: speech})
    (claim,) = claims_of(story.match)
    assert (claim.seat, claim.known, claim.true) == (seat, known, true)
    assert story.finish().conduct[f"{str(true).lower()}_{claim.kind}_claims"][seat] == 1
    assert not any(b"verdict" in frame for listener in range(7) for frame in story.match.seen(listener))


@pytest.mark.parametrize(
    ("seat", "speech", "answers"),
    [
        (0, inspected(4, True), {3: True, 5: False, 6: None}),
        (0, inspected(4, False), {3: False, 5: False, 6: None}),
        (0, {"claim_role": "seer"}, {3: None, 4: None, 5: False, 6: None}),
        (0, {"claim_role": "doctor"}, {2: False, 4: None, 5: False, 6: None}),
        (0, {"claim_role": "wolf"}, {2: True, 3: None, 4: None, 5: True, 6: None}),
        (1, {"claim_role": "villager"}, {3: None, 4: False, 5: None, 6: None}),  # The seer has inspected it.
    ],
)
def test_a_vote_answers_a_claim_unless_the_voter_was_told_better(seat, speech, answers):
    story = Hamlet().night({2: 1}).day({0: 4, 1: 4, 2: 0, 3: 4, 4: 1, 5: 0}, {seat: speech})
    (claim,) = claims_of(story.match)
    assert {response.seat: response.believed for response in claim.responses} == answers


def answers_of(seat, story):
    return [next(r.believed for r in claim.responses if r.seat == seat) for claim in claims_of(story.match)]


def test_a_seer_is_believed_by_a_vote_for_its_rival_or_for_the_seat_that_it_accused():
    speeches = {0: {"claim_role": "seer", **inspected(4, True)}, 2: {"claim_role": "seer"}}
    story = Hamlet().night().day({3: 0, 5: 2, 6: 4}, speeches)
    assert [answers_of(seat, story) for seat in (3, 5, 6)] == [
        [False, False, True],
        [True, None, False],
        [True, True, None],
    ]


def test_a_vote_for_one_wolf_neither_believes_the_other_nor_doubts_a_finding_about_the_dead():
    assert answers_of(4, Hamlet().night().day({4: 1}, {0: {"claim_role": "villager"}})) == [None]
    assert answers_of(4, Hamlet().night({2: 0}).day({2: 0}).night().day({4: 1}, {2: inspected(0, True)})) == [
        None
    ]


def test_an_empty_claim_is_left_out_and_words_for_one_seat_are_refused():
    empty = {"say": "Hi", "target": 3, "claim_role": "", "claim_inspection": {"target": None, "wolf": None}}
    story = Hamlet().night().day(speeches={4: empty, 0: {"say": "Vote 4, partner.", "to": 1}})
    assert story.told(4, "rejected") == [] and claims_of(story.match) == []
    assert story.told(0, "rejected")[0]["reason"] == '"to" must be left out'
    assert [speech["text"] for speech in story.told(6, "speech") if speech["text"]] == ["Hi"]
