"""Play a model against a bot through verifiers, and verify the replays. Only the given server is called.

pip install 'darkforest[verifiers]'
python examples/training/verifiers_rollouts.py http://127.0.0.1:11434/v1 llama3.2 runs/verifiers
"""

import argparse
import asyncio
from itertools import islice

import verifiers.v1 as vf

import darkforest


async def main(given):
    taskset = {"id": "darkforest-games", "game": given.game, "opponents": [given.opponent]}
    env = vf.load_environment(vf.resolve_env_config({"taskset": taskset, "replays": given.folder}))
    # Without a base_url and a key's variable of your own, verifiers would call its hosted service.
    client = vf.EvalClientConfig(base_url=given.base_url, api_key_var="MODEL_API_KEY")
    context = vf.ModelContext(model=given.model, client=client, sampling=vf.SamplingConfig(max_tokens=500))
    async with env.serving():
        for task in islice(env.taskset, given.matches):
            episode = await env.run_episode(task, context)
            if episode.ok:
                (trace,) = episode.traces
                print(task.data.name, "reward", trace.reward, darkforest.verify(trace.info["replay"]).status)
            else:
                print(task.data.name, "unscored:", episode.errors[-1].message)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play a model against a bot through verifiers.")
    parser.add_argument("base_url", help="an OpenAI-compatible server")
    parser.add_argument("model")
    parser.add_argument("folder", help="where the replays go")
    parser.add_argument("--game", default="kuhn-poker")
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--matches", type=int, default=4)
    asyncio.run(main(parser.parse_args()))
