"""The commands for what people state about a run: disclosure, challenge and note."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..output import (
    CHECK_FAILED,
    MATCH,
    AsJson,
    Commands,
    RunOrPacket,
    indented,
    program,
    say,
    say_json,
    say_labelled,
    shell,
    warn,
)

if TYPE_CHECKING:
    from ...records.challenges import Challenge


def disclosure(
    run: RunOrPacket,
    signers: Annotated[Path | None, Option(help="An allowed-signers or .pub file, for the plan.")] = None,
    as_json: AsJson = False,
) -> None:
    """Who paid for a run and chose its parts, who signed its plan, and its challenges."""
    from ...functions import statements

    declared = statements.disclosure(run, signers=signers)
    signed, held = declared.signature, declared.holdout
    if as_json:
        say_json(asdict(declared))
    else:
        say("Declared by the organiser before play. None of it is measured, or enters a result.", "")
        rows = [*declared.rows(), ("Plan", signed.words() if signed else "not signed")]
        if held:
            rows += [("Played on", held.words()), ("  Created", held.creation)]
            rows += [("  Evaluation", held.evaluation), ("  Commitment", held.commitment)]
        say_labelled(rows)
        if declared.dependencies:
            say("", "Dependencies, which are not findings of bias:")
            say(*(indented(each.words(), 2) for each in declared.dependencies))
        elif declared.dependencies is None:
            say("", "Dependencies: UNKNOWN, since the funding is.")
        else:
            say("", "Dependencies: no known vendor of a contestant or judge is a declared funder.")
        _print_challenges(declared.challenges)
    is_refused = signed.failed if signed else signers is not None
    if is_refused:
        warn(f"The plan of {run}: {signed.words() if signed else 'it is not signed'}.")
        raise typer.Exit(CHECK_FAILED)


def _print_challenges(challenges: list["Challenge"]) -> None:
    unanswered = sum(each.open for each in challenges)
    say("", f"Challenges: {len(challenges):,}, {unanswered:,} open" if challenges else "Challenges: none")
    for each in challenges:
        subject = [each.about]
        if each.match is not None:
            subject.append(f"match {each.match}")
        if each.agent:
            subject.append(each.agent)
        head = f"{each.id}  {'OPEN' if each.open else 'answered'}  {each.time[:10]}  {', '.join(subject)}"
        say("", head, _quoted(each.by, each.text))
        for answer in each.answers:
            say(f"  Answer of {answer.time[:10]}", _quoted(answer.by, answer.text))


def _quoted(by: str, text: str) -> str:
    return indented(f"{by}: {text}", 4)


def challenge(
    run: RunOrPacket,
    text: Annotated[str, Argument(help="The objection, or the answer.")],
    by: Annotated[str, Option(help="Who says so. It is recorded, not checked.")],
    about: Annotated[str | None, Option(help="organiser or measurement.")] = None,
    match: Annotated[str | None, Option(metavar=MATCH, help="The match, if it concerns just one.")] = None,
    agent: Annotated[str | None, Option(help="The agent, if it concerns just one.")] = None,
    answer: Annotated[str | None, Option(metavar="ID", help="Answer this challenge instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """Append a challenge to a run, or an answer to one. No result changes."""
    from ...functions import statements
    from ...replays.packet import is_packet

    added = statements.challenge(run, text, by=by, about=about, match=match, agent=agent, answer=answer)
    if as_json:
        say_json(asdict(added))
        return
    what = f"The answer to {answer}" if answer else f"Challenge {added.id}"
    say(f"{what} is saved in {added.folder}. To list all: {program()} disclosure {shell(run)}")
    if is_packet(run):
        say(f"The packet is unchanged. Send {added.folder.parent} to its organiser.")


def note(
    run: RunOrPacket,
    kind: Annotated[str, Option(help='What a person did, or "none" to declare that nobody stepped in.')],
    minutes: Annotated[float | None, Option(help="How long it took. UNKNOWN if left out.")] = None,
    match: Annotated[str | None, Option(metavar=MATCH, help="The match, if it concerned just one.")] = None,
    text: Annotated[str, Option(help="Details.")] = "",
    as_json: AsJson = False,
) -> None:
    """Append a note of human intervention to a run. No result changes."""
    from ...functions import statements

    added = statements.note(run, kind, minutes=minutes, match=match, text=text)
    if as_json:
        say_json(asdict(added))
    else:
        say(f"Noted. It is now on the receipt: {program()} receipt {shell(run)}")


COMMANDS: Commands = {
    note: ['note runs/first --kind "restarted the server" --minutes 4'],
    disclosure: ["disclosure runs/first", "disclosure first.zip --signers organiser.pub"],
    challenge: [
        'challenge runs/first "Seat 1 timed out." --about measurement --match 3 --by "A reader"',
        'challenge runs/first "The limit was declared." --answer ID --by "The organiser"',
    ],
}
