"""Flags as the spec, options or seats that they stand for."""

from collections import Counter
from typing import Any, get_args, get_origin

from ..engine import InputError
from ..engine.options import FlagOption
from ..games import find_game
from ..games.kinds import kind_of_game
from ..records.task_options import TaskOptions


def agents_from(flags: list[str], model_settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Each flag is BOT or PROVIDER:MODEL, with an optional NAME= before it."""
    agents: list[dict[str, Any]] = []
    unnamed: Counter[str] = Counter()
    for flag in flags:
        name, named, what = flag.partition("=")
        if not named or ":" in name:
            what = flag
            unnamed[what] += 1
            name = what if unnamed[what] == 1 else f"{what}-{unnamed[what]}"
        agents.append({"name": name} | ({"model": what} | model_settings if ":" in what else {"bot": what}))
    if model_settings and not any("model" in agent for agent in agents):
        raise InputError(f"{', '.join(model_settings)}: no --agent is a model. Write one as PROVIDER:MODEL.")
    return agents


def pairs_from(flag: str, values: list[str], form: str) -> dict[str, str]:
    """The values of a flag that is repeated as NAME=VALUE. `form` shows how to write one.

    A name that is given twice is refused, because either value may be the one that was meant.
    """
    pairs: dict[str, str] = {}
    for each in values:
        name, has_value, value = each.partition("=")
        name = name.strip()
        if not has_value:
            raise InputError(f"{flag} {each}: write it as {form}.")
        if name in pairs:
            raise InputError(f"{flag} {name} is given twice, as {pairs[name]!r} and {value!r}. Give it once.")
        pairs[name] = value
    return pairs


def options_from(flags: list[str], seats: int | None = None, game: str | None = None) -> dict[str, Any]:
    """The values of --option, together with that of --seats. With `game`, they may also choose its tasks."""
    pairs = pairs_from("--option", flags, "NAME=VALUE, such as rounds=6")
    if seats is not None and "seats" in pairs:
        raise InputError(f"--seats {seats} and --option seats={pairs['seats']} both set the seats. Give one.")
    options = {
        name: _task_option(name, text) if game and _chooses_tasks(name, game) else number_or_text(text)
        for name, text in pairs.items()
    }
    return options | given(seats=seats)


def columns_from(flags: list[str]) -> dict[str, Any]:
    """The values of `run --column`, as the option that they stand for."""
    return {"columns": pairs_from("--column", flags, "ROLE=HEADING, such as answer=gold")} if flags else {}


def seats_from(flags: list[str]) -> dict[int, Any]:
    """The values of `rerun --seat`: for each seat's number, the agent that takes it."""
    form = "SEAT=AGENT, such as 2=hunter"
    seats: dict[int, Any] = {}
    for number, agent in pairs_from("--seat", flags, form).items():
        if not (number.isdecimal() and len(number) < 5 and agent):
            raise InputError(f"--seat {number}={agent}: write it as {form}.")
        if int(number) in seats:
            raise InputError(f"--seat {int(number)} is given twice. Give it once.")
        seats[int(number)] = agent
    return seats


def _chooses_tasks(name: str, game: str) -> bool:
    if name not in TaskOptions.model_fields:
        return False
    found = find_game(game)
    return kind_of_game(found).on_tasks and name not in found.options


def _task_option(name: str, text: str) -> Any:
    """As the type that its field declares. Text that is not of that type is left for the spec to refuse."""
    declared = TaskOptions.model_fields[name].annotation
    kinds = {get_origin(each) or each for each in (declared, *get_args(declared))}
    if list in kinds:
        return [word.strip() for word in text.split(",") if word.strip()]
    if bool in kinds and (flag := FlagOption(False).read(text)) is not None:
        return flag
    return number_or_text(text) if int in kinds else text


def number_or_text(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
