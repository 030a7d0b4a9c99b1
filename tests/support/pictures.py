"""Matches between bots, and their pictures as text."""

from rich.console import Console

from darkforest.agents.bots import find_bot
from darkforest.agents.bots.bot import bot_answer
from darkforest.engine import Answer, Chance, Match
from darkforest.engine.chance import derive
from darkforest.engine.events import read_event
from darkforest.games import find_game
from darkforest.tui.pictures import picture


def played(name, bots, seed=0, **options):
    """The game, the header and the events of one match."""
    game = find_game(name)
    header = game.header(derive(bytes(32), seed), bots, **options)
    seats = [find_bot(game, bot)(Chance(derive(header.seed, "bot", n))) for n, bot in enumerate(bots)]
    match = Match(game, header)
    match.play(lambda view: bot_answer(seats[view.seat], view))
    return game, header, [read_event(frame) for frame in match.frames]


def scripted(name, seats, order, seed=0, **options):
    """The same, for a match in which `order(view)` gives every order."""
    game = find_game(name)
    header = game.header(derive(bytes(32), seed), ["script"] * seats, **options)
    match = Match(game, header)
    match.play(lambda view: Answer(order(view)))
    return game, header, [read_event(frame) for frame in match.frames]


def visible(events, viewpoint):
    if viewpoint == "referee":
        return events
    return [e for e in events if (e.to == "all" if viewpoint == "public" else e.reaches(viewpoint))]


def drawn(game, header, events, viewpoint, width=78, height=0):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(picture(game, header, visible(events, viewpoint), viewpoint, width, height))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
