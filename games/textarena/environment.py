"""One TextArena environment for one match: moves go in, and addressed messages and rejections come out."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, NamedTuple

from .entries import Entry
from .guards import bounded, is_barred
from .loading import drawing_from, load

_WRAPPERS = {
    "brackets": ("action_formatting_wrapper", "ActionFormattingWrapper"),
    "clip": ("clip_action_wrapper", "ClipCharactersActionWrapper"),
}


class Message(NamedTuple):
    to: list[int]
    speaker: int | None  # None for the referee
    type: str  # TextArena's name for it, in lower case
    text: str


class Step(NamedTuple):
    messages: list[Message]
    rejected: bool


class Unscored(Exception):
    """TextArena will give no rewards. The message says why, in words for the replay."""


class Failed(Unscored):
    """The environment raised. Only the error's class is named, since its wording changes with Python's version."""

    def __init__(self, error: str) -> None:
        super().__init__(f"TextArena raised {error}")


class Barred(Exception):
    """The move was not passed on, so the environment is as it was."""


class Environment:
    """Raises Unscored from any call, after which it must not be stepped again."""

    def __init__(self, entry: Entry, options: Mapping[str, Any], seats: int, seed: int) -> None:
        self._entry = entry
        self._seats = seats
        self._seed = seed
        self._arguments = entry.arguments(options)
        self._generator = random.Random(seed)
        self._env: Any = None
        self.seat = 0  # that is to move
        self.done = False
        # Outside `_call`: a library that cannot be loaded is a fault of the set-up, and no result of a match.
        with drawing_from(self._generator):
            _adapt_states()
            self._class = getattr(_module(entry.module, entry.several_moves), entry.class_name)
            self._wrapper = _wrapper(entry.action)

    @property
    def state(self) -> Any:
        return self._env.state

    @property
    def game_state(self) -> Any:
        """None if the environment failed before it had any."""
        return getattr(getattr(self._env, "state", None), "game_state", None)

    def reset(self) -> Step:
        def begin() -> bool:
            self._env = self._wrapper(self._class(**self._arguments))
            self._env.reset(num_players=self._seats, seed=self._seed)
            return False

        return self._call(begin)

    def step(self, move: str) -> Step:
        def advance() -> bool:
            if is_barred(self._entry.name, self._env, passed := bounded(move)):
                raise Barred
            return self._env.step(passed)[0]

        return self._call(advance)

    def _call(self, advance: Callable[[], bool]) -> Step:
        mover = self.seat
        with drawing_from(self._generator):
            try:
                self.done = bool(advance())
                if not self.done:
                    self._observe()
            except (Unscored, Barred):
                raise
            except Exception as error:
                raise Failed(type(error).__name__) from error
        record = _record_of(self.state)
        del self.state.record
        messages = [self._message(to, sent, mover) for to, sent in record.sent]
        mark = self._entry.rejection
        announced = any(mark and each.speaker is None and mark in each.text for each in messages)
        return Step(messages, record.rejected or announced)

    def _observe(self) -> None:
        """An environment may add messages of its own to those that wait for the seat."""
        waiting = len(self.state.observations[self.state.current_player_id])
        self.seat, observation = self._env.get_observation()
        _record_of(self.state).sent.extend(([self.seat], sent) for sent in observation[waiting:])

    def _message(self, to: list[int], sent: tuple[Any, Any, Any], mover: int) -> Message:
        sender, text, kind = sent
        name = str(getattr(kind, "name", "game_message")).lower()
        # Some environments pass a player's text on without its sender, which would make it the referee's.
        speaker = sender if sender in range(self._seats) else mover if name == "player_action" else None
        return Message(to, speaker, name, str(text))


@cache
def _module(name: str, several_moves: bool) -> Any:
    module = load(f"textarena.envs.{name}.env")
    if several_moves:
        # They are put in a set and applied in its order, which follows the hash seed. This keeps them as written.
        module.set = dict[Any, None].fromkeys
    return module


def _wrapper(action: str) -> Callable[[Any], Any]:
    if action not in _WRAPPERS:
        return lambda env: env
    module, name = _WRAPPERS[action]
    return getattr(load(f"textarena.wrappers.ActionWrappers.{module}"), name)


@dataclass
class _Record:
    """What a state did in one call. `sent` holds the recipients of each message, and the message."""

    sent: list[tuple[list[int], Any]] = field(default_factory=list[tuple[list[int], Any]])
    rejected: bool = False


def _record_of(state: Any) -> _Record:
    if not hasattr(state, "record"):
        state.record = _Record()
    return state.record


@cache
def _adapt_states() -> None:
    """Make our copy's states keep each message's recipients and every rejection, and never loop for ever."""
    base = load("textarena.core").State
    base.add_observation = _recording_recipients(base.add_observation)
    states = load("textarena.state")
    for kind in (getattr(states, name) for name in dir(states)):
        if hasattr(kind, "set_invalid_move"):
            kind.set_invalid_move = _recording_rejection(kind.set_invalid_move)
    states.FFAMultiPlayerState.step = _needing_a_survivor(states.FFAMultiPlayerState.step)


def _recording_recipients(add: Callable[..., None]) -> Callable[..., None]:
    @wraps(add)
    def recording(state: Any, *args: Any, **named: Any) -> None:
        before = {seat: len(queue) for seat, queue in state.observations.items()}
        add(state, *args, **named)
        to = [seat for seat, queue in state.observations.items() if len(queue) > before[seat]]
        _record_of(state).sent.append((to, state.observations[to[0]][-1]))

    return recording


def _recording_rejection(reject: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(reject)
    def recording(state: Any, *args: Any, **named: Any) -> Any:
        _record_of(state).rejected = True
        return reject(state, *args, **named)

    return recording


def _needing_a_survivor(step: Callable[..., Any]) -> Callable[..., Any]:
    """To pass the turn on, TextArena goes round the seats until it finds one that is not eliminated."""

    @wraps(step)
    def checked(state: Any, rotate_player: bool = True) -> Any:
        passes_on = rotate_player and not state.done and not state.made_invalid_move
        if passes_on and not any(map(state.is_player_alive, range(state.num_players))):
            raise Unscored("TextArena eliminated every seat without ending the game")
        return step(state, rotate_player)

    return checked
