"""Dark Forest. A released version is frozen. Version 2 has another rulebook, and plays by the code of version 1."""

from ...engine import Game
from ..manifest import built_in
from . import v1
from .secrets import SECRETS


def _version(number: int) -> Game:
    return built_in(
        "dark-forest",
        number,
        v1.play,
        secrets=SECRETS,
        narrate=v1.narrate,
        situation=v1.situation,
        all_orders=v1.all_orders,
    )


DARK_FOREST_1, DARK_FOREST_2 = VERSIONS = (_version(1), _version(2))
