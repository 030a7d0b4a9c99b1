"""Each game drawn for a page, from its events.

A board is made of the events that it is given, and of the header's options and seat count. It never reads the
seed or the task, names agents only for the referee, and computes no outcome. It holds no script, style attribute,
id or address: assets/boards.css gives it its look.
"""

from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup

from ....engine import Event, Game, Header
from ...browsing.story import Viewpoint
from ...knowledge.told import Told, drawn, drawn_as
from . import allocation, cards, forest, generic, libraries, questions, werewolf
from .markup import Drawing, tag

_BOARDS: Mapping[str, Callable[[Told], Drawing]] = {
    "allocation": allocation.draw,
    "dark-forest": forest.dark_forest,
    "exam": questions.exam,
    "first-contact": forest.first_contact,
    "kuhn-poker": cards.poker,
    "leduc-poker": cards.poker,
    "liars-dice": cards.dice,
    "openspiel": libraries.openspiel,
    "peer-review": questions.peer_review,
    "textarena": libraries.textarena,
    "werewolf": werewolf.draw,
}


def board(game: Game | None, header: Header, events: Sequence[Event], viewpoint: Viewpoint) -> Markup:
    """The match after `events`, which are those visible from `viewpoint`. They may stop anywhere."""
    draw = _BOARDS.get(drawn_as(game.name)) if game else None
    title, parts, details = drawn(Told.to(viewpoint, game, header, events), header, draw, generic.draw)
    columns = [tag("div", "main", *parts), *([tag("div", "details", *details)] if details else [])]
    return tag("figure", "board", tag("figcaption", "", title), *columns)
