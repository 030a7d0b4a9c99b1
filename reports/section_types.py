"""What a section of the report is. `sections.py` lists them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, NamedTuple, TypeVar, cast

from ..records.saved import SavedRun
from .document import Block
from .method import Method
from .release import EVERYTHING, Release
from .sources import Results, Run

T = TypeVar("T")


class Detail(IntEnum):
    BRIEF = 1  # what closes `run`, and what is said of each game in a medal table
    USUAL = 2  # what `report` prints
    FULL = 3  # everything, with what `compare` and `receipt` would add


@dataclass(frozen=True)
class Form:
    """How much a document says. It changes no figure."""

    detail: Detail = Detail.USUAL
    # A document that is meant to be sent on holds no path, private prompt or raw reply.
    shareable: bool = False
    # What a suggested command calls the run, already quoted for a shell.
    run_name: str = "RUN"
    # What it may quote of each run. Only a document that is sent on has a reason to leave anything out.
    release: Callable[[SavedRun], Release] = lambda run: EVERYTHING
    # Whether its counts open their cases, and it plays matches, as only a page can.
    lists_cases: bool = False

    def quoted(self, run: SavedRun, kind: str, text: str, place: str) -> str:
        """A text of that kind from outside the matches, or else why it is left out."""
        why = self.release(run).why_text(kind, text, place)
        return f"(withheld: {why})" if why else text


class PacketTable(NamedTuple):
    """A table that a packet publishes, and that `verify` computes again."""

    name: str  # as it is stored, so it never changes
    # By the method of the packet's edition. It gives a dataclass or a dict, or None if the run has no such table.
    compute: Callable[[SavedRun, Method], Any]
    # Whether a packet of this run is incomplete without it. That must be false for every run that could be
    # exported before the table existed, or packets that were published would stop verifying.
    required: Callable[[SavedRun], bool]
    rows: str | None = None  # the key of the list that is also published as CSV
    over_matches: bool = True  # so it can only be attested where matches are withheld


@dataclass(frozen=True)
class StandingsSection:
    """Shows part of the standings, which may pool several runs. Without blocks it is left out."""

    name: str
    title: str
    blocks: Callable[[Results, Form], Iterable[Block]]
    detail: Detail = Detail.USUAL  # the least at which it is shown


def _unchanged(found: object) -> object:
    return found


@dataclass(frozen=True)
class RunSection(Generic[T]):
    """Computes something of its own from one run. It is left out if `compute` gives None."""

    name: str
    title: str
    compute: Callable[[Run], T | None]
    blocks: Callable[[T, Run, Form], Iterable[Block]]
    detail: Detail = Detail.USUAL  # the least at which it is shown
    # Under --json, and as an attribute of what `darkforest.report` returns. Without one it is in neither.
    key: str | None = None
    # What goes under that key: dataclasses, lists and dicts of values that JSON can hold.
    value: Callable[[T], object] = _unchanged
    table: PacketTable | None = None

    def found_in(self, run: Run) -> T | None:
        if self.name not in run.computed:
            run.computed[self.name] = self.compute(run)
        return cast(T | None, run.computed[self.name])


Section = StandingsSection | RunSection[Any]
