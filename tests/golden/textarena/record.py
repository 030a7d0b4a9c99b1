"""Write the golden files of the TextArena games below that have none. Existing ones are never touched.

Run it from `tests/`: `python -m golden.textarena.record`.
"""

import tempfile
from pathlib import Path

from golden.games.record import write_missing

from darkforest.games import find_game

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

if __name__ == "__main__":
    for name in NAMES:
        if not (HERE / name).exists():
            with tempfile.TemporaryDirectory(dir=HERE, prefix=".") as scratch:
                # Renamed, since a game's id holds a colon, which Windows does not allow in a file's name.
                (folder,) = write_missing(Path(scratch), [find_game(f"textarena:{name}")])
                print(f"Wrote {folder.rename(HERE / name)}")
