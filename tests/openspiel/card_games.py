"""Play OpenSpiel's card games through the engine, keeping the library's state at each decision beside the view."""

import random
from dataclasses import dataclass, field
from unittest.mock import patch

from darkforest.engine import Answer, Event, Match
from darkforest.engine.packing import unpack
from darkforest.games import find_game
from darkforest.games.libraries import UNIT
from darkforest.games.openspiel.presentations import presentation_of
from darkforest.games.openspiel.views import newest_view


@dataclass
class Played:
    states: list = field(default_factory=list)  # the library's, at each turn and at the end
    decisions: list = field(default_factory=list)  # pairs of a state and a view
    match: Match | None = None

    @property
    def events(self):
        return [Event(*unpack(frame)) for frame in self.match.frames]

    @property
    def scores(self):
        return [score / UNIT for score in self.match.outcome.scores]

    def news(self, seat=None):
        told = (event for event in self.events if seat is None or event.reaches(seat))
        return [event.data["text"] for event in told if event.kind == "news"]


def position(view):
    return newest_view(view.events)


def play(name, seats=2, seed=0, *, order=None, draws=None, **options):
    """`order` is given the library's state and the view, and returns an order or None to fail; or it lists the
    orders, after which every seat fails. By default play is random. `draws` are chance actions to use in place of
    the game's own.
    """
    game, shown, played = find_game(f"openspiel:{name}"), presentation_of(name), Played()
    board, draw, roll = shown.board, shown.draw, random.Random(seed).randrange
    listed = iter(order) if isinstance(order, list) else None

    def keep(self, state):
        played.states.append(state.clone())
        return board(self, state)

    def answer(view):
        played.decisions.append((played.states[-1], view))
        if order is None:
            return Answer(view.request.legal.sample(roll))
        given = next(listed, None) if listed else order(played.states[-1], view)
        return Answer(failure="timeout") if given is None else Answer(given)

    recorded = draw if draws is None else lambda self, state, number: draws[number]
    with patch.object(shown, "board", keep), patch.object(shown, "draw", recorded):
        header = game.header(seed.to_bytes(32), ["test"] * seats)._replace(options=options)
        played.match = Match(game, header)
        played.match.play(answer)
    return played


def chance_actions(state):
    return [step.action for step in state.full_history() if step.player < 0]


def patient(seed):
    """Random play that seldom ends a match early: few raises, folds and plays."""
    dice = random.Random(seed)

    def order(state, view):
        for _ in range(4):
            chosen = view.request.legal.sample(dice.randrange)
            if not any(word in str(chosen) for word in ("raise", "fold", "play", "challenge")):
                break
        if isinstance(chosen, dict) and "stake" in chosen and dice.random() < 0.8:
            return chosen | {"stake": min(action for action in state.legal_actions() if action > 1)}
        return chosen

    return order
