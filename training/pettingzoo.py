"""Any contest as a PettingZoo environment, in which the agent `seat_N` plays seat N.

PettingZoo wants observations that are arrays, so an agent gets the end of its text as UTF-8 bytes. The whole
text is in its `info`.
"""

import os
from collections.abc import Mapping, Sequence
from typing import IO, Any, ClassVar, Literal

import numpy as np

from ..agents.prompt import takes_whole_reply
from ..engine import Game, InputError, View
from ..engine.orders import accepts
from ..games.quoting import quote
from .env import make_env
from .extras import library
from .observation import Observation

__all__ = ["AECEnv", "ParallelEnv"]

_pettingzoo = library("pettingzoo", "pettingzoo")
_spaces = library("gymnasium", "pettingzoo").spaces

Actions = Literal["orders", "replies"] | Sequence[Any]
_ByAgent = dict[str, Any]


class _AnswerSpace(_spaces.Space):
    """Orders, or replies that hold one. Any can be submitted, and `sample` draws one that is legal now."""

    is_np_flattenable = False

    def __init__(self, game: Game, of_replies: bool) -> None:
        super().__init__()  # pyright: ignore[reportUnknownMemberType]
        self.view: View | None = None  # None while the agent is not asked
        self._game = game
        self._of_replies = of_replies

    def sample(self, mask: None = None, probability: None = None) -> Any:
        if self.view is None:
            return ""
        order = self.view.request.legal.sample(lambda bound: int(self.np_random.integers(bound)))
        is_wrapped = self._of_replies and not takes_whole_reply(self._game, self.view)
        return quote({"order": order}) if is_wrapped else order

    def contains(self, x: object) -> bool:
        return isinstance(x, str if self._of_replies else str | int | dict)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _AnswerSpace) and other._of_replies == self._of_replies


class _Adapter:
    """What the two interfaces share."""

    metadata: ClassVar[dict[str, Any]] = {"name": "darkforest", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        game: str | Game,
        *,
        options: Mapping[str, Any] | None = None,
        retries: int = 1,
        actions: Actions = "orders",
        window: int = 8192,
    ) -> None:
        """`actions` says what `step` takes: "orders", a model's "replies", or an index into a list of orders
        that you give, which comes with an action mask. `window` is the length of an observation in bytes.
        """
        self._env = make_env(game, options=options, retries=retries)
        self._listed = list(actions) if isinstance(actions, list | tuple | range) else []
        self._takes_replies = not self._listed and actions == "replies"
        if not self._listed and actions not in ("orders", "replies"):
            raise InputError(
                f'actions must be "orders", "replies" or a list of orders, not {actions!r:.100}.'
            )
        if type(window) is not int or window < 1:
            raise InputError(f"window must be a positive number of bytes, not {window!r:.100}.")
        self._window = window
        self.possible_agents = [f"seat_{seat}" for seat in range(self._env.seats)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self._new_action_space() for agent in self.possible_agents}
        self._seen: dict[str, Observation] = {}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> dict[str, Any]:
        seen = self._seen[agent]
        text = seen.text[-self._window :].encode()[-self._window :].ljust(self._window, b"\0")
        observation: dict[str, Any] = {"observation": np.frombuffer(bytearray(text), np.uint8)}
        if self._listed:
            observation["action_mask"] = np.array([_is_legal(seen, each) for each in self._listed], np.int8)
        return observation

    def save(self, file: str | os.PathLike[str] | IO[bytes], match: int = 0) -> None:
        """Write the finished episode as a replay."""
        self._env.save(file, match)

    def _new_observation_space(self) -> Any:
        mask = {"action_mask": _spaces.Box(0, 1, (len(self._listed),), np.int8)} if self._listed else {}
        return _spaces.Dict({"observation": _spaces.Box(0, 255, (self._window,), np.uint8)} | mask)

    def _new_action_space(self) -> Any:
        if self._listed:
            return _spaces.Discrete(len(self._listed))
        return _AnswerSpace(self._env.game, self._takes_replies)

    def _begin(self, seed: int | None) -> None:
        self._env.reset(seed)
        self.agents = self.possible_agents[:]
        self._look()

    def _look(self) -> None:
        self._seen = {agent: self._env.observe(seat) for seat, agent in enumerate(self.possible_agents)}
        for agent, space in self.action_spaces.items():
            if isinstance(space, _AnswerSpace):
                space.view = self._seen[agent].view

    def _asked(self) -> list[str]:
        return [self.possible_agents[seat] for seat in self._env.waiting]

    def _order(self, agent: str, action: Any) -> Any:
        if self._takes_replies:
            return self._seen[agent].read(action)
        if not self._listed:
            return action
        if not self.action_spaces[agent].contains(action):
            raise InputError(
                f"an action must be an integer from 0 to {len(self._listed) - 1}, not {action!r:.100}."
            )
        return self._listed[int(action)]

    def _results(self) -> tuple[_ByAgent, _ByAgent, _ByAgent, _ByAgent]:
        """Rewards, terminations, truncations and infos. An episode that ends without a score is truncated."""
        seen = self._seen.items()
        return (
            {agent: each.reward or 0.0 for agent, each in seen},
            {agent: each.done and each.reward is not None for agent, each in seen},
            {agent: each.done and each.reward is None for agent, each in seen},
            {agent: _info(each) for agent, each in seen},
        )


def _is_legal(seen: Observation, order: Any) -> bool:
    return seen.view is not None and accepts(seen.view.request.legal, order)


def _info(seen: Observation) -> dict[str, Any]:
    asked = {"asked": seen.view is not None, "orders": seen.orders, "schema": seen.schema}
    return {"text": seen.text, "messages": seen.messages} | asked


class AECEnv(_Adapter, _pettingzoo.AECEnv):
    """One agent acts at a time. After a rejected order, the same agent is selected again."""

    def reset(self, seed: int | None = None, options: object = None) -> None:
        self._begin(seed)
        self._select()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("no episode is under way. Call reset().")
        if self._env.outcome:
            self._was_dead_step(action)
            return
        self._env.step(self._order(self.agent_selection, action))
        self._look()
        self._select()

    def _select(self) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self._results()
        self._cumulative_rewards = dict(self.rewards)  # The only rewards come at the end.
        self.agent_selection = (self._asked() or self.agents)[0]


class ParallelEnv(_Adapter, _pettingzoo.ParallelEnv):
    """All agents act at once. Only those whose `info` says `asked` need an action, and the others' are ignored."""

    def reset(self, seed: int | None = None, options: object = None) -> tuple[_ByAgent, _ByAgent]:
        self._begin(seed)
        return self._observations(), self._results()[3]

    def step(self, actions: Mapping[str, Any]) -> tuple[_ByAgent, _ByAgent, _ByAgent, _ByAgent, _ByAgent]:
        if not self.agents:
            raise InputError("no episode is under way. Call reset().")
        asked = self._asked()
        if missing := [agent for agent in asked if agent not in actions]:
            raise InputError(
                f"no action was given for {', '.join(missing)}. Give one for each agent that is asked."
            )
        # All are read before any is given, so that a bad one leaves the turn as it was.
        for order in [self._order(agent, actions[agent]) for agent in asked]:
            self._env.step(order)
        self._look()
        if self._env.outcome:
            self.agents = []
        return self._observations(), *self._results()

    def _observations(self) -> _ByAgent:
        return {agent: self.observe(agent) for agent in self.possible_agents}
