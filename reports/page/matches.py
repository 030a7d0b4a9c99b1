"""Which matches a page plays, and the chapter that says which it leaves out and why."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice, zip_longest

from ...engine.activity import counted
from ...engine.wording import count, some
from ...records.saved import reading
from ..browsing.library import Library
from ..document import (
    Block,
    CaseList,
    Chapter,
    Collection,
    Details,
    Document,
    Heading,
    Paragraph,
    Place,
    Source,
    Span,
    TableBlock,
    label_column,
    opened_by,
    prose_column,
    with_code,
)
from ..player.embedding import Embedded, embed
from .links import prefix_of

# Of all the matches in a page. The time to draw them grows with their size, so none is added after ENOUGH_BYTES.
# The room up to MOST_BYTES is for the last one, which would otherwise lose its prompts and perspectives.
ENOUGH_BYTES, MOST_BYTES = 3_000_000, 10_000_000
FIRST_OF_A_RUN = 24  # matches that are embedded, if there is room, even where no case points to them
_MISFITS = 5  # matches that are found too large, after which the page counts as full
_RANGES = 12  # of match numbers, that a sentence names


def with_matches(report: Collection) -> tuple[Collection, dict[Place, Embedded]]:
    sources = {source.number: source for document in report.documents for source in document.sources}
    firsts = (_first_matches(source) for source in sources.values())
    wanted = dict.fromkeys(chain(_in_turn(_pointed_to(report)), _in_turn(firsts)))
    libraries = {number: Library(source.saved.path) for number, source in sources.items()}
    embedded: dict[Place, Embedded] = {}
    refused: dict[Place, str] = {}
    used, misfits = 0, 0
    # The page may be full before all are drawn, so there is no total to show.
    for place in counted(iter(wanted), "Drawing", "matches"):
        found = embed(
            libraries[place.run],
            place.match,
            sources[place.run].release,
            prefix_of(place.run),
            MOST_BYTES - used,
        )
        if isinstance(found, Embedded):
            embedded[place], used = found, used + found.size
        elif not found.too_large:
            refused[place] = found.reason
        else:
            misfits += 1
        if used >= ENOUGH_BYTES or misfits == _MISFITS:
            break
    documents = [_with_chapter(document, embedded, refused) for document in report.documents]
    return replace(report, documents=documents), embedded


def _pointed_to(report: Collection) -> Iterator[list[Place]]:
    """For each list of cases, and for the rest of each chapter."""
    for chapter in (chapter for document in report.documents for chapter in document.chapters):
        lists = [[block] for block in chapter.blocks if isinstance(block, CaseList)]
        for blocks in ([block for block in chapter.blocks if not isinstance(block, CaseList)], *lists):
            places = (each for each in opened_by(blocks) if isinstance(each, Place))
            yield list(dict.fromkeys(replace(place, event=None) for place in places))


def _in_turn(groups: Iterable[Sequence[Place]]) -> Iterator[Place]:
    """The first of each, then the second of each: one long list must not take all the room."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def _first_matches(source: Source) -> list[Place]:
    with reading(source.saved.path):
        replays = islice(source.saved.matches(), FIRST_OF_A_RUN)
        return [Place(replay.header.match, None, source.number) for replay in replays]


def _with_chapter(document: Document, embedded: Iterable[Place], refused: Mapping[Place, str]) -> Document:
    blocks = [block for source in document.sources for block in _on_run(source, embedded, refused)]
    if not blocks:
        return document
    rule = (
        f"A page takes matches until they fill {ENOUGH_BYTES / 1e6:g} MB: first those that its cases point to, and then "
        f"the first {FIRST_OF_A_RUN} of each run. `darkforest show RUN --match N --html FILE` plays any other."
    )
    chapter = Chapter("matches", "Matches", [*blocks, Paragraph(with_code(rule), "note")])
    return replace(document, chapters=[*document.chapters, chapter])


def _on_run(source: Source, embedded: Iterable[Place], refused: Mapping[Place, str]) -> Iterator[Block]:
    saved, run = source.saved, source.number
    if not (total := saved.readable()):
        return
    held = sorted(place.match for place in embedded if place.run == run)
    if run:
        yield Heading(f"Run {run}")
    if why := source.release.why_kind("matches"):
        yield Paragraph(f"This page plays no match, since all are withheld: {why}.")
        if saved.kind.graded and (why := source.release.why_kind("tasks")):
            yield Paragraph(f"The tasks, which are the questions and their answers, are withheld: {why}.")
        return
    yield Paragraph(f"This page plays {len(held):,} of {count(total, 'match', 'matches')}.")
    own = sorted((why, place.match) for place, why in refused.items() if place.run == run)
    for why, group in groupby(own, lambda each: each[0]):
        yield Paragraph(f"Withheld, {_numbered(match for _, match in group)}: {why.rstrip('.')}.")
    told = {*held, *(match for _, match in own)}
    if len(told) < total:
        readable = saved.plan.counted(file.matches for file in saved.folder.replay_files())
        others = (match for match in chain.from_iterable(readable) if match not in told)
        yield Paragraph(f"Left out, to keep the page small: {_numbered(others)}.")
    rows = [
        [Span(f"Match {match}", opens=Place(match, None, run)), ", ".join(saved.plan.schedule.seats(match))]
        for match in held
    ]
    if rows:
        table = TableBlock([label_column("Match"), prose_column("Agents, by seat")], rows)
        yield Details("The matches that play", [table], folded=len(rows) > FIRST_OF_A_RUN)


def _numbered(matches: Iterable[int]) -> str:
    """Ascending numbers as ranges, such as "matches 3, 7-9"."""
    ranges: list[list[int]] = []
    for match in matches:
        if ranges and ranges[-1][1] == match - 1:
            ranges[-1][1] = match
        else:
            ranges.append([match, match])
    named = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    noun = "match" if len(ranges) == 1 and ranges[0][0] == ranges[0][1] else "matches"
    return f"{noun} {some(named, _RANGES)}" + (" ranges" if named[_RANGES:] else "")
