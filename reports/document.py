"""A report as blocks, which every output renders: the terminal, the viewer and the page.

A block says what something is, and never how it looks. All text is plain, whoever wrote it, so each renderer
escapes all of it and reads no markup in it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

from ..records.saved import SavedRun
from .release import Release

Emphasis = Literal["strong", "faint", "good", "bad", "code"]


@dataclass(frozen=True)
class Topic:
    """What a count counts, which names the list of its cases. A field that is None narrows nothing."""

    kind: str  # one of those in `cases/topics.py`
    agent: str | None = None
    judge: str | None = None
    part: str | None = None  # an exam's subject, or a kind of failure or of claim
    role: str | None = None
    run: int = 0  # by `Run.number`. With 0, the count is over all the runs of a table of standings


@dataclass(frozen=True)
class Place:
    """A match, or one of its events."""

    match: int
    event: int | None = None
    run: int = 0  # from 1, where there are several


@dataclass(frozen=True)
class Span:
    """An output that has no links ignores `opens`, and so does a page that does not hold what it names."""

    text: str
    emphasis: Emphasis | None = None
    opens: Topic | Place | None = None
    is_advice: bool = False  # It is for whoever operates the product, so a paper leaves it out.


# What a cell or a paragraph holds.
Words: TypeAlias = str | Span | tuple[str | Span, ...]


def spans(words: Words) -> list[Span]:
    parts = words if isinstance(words, tuple) else (words,)
    return [Span(part) if isinstance(part, str) else part for part in parts]


def text_of(words: Words) -> str:
    return "".join(span.text for span in spans(words))


def with_code(sentence: str) -> tuple[Span, ...]:
    """Reads `backticks` as code. Use it only on our own wording, and never on a name or a model's text."""
    parts = sentence.split("`")
    return tuple(Span(part, "code" if index % 2 else None) for index, part in enumerate(parts))


def advice(words: Words) -> tuple[Span, ...]:
    return tuple(replace(span, is_advice=True) for span in spans(words))


@dataclass(frozen=True)
class Group:
    """Neighbouring columns that belong together. The four kinds of result in `holds` are never mixed."""

    title: str
    holds: Literal["outcome", "violations", "opinions", "issues"] | None = None


@dataclass(frozen=True)
class Column:
    heading: str
    align: Literal["left", "right"] = "right"
    group: Group | None = None
    emphasis: Emphasis | None = None  # of every cell
    # A label says which row this is. Labels come first, and are repeated if a table has to be split.
    label: bool = False
    # Free text, which may take several lines.
    prose: bool = False
    # Where room is short, a summary may leave out a minor column, and any output may leave out an empty one,
    # which holds only zeros or dashes.
    weight: Literal["essential", "minor", "empty"] = "essential"


def label_column(heading: str) -> Column:
    return Column(heading, "left", label=True)


def word_column(heading: str) -> Column:
    return Column(heading, "left")


def prose_column(heading: str) -> Column:
    return Column(heading, "left", prose=True)


def figure_columns(*headings: str) -> list[Column]:
    return [Column(heading) for heading in headings]


@dataclass(frozen=True)
class TableBlock:
    """Without rows, only its title and notes are shown, and nothing if it has no notes either."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Words]]
    title: str = ""
    notes: Sequence[Words] = ()

    def only(self, indices: Sequence[int]) -> "TableBlock":
        """The same table with these columns alone."""
        rows = [[row[index] for index in indices] for row in self.rows]
        return TableBlock([self.columns[index] for index in indices], rows, self.title, self.notes)

    def without(self, column: Column) -> "TableBlock":
        return self.only([index for index, each in enumerate(self.columns) if each is not column])


@dataclass(frozen=True)
class Heading:
    text: Words
    level: Literal[1, 2] = 1  # below the title of its section


@dataclass(frozen=True)
class Paragraph:
    """A lead gives the finding, and a note helps to read what stands above it."""

    text: Words
    role: Literal["lead", "body", "note"] = "body"


@dataclass(frozen=True)
class Caution:
    """A warning: the results may not mean what they seem to."""

    text: str


@dataclass(frozen=True)
class Notice:
    """What a reader must know before any result, such as that the run is a rerun."""

    title: str
    text: str


@dataclass(frozen=True)
class Bullets:
    entries: Sequence[Words]


@dataclass(frozen=True)
class Facts:
    entries: Sequence[tuple[str, Words]]  # each with its name


@dataclass(frozen=True)
class Count:
    number: int
    what: str  # as it follows the number: "excluded"
    detail: str = ""


@dataclass(frozen=True)
class Counts:
    subject: str
    counts: Sequence[Count]


@dataclass(frozen=True)
class Command:
    """A line to paste into a shell."""

    line: str


@dataclass(frozen=True)
class Quote:
    """What a model or a person wrote. It must not be taken for the report's own words."""

    text: str
    omitted: int = 0  # characters after those in `text`


@dataclass(frozen=True)
class Chart:
    """`draw` is given an empty matplotlib figure. An output that has no pictures shows `alternative`."""

    description: str
    height: float  # in inches
    draw: Callable[[Any], None]
    caption: str = ""
    alternative: Sequence["Block"] = ()
    fits_narrow: bool = False  # `draw` can also fill a figure that is only as wide as a phone


@dataclass(frozen=True)
class Details:
    """Blocks that most readers skip. An output that can fold them away does so, if `folded`."""

    summary: str
    blocks: Sequence["Block"]
    folded: bool = True


@dataclass(frozen=True)
class Choice:
    """The same blocks for each of several judges or models, of which a reader looks at one at a time."""

    of: str  # "Judge"
    options: Sequence[tuple[str, Sequence["Block"]]]
    first: int = 0  # the option to begin with


@dataclass(frozen=True)
class Sides:
    """Blocks that are meant to be compared, such as two answers to one question."""

    sides: Sequence[Sequence["Block"]]


@dataclass(frozen=True)
class Example:
    """One case among several, which is read as a whole."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class CaseList:
    """The cases behind a count: all `total` of them, or else the first few and a note on where the rest are."""

    topic: Topic
    title: str
    total: int
    blocks: Sequence["Block"]
    folded: bool = True  # until its count is followed


Block: TypeAlias = (
    Heading
    | Paragraph
    | Caution
    | Notice
    | Bullets
    | Facts
    | Counts
    | Command
    | Quote
    | TableBlock
    | Chart
    | Details
    | Choice
    | Sides
    | Example
    | CaseList
)


@dataclass(frozen=True)
class Chapter:
    """What one section has to say about one run, or about one table of pooled runs."""

    name: str  # unique in its document
    title: str
    blocks: Sequence[Block]


class Source(NamedTuple):
    """A run whose matches a page may play."""

    saved: SavedRun
    number: int
    release: Release


@dataclass(frozen=True)
class Document:
    """The report on one set of rules."""

    title: str
    opening: Sequence[Block]
    chapters: Sequence[Chapter]
    sources: Sequence[Source] = ()


@dataclass(frozen=True)
class Collection:
    """The documents of one report. Several runs also have a summary, which is their medal table."""

    documents: Sequence[Document]
    summary: Chapter | None = None
    lead: Chapter | None = None  # what every output opens with: the table of several exams

    def warnings(self) -> list[str]:
        blocks: list[Block] = []
        for document in self.documents:
            blocks += document.opening
            blocks += [block for chapter in document.chapters for block in chapter.blocks]
        if self.summary:
            blocks += self.summary.blocks
        return [block.text for block in in_sequence(blocks) if isinstance(block, Caution)]


def in_sequence(blocks: Sequence[Block]) -> Iterator[Block]:
    """For an output that has no pictures and no nesting: containers give way to what they hold."""
    for block in blocks:
        match block:
            case Chart():
                yield from in_sequence(block.alternative)
            case Details():
                yield Heading(block.summary, 2)
                yield from in_sequence(block.blocks)
            case Choice():
                for _, option in block.options:
                    yield from in_sequence(option)
            case Sides():
                for side in block.sides:
                    yield from in_sequence(side)
            case Example() | CaseList():
                yield from in_sequence(block.blocks)
            case _:
                yield block


def _words_of(block: Block) -> Iterable[Words]:
    match block:
        case Heading() | Paragraph():
            return [block.text]
        case Bullets():
            return block.entries
        case Facts():
            return [value for _, value in block.entries]
        case TableBlock():
            return chain(*block.rows, block.notes)
        case _:
            return ()


def opened_by(blocks: Sequence[Block]) -> Iterator[Topic | Place]:
    """All that their spans name, in the order of reading."""
    for block in in_sequence(blocks):
        yield from (span.opens for words in _words_of(block) for span in spans(words) if span.opens)


def linked(words: Words, number: int | None, topic: Topic) -> Words:
    """`words`, which state `number`, as a way to the cases behind it. Zero has none."""
    if not number:
        return words
    first, *rest = spans(words)
    return replace(first, opens=topic), *rest
