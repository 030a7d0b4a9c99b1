"""Play a TextArena environment as a match.

A score is TextArena's reward and nothing else. Where it gives none, because it raised even at the default move,
did not end or returned something other than numbers, the match is left unscored, and says why.
"""

import math
import re
from collections.abc import Generator
from numbers import Real
from typing import Any

from ...engine import ALL, REFEREE, Outcome, Play, Request, Table, Text
from ...engine.packing import pack
from ..libraries import UNIT, in_units
from .entries import MOVE_LIMIT, Entry
from .environment import Barred, Environment, Failed, Message, Step, Unscored
from .guesses import guesses
from .states import plain_state

SEED = "seed"
REPLY_LIMIT = 32_000
_MOVE = r"\[[^\[\]]+\]"
# More than any environment allows. One that is still asking then has no penalty for that kind of mistake.
REJECTIONS_IN_A_ROW = 5
# Undoing an error plays the whole match again. A seat that has caused so many is not asked any more.
ERRORS_OF_A_SEAT = 5
# Of moves, messages and states, so that a match stays well within what a replay may hold.
_MATCH_BYTES = 24 * 2**20
# What an event takes beside its text. One reply can cause thousands of short messages.
_EVENT_BYTES = 100
# Once the state is larger, it is not reported again until the end.
_STATE_BYTES = 2_000


def play(entry: Entry, table: Table) -> Play:
    return _Match(entry, table).play()


class _Match:
    def __init__(self, entry: Entry, table: Table) -> None:
        self.entry = entry
        self.table = table
        self.seed = table.chance.below(2**63, SEED)
        self.env = self._new_environment()
        self.played: list[str] = []
        self.told: list[list[str]] = [[] for _ in range(table.seats)]  # the referee's words to each seat
        self.rejections = [0] * table.seats  # since the seat's last accepted move
        self.errors = [0] * table.seats
        self.size = 0

    def _new_environment(self) -> Environment:
        return Environment(self.entry, self.table.options, self.table.seats, self.seed)

    def play(self) -> Play:
        table = self.table
        outcome = Outcome([0] * table.seats, facts={"scored": 0}, unit=UNIT)
        try:
            step = self.env.reset()
            outcome.teams, outcome.roles = _teams_and_roles(self.entry, self.env.state)
            is_small = True
            while not self.env.done:
                is_small = is_small and self._report_state() <= _STATE_BYTES
                self._tell(step.messages)
                step = yield from self._turn()
            outcome.scores, outcome.facts = self._conclude(step), {}
        except Unscored as unscored:
            table.tell("unscored", ALL, reason=str(unscored))
        self._report_state()
        return outcome

    def _turn(self) -> Generator[Request, Any, Step]:
        table, seat = self.table, self.env.seat
        if len(self.played) >= table.options[MOVE_LIMIT]:
            raise Unscored(f"the game had not ended after {len(self.played):,} moves")
        if self.size > _MATCH_BYTES:
            raise Unscored("the game had not ended when its record was full")
        if self.rejections[seat] >= 2 * REJECTIONS_IN_A_ROW:
            raise Unscored(f"TextArena kept rejecting the moves of seat {seat} without going on")
        if not self._is_asked(seat):
            return self._step(seat, self._replace_move(seat), is_own=False)
        failures = self._failures(seat)
        legal = Text(REPLY_LIMIT, guesses(self.entry, self.told[seat], table.options), _MOVE)
        move: str = yield Request(seat, legal, self.entry.default)
        # The failure for which the engine played the default has been counted already.
        is_default = move == self.entry.default and self._failures(seat) > failures
        return self._step(seat, move, is_own=not is_default)

    def _is_asked(self, seat: int) -> bool:
        if self.entry.asks_eliminated and not self.env.state.is_player_alive(seat):
            return False
        return self.rejections[seat] < REJECTIONS_IN_A_ROW and self.errors[seat] < ERRORS_OF_A_SEAT

    def _failures(self, seat: int) -> int:
        return sum(counts[seat] for counts in self.table.failures.values())

    def _step(self, seat: int, move: str, is_own: bool) -> Step:
        self.size += len(move.encode())
        try:
            step = self.env.step(move)
        except (Barred, Failed) as error:
            # Left unscored, a move that raises would be a way out of a lost game. If the default raises too,
            # the fault is not the move's, and counts against nobody.
            if isinstance(error, Failed):
                self.errors[seat] += 1
                self._restart()
            move = self._replace_move(seat)
            step = self.env.step(move)._replace(rejected=True)
        self.played.append(move)
        self.rejections[seat] = self.rejections[seat] + 1 if step.rejected else 0
        if step.rejected and is_own:
            self.table.reject(seat, "TextArena rejected the move")
        return step

    def _restart(self) -> None:
        """An environment that raised may have applied a part of the move, so the earlier moves are played anew."""
        self.env = self._new_environment()
        self.env.reset()
        for move in self.played:
            self.env.step(move)

    def _replace_move(self, seat: int) -> str:
        self.table.tell("replaced", [seat], seat=seat, move=self.entry.default)
        return self.entry.default

    def _conclude(self, last: Step) -> list[int]:
        rewards: dict[int, Any] = self.env.state.rewards or {}
        points: list[Any] = [rewards.get(seat) for seat in range(self.table.seats)]
        if not all(isinstance(each, Real) and math.isfinite(each) for each in points):
            self._tell(last.messages)
            raise Unscored("TextArena did not give every seat a number as its reward")
        scores = [in_units(float(each)) for each in points]
        # The last messages often announce the result. An event with scores is kept from a judge that is not to know it.
        self._tell(last.messages, scores=scores)
        reason = self.env.state.game_info[0].get("reason") or ""
        self.table.tell("result", REFEREE, scores=scores, reason=str(reason))
        return scores

    def _tell(self, messages: list[Message], **result: Any) -> None:
        for to, speaker, kind, text in messages:
            self.size += len(text.encode()) + _EVENT_BYTES
            audience = ALL if len(to) == self.table.seats else to
            if self.entry.shows == "referee" and kind in ("player_action", "game_admin"):
                # The wrapper keeps these from a model, so a program or a person is not told them either.
                audience = REFEREE
            if speaker is not None:
                name = str(self.env.state.role_mapping.get(speaker, f"Player {speaker}"))
                self.table.tell("speech", audience, seat=speaker, name=name, type=kind, text=text)
                continue
            parts = _parts(self.entry, text)
            self.table.tell("message", audience, type=kind, parts=parts, **result)
            for seat in to if kind != "game_admin" else ():
                self.told[seat].append("".join(parts[::2]))

    def _report_state(self) -> int:
        """Returns its size in bytes."""
        state = plain_state(self.env.game_state)
        self.table.state(**state)
        self.size += (size := len(pack(state)))
        return size


def _parts(entry: Entry, text: str) -> list[str]:
    """A referee's message: whole, or as its words, the players' text that it repeats, and its words again."""
    for echo in entry.echoes:
        if found := re.fullmatch(echo, text, re.DOTALL):
            return [text[: found.start(1)], found[1], text[found.end(1) :]]
    return [text]


def _teams_and_roles(entry: Entry, state: Any) -> tuple[list[str], list[str]]:
    seats = range(state.num_players)
    match entry.teams:
        case "halves":
            return [f"Team {2 * seat // len(seats)}" for seat in seats], [
                state.role_mapping[s] for s in seats
            ]
        case "mafia":
            roles = [state.game_info[seat]["role"] for seat in seats]
            return ["Mafia" if role == "Mafia" else "Village" for role in roles], roles
        case _:
            return [], []
