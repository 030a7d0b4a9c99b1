"""A judge's set of judgments on disk. It only grows, and writing to it touches nothing else.

The log has the call log's format, and holds the judge's calls beside its judgments. Each start that ends
in good order adds a seal: the set's digest, over the judge and every log so far.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from blake3 import blake3
from pydantic import ValidationError

from ..engine import InputError
from ..engine.activity import counted
from ..replays import Damage, commitments, disk
from ..replays.calllog import CallLog, LogIdentity, log_files, log_identity, read_logs
from ..replays.clutter import names_in
from ..replays.drafts import clear_drafts
from ..replays.folder import locked
from .judgment import PRIVATE, JudgeInfo, Judgment


class SetDamage(Damage):
    """Damage whose reason says in which set it lies, so that a report of it need not."""


class StoredPrompt(TypedDict):
    system: str | None
    user: str


class CriteriaRecord(TypedDict):
    """Says whether a reviewer stated its criteria. Their words are sealed beside it."""

    type: Literal["criteria"]
    id: str
    status: str


class CriteriaWords(TypedDict):
    criteria: list[list[str]]  # each a name and a description
    rationale: str


class _SealedCriteria(TypedDict):
    rubric: CriteriaWords


class BatchRecord(TypedDict):
    """Answers that a reviewer was shown together. Their prompt is sealed beside it."""

    type: Literal["batch"]
    id: str
    item: str


class _SealedBatch(TypedDict):
    prompt: StoredPrompt


class _SealParts(TypedDict):
    judge: str  # the digest of judge.json
    log: dict[str, LogIdentity]  # by file name


class Seal(_SealParts):
    digest: str  # of the other fields


class Record(NamedTuple):
    """What several judgments share, kept once in the log beside them."""

    public: CriteriaRecord | BatchRecord
    private: _SealedCriteria | _SealedBatch

    @property
    def key(self) -> tuple[str, str]:
        return self.public["type"], self.public["id"]


class JudgmentSet:
    """Reading raises Damage where the set is not sound."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.log = path / "log"
        self._stored = disk.read_json(path / "judge.json")
        try:
            self.info = JudgeInfo.model_validate(commitments.opened(self._stored))
        except ValidationError:
            raise Damage("corrupt", f"{path.name}/judge.json does not describe a judge") from None

    def records(self, *types: str) -> Iterator[dict[str, Any]]:
        """The whole log: calls, judgments and shared records, or only those of `types`. Their shapes are not checked."""
        try:
            yield from counted(read_logs(self.log, types or None), "Reading", "records of judges")
        except Damage as damage:
            raise SetDamage(damage.status, f"judgments/{self.path.name}/{damage}") from None

    def judgments(self) -> Iterator[Judgment]:
        return (self.judgment_in(record) for record in self.records("judgment"))

    def judgment_in(self, record: dict[str, Any]) -> Judgment:
        try:
            return Judgment.model_validate(record)
        except ValidationError:
            place = f"judgments/{self.path.name}/{record['file']}, line {record['line']}"
            raise SetDamage("corrupt", f"{place} is not a judgment") from None

    def seal(self, logs: list[str] | None = None) -> Seal:
        """The seal of the set as it stands, or of just some of its logs."""
        files = [path for path in log_files(self.log) if logs is None or path.name in logs]
        parts: _SealParts = {
            "judge": commitments.digest(self._stored),
            "log": {p.name: log_identity(p) for p in files},
        }
        return {**parts, "digest": commitments.digest(parts)}

    def seals(self) -> list[Path]:
        return [
            self.path / name for name in names_in(self.path) if re.fullmatch(r"seal-[0-9]{6}\.json", name)
        ]


class Writer:
    def __init__(self, judgments: JudgmentSet, log: CallLog) -> None:
        self.set = judgments
        self.log = log  # also the journal for the judge's calls

    def add(self, judgment: Judgment) -> None:
        add_judgment(self.log, judgment)


def add_judgment(log: CallLog, judgment: Judgment) -> None:
    record = {"type": "judgment"} | judgment.model_dump(exclude_defaults=True)
    log.write(record, {name: record.pop(name, None) for name in PRIVATE})


def folder_name(judge: str) -> str:
    """Safe on any file system, and different for names that differ only in case or punctuation."""
    slug = re.sub(r"[^a-z0-9]+", "-", judge.lower()).strip("-")[:50]
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", slug):
        slug = f"judge-{slug}"  # Windows keeps these for devices, whatever follows a dot
    elif re.fullmatch(r"[a-z0-9][a-z0-9_-]{3,59}", judge):
        return judge
    return f"{slug or 'judge'}.{blake3(judge.encode(errors='replace')).hexdigest(4)}"


def sets_in(folder: Path) -> list[JudgmentSet]:
    return [
        JudgmentSet(folder / name) for name in names_in(folder) if (folder / name / "judge.json").exists()
    ]


def extent_of(path: Path) -> tuple[list[str], list[tuple[str, int]]]:
    """The files of the set in `path`, and the sizes of its logs. Whatever is added to the set changes it."""
    return names_in(path), [(log.name, log.stat().st_size) for log in log_files(path / "log")]


@contextmanager
def writing(folder: Path, info: JudgeInfo) -> Generator[Writer]:
    """Add to the set of `info` under `folder`, as its only writer. Raises InputError if that is another judge's."""
    path = folder / folder_name(info.name)
    with locked(path):
        for name in names_in(folder):
            clear_drafts(folder / name)
        if not (path / "judge.json").exists():
            sealed = {name: commitments.seal(value) for name, value in info.settings.items()}
            disk.publish_json(path / "judge.json", info.model_dump() | {"settings": sealed})
        judgments = JudgmentSet(path)
        _check_same(judgments, info)
        try:
            with closing(CallLog(judgments.log)) as log:
                yield Writer(judgments, log)
        finally:
            seal, earlier = judgments.seal(), judgments.seals()
            if not earlier or disk.read_json(earlier[-1]) != seal:
                disk.publish_json(path / f"seal-{len(earlier) + 1:06d}.json", seal)


def existing(folder: Path, info: JudgeInfo) -> JudgmentSet | None:
    """The set that `writing` would add to, with the same refusal. Nothing is written."""
    path = folder / folder_name(info.name)
    if not (path / "judge.json").exists():
        return None
    judgments = JudgmentSet(path)
    _check_same(judgments, info)
    return judgments


def info_of(folder: Path, name: str) -> JudgeInfo | None:
    """The judge that began the set of that name, if there is one."""
    path = folder / folder_name(name)
    return JudgmentSet(path).info if (path / "judge.json").exists() else None


def check_seals(judgments: JudgmentSet) -> None:
    """Raises Damage unless all that any seal covers is still as it was."""
    for path in judgments.seals():
        stated = disk.read_json(path)
        logs = stated.get("log")
        if type(logs) is not dict or judgments.seal(list(stated["log"])) != stated:
            raise SetDamage("corrupt", f"judgments/{judgments.path.name} is not what its {path.name} covers")


def _check_same(judgments: JudgmentSet, info: JudgeInfo) -> None:
    check_seals(judgments)
    old, new = (each.model_dump(exclude={"settings"}) | each.settings for each in (judgments.info, info))
    if differing := [name for name in old | new if old.get(name) != new.get(name)]:
        raise InputError(
            f"{judgments.path} holds the judgments of another judge called {info.name!r}: it differs in "
            f"{', '.join(differing)}. They are left as they are. To continue that judge, give its settings. "
            "To begin another, which pays for every verdict anew, give it a name of its own (--name)."
        )
