"""What the `[options]` of an exam say about its questions."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MATRIX, NOVELTY = BUILT_IN = ("matrix", "novelty")
VARIANTS = ("typos", "format", "order", "names", "groups")

Format = Literal[
    "mmlu",
    "mmlu-pro",
    "gpqa",
    "mt-bench",
    "plain",
    "gsm8k",
    "math",
    "aime",
    "humaneval",
    "mbpp",
    "arc",
    "hellaswag",
    "bbh",
    "truthfulqa",
    "simpleqa",
]
Role = Literal[
    "question",
    "id",
    "subject",
    "system",
    "context",
    "options",
    "answer",
    "reference",
    "check",
    "tolerance",
    "pattern",
    "schema",
    "constraints",
    "tests",
    "relevant",
    "known",
    "checks",
]
Variant = Literal["typos", "format", "order", "names", "groups", "long", "ambiguous", "redacted"]
_Text = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class TaskOptions(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    tasks: _Text  # a file, a folder, "matrix" or "novelty"
    # What reports call the exam. Without one, a run takes that of the benchmark whose layout its files have.
    name: Annotated[str, Field(min_length=1, max_length=60)] | None = None
    format: Format | None = None  # detected unless given
    columns: dict[Role, str] | None = None  # each role's heading or dotted path; empty to leave it unfilled
    subjects: list[str] | None = Field(default=None, min_length=1)
    exclude: list[str | int] | None = None  # the ids of questions that are left out
    shots: int = Field(default=0, ge=0, le=100)
    repeats: int = Field(default=1, ge=1, le=10_000)
    sample: int | None = Field(default=None, gt=0)
    confidence: bool = False
    variants: list[Variant] = Field(default_factory=list[Variant])
    contamination: Annotated[str, Field(min_length=1, max_length=100)] | None = None  # the data set's name
    profile: Literal["standard", "strict"] = "standard"
    items: int | None = Field(default=None, gt=0, le=1000)  # for each sub-task
    scorecard: _Text | None = None

    @model_validator(mode="after")
    def _applicable(self) -> Self:
        # Values are compared, not their presence, so that options can be read back from a dump.
        is_matrix = self.tasks == MATRIX
        others = ("format", "columns", "shots", "contamination") if is_matrix else ("profile", "items")
        for name in others:
            if getattr(self, name) != type(self).model_fields[name].default:
                applies = "a file of questions" if is_matrix else f'tasks = "{MATRIX}"'
                raise ValueError(f"{name} applies only to {applies}. Remove it")
        for name in ("format", "columns", "subjects", "shots", "contamination", "variants", "confidence"):
            if self.tasks == NOVELTY and getattr(self, name):
                raise ValueError(f'{name} does not apply to tasks = "{NOVELTY}". Remove it')
        if (self.columns or {}).get("question") == "":
            raise ValueError("columns leaves the question without a heading. Give it one")
        for variant in self.variants:
            if not is_matrix and variant not in VARIANTS:
                raise ValueError(f"only the matrix has {variant} variants. Choose from {', '.join(VARIANTS)}")
        return self


def path_of(folder: Path, typed: str) -> Path:
    """A path in the options of a spec that lies in `folder`."""
    return folder / (Path(typed).expanduser() if typed.startswith("~/") else typed)
