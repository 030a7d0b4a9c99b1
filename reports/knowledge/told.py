"""All that a drawing may know. The seed and the task are left behind here, so none can show them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from ...engine import Event, Game, Header, InputError
from ...games.families import family_of
from ...games.registry import is_built_in
from ..browsing.story import Viewpoint

_Told = TypeVar("_Told", bound="Told")
_Drawing = TypeVar("_Drawing")
# What reading may raise: a stranger's file, or a later version, may hold any data under a familiar kind.
_MALFORMED = (InputError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Told:
    game: Game | None
    options: Mapping[str, Any]
    seats: int
    names: Sequence[str]  # empty but for the referee
    events: Sequence[Event]
    me: int | None
    referee: bool

    @staticmethod
    def to(viewpoint: Viewpoint, game: Game | None, header: Header, events: Sequence[Event]) -> "Told":
        referee = viewpoint == "referee"
        return Told(
            game,
            {**(game.defaults if game else {}), **header.options},
            len(header.seats),
            header.seats if referee else (),
            events,
            viewpoint if isinstance(viewpoint, int) else None,
            referee,
        )

    def last(self, kind: str) -> dict[str, Any] | None:
        return next((event.data for event in reversed(self.events) if event.kind == kind), None)

    def every(self, kind: str) -> list[dict[str, Any]]:
        return [event.data for event in self.events if event.kind == kind]

    def who(self, seat: int) -> str:
        return "you" if seat == self.me else f"{seat:d}"


def drawn_as(game_name: str) -> str:
    """A family's name, or a built-in game's without its version. A plug-in's is empty, whatever it is called."""
    if family := family_of(game_name):
        return family.name
    return game_name.partition("@")[0] if is_built_in(game_name) else ""


def drawn(
    told: _Told, header: Header, own: Callable[[_Told], _Drawing] | None, generic: Callable[[_Told], _Drawing]
) -> _Drawing:
    """By the game's `own` drawing, unless it has none or the match does not have the shape that it expects."""
    if told.game and own:
        with suppress(*_MALFORMED):
            told.game.settle(header.options)  # which bounds what is drawn
            told.game.check_seats(told.seats)
            return own(told)
    return generic(told)
