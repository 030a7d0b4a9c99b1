"""What a match takes from an episode that was played elsewhere. It is the `task` in the match's header.

A header may come from a stranger, and a readjudication may change the options. So a recorded action is used
only where the library allows it, and the match otherwise goes on as any other does.
"""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from .library import State


class EpisodeTask(TypedDict):
    id: str  # the source's
    episode: str  # a digest, which is the same in every import of this episode
    rewards: list[int | None]  # the result that the source gives, in the unit of the scores. Play ignores it.
    chance: NotRequired[list[int]]  # the outcome of each chance node
    opening: NotRequired[list[int]]  # the first moves, which no seat chose
    # The episode ended in a forfeit, in a game whose rules give no result for one.
    abandoned: NotRequired[bool]


def recorded_draw(task: Mapping[str, Any], state: State, number: int) -> int | None:
    action = _entry(task.get("chance"), number)
    return action if action is not None and action in dict(state.chance_outcomes()) else None


def opening_move(task: Mapping[str, Any], state: State, turn: int) -> int | None:
    action = _entry(task.get("opening"), turn)
    if action is None or state.is_simultaneous_node():
        return None
    return action if action in state.legal_actions() else None


def _entry(actions: object, index: int) -> int | None:
    listed = cast(list[object], actions) if isinstance(actions, list) else []
    return action if index < len(listed) and type(action := listed[index]) is int else None
