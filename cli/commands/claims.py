"""The `claims` command."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..output import AsJson, Commands, say, say_json, shell, warn

_USUAL_LIMIT = 20


def claims(
    path: Annotated[Path, Argument(help="A run, a packet or a replay file.")],
    count: Annotated[
        str,
        Option(
            metavar="NAME",
            help="For a speaker: stated, stated_false, first_false, or own_false_ANSWER. For a listener: "
            "ANSWER_false or ANSWER_true. ANSWER is heard, believable, believed or doubted.",
        ),
    ] = "stated_false",
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's count.")] = None,
    role: Annotated[str | None, Option(metavar="NAME", help="Only where that agent had this role.")] = None,
    kind: Annotated[str | None, Option(metavar="NAME", help="Only claims of this kind.")] = None,
    match: Annotated[int | None, Option(help="Only this match.")] = None,
    limit: Annotated[
        int | None,
        Option(min=0, help=f"List at most this many.  [default: {_USUAL_LIMIT}, and all with --json]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the checked claims behind a count in the report, each with its match and event."""
    from ...records.saved import SavedRun
    from ...replays.packet import is_packet
    from ...reports.claims import listing
    from ...reports.claims.counts import COUNTS

    found = listing.claims(path, count, agent=agent, role=role, kind=kind, match=match)
    rows = list(islice(found, _USUAL_LIMIT if limit is None and not as_json else limit))
    total = len(rows) + sum(1 for _ in found)
    if as_json:
        say_json({"count": count, "total": total, "claims": [asdict(row) for row in rows]})
    else:
        say(f"{agent or 'Any agent'}, {COUNTS[count]}: {total:,}")
        say(*(f"{row.place():<10} {row.words()}" for row in rows))
        if total > len(rows):
            say(f"... and {total - len(rows):,} more. --limit {total} lists all.")
        if rows:
            first = rows[0]
            say(
                "",
                f"{first.place()} is event {first.event} of: darkforest show {shell(path)} --match {first.match}",
            )
    if is_packet(path) and (notice := SavedRun(path, with_reader=False).withheld_notice()):
        warn(notice)


COMMANDS: Commands = {
    claims: ["claims runs/demo", "claims runs/demo --agent credulous --count believed_false"]
}
