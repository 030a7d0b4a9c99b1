"""Load a spec as a user wrote it, and check all of it against the installed game, bots and judges."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from ...agents.bots import find_bot
from ...engine import Game, InputError
from ...engine.errors import suggest
from ...games import find_game
from ...games.kinds import kind_of_game
from ...games.libraries import check_playable, missing_library
from ...games.registry import version_meant
from ...inputs.option_files import with_option_files
from ...inputs.userfiles import Place, TomlFile
from ...inputs.validation import Where, refusal, validated
from ...judges.registry import find_program
from ...judges.settings import ProgramJudgeSpec
from ..designs import (
    check_gauntlet,
    check_independent_questions,
    check_stopping,
    with_default_reference,
    with_score_range,
)
from ..panels import check_level, seated
from ..task_options import TaskOptions
from .model import (
    MAX_MATCHES,
    Agent,
    BotAgent,
    ImportedAgent,
    PersonAgent,
    Spec,
)
from .parsing import nowhere, parse_spec

SpecSource = Spec | Mapping[str, Any] | str | os.PathLike[str]


def load_spec(source: SpecSource, begun_under: str | None = None) -> Spec:
    """A checked spec from a TOML file, or from a dict of the same shape. Raises InputError.

    A game's bare name means its newest version, unless `begun_under` is a version of that game.
    """
    if isinstance(source, Spec):
        return source
    if isinstance(source, Mapping):
        return _loaded(source, nowhere, Path(), begun_under)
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
    spec = parse_spec({"game": game, "deals": 1, "agents": [dict(table)]}, nowhere)
    return _settled(spec, nowhere).agents[0]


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
