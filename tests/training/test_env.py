"""Stepping, opponents, seeds, branches and saved episodes."""

import io
import random
import subprocess
import sys

import numpy as np
import pytest

import darkforest
from darkforest import InputError, make_env
from darkforest.agents import Bot
from darkforest.engine import Action, Actions, Answer, Integer, Match, Outcome, Request
from darkforest.replays import read_matches
from support.runs import cli
from support.toys import BIDS, DICE, NUMBERS, toy
from support.viewing import view

GROW = {"action": "grow"}


def finish(env, order=None):
    """With one order throughout, or else the defaults."""
    seen = env.observe()
    while not seen.done:
        seen = env.step(seen.view.request.default if order is None else order)
    return seen


def saved(env):
    file = io.BytesIO()
    env.save(file)
    return file.getvalue()


def replay(env):
    return next(read_matches(io.BytesIO(saved(env))))


def episodes(env, count):
    return [(env.reset(), finish(env), replay(env))[2] for _ in range(count)]


def forest(**more):
    env = make_env("dark-forest", **{"opponents": "random", "options": {"rounds": 6}, "seed": 1} | more)
    env.reset()
    return env


def test_an_episode_is_the_match_that_the_same_answers_give():
    env = make_env("kuhn-poker", seed=3)
    assert (env.reset().orders, env.observe().reward) == (["Pass", "Bet"], None)
    assert env.observe().schema == {"type": "string", "enum": ["Pass", "Bet"]}
    answers = [Answer("Raise"), Answer("Bet", "bluffing"), Answer(failure="malformed"), Answer("bet")]
    assert [env.step(answer).seat for answer in answers] == [0, 1, 1, 0]
    match = Match(env.game, replay(env).header)
    for answer in answers:
        match.submit([answer])
    assert replay(env).frames == match.frames
    assert [env.observe(seat).reward for seat in (0, 1)] == [1.0, -1.0]
    assert (env.outcome.failures, env.outcome.defaults) == ({"illegal": [1, 1], "malformed": [0, 1]}, [0, 1])


def test_without_retries_the_default_is_played_at_once():
    env = make_env("kuhn-poker", retries=0)
    env.reset()
    assert env.step("Raise").seat == 1


def test_a_reply_counts_only_once_it_is_read():
    reply = '<think>{"order": "Pass"}</think> I will bet. {"Order": "bet", "note": "weak"}'
    env = make_env("kuhn-poker")
    seen = env.reset()
    assert seen.read(reply) == Answer("Bet", "weak")
    assert "not accepted" in env.step(reply).new
    assert seen.read("Bet") == seen.read(None) == Answer(failure="malformed")
    assert seen.read('{"order": "Bet"} or perhaps', "length") == Answer(failure="truncated")
    assert seen.read(reply, "content_filter") == Answer(failure="refusal")
    with pytest.raises(InputError, match="Ask it again"):
        seen.read(reply, "abort")


def test_a_reward_is_in_points_and_none_where_no_rule_scores():
    def ending(**outcome):
        def play(table):
            yield Request(0, NUMBERS, 1)
            return Outcome([250, -250], **outcome)

        env = make_env(toy(play))
        env.reset()
        return env.step(1).reward

    assert (ending(unit=1000), ending(facts={"scored": 0})) == (0.25, None)


def test_numpys_integers_are_integers():
    def play(table):
        first = yield Request(0, NUMBERS, 1)
        second = yield Request(0, Actions([Action("pay", {"sum": Integer(0, 9)})]), {"sum": 0})
        return Outcome([first, second["sum"]])

    env = make_env(toy(play), seed=np.int64(1))
    env.reset()
    env.step(np.int64(3), seat=np.int32(0))
    env.step({"action": "pay", "sum": np.int8(7)})
    assert env.outcome.points == [3, 7]


def test_simultaneous_orders_are_held_and_may_come_in_any_order():
    def played(seats):
        env = make_env(BIDS, seed=0)
        env.reset()
        for _ in range(2):
            before = [env.observe(seat).text for seat in range(3)]
            for seat in seats[:2]:
                env.step(seat + 1, seat=seat)
            assert env.waiting == seats[2:]
            assert [env.observe(seat).text for seat in range(3)] == before
            with pytest.raises(InputError, match="is not asked"):
                env.step(1, seat=seats[0])
            env.step(seats[2] + 1)
        assert env.outcome.points == [2, 4, 6]
        return saved(env)

    assert played([0, 1, 2]) == played([2, 0, 1])


def test_a_seed_fixes_the_episodes_that_follow_and_without_one_they_are_fresh():
    def digests(**more):
        return [each.digest for each in episodes(make_env("leduc-poker", opponents="random", **more), 4)]

    assert digests(seed=5) == digests(seed=5)
    assert len({*digests(seed=5), *digests(seed=6), *digests(), *digests()}) == 16
    env = make_env("leduc-poker", opponents="random")
    env.reset()
    env.reset(seed=5)
    assert [each.digest for each in episodes(env, 3)] == digests(seed=5)[1:]


def test_training_does_not_play_the_deals_of_a_run_with_the_same_seed(tmp_path):
    agents = [{"bot": "random"}, {"bot": "equilibrium"}]
    darkforest.run({"game": "kuhn-poker", "seed": 0, "deals": 3, "agents": agents}, tmp_path / "run")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*.dfr"))
    assert stored
    assert not any(each.header.seed in stored for each in episodes(make_env("kuhn-poker", seed=0), 3))


def test_the_seat_and_the_opponents_are_drawn_for_each_episode():
    class Passer(Bot):
        def act(self, view):
            return "Pass"

    def bettor(seen):
        assert f"You are seat {seen.seat}" in seen.text
        return seen.read('{"order": "Bet"}')

    pool = ["equilibrium", Passer, bettor]
    played = episodes(make_env("kuhn-poker", opponents=pool, seed=0, name="me"), 40)
    names = ("equilibrium", "Passer", "bettor")
    assert {tuple(each.header.seats) for each in played} == {
        seats for name in names for seats in (("me", name), (name, "me"))
    }
    assert not any(each.outcome().failures for each in played)
    fixed = episodes(make_env("kuhn-poker", opponents=pool, seat=1, seed=0), 10)
    assert {each.header.seats[1] for each in fixed} == {"policy"}


def test_an_opponents_function_that_raises_costs_it_nothing_and_is_asked_again():
    faults = [ConnectionError]

    def flaky(seen):
        if faults:
            raise faults.pop()
        return "Bet"

    env = make_env("kuhn-poker", opponents=flaky, seat=0)
    env.reset()
    with pytest.raises(ConnectionError):
        env.step("Bet")
    assert abs(env.observe().reward) == 2
    assert not env.outcome.failures


def test_a_match_may_be_over_before_the_callers_first_turn():
    def play(table):
        return Outcome([0, (yield Request(0, NUMBERS, 1))])

    seen = make_env(toy(play), opponents=lambda seen: 3, seat=1).reset()
    assert (seen.done, seen.reward, seen.orders) == (True, 3.0, [])
    assert seen.text == "You are seat 1.\n\nThe match is over."


@pytest.mark.parametrize("opponents", [None, "random", "veteran"])
def test_a_branch_from_any_step_repeats_its_parent_and_leaves_it_alone(opponents):
    env = forest(opponents=opponents, options={"rounds": 3})
    roll, orders, texts = random.Random(0).randrange, [], []
    while not (seen := env.observe()).done:
        finish(env.branch(), GROW)
        texts.append(seen.text)
        orders.append(seen.view.request.legal.sample(roll) if roll(4) else "nonsense")
        env.step(orders[-1])
    untouched = forest(opponents=opponents, options={"rounds": 3})
    for order in orders:
        untouched.step(order)
    assert saved(untouched) == saved(env)
    for steps, text in enumerate(texts):
        branch = env.branch(steps)
        assert branch.observe().text == text
        for order in orders[steps:]:
            branch.step(order)
        assert saved(branch) == saved(env)


def test_a_branchs_seed_changes_the_bots_from_there_on_even_within_a_simultaneous_turn():
    env = make_env(BIDS, opponents="random", seat=2, seed=0)
    env.reset()
    env.step(1)
    endings = []
    for seed in range(12):
        branch = env.branch(seed=seed)
        finish(branch, 1)
        endings.append(
            next(event.data["bids"] for event in replay(branch).events() if event.kind == "reveal")
        )
        again = branch.branch(0)
        finish(again, 1)
        assert saved(again) == saved(branch)
    assert len({tuple(first) for first, _ in endings}) == 1
    assert len({tuple(second) for _, second in endings}) > 4


def test_a_branch_does_not_ask_an_opponents_function_for_the_past():
    asked = []
    env = make_env(DICE, opponents=lambda seen: asked.append(seen.text) or len(asked), seat=1)
    env.reset()
    finish(env)
    assert saved(env.branch()) == saved(env)
    assert len(asked) == 2


def test_an_order_that_is_changed_afterwards_changes_no_branch():
    env, order = forest(), dict(GROW)
    env.step(order)
    order["action"] = "hide"
    assert env.branch().observe().text == env.observe().text


def test_saved_episodes_verify_and_show_and_are_never_overwritten(tmp_path):
    env, path = forest(options={"rounds": 2, "seats": 3}, seat=2), tmp_path / "new" / "one.dfr"
    finish(env, GROW)
    env.save(path)
    assert cli("verify", path).code == 0
    assert "seat 2: policy" in darkforest.show(path, 0)
    assert replay(env).header.options == {"rounds": 2}
    with pytest.raises(InputError, match="never overwritten"):
        env.save(path, match=1)
    assert path.read_bytes() == saved(env)
    with (tmp_path / "many.dfr").open("xb") as file:
        for number in range(3):
            branch = env.branch(1, seed=number)
            finish(branch)
            branch.save(file, number)
    assert darkforest.verify(tmp_path / "many.dfr").status == "verified"
    assert [each["match"] for each in darkforest.match_data(tmp_path / "many.dfr")] == [0, 1, 2]


@pytest.mark.slow
def test_the_viewer_opens_a_saved_episode(tmp_path):
    async def script(user):
        screens.append(await user.press())

    env, screens = forest(options={"rounds": 2}), []
    finish(env, GROW)
    env.save(tmp_path / "episode.dfr")
    view(tmp_path / "episode.dfr", script, size=(120, 40), match=0)
    assert "policy" in screens[0]


@pytest.mark.parametrize(
    ("game", "given", "remedy"),
    [
        ("kuhn", {}, "Choose from"),
        (None, {}, "must be a name"),
        ("exam", {}, "only contests"),
        ("peer-review", {}, "only contests"),
        ("kuhn-poker", {"opponents": "equilibrum"}, "Did you mean 'equilibrium'"),
        ("kuhn-poker", {"opponents": []}, "Leave out opponents"),
        ("kuhn-poker", {"opponents": [3]}, "Give a bot's name"),
        ("kuhn-poker", {"opponents": dict}, "Give a bot's name"),
        ("kuhn-poker", {"opponents": Bot(None)}, "give the class Bot"),
        ("kuhn-poker", {"seat": 0}, "Add opponents"),
        ("kuhn-poker", {"opponents": "random", "seat": 2}, "from 0 to 1"),
        ("kuhn-poker", {"opponents": "random", "seat": True}, "from 0 to 1"),
        ("kuhn-poker", {"options": {"seats": 3}}, "seats must be 2"),
        ("kuhn-poker", {"options": [1]}, "must be a dict"),
        ("dark-forest", {"options": {"round": 3}}, "Did you mean 'rounds'"),
        ("kuhn-poker", {"retries": -1}, "from 0 to 10"),
        ("kuhn-poker", {"seed": 0.5}, "integer or text"),
        ("kuhn-poker", {"name": "a\nb"}, "one line"),
    ],
)
def test_bad_settings_are_refused_with_a_remedy(game, given, remedy):
    with pytest.raises(InputError, match=remedy):
        make_env(game, **given)


def test_calls_out_of_turn_are_refused_and_change_nothing(tmp_path):
    env = make_env("kuhn-poker", opponents="random", seat=0, seed=0)
    with pytest.raises(InputError, match=r"Call reset\(\) first"):
        env.step("Bet")
    first = env.reset()
    for call, remedy in [
        (lambda: env.observe(1), "is an opponent's"),
        (lambda: env.step("Bet", seat=1), "is an opponent's"),
        (lambda: env.step(Answer(failure="outage")), "Choose from: crash"),
        (lambda: env.branch(1), "from 0 to 0"),
        (lambda: env.save(tmp_path / "early.dfr"), "Step until it is done"),
        (lambda: first.read({"order": "Bet"}), "takes a reply's text"),
    ]:
        with pytest.raises(InputError, match=remedy):
            call()
    assert env.observe().text == first.text
    last = env.step("Bet")
    with pytest.raises(InputError, match="the episode is over"):
        env.step("Bet")
    with pytest.raises(InputError, match="no reply to read"):
        last.read("")
    with pytest.raises(InputError, match="path or a file"):
        env.save(io.StringIO())


@pytest.mark.slow
def test_neither_library_is_loaded_until_its_adapter_is_and_a_missing_one_is_named():
    code = """
import importlib, sys, darkforest
darkforest.make_env("kuhn-poker").reset()
print({"pettingzoo", "gymnasium", "verifiers"} & set(sys.modules))

class Absent:
    def find_spec(self, name, *_):
        if name in ("pettingzoo", "verifiers"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Absent())
for extra in ("pettingzoo", "verifiers"):
    try:
        importlib.import_module(f"darkforest.training.{extra}")
    except darkforest.InputError as error:
        print(str(error).partition(": ")[2])
"""
    done = subprocess.run(
        [sys.executable, "-P", "-c", code], capture_output=True, encoding="utf-8", check=True
    )
    assert done.stdout.splitlines() == [
        "set()",
        "pip install 'darkforest[pettingzoo]'",
        "pip install 'darkforest[verifiers]'",
    ]
