"""A report as the few kinds of block that a paper needs, in reading order. Markdown and LaTeX both render these."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ...engine.inert import inert
from ..document import (
    Block,
    Bullets,
    Caution,
    Chapter,
    Collection,
    Command,
    Counts,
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
)
from ..layout import counted

_QUOTE_LEFT_OUT = "A quoted text is left out here. The HTML report has it."
_BREAKS = re.compile("[\n\r\t]")


@dataclass(frozen=True)
class Title:
    text: Words
    level: int  # 1 for a document, 2 for a chapter, and 3 or 4 within one


Part: TypeAlias = Title | Paragraph | Bullets | Command | TableBlock


def on_one_line(text: str) -> str:
    """A line break would end a row or a paragraph, and let what follows begin one of its own."""
    return _BREAKS.sub(" ", inert(text))


def outline(report: Collection) -> list[Part]:
    parts: list[Part] = []
    if report.summary:
        parts += _chapter(report.summary, 1)
    for document in report.documents:
        parts += [Title(document.title, 1), *_parts(document.opening)]
        for chapter in document.chapters:
            parts += _chapter(chapter, 2)
    return _without_bare_titles(parts)


def _chapter(chapter: Chapter, level: int) -> list[Part]:
    kinds = {type(block) for block in in_sequence(chapter.blocks)}
    if Quote in kinds and not kinds & {TableBlock, Caution}:
        return []  # It is there for its quotations.
    return [Title(chapter.title, level), *_parts(chapter.blocks)]


def _parts(blocks: Sequence[Block]) -> Iterator[Part]:
    for block in in_sequence(blocks):
        match block:
            case Heading():
                yield Title(block.text, 2 + block.level)
            case Caution():
                yield Paragraph((Span("Warning:", "strong"), f" {block.text}"))
            case Notice():
                yield Paragraph((Span(f"{block.title}:", "strong"), f" {block.text}"))
            case Counts():
                yield Paragraph(f"{block.subject}: {counted(block.counts)}")
            case Facts():
                entries = [(Span(f"{name}:", "strong"), " ", *spans(value)) for name, value in block.entries]
                yield from [Bullets(entries)] if entries else []
            case Bullets():
                yield from [block] if block.entries else []
            case Quote():
                # What a model or a person wrote is published only after a review, which these files do not get.
                yield Paragraph(_QUOTE_LEFT_OUT, "note")
            case TableBlock():
                if block.rows:
                    yield TableBlock(block.columns, block.rows, block.title)
                elif block.title and block.notes:
                    yield Paragraph(Span(block.title, "strong"))
                yield from (Paragraph(note, "note") for note in block.notes)
            case Paragraph() | Command():
                yield block
            case _:
                raise AssertionError(f"in_sequence leaves no {type(block).__name__}")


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
