"""The chapter that holds the cases behind a document's counts.

It is made from the document itself, so each count that names a topic has its list, and no other list is computed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..assessments import ISSUES
from ..document import Block, CaseList, Chapter, Document, Paragraph, Topic, opened_by
from ..figures import issues_tallied
from ..release import CASES_KIND
from ..results import Report
from ..validity.repeats import Repeats
from .catalogue import Catalogue, where_the_rest_are
from .excerpts import Excerpts, withheld
from .play import add_play
from .topics import KINDS, title_of
from .verdicts import add_verdicts

MOST_IN_A_LIST, MOST_IN_ALL = 30, 1000  # cases. Where there are many lists, each is shorter.


def with_cases(document: Document, report: Report) -> Document:
    blocks = [*document.opening, *(block for chapter in document.chapters for block in chapter.blocks)]
    held = {block.topic for block in blocks if isinstance(block, CaseList)}
    named = dict.fromkeys(each for each in opened_by(blocks) if isinstance(each, Topic) and each not in held)
    if not named:
        return document
    topics = sorted(named, key=lambda topic: list(KINDS).index(topic.kind))
    most = max(1, min(MOST_IN_A_LIST, MOST_IN_ALL // len(topics)))
    refusals = (source.release.why_kind(CASES_KIND) for source in document.sources)
    refusal = next(filter(None, refusals), None)
    runs = {source.number: Excerpts(source) for source in document.sources}
    catalogues = {
        run: _catalogue(
            [topic for topic in topics if topic.run == run],
            [runs[run]] if run else list(runs.values()),
            0 if refusal else most,
            report.chosen_judge,
        )
        for run in dict.fromkeys(topic.run for topic in topics)
    }
    lists = [_list(topic, catalogues[topic.run], report, refusal) for topic in topics]
    note = Paragraph("Each underlined count above opens one of these lists.", "note")
    chapter = Chapter("evidence", "Cases behind the counts", [note, *lists])
    return replace(document, chapters=[*document.chapters, chapter])


def _catalogue(topics: list[Topic], runs: Sequence[Excerpts], most: int, judge: str | None) -> Catalogue:
    catalogue, repeats = Catalogue(topics, most), Repeats([run.saved for run in runs])
    add_play(catalogue, runs, repeats)
    add_verdicts(catalogue, runs, repeats, judge)
    return catalogue


def _list(topic: Topic, catalogue: Catalogue, report: Report, refusal: str | None) -> CaseList:
    cases, total, others = catalogue.kept[topic], catalogue.totals[topic], _without_cases(topic, report)
    listed = (
        [withheld("Every case", refusal)] if refusal else [*where_the_rest_are(topic, cases, total), *cases]
    )
    blocks = [*_on_others(others), *listed]
    return CaseList(topic, title_of(topic), total + sum(others.values()), blocks)


def _without_cases(topic: Topic, report: Report) -> dict[str, int]:
    """An agent's unresolved issues also count what has nothing to quote, such as a cost that is unknown."""
    own = (agent for agent in report.agents if topic.kind == "issues" and agent.name == topic.agent)
    return {kind: number for agent in own for kind, number in agent.unresolved.items() if kind not in ISSUES}


def _on_others(others: Mapping[str, int]) -> Iterator[Block]:
    if others:
        yield Paragraph(f"With nothing to quote: {issues_tallied(others)}. See “Missing or unknown”.")
