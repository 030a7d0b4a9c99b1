"""`run`, `estimate` and `trial`. Each takes the spec of one run or of a sweep alike."""

import os
from functools import partial
from pathlib import Path

from ..engine import InputError
from ..records.progress import OnProgress, ignore
from ..records.spec import SpecSource
from ..tournaments.play import estimate as estimating
from ..tournaments.play import running
from ..tournaments.play import trial as trying
from ..tournaments.sweeps.expanding import Sweep, spec_or_sweep
from ..tournaments.sweeps.forecasting import SweepEstimate, SweepTrial, estimate_sweep, try_sweep
from ..tournaments.sweeps.running import SweepResult, run_sweep


def run(
    spec: SpecSource | Sweep,
    out: str | os.PathLike[str],
    *,
    workers: int | None = 1,
    sign: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    extend: bool = False,
    on_progress: OnProgress = ignore,
) -> running.RunResult | SweepResult:
    """Play every match of `spec` that the folder `out` does not hold yet, then run the spec's judges.

    `workers` processes share a tournament of bots; None means every core. Bad input raises InputError before
    play. A budget, an outage or Ctrl-C is told by `stopped`, and the same call continues the run.
    `sign` is a private SSH key that signs the plan before play. `scheduler` is the address of a Dask cluster,
    whose workers then play and judge in the place of local ones. With `extend`, the spec may add agents or deals
    to the closed run in `out`, and only what is new is played.

    With a `[sweep]`, `out` gets a run for each combination of its values, and the result lists them in `runs`.
    """
    loaded = spec_or_sweep(spec, out := Path(out))
    play = partial(run_sweep, loaded) if isinstance(loaded, Sweep) else partial(running.run, loaded)
    return play(out, workers=workers, sign=sign, scheduler=scheduler, extend=extend, on_progress=on_progress)


def estimate(
    spec: SpecSource | Sweep, out: str | os.PathLike[str] | None = None, *, extend: bool = False
) -> estimating.Estimate | SweepEstimate:
    """The calls and the cost of a run and its judges. The length of replies is a guess, which `trial` measures.

    If the folder `out` holds a run, only what is left of it is counted, by the tokens that it has used so far.
    A spec that would not continue that run, or with `extend` extend it, raises InputError. A sweep's figures are
    sums over its `runs`.
    """
    loaded = spec_or_sweep(spec, folder := None if out is None else Path(out))
    if isinstance(loaded, Sweep):
        return estimate_sweep(loaded, folder, extend=extend)
    return estimating.estimate(loaded, folder, extend=extend)


def trial(
    spec: SpecSource | Sweep,
    *,
    extending: str | os.PathLike[str] | None = None,
    on_progress: OnProgress = ignore,
) -> trying.Trial | SweepTrial:
    """Ask each model and judge of `spec` a few times, and price the whole run from the tokens that they used.

    The calls are real, and the spec's budget holds for them. Whatever goes wrong with a model or a judge is
    listed in `problems`, and the others are still tried. A spec that cannot be run raises InputError.
    Of a sweep, the one combination in `tried` is tried, and the figures are scaled to the whole.
    With `extending`, a run's folder, only the agents that `spec` adds to that run are tried and priced.
    """
    loaded = spec_or_sweep(spec, None if extending is None else Path(extending))
    if not isinstance(loaded, Sweep):
        return trying.trial(loaded, extending=extending, on_progress=on_progress)
    if extending is not None:
        raise InputError(
            "a trial of a sweep tries every model in it. Leave out --extend, or try the newcomers in a spec of their own."
        )
    return try_sweep(loaded, on_progress=on_progress)
