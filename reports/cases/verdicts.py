"""The cases in which a judge gave no usable verdict: it flipped with the order shown, or its verdict is missing."""

from collections.abc import Iterator, Mapping, Sequence

from ...judges.judgment import Judgment
from ..agreement.entries import Entry, Vote
from ..agreement.facts import Facts
from ..agreement.results import Seat
from ..agreement.verdicts import Verdicts
from ..assessments import Assessments, faults
from ..document import Block, Paragraph, Sides
from ..figures import spaced
from ..validity.repeats import Repeats
from .catalogue import Catalogue
from .excerpts import Excerpts
from .judged import NO_RATIONALE, JudgedItem
from .topics import OF_VERDICTS


def add_verdicts(
    catalogue: Catalogue, runs: Sequence[Excerpts], repeats: Repeats, chosen: str | None
) -> None:
    def watch(number: int, verdicts: Verdicts, facts: Facts) -> None:
        if chosen in (None, verdicts.name):
            _add_judge(catalogue, runs[number], verdicts, facts)

    if catalogue.wants(OF_VERDICTS):
        Assessments([run.saved for run in runs], repeats, chosen, watch=watch)


def _add_judge(catalogue: Catalogue, excerpts: Excerpts, verdicts: Verdicts, facts: Facts) -> None:
    kept: list[tuple[list[Block], Entry, Sequence[Vote]]] = []
    for kind, entry, votes in faults(verdicts):
        case = catalogue.add([kind, "issues"], [side.agent for side in entry.sides], judge=verdicts.name)
        if case is not None:
            kept.append((case, entry, votes))
    wanted = {vote.number for _, _, votes in kept for vote in votes}
    judgments = {n: each for n, each in enumerate(verdicts.source.judgments() if kept else ()) if n in wanted}
    for case, entry, votes in kept:
        seats = [Seat(*side, facts.failed.get((side.match, side.seat))) for side in entry.sides]
        case += _case(JudgedItem(excerpts, seats, entry.turn), verdicts.name, votes, judgments)


def _case(
    item: JudgedItem, judge: str, votes: Sequence[Vote], judgments: Mapping[int, Judgment]
) -> Iterator[Block]:
    yield item.heading()
    yield from item.contents()
    yield Sides([list(_vote(item, judge, vote, judgments[vote.number])) for vote in votes])


def _vote(item: JudgedItem, judge: str, vote: Vote, judgment: Judgment) -> Iterator[Block]:
    yield item.verdict(judge, vote.winner if vote.status == "ok" else vote.status)
    if vote.first is not None:
        yield Paragraph(f"Shown {item.seats[vote.first].agent} first", "note")
    if judgment.problem:
        yield Paragraph(f"The problem on record: {spaced(judgment.problem[:200])}.", "note")
    yield from item.reasons(judgment.rationale, judgment.cites)
    if not judgment.rationale:
        yield NO_RATIONALE
