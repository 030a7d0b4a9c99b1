"""An imported episode's own account of its result, set against the one that the rules give."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from ..engine import Header, Outcome
from .families import family_of


class Recorded(NamedTuple):
    id: str
    points: list[float | None]
    contradicted: bool


def points_words(points: Iterable[float | None]) -> str:
    return ", ".join("none" if each is None else f"{each:g}" for each in points)


def contradiction_words(recorded: Iterable[float | None], scores: Iterable[float]) -> str:
    return (
        f"the episode records the rewards {points_words(recorded)}, but the rules give {points_words(scores)}"
    )


def task_is_episode(game: str) -> bool:
    """A library's game asks no questions. So its task is nobody's secret, and its orders are no answers."""
    return family_of(game) is not None


def recorded_result(header: Header, outcome: Outcome) -> Recorded | None:
    """None unless the match is an episode as it was imported. A readjudication keeps the task, but not the rules."""
    task = header.task or {}
    rewards = cast(list[object], task["rewards"]) if isinstance(task.get("rewards"), list) else []
    if (header.origin or {}).get("kind") != "import" or len(rewards) != len(outcome.scores):
        return None
    points = [reward / outcome.unit if type(reward) is int else None for reward in rewards]
    known = [
        (theirs, ours) for theirs, ours in zip(points, outcome.points, strict=True) if theirs is not None
    ]
    if "forfeits" in outcome.conduct:
        # Each arena has its own price for a forfeit, so only who lost is compared.
        differs = any((theirs > 0) != (ours > 0) for theirs, ours in known)
    else:
        # A tool that saved the episode again may have rounded its rewards.
        differs = any(abs(theirs - ours) > 0.001 for theirs, ours in known)
    return Recorded(str(task.get("id")), points, outcome.scored and differs)
