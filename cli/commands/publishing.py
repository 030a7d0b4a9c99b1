"""The commands that send a record out and take a reader's work back: export and append."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..output import AsJson, Commands, Run, Workers, count, program, say, say_json, shell
from ..review import Accept, Include, Pattern, Withhold, findings_shown, review_keywords


def export(
    runs: Annotated[
        list[Path], Argument(help="A run folder; or several, or a sweep's, for one packet of all.")
    ],
    out: Annotated[Path, Option(metavar="PACKET", help="The new file: a zip archive.")],
    include: Include = None,
    withhold: Withhold = None,
    accept: Accept = None,
    pattern: Pattern = None,
    sign: Annotated[Path | None, Option(metavar="KEY", help="Sign with this Ed25519 SSH key.")] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Review a finished run for private text, and write a packet to publish."""
    from ...functions.publishing import export
    from ...packets.collection_exporting import ExportedCollection
    from ..progress import progress_bar
    from ..tables import print_warnings

    asked = review_keywords(include, withhold, accept, pattern)
    with findings_shown(as_json), progress_bar("Verifying") as on_progress:
        made = export(runs, out, **asked, sign=sign, workers=workers, on_progress=on_progress)
    if as_json:
        say_json(asdict(made))
    else:
        say(f"Wrote {out}: {count(made.matches, 'match', 'matches')}, {count(made.bytes, 'byte')}.")
        for each in made.runs if isinstance(made, ExportedCollection) else ():
            say(f"  {each.name}: {count(each.matches, 'match', 'matches')}, from {each.source}")
        say(*("  withheld: {what} ({count:,}): {why}".format_map(each) for each in made.withholdings))
        if made.withheld:
            say(
                "Withheld matches can no longer be re-executed. Results over them are attested, not recomputed."
            )
        if made.accepted:
            say(f"Accepted findings: {', '.join(made.accepted)}")
        if made.signed_by:
            say(f"Signed with {made.signed_by}")
        say(f"root        {made.root}", f"packet_root {made.packet_root}")
        say(f"Publish the packet_root apart from the packet. To check it: {program()} verify {shell(out)}")
    print_warnings(made.warnings)


def append(
    run: Run,
    folder: Annotated[Path, Argument(help="The PACKET.reader folder that a reader sent back.")],
    as_json: AsJson = False,
) -> None:
    """Add a reader's judgments, notes, challenges and verification reports to the run. No result changes."""
    from ...verification import appending

    added = appending.append(run, folder)
    if as_json:
        say_json(asdict(added))
        return
    parts = [
        count(len(added.judges), "judge") + (f" ({', '.join(added.judges)})" if added.judges else ""),
        count(added.notes, "note"),
        count(added.challenges, "challenge or answer", "challenges or answers"),
        count(added.verifications, "verification report"),
    ]
    say(
        f"Appended to {run}: {', '.join(parts)}."
        + (f" It had {added.already:,} already." if added.already else "")
    )


COMMANDS: Commands = {
    export: [
        "export runs/first --out first.zip",
        "export runs/first --out first.zip --include replies --withhold match:3 --sign KEY",
        "export runs/forest runs/poker --out both.zip",
    ],
    append: ["append runs/first first.zip.reader"],
}
