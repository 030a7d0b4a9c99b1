"""Holdouts: a private secret that whole runs are played on, with its policies and a count of its uses.

A run learns the secret, but its plan gets only a salted commitment. A use is counted before its run exists,
so a crash can overcount and never undercount.
"""

import os
import secrets
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from ..engine import InputError
from ..games import find_game
from ..games.kinds import kind_of_game
from ..inputs.validation import validated
from ..replays import Damage, commitments, disk
from ..replays.folder import RUN_FORMAT, RunFolder
from .declared import Statement
from .origins import Hash
from .plan import HeldOut, SecretsRecord, now
from .saved import SavedRun
from .spec import Name, Spec, Strict
from .withheld import WITHHELD

_COMMITTED = {"name", "creation", "evaluation", "max_uses", "tasks", "secret"}


class RevealMismatch(InputError):
    """A readable reveal that is not of the run's holdout: a failed check, where other errors are bad input."""


class Use(Strict):
    time: str
    game: str


class Holdout(Strict):
    """A holdout's file. A reveal is a copy of it, made once it takes no further use."""

    format: Literal[1] = 1
    name: Name
    created: str
    creation: Statement
    evaluation: Statement
    max_uses: Annotated[int, Field(ge=1, le=100_000)] | None
    tasks: Hash | None
    secret: Hash = Field(repr=False)
    salt: str = Field(repr=False)
    uses: list[Use]
    revealed: str | None

    @property
    def commitment(self) -> str:
        return commitments.commitment(self.model_dump(include=_COMMITTED), self.salt)

    def record(self, use: int) -> HeldOut:
        """All that a plan may say of it."""
        terms = self.model_dump(include=_COMMITTED - {"tasks", "secret"})
        return HeldOut(**terms, commitment=self.commitment, use=use)


def create_holdout(
    file: Path,
    name: str,
    creation: str,
    evaluation: str,
    tasks: Path | None = None,
    max_uses: int | None = None,
) -> Holdout:
    terms = {"name": name, "creation": creation, "evaluation": evaluation, "max_uses": max_uses}
    fresh = {"created": now(), "secret": secrets.token_hex(32), "salt": commitments.new_salt()}
    digest = None if tasks is None else tasks_digest(tasks)
    data = terms | fresh | {"tasks": digest, "uses": list[Use](), "revealed": None}
    holdout = validated(Holdout, data, lambda place: "")
    if tasks is not None and file.resolve().is_relative_to(tasks.resolve()):
        raise InputError(f"{file} would change the tasks that it commits to. Keep it outside {tasks}.")
    with _writing(file):
        disk.publish_json(file, holdout.model_dump(), mode=0o600)
    return holdout


def read_holdout(file: Path) -> Holdout:
    if not file.is_file():
        raise InputError(f"{file}: there is no such file. `darkforest holdout create` makes a holdout.")
    try:
        data = disk.read_json(file)
    except Damage as damage:
        raise InputError(f"{file} is not a holdout: {damage}.") from None
    if "secret" not in data:
        raise InputError(f"{file} is not a holdout. Give a file that `darkforest holdout` wrote.")
    return validated(Holdout, data, lambda place: str(file))


def usable_holdout(spec: Spec) -> Holdout | None:
    """The spec's holdout, if it has one. Raises InputError unless a new run may be played on it."""
    if spec.holdout is None:
        return None
    file = spec.folder / spec.holdout
    holdout = read_holdout(file)
    remedy = "Make another with `darkforest holdout create`."
    if holdout.revealed is not None:
        raise InputError(f"{file} was revealed on {holdout.revealed[:10]}, so it holds nothing out. {remedy}")
    if holdout.max_uses is not None and len(holdout.uses) >= holdout.max_uses:
        raise InputError(f"{file} is exhausted: {len(holdout.uses)} of {holdout.max_uses} uses. {remedy}")
    if holdout.tasks is not None and not kind_of_game(find_game(spec.game)).on_tasks:
        raise InputError(f"{file} holds out tasks, and {spec.game} has none. Make one without --tasks.")
    return holdout


def take_use(spec: Spec) -> tuple[SecretsRecord, HeldOut]:
    """Count a new run of a spec that has a holdout. Returns that run's secrets, and what its plan says."""
    assert spec.holdout is not None
    file = spec.folder / spec.holdout
    with _locked(file):
        holdout = usable_holdout(spec)
        assert holdout is not None
        uses = [*holdout.uses, Use(time=now(), game=spec.game)]
        _replace(file, holdout.model_copy(update={"uses": uses}))
    kept = SecretsRecord(format=RUN_FORMAT, seed=holdout.secret, seed_salt=holdout.salt)
    return kept, holdout.record(len(uses))


def check_same_holdout(folder: RunFolder, planned: HeldOut | None, spec: Spec, is_open: bool) -> None:
    """Raises InputError unless the run in `folder` may go on under `spec`. Going on is no further use."""
    given = None if spec.holdout is None else read_holdout(spec.folder / spec.holdout)
    given_commitment = given.commitment if given else None
    planned_commitment = planned.commitment if planned else None
    if given_commitment != planned_commitment:
        was = f"on {planned.words()} ({planned.commitment[:12]})" if planned else "without a holdout"
        raise InputError(
            f"{folder.path} holds another run, and is left as it is: it began {was}. "
            "Choose another --out, or restore the spec."
        )
    if given and given.revealed and is_open:
        raise InputError(
            f"{spec.holdout} was revealed on {given.revealed[:10]}, so the rest of {folder.path} "
            "would not be held out. Play a new run on another holdout."
        )


def reveal_holdout(file: Path, out: Path) -> Holdout:
    """Retire the holdout, and write what opens its commitment. It may be done again, to another file."""
    read_holdout(file)
    with _locked(file):
        before = read_holdout(file)
        holdout = before.model_copy(update={"revealed": before.revealed or now()})
        # Retired first, so that no crash leaves a public secret in use.
        _replace(file, holdout)
        try:
            with _writing(out):
                disk.publish_json(out, holdout.model_dump())
        except InputError:
            _replace(file, before)
            raise
    return holdout


def check_reveal(saved: SavedRun, file: str | os.PathLike[str]) -> Holdout:
    """What was revealed. Raises RevealMismatch unless it is what the run committed to. Needs only the plan."""
    planned = saved.plan.record.holdout
    if planned is None:
        raise InputError(f"{saved.path} was not played on a holdout, so there is no reveal to check.")
    holdout = read_holdout(Path(file))
    if holdout.commitment != planned.commitment:
        raise RevealMismatch(
            f"{file} does not open the commitment of the holdout {planned.name!r}: it gives "
            f"{holdout.commitment[:12]}, and the plan has {planned.commitment[:12]}. "
            "It is of another holdout, or it was changed."
        )
    if commitments.commitment(holdout.secret, holdout.salt) != saved.plan.record.seed_commitment:
        raise RevealMismatch(f"{file} is the holdout that the plan names, but the run has another seed.")
    stated = planned.model_dump()
    for key, value in holdout.record(planned.use).model_dump().items():
        if stated[key] != value and not (key in ("creation", "evaluation") and stated[key] == WITHHELD):
            raise RevealMismatch(f"the plan states another {key} than the holdout in {file} committed to.")
    if (use := max([planned.use, *saved.plan.later_holdout_uses])) > len(holdout.uses):
        raise RevealMismatch(f"the run is use {use}, and {file} lists {len(holdout.uses)}.")
    return holdout


def check_tasks(holdout: Holdout, path: str | os.PathLike[str]) -> None:
    """Raises InputError unless the file or folder holds just the tasks that were held out."""
    if holdout.tasks is None:
        raise InputError(f"the holdout {holdout.name!r} holds no tasks. Make one with --tasks {path}.")
    if tasks_digest(Path(path)) != holdout.tasks:
        raise RevealMismatch(
            f"{path} does not hold the tasks of the holdout {holdout.name!r}. "
            "Restore them, or make a new holdout for these."
        )


def tasks_digest(path: Path) -> str:
    """Of a file's bytes; or of a folder's files with their relative names, hidden ones aside."""
    try:
        if path.is_file():
            return disk.file_digest(path)
        found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        files = {name: disk.file_digest(file) for name, file in found.items() if "/." not in f"/{name}"}
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    if not files:
        raise InputError(f"{path} holds no tasks. Give a file, or a folder with files in it.")
    return commitments.digest(sorted(map(list, files.items())))


@contextmanager
def _writing(file: Path) -> Generator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(f"{file} exists already, and is left as it is. Give another file name.") from None
    except OSError as error:
        raise InputError(f"{file} could not be written: {error.strerror or error}.") from None


@contextmanager
def _locked(file: Path) -> Generator[None]:
    """Two runs that start together must not both take the last use."""
    from filelock import FileLock

    real = file.resolve()
    with _writing(file), FileLock(real.with_name(f".{real.name}.lock"), timeout=30):
        yield


def _replace(file: Path, holdout: Holdout) -> None:
    """Atomic, since this may be the only copy of the secret."""
    real = file.resolve()
    draft = real.with_name(f".{real.name}.new")
    draft.unlink(missing_ok=True)
    disk.publish_json(draft, holdout.model_dump(), mode=0o600)
    draft.replace(real)
    disk.sync_folder(real.parent)
