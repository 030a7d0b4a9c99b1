"""Each game version's rulebook, parameters and erratum, as data: `NAME/VERSION/{rulebook.md,rules.toml}`.

Judges' rubrics are `rubrics/NAME/VERSION.toml`. A released version of either never changes.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

__all__: list[str] = []


@cache
def game_names() -> list[str]:
    return sorted(path.parts[-3] for path in Path(__file__).parent.glob("*/1/rules.toml"))


def load(name: str, version: int) -> dict[str, Any]:
    """The tables of `rules.toml`, with the rulebook's text under "rulebook"."""
    folder = Path(__file__).parent / name / str(version)
    data = tomllib.loads((folder / "rules.toml").read_text(encoding="utf-8"))
    return data | {"rulebook": (folder / "rulebook.md").read_text(encoding="utf-8")}


@cache
def load_part(name: str, version: int, part: str) -> dict[str, Any]:
    """A further TOML file of a game version. Read it; do not change it."""
    file = Path(__file__).parent / name / str(version) / f"{part}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


@cache
def family_rulebook(family: str, version: int, game: str) -> str | None:
    """Our rulebook for one of a library's games, `FAMILY/VERSION/GAME.md`, if we have written one."""
    file = Path(__file__).parent / family / str(version) / f"{game}.md"
    return file.read_text(encoding="utf-8") if file.exists() else None


@cache
def rubrics() -> dict[str, dict[str, Any]]:
    """Every built-in rubric by `name@version`, each name's oldest first."""
    files = Path(__file__).parent.glob("rubrics/*/*.toml")
    return {
        f"{path.parent.name}@{path.stem}": tomllib.loads(path.read_text(encoding="utf-8"))
        for path in sorted(files, key=lambda path: (path.parent.name, int(path.stem)))
    }
