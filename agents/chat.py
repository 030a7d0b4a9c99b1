"""What a seat is shown in an episode, as a chat that only grows at its end.

A tournament's prompt is written afresh for each decision, so it never extends the one before. Here each decision
adds the seat's last answer and one message with what is new. The chat follows from the seat's own events and
requests alone, so `chats_of` rebuilds it from a replay, and the wording is frozen like the prompt's.
"""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import Literal, TypedDict

from ..engine import Event, Game, Header, View, reexecute
from ..engine.events import read_event
from ..engine.reexecute import recorded_answer
from ..games.quoting import quote
from ..games.words import decision_words, history_words
from .prompt import prompt_for, takes_whole_reply

Role = Literal["system", "user", "assistant"]

_GAP = "\n\n"


class Message(TypedDict):
    role: Role
    content: str


class Chat:
    """One seat's messages. Give it each of the seat's views in turn, and then the end of the match."""

    def __init__(self, game: Game, seat: int) -> None:
        self.messages: tuple[tuple[Role, str], ...] = ()
        self.text = ""
        self.new = ""  # what `text` last grew by
        self.view: View | None = None  # of the newest decision, until the match ends
        self._game = game
        self._seat = seat
        self._told = 0  # how many of the seat's events the messages cover
        self._conversation: list[str] = []  # as a game that words its own prompts last gave it

    def ask(self, view: View) -> None:
        events = view.events[self._told :]
        if self._game.conversation and self.view:
            added = self._continued(view, events)
        elif self.view:
            history = "\n".join(["# History, continued", *history_words(self._game, events, self._seat)])
            now = [history, f"# Now\n{decision_words(self._game, view)}", 'Reply with {"order": ORDER}.']
            added = [*self._answered(events), _user(now)]
        else:
            added = self._opening(view)
        self._add(added)
        self._told += len(events)
        self.view = view

    def end(self, seen: Sequence[Event]) -> None:
        """`seen` is every event that reached the seat."""
        events = seen[self._told :]
        # A match can end before a seat's first turn, and it has then not been told which it is.
        who = [] if self.view else [f"You are seat {self._seat}."]
        history = "\n".join(history_words(self._game, events, self._seat))
        self._add([*self._answered(events), _user([*who, history, "The match is over."])])
        self.view = None

    def _opening(self, view: View) -> list[tuple[Role, str]]:
        """The prompt that a tournament would send."""
        prompt = prompt_for(self._game, view)
        turns = [turn.text for turn in prompt.turns]
        self._conversation = [prompt.system or "", *turns]
        return [("system", prompt.system), _user(turns)] if prompt.system else [_user(turns)]

    def _continued(self, view: View, events: Sequence[Event]) -> list[tuple[Role, str]]:
        """What is new in a game's own conversation: its added turns, or else all from its first changed line."""
        prompt = prompt_for(self._game, view)
        before, now = self._conversation, [prompt.system or "", *(turn.text for turn in prompt.turns)]
        self._conversation = now
        if len(now) > len(before) and now[: len(before)] == before:
            return [("assistant", now[len(before)]), _user(now[len(before) + 1 :])]
        old, new = (_GAP.join(parts).split("\n") for parts in (before, now))
        same = sum(1 for _ in takewhile(bool, map(eq, old, new)))
        # A message cannot be empty, so a game that has nothing new to say says its last turn again.
        return [*self._answered(events), ("user", "\n".join(new[same:]).strip("\n") or now[-1])]

    def _answered(self, events: Sequence[Event]) -> list[tuple[Role, str]]:
        """The seat's answer to its last decision as the replay holds it, which is without any reasoning."""
        answer = next(filter(None, map(recorded_answer, events)), None)
        if answer is None or self.view is None:
            return []
        if answer.failure:
            return [("assistant", "(no order)")]
        if takes_whole_reply(self._game, self.view) and isinstance(answer.order, str):
            return [("assistant", answer.order)]
        note = {} if answer.note is None else {"note": answer.note}
        return [("assistant", quote({"order": answer.order} | note))]

    def _add(self, added: Sequence[tuple[Role, str]]) -> None:
        parts = [f"# Your reply\n{content}" if role == "assistant" else content for role, content in added]
        self.new = (_GAP if self.messages else "") + _GAP.join(parts)
        self.text += self.new
        self.messages += tuple(added)


def _user(parts: Sequence[str]) -> tuple[Role, str]:
    return "user", _GAP.join(filter(None, parts))


def as_messages(messages: Sequence[tuple[Role, str]]) -> list[Message]:
    return [{"role": role, "content": content} for role, content in messages]


def chats_of(game: Game, header: Header, frames: Sequence[bytes]) -> list[list[Message]]:
    """Each seat's whole chat in a finished match. Raises Mismatch if the rules do not give these events."""
    chats = [Chat(game, seat) for seat in range(len(header.seats))]
    for decision, _ in reexecute(game, header, frames):
        chats[decision.view.seat].ask(decision.view)
    events = [read_event(frame) for frame in frames]
    for seat, chat in enumerate(chats):
        chat.end([event for event in events if event.reaches(seat)])
    return [as_messages(chat.messages) for chat in chats]
