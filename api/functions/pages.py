"""Files to send on: the report as a page or for a paper, and a match as a page. Each passes the publication review."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from ..engine.ids import moment_of
from ..packets.pages import PageReview
from ..records.collections import all_runs
from ..records.saved import SavedRun
from ..replays.disk import check_replaceable, replacing
from ..replays.folder import RunFolder
from ..reports.document import Collection
from ..reports.paper.latex import latex
from ..reports.paper.markdown import markdown
from ..reports.reporting import document_of
from ..reports.section_types import Detail, Form

Place = str | os.PathLike[str]
Suffix = Literal[".html", ".md", ".tex"]


class Asked(TypedDict, total=False):
    """The keywords of `export` that concern its review."""

    include: Iterable[str]
    withhold: Iterable[str]
    accept: Iterable[str]
    patterns: Iterable[str]


def write_html(
    run: Place | Iterable[Place], file: Place, judge: str | None = None, **asked: Unpack[Asked]
) -> None:
    """One self-contained file for a run; or for several, with a medal table.

    With `judge`, that one's opinion alone is shown. It takes `include`, `withhold`, `accept` and `patterns` as
    `export` does, and likewise raises ExportBlocked while the review has a finding.
    """
    write_reports(lambda form: document_of(all_runs(run), judge, form), {".html": Path(file)}, **asked)


def write_markdown(
    run: Place | Iterable[Place], file: Place, judge: str | None = None, **asked: Unpack[Asked]
) -> None:
    """The report's tables, notes and warnings as Markdown. The arguments are those of `write_html`."""
    write_reports(lambda form: document_of(all_runs(run), judge, form), {".md": Path(file)}, **asked)


def write_latex(
    run: Place | Iterable[Place], file: Place, judge: str | None = None, **asked: Unpack[Asked]
) -> None:
    """The report's tables, notes and warnings as a LaTeX document. The arguments are those of `write_html`."""
    write_reports(lambda form: document_of(all_runs(run), judge, form), {".tex": Path(file)}, **asked)


def write_reports(
    document: Callable[[Form], Collection], files: Mapping[Suffix, Path], **asked: Unpack[Asked]
) -> None:
    """None of the files is written while the review of any has a finding."""
    for suffix, file in files.items():
        check_replaceable(file, suffix)
    review, reports, texts = PageReview(**asked), list[Collection](), dict[Suffix, str]()
    for suffix in files:
        form = Form(Detail.FULL, shareable=True, release=review.release, lists_cases=suffix == ".html")
        reports.append(document(form))
        texts[suffix] = _rendered(reports[-1], suffix)
    _save(texts, files, review.settle(reports))


def _rendered(report: Collection, suffix: Suffix) -> str:
    if suffix != ".html":
        return markdown(report) if suffix == ".md" else latex(report)
    from ..reports.page.rendering import render  # with Jinja and matplotlib, which take a second to import

    return render(report)


def write_match_html(path: Place, match: int | str, file: Place, **asked: Unpack[Asked]) -> None:
    """One self-contained page that plays the match. Given an id such as "m24e31", it opens at that event.

    The keywords are as for `write_html`.
    """
    from ..reports.browsing.library import Library
    from ..reports.player.page import render_match

    check_replaceable(Path(file), ".html")
    moment = moment_of(match)
    library, review = Library(path), PageReview(**asked)
    release = review.release(library.run or _run_around(Path(path)))
    page = render_match(library, moment.match, release, moment.event)
    _save({".html": page}, {".html": Path(file)}, review.settle())


def _run_around(file: Path) -> SavedRun | None:
    """A replay file that still lies in its run falls under that run's policy, which may be a holdout's."""
    folder = RunFolder(file.resolve().parent.parent)
    return SavedRun(folder.path) if file.resolve().parent == folder.replays and folder.plan.exists() else None


def _save(texts: Mapping[Suffix, str], files: Mapping[Suffix, Path], warnings: list[str]) -> None:
    for suffix, file in files.items():
        with replacing(file, suffix) as draft:
            draft.write_bytes(texts[suffix].encode())
    for warning in warnings:
        logging.getLogger("darkforest").warning("%s", warning)
