"""OpenSpiel's Monte Carlo tree search at set strengths, for its games in which two rivals take turns in the open.

The search needs the whole state, which the bot rebuilds from the moves and draws that its seat was told.
Where something is hidden it could only cheat, so those games do not have it.
"""

from functools import cache
from typing import Any, ClassVar, cast

from ...engine import Chance, Choice, Game, View
from ...games.openspiel.library import State, load_game, pyspiel
from ...games.openspiel.listing import Entry, entry
from .bot import Bot

_STRENGTHS = (10, 100, 1000)  # simulations for each move
# The library's usual constant for UCT, for results from -1 to 1.
_EXPLORATION = 2
# The largest search stays far below this, so memory never decides a move.
_MAX_MEMORY_MB = 4096


class Search(Bot):
    listing: ClassVar[Entry]
    simulations: ClassVar[int]

    def __init__(self, chance: Chance) -> None:
        super().__init__(chance)
        self._state: State = None
        self._told = 0

    def act(self, view: View) -> Any:
        state, library = self._follow(view), pyspiel()
        game = state.get_game()
        search = library.MCTSBot(
            game,
            library.RandomRolloutEvaluator(n_rollouts=1, seed=self.roll(2**31)),
            uct_c=_EXPLORATION * game.max_utility(),
            max_simulations=self.simulations,
            max_memory_mb=_MAX_MEMORY_MB,
            solve=True,
            seed=self.roll(2**31),
            verbose=False,
        )
        orders = cast(Choice, view.request.legal).values
        place: int = state.legal_actions().index(search.step(state))
        return orders[place]

    def _follow(self, view: View) -> State:
        if self._state is None:
            self._state = load_game(self.listing, view.options, view.seats).new_initial_state()
        events = view.events
        for kind, _, data in events[self._told :]:
            if kind in ("move", "chance"):
                self._state.apply_action(data["action"])
        self._told = len(events)
        return self._state


def bots_for(game: Game) -> dict[str, type[Bot]]:
    return _searches(entry(game.name.partition(":")[2]))


@cache
def _searches(listing: Entry) -> dict[str, type[Bot]]:
    def search(simulations: int) -> type[Bot]:
        about = f"OpenSpiel's Monte Carlo tree search, with {simulations:,} random playouts for each move."
        # The stronger ones run the same code, and may take many seconds for a move.
        checked = 5 if simulations == min(_STRENGTHS) else 0
        settings = {
            "listing": listing,
            "simulations": simulations,
            "checked_decisions": checked,
            "__doc__": about,
        }
        return type(f"Search{simulations}", (Search,), settings)

    fits = listing.can_forfeit and not (listing.hidden or listing.at_once)
    return {f"mcts-{simulations}": search(simulations) for simulations in _STRENGTHS if fits}
