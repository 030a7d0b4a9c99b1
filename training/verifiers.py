"""Any contest as a verifiers environment: a taskset of seeds, an env that plays them, and a harness.

Only a finished match is given a reward. One that a provider's fault or a limit of the rollout cuts short is an error
in verifiers' record, so it counts neither as a loss nor as a draw.
"""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path
from typing import Any

from ..engine import InputError
from ..providers.finishes import meaning_of
from .env import Env, make_env
from .extras import library
from .observation import Observation

__all__ = ["ChatHarness", "GameEnv", "GameTaskset"]

vf = library("verifiers.v1", "verifiers")
_httpx = library("httpx", "verifiers")
_message_to_wire = library("verifiers.v1.dialects.chat", "verifiers").message_to_wire

_MOST_SKIPPED = 1000  # seeds in a row
_FINISH = "finish_reason"  # in a trace's info


class GameConfig(vf.TasksetConfig):
    """The keys of `make_env`. Without opponents the model plays every seat, each in a trace of its own."""

    game: str = "kuhn-poker"
    opponents: list[str] | None = None
    seat: int | None = None
    options: dict[str, Any] | None = None
    retries: int = 1
    seed: int | str = 0


class GameData(vf.TaskData):
    seed: str


class GameTask(vf.Task[GameData, vf.State, vf.TaskConfig]):
    """One seed. The rollouts of a task share the deal, the seat and the opponents."""


def _env_of(config: GameConfig) -> Env:
    env = make_env(
        config.game,
        opponents=config.opponents,
        seat=config.seat,
        options=config.options,
        retries=config.retries,
    )
    if env.game.lacks_rulebook(env.options):
        raise InputError(
            f"{env.game.name} has no rulebook, so a model would not be told how to play. "
            "Give the text of one as the option rulebook, or choose another game."
        )
    return env


class GameTaskset(vf.Taskset[GameTask, GameConfig]):
    INFINITE = True

    def load(self) -> Iterator[GameTask]:
        """Leaves out each seed whose match ends before the model's first turn, since a rollout needs one."""
        env, skipped = _env_of(self.config), 0
        for number in count():
            seed = f"{self.config.seed}/{number}"
            skipped = skipped + 1 if env.reset(seed).done else 0
            if skipped == _MOST_SKIPPED:
                raise InputError(f"{env.game.name} never asks this seat for an order. Choose another seat.")
            if not skipped:
                yield GameTask(GameData(name=f"{env.game.name}#{number}", seed=seed), self.config.task)


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """One model call for each turn, from this process. Each of verifiers' own would download and start a program."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: object, data: Any
    ) -> Any:
        system = [{"role": "system", "content": data.system_prompt}] if data.system_prompt else []
        body = {"model": ctx.model, "messages": [*system, *map(_message_to_wire, data.prompt)]}
        # The endpoint is verifiers' own server on this machine, so no proxy or certificate has a part in it.
        async with _httpx.AsyncClient(
            timeout=None, trust_env=False, verify=endpoint.startswith("https")
        ) as client:
            response = await client.post(
                f"{endpoint}/chat/completions", json=body, headers={"authorization": f"Bearer {secret}"}
            )
        if response.is_error:
            return vf.ProgramResult(exit_code=1, stdout="", stderr=response.text)
        # A trace keeps only the ordinary finish reasons, and the others tell a refusal or a server's fault.
        trace.info[_FINISH] = response.json()["choices"][0].get("finish_reason")
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class GameEnvConfig(vf.EnvConfig):
    # verifiers' default is a hosted sandbox, and a game runs nothing that the model writes.
    player: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())  # pyright: ignore
    replays: Path | None = None  # a folder, which gets a replay file for each finished match


class GameEnv(vf.Env[GameEnvConfig]):
    async def run(self, task: Any, agents: Any) -> None:
        env = _env_of(self.taskset.config)
        seen = env.reset(task.data.seed)
        chats: dict[int, Any] = {}
        # An error that is raised in here fails every seat's trace.
        async with AsyncExitStack() as stack:
            while not seen.done:
                if seen.seat not in chats:
                    opening = agents.player.interaction(_with_rulebook(task, seen))
                    chats[seen.seat] = await stack.enter_async_context(opening)
                seen = env.step(await _answer(chats[seen.seat], seen))
            if seen.reward is None:
                raise InputError(f"no rule of {env.game.name} scores this match, so it has no reward.")
        traces = {seat: chat.trace for seat, chat in chats.items()}
        for seat, trace in traces.items():
            trace.record_reward("score", env.observe(seat).reward)
            trace.info["seat"] = seat
        if self.config.replays:
            path = self.config.replays / f"{next(iter(traces.values())).id}.dfr"
            await asyncio.to_thread(env.save, path)
            for trace in traces.values():
                trace.info["replay"] = str(path)


def _with_rulebook(task: Any, first: Observation) -> Any:
    """A system prompt that the user set in verifiers follows the game's own."""
    own = [each["content"] for each in first.messages if each["role"] == "system"]
    return task.with_data(system_prompt="\n\n".join(filter(None, [*own, task.data.system_prompt])) or None)


async def _answer(chat: Any, seen: Observation) -> Any:
    segment = await chat.turn(seen.messages[-1]["content"])
    trace = chat.trace
    if segment.terminated:
        # verifiers decides by an error's type whether to try again, so a provider's fault keeps its own.
        error = trace.last_error
        kind = vf.ProviderError if error and error.type == "ProviderError" else vf.EnvError
        raise kind(
            f"the match is unfinished and has no reward: {error.message if error else trace.stop_condition}"
        )
    reason = trace.info.pop(_FINISH, None) or trace.calls[-1].finish_reason
    if (finish := meaning_of([reason])) and finish.failure == "outage":
        raise vf.ProviderError(f"the server gave the finish reason {finish.reason!r}")
    return seen.read(segment.messages[-1].content, reason)
