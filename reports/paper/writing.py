"""Write the tables for a paper. A file appears whole, and replaces nothing but one of its own kind."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...records.collections import all_runs
from ...replays.disk import check_replaceable, replacing
from ..document import Collection
from ..reporting import document_of
from ..section_types import Detail, Form
from .latex import latex
from .markdown import markdown

Place = str | os.PathLike[str]
# Every table and warning, and no path or private text.
PAPER = Form(Detail.FULL, shareable=True)


@dataclass(frozen=True)
class Format:
    suffix: str
    render: Callable[[Collection], str]

    def write(self, report: Collection, file: Path) -> None:
        """For a report that was put together in the form `PAPER`."""
        content = self.render(report).encode()
        with replacing(file, self.suffix) as draft:
            draft.write_bytes(content)


MARKDOWN = Format(".md", markdown)
LATEX = Format(".tex", latex)


def write_markdown(run: Place | Iterable[Place], file: Place, judge: str | None = None) -> None:
    """The report's tables, notes and warnings as Markdown, for a run; or for several, with a medal table.

    With `judge`, that one's opinion alone is shown.
    """
    _write(MARKDOWN, all_runs(run), Path(file), judge)


def write_latex(run: Place | Iterable[Place], file: Place, judge: str | None = None) -> None:
    """The report's tables, notes and warnings as a LaTeX document, for a run; or for several, with a medal table.

    With `judge`, that one's opinion alone is shown.
    """
    _write(LATEX, all_runs(run), Path(file), judge)


def _write(kind: Format, runs: list[Path], file: Path, judge: str | None) -> None:
    check_replaceable(file, kind.suffix)
    kind.write(document_of(runs, judge, PAPER), file)
