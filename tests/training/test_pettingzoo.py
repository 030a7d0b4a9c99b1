"""PettingZoo's own tests, and what they leave out."""

import pytest

import darkforest
from darkforest import InputError
from darkforest.training.pettingzoo import AECEnv, ParallelEnv
from support.toys import BIDS

LEDUC = ["Fold", "Call", "Raise"]
FOREST = [{"action": "grow"}, {"action": "hide"}, *({"action": "strike", "target": n} for n in range(4))]

# It advises Box or Discrete actions, which cannot hold free text, and a picture.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Action space for each agent|Environment has not defined a render"
)


def conforms(game, **settings):
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

    def seeded(env):
        env.reset(seed=0)
        for number, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(number)
        return env

    api_test(seeded(AECEnv(game, **settings)))
    parallel_api_test(seeded(ParallelEnv(game, **settings)))
    seed_test(lambda: AECEnv(game, **settings))
    parallel_seed_test(lambda: ParallelEnv(game, **settings))


@pytest.mark.parametrize("actions", ["orders", "replies", LEDUC])
def test_pettingzoos_tests_pass_on_leduc_poker(actions):
    conforms("leduc-poker", actions=actions)


@pytest.mark.slow
@pytest.mark.parametrize("actions", ["orders", "replies"])
def test_pettingzoos_tests_pass_on_every_contest(contest, actions):
    conforms(contest, actions=actions)


@pytest.mark.slow
def test_pettingzoos_tests_pass_on_a_list_of_structured_orders():
    conforms("dark-forest", actions=FOREST)


def test_pettingzoos_tests_find_an_ignored_seed(monkeypatch):
    monkeypatch.setattr("darkforest.training.env.seed_from", lambda seed: next(seeds))
    seeds = (bytes([number]) * 32 for number in range(99))
    with pytest.raises(AssertionError, match="Incorrect"):
        conforms("liars-dice")


@pytest.mark.parametrize(
    ("game", "actions"), [("werewolf", "orders"), ("allocation", "replies"), ("leduc-poker", LEDUC)]
)
def test_sampled_actions_are_legal_and_the_rewards_are_the_replays(game, actions, tmp_path):
    env, rewards = AECEnv(game, actions=actions), {}
    env.reset(seed=0)
    for number, agent in enumerate(env.agent_iter()):
        observation, rewards[agent], terminated, _, _ = env.last()
        space = env.action_space(agent)
        space.seed(number)
        action = None if terminated else space.sample(observation.get("action_mask"))
        assert terminated or space.contains(action)
        env.step(action)
    env.save(tmp_path / "match.dfr")
    assert darkforest.verify(tmp_path / "match.dfr").status == "verified"
    rows = darkforest.match_rows(tmp_path / "match.dfr")
    assert rewards == {f"seat_{row['seat']}": row["score"] for row in rows}
    assert not any(row["violations"] or row["defaults"] for row in rows)


@pytest.mark.parametrize("window", [40, 8192])
def test_an_observation_is_the_end_of_the_text(window):
    env = AECEnv("leduc-poker", actions=LEDUC, window=window)
    env.reset(seed=0)
    observation, *_, info = env.last()
    assert observation["observation"].tobytes().rstrip(b"\0") == info["text"].encode()[-window:]
    assert (observation["action_mask"].tolist(), info["orders"]) == ([0, 1, 1], ["Call", "Raise"])
    assert env.observe("seat_1")["action_mask"].tolist() == [0, 0, 0]


def test_after_a_rejected_order_only_that_agent_is_asked():
    env = ParallelEnv(BIDS)
    env.reset(seed=0)
    *_, infos = env.step({"seat_0": 1, "seat_1": 9, "seat_2": 3})
    assert [info["asked"] for info in infos.values()] == [False, True, False]
    env.step({"seat_0": 3, "seat_1": 2})
    _, rewards, terminations, _, _ = env.step(dict.fromkeys(env.agents, 1))
    assert (list(rewards.values()), all(terminations.values()), env.agents) == ([2, 3, 4], True, [])


def test_bad_input_is_refused_and_leaves_the_turn_as_it_was():
    for settings in ({"actions": "text"}, {"actions": []}, {"window": 0}):
        with pytest.raises(InputError, match="must be"):
            AECEnv("kuhn-poker", **settings)
    env = ParallelEnv(BIDS, actions=[1, 2, 3])
    with pytest.raises(InputError, match="Call reset"):
        env.step({})
    env.reset()
    with pytest.raises(InputError, match="no action was given for seat_2"):
        env.step({"seat_0": 2, "seat_1": 2})
    with pytest.raises(InputError, match="from 0 to 2"):
        env.step({"seat_0": 2, "seat_1": 2, "seat_2": -1})
    env.step(dict.fromkeys(env.agents, 0))
    assert list(env.step(dict.fromkeys(env.agents, 0))[1].values()) == [2, 2, 2]
