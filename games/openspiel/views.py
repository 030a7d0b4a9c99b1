"""What a seat is shown of the state. Its prompt holds only the newest of these events.

A `position` sums up what the seat has been told already. A `view` is the library's own account of what the seat
may know in a game that hides something, and is then all that the seat learns.
"""

from collections.abc import Container, Iterable
from typing import Any

from ...engine import Event, Table
from .library import SpielGame, State
from .presentation import Presentation


class Views:
    def __init__(self, table: Table, shown: Presentation, game: SpielGame) -> None:
        self._table = table
        self._shown = shown
        # An information state holds all that a seat has seen. An observation holds only what it sees now.
        self._has_recall: bool = game.get_type().provides_information_state_string
        self._last = [""] * table.seats

    def tell(self, state: State, asked: Container[int], **result: Any) -> None:
        """Show the state to the seats that are asked, and to any other that would otherwise miss something.

        A last view may give the result away. With `scores`, it is kept from judges that are not to know it.
        """
        for seat in range(self._table.seats):
            if self._shown.knows_positions:
                if seat in asked:
                    self._table.tell("position", (seat,), text=self._shown.position(state, seat))
            elif not self._has_recall:
                self._tell_view(seat, state.observation_string(seat), result)
            elif seat in asked:
                self._tell_view(seat, state.information_state_string(seat), result)

    def _tell_view(self, seat: int, text: str, result: dict[str, Any]) -> None:
        """A view that only grows is stored as its new part, or a long match would take the square of its length."""
        last, self._last[seat] = self._last[seat], text
        if not last or not text.startswith(last):
            self._table.tell("view", (seat,), text=text, **result)
        elif text != last:
            self._table.tell("view", (seat,), more=text[len(last) :], **result)


def newest_view(events: Iterable[Event]) -> str:
    """What one seat was last shown of the state, given its events."""
    parts: list[str] = []
    for kind, _, data in events:
        if kind in ("position", "view"):
            parts = [data["text"]] if "text" in data else [*parts, data["more"]]
    return "".join(parts)
