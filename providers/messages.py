"""What is asked of a model and what comes back, in one shape for every provider. Unknown is None."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypedDict

from blake3 import blake3

Failure = Literal["refusal", "truncated", "malformed", "timeout", "over_budget"]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode

# What an estimate assumes for one reply of a model that has no max_tokens.
ASSUMED_OUTPUT_TOKENS = 300


@dataclass(frozen=True, slots=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True, slots=True)
class Prefix:
    """A system text and the start of a user's first turn, hashed once for all the prompts that begin with them."""

    system: str | None
    text: str
    hasher: blake3  # has had the canonical form up to the end of `text`

    @classmethod
    def of(cls, system: str | None) -> Self:
        return cls(system, "", blake3(_canonical([system, [["user", ""]]]).removesuffix('"]]]').encode()))

    def plus(self, text: str) -> "Prefix":
        # JSON escapes each character by itself, so a string can be encoded in parts.
        escaped = _canonical(text)[1:-1]
        return Prefix(self.system, self.text + text, self.hasher.copy().update(escaped.encode()))

    def begins(self, prompt: "Prompt") -> bool:
        is_first = any(turn.role == "user" and turn.text.startswith(self.text) for turn in prompt.turns[:1])
        return is_first and prompt.system == self.system


@dataclass(frozen=True, slots=True)
class Prompt:
    """`schema` is a JSON schema with an object at its root."""

    system: str | None
    turns: tuple[Turn, ...]
    schema: dict[str, Any] | None = None
    # These two only help a provider's cache, and are not part of the digest.
    grows: bool = False  # whether a later prompt will repeat the first turn, but for its end
    match_schema: dict[str, Any] | None = None  # one that stays the same throughout the match
    # Whether its sender asks again in parts if it leaves no room for a reply. This is not in the digest either.
    is_divisible: bool = False
    prefix: Prefix | None = field(default=None, compare=False, repr=False)  # only makes `digest` faster

    def digest(self) -> str:
        """Frozen: call logs hold it, and `verify` computes it again."""
        turns = [[turn.role, turn.text] for turn in self.turns]
        if self.prefix is None or not self.prefix.begins(self):
            return blake3(_canonical([self.system, turns, self.schema]).encode()).hexdigest()
        turns[0] = [self.turns[0].text[len(self.prefix.text) :]]
        rest = _canonical([turns, self.schema]).removeprefix('[[["')
        return self.prefix.hasher.copy().update(rest.encode()).hexdigest()

    def texts(self) -> list[str]:
        return [self.system or "", *(turn.text for turn in self.turns)]


class UsageRecord(TypedDict, total=False):
    """A `Usage` in a log. An imported one leaves out the kinds that its source has no column for."""

    input: int | None
    cached: int | None
    output: int | None
    reasoning: int | None
    cache_write: int | None


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts. `input` includes `cached` and `cache_write`; `output` includes `reasoning`."""

    input: int | None = None
    cached: int | None = None
    output: int | None = None
    reasoning: int | None = None
    cache_write: int | None = None

    def record(self) -> UsageRecord:
        return {
            "input": self.input,
            "cached": self.cached,
            "output": self.output,
            "reasoning": self.reasoning,
            "cache_write": self.cache_write,
        }

    @classmethod
    def from_record(cls, record: UsageRecord | None) -> Self:
        """Kinds that a later release has added are left out."""
        count = (record or UsageRecord()).get
        return cls(count("input"), count("cached"), count("output"), count("reasoning"), count("cache_write"))

    def plus(self, other: "Usage") -> "Usage":
        """A count stays None only if neither has it."""
        pairs = ((getattr(self, name), getattr(other, name)) for name in self.__slots__)
        return Usage(*[total if count is None else (total or 0) + count for total, count in pairs])


@dataclass(frozen=True, slots=True)
class Reply:
    """An answered call. `text` is empty where the model gave none; a truncated reply keeps what it has."""

    text: str
    reasoning: str | None
    failure: Failure | None
    model: str | None
    usage: Usage
    cost_usd: float | None


def estimate_tokens(prompt: Prompt) -> int:
    """A rough count, at four bytes a token, for a dry run. Budgets reserve an upper bound instead."""
    texts = [*prompt.texts(), json.dumps(prompt.schema) if prompt.schema else ""]
    return sum(len(text.encode(errors="replace")) // 4 + 4 for text in texts if text)
