"""One judge's score for each seat, to sort hits by. They wait in a temporary file, and so take no more memory
for a million matches than for a thousand.
"""

import sqlite3
from collections.abc import Iterator

from ...engine.activity import counted
from ...judges.judgment import Judgment
from ...judges.replacing import Replacements
from ...judges.store import JudgmentSet
from ..browsing.ticks import Tick
from .hits import Hit

_WHOLE_MATCH = -1  # in the place of a turn
_STRIDE = 200  # judgments between ticks


class Scores:
    """A judge of pairs gives no score, so a seat's is then the share of its verdicts that it won, a tie being half."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("")  # SQLite deletes a database without a name when it is closed
        self._table.executescript(
            "CREATE TABLE verdicts (verdict, number, seat, turn, score);"
            "CREATE INDEX by_verdict ON verdicts (verdict);"
            "CREATE INDEX by_seat ON verdicts (number, seat);"
        )

    def read(self, judge: JudgmentSet, tick: Tick) -> None:
        replacements = Replacements()
        for number, judgment in enumerate(counted(judge.judgments(), "Reading", "judgments")):
            if number % _STRIDE == 0:
                tick(f"{number:,} judgments read")
            for replaced in replacements.add(judgment, number):
                self._table.execute("DELETE FROM verdicts WHERE verdict = ?", (replaced,))
            if judgment.status == "ok" and judgment.probe is None:
                self._table.executemany(
                    "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", _rows(judgment, number)
                )

    def of(self, hit: Hit) -> float | None:
        """The mean of the verdicts on its seat, leaving out those on another question. None if there are none."""
        (score,) = self._table.execute(
            "SELECT avg(score) FROM verdicts WHERE number = ? AND seat = ? AND turn IN (coalesce(?, turn), ?)",
            (hit.match, hit.seat, hit.turn, _WHOLE_MATCH),
        ).fetchone()
        return score

    def close(self) -> None:
        self._table.close()


def _rows(judgment: Judgment, number: int) -> Iterator[tuple[int, int, int, int, float]]:
    turn = _WHOLE_MATCH if judgment.turn is None else judgment.turn
    for index, subject in enumerate(judgment.subjects):
        won = 0.5 if judgment.winner == "tie" else float(judgment.winner == index)
        yield number, subject.match, subject.seat, turn, won if judgment.score is None else judgment.score
