"""The commands that only read a record: verify, show and receipt."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..output import (
    CHECK_FAILED,
    MATCH,
    AsJson,
    Commands,
    RunOrPacket,
    Scheduler,
    Workers,
    count,
    say,
    say_all,
    say_json,
    shell,
    warn,
)
from ..review import Accept, Include, Pattern, Withhold, findings_shown, review_keywords

if TYPE_CHECKING:
    from ...engine.ids import Moment
    from ...replays import Replay

Record = Annotated[Path, Argument(help="A run folder, a packet or a replay file.")]


def verify(
    path: Annotated[Path, Argument(help="The folder of a run or a sweep, a packet or a replay file.")],
    expect: Annotated[
        str | None, Option(metavar="ROOT", help="A root, replay_root or packet_root that you got elsewhere.")
    ] = None,
    signers: Annotated[
        Path | None,
        Option(metavar="FILE", help="Require a signature by a key in this allowed-signers or .pub file."),
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep the report in the folder beside a packet.")] = False,
    run_tests: Annotated[
        bool, Option("--run-tests", help="Also test submitted programs and compare formulas again.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Check every hash, re-execute every match and recompute a packet's tables, offline."""
    from ...engine import InputError
    from ...functions.reading import verify
    from ...packets.results import PacketVerification
    from ...records.collections import packed_names
    from ...replays.packet import is_packet
    from ..progress import on_cluster, progress_bar
    from ..verdict import print_packet, print_verification

    if save and path.exists() and not is_packet(path):
        raise InputError(f"--save is for a packet, and {path} is none. Redirect --json to keep this report.")
    if save and (names := packed_names(path)):
        raise InputError(
            f"a saved report is appended to one run, and {path} holds several. "
            f"Give --save with one of them, such as {shell(path / names[0])}, or redirect --json."
        )
    with on_cluster(scheduler), progress_bar("Verifying") as on_progress:
        found = verify(
            path,
            expect=expect,
            signers=signers,
            workers=workers,
            scheduler=scheduler,
            run_tests=run_tests,
            on_progress=on_progress,
        )
    if as_json:
        say_json(asdict(found))
    elif isinstance(found, PacketVerification):
        print_packet(found)
    else:
        print_verification(found)
    if save and isinstance(found, PacketVerification):
        from ...packets.checking import save_verification

        warn(f"Wrote {save_verification(path, found)}")
    if found.programs_run is not None and not as_json:
        formulas = (
            f", and {count(found.formulas_compared, 'formula')} compared" if found.formulas_compared else ""
        )
        say(f"{count(found.programs_run, 'submitted program')} tested{formulas} again.")
    if found.status in ("incomplete", "corrupt"):
        raise typer.Exit(CHECK_FAILED)


def show(
    path: Record,
    match: Annotated[
        str | None, Option(metavar=MATCH, help="One match, by its number or an id such as m3e26.")
    ] = None,
    event: Annotated[
        int | None, Option(min=0, help="With --match: mark this event, or open the page at it.")
    ] = None,
    seat: Annotated[int | None, Option(help="Only what this seat knew, decision by decision.")] = None,
    prompts: Annotated[bool, Option("--prompts", help="With --seat: each prompt, word for word.")] = False,
    save: Annotated[Path | None, Option(help="With --match: cut it out into this replay file.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="With --match: write a page that plays it.")
    ] = None,
    include: Include = None,
    withhold: Withhold = None,
    accept: Accept = None,
    pattern: Pattern = None,
    as_json: AsJson = False,
) -> None:
    """List matches, print one as text, or write a page that plays it."""
    from ...engine import InputError
    from ...engine.ids import moment_of
    from ...records.saved import SavedRun, reading, saved_matches
    from ...replays.packet import is_packet
    from ...reports import transcript
    from ...reports.browsing.imported import NO_TRIES, saved_tries
    from ...reports.browsing.set_aside import set_aside_notice

    if prompts and (seat is None or as_json):
        raise InputError("--prompts needs --seat, and prints text, not JSON.")
    if save is not None and match is None:
        raise InputError("--save needs --match: the match to cut out.")
    if event is not None and match is None:
        raise InputError("--event needs --match.")
    if event is not None and html is None and (seat is not None or save is not None or as_json):
        raise InputError(
            "--event marks a transcript or a page. --seat, --save and --json give the whole match."
        )
    moment = None if match is None else moment_of(match, event)
    asked = review_keywords(include, withhold, accept, pattern)
    if asked and html is None:
        raise InputError("--include, --withhold, --accept and --pattern review a page. Add --html FILE.")
    if html is not None:
        if moment is None:
            raise InputError("--html needs --match: the match to play. Leave out both to list the matches.")
        if seat is not None or save is not None:
            raise InputError("--html goes without --seat and --save. The page has every seat's perspective.")
        _write_page(path, moment, html, asked, as_json)
        return
    with reading(path):
        for replay in saved_matches(path, moment and moment.match):
            if moment:
                moment.check_within(len(replay.frames))
            tries = NO_TRIES if match is None else saved_tries(path, replay)
            if moment and (aside := set_aside_notice(path, moment.match)):
                (warn if as_json or prompts else say)(aside)
            if save is not None:
                _cut_out(replay, save, as_json)
            elif as_json and seat is not None:
                say_json(transcript.seat_data(replay, seat))
            elif as_json:
                say_json(transcript.match_data(replay, match is not None, tries))
            elif seat is not None and prompts:
                say_all(transcript.seat_prompts(replay, seat, _instructions(path, replay, seat)))
            elif seat is not None:
                say_all(transcript.seat_transcript(replay, seat, tries))
            elif moment:
                say_all(transcript.full_transcript(replay, tries, moment.event))
            else:
                say(transcript.match_line(replay))
    if match is None and is_packet(path) and (notice := SavedRun(path, with_reader=False).withheld_notice()):
        warn(notice)


def _write_page(path: Path, moment: "Moment", file: Path, asked: dict[str, Any], as_json: bool) -> None:
    from ...functions.pages import write_match_html

    with findings_shown(as_json):
        write_match_html(path, moment.id(), file, **asked)
    if as_json:
        say_json({"match": moment.match, "event": moment.event, "file": file})
    else:
        start = "" if moment.event is None else f" It starts at event {moment.event}."
        say(f"Wrote match {moment.match} to {file}. Open it in a browser.{start}")


def _instructions(path: Path, replay: "Replay", seat: int) -> str | None:
    from ...records.saved import SavedRun
    from ...replays.packet import is_replay_file

    models = [] if is_replay_file(path) else SavedRun(path).plan.spec.models
    return next((m.instructions for m in models if m.name in replay.header.seats[seat : seat + 1]), None)


def _cut_out(replay: "Replay", file: Path, as_json: bool) -> None:
    from ...engine import InputError
    from ...replays import disk, encode_match

    try:
        disk.publish(file, encode_match(replay.header, replay.frames))
    except FileExistsError:
        raise InputError(f"{file} exists already, and is left as it is. Give another file name.") from None
    except OSError as error:
        raise InputError(f"{file} could not be written: {error.strerror}.") from None
    if as_json:
        say_json({"match": replay.header.match, "digest": replay.digest.hex(), "file": file})
    else:
        say(f"Saved match {replay.header.match} in {file}.")


def receipt(
    run: RunOrPacket,
    match: Annotated[str | None, Option(metavar=MATCH, help="One match's receipt, call by call.")] = None,
    as_json: AsJson = False,
) -> None:
    """The models, settings, time and cost behind a result."""
    from ...engine.ids import match_number
    from ...reports.receipts import merged_sentences, receipt_and_omissions
    from ..receipts import print_receipt

    result, omissions = receipt_and_omissions(run, match_number(match))
    if as_json:
        say_json(asdict(result))
    else:
        print_receipt(replace(result, omissions=merged_sentences(result, omissions)))


COMMANDS: Commands = {
    verify: ["verify runs/first", "verify first.zip --signers allowed_signers --save"],
    show: [
        "show runs/first",
        "show runs/first --match 3 --seat 1",
        "show runs/first --match m3e26 --html match.html",
    ],
    receipt: ["receipt runs/first --match 3"],
}
