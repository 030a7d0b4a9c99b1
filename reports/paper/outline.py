"""A report as the few kinds of block that a paper needs, in reading order. Markdown and LaTeX both render these.

What is only for whoever operates the product is left out: advice, commands, and the explanations for a lay reader.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...engine.inert import inert
from ..contents.provenance import RECEIPTS, UNKNOWNS
from ..contents.standings_table import ISSUES, NO_JUDGES
from ..document import (
    Block,
    Bullets,
    Caution,
    Chapter,
    Collection,
    Command,
    Counts,
    Details,
    Facts,
    Heading,
    Notice,
    Paragraph,
    Quote,
    Span,
    TableBlock,
    Words,
    in_sequence,
    spans,
    text_of,
)
from ..exams.cautions import without_advice
from ..layout import counted

_QUOTE_LEFT_OUT = "A quoted text is left out here. The HTML report has it."
_BREAKS = re.compile("[\n\r\t]")


@dataclass(frozen=True)
class Title:
    text: Words
    level: int  # 1 for a document, 2 for a chapter, and 3 or 4 within one


Part: TypeAlias = Title | Paragraph | Bullets | TableBlock


def on_one_line(text: str) -> str:
    """A line break would end a row or a paragraph, and let what follows begin one of its own."""
    return _BREAKS.sub(" ", inert(text))


def outline(report: Collection) -> list[Part]:
    parts: list[Part] = []
    for chapter in filter(None, (report.lead, report.summary)):
        parts += _chapter(chapter, 1)
    # These would repeat the same sentences for every run. A run's own report has them.
    left_out = (RECEIPTS.name, UNKNOWNS.name) if report.summary else ()
    for document in report.documents:
        opening = [block for block in document.opening if not _is_for_lay_readers(block)]
        parts += [Title(document.title, 1), *_parts(opening)]
        for chapter in document.chapters:
            parts += [] if chapter.name.startswith(left_out) else _chapter(chapter, 2)
    return _without_bare_titles(parts)


def _is_for_lay_readers(block: Block) -> bool:
    """In an opening: the glossary, and the sentences that retell the standings."""
    return isinstance(block, Details) or (isinstance(block, Paragraph) and block.role == "lead")


def _chapter(chapter: Chapter, level: int) -> list[Part]:
    kinds = {type(block) for block in in_sequence(chapter.blocks)}
    if Quote in kinds and not kinds & {TableBlock, Caution}:
        return []  # It is there for its quotations.
    return [Title(chapter.title, level), *_parts(chapter.blocks)]


def _parts(blocks: Sequence[Block]) -> Iterator[Part]:
    for block in _without_commands(blocks):
        match block:
            case Heading():
                yield Title(block.text, 2 + block.level)
            case Caution():
                yield Paragraph((Span("Warning:", "strong"), f" {without_advice(block.text)}"))
            case Notice():
                yield Paragraph((Span(f"{block.title}:", "strong"), f" {block.text}"))
            case Counts():
                yield Paragraph(f"{block.subject}: {counted(block.counts)}")
            case Facts():
                entries = [(Span(f"{name}:", "strong"), " ", *spans(value)) for name, value in block.entries]
                yield from [Bullets(entries)] if entries else []
            case Bullets():
                yield from [Bullets(kept)] if (kept := _facts_in(block.entries)) else []
            case Quote():
                # What a model or a person wrote is published only after a review, which these files do not get.
                yield Paragraph(_QUOTE_LEFT_OUT, "note")
            case TableBlock():
                if block.rows:
                    yield _results_in(block)
                elif block.title and block.notes:
                    yield Paragraph(Span(block.title, "strong"))
                yield from (Paragraph(note, "note") for note in _facts_in(block.notes))
            case Paragraph():
                yield from (replace(block, text=text) for text in _facts_in([block.text]))
            case _:
                raise AssertionError(f"in_sequence leaves no {type(block).__name__}")


def _without_commands(blocks: Sequence[Block]) -> list[Block]:
    """The sentence that leads up to a command goes with it."""
    kept: list[Block] = []
    for block in in_sequence(blocks):
        if not isinstance(block, Command):
            kept.append(block)
        elif kept and isinstance(kept[-1], Paragraph) and text_of(kept[-1].text).endswith(":"):
            kept.pop()
    return kept


def _facts_in(texts: Sequence[Words]) -> list[Words]:
    """Each without its advice, if anything is left of it."""
    return [kept for text in texts if (kept := tuple(span for span in spans(text) if not span.is_advice))]


def _results_in(table: TableBlock) -> TableBlock:
    """A sum of unlike issues is no result, and the notes list them by kind."""
    aside = [(each.heading, each.group) for each in (ISSUES, NO_JUDGES)]
    kept = [place for place, each in enumerate(table.columns) if (each.heading, each.group) not in aside]
    return replace(table.only(kept), notes=())


def _without_bare_titles(parts: Sequence[Part]) -> list[Part]:
    """A title has nothing under it if all that it headed was a chart."""
    kept: list[Part] = []
    for part in reversed(parts):
        if isinstance(part, Title) and (
            not kept or (isinstance(kept[-1], Title) and kept[-1].level <= part.level)
        ):
            continue
        kept.append(part)
    return kept[::-1]
