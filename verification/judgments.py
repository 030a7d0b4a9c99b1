"""Verify a run's judgments. No judge is called, and no plug-in or other code that a set names is run.

Hashes catch an edit. One whose hashes were all recomputed is caught where the verdict can be made again: a
model's from its logged reply, a built-in program's from the match, and a panel's from its members'.
Where a packet withholds the reply or the match, what is left is checked, and the verdict is not counted as rebuilt.
"""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Set
from contextlib import contextmanager
from functools import lru_cache, partial
from statistics import median_low
from typing import NamedTuple

from pydantic import ValidationError

from ..engine import InputError
from ..games import find_game
from ..judges.base import NamedJudge
from ..judges.cases import Key, cases_of, key_of
from ..judges.items import Item, Subject
from ..judges.judgment import Judgment, judgment_on
from ..judges.kinds import kind_of_set
from ..judges.rebuilding import Evidence, LoggedReply, Objection, Rebuilder
from ..judges.store import JudgmentSet, SetDamage, check_seals, extent_of, folder_name, sets_in
from ..providers.spend import read_reply
from ..records.findings import Verification
from ..records.history.reading import matches_by_deal
from ..records.logs import IntentLine, JudgeKey
from ..records.plan import read_plan
from ..records.spec import Spec
from ..replays import Damage, Replay, disk
from ..replays.calllog import log_files
from ..replays.clutter import names_in
from ..replays.commitments import is_withheld, withheld_in
from ..replays.drafts import is_being_written
from ..replays.folder import ReplayFile, RunFolder, WithheldFile
from ..replays.shortages import raise_if_shortage
from ..tournaments.judging.calls import case_key, journal_of
from ..tournaments.judging.setup import models_of
from .batches import BatchCheck
from .replies import Replies, kept_replies

_KEPT_BYTES = 2 * 2**20  # of replay files, which take about ten times that once decoded
# Judgments that are made at the same time end out of order. So many matches of each stage are kept as well, in at
# most so many files.
_NEAR_MATCHES, _NEAR_FILES = 1000, 16
_AUTOMATIC = ("model", "program", "panel")
# What a model's judgment takes from the match and from the public part of its call.
_WITHOUT_REPLY = ("order", "probe", "prompt", "model", "cost_usd", "details")


class _Restored(NamedTuple):
    judge: NamedJudge
    rebuilder: Rebuilder


def check_judgments(
    folder: RunFolder, spec: Spec, found: Verification, reader: RunFolder | None = None
) -> None:
    """With `reader`, the sets in that folder beside a packet are checked, and not the packet's own."""
    sets: list[JudgmentSet] = []
    place = (reader or folder).judgments
    extents = {place / name: extent_of(place / name) for name in names_in(place)}
    for path, (names, _) in extents.items():
        try:
            if "judge.json" in names:
                sets.append(JudgmentSet(path))
            elif names:
                raise Damage("incomplete", "judge.json is missing")
        except Damage as damage:
            found.flag(damage.status, f"judgments/{path.name}: {damage}")
    matches = _Matches(RunFolder(folder.path))  # listed after the sets, so it has every match that they judge
    held_out = folder.is_packet and read_plan(folder).record.holdout is not None
    members = [*sets_in(folder.judgments), *sets] if reader else sets
    for each in sets:
        if held_out and not (log_files(each.log) or each.seals()):
            continue  # a holdout's packet describes its judges, and withholds their verdicts
        part = Verification()
        if not (is_growing := is_being_written(each.path)):
            with _reported(each, part), kept_replies() as replies:
                _SetCheck(each, members, spec, part, replies).run(matches)
            is_growing = is_being_written(each.path) or extent_of(each.path) != extents[each.path]
        if is_growing:
            with _reported(each, found):
                _check_growing(each, found)
        else:
            found.merge(part)


def _check_growing(stored: JudgmentSet, found: Verification) -> None:
    """Its calls and judgments cannot be read at one instant, so they would seem to disagree. Hashes still hold."""
    check_seals(stored)
    for _ in stored.records():
        pass
    found.flag(
        "incomplete",
        f"judgments/{stored.path.name} is being written by another process. Try again when that has ended",
    )


@contextmanager
def _reported(stored: JudgmentSet, found: Verification) -> Generator[None]:
    try:
        yield
    except SetDamage as damage:
        found.flag(damage.status, str(damage))
    except Damage as damage:
        found.flag(damage.status, f"judgments/{stored.path.name}: {damage}")
    except Objection as objection:
        found.flag("corrupt", f"judgments/{stored.path.name}: {objection}")


def _decoded(files: list[ReplayFile], index: int) -> list[Replay]:
    return list(files[index].read())


class _Matches:
    """Any match by its number, without holding them all. Judgments come roughly in the matches' order."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self._files = folder.replay_files()
        self._withheld = folder.withheld_files()
        plan = read_plan(folder)
        self._schedule = plan.schedule
        # Several judges read the same matches, so a run of small files keeps more of them.
        largest = max((file.path.stat().st_size for file in self._files), default=0)
        usual = median_low([len(file.matches) for file in self._files] or [1])
        near = min(_NEAR_FILES, len(plan.stages) * (2 + _NEAR_MATCHES // usual))
        # It does not refer to `self`, so what it holds is freed as soon as the check ends.
        self._read = lru_cache(maxsize=max(near, _KEPT_BYTES // (largest or 1)))(
            partial(_decoded, self._files)
        )

    def __iter__(self) -> Iterator[Replay]:
        return matches_by_deal(self.folder, self._schedule)

    def _withheld_file(self, match: int) -> WithheldFile | None:
        index = bisect_right(self._withheld, match, key=lambda file: file.matches.start) - 1
        return self._withheld[index] if index >= 0 and match in self._withheld[index].matches else None

    def withholds(self, judgment: Judgment) -> bool:
        """Whether it is about withheld matches. Raises unless it fits their digests and the schedule."""
        if not self._withheld_file(judgment.subjects[0].match):
            return False
        for each in judgment.subjects:
            if not (file := self._withheld_file(each.match)):
                raise Objection("its subjects are not two agents who faced the same deal")
            with file.path.open("rb") as stream:
                stream.seek(32 * (each.match - file.matches.start))
                digest = stream.read(32).hex()
            seated = self._schedule.seats(each.match)[each.seat : each.seat + 1]
            if (digest, seated, self._schedule.deal(each.match)) != (
                each.digest,
                [each.agent],
                judgment.deal,
            ):
                raise Objection("its digest, agent or deal is not that of the withheld match")
        return True

    def subject(self, match: int, seat: int) -> Subject:
        index = bisect_right(self._files, match, key=lambda file: file.matches.start) - 1
        if index >= 0 and match in (numbers := self._files[index].matches):
            replay = self._read(index)[match - numbers.start]
            if seat < len(replay.header.seats):
                return Subject(replay, seat)
        raise Objection(f"the run has no seat {seat} of a match {match}")


class _SetCheck:
    def __init__(
        self, stored: JudgmentSet, sets: list[JudgmentSet], spec: Spec, found: Verification, replies: Replies
    ) -> None:
        self._set, self._info, self._found = stored, stored.info, found
        self._sets, self._spec = {each.info.name: each for each in sets}, spec
        self._place = f"judgments/{stored.path.name}"
        self._absent = set(withheld_in(disk.read_json(stored.path / "judge.json").get("settings")))
        self._replies = replies
        self._unread: set[Key] = set()  # replies whose text is withheld

    def run(self, matches: _Matches) -> None:
        stored, found = self._set, self._found
        if stored.path.name != folder_name(self._info.name):
            raise Objection("the folder's name is not that of its judge")
        check_seals(stored)
        if not stored.seals() or disk.read_json(stored.seals()[-1]) != stored.seal():
            found.flag("incomplete", f"{self._place} is not sealed. Run the command that wrote it again")
        self._read_calls()
        kind = kind_of_set(self._info)
        restored = self._restore(kind, matches) if kind else None
        paid: Set[Key] = set()  # the judgments that the logged replies amount to
        if restored:
            paid = restored.rebuilder.paid
        elif kind and kind.calls_are_cases:
            paid = set(self._replies)
        seen: set[Key] = set()
        for judgment in stored.judgments():
            key = key_of(judgment)
            try:
                if key in seen and self._info.kind in _AUTOMATIC:
                    raise Objection("it is judged twice")
                seen.add(key)
                item = None if matches.withholds(judgment) else self._item(judgment, matches)
                if item and restored:
                    _compare(judgment, item, restored)
                    found.judgments_rebuilt += key not in restored.rebuilder.unread
                found.judgments += 1
            except Objection as objection:
                found.flag("corrupt", f"{self._place}, {judgment.item}: {objection}")
        if lost := sorted(key[0] for key in paid - seen):
            problem = f"the logged reply on {lost[0][:50]} has no judgment ({len(lost)} in all)"
            found.flag("incomplete", f"{self._place}: {problem}. Run the judge again to store it")

    def _read_calls(self) -> None:
        asked: dict[str, IntentLine[JudgeKey]] = {}
        batches = BatchCheck()
        for record in journal_of(self._set):
            if problem := batches.objection(record):
                raise Objection(f"line {record['line']} of {record['file'].rpartition('/')[2]}: {problem}")
            if record["type"] == "submission":
                continue
            if self._info.kind != "model" or (
                record["type"] == "intent" and record["model"] != self._info.model
            ):
                raise Objection("its log holds calls to a model that judge.json does not name")
            if record["type"] == "intent":
                asked[record["call"]] = record
            elif (intent := asked.pop(record["call"], None)) and record["failure"] != "outage":
                key = case_key(intent["key"])
                if key in self._replies:
                    raise Objection(f"{key[0][:50]} was answered twice")
                self._replies.add(key, LoggedReply(intent["prompt_hash"], read_reply(record)))
                if is_withheld(record.get("body")):
                    self._unread.add(key)

    def _item(self, judgment: Judgment, matches: _Matches) -> Item:
        item = Item(
            tuple(matches.subject(each.match, each.seat) for each in judgment.subjects), judgment.turn
        )
        if len(item.subjects) != (2 if self._info.mode == "pair" else 1):
            raise Objection(f"it is not of the judge's mode, {self._info.mode}")
        first, last = item.subjects[0].replay.header, item.subjects[-1].replay.header
        together = first.deal == last.deal and (first.match == last.match or len(first.seats) == 1)
        if not together or len({subject.agent for subject in item.subjects}) < len(item.subjects):
            raise Objection("its subjects are not two agents who faced the same deal")
        if item.turn is not None and not 1 <= item.turn <= len(item.subjects[0].questions()):
            raise Objection(f"the task has no turn {item.turn}")
        bound = judgment_on(item, status="failed")
        if (bound.subjects, bound.deal) != (judgment.subjects, judgment.deal):
            raise Objection("its digest, agent, length or deal is not that of the match in this run")
        return item

    def _restore(self, kind: type[NamedJudge], matches: _Matches) -> _Restored | None:
        """The set's judge, and how it makes a judgment again. None where that cannot be done."""
        info = self._info
        if self._absent - {"base_url", "headers", "extra"}:  # those only say how the model was reached
            return None
        try:
            find_game(self._spec.game)
        except InputError as error:
            raise_if_shortage(error)
            return None  # the check of the matches has said that the game is not installed
        settings = {name: value for name, value in info.settings.items() if name not in self._absent}
        models = models_of(self._spec)
        evidence = Evidence(
            self._set, settings, self._replies, self._unread, self._sets, models, matches.folder, matches
        )
        try:
            if (judge := kind.restore(evidence)) is None:
                return None
            absent = {"settings": self._absent}
            if judge.info.model_dump(exclude=absent) != info.model_dump(exclude=absent):
                raise Objection("judge.json does not agree with its own settings")
            rebuilder = judge.rebuilder(evidence)
        except (ValidationError, InputError, LookupError, TypeError) as error:
            raise_if_shortage(error)
            raise Objection(f"judge.json does not describe a {info.kind} judge") from None
        return None if rebuilder is None else _Restored(judge, rebuilder)


def _compare(judgment: Judgment, item: Item, restored: _Restored) -> None:
    """Raises Objection unless the judge gives this very judgment, in all that is not withheld."""
    judge, key = restored.judge, key_of(judgment)
    cases = cases_of(item, judge.ordered, probes=judgment.probe is not None)
    case = next((case for case in cases if case.key == key), None)
    try:
        expected = None if case is None else restored.rebuilder.make(case)
    except InputError as error:
        raise_if_shortage(error)
        raise Objection(str(error)) from None
    if expected is None:
        raise Objection("this judge could not have given it, in that order or with that probe")
    skipped = {"time", "withheld", *judgment.withheld}
    fields: Iterable[str] = Judgment.model_fields
    if key in restored.rebuilder.unread:
        fields = _WITHOUT_REPLY
        judgment, expected = judge.without_reply_text(judgment), judge.without_reply_text(expected)
    compared = (name for name in fields if name not in skipped)
    if wrong := [name for name in compared if getattr(judgment, name) != getattr(expected, name)]:
        source = {"model": "match and the logged reply give", "panel": "members' judgments give"}
        raise Objection(
            f"it differs in {', '.join(wrong)} from what the {source.get(judge.info.kind, 'match gives')}"
        )
