"""The sections that an exam adds. Its accuracy is in the standings themselves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from ...engine.wording import count
from ..charts.style import BLUE, FAINT, ORANGE, axis_label
from ..document import (
    Block,
    Bullets,
    Chart,
    Column,
    Group,
    Paragraph,
    Span,
    TableBlock,
    Topic,
    Words,
    advice,
    label_column,
    with_code,
)
from ..exam_results import AgentExam, Calibration, Exam, Subject
from ..figures import ABSENT, count_cell
from ..release import SUBJECTS_KIND
from ..results import Report
from ..section_types import Detail, Form, StandingsSection
from ..sources import Results
from .tables import calibration_table, other_measure_tables
from .words import SOURCES, omissions_of, share

_PLOTTED, _ACROSS = 12, 3  # agents; and in a row
_COLOURS = {"logprobs": BLUE, "stated": ORANGE}

_Calibrated = Mapping[str, Mapping[str, Calibration]]  # by agent, then by the source of its confidence


def _agents(report: Report) -> dict[str, AgentExam]:
    return {agent.name: agent.exam for agent in report.agents if agent.exam}


def _subjects(results: Results, form: Form) -> Iterator[Block]:
    exam = results.report.exam
    if exam is None or exam.subjects is None or len(exam.subjects) < 2:
        return
    if why := next(
        filter(None, (form.release(run.saved).why_kind(SUBJECTS_KIND) for run in results.runs)), None
    ):
        yield Paragraph(f"The subjects are withheld: {why}.", "note")
        return
    agents = _agents(results.report)
    names = list(agents)
    lacking = [name for name in names if any(subject.unanswered.get(name) for subject in exam.subjects)]
    rows: list[list[Words]] = []
    for subject in exam.subjects:
        cells = [share(subject.accuracy[name]) if name in subject.accuracy else ABSENT for name in names]
        unanswered = [_unanswered_cell(exam, subject, name) for name in lacking]
        rows.append([subject.name or "(none)", f"{subject.questions:,}", *cells, *unanswered])
    columns = [label_column("Subject"), Column("Questions", label=True)]
    columns += [Column(name, group=Group("Accuracy") if lacking else None) for name in names]
    columns += [Column(name, group=Group("Unanswered")) for name in lacking]
    notes = ["Accuracy, with a 95% interval unless a subject's questions are too few or never vary."]
    if lacking:
        notes.append(_on_unanswered(exam, agents, lacking))
    yield TableBlock(columns, rows, notes=notes)


def _unanswered_cell(exam: Exam, subject: Subject, agent: str) -> Words:
    """A list of cases is over all of an agent's questions, so a count over only the shared ones has none."""
    topic = Topic("unanswered", agent, part=subject.name) if exam.shared_questions == exam.questions else None
    return count_cell(subject.unanswered.get(agent), topic)


def _on_unanswered(exam: Exam, agents: Mapping[str, AgentExam], lacking: list[str]) -> str:
    words = "Unanswered questions count as wrong."
    if any(agents[name].answers > agents[name].questions for name in lacking):
        words += " A question that was asked several times counts each time."
    if exam.shared_questions < exam.questions:
        words += " Only the shared questions are here, so the standings may count more."
    elif len(lacking) < len(agents):
        words += " The other agents left none."
    return words


def _beside_accuracy(results: Results, form: Form) -> Iterator[Block]:
    agents, brief = _agents(results.report), form.detail is Detail.BRIEF
    if calibrated := {name: own.calibration for name, own in agents.items() if own.calibration}:
        yield calibration_table(agents)
        if not brief:
            yield _reliability_chart(calibrated)
    yield from other_measure_tables(agents)
    if not brief and (omissions := omissions_of(results.report)):
        yield Bullets([advice((Span(f"{what}:", "strong"), " ", *with_code(how))) for what, how in omissions])


def _reliability_table(agents: _Calibrated) -> TableBlock:
    by_source: defaultdict[str, dict[str, Calibration]] = defaultdict(dict)
    for name, sources in agents.items():
        for source, found in sources.items():
            by_source[source][name] = found
    columns = [Column("Confidence", label=True)]
    cells: list[dict[float, str]] = []
    for source, calibrations in by_source.items():
        for name, found in calibrations.items():
            columns.append(Column(name, group=Group(f"From {SOURCES[source]}")))
            cells.append({each.start: f"{each.accuracy:.0%} of {each.answers:,}" for each in found.bins})
    rows = [
        [f"{100 * start:.0f}-{start + 0.1:.0%}", *(column.get(start, ABSENT) for column in cells)]
        for start in sorted({start for column in cells for start in column})
    ]
    return TableBlock(columns, rows, "Reliability: how many answers were right at each confidence")


def _reliability_chart(agents: _Calibrated) -> Chart:
    plotted = list(agents.items())[:_PLOTTED]
    rows = ceil(len(plotted) / _ACROSS)

    def draw(figure: Any) -> None:
        for index, (name, sources) in enumerate(plotted, 1):
            axes = figure.add_subplot(rows, min(_ACROSS, len(plotted)), index, aspect="equal")
            axes.plot((0, 100), (0, 100), "--", color=FAINT, linewidth=0.8)
            for source, found in sources.items():
                x, y = [100 * b.confidence for b in found.bins], [100 * b.accuracy for b in found.bins]
                areas = [8 + 140 * b.answers / found.answers for b in found.bins]
                axes.plot(x, y, color=_COLOURS[source], linewidth=1, label=SOURCES[source])
                axes.scatter(x, y, areas, color=_COLOURS[source], clip_on=False)
            axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Confidence, %", ylabel="Accuracy, %")
            axes.set_title(axis_label(name), fontsize=9, pad=9)
            axes.legend(frameon=False, fontsize=7.5, handlelength=1)
            axes.grid()

    caption = (
        "Reliability. Below the dashed line an agent is overconfident. A point's size shows its share of the "
        "answers."
    )
    if len(agents) > _PLOTTED:
        caption += f" {count(len(agents) - _PLOTTED, 'further agent')} not drawn."
    description = "Each agent's accuracy against its confidence"
    return Chart(description, 2.9 * rows, draw, caption, [_reliability_table(agents)])


SUBJECTS = StandingsSection("subjects", "Accuracy by subject", _subjects)
BESIDE_ACCURACY = StandingsSection("beside-accuracy", "Beside accuracy", _beside_accuracy, Detail.BRIEF)
