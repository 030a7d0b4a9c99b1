"""Whether a game can be played here. One that a library plays needs the very version that its id names.

Everything else about such a game, from its options to its wording, is ours. So its runs can be read, judged and
reported with another version of the library, or with none.
"""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from ..engine import Game, InputError
from ..engine.game import Library

# The scores of a library's game are in millionths of a point, since its results need not be whole numbers.
UNIT = 1_000_000


def in_units(points: float) -> int:
    return round(points * UNIT)


@cache
def installed_version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def install_command(library: Library) -> str:
    return f"pip install {library.package}=={library.version}"


def missing_library(game: Game) -> str | None:
    """What has to be installed before the game is played or re-executed, in words. None if nothing has."""
    if game.library is None or (found := installed_version(game.library.package)) == game.library.version:
        return None
    here = f"but {found} is installed" if found else "which is not installed"
    return f"{game.id} needs {' '.join(game.library)}, {here}. Run `{install_command(game.library)}`."


def check_playable(game: Game, options: Mapping[str, Any], seats: Any) -> None:
    """Raises InputError unless a match with these changed options and this many seats can begin."""
    game.check_seats(seats)
    settled = game.settle(options)
    if needed := missing_library(game):
        raise InputError(needed)
    if game.check_setup:
        game.check_setup(settled, seats)
