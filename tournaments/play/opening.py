"""Begin a run in an unused folder, or recognise the one that is there. Nothing else is ever written over."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...agents.person import Person
from ...engine import InputError
from ...exams.build import build_exam, check_same_exam, with_name
from ...exams.tools import check_tools
from ...games import find_game
from ...records.amendments import check_only_raised, check_same_run, with_planned_defaults
from ...records.holdouts import check_same_holdout, take_use, usable_holdout
from ...records.origins import Rerun, Script
from ...records.plan import (
    HeldOut,
    Plan,
    SecretsRecord,
    draft_plan,
    new_secrets,
    read_plan,
    read_secrets,
    read_seed,
    write_plan,
)
from ...records.plan_signing import sign_plan
from ...records.saved import SavedRun, reading
from ...records.signing import Key
from ...records.spec import Spec, capped
from ...records.taskfile import AnyTask
from ...replays import Damage, Replay, disk, encode_match, read_matches
from ...replays.folder import RunFolder
from ...replays.packet import is_packet
from .lockstep import recorded_play


@dataclass(frozen=True)
class Draft:
    """What is to be played. A rerun brings its own secrets and task; for other runs, `prepared` adds them."""

    spec: Spec
    origin: Rerun | None = None
    secrets: SecretsRecord | None = None
    line_up: list[int] | None = None
    original: Replay | None = None
    person: Person | None = None  # who answers for the spec's person
    key: Key | None = None  # signs the plan
    holdout: HeldOut | None = None
    tasks: Sequence[AnyTask] = ()
    scorecard: str | None = None
    extend: bool = False  # whether the spec may add to the run


def prepared(draft: Draft) -> Draft:
    """A new run with its seed and the tasks that follow from it. Nothing is written, and no use is counted."""
    holdout = usable_holdout(draft.spec)
    if draft.origin is not None:
        check_tools(draft.tasks)
        return draft
    kept = new_secrets(draft.spec)
    exam = build_exam(draft.spec, bytes.fromhex(holdout.secret if holdout else kept.seed), holdout)
    return replace(draft, spec=exam.spec, secrets=kept, tasks=exam.tasks, scorecard=exam.scorecard)


def check_no_packet(folder: RunFolder) -> None:
    if is_packet(folder.path):
        raise InputError(f"{folder.path} is a packet, which is never changed. Give a new folder for --out.")


def check_unused(folder: RunFolder) -> None:
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{folder.path} is a file. --out needs a new or empty folder.")
    others = sorted(path.name for path in folder.path.glob("[!.]*"))
    if others == [folder.secrets.name]:
        # A start that died between its first two files, if this is a secrets file of ours.
        try:
            read_secrets(folder)
            return
        except Damage:
            pass
    if others and not folder.plan.exists():
        raise InputError(
            f"{folder.path} holds other files ({', '.join(others[:3])}) and no plan.json. "
            "It is left as it is. Choose a new or empty folder for --out."
        )


def open_run(folder: RunFolder, draft: Draft) -> tuple[Plan, bytes, Spec]:
    """The folder's plan and seed, and the spec to play it with. The caller holds the lock."""
    is_new = not folder.plan.exists()
    if is_new:
        folder.secrets.unlink(missing_ok=True)
        groups = [draft.line_up] if draft.line_up else None
        kept, holdout = take_use(draft.spec) if draft.spec.holdout else (draft.secrets, draft.holdout)
        write_plan(
            folder,
            *draft_plan(
                capped(draft.spec), draft.origin, kept, groups, draft.tasks, holdout, draft.scorecard
            ),
        )
    plan, seed, spec = continued(folder, draft)
    if not is_new:
        check_same_exam(plan, spec, seed)
        _mention_newer_version(plan)
    if draft.key is not None:
        sign_plan(folder, draft.key)
    if draft.original is not None and not folder.original.exists():
        disk.publish(folder.original, encode_match(draft.original.header, draft.original.frames))
    return plan, seed, spec


def continued(folder: RunFolder, draft: Draft, reopening: bool = False) -> tuple[Plan, bytes, Spec]:
    """As `open_run`, but it only reads. Raises InputError unless `draft` continues the folder's run."""
    plan = read_plan(folder)
    seed = read_seed(folder, plan)
    is_open = reopening or not folder.manifest.exists()
    spec = with_planned_defaults(folder, plan, draft.spec, is_open)
    if spec.task_options is not None and draft.origin is None:
        spec = with_name(spec, (plan.spec.task_options or {}).get("name"))
        spec = spec.model_copy(update={"deals": plan.spec.deals})
    check_same_run(folder, plan, seed, spec, draft.origin, draft.line_up)
    check_only_raised(folder, plan, spec, is_open)
    if draft.origin is None:
        check_same_holdout(folder, plan.record.holdout, spec, is_open)
    return plan, seed, spec


def _mention_newer_version(plan: Plan) -> None:
    played = find_game(plan.spec.game)
    newest = find_game(played.name)
    if newest.version > played.version:
        logging.getLogger("darkforest").warning(
            "This run stays under %s, which it began with. The newest version is %s.", played.id, newest.id
        )


def secrets_to_reuse(old: SavedRun) -> SecretsRecord:
    """The secrets of a run that another is to come from."""
    if old.is_packet and (old.withheld or old.plan.tasks_withheld or not old.folder.secrets.exists()):
        raise InputError(
            f"{old.path} withholds its seed, tasks or matches, so nothing in it can be played again. "
            "Ask its organiser for a packet that holds them."
        )
    with reading(old.path):
        read_seed(old.folder, old.plan)
        return read_secrets(old.folder)


def original_match(folder: RunFolder, origin: Rerun) -> Replay:
    """The match that a rerun repeats. Raises Damage unless it is the one that the plan names."""
    if not folder.original.is_file():
        raise Damage("incomplete", f"{folder.original.name} is missing")
    with folder.original.open("rb") as stream:
        replays = list(read_matches(stream))
    if [replay.digest.hex() for replay in replays] != [origin.digest]:
        raise Damage("corrupt", f"{folder.original.name} is not the match that plan.json names")
    return replays[0]


def script_of(folder: RunFolder, plan: Plan) -> Script:
    origin = plan.record.origin
    if not isinstance(origin, Rerun):
        return {}
    played = recorded_play(original_match(folder, origin))[1]
    return {asked[:2]: answer for asked, answer in played if asked.number < origin.from_decision}
