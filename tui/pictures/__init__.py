"""Each game drawn from its events.

A picture is made of the events that it is given, and of the header's options and seat count. It never
reads the seed or the task, names agents only for the referee, and computes no outcome.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rich.console import RenderableType

from ...engine import Event, Game, Header
from ...reports.browsing.story import Viewpoint
from ...reports.knowledge.told import MALFORMED, drawn_as
from . import (
    allocation,
    cards,
    dark_forest,
    exam,
    first_contact,
    generic,
    openspiel,
    peer_review,
    textarena,
    werewolf,
)
from .scene import Scene


class _Display(NamedTuple):
    """All that the screens know of one game."""

    draw: Callable[[Scene], RenderableType] | None = None
    landmarks: Mapping[str, Sequence[str]] = {}  # kinds of event, by what a reader would call them
    deaths: Sequence[str] = ()  # kinds of event whose `seat` takes no further part
    phases: Sequence[str] = ("round",)  # what the stretches between two states are called, in turn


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
    "openspiel": _Display(openspiel.draw, {"forfeit": ("forfeit",)}, phases=("turn",)),
    "peer-review": _Display(peer_review.draw, {"question": ("question",)}),
    "textarena": _Display(textarena.draw, phases=("turn",)),
    "werewolf": _Display(
        werewolf.draw,
        {"strike": ("dawn",), "vote": ("votes", "exile"), "inspection": ("inspection",)},
        deaths=("dawn", "exile"),
        phases=("night", "day"),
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
    if game and (draw := _display(game.name).draw):
        try:
            game.settle(header.options)  # which bounds what is drawn
            game.check_seats(scene.seats)
            return draw(scene)
        except MALFORMED:
            pass
    return generic.draw(scene)


def landmarks(game_name: str) -> dict[str, frozenset[str]]:
    """The kinds of event worth jumping to, by what a reader would call them."""
    return {name: frozenset(kinds) for name, kinds in _display(game_name).landmarks.items()}


def round_name(game_name: str, number: int) -> str:
    """Such as `round 3`, or `night 2` where the rounds are nights and days. Number 0 is before play."""
    phases = _display(game_name).phases if number else ("round",)
    turn, phase = divmod(number - 1, len(phases))
    return f"{phases[phase]} {turn + 1}"


def is_dead(game_name: str, events: Sequence[Event], seat: int) -> bool:
    deaths = _display(game_name).deaths
    return any(event.kind in deaths and event.data.get("seat") == seat for event in events)
