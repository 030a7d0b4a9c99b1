"""The commands that begin a run: init and run."""

import logging
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..output import (
    CHECK_FAILED,
    AsJson,
    Commands,
    MaxReplyBytes,
    Scheduler,
    TimeoutS,
    Workers,
    program,
    say,
    say_json,
    shell,
    warn,
)
from ..request_options import with_model_flags

if TYPE_CHECKING:
    from ...tournaments import RunResult, Spec
    from ...tournaments.sweeps.expanding import Sweep


def init(
    file: Annotated[Path, Argument(help="Where to write it.")] = Path("tournament.toml"),
    as_json: AsJson = False,
) -> None:
    """Write a commented starter spec."""
    from ...functions import starting

    written = starting.init(file)
    if as_json:
        say_json(asdict(written))
    else:
        say(f"Wrote {file}. Edit it, then:", f"  {program()} run {shell(file)} --out runs/first")


def _spec_flag(help: str) -> Any:
    return Option(help=help, rich_help_panel="Instead of a spec")


@with_model_flags
def run(
    spec: Annotated[Path | None, Argument(help="A TOML spec; `init` writes one.")] = None,
    out: Annotated[Path | None, Option(help="The run's folder. The same command resumes it.")] = None,
    extend: Annotated[
        bool, Option("--extend", help="Add the spec's new agents or deals to the finished run in --out.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate calls and cost; call nobody.")] = False,
    trial: Annotated[
        bool, Option("--trial", help="Make a few real calls; find problems and the cost.")
    ] = False,
    game: Annotated[str | None, _spec_flag("`rules` lists the games.")] = None,
    agent: Annotated[list[str] | None, _spec_flag("[NAME=]BOT or [NAME=]PROVIDER:MODEL. Repeat it.")] = None,
    deals: Annotated[int | None, _spec_flag("Each is played in every seat rotation.")] = None,
    seed: Annotated[str | None, _spec_flag("Without one, a secret random seed.")] = None,
    seats: Annotated[int | None, _spec_flag("Seats at the table.")] = None,
    option: Annotated[list[str] | None, _spec_flag("A game option as NAME=VALUE. Repeat it.")] = None,
    column: Annotated[list[str] | None, _spec_flag("In an exam's file: ROLE=HEADING. Repeat it.")] = None,
    timeout_s: TimeoutS = None,
    max_reply_bytes: MaxReplyBytes = None,
    concurrency: Annotated[int | None, Option(help="Calls in flight. Overrides the spec.")] = None,
    max_cost_usd: Annotated[float | None, Option(help="The run's budget. Overrides the spec.")] = None,
    sign: Annotated[
        Path | None, Option(metavar="KEY", help="A private SSH key, to sign the plan before play.")
    ] = None,
    as_json: AsJson = False,
    *,
    models: dict[str, Any],
) -> None:
    """Play a tournament or an exam, or resume or extend one."""
    from ...engine import InputError
    from ...records.spec import with_limits
    from ...tournaments.sweeps.expanding import Sweep, spec_or_sweep
    from ..finishing import finish
    from ..flags import agents_from, columns_from, given, number_or_text, options_from

    if dry_run and trial:
        raise InputError(
            "give --dry-run or --trial, not both. A dry run calls nobody, and a trial makes real calls."
        )
    if extend and out is None:
        raise InputError("--extend needs --out, the folder of the run that is to be extended.")
    flags = given(game=game, deals=deals, seed=number_or_text(seed) if seed else seed)
    options = options_from(option or [], seats, game) | columns_from(column or [])
    if spec is not None and (flags or options or models or agent):
        raise InputError(
            f"give {spec} or flags, not both. Only --concurrency, --max-cost-usd, --timeout-s and "
            "--max-reply-bytes can override a spec."
        )
    if spec is None and (game is None or not agent or (deals is None and _needs_deals(game))):
        raise InputError("give a spec file (`darkforest init` writes one), or --game, --agent and --deals.")
    source = spec or flags | {
        "options": options,
        "agents": agents_from(agent or [], models),
    }
    limits = given(concurrency=concurrency, max_cost_usd=max_cost_usd)
    limits |= given(timeout_s=timeout_s, max_reply_bytes=max_reply_bytes)
    loaded = spec_or_sweep(source, out)
    loaded = loaded.with_limits(limits) if isinstance(loaded, Sweep) else with_limits(loaded, limits)
    with _questions_described():
        if dry_run:
            _estimate(loaded, out, extend, as_json)
        elif trial:
            _try(loaded, out if extend else None, scheduler, as_json)
        elif out is None:
            raise InputError("--out is required: the folder to save the run in, such as runs/first.")
        else:
            finish(_play(loaded, out, workers, sign, scheduler, extend), as_json)


@contextmanager
def _questions_described() -> Generator[None]:
    """What was understood of an exam's files goes to standard error, like the warnings."""
    log = logging.getLogger("darkforest.questions")
    level = log.level
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.setLevel(level)


def _needs_deals(game: str) -> bool:
    from ...games import find_game
    from ...games.kinds import kind_of_game

    return not kind_of_game(find_game(game)).has_questions


def _estimate(spec: "Spec | Sweep", out: Path | None, extend: bool, as_json: bool) -> None:
    from ...functions.playing import estimate
    from ...tournaments.sweeps.forecasting import SweepEstimate
    from ..costs import print_estimate
    from ..sweeps import print_parts

    made = estimate(spec, out, extend=extend)
    if isinstance(made, SweepEstimate) and not as_json:
        print_parts(made)
    print_estimate(made, as_json)


def _try(spec: "Spec | Sweep", extending: Path | None, scheduler: str | None, as_json: bool) -> None:
    from ...functions.playing import trial
    from ..costs import print_trial
    from ..progress import progress_bar

    if scheduler is not None:
        warn("A trial calls the models from this machine, and does not use the cluster.")
    with progress_bar("Trying") as on_progress:
        result = trial(spec, extending=extending, on_progress=on_progress)
    print_trial(result, as_json)
    if result.problems:
        raise typer.Exit(CHECK_FAILED)


def _play(
    spec: "Spec | Sweep",
    out: Path,
    workers: int | None,
    sign: Path | None,
    scheduler: str | None,
    extend: bool,
) -> "RunResult":
    from ...functions.playing import run
    from ..progress import on_cluster, progress_bar

    with on_cluster(scheduler), progress_bar("Playing") as on_progress:
        return run(
            spec, out, workers=workers, sign=sign, scheduler=scheduler, extend=extend, on_progress=on_progress
        )


COMMANDS: Commands = {
    init: ["init tournament.toml"],
    run: [
        "run tournament.toml --out runs/first",
        "run tournament.toml --trial",
        "run larger.toml --out runs/first --extend",
        "run --game dark-forest --agent hunter --agent ollama:llama3.2 --deals 5 --out runs/llama",
        "run --game exam --option tasks=questions.csv --agent ollama:llama3.2 --out runs/exam",
        "run --game peer-review --agent ollama:llama3.2 --agent ollama:qwen2.5 --out runs/peers",
    ],
}
