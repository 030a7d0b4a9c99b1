"""Counts, money and lists of names in words, for every layer. Unknown is never zero.

None of this enters a prompt or a hash, and so it may change.
"""

import os
import shlex
from collections.abc import Sequence
from math import floor, log10
from pathlib import Path

UNKNOWN = "UNKNOWN"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    # A cheap model's whole run can cost less than a cent, and must not read as free: two digits always show.
    places = max(4, 1 - floor(log10(amount))) if 0 < amount < 1 else 2
    return f"${amount:,.{places}f}"


def spend(known: float, unknown_calls: int) -> str:
    """Known spend, and the calls that it leaves out."""
    if not unknown_calls:
        return dollars(known)
    unknown = f"{UNKNOWN} for {count(unknown_calls, 'call')}"
    return f"{dollars(known)} + {unknown}" if known else unknown


def some(names: Sequence[str], shown: int = 5) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if names[shown:] else "")


def shell(path: Path) -> str:
    """A path as it can be pasted into a command."""
    return shlex.quote(str(path)) if os.name == "posix" else f'"{path}"'
