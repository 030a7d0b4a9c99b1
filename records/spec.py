"""The spec: what a user asks to have played. All of it is checked before anything is."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, SerializeAsAny

from ..agents.bots import find_bot
from ..engine import Game, InputError
from ..engine.errors import suggest
from ..games import find_game
from ..games.kinds import kind_of_game
from ..games.libraries import check_playable, missing_library
from ..games.registry import version_meant
from ..inputs.option_files import with_option_files
from ..inputs.userfiles import Place, TomlFile
from ..inputs.validation import Where, kind_of, refusal, validated
from ..judges.registry import find_program
from ..judges.settings import JudgeSpec, ProgramJudgeSpec
from ..providers.defaults import with_defaults
from ..providers.listing import UNLISTED, Listing
from ..providers.settings import Limits, ModelSettings
from .declared import Declared
from .designs import (
    Stopping,
    check_gauntlet,
    check_independent_questions,
    check_stopping,
    with_default_reference,
    with_score_range,
)
from .judge_spec import parse_judges
from .panels import check_level, seated
from .task_options import TaskOptions

MAX_MATCHES = 99_999_999
MAX_RETRIES = 10


def _printable(name: str) -> str:
    if not (0 < len(name) <= 100 and name.isprintable() and name == name.strip()):
        raise ValueError("must be 1 to 100 printable characters, with no space at either end")
    return name


Name = Annotated[str, AfterValidator(_printable)]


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
_KINDS: dict[str, type[Agent]] = {
    "bot": BotAgent,
    "model": ModelAgent,
    "python": PythonAgent,
    "command": CommandAgent,
    "imported": ImportedAgent,
    "person": PersonAgent,
}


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


SpecSource = Spec | Mapping[str, Any] | str | os.PathLike[str]


def load_spec(source: SpecSource, begun_under: str | None = None) -> Spec:
    """A checked spec from a TOML file, or from a dict of the same shape. Raises InputError.

    A game's bare name means its newest version, unless `begun_under` is a version of that game.
    """
    if isinstance(source, Spec):
        return source
    if isinstance(source, Mapping):
        return _loaded(source, _nowhere, Path(), begun_under)
    file = TomlFile(Path(source))
    return load_variant(file.data, file.where, file.path, begun_under)


def load_variant(data: Mapping[str, Any], where: Where, file: Path | None, begun_under: str | None) -> Spec:
    """As `load_spec`, for data that was made from the contents of `file`, and whose places `where` names."""
    spec = _loaded(data, where, file.parent if file else Path(), begun_under)
    if file:
        spec._folder = file.resolve().parent  # pyright: ignore[reportPrivateUsage]
    return spec


def _loaded(data: Mapping[str, Any], where: Where, folder: Path, begun_under: str | None) -> Spec:
    # The version is settled first, since the options, their defaults and their limits are that version's.
    if isinstance(name := data.get("game"), str):
        data = {**data, "game": version_meant(name, begun_under)}
    spec = _settled(parse_spec(_shaped(data, where, folder), where, folder), where)
    if kind_of_game(spec.game).pooled:
        check_level(spec.agents, where)
    check_rulebook(spec, where)
    return spec


def check_rulebook(spec: Spec, where: Where = lambda place: "") -> None:
    """A model that is not told the rules would be measured on whether it can guess them."""
    game = find_game(spec.game)
    if spec.models and game.lacks_rulebook(game.settle(spec.game_options)):
        raise refusal(
            where,
            ("agents", spec.agents.index(spec.models[0]), "model"),
            f"{game.name} has no rulebook, so it is for bots and programs. To let models play, write its rules "
            'in a file, and give it as rulebook_file = "PATH" in [options], or --option rulebook_file=PATH.',
        )


def _shaped(data: Mapping[str, Any], where: Where, folder: Path) -> Mapping[str, Any]:
    """A spec as it was written, in the shape of a Spec. An exam's deals are counted once its tasks are built."""
    if "task_options" in data:
        raise refusal(where, ("task_options",), "unknown key. Put these in [options].")
    if "references" in data:
        raise refusal(where, ("references",), "unknown key. Give each of those agents reference = true.")
    try:
        game = find_game(data["game"]) if isinstance(data.get("game"), str) else None
    except InputError as error:
        raise refusal(where, ("game",), str(error)) from None
    if game is not None:
        data = with_option_files(data, game, where, folder)
    if game is not None and kind_of_game(game.name).pooled:
        return seated(data, game, where)
    if game is not None and data.get("schedule") == "gauntlet":
        data = with_default_reference(data, game, where)
    options: Any = data.get("options", {})
    if game is None or not kind_of_game(game).on_tasks or not isinstance(options, dict):
        return data
    given, own = cast(dict[str, Any], options), ["seats", *game.options]
    for name in given:
        if name not in (known := [*own, *TaskOptions.model_fields]):
            raise refusal(where, ("options", str(name)), f"unknown key. {suggest(str(name), known)}")
    if "tasks" not in given:
        remedy = 'Give a file or folder of questions, "matrix" or "novelty": tasks = "PATH", or --option tasks=PATH.'
        raise refusal(
            where, ("options", "tasks"), f"is required, since {game.name} is played on tasks. {remedy}"
        )
    if "deals" in data:
        raise refusal(
            where, ("deals",), "follows from the tasks. Leave it out, and set the option sample or repeats."
        )
    rest = {name: value for name, value in given.items() if name not in own}
    if isinstance(rest["tasks"], Path):
        rest["tasks"] = str(rest["tasks"])
    tasks = validated(TaskOptions, rest, where, ("options",)).model_dump(exclude_none=True)
    kept = {name: value for name, value in given.items() if name in own}
    return {**data, "deals": 1, "options": kept, "task_options": tasks}


def agent_for(game: str, table: Mapping[str, Any]) -> Agent:
    """One checked agent, from its table in a spec."""
    spec = parse_spec({"game": game, "deals": 1, "agents": [dict(table)]}, _nowhere)
    return _settled(spec, _nowhere).agents[0]


def with_limits(spec: Spec, limits: Mapping[str, Any]) -> Spec:
    changed = validated(RunLimits, spec.limits.model_dump(exclude_unset=True) | dict(limits), _nowhere)
    return spec.model_copy(update={"limits": changed})


def under_rules(spec: Spec, rules: str | None, options: Mapping[str, Any]) -> Spec:
    """`spec` with another version of its game, or other options. Its agents are not looked up."""
    game = find_game(rules or spec.game)
    if game.name != spec.game.partition("@")[0]:
        raise InputError(f"--rules must be a version of the same game: this run is of {spec.game}.")
    if options.get("seats", spec.seats) != spec.seats:
        raise InputError("the number of seats cannot change: the saved orders belong to their seats.")
    spec = spec.model_copy(update={"options": spec.options | dict(options)})
    check_playable(game, spec.game_options, spec.seats)
    return spec.model_copy(
        update={"game": game.id, "options": {"seats": spec.seats} | game.changed(spec.game_options)}
    )


def revised(spec: Spec, paths_as_in: Spec | None, **changes: Any) -> Spec:
    new = spec.model_copy(update=changes)
    new._folder = (paths_as_in or spec).folder  # pyright: ignore[reportPrivateUsage]
    return new


def without_design(spec: Spec) -> Spec:
    """For a single match that is taken from a spec, to which its gauntlet and its stopping rule do not apply."""
    return spec.model_copy(update={"schedule": None, "references": None, "stopping": None})


def capped(spec: Spec, listings: Mapping[str, Listing] | None = None) -> Spec:
    """The spec of a new run, in which every model has its cap and its other defaults spelt out.

    `listings` holds what the servers say of the models, by agent. Without it, a cap may yet be lowered.
    """
    listings = listings or {}
    agents = [
        with_defaults(agent, listings.get(agent.name, UNLISTED)) if isinstance(agent, ModelAgent) else agent
        for agent in spec.agents
    ]
    return spec.model_copy(update={"agents": agents})


def parse_spec(data: Mapping[str, Any], where: Where, folder: Path | None = None) -> Spec:
    """Check a spec's shape only, so that a saved run opens whether or not its game and bots are installed.

    With a `folder`, the rubrics that its judges name are read in.
    """
    if data.get("judges") is not None:
        data = {**data, "judges": parse_judges(data["judges"], where, folder) or None}
    entries = data.get("agents")
    if isinstance(entries, list):
        read = [_agent(entry, where, ("agents", i)) for i, entry in enumerate(cast(list[Any], entries))]
        data = {**data, "agents": [agent for agent, _ in read]}
        if references := sorted(agent.name for agent, is_reference in read if is_reference):
            data = {**data, "references": references}
    elif entries is not None:
        raise refusal(
            where, ("agents",), "must be a list. Open each agent with [[agents]], in double brackets."
        )
    spec = validated(Spec, dict(data), where)
    seen: set[str] = set()
    for index, agent in enumerate(spec.agents):
        if agent.name in seen:
            message = f"{agent.name!r} is the name of an earlier agent. Give each agent a name of its own."
            raise refusal(where, ("agents", index, "name"), message)
        seen.add(agent.name)
    return spec


def _nowhere(place: Place) -> str:
    return ""


def _agent(entry: Any, where: Where, place: Place) -> tuple[Agent, bool]:
    """Also whether it is a reference, which is its part in one run and no setting of the agent."""
    if not isinstance(entry, dict):
        raise refusal(where, place, 'must be a table, such as { name = "a", bot = "random" }.')
    table = dict(cast(dict[str, Any], entry))
    if not isinstance(is_reference := table.pop("reference", False), bool):
        raise refusal(where, (*place, "reference"), "must be true or false.")
    needs = "needs exactly one of the keys bot, model, python and command."
    kind = kind_of(table, _KINDS, where, place, needs, ["name", "reference"])
    named = {"name": table[kind]} if isinstance(table[kind], str) else {}
    return validated(_KINDS[kind], named | table, where, place), is_reference


def _settled(spec: Spec, where: Where) -> Spec:
    """Check the spec against its game, and spell out what a later release might default differently."""
    place: Place = ("game",)
    try:
        game = find_game(spec.game)
        if not game.retried and spec.policy.retries and "retries" in spec.policy.model_fields_set:
            place = ("policy", "retries")
            raise InputError(f"{game.name} gives no second try. Leave it out.")
        place = ("options", "seats")
        seats = spec.options.get("seats", game.seats.default)
        game.check_seats(seats)
        for name, value in spec.game_options.items():
            place = ("options", name)
            game.settle({name: value})
        place = ("options",) if spec.options and not missing_library(game) else ("game",)
        check_playable(game, spec.game_options, seats)
        for index, agent in enumerate(spec.agents):
            if isinstance(agent, ImportedAgent):
                place = ("agents", index, "imported")
                raise InputError("only `darkforest import` makes such an agent.")
            if isinstance(agent, PersonAgent):
                place = ("agents", index, "person")
                raise InputError("leave yourself out, and take a seat with `darkforest play --spec`.")
            if isinstance(agent, BotAgent):
                place = ("agents", index, "bot")
                find_bot(game, agent.bot)
        for index, judge in enumerate(spec.judges or ()):
            if isinstance(judge, ProgramJudgeSpec):
                place = ("judges", index, "program")
                find_program(judge.program)
    except InputError as error:
        raise refusal(where, place, str(error)) from None
    if spec.seed is not None and type(spec.seed) not in (int, str):
        raise refusal(where, ("seed",), "must be an integer or text.")
    if spec.seed == "":
        raise refusal(where, ("seed",), "is empty. Leave it out to get a secret random seed.")
    if spec.seed is not None and spec.holdout is not None:
        raise refusal(where, ("seed",), "a holdout has a secret seed of its own. Leave out seed or holdout.")
    spec = _designed(spec, game, seats, where)
    if spec.deals * seats * (len(spec.contestants) if spec.schedule else 1) > MAX_MATCHES:
        raise refusal(where, ("deals",), f"a run holds at most {MAX_MATCHES:,} matches. Ask for fewer.")
    if spec.deals * seats < len(spec.agents) and spec.task_options is None and not spec.schedule:
        least = -(-len(spec.agents) // seats)
        raise refusal(where, ("deals",), f"must be at least {least} to seat all {len(spec.agents)} agents.")
    options = {"seats": seats} | game.changed(spec.game_options)
    policy = spec.policy if game.retried else spec.policy.model_copy(update={"retries": 0})
    return spec.model_copy(update={"game": game.id, "options": options, "policy": policy})


def _designed(spec: Spec, game: Game, seats: int, where: Where) -> Spec:
    is_gauntlet, rule = spec.schedule == "gauntlet", spec.stopping
    marks = [agent.name in (spec.references or ()) for agent in spec.agents]
    check_gauntlet(game, seats, is_gauntlet, marks, where)
    if rule is not None:
        check_stopping(game, seats, is_gauntlet, marks.count(False), where)
        check_independent_questions(spec.task_options or {}, where)
        rule = with_score_range(rule, game, game.settle(spec.game_options), seats, where)
    return spec.model_copy(update={"schedule": "gauntlet" if is_gauntlet else None, "stopping": rule})
