"""One match to step through, from any viewpoint.

A screen gets a `Telling`, which holds only what its viewpoint was told. Seats and the public get no names,
no seed, no task and none of the referee's numbering.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from ...engine import Event, Game, Header, Mismatch, reexecute
from ...engine.events import CLAIM_ANSWERED, CLAIM_CHECKED, in_points, read_event
from ...engine.match import Decision
from ...engine.orders import accepts
from ...games import quote
from ...records.reexecution import game_of, mismatch_words
from ...replays import Damage, Replay
from ..claims.wording import reader_words
from ..phrasing.orders import order_words, speech_words
from .teams import team_words

Viewpoint = int | Literal["referee", "public"]
DECISION_KINDS = ("order", "failure", "rejected", "default")  # a try, and what the engine made of it
QUIET_KINDS = ("state", CLAIM_CHECKED, CLAIM_ANSWERED)  # the referee's own records, which are shown faintly


class Story:
    """A damaged match is kept up to the first event that the rules do not produce."""

    def __init__(self, replay: Replay, damage: Damage | None = None) -> None:
        self.replay, self.header = replay, replay.header
        self.game: Game | None = None
        self.status: str = damage.status if damage else "verified"
        self.problems = [damage.reason] if damage else []
        decisions, sound = self._reexecute()
        self.events: list[Event] = []
        for frame in replay.frames[:sound]:
            try:
                self.events.append(read_event(frame))
            except ValueError:
                self._flag("corrupt", f"event {len(self.events)} cannot be read")
                break
        inputs = [index for index, event in enumerate(self.events) if event.kind in ("order", "failure")]
        self.decisions: dict[int, Decision] = dict(zip(inputs, decisions, strict=False))  # by event
        self.round_ends = [index for index, event in enumerate(self.events) if event.kind == "state"]
        self.viewpoints: list[Viewpoint] = ["referee", "public", *range(len(self.header.seats))]
        self._tellings: dict[Viewpoint, Telling] = {}

    def _reexecute(self) -> tuple[list[Decision], int]:
        decisions: list[Decision] = []
        frames = self.replay.frames
        try:
            self.game = game_of(self.header)
            for decision, _ in reexecute(self.game, self.header, frames):
                decisions.append(decision)
        except Damage as damage:
            self._flag(damage.status, damage.reason)
        except Mismatch as mismatch:
            if not (self.status == "incomplete" and mismatch.index >= len(frames)):
                self._flag("corrupt", mismatch_words(mismatch))
            return decisions, mismatch.index
        return decisions, len(frames)

    def _flag(self, status: str, problem: str) -> None:
        self.status = "corrupt" if self.status == "corrupt" else status
        self.problems.append(problem)

    def told(self, viewpoint: Viewpoint) -> "Telling":
        if viewpoint not in self._tellings:
            self._tellings[viewpoint] = Telling(self, viewpoint)
        return self._tellings[viewpoint]

    def is_refused(self, index: int) -> bool:
        """Whether the order at that event is one that its request did not allow."""
        decision = self.decisions.get(index)
        return decision is not None and not accepts(
            decision.view.request.legal, self.events[index].data["order"]
        )

    def round_of(self, cursor: int) -> int:
        """0 before play. The state that ends a round belongs to it, and the match's ending to the last."""
        number = bisect_left(self.round_ends, cursor)
        if self.events and self.events[-1].kind == "outcome":
            return min(number, max(1, len(self.round_ends) - 1))
        return number


def reaches(event: Event, viewpoint: Viewpoint) -> bool:
    if isinstance(viewpoint, int):
        return event.reaches(viewpoint)
    return viewpoint == "referee" or event.to == "all"


class Telling:
    """A cursor is the referee's number of an event, so that a change of viewpoint keeps the moment."""

    def __init__(self, story: Story, viewpoint: Viewpoint) -> None:
        self._story = story
        self.viewpoint: Viewpoint = viewpoint
        self.referee = viewpoint == "referee"
        self.seat = viewpoint if isinstance(viewpoint, int) else None
        self.cursors = [index for index, event in enumerate(story.events) if reaches(event, viewpoint)]
        self.events = [story.events[index] for index in self.cursors]
        header = story.header
        if not self.referee:
            seats = [f"seat {seat}" for seat in range(len(header.seats))]
            header = Header(header.game, header.rules, header.options, bytes(32), seats, header.retries)
        self.header = header
        # Only the referee is told verdicts, so for any other viewpoint both are empty.
        self.false_claims = [step for step, event in enumerate(self.events) if is_false_claim(event)]
        stated = (self.events[step].data.get("event") for step in self.false_claims)
        self.false_statements = {cursor for cursor in stated if isinstance(cursor, int)}

    def known(self, cursor: int) -> int:
        """How many of `events` have been told by then."""
        return bisect_right(self.cursors, cursor)

    def pictured(self, known: int) -> list[Event]:
        """What a board is drawn from once so many events are told. A statement brings its verdicts with it."""
        while known < len(self.events) and self.events[known].kind == CLAIM_CHECKED:
            known += 1
        return self.events[:known]

    def number(self, step: int) -> int:
        return self.cursors[step] if self.referee else step + 1

    def words(self, step: int) -> str:
        return self._words(step) or f"({self.events[step].kind})"

    def _words(self, step: int) -> str:
        event, game = self.events[step], self._story.game
        if game is None:  # nothing has checked its shape
            return f"{event.kind}: {quote(event.data)}"
        if event.kind == "outcome":
            return _outcome_words(event.data, self.header.seats)
        if event.kind == "default":
            return f"The default was played instead: {order_words(game.id, event.data['order'])}."
        if event.kind != "order":
            return reader_words(game, event, self.seat)
        order, is_legal = event.data["order"], not self._story.is_refused(self.cursors[step])
        words = order_words(game.id, order, is_legal=is_legal, limit=None)
        words = f"{'You' if self.seat is not None else f'Seat {event.to[0]}'} ordered: {words}."
        # A game may not tell a speaker its own words again, so they stay with the order.
        words += speech_words(order)
        return f"{words} Note: {quote(event.data['note'])}" if "note" in event.data else words

    @cached_property
    def listed(self) -> list[int]:
        """The steps that have words. One without, such as a new position, only changes the picture."""
        return [step for step in range(len(self.events)) if self._words(step)]

    def current(self, cursor: int) -> int | None:
        """The newest listed step by then."""
        place = bisect_left(self.listed, self.known(cursor))
        return self.listed[place - 1] if place else None

    @cached_property
    def stops(self) -> list[int]:
        """Where stepping halts: after each listed step and the wordless ones that follow it, as cursors.

        So a move is never shown beside the board as it was before that move.
        """
        ends = [step - 1 for step in (*self.listed, len(self.events)) if step]
        return [self.cursors[step] for step in ends]

    def step(self, cursor: int, by: int) -> int:
        if not self.cursors or (by <= 0 and cursor < self.cursors[0]):
            return cursor
        known = self.known(cursor)
        here = bisect_left(self.stops, self.cursors[known - 1]) if known else -1
        return self.stops[min(max(here + by, 0), len(self.stops) - 1)]

    def round(self, cursor: int, by: int) -> int:
        """The end of the next or the last round in which this viewpoint was told anything."""
        ends, known = self._story.round_ends, self.known(cursor)
        beyond = ends[bisect_right(ends, cursor) :] if by > 0 else ends[: bisect_left(ends, cursor)][::-1]
        edge = self.step(cursor, by * len(self.cursors))
        return next((end for end in beyond if self.known(end) not in (0, known)), edge)

    def find(self, cursor: int, by: int, wanted: Callable[[int], bool]) -> int | None:
        """The cursor of the nearest step in that direction that is `wanted`."""
        known = self.known(cursor)
        steps: Sequence[int] = range(known, len(self.cursors)) if by > 0 else range(known - 2, -1, -1)
        return next((self.cursors[step] for step in steps if wanted(step)), None)

    def place(self, text: str) -> int | None:
        """The cursor for `12` (an event, or a seat's own step), `r3` (a round) or `d7` (a decision)."""
        text = text.strip().lower().removeprefix(f"m{self.header.match}e")
        kind, digits = (text[0], text[1:].strip()) if text[:1] in ("r", "d") else ("", text)
        if not (digits.isdecimal() and len(digits) < 10):
            return None
        number, story = int(digits), self._story
        if kind == "r":
            return story.round_ends[number] if number < len(story.round_ends) else None
        if kind == "d":
            asked = story.decisions.items() if self.referee else ()
            return next((index for index, decision in asked if decision.number == number), None)
        step = number if self.referee else number - 1
        return self.cursors[step] if 0 <= step < len(self.cursors) else None

    def decision_at(self, step: int) -> int | None:
        """The input event that a step is, or that it rejects or replaces."""
        event = self.events[step]
        if event.kind not in DECISION_KINDS:
            return None
        earlier = (self.cursors[each] for each in range(step, -1, -1) if self.events[each].to == event.to)
        return next((index for index in earlier if index in self._story.decisions), None)


def _outcome_words(data: Mapping[str, Any], names: Sequence[str]) -> str:
    if not data.get("facts", {}).get("scored", 1):
        return "No rule scores this match."
    scores = in_points(data["scores"], data.get("unit", 1))
    if "teams" in data:
        return " ".join(team_words(scores, data["teams"], data.get("roles", ()), names))
    return f"Scores: {', '.join(f'{name} {score}' for name, score in zip(names, scores, strict=True))}."


def is_false_claim(event: Event) -> bool:
    return event.kind == CLAIM_CHECKED and event.data.get("verdict") is False


def is_failure(event: Event) -> bool:
    return event.kind == "rejected"


def is_violation(event: Event) -> bool:
    return event.kind == "rejected" and event.data.get("kind") in ("illegal", "over_budget")
