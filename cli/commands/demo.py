"""The `demo` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ..output import CHECK_FAILED, AsJson, Commands, program, say, say_json, shell, warn

if TYPE_CHECKING:
    from ...reports.agreement.results import Comparison


def demo(
    out: Annotated[
        Path | None, Option(help="The run's folder.  [default: runs/demo, or runs/demo-GAME]")
    ] = None,
    game: Annotated[
        str, Option(help="dark-forest; or first-contact or werewolf, where bots lie.")
    ] = "dark-forest",
    as_json: AsJson = False,
) -> None:
    """Bots play a game; judge twice, verify and report. No key, no network."""
    from ...functions import starting
    from ...games import find_game
    from ...reports import compare
    from ...verification.verifying import verify
    from ..disagreement import print_disagreement
    from ..document import print_brief_report
    from ..finishing import finish
    from ..progress import progress_bar

    with progress_bar("Playing") as on_progress:
        result = starting.demo(out, game=game, on_progress=on_progress)
    out = result.out
    if result.stopped is not None:
        finish(result, as_json)
    with progress_bar("Verifying") as on_progress:
        found = verify(out, on_progress=on_progress)
    if found.status != "verified":
        warn("\n".join([f"{out} is {found.status}:", *found.problems]))
        raise typer.Exit(CHECK_FAILED)
    if as_json:
        say_json(asdict(result))
        return
    say(
        f"Played, judged and verified {result.matches} matches ({result.decisions:,} decisions) in {out}.", ""
    )
    print_brief_report(out)
    say("")
    run = shell(out)
    steps = {f"view {run}": "step through the matches", f"compare {run}": "where the judges differ"}
    if find_game(game).checks_claims:
        steps |= _print_bluff(out, compare(out))
        steps |= {
            f"judge {run} --judge consistency": "a judge that hunts lies",
            f"play {game}": "take a seat",
        }
    else:
        print_disagreement(compare(out))
        steps |= {
            f"show {run} --match 0 --seat 1": "what seat 1 knew",
            f"judge {run} --judge placing": "a third opinion",
            "demo --game first-contact": "bots that bluff",
            "demo --game werewolf": "hidden roles",
        }
    steps |= {
        f"verify {run}": "re-execute every match",
        f"rules {game}": "the rulebook",
        "init": "a spec of your own",
    }
    width = max(map(len, steps))
    say("", "Try next:", *(f"  {program()} {step:<{width}}  # {what}" for step, what in steps.items()))


def _print_bluff(out: Path, comparison: "Comparison") -> dict[str, str]:
    """Returns the step that shows more of it."""
    from ...reports.claims.bluffs import disputed_bluff
    from ..disagreement import print_case
    from ..prose import prose

    bluff = disputed_bluff(out, comparison, "bluffer")
    if bluff is None:
        say("The judges differ on no seat whose false claim was believed.")
        return {}
    claim = bluff.claim
    say(f"A bluff, in match {claim.match}")
    prose(f"Event {claim.event}: {bluff.statement}", 2)
    prose(f"The referee: {claim.words()}", 2)
    say("", "Two judges disagree about it")
    print_case(bluff.case, list(bluff.case.judges))
    for judge in comparison.judges:
        prose(f"{judge.name} measures: {judge.measures}", 2)
    return {f"show {shell(out)} --match {claim.match}": "the match with the bluff"}


COMMANDS: Commands = {demo: ["demo --out runs/demo", "demo --game first-contact"]}
