"""What an import returns, which is also what `import --json` prints."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...records.origins import Unplayable
from .verdicts import ImportedJudge


@dataclass(frozen=True)
class Imported:
    out: Path
    format: str
    root: str | None  # None where episodes made several runs
    matches: int
    prompts: int
    models: list[str]
    empty_answers: int
    failed_answers: int
    scored: int
    correct: int
    unanswered: int
    judges: list[ImportedJudge]
    warnings: list[str]


@dataclass(frozen=True)
class EpisodeRun:
    out: Path
    root: str
    game: str
    options: dict[str, Any]
    matches: int
    forfeits: int
    contradicted: int


@dataclass(frozen=True)
class ImportedEpisode:
    file: Path
    id: str
    run: Path
    match: int
    seats: list[str]
    scores: list[float] | None  # by the rules; None for a forfeit in a game that has no result for one
    recorded: list[float | None]  # by the episode
    forfeited: list[int]  # seats
    contradicted: bool


@dataclass(frozen=True)
class LeftOut:
    file: Path
    reason: Unplayable | Literal["duplicate", "unsupported"]
    message: str


@dataclass(frozen=True)
class ImportedEpisodes(Imported):
    """`failed_answers` counts rejected tries. Nothing is marked, so `prompts`, `correct` and the like are 0."""

    runs: list[EpisodeRun]
    episodes: list[ImportedEpisode]
    contradicted: int
    left_out: list[LeftOut]
