"""The commands that make a new run from an old one: readjudicate and rerun."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..output import MATCH, AsJson, Commands, MaxReplyBytes, Run, TimeoutS, program, say, say_json, shell

if TYPE_CHECKING:
    from ...tournaments.play.rerunning import Divergence

Out = Annotated[Path, Option(help="The new run's folder.")]
Rules = Annotated[str | None, Option(help="Another version of the game, as GAME@N.")]
Options = Annotated[list[str] | None, Option(help="Another game option, as NAME=VALUE. Repeat it.")]

_LISTED = 30


def _some(lines: list[str]) -> None:
    say(
        *lines[:_LISTED],
        *([f"  ... and {len(lines) - _LISTED:,} more; --json lists all"] if lines[_LISTED:] else []),
    )


def readjudicate(
    run: Run,
    out: Out,
    rules: Rules = None,
    option: Options = None,
    run_tests: Annotated[
        bool,
        Option("--run-tests", help="Test programs, and compare formulas, that are now read differently."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run the saved orders under other rules. Nobody is called."""
    from ...records.saved import SavedRun
    from ...tournaments import readjudicate
    from ..flags import options_from
    from ..progress import progress_bar

    with progress_bar("Readjudicating") as on_progress:
        found = readjudicate(
            run,
            out,
            rules=rules,
            options=options_from(option or []),
            run_tests=run_tests,
            on_progress=on_progress,
        )
    if as_json:
        say_json(asdict(found))
        return
    say(
        f"The orders given under {found.old_game}, readjudicated under {' '.join([found.game, *(option or [])])}."
    )
    if found.erratum:
        say(f"Erratum: {found.erratum}")
    if not found.same_rulebook:
        say("The agents read another rulebook than this one, and might have played otherwise.")
    same = found.matches - len(found.changed)
    say("", f"{len(found.changed):,} changed, {same:,} unchanged, {len(found.diverged):,} diverged.")
    lines: list[str] = []
    for change in found.changed:
        sides = zip(change.seats, change.old_scores, change.new_scores, strict=True)
        moved = [f"{name} {old} -> {new}" for name, old, new in sides if old != new]
        lines.append(
            f"  match {change.match}: "
            + ", ".join(moved + [f"{p} changed" for p in change.parts if p != "scores"])
        )
    _some(lines)
    _some([f"  match {each['match']}: {each['reason']}" for each in found.diverged])
    if (again_asked := found.needing_rerun) and SavedRun(run).plan.record.origin is None:
        first, flags = (
            again_asked[0],
            [f"--rules {found.game}", *(f"--option {each}" for each in option or [])],
        )
        again = f"--match {first['match']} --from-decision {first['decision']} {' '.join(flags)}"
        say(f"To play one on: {program()} rerun {shell(run)} {again} --out RUN3")
    say("", f"Saved in {out}. For the new standings: {program()} report {shell(out)}", f"root {found.root}")


def rerun(
    run: Run,
    match: Annotated[str, Option(metavar=MATCH, help="The match to play again.")],
    out: Out,
    from_decision: Annotated[int, Option(help="Answers before this decision are kept.")] = 1,
    times: Annotated[int, Option(help="How many times.")] = 1,
    seat: Annotated[
        list[str] | None,
        Option(help="SEAT=AGENT: an agent of the run or of --spec, a bot, or PROVIDER:MODEL."),
    ] = None,
    spec: Annotated[Path | None, Option(help="A spec to take agents from. Programs need one.")] = None,
    rules: Rules = None,
    option: Options = None,
    concurrency: Annotated[int | None, Option(help="Calls in flight.")] = None,
    max_cost_usd: Annotated[float | None, Option(help="This rerun's budget.")] = None,
    timeout_s: TimeoutS = None,
    max_reply_bytes: MaxReplyBytes = None,
    as_json: AsJson = False,
) -> None:
    """Ask agents to act again in one match, and see where play diverges."""
    from ...tournaments import rerun
    from ..finishing import exit_if_stopped
    from ..flags import given, options_from, seats_from
    from ..progress import progress_bar

    limits = given(concurrency=concurrency, max_cost_usd=max_cost_usd)
    limits |= given(timeout_s=timeout_s, max_reply_bytes=max_reply_bytes)
    with progress_bar("Rerunning") as on_progress:
        result = rerun(
            run,
            match,
            out,
            from_decision=from_decision,
            times=times,
            seats=seats_from(seat or []),
            spec=spec,
            rules=rules,
            options=options_from(option or []),
            limits=limits,
            on_progress=on_progress,
        )
    if as_json:
        say_json(asdict(result))
    elif result.rerun:
        _print_divergence(result.rerun)
    exit_if_stopped(result)


def _print_divergence(found: "Divergence") -> None:
    from ...reports.contents.rerun import divergence_blocks
    from ..document import print_blocks

    say(found.label, "")
    print_blocks(divergence_blocks(found, with_orders=True))


COMMANDS: Commands = {
    readjudicate: [
        "readjudicate runs/first --rules my-game@2 --out runs/corrected",
        "readjudicate runs/first --option tech_weight=3 --out runs/weighted",
    ],
    rerun: ["rerun runs/first --match 3 --from-decision 9 --times 10 --seat 1=hunter --out runs/again"],
}
