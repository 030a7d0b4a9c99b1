"""Tables for a terminal or a pipe. Every cell is plain text, never markup."""

import sys
import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..engine.activity import paused
from ..engine.inert import inert
from ..reports.document import Column, TableBlock
from ..reports.table_layout import table_lines
from .output import say

_IN_ASCII = str.maketrans({"─": "-", "┼": "+", "│": "|"})


def console(stderr: bool = False) -> Console:
    # A pipe has no width to fit, and a script must not find a name cut short.
    stream = sys.stderr if stderr else sys.stdout
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else 400
    )


def print_lines(lines: Iterable[Text]) -> None:
    """Lines whose text is inert already. Only a terminal gets their styles."""
    out = console()
    for line in lines:
        if "utf" not in out.encoding:
            line.plain = line.plain.translate(_IN_ASCII)
        if out.is_terminal:
            with paused():
                out.print(line, soft_wrap=True)
        else:
            say(line.plain)


def print_columns(found: TableBlock) -> None:
    """As the report lays a table out: what does not fit goes into a further table, which repeats the labels."""
    print_lines(table_lines(found, console().width))


def print_table(title: str, columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> None:
    """A listing that keeps each row in one table. Cells that do not fit are folded."""
    listing = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        listing.add_column(Text(inert(column.heading)), justify=column.align, overflow="fold")
    for row in rows:
        listing.add_row(*(Text(inert(cell)) for cell in row))
    out = console()
    with paused():
        if title:
            out.print(Text(inert(title), style="bold"), soft_wrap=True)
        out.print(listing)


def print_warnings(warnings: Iterable[str]) -> None:
    for text in warnings:
        with paused():
            sys.stdout.flush()
            console(stderr=True).print(Text(inert(f"WARNING: {text}"), style="bold red"), soft_wrap=True)


def listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def say_wrapped(text: str) -> None:
    say(*textwrap.wrap(inert(text), console().width, break_long_words=False, break_on_hyphens=False))
