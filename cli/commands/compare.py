"""The `compare` command."""

import shlex
from dataclasses import asdict
from typing import Annotated

from typer import Option

from ..output import AsJson, Commands, RunOrPacket, say_json, shell

_CASES = 5


def compare(
    run: RunOrPacket,
    judge: Annotated[
        list[str] | None, Option(metavar="NAME", help="A judge to include; repeat it.  [default: all]")
    ] = None,
    pair: Annotated[
        tuple[str, str] | None,
        Option(metavar="AGENT AGENT", help="Only these two agents, with the cases that divide the judges."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help=f"With --pair: the cases to show.  [default: {_CASES}]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judges side by side: what survives a change of judge, and why the rest does not."""
    from ...engine import InputError
    from ...records.saved import SavedRun
    from ...reports import compare
    from ...reports.agreement.between import between
    from ..comparison import print_between, print_comparison
    from ..tables import print_warnings

    if limit is not None and (pair is None or as_json):
        raise InputError("--limit shortens the text of --pair. Give --pair, and leave out --json.")
    SavedRun(run).check_not_all_withheld()
    found = compare(run, judge)
    if pair:
        found = between(found, *pair)
    if as_json:
        say_json(asdict(found))
    elif pair:
        print_between(found, pair, limit or _CASES, shell(run))
    else:
        chosen = "".join(f" --judge {shlex.quote(name)}" for name in judge or ())
        print_comparison(found, shell(run) + chosen)
    print_warnings(found.warnings)


COMMANDS: Commands = {
    compare: [
        "compare runs/demo",
        "compare runs/demo --pair hermit trader",
        "compare runs/llmbar --judge GPT-4/Vanilla --judge Falcon/CoT",
    ]
}
