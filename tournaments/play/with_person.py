"""One match with a person in a seat, played as an ordinary run beside whatever screen the person uses.

So its calls are logged and budgeted, it verifies, and it continues from where it was left.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from ...agents.bots import bots_of
from ...agents.person import LEFT, Person
from ...engine import Event, Game, InputError
from ...engine.events import read_event
from ...games import find_game
from ...records.progress import Progress
from ...records.saved import saved_matches
from ...records.spec import Agent, PersonAgent, Spec, checked_name, revised, without_design
from ...replays import Replay
from ...workers.processes import LocalWorkers
from ...workers.stopping import INTERRUPTED
from .opening import Draft
from .running import RunResult, play_draft

# The bots that make the best match for a newcomer, first.
_FIRST_CHOICE = ("veteran", "adaptive", "trader", "hunter", "deterrent", "conceder", "equilibrium")


def usual_rivals(game: Game) -> list[str]:
    bots = [bot for bot in bots_of(game) if bot not in ("random", "silent")]
    first = [bot for bot in _FIRST_CHOICE if bot in bots]
    return [*first, *(bot for bot in bots if bot not in first)] or ["random"]


def with_person(spec: Spec, rivals: Sequence[Agent], seat: int, name: str) -> Spec:
    """`spec` as one match: the person in `seat`, and `rivals` in the others, repeated if they are too few."""
    if not 0 <= seat < spec.seats:
        raise InputError(f"--seat must be from 0 to {spec.seats - 1}: this match has {spec.seats} seats.")
    try:
        checked_name(name)
    except ValueError as error:
        raise InputError(f"--name {error}.") from None
    agents: list[Agent] = []
    taken = {name}
    for index in range(spec.seats - 1):
        rival = rivals[index % len(rivals)]
        names = (rival.name, *(f"{rival.name[:90]}-{number}" for number in range(2, spec.seats + 2)))
        agents.append(rival.model_copy(update={"name": next(each for each in names if each not in taken)}))
        taken.add(agents[-1].name)
    agents.insert(seat, PersonAgent(name=name, person="terminal"))
    return revised(without_design(spec), None, agents=agents, deals=1, judges=None, composite=None)


class LiveMatch:
    """`on_change` is called, in another thread, when the person is asked and when the run has ended."""

    def __init__(self, spec: Spec, out: Path) -> None:
        self.game = find_game(spec.game)
        self.seat = next(seat for seat, agent in enumerate(spec.agents) if isinstance(agent, PersonAgent))
        # Without the seed and the rivals' names, which a model is not told either.
        self.header = self.game.header(b"", [""] * spec.seats, **spec.game_options)
        self.out = out
        self.person = Person(self._changed)
        self.on_change: Callable[[], object] = lambda: None
        self.ended: Future[RunResult] = Future()
        self._draft = Draft(spec, person=self.person)
        self._begun = threading.Event()
        self._leaving = self._halted = False

    def start(self) -> None:
        """Returns once play has begun. Raises InputError if it cannot."""
        threading.Thread(target=self._run, daemon=True).start()
        self._begun.wait()
        if self.ended.done():
            self.ended.result()

    def leave(self) -> None:
        """Send nothing more. `ended` follows once the calls in flight are logged."""
        self._leaving = True
        self.person.answer(None)

    def told(self, start: int) -> list[Event]:
        """The seat's events from number `start` on, also between its turns and after its death.

        They show nothing of who is being asked.
        """
        return [read_event(frame) for frame in self.person.told()[start:]]

    def replay(self) -> Replay | None:
        """The whole match, secrets included. None until it is over and saved."""
        over = self.ended.done() and self.ended.exception() is None and self.ended.result().root is not None
        return next(saved_matches(self.out, 0)) if over else None

    def why_stopped(self) -> str:
        """Leaving while the rivals play on stops the run by interrupting it, but the reason is the leaving."""
        stopped = self.ended.result().stopped
        return LEFT.message if stopped is None or stopped == INTERRUPTED.message else stopped

    def _run(self) -> None:
        try:
            self.ended.set_result(play_draft(self._draft, self.out, LocalWorkers(), self._tick))
        except BaseException as error:
            self.ended.set_exception(error)
        self._changed()

    def _tick(self, progress: Progress) -> None:
        self._begun.set()
        if self._leaving and not self._halted:
            # The rivals may be playing on without the person. Once only: a second would abandon paid calls.
            self._halted = True
            raise KeyboardInterrupt

    def _changed(self) -> None:
        self._begun.set()
        self.on_change()
