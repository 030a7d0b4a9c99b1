"""Write the golden files of the TextArena games that have none. Existing ones are never touched.

Run it from `tests/`: `python -m golden.textarena.record`. Every game has one packed match, and those in `NAMES`
also have a folder with more matches and a readable playthrough.
"""

import tempfile
from functools import partial
from pathlib import Path

from golden.games import families
from golden.games.record import write_missing
from text_arena.matches import game, played

from darkforest.games.textarena import names

HERE = Path(__file__).parent
# Between them: chance, private messages, teams, one seat, files read from a folder, and another wrapper.
NAMES = (
    "Blackjack-v0",
    "KuhnPoker-v0",
    "SecretMafia-v0",
    "SimpleNegotiation-v0",
    "TicTacToe-v0",
    "TwoDollar-v0",
)
_EVENTS = 150


def telling_match(name):
    """Of three with some mistakes, the nearest to a moderate length. Random play may end a match at once."""
    matches = [played(name, number, mistakes=20) for number in range(3)]
    return min(matches, key=lambda match: abs(len(match.frames) - _EVENTS))


def cases():
    """A function that plays each game's match, by the game's id."""
    return {game(name).id: partial(telling_match, name) for name in names()}


if __name__ == "__main__":
    for name in NAMES:
        if not (HERE / name).exists():
            with tempfile.TemporaryDirectory(dir=HERE, prefix=".") as scratch:
                # Renamed, since a game's id holds a colon, which Windows does not allow in a file's name.
                (folder,) = write_missing(Path(scratch), [game(name)])
                print(f"Wrote {folder.rename(HERE / name)}")
    for name in families.write_missing(HERE, cases()):
        print(f"Wrote {name}")
