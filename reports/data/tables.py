"""The five tables. Every row of a table has all of its columns, in the same order."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...engine import InputError
from ...engine.errors import suggest
from ...engine.wording import count
from ...records.saved import reading
from . import chats, decisions, judgments, messages, seats
from .columns import Columns, Row
from .source import Source

_log = logging.getLogger("darkforest")


class Table(NamedTuple):
    columns: Columns
    rows: Callable[[Source], Iterator[Row]]
    of_game: Callable[[Source], Columns] | None = None  # further columns, which the game decides


TABLES = {
    "seats": Table(seats.COLUMNS, seats.rows, seats.conduct_columns),
    "decisions": Table(decisions.COLUMNS, decisions.rows),
    "messages": Table(messages.COLUMNS, messages.rows),
    "judgments": Table(judgments.COLUMNS, judgments.rows),
    "chats": Table(chats.COLUMNS, chats.rows),
}


class Rows:
    """One table of one run, to be read once. `count`, `withheld` and `notes` are complete after that."""

    def __init__(self, path: str | os.PathLike[str], table: str, agent: str | None = None) -> None:
        if table not in TABLES:
            raise InputError(f"there is no table {table!r}. {suggest(table, TABLES)}")
        self._table, self._path = TABLES[table], Path(path)
        with reading(self._path):
            self._source = Source(self._path, agent)
            of_game: Columns = self._table.of_game(self._source) if self._table.of_game else {}
        self.columns: Columns = {**self._source.columns, **self._table.columns, **of_game}
        self.count = 0
        self.withheld: Counter[str] = Counter()  # rows, by the part that a packet leaves out of them

    def __iter__(self) -> Iterator[Row]:
        with reading(self._path):
            for row in self._table.rows(self._source):
                self.count += 1
                self.withheld.update(row.get("withheld", ()))
                yield {column: row.get(column) for column in self.columns}

    @property
    def notes(self) -> list[str]:
        parts = ", ".join(f"{part} from {count(rows, 'row')}" for part, rows in self.withheld.items())
        absent = [f"The packet withholds: {parts}. The column `withheld` says so in each."] if parts else []
        return [*self._source.notes, *absent]


def data(path: str | os.PathLike[str], table: str, *, agent: str | None = None) -> Iterator[dict[str, Any]]:
    """The rows of "seats", "decisions", "messages", "judgments" or "chats", as plain dicts, one at a time.

    `path` is a run, a packet, a replay file or a folder of replay files, and `agent` keeps one agent's rows.
    None is unknown. What the rows lack, such as a text that a packet withholds, is logged as a warning after
    the last of them.
    """
    return _with_notes(Rows(path, table, agent))


def _with_notes(rows: Rows) -> Iterator[Row]:
    yield from rows
    for note in rows.notes:
        _log.warning("%s", note)
