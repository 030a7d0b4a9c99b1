"""What a policy gets at one decision. It holds one seat's knowledge alone, and stays the same afterwards."""

from dataclasses import dataclass, field
from typing import Any

from ..agents.chat import Message, Role, as_messages
from ..agents.prompt import takes_whole_reply
from ..agents.reply import READER_VERSION, read_answer
from ..engine import Answer, Choice, Game, InputError, View
from ..providers.finishes import meaning_of
from ..providers.messages import Reply, Usage


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """`text` is the seat's previous `text` followed by `new`."""

    seat: int
    text: str = field(repr=False)
    new: str
    view: View | None = field(repr=False)  # what a bot would get; None unless the seat is to answer
    done: bool
    reward: float | None  # the seat's score, once the match is over and if a rule scores it
    _game: Game = field(repr=False)
    _messages: tuple[tuple[Role, str], ...] = field(repr=False)

    @property
    def messages(self) -> list[Message]:
        """The same words as a chat, whose last message is the user's. Each call gives a new list."""
        return as_messages(self._messages)

    @property
    def orders(self) -> list[Any] | None:
        """The legal orders. None where they have fields or free text: `schema` describes those."""
        if self.view is None:
            return []
        legal = self.view.request.legal
        return list(legal.values) if isinstance(legal, Choice) else None

    @property
    def schema(self) -> dict[str, Any] | None:
        """The JSON schema of a legal order. None unless the seat is to answer."""
        return self.view.request.legal.schema() if self.view else None

    def read(self, reply: str | None, finish_reason: str | None = None) -> Answer:
        """A model's raw reply as something to step with, read as a tournament reads it.

        `finish_reason` is the server's, such as "length". One that reports the server's own fault raises
        InputError, since that must not count against the model.
        """
        if self.view is None:
            raise InputError(
                f"seat {self.seat} is not asked for an order here, so there is no reply to read."
            )
        if not isinstance(reply, str | None):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise InputError(
                f"read takes a reply's text, not {reply!r:.100}. Give an order to step directly."
            )
        finish = meaning_of([finish_reason])
        failure = finish.failure if finish else None
        if failure == "outage":
            raise InputError(
                f"the finish reason {finish_reason!r:.100} is the server's fault, not the model's. Ask it again."
            )
        said = Reply(
            reply or "", None, failure or ("malformed" if reply is None else None), None, Usage(), None
        )
        whole = takes_whole_reply(self._game, self.view)
        return read_answer(said, self.view.request.legal, READER_VERSION, whole)
