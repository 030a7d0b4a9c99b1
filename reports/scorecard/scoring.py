"""A saved exam as a scorecard, with a note on whatever is unknown and how to come by it."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...engine import InputError
from ...engine.activity import step
from ...exams.scorecard import Card, load_card, parse_card
from ...records.origins import Import
from ...records.plan import Plan
from ...records.saved import SavedRun, reading
from ...records.task_options import MATRIX
from ..method import CURRENT, Method
from ..ratings.shared import overlap_of
from .judging import Marks, quality_judges
from .ranking import ranked
from .results import Scorecard, Trial
from .rubrics import cell_of
from .trials import trials_of


class Note(NamedTuple):
    text: str
    command: str | None = None  # that supplies what is missing; `{run}` stands for the run's path

    def sentence(self) -> str:
        return self.text if self.command is None else f"{self.text} {self.command.format(run='RUN')}"


class NotedCard(NamedTuple):
    """The card lists its notes as sentences. A report sets their commands apart, and so needs their parts."""

    card: Scorecard
    notes: list[Note]


def planned_card(saved: SavedRun) -> Card:
    frozen = saved.plan.scorecard
    return load_card() if frozen is None else parse_card(frozen, f"{saved.path}: its scorecard")


def is_matrix(plan: Plan) -> bool:
    return (plan.spec.task_options or {}).get("tasks") == MATRIX


def has_scorecard(saved: SavedRun) -> bool:
    """Whether it was planned with one and has a match to read. A report then shows it unasked."""
    planned = is_matrix(saved.plan) or saved.plan.scorecard is not None
    return planned and not saved.plan.spec.stopping and bool(saved.folder.replay_files())


def scorecard_of(
    saved: SavedRun, card: Card | None = None, judge: str | None = None, method: Method = CURRENT
) -> NotedCard:
    """Quality is by `judge`, or by the only one that scores it. Among several, none is picked."""
    if saved.plan.spec.stopping:
        raise InputError(
            f"{saved.path} was played with [stopping], and a scorecard needs every agent on every task."
        )
    if not saved.kind.graded:
        raise InputError(
            f"{saved.path} is a run of {saved.plan.spec.game}. A scorecard needs an exam or imported answers."
        )
    saved.check_not_all_withheld()
    planned, judges = planned_card(saved), quality_judges(saved)
    card = card or planned
    chosen = judge if judge in judges else None
    if judge is None and len(judges) == 1:
        (chosen,) = judges
    with reading(saved.path):
        marks = Marks(None if chosen is None else judges[chosen])
        trials = trials_of(saved, card, marks)
    shared = _on_shared_items(saved, trials) if method.shared_items else _Shared(trials, [], [])
    with step("Computing the scorecard"):
        scored = score(card, shared.trials, saved.plan.record.seed_commitment, shared.apart)
    notes = [
        *map(Note, shared.notes),
        *_on_the_judge(scored, list(judges), judge, chosen, marks),
        *map(Note, _on_unknowns(scored, card, isinstance(saved.plan.record.origin, Import))),
        *map(Note, _on_the_run(saved, trials, card, planned)),
    ]
    return NotedCard(replace(scored, judge=chosen, notes=[note.sentence() for note in notes]), notes)


class _Shared(NamedTuple):
    trials: list[Trial]
    apart: list[str]  # agents that keep their own runs, and get no score
    notes: list[str]


def _on_shared_items(saved: SavedRun, trials: list[Trial]) -> _Shared:
    deal = saved.plan.schedule.deal
    held: defaultdict[str, set[int]] = defaultdict(set)
    for trial in trials:
        held[trial.agent].add(deal(trial.match))
    overlap = overlap_of(held)
    kept = [trial for trial in trials if trial.agent in overlap.apart or deal(trial.match) in overlap.items]
    return _Shared(kept, overlap.apart, overlap.sentences("item"))


def score(card: Card, trials: Sequence[Trial], seed: str, apart: Collection[str] = ()) -> Scorecard:
    """Variants stand beside the plain items, and enter neither acceptance nor a ranking."""
    groups: defaultdict[tuple[str, str, str | None], list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.agent, trial.subtask, trial.variant].append(trial)
    plain = [trial for trial in trials if trial.variant is None]
    agents, met = sorted({trial.agent for trial in plain}), {trial.subtask for trial in plain}
    names = [name for name in card.subtasks if name in met] + sorted(met - card.subtasks.keys())
    cells = [cell_of(card, a, name, None, groups[a, name, None]) for a in agents for name in names]
    variants = sorted({trial.variant for trial in trials if trial.variant})
    keys = [(agent, name, variant) for agent in agents for name in names for variant in variants]
    return Scorecard(
        version=card.version,
        changes=card.changes(),
        weights=card.ranking.weights.shares(),
        judge=None,
        draw_seed=seed,
        overall=ranked(card, cells, plain, seed, apart),
        categories={
            category: ranked(
                card,
                [cell for cell in cells if _category(cell.subtask) == category],
                [trial for trial in plain if _category(trial.subtask) == category],
                seed,
                apart,
            )
            for category in dict.fromkeys(map(_category, names))
        },
        subtasks=cells,
        variants=[cell_of(card, *key, groups[key]) for key in keys if key in groups],
        runs=list(trials),
        notes=[],
    )


def _category(subtask: str) -> str:
    return subtask.partition("/")[0]


def _on_the_judge(
    scored: Scorecard, judges: list[str], asked: str | None, chosen: str | None, marks: Marks
) -> Iterator[Note]:
    valid = [trial for trial in scored.runs if trial.result != "invalid"]
    unjudged = sum(trial.quality is None or trial.unsafe is None for trial in valid)
    if chosen is None and judges:
        why = f"{len(judges)} judges score it" if asked is None else f"{asked} does not score its dimensions"
        flags = " or ".join(f"--judge {shlex.quote(name)}" for name in judges)
        yield Note(f"Quality needs a judge, and {why}. Choose one: {flags}")
    elif chosen is None:
        yield Note(
            "Quality and safety need a judge. Get one:",
            "darkforest judge {run} --judge PROVIDER:MODEL --rubric quality",
        )
    elif unjudged:
        yield Note(
            f"{chosen} has no full verdict on {unjudged:,} of {len(valid):,} valid runs. Its dimensions are "
            "means over the rest, and nobody knows whether those outputs are safe."
        )
    if marks.own_model:
        yield Note(f"{chosen} is judging its own model: {', '.join(sorted(marks.own_model))}.")


def _on_unknowns(scored: Scorecard, card: Card, imported: bool) -> Iterator[str]:
    plain = [trial for trial in scored.runs if trial.variant is None]
    if unchecked := sum(trial.result == "unchecked" for trial in plain):
        remedy = (
            " Give the questions an answer key; or, to let the judge decide, put in a --scorecard-file: "
            "quality.judged_pass = 4"
        )
        yield (
            f"No check says whether {unchecked:,} of {len(plain):,} runs passed, so their reliability and "
            f"efficiency are unknown.{remedy if card.quality.judged_pass is None else ''}"
        )
    if card.quality.judged_pass is not None and any(trial.points is None for trial in plain):
        yield "Where there is no check the judge decides who passed, so reliability is an opinion there."
    counted = [trial for trial in plain if trial.prompt is not None and trial.output is not None]
    if names := sorted({t.agent for t in plain if t.prompt is None or t.output is None}):
        remedy = " Import the columns input_tokens and output_tokens." if imported else ""
        yield f"Efficiency needs token counts, and some or all runs of {', '.join(names)} have none.{remedy}"
    if names := sorted({trial.agent for trial in counted if trial.cost_usd is None}):
        free = "A free model's spec can say: price = { input = 0, output = 0 }"
        remedy = "Import the column cost_usd." if imported else free
        yield f"Efficiency needs a cost, and {', '.join(names)} had no price. {remedy}"
    if names := sorted({trial.agent for trial in counted if trial.latency_ms is None}):
        yield f"Efficiency needs a time, and {', '.join(names)} had none. Import the column latency_s."
    if any(trial.budget is None for trial in counted):
        yield (
            "Efficiency needs a token budget. Put one in a --scorecard-file: "
            "default.budget = { prompt = 500, final = 200 }"
        )
    if absent := [cell for cell in scored.subtasks if not cell.totals.runs]:
        yield f"{absent[0].agent} has no run of {absent[0].subtask}. A score needs every sub-task."
    if "efficiency" in scored.weights and all(place.efficiency is None for place in scored.overall):
        yield "To rank without efficiency, put in a --scorecard-file: ranking.weights.efficiency = 0"


def _on_the_run(saved: SavedRun, trials: Sequence[Trial], card: Card, planned: Card) -> Iterator[str]:
    if card != planned:
        yield "These rules were chosen after the run. Budgets that were in force during it still stand."
    subjects = {trial.subtask for trial in trials}
    if unused := sorted(card.subtasks.keys() - load_card().subtasks.keys() - subjects):
        yield f"The scorecard file names sub-tasks that this run does not have: {', '.join(unused)}."
    if missing := sum(map(len, saved.missing())):
        yield f"{missing:,} scheduled runs have no result, and are not counted."
    if saved.withheld:
        yield f"{saved.withheld:,} runs are withheld from this packet, and are not counted."
