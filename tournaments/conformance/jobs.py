"""What passes between `check_game` and the process that it starts.

It stands apart from `process`, which Python would otherwise load twice: with the package, and as the program.
"""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

DETERMINISM = "determinism"


class Job(TypedDict):
    """What the process is asked to check."""

    game: str
    seats: int | None
    options: Mapping[str, Any] | None
    matches: int
    timeout_s: float
    suite: bool  # if not, it only plays the matches whose determinism is compared


class CheckResult(TypedDict):
    name: str
    status: Literal["passed", "failed", "not tested"]
    detail: Any  # words; but where determinism has passed, each match's lines, which are yet to be compared
    endless: NotRequired[bool]  # a match did not end, so no further check is made
    compared: NotRequired[dict[str, int]]  # the leak test's decisions so far, by secret
