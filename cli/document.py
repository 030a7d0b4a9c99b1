"""The report document in a terminal or a pipe. Its warnings go to standard error, after everything else."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from ..reports.document import Block, Caution, Chapter, Collection, Paragraph, in_sequence
from ..reports.layout import chapter_lines, lines_of
from ..reports.reporting import of_run, results_of
from ..reports.section_types import Detail, Form
from . import tables
from .output import shell


def print_blocks(blocks: Iterable[Block]) -> None:
    tables.print_lines(lines_of(list(blocks), tables.console().width))


def _without_warnings(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in in_sequence(blocks) if not isinstance(block, Caution)]


def print_report(report: Collection) -> int:
    """All but its warnings, which the caller prints last. Returns the number of lines."""
    width = tables.console().width

    def titled(chapter: Chapter) -> list[Text]:
        return chapter_lines(replace(chapter, blocks=_without_warnings(chapter.blocks)), width)

    parts = [titled(report.lead)] if report.lead else []
    for document in report.documents:
        # The first chapter follows the counts that introduce it, and needs no title.
        first, *rest = document.chapters
        parts.append(lines_of(_without_warnings([*document.opening, *first.blocks]), width))
        parts += map(titled, rest)
    if report.summary:
        parts.append(titled(report.summary))
    lines = [line for part in filter(None, parts) for line in (Text(), *part)][1:]
    tables.print_lines(lines)
    return len(lines)


def print_brief_report(run: Path) -> list[str]:
    """What closes `run` and `demo`. Returns the warnings."""
    report = of_run(results_of(run), Form(Detail.BRIEF, run_name=shell(run)))
    console, (document,) = tables.console(), report.documents
    if print_report(report) > console.height and console.is_terminal:
        # The finding stands first, and has scrolled off the screen.
        blocks = in_sequence([*document.opening, *document.chapters[0].blocks])
        for lead in [each for each in blocks if isinstance(each, Paragraph) and each.role == "lead"][:1]:
            tables.print_lines([Text(), *lines_of([lead], console.width)])
    return report.warnings()
