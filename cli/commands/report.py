"""The `report` command."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..output import AsJson, Commands, say_json, shell, warn
from ..review import Accept, Include, Pattern, Withhold, findings_shown, review_keywords

if TYPE_CHECKING:
    from ...functions.pages import Suffix
    from ...reports.across.versus import Versus
    from ...reports.document import Collection
    from ...reports.section_types import Form
    from ...reports.sources import Options


@dataclass(frozen=True)
class _Files:
    """What is to be written, beside what is printed."""

    csv: Path | None
    html: Path | None
    markdown: Path | None
    latex: Path | None
    review: Mapping[str, Any]  # what is asked of the publication review

    def named(self) -> list[Path]:
        return [file for file in (self.csv, self.html, self.markdown, self.latex) if file]

    def reviewed(self) -> "dict[Suffix, Path]":
        files: dict[Suffix, Path | None] = {".html": self.html, ".md": self.markdown, ".tex": self.latex}
        return {suffix: file for suffix, file in files.items() if file}

    def check(self) -> None:
        """Before anything is computed or written, so that one bad path leaves no other file behind."""
        from ...engine import InputError
        from ...replays.disk import check_replaceable

        if len({os.path.realpath(file) for file in self.named()}) < len(self.named()):
            raise InputError("two of --csv, --html, --markdown and --latex name one file. Give each its own.")
        if self.review and not self.reviewed():
            raise InputError(
                "--include, --withhold, --accept and --pattern go with --html, --markdown or --latex."
            )
        for suffix, file in (*self.reviewed().items(), (".csv", self.csv)):
            if file:
                check_replaceable(file, suffix)

    def write(self, rows: Sequence[Mapping[str, Any]], document: "Callable[[Form], Collection]") -> None:
        from ...reports.spreadsheet import write_csv

        # These come first, so that nothing is written while their review has a finding.
        if self.reviewed():
            from ...functions.pages import write_reports

            write_reports(document, self.reviewed(), **self.review)
        if self.csv:
            write_csv(self.csv, rows)


def report(
    runs: Annotated[list[Path], Argument(help="A run or packet; or several, or a sweep, for a medal table.")],
    judge: Annotated[
        str | None, Option(metavar="NAME", help="Show only this judge, with its intervals.")
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write a row for each agent.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the report as one self-contained page.")
    ] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the tables for a paper, as Markdown.")
    ] = None,
    latex: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the tables for a paper, as LaTeX.")
    ] = None,
    unanswered: Annotated[
        bool, Option("--unanswered", help="List an exam's unanswered questions instead.")
    ] = False,
    scorecard: Annotated[bool, Option("--scorecard", help="Show an exam's whole scorecard.")] = False,
    scorecard_file: Annotated[
        Path | None, Option(metavar="FILE", help="Show it under the rules in this file. Implies --scorecard.")
    ] = None,
    versus: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Also give A minus B on the deals that both played, with a p-value."),
    ] = None,
    include: Include = None,
    withhold: Withhold = None,
    accept: Accept = None,
    pattern: Pattern = None,
    as_json: AsJson = False,
) -> None:
    """Standings, violations, judges' opinions, open issues and spend."""
    from ...engine import InputError
    from ...records.collections import all_runs
    from ...reports.across.versus import versus as compare_two
    from ...reports.sources import Options
    from ..tables import print_warnings

    runs, scorecard = all_runs(runs), scorecard or scorecard_file is not None
    files = _Files(csv, html, markdown, latex, review_keywords(include, withhold, accept, pattern))
    if unanswered:
        if len(runs) > 1 or judge or files.named() or scorecard or versus:
            raise InputError(
                "--unanswered lists one run's questions. Give it one run, and no other flag but --json."
            )
        _list_unanswered(runs[0], as_json)
        return
    if scorecard and len(runs) > 1:
        raise InputError("a scorecard is of one run. Give your own rules as --scorecard-file FILE.")
    if judge is not None and len(runs) > 1:
        raise InputError(
            "--judge goes with one run, since medals rest on outcomes alone. Report each run by itself."
        )
    if judge is not None and versus:
        raise InputError("--versus compares outcomes, and never a judge's opinions. Leave out --judge.")
    files.check()
    paired = compare_two(runs, *versus) if versus else None
    with findings_shown(as_json) if files.reviewed() else nullcontext():
        if len(runs) > 1:
            warnings = _report_several(runs, paired, files, as_json)
        else:
            warnings = _report_one(runs[0], Options(judge, scorecard, scorecard_file), paired, files, as_json)
    print_warnings(warnings)
    for file in files.reviewed().values():
        warn(f"Wrote {file}")


def _report_one(
    run: Path, options: "Options", paired: "Versus | None", files: _Files, as_json: bool
) -> list[str]:
    """Returns the warnings."""
    from ...reports.reporting import of_run, results_of, run_report
    from ...reports.rows import rows
    from ...reports.section_types import Form
    from ..document import print_report

    results = results_of(run, options)
    # It is put together before any file is written, so that bad input leaves none behind.
    document = _with(paired, of_run(results, Form(run_name=shell(run))))
    files.write(rows(results.report), lambda form: _with(paired, of_run(results, form), first=True))
    if as_json:
        say_json(run_report(results).data() | _keys_of(paired))
    else:
        print_report(document)
    return document.warnings()


def _report_several(runs: list[Path], paired: "Versus | None", files: _Files, as_json: bool) -> list[str]:
    """Returns the warnings."""
    from ...reports.medals import medal_table
    from ...reports.reporting import of_medals
    from ...reports.rows import rows
    from ...reports.section_types import Detail, Form
    from ..document import print_report

    medals = medal_table(runs)
    document = _with(paired, of_medals(runs, medals, Form(Detail.BRIEF)))
    files.write(rows(medals.games), lambda form: _with(paired, of_medals(runs, medals, form), first=True))
    if as_json:
        say_json(medals.data() | _keys_of(paired))
    else:
        print_report(document)
    return document.warnings()


def _with(paired: "Versus | None", document: "Collection", first: bool = False) -> "Collection":
    from ...reports.across.versus_section import with_versus

    return with_versus(document, paired, first=first) if paired else document


def _keys_of(paired: "Versus | None") -> dict[str, Any]:
    return {"versus": paired.data()} if paired else {}


def _list_unanswered(run: Path, as_json: bool) -> None:
    from ...records.saved import SavedRun
    from ...reports.exams.unanswered import UNANSWERED, unanswered_blocks, unanswered_in
    from ..document import print_blocks

    found = unanswered_in(SavedRun(run))
    if as_json:
        say_json({UNANSWERED.key: [asdict(each) for each in found]})
    else:
        print_blocks(unanswered_blocks(found))


COMMANDS: Commands = {
    report: [
        "report runs/first --csv first.csv",
        "report runs/first --html first.html",
        "report runs/first --markdown first.md --latex first.tex",
        "report runs/first --judge NAME",
        "report runs/mmlu --unanswered",
        "report runs/exam --scorecard-file own.toml",
        "report runs/forest runs/poker",
        "report runs/first --versus hunter trader",
        "report runs/old-prompt runs/new-prompt --versus m m",
    ]
}
