"""What stands above the first section: what was tested and found, the run's origin, its warnings and its size."""

from collections.abc import Iterator

from ...records.collections import options_text
from ..document import Block, Caution, Count, Counts, Notice, Paragraph, Span
from ..figures import tallied
from ..results import Report
from ..section_types import Detail, Form
from ..sources import Results
from ..validity.setup_faults import as_shown
from .summary import opinions_of, result_of, terms, what_was_tested

_ORIGINS = {
    "rerun": "Agents acted again in one match. This is not the original result.",
    "readjudication": "Saved orders were run under other rules. Nobody acted again.",
    "import": "The answers were given elsewhere. Any tokens, times and costs are those that the import states.",
}


def opening(results: Results, form: Form) -> Iterator[Block]:
    report, full = results.report, form.detail is Detail.FULL
    # What is sent on may be read by someone who knows none of our words.
    plain = full and form.shareable
    rules = ", ".join(
        filter(None, (options_text(report.options), None if report.benchmark else report.task_set))
    )
    if full and not plain:
        yield from [Paragraph(rules, "note")] if rules else ()
        yield from [Paragraph(("root ", Span(report.root, "code")), "note")] if report.root else ()
    for run in results.runs:
        if origin := run.saved.plan.record.origin:
            title = f"{origin.label()} ({run.label})" if run.label else origin.label()
            yield Notice(title, _ORIGINS[origin.kind])
        if full and not run.saved.root:
            which = (run.label or "this run").capitalize()
            yield Caution(f"Unfinished. {which} is not closed, so its results may change.")
    warnings = cautions_of(report)
    if plain:
        summary = what_was_tested(results), result_of(report, len(warnings)), opinions_of(report)
        yield from (Paragraph(words, "lead") for words in summary if words)
        yield from [Paragraph(f"Settings: {rules}", "note")] if rules else ()
    yield from warnings
    counts = match_counts(report)
    if full:
        # Beside agents and judges, the first count has to say what it is of.
        counts[0] = Count(
            report.scheduled, "match scheduled" if report.scheduled == 1 else "matches scheduled"
        )
        agents, judges = len(report.agents), len(report.judges)
        counts.append(Count(agents, "agent" if agents == 1 else "agents"))
        counts.append(Count(judges, "judge" if judges == 1 else "judges"))
    yield Counts(report.rules, counts)
    if plain:
        yield terms(report)


def cautions_of(report: Report) -> list[Caution]:
    return [Caution(text) for text in as_shown(report.warnings, report.withheld)]


def match_counts(report: Report) -> list[Count]:
    counts = [Count(report.scheduled, "scheduled"), Count(report.completed, "completed")]
    if report.withheld:
        counts.append(Count(report.withheld, "withheld"))
    return [*counts, Count(sum(report.excluded.values()), "excluded", tallied(report.excluded))]
