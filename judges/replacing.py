"""Which verdict replaces which. A set only grows, so what was replaced stays on record and counts nowhere.

A further try stands in for one that gave no verdict, and a voter's last word for the earlier. Any other verdicts
on one item stand side by side.
"""

from collections.abc import Iterable

from .judgment import Judgment


class Replacements:
    """Is given one set's judgments in their order. It holds only failures and people's votes."""

    def __init__(self) -> None:
        # By item, and by voter or who was shown first.
        self._latest: dict[tuple[str, str | int | None], int] = {}

    def add(self, judgment: Judgment, number: int) -> set[int]:
        """Returns the numbers of the earlier judgments that this one replaces."""
        if judgment.probe is not None:
            return set()
        item, order = judgment.item, judgment.order
        shown = item, order[0] if order and len(order) == 2 else None
        voted = [] if judgment.voter is None else [(item, judgment.voter)]
        replaced = {self._latest.pop(key) for key in (shown, *voted) if key in self._latest}
        self._latest |= dict.fromkeys(voted if judgment.status == "ok" else [shown, *voted], number)
        return replaced


def replaced_among(judgments: Iterable[Judgment]) -> set[int]:
    """By their places, from 0."""
    replacements = Replacements()
    return {old for number, judgment in enumerate(judgments) for old in replacements.add(judgment, number)}
