"""Where a run comes from, if it was not simply played. Its plan says so, and so does each of its matches."""

from typing import Annotated, Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from ..engine import Answer
from ..engine.events import OriginMark
from .spec import Strict

Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Index = Annotated[int, Field(ge=0, lt=2**31)]

# Answers that are taken from an earlier match and not asked for, by decision and try.
Script = dict[tuple[int, int], Answer]


class Rerun(Strict):
    """Agents act again in one match, which is kept beside the plan as `original.dfr`."""

    kind: Literal["rerun"] = "rerun"
    run: Hash | None  # the original run's root; None if that run was not finished
    match: Index
    deal: Index
    digest: Hash
    from_decision: Index
    changes: list[str] = Field(default_factory=list[str])  # of agents or rules, in words
    rotation: Index | None = None  # of a gauntlet's match, where that and the deal give the bots' seeds

    def mark(self) -> OriginMark:
        return {"kind": self.kind, "of": self.digest, "from_decision": self.from_decision}

    def label(self) -> str:
        of = f"match {self.match} of run {(self.run or 'UNKNOWN')[:12]}"
        changes = f", with {', '.join(self.changes)}" if self.changes else ""
        return f"RERUN of {of}, from decision {self.from_decision}{changes}"


class Readjudication(Strict):
    """Saved orders under other rules. Nobody acted again."""

    kind: Literal["readjudication"] = "readjudication"
    run: Hash
    game: str  # what the orders were given under
    options: dict[str, Any]
    erratum: str | None
    same_rulebook: bool

    def mark(self) -> OriginMark:
        return {"kind": self.kind, "of": self.run, "game": self.game}

    def label(self) -> str:
        return f"READJUDICATION of run {self.run[:12]}, whose orders were given under {self.game}"


# Why an episode has no match: its platform or a provider failed, it holds an illegal action, or it just stops.
Unplayable = Literal["error", "illegal", "unfinished"]


class Import(Strict):
    """Answers that were given elsewhere. How they were got, and what they cost, is not known."""

    kind: Literal["import"] = "import"
    format: str
    source: Hash  # of the files that were read
    left_out: dict[Unplayable, Index] | None = None  # only in an import of a game's episodes

    @model_serializer(mode="wrap")
    def _as_earlier_releases_read_it(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}

    def mark(self) -> OriginMark:
        return {"kind": self.kind, "format": self.format}

    def label(self) -> str:
        return f"IMPORTED {'answers' if self.left_out is None else 'episodes'} ({self.format})"


Origin = Annotated[Rerun | Readjudication | Import, Field(discriminator="kind")]
