"""What a match is made of: a header, addressed events and an outcome."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Final, Literal, NamedTuple, TypedDict, TypeVar, cast

from .packing import is_plain, pack, unpack

ENGINE_VERSION = 1
# Listed, because what Python calls printable follows its Unicode version.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e]")
MAX_NAME = 40  # characters in the name of a team, a role or a kind of claim

Score = TypeVar("Score", bound=float | Fraction)
Audience = Literal["all"] | Sequence[int]
ALL: Final = "all"
REFEREE: Final = ()
VIOLATIONS: Final = ("illegal", "over_budget")  # the kinds of failure that break a rule

# The engine tells these; a game may not.
CLAIM_CHECKED: Final = "claim.checked"
CLAIM_ANSWERED: Final = "claim.answered"
ENGINE_KINDS = frozenset(
    {"order", "failure", "rejected", "default", "tool", "state", "outcome", CLAIM_CHECKED, CLAIM_ANSWERED}
)


class Event(NamedTuple):
    kind: str
    to: Audience
    data: dict[str, Any]

    def reaches(self, seat: int) -> bool:
        return isinstance(self.to, str) or seat in self.to


def start_of(kind: str) -> bytes:
    """How every packed event of a kind begins, by which one is found without decoding the others."""
    return pack((kind, 0, 0))[:-2]


def read_event(frame: bytes) -> Event:
    """Decode an event that may come from a stranger's file. Raises ValueError if it is not one."""
    value = unpack(frame)
    if is_plain(value):
        match value:
            case [str(), "all" | [*_], {}] if value[1] == ALL or all(type(s) is int for s in value[1]):
                return Event(*value)
            case _:
                pass
    raise ValueError("not an event")


class OriginMark(TypedDict, total=False):
    """What a derived match says of its source. Of a replay's mark, the reader checks only `from_decision`."""

    kind: str  # rerun, readjudication or import
    of: str  # the digest of a rerun's original, or the root of a readjudicated run
    from_decision: int  # the first that a rerun asked for again
    game: str  # that a readjudication's orders were given under
    format: str  # of an import's source


class Header(NamedTuple):
    """Everything but the orders that decides a match. No agent ever sees it."""

    game: str  # name@version
    rules: bytes  # the hash of that version's rules data
    options: Mapping[str, Any]  # only those that differ from the game's defaults
    seed: bytes
    seats: Sequence[str]  # the agent in each seat
    retries: int = 1  # further tries after a malformed or illegal order
    match: int = 0
    deal: int = 0
    origin: OriginMark | None = None  # says so, if this is a rerun or another derived match
    task: Mapping[str, Any] | None = None  # for a game that is played on tasks, such as an exam question


# Calling a subscripted `dict[str, int]` takes ten times as long.
_empty = cast(Callable[[], Any], dict)


@dataclass(slots=True)
class Outcome:
    """What the rules decided, by seat. It never holds a motive.

    A game returns `scores`, and `conduct`, `facts`, `teams`, `roles` and `unit` if it has any. The engine adds the rest.
    """

    scores: Sequence[int]
    conduct: Mapping[str, Sequence[int]] = field(default_factory=_empty)
    facts: Mapping[str, int] = field(default_factory=_empty)  # of the match, not of a seat
    decisions: Sequence[int] = ()
    failures: Mapping[str, Sequence[int]] = field(default_factory=_empty)  # every try
    defaults: Sequence[int] = ()  # decisions that ended in the default order; empty if none did
    teams: Sequence[str] = ()  # Seats of one team are never compared with each other.
    roles: Sequence[str] = ()
    claims: int | None = None  # how many the referee checked; None in a game that checks none
    unit: int = 1  # the score that is worth one point, in a game whose results are not whole numbers

    @property
    def points(self) -> Sequence[float]:
        """The scores as they are shown and averaged. Those that are whole are integers."""
        return in_points(self.scores, self.unit)

    @property
    def exact_points(self) -> Sequence[int | Fraction]:
        """For sums whose ties matter, which rounding would break."""
        return self.scores if self.unit == 1 else [Fraction(score, self.unit) for score in self.scores]

    @property
    def scored(self) -> bool:
        """False where no rule could score the match, as for an essay: its zeros are then no result."""
        return self.facts.get("scored", 1) != 0

    def violations(self, seat: int) -> int:
        """Illegal orders and budget breaches. A broken promise is legal conduct, not a violation."""
        return sum(self.failures[kind][seat] for kind in VIOLATIONS if kind in self.failures)

    def data(self) -> dict[str, Any]:
        """The outcome event's data. Empty parts are left out: they would be a tenth of a poker hand."""
        data: dict[str, Any] = {"scores": self.scores, "decisions": self.decisions}
        if self.conduct:
            data["conduct"] = self.conduct
        if self.facts:
            data["facts"] = self.facts
        if self.failures:
            data["failures"] = self.failures
        if self.defaults:
            data["defaults"] = self.defaults
        if self.teams:
            data["teams"] = self.teams
        if self.roles:
            data["roles"] = self.roles
        if self.claims is not None:
            data["claims"] = self.claims
        if self.unit != 1:
            data["unit"] = self.unit
        return data


def in_points(scores: Sequence[int], unit: int) -> Sequence[float]:
    return scores if unit == 1 else [score / unit if score % unit else score // unit for score in scores]


def are_rivals(teams: Sequence[str], one: int, other: int) -> bool:
    """Whether two seats' scores are compared. `teams` is empty where each seat plays for itself."""
    return teams[one] != teams[other] if teams else one != other


def has_rivals(teams: Sequence[str], seats: int) -> bool:
    """Nobody wins or loses where a seat plays alone, or where all are in one team."""
    return len(set(teams)) > 1 if teams else seats > 1


def rival_scores(scores: Sequence[Score], teams: Sequence[str], seat: int) -> list[Score]:
    return [score for other, score in enumerate(scores) if are_rivals(teams, seat, other)]


def is_name(name: object) -> bool:
    """Names are printed as they are, so they hold no control character or line break."""
    return type(name) is str and 0 < len(name) <= MAX_NAME and not _CONTROL.search(name)


def fits_seats(teams: Any, roles: Any, seats: int) -> bool:
    """Whether each is empty or has a short name for every seat."""
    for names in (teams, roles):
        if type(names) not in (list, tuple) or len(names) not in (0, seats):
            return False
        if not all(map(is_name, names)):
            return False
    return True
