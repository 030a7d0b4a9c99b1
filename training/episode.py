"""One match, answered a seat at a time.

Simultaneous answers are held until all are in, so nobody's observation depends on another's answer to the same
turn. A game is a generator and cannot be copied, so a branch plays the recorded answers again.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..agents.bots.bot import bot_answer
from ..agents.chat import Chat
from ..engine import Answer, Chance, Game, Header, InputError, Match, View
from ..engine.chance import derive
from ..engine.errors import suggest
from ..engine.events import read_event
from ..engine.match import FAILURES
from ..exams.tools import run_tool
from .observation import Observation
from .opponents import Player


class Episode:
    def __init__(
        self, game: Game, header: Header, players: Sequence[Player], seeds: Mapping[int, bytes]
    ) -> None:
        """`seeds` are those of the bots' chance, by the number of answers after which each takes over."""
        self.match = Match(game, header, tools=run_tool)
        self.own = [seat for seat, each in enumerate(players) if not (each.bot or each.policy)]
        self.steps: list[int] = []  # where each of the caller's answers stands among all answers
        self._game = game
        self._players = players
        self._seeds = seeds
        self._given: list[tuple[int, Answer]] = []
        self._bots = {seat: each.bot(self._chance(seat)) for seat, each in enumerate(players) if each.bot}
        # Bots read views, so no words are written for them.
        self._chats = {seat: Chat(game, seat) for seat in range(len(players)) if seat not in self._bots}
        self._held: dict[int, Answer] = {}
        self._unanswered: dict[int, View] = {}
        self._open_turn()

    def waiting(self) -> list[int]:
        """The caller's seats that are to answer, after the opponents have played up to there.

        In a simultaneous turn the opponents answer last, so that a branch from that turn can draw them afresh.
        """
        while self._unanswered:
            if own := [seat for seat in self._unanswered if seat in self.own]:
                return own
            seat = next(iter(self._unanswered))
            policy = self._players[seat].policy
            self.take(seat, policy(self.observation(seat)) if policy else self._ask_bot(seat))
        return []

    def observation(self, seat: int) -> Observation:
        chat, outcome = self._chats[seat], self.match.outcome
        reward = float(outcome.points[seat]) if outcome and outcome.scored else None
        view = self._unanswered.get(seat)
        return Observation(
            seat, chat.text, chat.new, view, outcome is not None, reward, self._game, chat.messages
        )

    def take(self, seat: int, given: Any) -> None:
        """An order or an Answer, for a seat that is asked."""
        order, note, failure = given if isinstance(given, Answer) else Answer(given)
        if failure is not None and failure not in FAILURES:
            raise InputError(f"there is no failure {failure!r:.100}. {suggest(str(failure), FAILURES)}")
        # The stored form is a copy, so whoever gave the order cannot change it afterwards.
        answer = Answer(self._unanswered[seat].request.legal.record(order), note, failure)
        if seat in self.own:
            self.steps.append(len(self._given))
        self._given.append((seat, answer))
        self._held[seat] = answer
        del self._unanswered[seat]
        if not self._unanswered:
            self.match.submit([self._held.pop(decision.view.seat) for decision in self.match.pending])
            self._open_turn()

    def branch(self, steps: int, seed: bytes | None) -> "Episode":
        """This episode as it stood after `steps` of the caller's answers. `seed` is the bots' from there on."""
        end = self.steps[steps] if steps < len(self.steps) else len(self._given)
        seeds = self._seeds
        if seed:
            seeds = {start: each for start, each in seeds.items() if start < end} | {end: seed}
        copy = Episode(self._game, self.match.header, self._players, seeds)
        for seat, answer in self._given[:end]:
            if seat in copy._bots:
                copy._ask_bot(seat)  # so that its memory and its count of rolls are as they were
            copy.take(seat, answer)
        return copy

    def _ask_bot(self, seat: int) -> Answer:
        bot = self._bots[seat]
        bot.chance = self._chance(seat)
        return bot_answer(bot, self._unanswered[seat])

    def _chance(self, seat: int) -> Chance:
        newest = max(start for start in self._seeds if start <= len(self._given))
        return Chance(derive(self._seeds[newest], seat))

    def _open_turn(self) -> None:
        self._unanswered = {decision.view.seat: decision.view for decision in self.match.pending}
        for seat, chat in self._chats.items():
            if self.match.outcome:
                chat.end([read_event(frame) for frame in self.match.seen(seat)])
            elif seat in self._unanswered:
                chat.ask(self._unanswered[seat])
