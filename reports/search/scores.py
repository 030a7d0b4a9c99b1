"""One judge's score for each seat, to sort hits by. They wait in a temporary file, and so take no more memory
for a million matches than for a thousand.
"""

import sqlite3
from collections.abc import Callable, Iterator

from ...judges.store import JudgmentSet
from .hits import Hit

_WHOLE_MATCH = -1  # in the place of a turn
_STRIDE = 200  # judgments between ticks

_Verdict = tuple[int, int, int, str, float]


class Scores:
    """A judge of pairs gives no score, so a seat's is then the share of its verdicts that it won, a tie being half."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("")  # SQLite deletes a database without a name when it is closed
        self._table.execute(
            "CREATE TABLE verdicts (number, seat, turn, verdict, score, PRIMARY KEY (number, seat, turn, verdict))"
        )

    def add(self, judge: JudgmentSet, tick: Callable[[str], None]) -> None:
        # A voter's last word stands in for the earlier, as it does in the standings.
        self._table.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)", _verdicts(judge, tick))

    def of(self, hit: Hit) -> float | None:
        """The mean of the verdicts on its seat, leaving out those on another question. None if there are none."""
        (score,) = self._table.execute(
            "SELECT avg(score) FROM verdicts WHERE number = ? AND seat = ? AND turn IN (coalesce(?, turn), ?)",
            (hit.match, hit.seat, hit.turn, _WHOLE_MATCH),
        ).fetchone()
        return score

    def close(self) -> None:
        self._table.close()


def _verdicts(judge: JudgmentSet, tick: Callable[[str], None]) -> Iterator[_Verdict]:
    for done, judgment in enumerate(judge.judgments()):
        if done % _STRIDE == 0:
            tick(f"{done:,} judgments read")
        if judgment.status != "ok" or judgment.probe is not None:
            continue
        verdict = ascii((judgment.item, judgment.order if judgment.voter is None else judgment.voter))
        turn = _WHOLE_MATCH if judgment.turn is None else judgment.turn
        for index, subject in enumerate(judgment.subjects):
            won = 0.5 if judgment.winner == "tie" else float(judgment.winner == index)
            yield (
                subject.match,
                subject.seat,
                turn,
                verdict,
                won if judgment.score is None else judgment.score,
            )
