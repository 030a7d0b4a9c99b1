"""Several runs under one path: a sweep's folder, or a packet of several runs.

Each member is an ordinary run or packet, and is addressed as `PATH/NAME`, also where PATH is an archive.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from blake3 import blake3
from pydantic import Field, model_validator

from ..engine import InputError
from ..engine.wording import count, shell, some
from ..inputs.validation import validated
from ..replays import Damage, commitments, disk
from ..replays.archive import is_archive
from ..replays.folder import RunFolder
from ..replays.packet import folder_of
from ..replays.shortages import raise_if_shortage
from .origins import Hash
from .spec import Name, Strict

SWEEP, SWEEP_SIGNATURE = "sweep.json", "sweep.sig"
SWEEP_FORMAT = 1
MAX_RUNS = 100

# It has no dot, so it is never the name of a file beside it. It has a hyphen, so it is never a device's name.
_MEMBER = r"^[a-z0-9][a-z0-9_]*-[a-z0-9_+-]+$"
_MAX_NAME = 80
MemberName = Annotated[str, Field(pattern=_MEMBER, max_length=_MAX_NAME)]


class DeclaredRun(Strict):
    name: MemberName  # of its folder
    options: dict[Name, int]  # the swept ones
    plan: Hash  # the digest of its plan.json


class SweepRecord(Strict):
    """`sweep.json`, which is written before play and never changed."""

    format: Literal[1]
    game: Name
    options: Annotated[dict[Name, Annotated[list[int], Field(min_length=1)]], Field(min_length=1)]
    runs: Annotated[list[DeclaredRun], Field(max_length=MAX_RUNS)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        is_counted = prod(map(len, self.options.values())) == len({run.name for run in self.runs})
        if not is_counted or [run.options for run in self.runs] != combinations(self.options):
            raise ValueError("must list one run for each combination of the values")
        if [run.name for run in self.runs] != swept_names(combinations(self.options)):
            raise ValueError("must name each run by its values")
        return self

    @property
    def digest(self) -> str:
        return commitments.digest(self.model_dump())


def combinations(values: Mapping[str, Sequence[int]]) -> list[dict[str, int]]:
    """In the order of play: the last option changes fastest."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def options_text(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {option_text(value)}" for name, value in options.items())


def option_text(value: object) -> str:
    """An option's value in a heading or a table. Long or marked-up text, such as a rulebook, goes by its hash."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and not re.fullmatch(r"[\w .;+-]{1,40}", value):
        return f"text {commitments.digest(value)[:8]}" if value else "none"
    return str(value)


def member_names(wanted: Sequence[str]) -> list[str]:
    """`wanted`, if each of them can name a folder on every system, and otherwise numbers."""
    fits = all(len(name) <= _MAX_NAME and re.fullmatch(_MEMBER, name) for name in wanted)
    return list(wanted) if fits else [f"run-{number}" for number in range(1, len(wanted) + 1)]


def swept_names(chosen: Sequence[Mapping[str, int]]) -> list[str]:
    return member_names(["+".join(f"{name}-{value}" for name, value in each.items()) for each in chosen])


def is_sweep(path: Path) -> bool:
    """Whether it is the folder that a sweep is played in. A sweep's packet is not."""
    folder = RunFolder(path)
    return (path / SWEEP).is_file() and not folder.is_packet and not folder.plan.exists()


def read_sweep(folder: Path) -> SweepRecord:
    """Raises Damage."""
    data = disk.read_json(folder / SWEEP)
    if type(data.get("format")) is int and data["format"] > SWEEP_FORMAT:
        raise Damage("incomplete", f"{SWEEP} names a later format; upgrade darkforest")
    try:
        return validated(SweepRecord, data, lambda place: SWEEP)
    except InputError as error:
        raise Damage("corrupt", str(error).rstrip(".")) from None


def joint_root(sweep: SweepRecord | None, roots: Sequence[str | None]) -> str | None:
    """Covers the runs in their order, and the declaration of a sweep. None until every run is closed."""
    parts = {"sweep": sweep.digest if sweep else None, "runs": list(roots)}
    return None if None in roots else commitments.digest(parts)


def joint_replay_root(roots: Sequence[str | None]) -> str | None:
    return None if None in roots else blake3(bytes.fromhex("".join(filter(None, roots)))).hexdigest()


def packed_runs(path: Path) -> Any:
    """The list of runs in a packet of several, unchecked. None for anything else, or if that cannot be told."""
    try:
        if not (is_archive(path) or path.is_dir()):
            return None
        folder = RunFolder(folder_of(path))
        return (
            None
            if folder.plan.exists() or not folder.is_packet
            else disk.read_json(folder.packet).get("runs")
        )
    except Damage:
        return None
    except OSError as error:
        raise_if_shortage(error)
        return None


def packed_names(path: Path) -> list[str] | None:
    """The runs in a packet of several. None for anything else, and for a damaged list."""
    try:
        names = [run["name"] for run in packed_runs(path)]
        return names if names and member_names(names) == names else None
    except (KeyError, TypeError):
        return None


def _names(path: Path) -> list[str] | None:
    try:
        return [run.name for run in read_sweep(path).runs] if is_sweep(path) else packed_names(path)
    except Damage as damage:
        raise InputError(f"{path} is {damage.status}: {damage}. Restore the file from a copy.") from None
    except PermissionError:
        return None  # whoever opens it reports that


def runs_in(path: Path) -> list[Path]:
    """The runs of a sweep's folder or of a packet of several, in their order. For anything else, `[path]`."""
    names = _names(path)
    return [path] if names is None else [path / name for name in names]


def all_runs(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The runs in one path or in several."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [run for path in given for run in runs_in(Path(path))]


def check_one_run(path: Path) -> None:
    """Raises InputError, which names the members, if `path` holds several runs or is not one of an archive's."""
    if (names := _names(path)) is not None:
        raise InputError(
            f"{path} holds {count(len(names), 'run')}, and this needs one. {_choice(path, names)}"
        )
    if is_archive(path.parent) and path.name not in (names := packed_names(path.parent) or []):
        remedy = _choice(path.parent, names) if names else f"Give {shell(path.parent)} itself."
        raise InputError(f"{path.parent} holds no run called {path.name}. {remedy}")


def _choice(path: Path, names: list[str]) -> str:
    return f"Its runs are {some(names, 20)}. Give one as {shell(path / names[0])}."
