"""Each game drawn from its events.

A picture is made of the events that it is given, and of the header's options and seat count. It never
reads the seed or the task, names agents only for the referee, and computes no outcome.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rich.console import RenderableType

from ...engine import Event, Game, Header
from ...reports.browsing.story import Viewpoint
from ...reports.knowledge.told import drawn, drawn_as
from . import (
    allocation,
    cards,
    dark_forest,
    exam,
    first_contact,
    generic,
    libraries,
    peer_review,
    werewolf,
)
from .scene import Scene


class _Display(NamedTuple):
    """All that the screens know of one game."""

    draw: Callable[[Scene], RenderableType] | None = None
    landmarks: Mapping[str, Sequence[str]] = {}  # kinds of event, by what a reader would call them
    deaths: Sequence[str] = ()  # kinds of event whose `seat` takes no further part


_POKER = _Display(cards.poker, {"bet": ("bet", "raise"), "showdown": ("showdown", "fold")})
_DISPLAYS = {
    "allocation": _Display(allocation.draw, {"trade": ("offer", "accept", "walk")}),
    "dark-forest": _Display(
        dark_forest.draw,
        {"strike": ("hit", "miss", "near_miss", "destroyed", "named"), "trade": ("trade",)},
        deaths=("destroyed",),
    ),
    "exam": _Display(exam.draw, {"question": ("question",)}),
    "first-contact": _Display(
        first_contact.draw,
        {"strike": ("raid", "miss", "near_miss", "named"), "trade": ("trade",), "challenge": ("verdict",)},
    ),
    "kuhn-poker": _POKER,
    "leduc-poker": _POKER,
    "liars-dice": _Display(cards.dice, {"challenge": ("challenge",)}),
    "openspiel": _Display(libraries.openspiel, {"forfeit": ("forfeit",)}),
    "peer-review": _Display(peer_review.draw, {"question": ("question",)}),
    "textarena": _Display(libraries.textarena),
    "werewolf": _Display(
        werewolf.draw,
        {"strike": ("dawn",), "vote": ("votes", "exile"), "inspection": ("inspection",)},
        deaths=("dawn", "exile"),
    ),
}


def _display(game_name: str) -> _Display:
    """The name may carry a version. All the games of a family are drawn alike."""
    return _DISPLAYS.get(drawn_as(game_name), _Display())


def picture(
    game: Game | None,
    header: Header,
    events: Sequence[Event],
    viewpoint: Viewpoint,
    width: int,
    height: int = 0,
) -> RenderableType:
    """The match after `events`, which are those visible from `viewpoint`. They may stop anywhere."""
    scene = Scene.of(game, header, events, viewpoint, width, height)
    return drawn(scene, header, _display(game.name).draw if game else None, generic.draw)


def landmarks(game_name: str) -> dict[str, frozenset[str]]:
    """The kinds of event worth jumping to, by what a reader would call them."""
    return {name: frozenset(kinds) for name, kinds in _display(game_name).landmarks.items()}


def is_dead(game_name: str, events: Sequence[Event], seat: int) -> bool:
    deaths = _display(game_name).deaths
    return any(event.kind in deaths and event.data.get("seat") == seat for event in events)
