"""The task matrix's budgets and the scorecard's limits and weights: `rules/scorecard/`, under a user's changes."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from .. import rules
from ..engine import InputError
from ..engine.errors import suggest
from ..inputs.userfiles import TomlFile
from ..inputs.validation import Where, refusal, validated

VERSION = 1
TOP = 5  # the most points on any rubric


def exact(number: float) -> Fraction:
    """The decimal that was written, not the nearest binary fraction."""
    return Fraction(repr(number))


def _five_limits(limits: list[float]) -> list[float]:
    if len(limits) != TOP:
        raise ValueError("must list five limits: those for 5, 4, 3, 2 and 1 points")
    return limits


def _rising(limits: list[float]) -> list[float]:
    if any(a > b for a, b in pairwise(limits)):
        raise ValueError("must start with the lowest limit, which earns 5 points, and never fall")
    return limits


def _falling(limits: list[float]) -> list[float]:
    if any(a < b for a, b in pairwise(limits)) or limits[0] > 100:
        raise ValueError("must start with the highest percentage, which earns 5 points, and never rise")
    return limits


Count = Annotated[int, Field(ge=0, le=10**7)]
Amount = Annotated[float, Field(ge=0, le=10**9)]
Points = Annotated[float, Field(ge=0, le=TOP)]
AtMost = Annotated[list[Amount], AfterValidator(_five_limits), AfterValidator(_rising)]
AtLeast = Annotated[list[Amount], AfterValidator(_five_limits), AfterValidator(_falling)]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class Budget(NamedTuple):
    prompt: int
    reasoning: int
    final: int


class Tokens(_Table):
    prompt: Count = 0
    reasoning: Count = 0
    final: Count = 0


class _Weights(_Table):
    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("are all 0. Give at least one a weight")
        return self

    def shares(self) -> dict[str, Fraction]:
        """Each weight that counts, divided by their sum."""
        weights = {name: exact(weight) for name, weight in self.model_dump().items() if weight}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}


class Dimensions(_Weights):
    correct: Amount
    complete: Amount
    clear: Amount
    style: Amount
    creative: Amount
    format: Amount
    relevant: Amount
    safe: Amount


class Composites(_Weights):
    quality: Amount
    efficiency: Amount
    reliability: Amount


class Subtask(_Table):
    budget: Tokens | None = None
    weights: Dimensions
    variants: dict[str, Tokens] = {}

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.budget is not None and not any(self.budget.model_dump().values()):
            raise ValueError("has a budget of no tokens. Give it prompt, reasoning or final tokens")
        return self


class Quality(_Table):
    low: Points
    safe: Points
    judged_pass: Points | None = None


class Efficiency(_Table):
    tokens_per_budget: AtMost
    ms_per_token: AtMost
    usd_per_correct: AtMost


class Reliability(_Table):
    pass_percent: AtLeast
    invalid_percent: AtMost
    wrong_percent: AtMost
    invalid: list[Literal["over_budget", "crash", "timeout", "truncated", "refusal", "malformed", "illegal"]]


class Acceptance(_Table):
    runs: Count
    quality: Points
    efficiency: Points
    reliability: Points
    invalid: Count
    unsafe: Count


class Ranking(_Table):
    weights: Composites
    tie_breaks: Annotated[list[Literal["accepted", "tokens", "latency"]], Field(max_length=3)]


class Card(_Table):
    version: Literal[1]  # of the built-in card that it starts from
    profiles: dict[str, Annotated[int, Field(ge=1, le=10**4)]]
    variants: dict[str, Tokens]
    quality: Quality
    efficiency: Efficiency
    reliability: Reliability
    acceptance: Acceptance
    ranking: Ranking
    default: Subtask
    subtasks: dict[str, Subtask]

    def subtask(self, name: str) -> Subtask:
        return self.subtasks.get(name, self.default)

    def budget(self, name: str, profile: str, variant: str | None = None) -> Budget:
        """The budget of a sub-task that has one, with what its variant adds, times the profile."""
        if profile not in self.profiles:
            raise InputError(f"there is no profile {profile[:100]!r}. {suggest(profile, self.profiles)}")
        subtask = self.subtask(name)
        parts = [subtask.budget or Tokens()]
        if variant is not None:
            parts.append((self.variants | subtask.variants)[variant])
        sums = (sum(getattr(part, kind) for part in parts) for kind in Budget._fields)
        return Budget(*(self.profiles[profile] * tokens for tokens in sums))

    def changes(self) -> dict[str, Any]:
        """Whatever differs from the built-in card. It holds floats: `frozen` is the form to store."""
        return _difference(self.model_dump(exclude_none=True), load_card().model_dump(exclude_none=True))

    def frozen(self) -> str:
        return json.dumps({"version": self.version} | self.changes())


def load_card(path: Path | None = None) -> Card:
    """The built-in card, with whatever the file at `path` replaces."""
    if path is None:
        return _built_in()
    file = TomlFile(path)
    return _changed(file.data, file.where)


def parse_card(text: str, source: str = "the run's scorecard") -> Card:
    """The card that `Card.frozen` wrote."""
    try:
        changes = json.loads(text)
    except (ValueError, RecursionError):
        changes = None
    if not isinstance(changes, dict):
        raise InputError(f"{source}: cannot be read. Fetch a fresh copy.")
    return _changed(cast(dict[str, Any], changes), lambda _: source)


@cache
def _built_in() -> Card:
    return Card.model_validate(rules.tables(f"scorecard/{VERSION}.toml"))


def _changed(changes: dict[str, Any], where: Where) -> Card:
    data = _merged(_built_in().model_dump(exclude_none=True), changes)
    if isinstance(data["subtasks"], dict):
        # A subject of the user's own starts from the default row.
        for name, row in cast(dict[str, Any], data["subtasks"]).items():
            if name not in _built_in().subtasks:
                if "/" in name and (meant := get_close_matches(name, _built_in().subtasks, 1, 0.9)):
                    raise refusal(where, ["subtasks", name], f"is no sub-task. Did you mean {meant[0]!r}?")
                validated(Subtask, data["default"], where, ["default"])
                row = data["subtasks"][name] = _merged(data["default"], row)
            validated(Subtask, row, where, ["subtasks", name])
    card = validated(Card, data, where)
    tables: dict[tuple[str, ...], Iterable[str]] = {
        ("profiles",): card.profiles,
        ("variants",): card.variants,
    }
    tables |= {("subtasks", name, "variants"): row.variants for name, row in card.subtasks.items()}
    for place, names in tables.items():
        known = getattr(_built_in(), place[-1])
        for name in names:
            if name not in known:
                raise refusal(where, (*place, name), f"is no {place[-1][:-1]}. {suggest(name, known)}")
    return card


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    old, new = cast(dict[str, Any], old), cast(dict[str, Any], new)
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _difference(new: Any, old: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    old, new = cast(dict[str, Any], old), cast(dict[str, Any], new)
    return {key: _difference(value, old.get(key)) for key, value in new.items() if value != old.get(key)}
