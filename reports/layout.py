"""Blocks as lines of fixed-width text, for the terminal and the viewer.

Whatever a block holds is made inert and is never read as markup. A model's words are always indented or inside a
table, so they cannot pass for the report's own.
"""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from ..engine.wording import count
from .document import (
    Block,
    Bullets,
    Caution,
    Chapter,
    Command,
    Count,
    Counts,
    Facts,
    Heading,
    Notice,
    Paragraph,
    Quote,
    Span,
    TableBlock,
    in_sequence,
)
from .table_layout import styled, table_lines, wrapped


def chapter_lines(chapter: Chapter, width: int) -> list[Text]:
    lines = lines_of(chapter.blocks, width)
    return [*wrapped(styled(chapter.title.upper(), "bold"), width), *lines] if lines else []


def lines_of(blocks: Sequence[Block], width: int) -> list[Text]:
    lines: list[Text] = []
    before: Block | None = None
    for block in in_sequence(blocks):
        if own := list(_lines(block, width)):
            if before is not None and not _belongs_under(block, before):
                lines.append(Text())
            lines += own
            before = block
    return lines


def _belongs_under(block: Block, before: Block) -> bool:
    """Whether no empty line parts the two."""
    if isinstance(block, Heading | TableBlock):
        return isinstance(before, Heading)
    return not isinstance(before, TableBlock | Counts)


def _lines(block: Block, width: int) -> Iterator[Text]:
    match block:
        case Heading():
            yield from wrapped(styled(block.text, "bold underline" if block.level == 1 else "bold"), width)
        case Paragraph():
            yield from wrapped(styled(block.text, "dim" if block.role == "note" else ""), width)
        case Caution():
            yield from wrapped(styled(f"WARNING: {block.text}", "bold red"), width)
        case Notice():
            yield from wrapped(styled(block.title, "bold yellow"), width)
            yield from wrapped(styled(block.text), width)
        case Counts():
            yield from wrapped(styled(f"{block.subject}: {counted(block.counts)}"), width)
        case Bullets():
            for entry in block.entries:
                yield from _indented(styled(entry), width, "  - ")
        case Facts():
            widest = max((cell_len(name) for name, _ in block.entries), default=0)
            for name, value in block.entries:
                yield from _indented(styled(value), width, f"{name:<{widest}}  ")
        case Command():
            # It is never wrapped, so that it can be pasted.
            yield styled(f"  {block.line}")
        case Quote():
            yield from _quoted(block, width)
        case TableBlock():
            yield from _table(block, width)
        case _:
            raise AssertionError(f"in_sequence leaves no {type(block).__name__}")


def counted(counts: Sequence[Count]) -> str:
    parts = [f"{each.number:,} {each.what}" + (f" ({each.detail})" if each.detail else "") for each in counts]
    return ", ".join(parts)


def _indented(text: Text, width: int, first: str) -> Iterator[Text]:
    for index, line in enumerate(wrapped(text, width - cell_len(first))):
        yield styled(" " * cell_len(first) if index else first) + line


def _quoted(quote: Quote, width: int) -> Iterator[Text]:
    paragraphs = [styled(each) for each in quote.text.replace("\r\n", "\n").split("\n") if each.strip()]
    if quote.omitted:
        paragraphs.append(styled(Span(f"[... {count(quote.omitted, 'more character')}]", "faint")))
    for paragraph in paragraphs:
        for line in wrapped(paragraph, width - 4):
            yield styled(Span("  > ", "faint")) + line


def _table(table: TableBlock, width: int) -> Iterator[Text]:
    if table.title and (table.rows or table.notes):
        yield from wrapped(styled(table.title, "bold"), width)
    if table.rows:
        yield from table_lines(table, width)
    for note in table.notes:
        yield from wrapped(styled(note, "dim"), width)
