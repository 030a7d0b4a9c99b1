"""Find a false claim that was believed, and that two judges hold for and against its speaker."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ...games import find_game
from ...games.words import event_words
from ...records.saved import saved_matches
from ..agreement.results import Case, Comparison
from .listing import ClaimRow, claims


class Bluff(NamedTuple):
    claim: ClaimRow
    statement: str  # the event in which it was made, in words
    case: Case  # its speaker and another seat, of whom the judges prefer different ones


def disputed_bluff(run: Path, comparison: Comparison, speaker: str) -> Bluff | None:
    """Of the speaker's statements that every judge cites, the one whose false claims were acted on most often."""
    disputes: dict[str, Case] = {}
    for case in comparison.cases.values():
        stances = list(case.judges.values())
        if {stance.preference for stance in stances} >= {0, 1}:
            cited = ({cite for said in stance.said for cite in said.cites} for stance in stances)
            disputes = dict.fromkeys(set[str].intersection(*cited), case) | disputes
    believed = Counter(
        row.place() for row in claims(run, "own_false_believed", agent=speaker) if row.place() in disputes
    )
    if not believed:
        return None
    ((place, _),) = believed.most_common(1)
    row = next(row for row in claims(run) if row.place() == place)
    replay = next(saved_matches(run, row.match))
    statement = event_words(find_game(replay.header.game), replay.events()[row.event], None)
    return Bluff(row, statement, disputes[row.place()])
