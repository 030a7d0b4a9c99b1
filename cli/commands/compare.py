"""The `compare` command."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from ..output import AsJson, Commands, RunOrPacket, say_json


def compare(
    run: RunOrPacket,
    judge: Annotated[
        list[str] | None, Option(metavar="NAME", help="A judge to include; repeat it.  [default: all]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judges side by side: what survives a change of judge, and why the rest does not."""
    from ...records.saved import SavedRun
    from ...reports import compare
    from ..comparison import print_comparison
    from ..tables import print_warning

    SavedRun(run).check_not_all_withheld()
    found = compare(run, judge)
    if as_json:
        say_json(asdict(found))
    else:
        print_comparison(found)
    for warning in found.warnings:
        print_warning(warning)


COMMANDS: Commands = {
    compare: ["compare runs/demo", "compare runs/llmbar --judge GPT-4/Vanilla --judge Falcon/CoT"]
}
