"""Pages to send on: the report, and one match. Each passes the publication review before it is written."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ..packets.pages import PageReview
from ..records.collections import all_runs
from ..replays.disk import check_replaceable, replacing
from ..reports.document import Collection
from ..reports.reporting import document_of
from ..reports.section_types import Detail, Form

Place = str | os.PathLike[str]
SUFFIX = ".html"


def write_html(
    run: Place | Iterable[Place],
    file: Place,
    judge: str | None = None,
    *,
    include: Iterable[str] = (),
    withhold: Iterable[str] = (),
    accept: Iterable[str] = (),
    patterns: Iterable[str] = (),
) -> None:
    """One self-contained file for a run; or for several, with a medal table.

    With `judge`, that one's opinion alone is shown. The keywords are those of `export`, and like it this raises
    ExportBlocked while the review has a finding.
    """
    runs = all_runs(run)
    review = PageReview(include, withhold, accept, patterns)
    write_report_page(lambda form: document_of(runs, judge, form), Path(file), review)


def write_report_page(document: Callable[[Form], Collection], file: Path, review: PageReview) -> None:
    from ..reports.page.rendering import render

    check_replaceable(file, SUFFIX)
    report = document(Form(Detail.FULL, shareable=True, release=review.release))
    _save(render(report), file, review, report)


def write_match_html(
    path: Place,
    match: int,
    file: Place,
    *,
    include: Iterable[str] = (),
    withhold: Iterable[str] = (),
    accept: Iterable[str] = (),
    patterns: Iterable[str] = (),
) -> None:
    """One self-contained page that plays the match. The keywords are as for `write_html`."""
    from ..reports.browsing.library import Library
    from ..reports.player.page import render_match

    check_replaceable(Path(file), SUFFIX)
    library, review = Library(path), PageReview(include, withhold, accept, patterns)
    _save(render_match(library, match, review.release(library.run)), Path(file), review)


def _save(page: str, file: Path, review: PageReview, report: Collection | None = None) -> None:
    left_out = review.settle(report)
    with replacing(file, SUFFIX) as draft:
        draft.write_bytes(page.encode())
    for sentence in left_out:
        logging.getLogger("darkforest").warning("%s", sentence)
