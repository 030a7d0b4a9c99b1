"""The cases in which a judge gave no usable verdict: it flipped with the order shown, or its verdict is missing."""

from collections.abc import Iterator, Mapping, Sequence

from ...judges.judgment import Judgment
from ...records.saved import reading
from ..agreement.facts import Facts
from ..agreement.results import Seat
from ..agreement.verdicts import Entry, Verdicts, Vote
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
    if not catalogue.wants(OF_VERDICTS):
        return
    for excerpts in runs:
        facts = Facts(excerpts.saved)
        for each in facts.sets:
            if chosen in (None, each.info.name):
                with reading(excerpts.saved.path):
                    _add_judge(catalogue, excerpts, Verdicts(each, facts), facts)


def _faults(verdicts: Verdicts) -> Iterator[tuple[str, Entry, Sequence[Vote]]]:
    for entry in verdicts.entries.values():
        yield from ((f"{vote.status}_verdicts", entry, [vote]) for vote in entry.votes if vote.status != "ok")
        if len(entry.sides) == 2 and verdicts.preference([entry]) == "flip":
            yield "order_flips", entry, entry.votes


def _add_judge(catalogue: Catalogue, excerpts: Excerpts, verdicts: Verdicts, facts: Facts) -> None:
    kept: list[tuple[list[Block], Entry, Sequence[Vote]]] = []
    for kind, entry, votes in _faults(verdicts):
        kinds = [kind, "issues", *([] if kind == "order_flips" else ["no_verdict"])]
        case = catalogue.add(kinds, [side.agent for side in entry.sides], judge=verdicts.name)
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
