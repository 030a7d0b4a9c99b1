"""Turn a spec with a `[sweep]` into one checked spec for each combination. A run knows nothing of its sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

from ...engine import InputError, Option
from ...engine.errors import suggest
from ...engine.wording import count
from ...games import find_game
from ...inputs.userfiles import Place, TomlFile
from ...inputs.validation import Where, refusal
from ...records.amendments import game_begun
from ...records.collections import MAX_RUNS, combinations, is_sweep, options_text, runs_in, swept_names
from ...records.spec import Spec, SpecSource, load_variant, with_limits

_EXAMPLE = "such as strike_cost = [5, 20, 60]"


class Member(NamedTuple):
    name: str  # of its folder
    options: dict[str, int]  # the swept ones
    spec: Spec


@dataclass(frozen=True)
class Sweep:
    values: dict[str, list[int]]  # by option
    members: list[Member]

    @property
    def common(self) -> Spec:
        """For whatever does not depend on the options: the agents, judges, limits and seed."""
        return self.members[0].spec

    def with_limits(self, limits: Mapping[str, Any]) -> Self:
        members = [each._replace(spec=with_limits(each.spec, limits)) for each in self.members]
        return replace(self, members=members)


def spec_or_sweep(source: SpecSource | Sweep, out: Path | None) -> Spec | Sweep:
    """What begins or continues the folder `out`. Raises InputError unless every combination can be played."""
    if isinstance(source, Sweep):
        return source
    file = None if isinstance(source, Spec | Mapping) else TomlFile(Path(source))
    data: Mapping[str, Any] = file.data if file else source if isinstance(source, Mapping) else {}
    path, where = (file.path, file.where) if file else (None, _nowhere)
    if "sweep" in data:
        return _expanded(data, where, path, game_begun(runs_in(out)[0]) if out else None)
    if out and is_sweep(out):
        raise InputError(
            f"{out} holds a sweep, and is left as it is: this spec has no [sweep]. "
            "Choose another --out, or restore the spec."
        )
    return source if isinstance(source, Spec) else load_variant(data, where, path, game_begun(out))


def _nowhere(place: Place) -> str:
    return ""


def _expanded(data: Mapping[str, Any], where: Where, file: Path | None, begun_under: str | None) -> Sweep:
    rest = {key: value for key, value in data.items() if key != "sweep"}
    if "holdout" in rest:
        problem = "a sweep cannot be played on a holdout, since every value would be a further use of it."
        raise refusal(where, ("holdout",), f"{problem} Leave out holdout, or play each value as a run.")
    base = load_variant(rest, where, file, begun_under)
    fixed: dict[str, Any] = rest.get("options", {})
    values = _checked(data["sweep"], base.game, fixed, where)

    def where_swept(place: Place) -> str:
        is_swept = len(place) > 1 and place[0] == "options" and place[1] in values
        return where(("sweep", place[1]) if is_swept else place)

    def spec_with(options: dict[str, int]) -> Spec:
        try:
            return load_variant(rest | {"options": fixed | options}, where_swept, file, base.game)
        except InputError as error:
            raise InputError(f"{error} That is for {options_text(options)} in [sweep].") from None

    chosen = combinations(values)
    names = swept_names(chosen)
    return Sweep(
        values, [Member(name, each, spec_with(each)) for name, each in zip(names, chosen, strict=True)]
    )


def _checked(table: object, rules: str, fixed: Mapping[str, Any], where: Where) -> dict[str, list[int]]:
    if not isinstance(table, Mapping) or not table:
        raise refusal(where, ("sweep",), f"must be a table of game options and their values, {_EXAMPLE}.")
    game, values = find_game(rules), dict[str, list[int]]()
    for key, given in cast(Mapping[object, object], table).items():
        name = str(key)
        place = ("sweep", name)
        if name not in (known := ["seats", *game.options]):
            problem = f"only a game's own options can be swept, and {game.id} has none of that name."
            raise refusal(where, place, f"{problem} {suggest(name, known)}")
        if not isinstance(game.options.get(name, game.seats), Option):
            remedy = "Play each value as a run, and report the runs together."
            raise refusal(where, place, f"only integer options can be swept. {remedy}")
        if name in fixed:
            raise refusal(where, place, "is also set in [options]. Leave it out there.")
        if not isinstance(given, list | tuple | range) or not given:
            raise refusal(where, place, f"must be a list of values, {_EXAMPLE}.")
        values[name] = list(cast(list[int], given)[: MAX_RUNS + 1])
        if len(values[name]) > MAX_RUNS:
            raise refusal(where, place, f"a sweep has at most {MAX_RUNS} runs. Give fewer values.")
        for index, value in enumerate(values[name]):
            try:
                game.check_seats(value) if name == "seats" else game.settle({name: value})
            except InputError as error:
                raise refusal(where, (*place, index), str(error)) from None
            if value in values[name][:index]:
                raise refusal(where, (*place, index), f"{value} is listed twice. Remove one.")
    if (total := prod(map(len, values.values()))) > MAX_RUNS:
        problem = f"gives {count(total, 'combination')}, and a sweep has at most {MAX_RUNS} runs."
        raise refusal(where, ("sweep",), f"{problem} Give fewer values.")
    return values
