"""Observations grow only at their end, hold one seat's knowledge, and can be rebuilt from the replay."""

import io
import random
from dataclasses import replace

import pytest

from darkforest import make_env
from darkforest.agents.chat import Chat, chats_of
from darkforest.agents.prompt import prompt_for
from darkforest.engine import ALL, Answer, Conversation, Outcome, Request, Text
from darkforest.replays import read_matches
from support.toys import toy


def check_episode(game, seed=0):
    """Play at random, with faults and notes. Returns each seat's last observation."""
    env, roll, last = make_env(game), random.Random(seed).randrange, {}

    def check(seen):
        before = last.get(seen.seat)
        assert seen.new and seen.text == (before.text if before else "") + seen.new
        if before:
            assert seen.messages[:-2] == before.messages
            assert [each["role"] for each in seen.messages[-2:]] == ["assistant", "user"]
        assert seen.text.endswith(seen.messages[-1]["content"])
        last[seen.seat] = seen

    seen = env.reset(seed)
    while not seen.done:
        check(seen)
        order = seen.view.request.legal.sample(roll)
        faulty = [Answer(failure="malformed"), Answer(1.5), Answer(order, f"note {roll(9)} \ud83d")]
        seen = env.step(faulty[roll(3)] if roll(4) == 0 else order)
    for seat in range(env.seats):
        check(env.observe(seat))
    env.save(file := io.BytesIO())
    replay = next(read_matches(io.BytesIO(file.getvalue())))
    assert chats_of(env.game, replay.header, replay.frames) == [
        last[seat].messages for seat in range(env.seats)
    ]
    return last


def test_observations_grow_at_their_end_and_the_replay_rebuilds_them(contest):
    check_episode(contest)


def test_a_renderer_that_rewrites_its_past_is_found(monkeypatch):
    add = Chat._add

    def reworded(self, added):
        self.messages = tuple((role, content.replace("# Now", "# Then")) for role, content in self.messages)
        add(self, added)

    monkeypatch.setattr(Chat, "_add", reworded)
    with pytest.raises(AssertionError):
        check_episode("leduc-poker")


def test_the_first_observation_is_a_tournaments_prompt(contest):
    env = make_env(contest, seed=0)
    seen = env.reset()
    assert [each["content"] for each in seen.messages] == prompt_for(env.game, seen.view).texts()


def test_the_wording_is_frozen():
    env = make_env("kuhn-poker", opponents=lambda seen: "Pass", seat=0, seed=0)
    env.reset()
    env.step(Answer(failure="malformed"))
    seen = env.step(Answer("Bet", "<b>"))
    assert [each["content"] for each in seen.messages[2:]] == [
        ("(no order)"),
        (
            "# History, continued\n"
            "You gave no order.\n"
            "That was not accepted: the reply held no JSON order.\n"
            "\n"
            "# Now\n"
            "Your card is J.\n"
            "The pot holds 2 chips: 1 from you and 1 from your rival.\n"
            'Nobody has bet. "Pass" checks. "Bet" bets 1 chip.\n'
            "\n"
            "Your legal orders now:\n"
            '"Pass" or "Bet"\n'
            "\n"
            'Reply with {"order": ORDER}.'
        ),
        ('{"order": "Bet", "note": "\\u003cb>"}'),
        (
            'You ordered "Bet".\n'
            "You bet, for a stake of 2 chips in all.\n"
            "Seat 1 folds and loses 1 chip.\n"
            "\n"
            "The match is over."
        ),
    ]


def texts_by_own_card(game):
    """What seat 0 has read when it faces a bet, over enough deals to meet each rival card."""
    env, texts = make_env(game, opponents=lambda seen: "Bet", seat=0, seed=0), {}
    for _ in range(30):
        card = env.reset().view.events[0].data["card"]
        texts.setdefault(card, set()).add(env.step("Pass").text)
    return {card: len(each) for card, each in texts.items()}


def test_a_rivals_card_leaves_no_trace_and_a_planted_leak_does(monkeypatch):
    assert texts_by_own_card("kuhn-poker") == {"J": 1, "Q": 1, "K": 1}
    monkeypatch.setattr("darkforest.engine.table.Table.tell", tell_all)
    assert max(texts_by_own_card("kuhn-poker").values()) > 1


def tell_all(table, kind, to, /, **data):
    table._log.add(kind, ALL, data)


def test_the_last_observation_keeps_a_folded_hand_and_a_rivals_note_secret():
    env, texts = make_env("kuhn-poker", seed=0), {}
    for number in range(30):
        card = env.reset().view.events[0].data["card"]
        env.step("Bet")
        env.step(Answer("Pass", f"secret {number}"))
        texts.setdefault(card, set()).add(env.observe(0).text)
    assert [len(each) for each in texts.values()] == [1, 1, 1]


def talk(table):
    for number in range(3):
        table.tell("question", ALL, text=f"Question {number}?")
        yield Request(0, Text(50), "")
    return Outcome([0])


def alternating(view):
    turns = []
    for kind, _, data in view.events:
        if kind in ("question", "rejected"):
            turns[len(turns) // 2 * 2 :] = [data.get("text", "Again.")]
        elif kind in ("order", "failure"):
            turns.append(str(data.get("order")))
    return Conversation("Answer.", turns)


TALK = toy(talk, seats=1, conversation=alternating)


def test_a_games_own_conversation_is_kept_and_a_reply_is_its_order():
    env = make_env(TALK)
    seen = env.reset()
    seen = env.step(seen.read('Yes. {"order": 1}'))
    assert [each["content"] for each in seen.messages] == [
        "Answer.",
        "Question 0?",
        'Yes. {"order": 1}',
        "Question 1?",
    ]
    assert seen.orders is None


def test_of_one_turn_that_grows_only_the_added_lines_are_new():
    def growing(view):
        return Conversation(
            "Answer.", ["\n".join(e.data["text"] for e in view.events if e.kind == "question")]
        )

    env = make_env(replace(TALK, conversation=growing))
    env.reset()
    env.step("a")
    assert [each["content"] for each in env.step("b").messages[2:]] == [
        "a",
        "Question 1?",
        "b",
        "Question 2?",
    ]


@pytest.mark.parametrize(
    "conversation",
    [
        alternating,
        lambda view: Conversation(None, [view.last("question").data["text"]]),
        lambda view: Conversation(f"{len(view.events)} events", alternating(view).turns),
    ],
)
def test_a_conversation_only_grows_even_where_the_game_rewords_it(conversation):
    for seed in range(5):
        text = check_episode(replace(TALK, conversation=conversation), seed)[0].text
        assert all(f"Question {number}?" in text for number in range(3))
