"""Matches of OpenSpiel's board games, played beside a state of the library's own."""

from darkforest.engine import Answer, Match
from darkforest.engine.packing import unpack
from darkforest.games.openspiel.library import load_game
from darkforest.games.openspiel.listing import entry
from darkforest.games.openspiel.views import newest_view
from darkforest.games.registry import find_game
from darkforest.games.words import history_words


class BoardMatch:
    def __init__(self, name, orders="", seed=0, **options):
        """`orders` are played at once. They are a list, or one text with spaces between them."""
        self.game = find_game(f"openspiel:{name}")
        self.options = self.game.settle(options)
        self.match = Match(self.game, self.game.header(bytes([seed]) * 32, ["a", "b"], retries=0, **options))
        self.state = load_game(entry(name), self.options, 2).new_initial_state()
        self.events = []
        self._follow()
        self.play(orders)

    def play(self, orders):
        for order in orders.split() if isinstance(orders, str) else orders:
            self.answer(Answer(order))
            assert not self.match.failed_tries, f"{order} is not legal"
        return self

    def answer(self, answer):
        self.match.submit([answer])
        self._follow()

    def _follow(self):
        for kind, _, data in map(unpack, self.match.frames[len(self.events) :]):
            self.events.append((kind, data))
            if kind in ("move", "chance"):
                self.state.apply_action(data["action"])

    def told(self, kind, key):
        return [data[key] for each, data in self.events if each == kind]

    @property
    def view(self):
        return self.match.pending[0].view

    @property
    def legal(self):
        return list(self.view.request.legal.values)

    @property
    def position(self):
        return newest_view(self.view.events)

    @property
    def history(self):
        return history_words(self.game, self.view.events, self.view.seat)

    @property
    def board(self):
        return next(data["board"] for kind, data in reversed(self.events) if kind == "state")

    @property
    def news(self):
        return self.told("news", "text")

    @property
    def scores(self):
        return [score // self.match.outcome.unit for score in self.match.outcome.scores]
