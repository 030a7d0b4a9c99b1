"""Run a finished run's saved orders under another version or other options, into a new run. Nobody acts."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from ...engine import Game, Header, InputError
from ...engine.tools import Tools
from ...exams.tools import Timed, check_tools, run_tool
from ...exams.unrun_tests import fault_in_tests
from ...games import all_games, find_game
from ...games.kinds import kind_of_game
from ...records.logs import ExcludedRecord, ToolRecord
from ...records.origins import Readjudication
from ...records.plan import Plan, draft_plan, read_secrets, read_seed, write_plan
from ...records.progress import OnProgress, Progress, ignore
from ...records.saved import SavedRun, reading
from ...records.spec import revised, under_rules
from ...replays import Replay, disk, encode_match
from ...replays.calllog import CallLog, log_files
from ...replays.folder import RunFolder
from .lockstep import Diverged, play_under
from .opening import check_unused, secrets_to_reuse


@dataclass(frozen=True)
class Change:
    match: int
    seats: list[str]
    old_scores: list[float]
    new_scores: list[float]
    parts: list[str]  # of the outcome, that differ


class DivergedMatch(TypedDict):
    """A match whose saved orders could not be played to an end under the new rules."""

    match: int
    decision: int
    reason: str


@dataclass
class Readjudicated:
    out: Path
    old_game: str
    game: str
    erratum: str | None
    same_rulebook: bool  # if not, the agents were playing by other words
    original_root: str
    root: str = ""
    matches: int = 0  # with a result under the new rules
    changed: list[Change] = field(default_factory=list[Change])
    diverged: list[DivergedMatch] = field(default_factory=list[DivergedMatch])

    def __post_init__(self) -> None:
        # Those of `diverged` that only a rerun can settle. It is not a field, because the fields are the JSON.
        self.needing_rerun: list[DivergedMatch] = []


def readjudicate(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    rules: str | None = None,
    options: Mapping[str, Any] | None = None,
    run_tests: bool = False,
    on_progress: OnProgress = ignore,
) -> Readjudicated:
    """`rules` is GAME@N; `options` change the game's parameters. The old run is only read.

    With `run_tests`, a program or formula that the new rules read or test differently is marked again.
    """
    old = SavedRun(run)
    plan, origin = _new_plan(old, rules, options or {})
    folder = RunFolder(Path(out))
    if folder.plan.exists():
        raise InputError(f"{folder.path} holds a run already, and is left as it is. Choose another --out.")
    check_unused(folder)
    if run_tests:
        check_tools(plan.schedule.tasks)
    found = Readjudicated(
        folder.path, origin.game, plan.spec.game, origin.erratum, origin.same_rulebook, origin.run
    )
    # Cheap to repeat, so it is built aside and appears whole, where a run would be resumed.
    with reading(old.path), disk.new_folder(folder.path) as draft:
        found.root = _write(old, plan, RunFolder(draft), found, on_progress, run_tool if run_tests else None)
    return found


def _new_plan(old: SavedRun, rules: str | None, options: Mapping[str, Any]) -> tuple[Plan, Readjudication]:
    if old.root is None:
        raise InputError(f"{old.path} is not finished. Run it to its end first.")
    if old.plan.record.origin is not None and old.plan.record.origin.kind != "import":
        raise InputError(
            f"{old.path} is itself a {old.plan.record.origin.kind}. Give the run that it came from."
        )
    if old.plan.history or old.plan.spec.stopping:
        raise InputError(
            f"{old.path} was extended, closed early or played with [stopping]. Who played how much was chosen "
            "by the results under its own rules, so it cannot be readjudicated. Play the new rules afresh."
        )
    before = old.plan.spec
    spec = under_rules(before, rules, options)
    if (spec.game, spec.options) == (before.game, before.options):
        raise InputError(
            f"{old.path} was played under just these rules. Give --rules GAME@N, or an --option."
        )
    was, game = find_game(before.game), find_game(spec.game)
    between = [g for g in all_games() if g.name == game.name and was.version < g.version <= game.version]
    rulebooks = {
        each.rulebook_for(each.settle(its.game_options), its.seats)
        for each, its in ((was, before), (game, spec))
    }
    origin = Readjudication(
        run=old.root,
        game=before.game,
        options=before.options,
        erratum=" ".join(f"{g.id}: {g.erratum}" for g in between if g.erratum) or None,
        same_rulebook=len(rulebooks) == 1,
    )
    # Whoever readjudicates a run may not be who declared it.
    spec, record = revised(spec, None, disclosure=None), old.plan.record
    kept, groups = secrets_to_reuse(old), record.schedule.groups()
    tasks = old.plan.schedule.tasks
    plan, _ = draft_plan(spec, origin, kept, groups, tasks, record.holdout, record.scorecard)
    return plan, origin


def _write(
    old: SavedRun,
    plan: Plan,
    new: RunFolder,
    found: Readjudicated,
    on_progress: OnProgress,
    tools: Tools | None,
) -> str:
    seed = read_seed(old.folder, old.plan)
    game = find_game(plan.spec.game)
    write_plan(new, plan, read_secrets(old.folder))
    # What the orders cost stays with them.
    for path in log_files(old.folder.calls):
        disk.publish(new.calls / path.name, path.read_bytes())
    stretch: dict[int, bytes] = {}

    def flush() -> None:
        if stretch:
            new.save_matches(range(min(stretch), max(stretch) + 1), b"".join(stretch.values()))
            stretch.clear()

    with closing(CallLog(new.calls)) as log:
        for replay in old.matches():
            number = replay.header.match
            header = plan.schedule.header(number, seed)
            uses: list[ToolRecord] = []
            played = _unmarkable(game, header) or play_under(
                replay, game, header, Timed(number, uses, tools) if tools else None
            )
            for use in uses:
                log.write(use, {})
            if len(stretch) == 500 or number - 1 not in stretch:
                flush()
            if isinstance(played, Diverged):
                found.diverged.append({"match": number, "decision": played.decision, "reason": str(played)})
                if not played.at_tool and not played.fault:
                    found.needing_rerun.append(found.diverged[-1])
                log.write(
                    ExcludedRecord(type="excluded", match=number, kind="diverged", decision=played.decision),
                    {},
                )
            else:
                stretch[number] = encode_match(header, played)
                found.matches += 1
                found.changed += _change(replay, Replay(header, played, b""))
            on_progress(Progress(number + 1, plan.schedule.matches))
    flush()
    manifest = new.manifest_for(replay.digest for replay in new.matches())
    disk.publish_json(new.manifest, manifest)
    return manifest["root"]


def _unmarkable(game: Game, header: Header) -> Diverged | None:
    """A recorded pass of tests that never ran must not be carried into a corrected exam."""
    if (
        not kind_of_game(game).graded
        or game.version == 1
        or not (fault := fault_in_tests(header.task or {}, game.version))
    ):
        return None
    return Diverged(1, fault=fault)


def _change(old: Replay, new: Replay) -> list[Change]:
    was, now = old.outcome(), new.outcome()
    before, after = was.data(), now.data()
    parts = [part for part in before | after if before.get(part) != after.get(part)]
    change = Change(old.header.match, list(old.header.seats), list(was.points), list(now.points), parts)
    return [change] if parts else []
