"""The moves among which `random` picks. They come from what the seat was told, so they reveal nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .entries import Entry

_BRACKETED = re.compile(r"\[[^\[\]\n]{1,40}\]")


def guesses(entry: Entry, told: Sequence[str], options: Mapping[str, Any]) -> Sequence[str]:
    """`told` is the referee's messages to the seat. They are all legal only if the entry says so."""
    if reader := _FROM_BOARD.get(entry.name):
        return reader(told[-1], options)
    return entry.moves or _listed(told)


def _listed(told: Sequence[str]) -> list[str]:
    """What the newest message with any has in brackets: a list of the moves, or else the rules' examples."""
    for text in reversed(told):
        if found := _BRACKETED.findall(text):
            return list(dict.fromkeys(found))
    return [""]


def _open_columns(board: str, options: Mapping[str, Any]) -> list[str]:
    rows: int = options["num_rows"]
    top = board.split("\n")[-rows].split() if options["is_open"] else "." * int(options["num_cols"])
    return [f"[col {column}]" for column, cell in enumerate(top) if cell == "."]


def _takings(board: str, _: Mapping[str, Any]) -> list[str]:
    piles = re.findall(r"pile (\d+): (\d+)", board)
    return [f"[{pile} {count + 1}]" for pile, size in piles for count in range(int(size))]


def _lights(_: str, options: Mapping[str, Any]) -> list[str]:
    return [f"[{row} {column}]" for row in range(options["size"]) for column in range(options["size"])]


_FROM_BOARD: Mapping[str, Callable[[str, Mapping[str, Any]], list[str]]] = {
    "ConnectFour-v0": _open_columns,
    "LightsOut-v0": _lights,
    "Nim-v0": _takings,
}
