"""The `holdout` command."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..output import CHECK_FAILED, AsJson, Commands, count, say, say_json, say_labelled, warn

if TYPE_CHECKING:
    from ...functions.holdouts import HoldoutSummary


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
    say_labelled(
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
    holdout: [
        'holdout create spring.json --creation "Random; unseen." --evaluation "Final models only."',
        "holdout show spring.json",
        "holdout reveal spring.json --out reveal.json",
        "holdout check reveal.json runs/first",
    ],
}
