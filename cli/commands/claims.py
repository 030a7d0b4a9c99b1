"""The `claims` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..output import MATCH, AsJson, Commands, program, say, say_json, shell, warn

_USUAL_LIMIT = 20


def claims(
    path: Annotated[Path, Argument(help="A run, a packet or a replay file.")],
    sort: Annotated[
        str | None,
        Option(
            metavar="believed|doubted",
            help="Each claim once, and first those that the most listeners believed, or doubted.",
        ),
    ] = None,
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
    match: Annotated[str | None, Option(metavar=MATCH, help="Only this match.")] = None,
    limit: Annotated[
        int | None,
        Option(min=0, help=f"List at most this many.  [default: {_USUAL_LIMIT}, and all with --json]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the most believed lies, or list the claims behind a count in the report."""
    from ...records.saved import SavedRun
    from ...replays.packet import is_packet
    from ...reports.claims.counts import count_title
    from ...reports.claims.listing import Listing

    found = Listing(path, count, {"agent": agent, "role": role, "kind": kind}, match, sort)
    rows = list(found.rows(_USUAL_LIMIT if limit is None and not as_json else limit))
    if as_json:
        listed = {"total": found.total, "claims": [asdict(row) for row in rows]}
        say_json({"count": count, "sort": sort, "references": found.references} | listed)
    else:
        say(f"{count_title(count, agent)}: {found.units:,}")
        if sort and rows:
            once = f" Each is listed once, which leaves {found.total:,}." if found.total < found.units else ""
            say(f"The most {sort} come first.{once}")
        if 0 < found.of_references < found.total:
            say(
                f"The last {found.of_references:,} are those of the reference: {', '.join(found.references)}."
            )
        say(*(f"{row.place():<10} {row.words()}" for row in rows))
        if found.total > len(rows):
            say(f"... and {found.total - len(rows):,} more. --limit {found.total} lists all.")
        if rows:
            first = rows[0].place()
            show = f"{program()} show {shell(path)} --match {first}"
            say("", f"To read the first: {show}", f"To send it as a page: {show} --html {first}.html")
        if found.total > 1 and not sort:
            say("To put the most believed first, add --sort believed.")
    if is_packet(path) and (notice := SavedRun(path, with_reader=False).withheld_notice()):
        warn(notice)


COMMANDS: Commands = {
    claims: ["claims runs/demo --sort believed", "claims runs/demo --agent credulous --count believed_false"]
}
