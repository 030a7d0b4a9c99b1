"""Verify a run's history: each earlier root, each decision to stop, and what an early closing set aside."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from blake3 import blake3

from ..engine.activity import counted
from ..engine.wording import some
from ..records.findings import Verification
from ..records.history.entries import Decision
from ..records.history.following import Follower
from ..records.history.stages import Stage
from ..records.plan import Plan
from ..records.schedule import overlap
from ..replays import commitments, disk
from ..replays.folder import RunFolder, RunManifest


class EarlierRoots:
    """Computes again the roots that the run had before each extension, from the files that it has now."""

    def __init__(self, folder: RunFolder, plan: Plan) -> None:
        self._folder, self._stages = folder, plan.stages
        self._hashers = [blake3() for _ in plan.stages[1:]]
        self._counts = [0] * len(self._hashers)

    def add(self, matches: range, digests: Iterable[bytes]) -> Iterable[bytes]:
        """Give it every file's, in order. Returns the same digests."""
        if not self._hashers:
            return digests
        digests = list(digests)
        for index, (hasher, stage) in enumerate(zip(self._hashers, self._stages, strict=False)):
            held = overlap([matches], [*stage.schedule.stretches(), *stage.set_aside])
            for each in sorted(held, key=lambda each: each.start):
                hasher.update(b"".join(digests[each.start - matches.start : each.stop - matches.start]))
                self._counts[index] += len(each)
        return digests

    def check(self, now: RunManifest, found: Verification) -> None:
        """Raises Damage if a manifest cannot be read."""
        for index, path in enumerate(self._folder.manifests()[:-1]):
            stated, (stage, later) = disk.read_json(path), self._stages[index : index + 2]
            logs: Any = stated["calls"] if isinstance(stated.get("calls"), dict) else {}
            parts = {
                "format": now["format"],
                "plan": now["plan"],
                "matches": self._counts[index],
                "replay_root": self._hashers[index].hexdigest(),
                # Each start writes a log of its own, so the earlier logs are the first ones, and unchanged.
                "calls": dict(list(now["calls"].items())[: len(logs)]),
                **({"history": now.get("history", [])[: stage.entries]} if stage.entries else {}),
            }
            name, root = path.relative_to(self._folder.path).as_posix(), commitments.digest(parts)
            if stated != {**parts, "root": root}:
                wrong = some([part for part in parts if stated.get(part) != parts[part]] or ["root"])
                found.flag("corrupt", f"{name} does not fit the run as it was then: it differs in {wrong}")
            elif later.extension is None or later.extension.extends != root:
                found.flag("corrupt", f"extension {index + 1} does not extend the root that {name} states")
            else:
                found.earlier_roots.append(root)
                found.earlier_replay_roots.append(self._hashers[index].hexdigest())


def check_stages(folder: RunFolder, plan: Plan, found: Verification) -> None:
    """No finished match may vanish from a closing or be passed over by one, and no use of a holdout be hidden."""
    stored, stage = [file.matches for file in folder.stretches()], plan.stages[-1]
    beyond = sum(map(len, stored)) - sum(map(len, plan.counted(stored)))
    found.set_aside = listed = sum(map(len, stage.set_aside))
    found.called_off = plan.schedule.numbers - plan.schedule.matches
    if found.status == "verified" and not listed == beyond == sum(map(len, overlap(stored, stage.set_aside))):
        found.flag(
            "corrupt", "the matches that were finished after the last whole deal are not those on record"
        )
    for each in plan.stages:
        if plan.record.holdout and each.extension and each.newcomers and each.extension.holdout_use is None:
            found.flag("corrupt", f"{some(each.newcomers)} joined without a use of the holdout")
        if each.closing and not _lacks_a_match(plan, each):
            found.flag(
                "corrupt", f"the run was closed after {each.closing.deals:,} deals, but the next was whole"
            )


def _lacks_a_match(plan: Plan, stage: Stage) -> bool:
    """Whether the first deal that the stage's closing called off was indeed not whole."""
    assert stage.closing is not None
    unclosed = plan.up_to(stage.entries - 1).schedule
    return any(
        not stage.schedule.counts(match) and not any(match in each for each in stage.set_aside)
        for match in unclosed.matches_in(stage.closing.deals)
    )


def check_decisions(folder: RunFolder, plan: Plan, is_closed: bool, found: Verification) -> None:
    """Take every decision of the stopping rule again, from matches that have been re-executed. Raises Damage."""
    if plan.spec.stopping is None:
        return
    followers = [Follower(stage) for stage in plan.stages]
    for replay in counted(folder.matches(), "Checking the stops against", "matches"):
        for follower in followers:
            follower.add(replay)
    withheld = [file.matches for file in folder.withheld_files()]
    for stage, follower in zip(plan.stages, followers, strict=True):
        unread = overlap(chain(withheld, folder.missing(plan.schedule.numbers)), stage.schedule.stretches())
        whole = min((stage.schedule.deal(each[0]) for each in unread), default=None)
        proper, recorded = follower.decisions(whole), stage.decisions
        checkable = [each for each in recorded if whole is None or each.deals <= whole]
        if not is_closed and stage is plan.stages[-1]:
            proper = proper[: len(checkable)]  # it may have been killed before it wrote the rest
        if proper != checkable:
            found.flag("corrupt", f"history/: {_difference(checkable, proper)}")
        found.stops_recomputed += len(checkable)
        found.stops_unchecked += len(recorded) - len(checkable)


def _difference(recorded: list[Decision], proper: list[Decision]) -> str:
    if stated := next((each for each in recorded if each not in proper), None):
        return f"{some(stated.out)} stopped after {stated.deals:,} deals, and the matches do not give that decision"
    if due := next((each for each in proper if each not in recorded), None):
        return f"{some(due.out)} should have stopped after {due.deals:,} deals, and no such decision is on record"
    return "the decisions to stop are not in their order"
