"""Each game drawn for a page, from its events."""

from collections.abc import Sequence

from markupsafe import Markup

from ....engine import Event, Game, Header
from ...browsing.story import Viewpoint


def board(game: Game | None, header: Header, events: Sequence[Event], viewpoint: Viewpoint) -> Markup:
    """The match after `events`, which are those visible from `viewpoint`. They may stop anywhere."""
    return Markup()
