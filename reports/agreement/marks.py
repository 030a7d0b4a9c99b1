"""The answers that an import's source marked otherwise than our checks do."""

from collections.abc import Sequence

from ...records.saved import saved_matches
from .facts import Facts
from .results import Difference, Marks
from .verdicts import Verdicts


def marks(judges: Sequence[Verdicts], facts: Facts) -> list[Marks]:
    """Of the judges that an import made from its source's marks, which are those that score from 0 to 1."""
    found = [_marks(j, facts) for j in judges if j.info.kind == "imported" and j.info.scale == [0, 1]]
    return [each for each in found if each.compared]


def _marks(judge: Verdicts, facts: Facts) -> Marks:
    theirs: dict[int, bool] = {}  # by match, which is right if each of its turns is
    for entry in judge.scored:
        if entry.score() in (0, 1) and (match := entry.match) in facts.passed:
            theirs[match] = theirs.get(match, True) and entry.score() == 1
    differing = {match for match, right in theirs.items() if right != facts.passed[match]}
    said = {
        judgment.subjects[0].match: judgment.raw
        for judgment in (judge.source.judgments() if differing else ())
        if judgment.subjects[0].match in differing
    }
    differences: list[Difference] = []
    for replay in saved_matches(facts.path) if differing else ():
        if (match := replay.header.match) in differing:
            read = [event.data.get("extracted") for event in replay.events() if event.kind == "check"]
            task = str((replay.header.task or {}).get("id"))
            ours = facts.passed[match]
            we_read = read[-1] if read else None
            differences.append(Difference(match, replay.header.seats[0], task, ours, we_read, said[match]))
    return Marks(
        judge.name, len(theirs), sum(facts.passed[m] for m in theirs), sum(theirs.values()), differences
    )
