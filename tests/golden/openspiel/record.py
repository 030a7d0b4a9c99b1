"""Write a golden match for each case below that has none, and change none that exists. Run it from `tests/`:

    python -m golden.openspiel.record

There is a short match of each game, and more of those whose rulebook or views change with an option or the number
of seats. `prompts.txt` has a readable prompt of each game that has a rulebook.
"""

from functools import partial
from pathlib import Path

from golden.games.families import replays, write_missing

from darkforest.agents.prompt import prompt_for
from darkforest.engine import Answer, Chance, Match, reexecute
from darkforest.engine.chance import derive
from darkforest.engine.hostile import Hostile
from darkforest.games import find_game
from darkforest.games.openspiel import names

HERE = Path(__file__).parent
PROMPTS = HERE / "prompts.txt"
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
# The rules hash covers a rulebook's template. These pin what an option or the number of seats puts into it.
_OTHER_WORDINGS = [
    ("breakthrough", {"rows": 5, "columns": 4}),
    ("breakthrough", {"rows": 10, "columns": 3}),
    ("chess", {"chess960": True}),
    ("connect_four", {"x_in_row": 3}),
    ("go", {"handicap": 5, "max_game_length": 12}),
    ("gomoku", {"size": 5, "connect": 3, "anti": True, "wrap": True}),
    ("goofspiel", {"num_cards": 4, "seats": 3}),
    ("goofspiel", {"num_cards": 4, "points_order": "descending", "returns_type": "point_difference"}),
    ("goofspiel", {"num_cards": 4, "points_order": "ascending", "returns_type": "total_points"}),
    ("hanabi", {"colors": 2, "max_life_tokens": 10, "seats": 4}),
    ("hex", {"num_cols": 2, "num_rows": 2, "swap": True}),
    ("kuhn_poker", {"seats": 3}),
    ("leduc_poker", {"seats": 3}),
    ("liars_dice", {"numdice": 2, "bidding_rule": "reset-quantity"}),
    ("nim", {"is_misere": False}),
    ("no_limit_holdem", {"seats": 3}),
]


def short_match(game, options):
    """The second shortest of five, since the shortest may end at once."""
    options, matches = dict(options), []
    seats = ["hostile"] * options.pop("seats", game.seats.default)
    for number in range(5):
        seed = derive(bytes(32), "golden", number)
        matches.append(Match(game, game.header(seed, seats, **options)))
        matches[-1].play(Hostile(Chance(derive(seed, "hostile"))).answer)
    return sorted(matches, key=lambda match: len(match.frames))[1]


def abandoned_match(game):
    """An imported episode that a seat gave up, in a game whose rules have no forfeit."""
    header = game.header(derive(bytes(32), "golden", 0), ["scripted"] * 2)
    match = Match(game, header._replace(task={"id": "1", "abandoned": True}, origin={"kind": "import"}))
    for order in ({"action": "check"}, {"action": "call", "aside": 1}, "forfeit"):
        match.submit([Answer(order)])
    return match


def cases():
    """A function that plays each case, by a name that begins with its game's id."""
    games = {name: find_game(f"openspiel:{name}") for name in names()}
    found = {game.id: partial(short_match, game, _OPTIONS.get(name, {})) for name, game in games.items()}
    for name, options in _OTHER_WORDINGS:
        words = " ".join(f"{key}={value}" for key, value in options.items())
        found[f"{games[name].id} {words}"] = partial(short_match, games[name], options)
    poker = games["no_limit_holdem"]
    return found | {f"{poker.id} abandoned": partial(abandoned_match, poker)}


def prompt_text(game, replay):
    """That of the sixth decision, or else the last: a change of wording shows here as a diff."""
    decision, _ = list(reexecute(game, replay.header, replay.frames))[:6][-1]
    return "\n".join([f"===== {game.id} =====", "", *prompt_for(game, decision.view).texts(), "", ""])


if __name__ == "__main__":
    written = write_missing(HERE, cases())
    with PROMPTS.open("ab") as prompts:
        for name, replay in replays(HERE).items():
            if name in written and name == replay.header.game and (game := find_game(name)).rulebook:
                prompts.write(prompt_text(game, replay).encode())
    print("\n".join(f"Wrote {name}" for name in written) or "None is missing.")
