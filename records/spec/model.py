"""The shape of a spec and of its agents."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, SerializeAsAny

from ...engine.errors import suggest
from ...judges.settings import JudgeSpec
from ...providers.settings import Limits, ModelSettings
from ..declared import Declared
from ..designs import (
    Stopping,
)

MAX_MATCHES = 99_999_999
MAX_RETRIES = 10


def checked_name(name: str) -> str:
    if not (0 < len(name) <= 100 and name.isprintable() and name == name.strip()):
        raise ValueError("must be 1 to 100 printable characters, with no space at either end")
    return name


Name = Annotated[str, AfterValidator(checked_name)]


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class BotAgent(Strict):
    name: Name
    bot: str


class ModelAgent(ModelSettings):
    name: Name
    instructions: str | None = None  # added to the system prompt


class PythonAgent(Strict):
    name: Name
    python: str = Field(pattern=r"^[\w.]+:\w+$")  # module:Name


class CommandAgent(Strict):
    name: Name
    command: list[Annotated[str, Field(pattern=r"^[^\x00]*$")]] = Field(min_length=1)


class ImportedAgent(Strict):
    """Whoever gave saved answers. It cannot be asked for more."""

    name: Name
    imported: str


class PersonAgent(Strict):
    """Whoever sits at `darkforest play`."""

    name: Name
    person: str


Agent = BotAgent | ModelAgent | PythonAgent | CommandAgent | ImportedAgent | PersonAgent


class RunLimits(Limits):
    # What one seat may use in one match. Unlike a run's budget, these shape play.
    max_seat_tokens: int | None = Field(default=None, gt=0)
    max_seat_cost_usd: float | None = Field(default=None, gt=0)

    @property
    def has_budget(self) -> bool:
        return self.max_cost_usd is not None or self.max_tokens is not None


class Policy(Strict):
    retries: int = Field(default=1, ge=0, le=MAX_RETRIES)  # further tries after a malformed or illegal order
    outage_retries: int = Field(default=4, ge=0, le=20)  # further sends before a call is an outage
    # What a model's timeout is. "forfeit" declares a time control: the model loses its turn after `timeout_s`.
    timeouts: Literal["outage", "forfeit"] = "outage"


# What a composite may weigh, beside "judge:NAME". The counts are taken for each completed match.
MEASURES = ("rating", "win_share", "mean_score", "violations", "defaults", "cost_per_completion")


def _measures(weights: dict[str, float]) -> dict[str, float]:
    for name in weights:
        if name not in MEASURES and not name.startswith("judge:"):
            raise ValueError(f"{name[:100]!r} is not a measure. {suggest(name, [*MEASURES, 'judge:NAME'])}")
    return weights


class Spec(Strict):
    """Make one with `load_spec`."""

    game: str
    deals: int = Field(gt=0)
    seed: Any = None
    options: dict[str, Any] = Field(default_factory=dict[str, Any])
    limits: RunLimits = Field(default_factory=RunLimits)
    policy: Policy = Field(default_factory=Policy)
    agents: list[SerializeAsAny[Agent]] = Field(min_length=1, max_length=1000)
    composite: Annotated[dict[str, float], AfterValidator(_measures)] | None = None  # weights, by measure
    judges: list[JudgeSpec] | None = None  # run after play
    disclosure: Declared | None = None
    holdout: Annotated[str, Field(pattern=r"^[^\x00]+$")] | None = None  # a file, which no plan names
    # The part of `[options]` that says which tasks are played. `options` keeps the game's own.
    task_options: dict[str, Any] | None = None
    schedule: Literal["rotation", "gauntlet"] | None = None  # once loaded, None stands for a rotation
    references: list[str] | None = None  # the names of the agents that have `reference = true`
    stopping: Stopping | None = None
    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def folder(self) -> Path:
        """What the spec's paths are relative to."""
        return self._folder

    @property
    def seats(self) -> int:
        return self.options["seats"]

    @property
    def game_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name != "seats"}

    @property
    def contestants(self) -> list[str]:
        """The names of all agents but a gauntlet's references."""
        return [agent.name for agent in self.agents if agent.name not in (self.references or ())]

    @property
    def has_person(self) -> bool:
        return any(isinstance(agent, PersonAgent) for agent in self.agents)

    @property
    def models(self) -> list[ModelAgent]:
        return [agent for agent in self.agents if isinstance(agent, ModelAgent)]
