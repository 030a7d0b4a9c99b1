import pytest

from darkforest.games import find_game
from darkforest.games.kinds import kind_of_game
from darkforest.rules import game_names

BUILT_IN = [name for name in game_names() if not kind_of_game(find_game(name)).has_questions]
OF_LIBRARIES = [
    "openspiel:connect_four",
    "openspiel:goofspiel",
    "openspiel:hanabi",
    "textarena:TicTacToe-v0",
    "textarena:KuhnPoker-v0",
]


@pytest.fixture(params=[*BUILT_IN, *(pytest.param(name, marks=pytest.mark.slow) for name in OF_LIBRARIES)])
def contest(request):
    """Every built-in contest, and some of each family's."""
    return request.param
