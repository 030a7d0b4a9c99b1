"""Find a program judge by name. Only installed code is ever loaded: a name is looked up, not imported."""

from typing import Any

from ..engine import InputError
from ..engine.errors import suggest
from ..games.plugins import Skipped, Unfit, is_replaced, load_plugin, plugin_names, usable
from .builtin import BUILT_IN
from .program import Judge
from .settings import PEER

GROUP = "darkforest.judges"


def _built_in() -> dict[str, type[Judge]]:
    return {name: kind for name, kind in BUILT_IN.items() if not is_replaced(GROUP, name)}


def _plugged_in(name: str) -> type[Judge] | None:
    return load_plugin(GROUP, name, _as_judge, _built_in())


def _as_judge(given: Any) -> type[Judge]:
    if not (isinstance(given, type) and issubclass(given, Judge)):
        raise Unfit("must be a class derived from darkforest.judges.Judge")
    if not given.measures:
        raise Unfit("must say in `measures` what it measures")
    return given


def all_programs(skipped: Skipped = None) -> dict[str, type[Judge]]:
    return _built_in() | usable(plugin_names(GROUP), _plugged_in, skipped)


def find_program(name: str) -> type[Judge]:
    if found := _built_in().get(name) or _plugged_in(name):
        return found
    hint = suggest(name, [*BUILT_IN, PEER, *plugin_names(GROUP)])
    raise InputError(
        f"there is no judge {name[:100]!r}. {hint} A model is written PROVIDER:MODEL, and a file ends in .toml."
    )
