"""Several exams in one table: a row for each model, and a column for each set of figures that can be compared.

A column is one table of pooled standings, so it holds the same questions and keys, asked in the same way. Runs of
one benchmark that differ in any of that get a column each, and a note that says how they differ.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...engine.wording import count, some
from ...records.collections import options_text
from ...records.saved import SavedRun, reading
from ..exams.cautions import MANY_UNANSWERED
from ..questions import cluster_of, question_of, variant_of, ways_of_asking
from ..ratings.shared import ItemScores
from ..results import NOT_COMPARED, Report
from ..validity.repeats import Repeats
from .benchmark_names import BUILT_IN, Task, benchmark_of, benchmarks_in, source_of

# The options that leave questions out.
_SELECTIONS = {
    "subjects": "only some of the subjects.",
    "exclude": "some questions were excluded.",
    "sample": "a random sample of the questions.",
}


@dataclass(frozen=True)
class BenchmarkResult:
    name: str  # the agent's
    accuracy: float
    low: float | None
    high: float | None
    questions: int
    comparable: bool  # whether it is over the same questions as the others of its column
    leads: bool  # whether it is ahead of all the others by more than chance


@dataclass(frozen=True)
class BenchmarkColumn:
    benchmark: str
    setting: str  # what tells it from that benchmark's other columns, or from the usual way of asking; or ""
    runs: list[int]  # from 1
    imported: str | None  # the tool or format
    questions: int  # that have a key
    results: list[BenchmarkResult]
    notes: list[str]


@dataclass(frozen=True)
class Benchmarks:
    models: list[str]
    columns: list[BenchmarkColumn]  # those of one benchmark are neighbours
    notes: list[str]  # why a benchmark has several columns, and what has none


@dataclass(frozen=True)
class _Answered:
    """What one model was marked on."""

    questions: int
    answers: int
    unanswered: int


@dataclass(frozen=True)
class _Figures:
    results: list[BenchmarkResult]
    questions: int
    answered: dict[str, _Answered]  # by model


@dataclass
class Exam:
    """The part of a table of pooled runs that is about one benchmark. That is all of it, except in some imports."""

    table: int  # its place among the tables of standings
    runs: Sequence[SavedRun]
    tasks: Sequence[Task]  # none, if they are withheld
    part: str | None  # the benchmark, if the runs hold others too
    name: str = ""
    is_named: bool = True  # False if it goes by its task set
    settings: list[str] = field(default_factory=list[str])

    @property
    def label(self) -> str:
        return ", ".join([self.name, *self.settings])

    @cached_property
    def questions(self) -> frozenset[str]:
        return frozenset(map(question_of, self.tasks))


def named_exams(
    tables: Sequence[tuple[str | None, Sequence[SavedRun]]], unnamed: Collection[Path] = ()
) -> list[Exam]:
    """Each gets a label of its own. A table comes with its task set, by which the runs in `unnamed` go."""
    exams: list[Exam] = []
    for place, (_, runs) in enumerate(tables):
        if not runs[0].kind.graded:
            continue
        parts, is_secret = benchmarks_in(runs[0]), any(run.path in unnamed for run in runs)
        if len(parts) > 1 and not is_secret:
            exams += [Exam(place, runs, own, name, name or "") for name, own in parts.items()]
        else:
            tasks = [task for own in parts.values() for task in own]
            exams.append(Exam(place, runs, tasks, None, "" if is_secret else _own_name(runs)))
    _borrow_names([exam for exam in exams if not any(run.path in unnamed for run in exam.runs)])
    for exam in (exam for exam in exams if not exam.name):
        exam.name, exam.is_named = (tables[exam.table][0] or "exam").capitalize(), False
    for group in _by_name(exams).values():
        _tell_apart(group)
    return exams


def _borrow_names(exams: Sequence[Exam]) -> None:
    """One that has no name takes that of another which holds all its questions, or else that of its folder."""
    folders = [min(run.path.absolute().name for run in exam.runs) for exam in exams]
    for exam, folder in zip(exams, folders, strict=True):
        if not exam.name:
            same = (
                each.name for each in exams if each.name and exam.tasks and exam.questions <= each.questions
            )
            # A folder's name is only good for telling exams apart.
            exam.name = next(same, folder if len(exams) > 1 and folders.count(folder) == 1 else "")


def _own_name(runs: Sequence[SavedRun]) -> str:
    names = [name for run in runs for name in benchmarks_in(run) if name]
    return min(names, default=BUILT_IN.get((runs[0].plan.spec.task_options or {}).get("tasks", ""), ""))


def _by_name(exams: Sequence[Exam]) -> dict[str, list[Exam]]:
    groups: defaultdict[str, list[Exam]] = defaultdict(list)
    for exam in exams:
        groups[exam.name].append(exam)
    return groups


def _rules(exam: Exam) -> str:
    """Nobody chose an import's options."""
    spec = exam.runs[0].plan.spec
    own = {name: value for name, value in spec.options.items() if name != "seats"}
    return "" if source_of(exam.runs[0]) else options_text(own)


def _tell_apart(group: Sequence[Exam]) -> None:
    versions = {exam.runs[0].plan.spec.game for exam in group}
    for exam in group:
        run = exam.runs[0]
        options, source = run.plan.spec.task_options or {}, source_of(run)
        settings = (
            source and f"{source} import",
            options.get("shots") and f"{options['shots']}-shot",
            options.get("confidence") and "with confidence",
            len(versions) > 1 and run.plan.spec.game,
            _rules(exam),
        )
        exam.settings = [each for each in settings if each]
    labels, seen = Counter(exam.label for exam in group), Counter[str]()
    for exam in group:
        if labels[label := exam.label] > 1:
            seen[label] += 1
            exam.settings.append(f"set {seen[label]}")


def benchmarks_of(
    exams: Sequence[Exam], reports: Sequence[Report], given: Sequence[SavedRun]
) -> Benchmarks | None:
    """None unless some exam has an accuracy. Benchmarks and models come in the order of the `given` runs."""
    numbers = {run.path: number for number, run in enumerate(given, 1)}
    columns: list[BenchmarkColumn] = []
    notes: list[str] = []
    empty: list[str] = []
    for name, group in _by_name(sorted(exams, key=lambda exam: numbers[exam.runs[0].path])).items():
        shown: list[Exam] = []
        for exam in group:
            report = reports[exam.table]
            found = _of_part(exam) if exam.part else _of_whole(report)
            if found is None or not found.results:
                empty.append(exam.label)
                continue
            shown.append(exam)
            runs, source = [numbers[run.path] for run in exam.runs], source_of(exam.runs[0])
            own = [f"{exam.label}: {note}" for note in _notes(exam, report, found)]
            columns.append(
                BenchmarkColumn(
                    name, ", ".join(exam.settings), runs, source, found.questions, found.results, own
                )
            )
        if len(shown) > 1:
            notes.append(f"The columns of {name} are not comparable: {'; '.join(_differences(shown))}.")
    if not columns:
        return None
    if empty:
        notes.append(f"Left out, since no answer there is both checked and available: {some(empty, 12)}.")
    present = {result.name for column in columns for result in column.results}
    models = dict.fromkeys(a.name for run in given for a in run.plan.spec.agents if a.name in present)
    return Benchmarks(list(models), columns, notes)


def _of_whole(report: Report) -> _Figures | None:
    """The standings' own figures."""
    if report.exam is None:
        return None
    ranked = [agent for agent in report.agents if agent.rank is not None]
    most = max((agent.exam.questions for agent in report.agents if agent.exam), default=0)
    results: list[BenchmarkResult] = []
    for agent in report.agents:
        if (own := agent.exam) is None or (found := own.accuracy) is None:
            continue
        is_apart = NOT_COMPARED in agent.flags
        # Under a stopping rule, an agent that is out is asked no more.
        questions = own.questions if is_apart or report.sequential else report.exam.shared_questions
        comparable = not is_apart and (not report.sequential or questions == most)
        leads = len(ranked) > 1 and agent.worst_rank == 1
        results.append(
            BenchmarkResult(agent.name, found.value, found.low, found.high, questions, comparable, leads)
        )
    answered = {
        agent.name: _Answered(agent.exam.questions, agent.exam.answers, agent.unanswered or 0)
        for agent in report.agents
        if agent.exam
    }
    return _Figures(results, report.exam.questions, answered)


def _of_part(exam: Exam) -> _Figures | None:
    """By the method of the standings, over one benchmark's questions."""
    passes, repeats = ItemScores(0, 1), Repeats(exam.runs)
    asked: defaultdict[str, Counter[str]] = defaultdict(Counter)  # each model's answers to each question
    unanswered = Counter[str]()
    for number, run in enumerate(exam.runs):
        with reading(run.path):
            for replay in run.endings():
                header = replay.header
                if variant_of(header) or benchmark_of(run, header.task or {}) != exam.part:
                    continue
                if (outcome := replay.outcome()).scored and not repeats.is_repeat(number, header.match):
                    model, question = header.seats[0], cluster_of(run, header, repeats.pooled)
                    passes.add(model, outcome.facts["passed"] == 1, question)
                    asked[model][question] += 1
                    unanswered[model] += outcome.facts["answered"] != 1
    if not asked:
        return None
    ranking, shared = passes.by_mean(), len(passes.overlap().items)
    rivals = len(ranking.ratings) > 1
    results = [
        BenchmarkResult(r.name, r.rating, r.low, r.high, shared, True, rivals and r.worst_rank == 1)
        for r in ranking.ratings
    ]
    results += [
        BenchmarkResult(name, value, None, None, len(asked[name]), False, False)
        for name, value in ranking.unranked.items()
    ]
    answered = {name: _Answered(len(own), own.total(), unanswered[name]) for name, own in asked.items()}
    return _Figures(results, len(set[str]().union(*asked.values())), answered)


def _notes(exam: Exam, report: Report, found: _Figures) -> Iterator[str]:
    """What a reader of the figures alone would get wrong."""
    options = [run.plan.spec.task_options or {} for run in exam.runs]
    yield from (note for option, note in _SELECTIONS.items() if all(each.get(option) for each in options))
    if report.sequential:
        yield "the run could stop early, and its intervals allow for that."
    elif any(each.comparable and each.questions < found.questions for each in found.results):
        yield f"only those of the {found.questions:,} questions that the models share, which may be harder or easier."
    if report.provisional:
        yield "provisional, because timeouts or outages were many."
    elif lacking := sum(report.excluded.values()) + report.withheld:
        yield f"{count(lacking, 'answer is', 'answers are')} missing or withheld."
    if repeated := [name for name, own in found.answered.items() if own.answers > own.questions]:
        whose = "" if len(repeated) == len(found.answered) else f"for {some(repeated, 12)}, "
        yield f"{whose}the mean over several answers to a question."
    silent = [
        f"{name} ({own.unanswered:,} of {own.answers:,})"
        for name, own in found.answered.items()
        if own.unanswered > MANY_UNANSWERED * own.answers
    ]
    if silent:
        yield f"many replies of {some(silent, 12)} held no answer."
    probes = {agent.name: agent.exam.contamination for agent in report.agents if agent.exam}
    if flagged := [name for name, probe in probes.items() if probe and probe.flagged]:
        yield f"a probe suggests that {some(flagged, 12)} may have been trained on the questions."


def _differences(group: Sequence[Exam]) -> list[str]:
    """Why the columns of one benchmark were not pooled."""
    if not all(exam.tasks for exam in group):
        return ["questions are withheld, so it is not known whether they are the same"]
    sources = {source_of(exam.runs[0]) for exam in group}
    played = [exam for exam in group if not source_of(exam.runs[0])]
    ways: list[str] = []
    if len(sources) > 1:
        tools = " and ".join(sorted(filter(None, sources)))
        ways.append(f"the answers imported from {tools} were obtained with other prompts and settings")
    asked = [[ways_of_asking(task) for task in exam.tasks] for exam in played or group]
    for place, what in enumerate(
        ("the system prompts", "the numbers of examples", "the requests for a confidence")
    ):
        if len({frozenset(way[place] for way in own) for own in asked}) > 1:
            ways.append(f"{what} differ")
    if len({exam.runs[0].plan.spec.game for exam in group}) > 1:
        ways.append("the answers were marked by different versions of the rules")
    if len(set(map(_rules, played))) > 1:
        ways.append("the exam's options differ")
    questions = [exam.questions for exam in group]
    common = questions[0].intersection(*questions)
    if len(set(questions)) == 1:
        ways = ways or ["the questions have other ids, or were imported together with others"]
        return [f"they have the same {count(len(common), 'question')} and keys, but {ways[0]}", *ways[1:]]
    if len({frozenset(str(task.get("turns")) for task in exam.tasks) for exam in group}) == 1:
        return ["they have the same questions, but other keys or options", *ways]
    of_all = "both" if len(group) == 2 else "all"
    return [f"their questions differ ({f'{len(common):,}' if common else 'none'} common to {of_all})", *ways]
