"""Play through both of PettingZoo's interfaces, and verify the replays.

pip install 'darkforest[pettingzoo]'
python examples/training/pettingzoo_loop.py runs/pettingzoo
"""

import sys
from pathlib import Path

import darkforest
from darkforest.training.pettingzoo import AECEnv, ParallelEnv

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/pettingzoo")

# With a list of orders, an action is an index into it, and each observation has a mask.
poker = AECEnv("leduc-poker", actions=["Fold", "Call", "Raise"])
poker.reset(seed=0)
for agent in poker.agent_iter():
    observation, reward, terminated, truncated, info = poker.last()
    if terminated:
        print(agent, "scored", reward)
    poker.step(None if terminated else poker.action_space(agent).sample(observation["action_mask"]))
poker.save(folder / "leduc-poker.dfr")

# A model would be sent infos[agent]["messages"]. Here a reply with a random legal order stands in for its own.
forest = ParallelEnv("dark-forest", options={"rounds": 5}, actions="replies")
observations, infos = forest.reset(seed=0)
while forest.agents:
    replies = {agent: forest.action_space(agent).sample() for agent in forest.agents if infos[agent]["asked"]}
    observations, rewards, terminations, truncations, infos = forest.step(replies)
print(rewards)
forest.save(folder / "dark-forest.dfr")

for name in ("leduc-poker.dfr", "dark-forest.dfr"):
    print(name, darkforest.verify(folder / name).status)
