"""Sentences and capped lists about judges, wrapped for a terminal or a pipe."""

import textwrap
from collections.abc import Sequence

from ..engine.inert import inert
from ..engine.wording import some
from .output import say
from .tables import console

SHOWN = 5  # of any list


def prose(text: str, indent: int = 0, lines: int | None = None) -> None:
    """Wrapped in a pipe too. An indented entry hangs, so that no line of a model's can pass for ours."""
    width, flat = max(min(console().width, 80), 30), inert(" ".join(text[:4000].split()))
    wrapper = textwrap.TextWrapper(width, max_lines=lines, placeholder=" ...", break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = " " * indent, " " * (indent + 2 if indent else 0)
    say(*wrapper.wrap(flat))


def more(total: int, shown: int = SHOWN, indent: int = 2) -> None:
    if total > shown:
        prose(f"... and {total - shown:,} more in --json.", indent)


def few(names: Sequence[str], shown: int = 3) -> str:
    return some(names, shown)
