"""Put a report together from the list of sections: as values for Python and JSON, and as a document."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..engine import InputError
from ..engine.wording import some
from ..records.collections import options_text
from ..records.saved import SavedRun
from .across.benchmark_names import name_of
from .across.benchmarks_section import benchmarks_chapter
from .across.play import defaults_of
from .cases.listing import with_cases
from .claims.figures import Claims
from .contents.medals import medal_chapter
from .contents.opening import opening
from .contents.roles import Roles
from .document import Chapter, Collection, Document, Source
from .exams.unanswered import Unanswered
from .medals import MedalTable, medal_table, medals_of, name_clashes, pools
from .method import CURRENT
from .novelty.results import NoveltyReport
from .peer.results import PeerReview
from .release import SUBJECTS_KIND
from .results import Report
from .scorecard.results import Scorecard
from .section_types import Detail, Form, RunSection, StandingsSection
from .sections import SECTIONS
from .sources import Options, Results, Run, without_paths
from .standings import standings
from .validity.editions import correction_warnings, earlier_method


@dataclass(frozen=True)
class RunReport(Report):
    """The standings of one run, and each section under its JSON key: None where `--json` has no such key.

    A section needs no field here to be an attribute. A field only tells a type checker what it holds.
    """

    scorecard: Scorecard[float] | None = None
    peer_reviews: list[PeerReview] | None = None
    novelty: list[NoveltyReport] | None = None
    unanswered: list[Unanswered] | None = None
    other_sections: dict[str, object] = field(default_factory=dict[str, object])
    roles: Roles | None = None
    claims: Claims | None = None

    def __getattr__(self, name: str) -> Any:
        if name in _keyed_sections():
            return self.other_sections.get(name)
        raise AttributeError(f"A report has no attribute {name!r}.")

    def data(self) -> dict[str, Any]:
        """What `report --json` prints."""
        data, sections = asdict(self), _keyed_sections()
        data |= data.pop("other_sections")
        return {key: value for key, value in data.items() if value is not None or key not in sections}


def _keyed_sections() -> dict[str, RunSection[Any]]:
    return {each.key: each for each in SECTIONS if isinstance(each, RunSection) and each.key}


def report(
    run: str | os.PathLike[str],
    judge: str | None = None,
    *,
    scorecard: bool = False,
    scorecard_file: str | os.PathLike[str] | None = None,
    unanswered: bool = False,
) -> RunReport:
    """Checks seals and the manifest, but does not re-execute: `verify` does that.

    With `judge`, that one's opinion alone is shown. An exam has a scorecard if one was planned or `scorecard`
    asks for it, and `scorecard_file` gives other rules for it. `unanswered` lists an exam's unanswered questions.
    """
    rules = None if scorecard_file is None else Path(scorecard_file)
    return run_report(results_of(run, Options(judge, scorecard, rules, unanswered)))


def results_of(path: str | os.PathLike[str], options: Options | None = None) -> Results:
    """One run's standings. Each further section is computed when an output first needs it."""
    run = Run.at(path, options or Options())
    found = with_corrections(standings([run.saved], run.options.judge), run.saved)
    return Results(replace(found, benchmark=name_of(run.saved)), [run])


def with_corrections(report: Report, saved: SavedRun) -> Report:
    """The report of a packet of an earlier edition warns of each figure that was published otherwise."""
    if (method := earlier_method(saved)) is None:
        return report
    packet = SavedRun(saved.path, with_reader=False)
    tables = [each.table for each in SECTIONS if isinstance(each, RunSection) and each.table]
    differing = [
        table.name
        for table in (tables if packet.folder.replay_files() else ())
        if table.compute(packet, method) != table.compute(packet, CURRENT)
    ]
    warnings = correction_warnings(standings([packet], method=method), report, differing)
    return replace(report, warnings=[*report.warnings, *warnings])


def run_report(results: Results) -> RunReport:
    (run,) = results.runs
    values = {each.name: getattr(results.report, each.name) for each in fields(Report)}
    declared = {each.name for each in fields(RunReport)} - values.keys()
    others: dict[str, object] = {}
    for key, section in _keyed_sections().items():
        if (found := section.found_in(run)) is not None:
            (values if key in declared else others)[key] = section.value(found)
    return RunReport(**values, other_sections=others)


def chapters(results: Results, form: Form) -> Iterator[Chapter]:
    """Each is computed as it is asked for, so a viewer can show the first while the last are to come."""
    for section in SECTIONS:
        if section.detail > form.detail:
            continue
        if isinstance(section, StandingsSection):
            if blocks := list(section.blocks(results, form)):
                yield Chapter(section.name, section.title, blocks)
        else:
            yield from _of_each_run(section, results.runs, form)


def _of_each_run(section: RunSection[Any], runs: Sequence[Run], form: Form) -> Iterator[Chapter]:
    for run in runs:
        # Short of the full report, a medal table shows only the standings that its medals rest on.
        if run.label and form.detail < Detail.FULL:
            continue
        found = section.found_in(run)
        blocks = [] if found is None else list(section.blocks(found, run, form))
        if blocks and len(runs) > 1:
            name = f"{section.name}-{run.label.replace(' ', '-')}"
            yield Chapter(name, f"{section.title}, {run.label}", blocks)
        elif blocks:
            yield Chapter(section.name, section.title, blocks)


def _document(results: Results, form: Form, swept: Sequence[str] = ()) -> Document:
    if form.shareable:
        results = without_paths(results)
    title = results.report.benchmark or results.report.game
    if labels := [run.label for run in results.runs if run.label]:
        title += f" ({some([*swept, *labels])})"
    document = Document(title, list(opening(results, form)), list(chapters(results, form)))
    if not form.lists_cases:
        return document
    sources = [Source(run.saved, run.number, form.release(run.saved)) for run in results.runs]
    return with_cases(replace(document, sources=sources), results.report)


def _is_secret(run: Run, form: Form) -> bool:
    """An exam's name is withheld where the names of its subjects are."""
    return run.saved.kind.graded and form.release(run.saved).why_kind(SUBJECTS_KIND) is not None


def of_run(results: Results, form: Form) -> Collection:
    if results.report.benchmark and _is_secret(results.runs[0], form):
        results = replace(results, report=replace(results.report, benchmark=None))
    return Collection([_document(results, form)])


def of_medals(paths: Sequence[Path], medals: MedalTable, form: Form) -> Collection:
    runs = [Run(SavedRun(path), number=number) for number, path in enumerate(paths, 1)]
    saved = [run.saved for run in runs]
    if secret := [run.saved.path for run in runs if _is_secret(run, form)]:
        medals = medals_of(saved, unnamed=secret)
    documents: list[Document] = []
    for game, (_, group) in zip(medals.games, pools(saved), strict=True):
        pooled = [run for run in runs if any(run.saved is each for each in group)]
        options = {**defaults_of(game.game), **game.options}
        varied = dict.fromkeys(
            name for each in medals.sweep if each.game == game.game for name in each.options
        )
        swept = [options_text({name: options[name]}) for name in varied if name in options]
        swept = [each for each in swept if each not in (game.benchmark or "")]
        documents.append(_document(Results(game, pooled), form, swept))
    clashes = name_clashes([each for each in saved if each.kind.graded])
    lead = benchmarks_chapter(medals.benchmarks, clashes) if medals.benchmarks else None
    return Collection(documents, medal_chapter(medals, len(runs)), lead)


def document_of(runs: Sequence[Path], judge: str | None, form: Form) -> Collection:
    """The report on one run, or on several with their medal table."""
    if not runs:
        raise InputError("There is no run to report. Give the --out folder of a run.")
    if len(runs) == 1:
        return of_run(results_of(runs[0], Options(judge)), form)
    if judge is not None:
        raise InputError("A judge goes with one run, since medals rest on outcomes alone. Report each alone.")
    return of_medals(runs, medal_table(runs), form)
