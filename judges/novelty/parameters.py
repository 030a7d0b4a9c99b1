"""The novelty judge's numbers and function words, from `rules/novelty/`."""

from dataclasses import dataclass
from functools import cache

from ... import rules

VERSION = 1


@dataclass(frozen=True)
class Checks:
    min_words: int
    min_pairs: int
    shuffles: int
    min_coherence: float
    stem: int
    min_focus: float
    min_shared: float
    min_variety: float
    min_clashes: int
    max_clashes: float
    clashes: list[list[str]]
    asks_for_analogues: list[str]
    min_items: int


@dataclass(frozen=True)
class Parameters:
    longest: int
    exempt_up_to: int
    min_models: int
    min_users: int
    common_percent: int
    function_words: frozenset[str]
    checks: Checks

    def needed(self, models: int) -> int:
        """How many of `models` make a sequence common."""
        return max(self.min_users, -(-models * self.common_percent // 100))


@cache
def parameters() -> Parameters:
    data = rules.tables(f"novelty/{VERSION}.toml")
    data["function_words"] = frozenset(data["function_words"].split())
    data["checks"] = Checks(**data["checks"])
    return Parameters(**data)
