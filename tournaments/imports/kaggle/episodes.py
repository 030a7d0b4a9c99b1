"""An episode's file, as `kaggle-environments` saves it. Only the fields that are used are checked.

Seat n is Kaggle's agent n, which is OpenSpiel's player n in every game. So in chess seat 0 is Black.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from blake3 import blake3
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ....engine import InputError
from ....inputs.import_cells import checked_name
from ....inputs.tables import MAX_TABLE_BYTES
from ....inputs.userfiles import as_text, read_bytes
from ....inputs.validation import validated
from ....records.origins import Unplayable
from ..messages import fields_of

MAX_ACTIONS = 100_000

_ACTION = "-?[0-9]{1,9}"
_ENTRY = re.compile(rf"{_ACTION}|\[{_ACTION}(, ?{_ACTION})*\]")


class NotImported(Exception):
    """A sound file that gives no match. The message follows the file's name."""

    def __init__(self, reason: Unplayable | Literal["duplicate", "unsupported"], message: str) -> None:
        super().__init__(message)
        self.reason: Unplayable | Literal["duplicate", "unsupported"] = reason


def _actions_in(entry: object) -> list[int]:
    if not _ENTRY.fullmatch(written := str(entry)):
        raise ValueError("must be an action's number, or a list with one for each seat")
    return list(map(int, re.findall(_ACTION, written)))


# A chance outcome or a move; or where the seats moved at once, an action for each.
_Entry = Annotated[list[int], BeforeValidator(_actions_in)]
_Table = Annotated[dict[str, Any], BeforeValidator(fields_of)]
_Reward = Annotated[float, Field(ge=-1e9, le=1e9)] | None


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class SeatStep(_Part):
    """What one seat gave in one step, and its status after that step."""

    action: Any = None  # whatever the agent returned
    status: str = ""
    reward: _Reward = None
    info: _Table = Field(default_factory=dict[str, Any])

    @property
    def submission(self) -> int | None:
        given = fields_of(self.action).get("submission", self.action)
        return given if type(given) is int else None


class _Agent(_Part):
    Name: str | None = None


class Info(_Part):
    EpisodeId: int | str | None = None
    TeamNames: list[str | None] | None = None
    Agents: list[_Agent] | None = None
    actionHistory: list[_Entry] | None = Field(default=None, max_length=MAX_ACTIONS)
    initialActions: list[int] | None = None
    moveDurations: list[Any] | None = None
    openSpielGameStringResolved: str | None = None


class Configuration(_Part):
    openSpielGameName: str | None = None
    openSpielGameString: str | None = None
    openSpielGameParameters: dict[str, Any] | None = None
    setNumHands: int | None = None
    initialActions: list[int] | None = None
    strictMode: bool | None = None


class Contents(_Part):
    name: str
    id: int | str | None = None
    configuration: Configuration
    specification: _Table = Field(default_factory=dict[str, Any])
    info: Info = Info()
    steps: list[list[SeatStep]] = Field(max_length=MAX_ACTIONS)
    rewards: list[_Reward] | None = None
    statuses: list[str] | None = None


@dataclass(frozen=True)
class Episode:
    path: Path
    digest: bytes  # of the file's text
    contents: Contents

    @property
    def id(self) -> str | None:
        given = self.contents.info.EpisodeId or self.contents.id
        return None if given is None else printable(str(given))[:100]

    def names(self, seats: int) -> list[str] | None:
        """None if the episode names nobody, as one that was played on someone's own machine does not."""
        info = self.contents.info
        given = info.TeamNames or [agent.Name for agent in info.Agents or ()]
        if not any(given):
            return None
        self._check_seats("info.TeamNames", len(given), seats)
        return [checked_name(printable(name or ""), self.path) for name in given]

    def rewards(self, seats: int) -> list[float | None]:
        steps = self.contents.steps
        given = self.contents.rewards or ([seat.reward for seat in steps[-1]] if steps else [None] * seats)
        self._check_seats("rewards", len(given), seats)
        return list(given)

    def statuses(self) -> set[str]:
        last = [seat.status for step in self.contents.steps[-1:] for seat in step]
        return {*last, *(self.contents.statuses or ())}

    def turns(self, seats: int) -> list[list[SeatStep]]:
        """The steps in which seats were asked to move. The first holds the defaults, and the second sets up."""
        steps = self.contents.steps
        for number, step in enumerate(steps, 1):
            self._check_seats(f"steps[{number}]", len(step), seats)
        sets_up = all(seat.info.get("actionApplied") is None for step in steps[1:2] for seat in step)
        return steps[2 if sets_up else 1 :]

    def _check_seats(self, field: str, found: int, seats: int) -> None:
        if found != seats:
            raise InputError(
                f"{self.path}: {field}: has {found} entries, but the game has {seats} seats. "
                "Download the episode again."
            )


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else "\ufffd" for each in " ".join(text.split()))


def read_episode(path: Path) -> Episode:
    """Raises InputError if the file is damaged, and NotImported if it is something else."""
    text = as_text(read_bytes(path, MAX_TABLE_BYTES, unpack=True), path)
    try:
        data = fields_of(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: is not one whole JSON document ({str(error)[:100]}). Download the episode again."
        ) from None
    if not data.keys() >= {"name", "configuration", "steps"}:
        raise NotImported(
            "unsupported",
            "is no Kaggle episode, which has the keys name, configuration and steps. Give an episode's replay.",
        )
    if not str(data["name"]).startswith("open_spiel"):
        raise NotImported(
            "unsupported",
            f"is an episode of {str(data['name'])[:60]!r}, whose rules are Kaggle's own. Only episodes of "
            "OpenSpiel's games can be re-executed: their names begin with open_spiel.",
        )
    try:
        contents = validated(Contents, data, lambda place: str(path))
    except InputError as error:
        raise InputError(f"{error} Correct it, or download the episode again.") from None
    return Episode(path, blake3(text.encode(errors="replace")).digest(), contents)
