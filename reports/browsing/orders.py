"""An order in words, for a reader. No prompt holds these, so unlike a game's own wording they may change."""

from typing import Any

from ...games import quote


def order_words(game: str, order: Any) -> str:
    """What a seat ordered, as a phrase such as `scan seat 2`, without its speech. `game` may have a version."""
    return quote(order)
