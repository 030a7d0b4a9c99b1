"""How a command that plays ends: with the run's results, or with why it stopped and how to go on.

What only some endings need is imported then, so that a short run does not wait for it.
"""

from dataclasses import asdict

import typer

from ..tournaments.play.running import RunResult
from ..tournaments.sweeps.running import SweepResult
from ..workers.stopping import how_to_continue
from .output import STOPPED_EARLY, count, program, say, say_json, shell, warn


def finish(result: RunResult, as_json: bool) -> None:
    if as_json:
        say_json(asdict(result))
    elif result.stopped is None:
        _print_results(result)
    for each in result.runs if isinstance(result, SweepResult) else [result]:
        if each.judging:
            from .tables import print_warnings

            print_warnings(each.judging.warnings)
    exit_if_stopped(result)


def _print_results(result: RunResult) -> None:
    from .document import print_brief_report
    from .sweeps import print_sweep_report
    from .tables import print_warnings

    if result.judging:
        from .judging import print_judging

        print_judging(result.judging)
    warnings = (
        print_sweep_report(result) if isinstance(result, SweepResult) else print_brief_report(result.out)
    )
    say("", f"Saved {count(result.matches, 'match', 'matches')} in {result.out}.")
    say(f"root        {result.root}", f"replay_root {result.replay_root}")
    print_warnings(warnings)


def exit_if_stopped(result: RunResult) -> None:
    if result.stopped is not None:
        from ..tournaments.play.closing import can_close

        warn(f"Stopped early: {result.stopped.rstrip('.')}.")
        saved = f"{result.matches:,} of {result.scheduled:,} matches are saved"
        warn(f"{saved}. {how_to_continue(result.stop_kind)}")
        if result.root is None and can_close(result.out):
            warn(f"To end it at its last whole deal instead: {program()} close {shell(result.out)}")
        raise typer.Exit(STOPPED_EARLY)
