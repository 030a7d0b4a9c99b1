"""The paired difference between two agents, within one run or across runs that hold the same deals."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from ...engine import InputError
from ...engine.errors import suggest
from ...engine.wording import count, some
from ...games.registry import installed_game
from ...records.collections import all_runs, option_text
from ...records.origins import Rerun
from ...records.saved import SavedRun
from ...records.stopping.measures import Measure, measure_of
from ..losses import is_run_provisional
from ..method import CURRENT
from ..questions import content_of
from ..ratings.difference import Inference, infer_at_any_size, infer_difference
from ..ratings.intervals import MIN_CLUSTERS
from ..ratings.paired import LEVEL
from .benchmark_names import source_of
from .pairing import Pair, Pairing, Range, pair_up
from .play import check_distinct, defaults_of, identity, is_import

Place = str | os.PathLike[str]

_LIMITS: dict[Measure, float] = {"accuracy": 1, "placing": 100, "score": math.inf}
_MEANINGS: dict[Measure, str] = {
    "accuracy": "Accuracy is the share of answers that passed every check. Variants are left out, and the "
    "repeats of a question are averaged.",
    "placing": "Placing is the share of its rivals that a seat outscored, in points from 0 to 100. A tie counts "
    "half.",
    "score": "The score is the game's own, as a mean for each seat that the agent held.",
}
# With fewer clusters that differ, Student's interval covers less often than it claims.
_FEW_DIFFERING = 10


@dataclass(frozen=True)
class Side:
    name: str
    runs: list[int]  # that its results come from, counted from 1 in the order given
    mean: float  # of the measure, over the clusters that both played


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float | None
    high: float | None
    p: float | None


@dataclass(frozen=True)
class Versus:
    a: Side
    b: Side
    measure: Measure
    difference: float  # a's mean less b's
    low: float | None  # None with too few clusters, or if they never vary
    high: float | None
    p: float | None  # two-sided; None with too few clusters
    clusters: int  # that both played
    unit: str  # what a cluster is: "deal" or "question"
    differing: int  # clusters in which the two did not do alike
    apart: bool  # whether the data settle which of the two is better
    provisional: bool  # Timeouts or outages were many, so nothing is settled.
    sequential: bool  # A run could stop early, and the interval and p-value allow for that.
    score: Difference  # the same comparison of raw mean scores
    notes: list[str]
    warnings: list[str]

    def data(self) -> dict[str, Any]:
        """What `report --versus --json` prints under `versus`."""
        return asdict(self)


class _Source(NamedTuple):
    number: int
    run: SavedRun
    of_a: bool  # whether it gives the first agent's results
    of_b: bool


def versus(runs: Place | Iterable[Place], a: str, b: str) -> Versus:
    """`a` less `b`, on the whole deals or the questions that both played.

    If any runs hold both agents, those alone are used. Otherwise each agent's results come from the runs that
    hold it. One name given twice sets the first run that holds it against the second.
    """
    saved = list(map(SavedRun, all_runs(runs)))
    if not saved:
        raise InputError("There is no run to compare agents in. Give the --out folder of a run.")
    sources = _sources(saved, a, b)
    _check_comparable([source.run for source in sources])
    stopped = [each.run for each in sources if each.run.plan.spec.stopping]
    measure = measure_of(stopped[0].plan.spec) if stopped else _measure(sources[0].run)
    unit, score_range = sources[0].run.kind.unit, _score_range(stopped)
    pairing = pair_up(a, b, [(each.run, each.of_a, each.of_b) for each in sources], measure, score_range)
    pairs = pairing.pairs
    if not pairs:
        raise InputError(_nothing_shared(a, b, sources, pairing))
    first = Side(a, [each.number for each in sources if each.of_a], _mean([pair.a for pair in pairs]))
    second = Side(b, [each.number for each in sources if each.of_b], _mean([pair.b for pair in pairs]))
    limit = score_range[1] - score_range[0] if score_range else _LIMITS[measure]
    found = _difference([pair.a - pair.b for pair in pairs], limit, stopped)
    differing = sum(pair.a != pair.b for pair in pairs)
    provisional = any(is_run_provisional(each.run, CURRENT) for each in sources)
    names = labels(first, second)
    return Versus(
        a=first,
        b=second,
        measure=measure,
        **asdict(found),
        clusters=len(pairs),
        unit=unit,
        differing=differing,
        apart=found.p is not None and found.p <= LEVEL and not provisional,
        provisional=provisional,
        sequential=bool(stopped),
        score=found if measure == "score" and _is_raw(pairs) else _of_scores(pairs, stopped),
        notes=[
            _MEANINGS[measure],
            *(_on_stopping(found, pairs, score_range) if stopped else _on_figures(found, differing, unit)),
            *_on_sources(sources, len(saved), pairing, names),
        ],
        warnings=list(_warnings(sources, pairing, (a, b), names, provisional)),
    )


def labels(a: Side, b: Side) -> tuple[str, str]:
    """What to call the two in a sentence."""
    if a.name != b.name:
        return a.name, b.name
    return f"{a.name} (run {a.runs[0]})", f"{b.name} (run {b.runs[0]})"


def _mean(values: Sequence[Fraction]) -> float:
    return float(sum(values) / len(values))


def _difference(differences: Sequence[Fraction], limit: float, stopped: Sequence[SavedRun]) -> Difference:
    values = [float(each) for each in differences]
    if not stopped:
        found = infer_difference(values, limit)
    elif math.isfinite(limit) and _have_one_order(stopped) and not any(run.withheld for run in stopped):
        found = infer_at_any_size(values, limit)
    else:
        found = Inference(None, None, None)
    return Difference(_mean(differences), *found)


def _of_scores(pairs: Sequence[Pair], stopped: Sequence[SavedRun]) -> Difference:
    return _difference([pair.score for pair in pairs], math.inf, stopped)


def _is_raw(pairs: Sequence[Pair]) -> bool:
    """Whether the measure is the score as the game gave it."""
    return all(pair.a - pair.b == pair.score for pair in pairs)


def _score_range(stopped: Sequence[SavedRun]) -> Range | None:
    """One that holds the range of every stopping rule."""
    rules = [run.plan.spec.stopping for run in stopped]
    ends = [end for rule in rules if rule for end in rule.score_range or ()]
    return (min(ends), max(ends)) if ends else None


def _have_one_order(stopped: Sequence[SavedRun]) -> bool:
    """The test is valid for the first so many questions of one order, and not for what two orders share."""
    orders = [map(content_of, run.plan.schedule.tasks) for run in stopped if run.kind.graded]
    return all(len(set(asked)) == 1 for asked in zip(*orders, strict=False))


def _sources(saved: Sequence[SavedRun], a: str, b: str) -> list[_Source]:
    fields = [{agent.name for agent in run.plan.spec.agents} for run in saved]
    for name in (a, b):
        if name not in (known := set[str]().union(*fields)):
            where = f"{saved[0].path} has no" if len(saved) == 1 else "none of these runs has an"
            raise InputError(f"--versus: {where} agent called {name[:100]!r}. {suggest(name, known)[:2000]}")
    held = [
        _Source(number, run, a in names, b in names)
        for number, (run, names) in enumerate(zip(saved, fields, strict=True), 1)
        if a in names or b in names
    ]
    if a != b:
        return [each for each in held if each.of_a and each.of_b] or held
    if len(held) != 2:
        raise InputError(
            f"--versus names {a!r} twice, which compares it across two runs, but it is in "
            f"{count(len(held), 'run')}. Give exactly two runs that hold it, or name two agents."
        )
    return [held[0]._replace(of_b=False), held[1]._replace(of_a=False)]


def _check_comparable(runs: Sequence[SavedRun]) -> None:
    first = runs[0]
    for run in runs:
        origin = run.plan.record.origin
        if not run.kind.ranked:
            raise InputError(
                f"--versus compares outcomes, and no rule scores the answers of {run.path}. "
                "Its report compares the reviewers' opinions."
            )
        if isinstance(origin, Rerun):
            raise InputError(
                f"--versus needs many deals, and {run.path} is a rerun of one. Give the original."
            )
        if origin and origin.kind == "readjudication" and _unplayed(run):
            raise InputError(
                f"--versus: some matches of {run.path} diverged, so the rest are no fair sample. "
                "Play the new rules afresh."
            )
        if difference := _other_rules(first, run):
            raise InputError(
                f"--versus: {first.path} and {run.path} were played under other rules ({difference}). "
                "Give only runs of one game version with the same options."
            )
        run.check_not_all_withheld()
    check_distinct(runs)


def _other_rules(first: SavedRun, second: SavedRun) -> str | None:
    ours, theirs = first.plan.spec, second.plan.spec
    if ours.game != theirs.game:
        return f"{ours.game} and {theirs.game}"
    if first.plan.record.rules_hash != second.plan.record.rules_hash:
        return f"two rulebooks of {ours.game}"
    one, other = ({**defaults_of(spec.game), **spec.options} for spec in (ours, theirs))
    return "; ".join(
        f"{name} is {option_text(one.get(name, 'the default'))} in one and "
        f"{option_text(other.get(name, 'the default'))} in the other"
        for name in sorted({*one, *other})
        if one.get(name) != other.get(name)
        # An import sets the limit to its longest answer, and so cuts none.
        and not (name == "answer_limit" and (is_import(first) or is_import(second)))
    )


def _measure(run: SavedRun) -> Measure:
    if run.kind.graded:
        return "accuracy"
    game = installed_game(run.plan.spec.game)
    return "score" if run.plan.spec.seats == 1 or (game and game.headline == "score") else "placing"


def _nothing_shared(a: str, b: str, sources: Sequence[_Source], pairing: Pairing) -> str:
    where, graded = some([str(each.run.path) for each in sources]), sources[0].run.kind.graded
    if not (pairing.only_a and pairing.only_b):
        lacking = b if pairing.only_a else a
        what = "checked answer" if graded else "scored match in a whole deal"
        remedy = "Finish the run" + (", or give the tasks an answer key." if graded else ".")
        return f"--versus: {lacking!r} has no {what} in {where}. {remedy}"
    if graded:
        remedy = "Ask both the same questions, with the same answer keys, and any sample with the same seed."
    elif sources[0].of_a and sources[0].of_b:
        remedy = "Play more deals, or a run of these two alone."
    else:
        remedy = "Give both specs the same seed, and play them afresh."
    return f"--versus: {a!r} and {b!r} share no {'question' if graded else 'whole deal'} in {where}. {remedy}"


def _on_figures(found: Difference, differing: int, unit: str) -> Iterator[str]:
    if found.p is None:
        yield f"There is no interval or p-value, because that takes at least {MIN_CLUSTERS} {unit}s."
    elif found.low is None:
        yield f"There is no interval: every {unit} gave the same difference, which does not make it certain."
    elif differing < _FEW_DIFFERING:
        yield f"The two differ on only {count(differing, unit)}, so the interval is rough, and may be too narrow."
    if found.p is not None and found.p > LEVEL and 0 in (found.low, found.high):
        yield "The interval is widened to reach zero, which the exact test does not rule out."


def _on_stopping(found: Difference, pairs: Sequence[Pair], score_range: Range | None) -> Iterator[str]:
    if found.p is None:
        yield (
            "There is no valid interval or p-value. After an early stop, that takes a run with no withheld match, "
            "and of two exams, the same seed."
        )
    else:
        yield "The interval and the p-value stay valid although play could stop early, which makes them cautious."
    if score_range and not _is_raw(pairs):
        yield f"A score outside {score_range[0]:,} to {score_range[1]:,} counts as the nearer end, as in [stopping]."


def _on_sources(
    sources: Sequence[_Source], given: int, pairing: Pairing, names: tuple[str, str]
) -> Iterator[str]:
    first = sources[0]
    unit = first.run.kind.unit
    if len(sources) > 1 and first.of_a and first.of_b:
        yield f"Both are in {len(sources)} runs, which are pooled. A {unit} that several hold counts once."
    if unused := sorted(set(range(1, given + 1)) - {each.number for each in sources}):
        yield f"Not used, for lack of one or both agents: {some([f'run {number}' for number in unused])}."
    for name, alone in zip(names, (pairing.only_a, pairing.only_b), strict=True):
        if alone:
            yield f"Left out: {count(alone, unit)} in which only {name} has a result."
    asked = [each.run.plan.spec.task_options or {} for each in sources]
    ways = [way for way in ("shots", "confidence") if len({each.get(way) or 0 for each in asked}) > 1]
    if len({source_of(each.run) for each in sources}) > 1 and first.run.kind.graded:
        ways.append("an import has its source's prompts")
    if ways:
        yield f"The runs put the questions differently ({', '.join(ways)}), and the difference includes that."
    if first.run.plan.spec.seats > 1 and installed_game(first.run.plan.spec.game) is None:
        yield "The game is not installed. With its plug-in, the measure may be the score."


def _warnings(
    sources: Sequence[_Source],
    pairing: Pairing,
    agents: tuple[str, str],
    names: tuple[str, str],
    provisional: bool,
) -> Iterator[str]:
    both, pairs = " and ".join(names), pairing.pairs
    of_all = f"of {count(len(pairs), sources[0].run.kind.unit)}"
    if provisional:
        yield (
            f"The difference between {both} is provisional, because timeouts or outages were many. "
            "It settles nothing, whatever its p-value."
        )
    elif missing := sum(_unplayed(each.run) for each in sources):
        yield (
            f"The difference between {both} lacks {count(missing, 'scheduled match', 'scheduled matches')}. "
            "Its interval and p-value hold only if the results had no part in when play stopped."
        )
    if any(each.run.plan.was_resized and not each.run.plan.spec.stopping for each in sources):
        yield (
            f"The difference between {both} is from a run that was extended or closed early. "
            "Its interval and p-value hold only if the results had no part in that."
        )
    if withheld := sum(each.run.withheld for each in sources):
        yield (
            f"The difference between {both} lacks {count(withheld, 'withheld match', 'withheld matches')}. "
            "Whoever withheld them had seen the results, so the rest may be no fair sample."
        )
    if others := sum(not pair.same_opponents for pair in pairs):
        yield (
            f"{both} met different opponents in {others:,} {of_all}, so the difference may be due to those. "
            "Give both the same opponents, set up alike."
        )
    if others := sum(not pair.same_seats for pair in pairs):
        yield f"{both} held different seats in {others:,} {of_all}, so the difference includes the luck of those."
    sides = [each.run for each in sources if each.of_a], [each.run for each in sources if each.of_b]
    for name, runs in zip(agents, sides, strict=True):
        if len({identity(agent) for run in runs for agent in run.plan.spec.agents if agent.name == name}) > 1:
            yield f"{name} is not the same agent in every run, but the difference counts it as one."


def _unplayed(run: SavedRun) -> int:
    return sum(map(len, run.missing()))
