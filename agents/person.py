"""A person in a seat. A match asks from its own thread, and a screen answers from another.

Like any agent, a person gets its seat's events and requests, and nothing else. It alone has no time limit.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future

from ..engine import Answer, View
from ..providers.errors import Stop, StopKind, StopReason

LEFT = StopReason(StopKind.PERSON_LEFT, "you left the table")


class Person:
    def __init__(self, on_turn: Callable[[], None]) -> None:
        """`on_turn` is called, in the match's thread, when `asked` has a new view."""
        self.asked: View | None = None
        # The seat's events so far, packed. The match sets it, so that a screen can follow play between turns.
        self.told: Callable[[], list[bytes]] = list
        self._on_turn = on_turn
        self._lock = threading.Lock()
        self._reply: Future[Answer | None] | None = None
        self._gone = False

    async def take_turn(self, view: View) -> Answer:
        """Raises Stop once the person has left, so that the match stays open and no default is played."""
        reply: Future[Answer | None] = Future()
        with self._lock:
            if self._gone:
                raise Stop(LEFT)
            self.asked, self._reply = view, reply
        self._on_turn()
        answer = await asyncio.wrap_future(reply)
        if answer is None:
            raise Stop(LEFT)
        return answer

    def answer(self, answer: Answer | None) -> None:
        """None leaves the table. An answer that nobody waits for is dropped."""
        with self._lock:
            reply, self._reply, self.asked = self._reply, None, None
            self._gone = self._gone or answer is None
        if reply is not None and reply.set_running_or_notify_cancel():
            reply.set_result(answer)
