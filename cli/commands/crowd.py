"""The `crowd` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..output import AsJson, Commands, count, program, say, say_json, shell


def crowd(
    runs: Annotated[list[Path], Argument(help="Run folders or packets that hold answers to prompts.")],
    out: Annotated[Path, Option(help="The file to write. It holds the prompts and the answers.")],
    of_judge: Annotated[
        str | None, Option(help="Write the crowd that this judge of the run used, not the run's answers.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Gather many models' answers, for the novelty judge to score against."""
    from ...tournaments.judging import crowds
    from ..tables import print_warnings

    made = crowds.crowd(runs, out, of_judge=of_judge)
    if as_json:
        say_json(asdict(made))
    else:
        say(
            f"Wrote {out}: {count(made.answers, 'answer')} of {count(len(made.models), 'model')} "
            f"to {count(made.prompts, 'prompt')}.",
            f"digest {made.digest}",
            f"Next: {program()} judge RUN --judge novelty --crowd {shell(out)}",
        )
    print_warnings(made.warnings)


COMMANDS: Commands = {crowd: ["crowd runs/llmfao runs/mine --out crowd.json"]}
