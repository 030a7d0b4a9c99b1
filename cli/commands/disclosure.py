"""The commands about who ran a run, and on what: disclosure, challenge and holdout."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..output import CHECK_FAILED, MATCH, AsJson, Commands, RunOrPacket, count, say, say_json, shell, warn

if TYPE_CHECKING:
    from ...functions.holdouts import HoldoutSummary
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
        _print_rows(rows)
        if declared.dependencies:
            say("", "Dependencies, which are not findings of bias:")
            say(*(_indented(each.words(), 2) for each in declared.dependencies))
        elif declared.dependencies is None:
            say("", "Dependencies: UNKNOWN, since the funding is.")
        else:
            say("", "Dependencies: no known vendor of a contestant or judge is a declared funder.")
        _print_challenges(declared.challenges)
    is_refused = signed.failed if signed else signers is not None
    if is_refused:
        warn(f"The plan of {run}: {signed.words() if signed else 'it is not signed'}.")
        raise typer.Exit(CHECK_FAILED)


def _indented(text: str, depth: int) -> str:
    """Every line, so that nobody's words can pass for a row or an answer of their own."""
    return " " * depth + text.replace("\n", "\n" + " " * depth)


def _print_rows(rows: list[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in rows) + 2
    say(*(label + _indented(words, width)[len(label) :] for label, words in rows))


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
    return _indented(f"{by}: {text}", 4)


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
    say(f"{what} is saved in {added.folder}. To list all: darkforest disclosure {shell(run)}")
    if is_packet(run):
        say(f"The packet is unchanged. Send {added.folder.parent} to its organiser.")


class Action(StrEnum):
    create = "create"
    show = "show"
    reveal = "reveal"
    check = "check"


_TAKES = {
    Action.create: ({"--creation", "--evaluation"}, {"--name", "--max-uses", "--tasks"}),
    Action.show: (set[str](), set[str]()),
    Action.reveal: ({"--out"}, set[str]()),
    Action.check: ({"RUN"}, {"--tasks"}),
}


def holdout(
    action: Annotated[Action, Argument(metavar="ACTION", help="create, show, reveal or check.")],
    file: Annotated[Path, Argument(help="The holdout's private file. For check, its reveal.")],
    run: Annotated[Path | None, Argument(help="check: a run folder or a packet.")] = None,
    creation: Annotated[str | None, Option(help="create: how it was made, and who has seen it.")] = None,
    evaluation: Annotated[str | None, Option(help="create: who may be evaluated on it, and when.")] = None,
    name: Annotated[str | None, Option(help="create: its public name.  [default: the file's]")] = None,
    max_uses: Annotated[int | None, Option(help="create: refuse runs after this many.")] = None,
    tasks: Annotated[Path | None, Option(help="create, check: a file or folder of held-out tasks.")] = None,
    out: Annotated[Path | None, Option(help="reveal: the file to publish.")] = None,
    as_json: AsJson = False,
) -> None:
    """Keep a secret seed or tasks out of sight, count their uses, and reveal them later."""
    from ...engine import InputError
    from ...functions import holdouts

    values = {"RUN": run, "--creation": creation, "--evaluation": evaluation, "--name": name}
    values |= {"--max-uses": max_uses, "--tasks": tasks, "--out": out}
    given = {flag for flag, value in values.items() if value is not None}
    needed, optional = _TAKES[action]
    for flags, verb in ((needed - given, "needs"), (given - needed - optional, "does not take")):
        if flags:
            raise InputError(f"holdout {action} {verb} {' and '.join(sorted(flags))}. See holdout --help.")
    if run is not None:
        _check(file, run, tasks, as_json)
    elif out is not None:
        last = f"It takes no further use. {out} holds its secret, and can be published."
        _print_holdout(holdouts.reveal_holdout(file, out), last, as_json)
    elif creation is not None and evaluation is not None:
        made = holdouts.create_holdout(
            file, creation=creation, evaluation=evaluation, name=name, max_uses=max_uses, tasks=tasks
        )
        _print_holdout(
            made, f"Keep {file} private, and a copy of it safe. Name it in a spec's `holdout`.", as_json
        )
    else:
        _print_holdout(holdouts.show_holdout(file), None, as_json)


def _print_holdout(held: "HoldoutSummary", last: str | None, as_json: bool) -> None:
    if as_json:
        say_json(asdict(held))
        return
    limit = "" if held.max_uses is None else f" of at most {held.max_uses}"
    _print_rows(
        [
            ("Holdout", held.name),
            ("Holds", "a secret seed, and tasks" if held.holds_tasks else "a secret seed"),
            ("Creation", held.creation),
            ("Evaluation", held.evaluation),
            ("Commitment", held.commitment),
            ("Revealed", held.revealed[:10] if held.revealed else "no"),
            ("Uses", f"{len(held.uses)}{limit}"),
            *((f"  {number}", f"{use.time}  {use.game}") for number, use in enumerate(held.uses, 1)),
        ]
    )
    if last:
        say("", last)


def _check(file: Path, run: Path, tasks: Path | None, as_json: bool) -> None:
    from ...functions.holdouts import check_holdout
    from ...records.saved import SavedRun

    found = check_holdout(file, run, tasks=tasks)
    if as_json:
        say_json(asdict(found))
    if found.problem is not None:
        warn(f"MISMATCH: {found.problem}")
        raise typer.Exit(CHECK_FAILED)
    if as_json:
        return
    saved = SavedRun(run, with_reader=False)
    planned = saved.plan.record.holdout
    assert planned is not None and found.uses is not None, "a reveal matches only a run on a holdout"
    held = planned.words(saved.plan.later_holdout_uses)
    say(f"{file} opens the commitment of {held}, and holds the seed that {run} committed to.")
    say(f"It lists {count(found.uses, 'use')} in all, on the organiser's word.")
    if found.tasks_checked is not None:
        say(
            f"{tasks} holds its tasks."
            if found.tasks_checked
            else "Its tasks were not checked: give --tasks."
        )
    if saved.withheld:
        say("The results of the withheld matches are still attested, not recomputed.")


COMMANDS: Commands = {
    disclosure: ["disclosure runs/first", "disclosure first.zip --signers organiser.pub"],
    challenge: [
        'challenge runs/first "Seat 1 timed out." --about measurement --match 3 --by "A reader"',
        'challenge runs/first "The limit was declared." --answer ID --by "The organiser"',
    ],
    holdout: [
        'holdout create spring.json --creation "Random; unseen." --evaluation "Final models only."',
        "holdout show spring.json",
        "holdout reveal spring.json --out reveal.json",
        "holdout check reveal.json runs/first",
    ],
}
