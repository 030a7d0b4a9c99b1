"""Rewrite a run's record for publication. Only the files named here are read, and none is copied blindly.

Each record is parsed, its sealed values are kept or replaced by their commitments, and what is left is
reviewed. So every hash of the run stays as it was.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any, BinaryIO, cast

from ..engine.activity import counted
from ..judges.store import JudgmentSet
from ..records.plan import read_secrets
from ..records.saved import SavedRun
from ..records.signing import read_signature
from ..replays import Replay, commitments, disk, encode_match, read_matches
from ..replays.calllog import encode_line, log_files, log_identity, stored_records
from ..replays.disk import pretty
from ..replays.folder import ReplayFile, RunFolder, named, replay_name
from .kinds import kind_of
from .policy import DERIVED, HELD_OUT, REVIEWED, Policy, held_out
from .review import Review

# A run with more replay files than this has neighbouring ones joined, since an archive's entries are limited.
MAX_REPLAY_FILES = 10_000

_SEALED = {"$salt", "$value"}
_NESTED = (dict, list)

_Path = tuple[str | int, ...]


class Redaction:
    def __init__(self, saved: SavedRun, out: Path, policy: Policy, review: Review) -> None:
        self._saved, self._source, self._out = saved, saved.folder, RunFolder(out)
        self._policy, self._review = policy, review
        self.included = Counter[str]()  # by kind
        self.withheld = Counter[tuple[str, str]]()  # by kind and reason
        self.met: set[str] = set()  # the findings for which something was withheld

    def write(self) -> None:
        source = self._source
        self.met |= withhold_deals_with_findings(self._saved, self._policy, self._review)
        self._policy.check()
        self._json(source.plan)
        for file in (*source.manifests(), *source.entries()):
            self._json(file)
        self._matches()
        self._whole_files()
        for folder in (source.calls, source.notes, source.challenges):
            self._logs(folder)
        for each in self._saved.judgment_sets():
            self._judgments(each)
        for file in sorted(source.verifications.glob("[!.]*.json")):
            self._report(disk.read_json(file))

    def _matches(self) -> None:
        for files in counted([*_joined(self._source.replay_files())], "Reviewing", "replay files"):
            replays = chain.from_iterable(map(named, files))
            for why, group in groupby(
                range(files[0].matches.start, files[-1].matches.stop), self._policy.why_match
            ):
                numbers = list(group)
                with self._create(replay_name(range(numbers[0], numbers[-1] + 1), withheld=bool(why))) as out:
                    for number, replay in zip(numbers, replays, strict=False):
                        if why:
                            out.write(replay.digest)
                        else:
                            if findings := self._review.in_match(replay):
                                self._review.note(findings, f"match {number}", True)
                            out.write(encode_match(replay.header, replay.frames))
                self._count("matches", why, sum(map(self._saved.plan.schedule.counts, numbers)))

    def _whole_files(self) -> None:
        source, policy, plan = self._source, self._policy, self._saved.plan
        if not self._count("seed", policy.why("seed")):
            self._put("secrets.json", pretty(read_secrets(source).model_dump()))
        if plan.tasks is not None:
            tasks = (
                commitments.withhold(plan.tasks) if self._count("tasks", policy.why("tasks")) else plan.tasks
            )
            self._review.note(self._review.in_value(tasks), "tasks.json", True)
            self._put("tasks.json", pretty(tasks))
        if plan.record.origin and source.original.is_file() and not policy.why_match(0):
            with source.original.open("rb") as stream:
                original = next(read_matches(stream))
            self._review.note(self._review.in_match(original), "original.dfr", True)
            self._put("original.dfr", encode_match(original.header, original.frames))
        if (signature := source.path / "plan.sig").is_file():
            # Verification has shown that it holds a signature and nothing else.
            self._put("plan.sig", read_signature(signature).encode())

    def _judgments(self, judgments: JudgmentSet) -> None:
        self._json(judgments.path / "judge.json")
        if held_out(self._saved.plan):
            # Verdicts are hashed in the open, and one on a held-out task can give its answer away.
            self._count("judgments", HELD_OUT, sum(1 for _ in judgments.judgments()))
            return
        self._logs(judgments.log)
        for seal in judgments.seals():
            self._json(seal)

    def _report(self, report: dict[str, Any]) -> None:
        """A reader's. Its problems quote the packet that was read, which may have held more than this one."""
        name, policy = f"verifications/{commitments.digest(report)}.json", self._policy
        quotes = bool(report.get("problems") or report.get("reader_problems"))
        hidden = bool(policy.deals or policy.why("matches")) and not held_out(self._saved.plan)
        if not (self._out.path / name).exists() and self._passes(
            report, "verifications", quotes and hidden, name
        ):
            self._put(name, pretty(report))

    def _json(self, file: Path) -> None:
        name = file.relative_to(self._source.path).as_posix()
        self._put(name, pretty(self._record(name, name, disk.read_json(file))))

    def _logs(self, folder: Path) -> None:
        for file in log_files(folder):
            name = file.relative_to(self._source.path).as_posix()
            with self._create(name) as out:
                for number, stored in counted(stored_records(file), "Reviewing", f"records of {name}"):
                    out.write(encode_line(self._record(name, f"{name}, line {number}", stored)))
                # A torn line is half a record, and only its size is hashed.
                out.write(b" " * log_identity(file)["torn_bytes"])

    def _record(self, file: str, place: str, record: dict[str, Any]) -> Any:
        derived = any(map(self._policy.why_match, _matches_behind(record))) if "type" in record else False
        public: list[Any] = []

        def rewritten(value: Any, path: _Path) -> Any:
            if isinstance(value, list):
                return [*rewritten_items(enumerate(cast("list[Any]", value)), path).values()]
            if value.keys() == _SEALED:
                kind = self._kind_of(file, path, value["$value"], record)
                passes = self._passes({path[-1]: value["$value"]}, kind, derived, f"{place}, {path[-1]}")
                return value if passes else commitments.withhold(value)
            if commitments.is_withheld(value):  # as in a reader's judgments that were appended
                self._count("other", "it was withheld already")
            public.append({key: item if isinstance(item, str) else None for key, item in value.items()})
            return rewritten_items(value.items(), path)

        def rewritten_items(items: Iterable[tuple[str | int, Any]], path: _Path) -> dict[str | int, Any]:
            table = dict(items)
            for key, item in table.items():
                if isinstance(item, _NESTED):
                    table[key] = rewritten(item, (*path, key))
                else:
                    public.append(item)
            return table

        result = rewritten(record, ())
        self._review.note(self._review.in_value(public), place, False)
        return result

    def _kind_of(self, file: str, path: _Path, value: object, record: dict[str, Any]) -> str:
        kind = kind_of(file, path, value, record)
        if (
            kind in ("replies", "reasoning")
            and file.startswith("judgments/")
            and self._policy.why("rationales")
        ):
            return "rationales"  # a judge's reply holds its rationale
        return kind

    def _passes(self, value: object, kind: str, derived: bool, place: str) -> bool:
        """Whether a value that can be withheld goes out. It is counted either way."""
        why = DERIVED if derived else self._policy.why(kind)
        if why is None:
            findings = self._review.in_value(value)
            if hit := self._policy.findings.intersection(each.id for each in findings):
                self.met |= hit
                why = REVIEWED
            else:
                self._review.note(findings, place, True)
        return not self._count(kind, why)

    def _count(self, kind: str, why: str | None, number: int = 1) -> bool:
        """Returns whether it is withheld."""
        if why:
            self.withheld[kind, why] += number
        else:
            self.included[kind] += number
        return bool(why)

    def _create(self, name: str) -> BinaryIO:
        (path := self._out.path / name).parent.mkdir(parents=True, exist_ok=True)
        return path.open("xb")

    def _put(self, name: str, data: bytes) -> None:
        with self._create(name) as out:
            out.write(data)


def withhold_deals_with_findings(saved: SavedRun, policy: Policy, review: Review) -> set[str]:
    """Add to the policy each deal that holds a finding that it withholds. Returns the findings that were met."""
    met: set[str] = set()
    for replay in counted(_every_match(saved), "Reviewing", "matches") if policy.findings else ():
        if hit := policy.findings.intersection(each.id for each in review.in_match(replay)):
            met |= hit
            policy.deals.setdefault(saved.plan.schedule.deal(replay.header.match), REVIEWED)
    return met


def _every_match(saved: SavedRun) -> Iterator[Replay]:
    yield from saved.folder.matches()
    if saved.plan.record.origin and saved.folder.original.is_file():
        with saved.folder.original.open("rb") as stream:
            yield from read_matches(stream)


def _joined(files: list[ReplayFile]) -> Iterator[list[ReplayFile]]:
    """Groups of files that hold consecutive matches."""
    most = -(-len(files) // MAX_REPLAY_FILES)
    group: list[ReplayFile] = []
    for file in files:
        if group and (len(group) == most or group[-1].matches.stop != file.matches.start):
            yield group
            group = []
        group.append(file)
    if group:
        yield group


def _matches_behind(line: dict[str, Any]) -> list[int]:
    """The matches that a line of any log is about."""
    key: dict[str, Any] = line.get("key", line)
    if "item" in key:
        return [int(number) for number in re.findall("m([0-9]+)s", key["item"])]
    subjects: list[dict[str, Any]] = line.get("subjects", [key])
    return [each["match"] for each in subjects if each.get("match") is not None]
