"""Names in a sentence that gives a finding."""

from collections.abc import Sequence

from ...engine.wording import some


def named(names: Sequence[str], shown: int) -> str:
    """Like `some`, but "and 1 more" would take the room of the one name that it hides."""
    return some(names, shown + 1 if len(names) == shown + 1 else shown)
