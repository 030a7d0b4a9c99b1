"""Write the page. It is rendered whole before the file is touched, and replaces nothing but an .html file."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...engine import InputError
from ...records.collections import all_runs
from ..document import Collection
from ..medals import medal_table
from ..release import EVERYTHING
from ..reporting import of_medals, of_run, results_of
from ..section_types import Detail, Form
from ..sources import Options

Place = str | os.PathLike[str]
# A page says everything, and is written to be sent on.
PAGE = Form(Detail.FULL, shareable=True, release=lambda run: EVERYTHING)


def write_html(run: Place | Iterable[Place], file: Place, judge: str | None = None) -> None:
    """One self-contained file for a run; or for several, with a medal table.

    With `judge`, that one's opinion alone is shown.
    """
    runs = all_runs(run)
    check_target(Path(file))
    if not runs:
        raise InputError("There is no run to report. Give the --out folder of a run.")
    if judge is not None and len(runs) > 1:
        raise InputError("A judge goes with one run, since medals rest on outcomes alone. Report each alone.")
    if len(runs) > 1:
        write_page(of_medals(runs, medal_table(runs), PAGE), Path(file))
    else:
        write_page(of_run(results_of(runs[0], Options(judge)), PAGE), Path(file))


def check_target(file: Path) -> None:
    # A link is judged by what it leads to, since that is what would be replaced.
    if os.path.exists(file) and file.resolve().suffix.lower() != ".html":  # noqa: PTH110 (never raises)
        raise InputError(
            f"{file} exists and is not an .html file, so it is left as it is. Choose another path."
        )


def write_page(report: Collection, file: Path) -> None:
    """For a caller that has checked the target, and has put the report together in the form `PAGE`."""
    from .rendering import render

    content = render(report).encode()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file}: cannot be written ({error.strerror}). Choose another path.") from None
