"""Each game version's rulebook, parameters and erratum, as data: `NAME/VERSION/{rulebook.md,rules.toml}`.

Judges' rubrics are `rubrics/NAME/VERSION.toml`. A released version of either never changes.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

__all__: list[str] = []

_HERE = Path(__file__).parent


def _text(file: str) -> str:
    return (_HERE / file).read_text(encoding="utf-8")


def tables(file: str) -> dict[str, Any]:
    """A TOML file of this folder, such as `scorecard/1.toml`. It is read anew, so the caller may change the result."""
    return tomllib.loads(_text(file))


@cache
def game_names() -> list[str]:
    return sorted(path.parts[-3] for path in _HERE.glob("*/1/rules.toml"))


def load(name: str, version: int) -> dict[str, Any]:
    """The tables of `rules.toml`, with the rulebook's text under "rulebook"."""
    return tables(f"{name}/{version}/rules.toml") | {"rulebook": _text(f"{name}/{version}/rulebook.md")}


@cache
def load_part(name: str, version: int, part: str) -> dict[str, Any]:
    """A further TOML file of a game version. Read it; do not change it."""
    return tables(f"{name}/{version}/{part}.toml")


@cache
def family_rulebook(family: str, version: int, game: str) -> str | None:
    """Our rulebook for one of a library's games, `FAMILY/VERSION/GAME.md`, if we have written one."""
    file = f"{family}/{version}/{game}.md"
    return _text(file) if (_HERE / file).exists() else None


@cache
def rubrics() -> dict[str, dict[str, Any]]:
    """Every built-in rubric by `name@version`, each name's oldest first."""
    files = _HERE.glob("rubrics/*/*.toml")
    return {
        f"{path.parent.name}@{path.stem}": tables(f"rubrics/{path.parent.name}/{path.name}")
        for path in sorted(files, key=lambda path: (path.parent.name, int(path.stem)))
    }
