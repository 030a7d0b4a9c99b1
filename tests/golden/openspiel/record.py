"""Write the golden files of OpenSpiel's games, unless they exist. Run it from `tests/`:

    python -m golden.openspiel.record

There is one short match of each game, packed together, and a readable prompt of each game that has a rulebook.
"""

import io
import json
import lzma
from pathlib import Path

from golden.games.record import hashes

from darkforest.agents.prompt import prompt_for
from darkforest.engine import Chance, Match, reexecute
from darkforest.engine.chance import derive
from darkforest.engine.hostile import Hostile
from darkforest.games import find_game
from darkforest.games.openspiel import names
from darkforest.replays import encode_match, read_matches

HERE = Path(__file__).parent
MATCHES, HASHES, PROMPTS = HERE / "matches.dfr.xz", HERE / "hashes.json", HERE / "prompts.txt"
# Random play would go on for hundreds of turns in these. The last three also pin the options that all games share.
_OPTIONS = {
    **{name: {"horizon": 20} for name in ("capture_the_flag", "laser_tag", "pathfinding")},
    "chinese_checkers": {"max_moves": 20},
    "go": {"board_size": 5, "komi": "0.5"},
    "no_limit_holdem": {"hands": 3},
    "phantom_go": {"board_size": 4},
    "connect_four": {"forfeit": True},
    "pig": {"rulebook": "Roll, or stop at $1.", "winscore": 20},
    "goofspiel": {"imp_info": True},
}


def short_match(name):
    """The second shortest of five, since the shortest may end at once."""
    game, matches = find_game(f"openspiel:{name}"), []
    for number in range(5):
        seed = derive(bytes(32), "golden", number)
        matches.append(
            Match(game, game.header(seed, ["hostile"] * game.seats.default, **_OPTIONS.get(name, {})))
        )
        matches[-1].play(Hostile(Chance(derive(seed, "hostile"))).answer)
    return sorted(matches, key=lambda match: len(match.frames))[1]


def replays():
    return {
        each.header.game: each for each in read_matches(io.BytesIO(lzma.decompress(MATCHES.read_bytes())))
    }


def prompt_text(game, replay):
    """That of the sixth decision, or else the last: a change of wording shows here as a diff."""
    decision, _ = list(reexecute(game, replay.header, replay.frames))[:6][-1]
    return "\n".join([f"===== {game.id} =====", "", *prompt_for(game, decision.view).texts(), "", ""])


if __name__ == "__main__" and not MATCHES.exists():
    stored = (encode_match(match.header, match.frames) for match in map(short_match, names()))
    MATCHES.write_bytes(lzma.compress(b"".join(stored), preset=9))
    played = [(find_game(name), replay) for name, replay in replays().items()]
    lines = (f" {json.dumps(game.id)}: {json.dumps(hashes(game, [replay]))}" for game, replay in played)
    HASHES.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    PROMPTS.write_bytes(
        "".join(prompt_text(game, replay) for game, replay in played if game.rulebook).encode()
    )
