"""The plan: everything that is fixed before play, and the run's secret seed that it commits to."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import accumulate
from typing import Any, Literal, TypedDict

from blake3 import blake3
from pydantic import Field

from ..agents.prompt import PROMPT_VERSION
from ..agents.reply import READER_VERSION
from ..engine import InputError
from ..games import find_game
from ..games.episodes import task_is_episode
from ..games.kinds import kind_of_game
from ..inputs.validation import validated
from ..replays import Damage, commitments, disk
from ..replays.folder import RUN_FORMAT, RunFolder
from .declared import Statement
from .history.entries import Entry, read_entries
from .history.stages import Stage, stages_of
from .lineups import LineUp, groups_in, line_ups, rivals_in_gauntlet, stored_form
from .origins import Hash, Origin, Rerun
from .schedule import Gauntlet, Repeats, Schedule, Solos, Unrotated, overlap
from .spec import MAX_MATCHES, ImportedAgent, Name, Spec, Strict, parse_spec
from .taskfile import stored_tasks, tasks_in
from .withheld import WITHHELD, readable_plan, sealed_settings

# Format 2 adds the policy for timeouts, and names every cap that is sent. A run's other files are still format 1.
PLAN_FORMAT = 2


class ScheduleRecord(Strict):
    matches: int
    line_ups: list[LineUp] = Field(min_length=1)  # in a gauntlet, of the references alone

    def groups(self) -> list[list[int]]:
        return groups_in(self.line_ups)


class HeldOut(Strict):
    """All that a plan says of the holdout that it is played on."""

    name: Name
    creation: Statement
    evaluation: Statement
    max_uses: int | None
    use: int = Field(ge=1)  # this run is the holdout's first use, or second, and so on
    commitment: Hash

    def words(self, later_uses: Sequence[int] = ()) -> str:
        uses = ("uses " if later_uses else "use ") + ", ".join(map(str, (self.use, *later_uses)))
        limit = "" if self.max_uses is None else f" of at most {self.max_uses}"
        return f"the holdout {self.name}, {uses}{limit}"


class PlanRecord(Strict):
    """`plan.json`, with its sealed values opened."""

    format: Literal[1, 2]
    product: str
    created: str
    spec: dict[str, Any]
    rules_hash: Hash
    prompt_version: Literal[1]
    reader_version: int = Field(ge=1)
    seed_source: Literal["spec", "random", "origin", "holdout"]
    seed_commitment: Hash
    schedule: ScheduleRecord
    origin: Origin | None = None
    tasks: Hash | None = None  # the digest of tasks.json, for a game that is played on tasks
    holdout: HeldOut | None = None
    scorecard: str | None = None  # a user's own, frozen


class SecretsRecord(Strict):
    """`secrets.json`."""

    format: Literal[1]
    seed: Hash
    seed_salt: str


@dataclass(frozen=True)
class Plan:
    """`plan.json` and the history that followed it. `spec` and `schedule` are those in force."""

    record: PlanRecord
    spec: Spec
    schedule: Schedule
    tasks: dict[str, Any] | None = None  # tasks.json, as stored
    history: Sequence[Entry] = ()
    stages: Sequence[Stage] = ()  # the run as first planned, and then each extension

    def followed_by(self, entry: Entry) -> "Plan":
        """Nothing is written. Raises InputError if the run cannot go on in that way."""
        return _plan(self.record, self.stages[0].spec, self.tasks, [*self.history, entry])

    def up_to(self, entries: int) -> "Plan":
        """The plan as it was when its history had that many entries."""
        return _plan(self.record, self.stages[0].spec, self.tasks, self.history[:entries])

    @property
    def was_resized(self) -> bool:
        """Whether it was extended or closed early, which its organiser did with results in hand."""
        return any(stage.extension or stage.closing for stage in self.stages)

    @property
    def later_holdout_uses(self) -> list[int]:
        """Those of the extensions that brought in agents."""
        extensions = (stage.extension for stage in self.stages if stage.extension)
        return [each.holdout_use for each in extensions if each.holdout_use is not None]

    def missing(self, folder: RunFolder) -> list[range]:
        """The matches that count and that no file holds. Within each stretch the deals ascend."""
        return self.counted(folder.missing(self.schedule.numbers))

    def whole_deals(self, folder: RunFolder) -> int:
        """How many deals come before the first that lacks a match."""
        return min((self.schedule.deal(gap[0]) for gap in self.missing(folder)), default=self.spec.deals)

    def counted(self, numbers: Iterable[range]) -> list[range]:
        """The same stretches of matches, without those that were called off."""
        return overlap(numbers, self.schedule.stretches())

    @property
    def scorecard(self) -> str | None:
        return self.record.scorecard

    @property
    def tasks_withheld(self) -> bool:
        """If so, the schedule still gives each match's deal and seats, but not its header."""
        return self.tasks is not None and not self.schedule.tasks


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def seed_from(seed: int | str) -> bytes:
    return blake3(str(seed).encode(errors="replace"), derive_key_context="darkforest run seed").digest()


def spec_record(spec: Spec) -> dict[str, Any]:
    """A spec as JSON data, with every default spelt out and without the seed or the holdout's path."""
    return spec.model_dump(mode="json", exclude={"seed", "holdout"}, exclude_none=True)


def new_secrets(spec: Spec) -> SecretsRecord:
    seed = secrets.token_bytes(32) if spec.seed is None else seed_from(spec.seed)
    return SecretsRecord(format=RUN_FORMAT, seed=seed.hex(), seed_salt=commitments.new_salt())


def draft_plan(
    spec: Spec,
    origin: Origin | None = None,
    kept: SecretsRecord | None = None,
    groups: list[list[int]] | None = None,
    tasks: Sequence[Mapping[str, Any]] = (),
    holdout: HeldOut | None = None,
    scorecard: str | None = None,
) -> tuple[Plan, SecretsRecord]:
    """A run that comes from another is given that run's secrets and line-ups."""
    if origin is not None:
        spec = spec.model_copy(update={"judges": None})  # they were planned for the original
    source = (
        "holdout" if holdout else "origin" if origin and kept else "random" if spec.seed is None else "spec"
    )
    kept = kept or new_secrets(spec)
    groups = groups or _line_ups(spec)
    stored = stored_tasks(tasks) if tasks else None
    record = PlanRecord(
        format=PLAN_FORMAT,
        product=f"darkforest {version('darkforest')}",
        created=now(),
        spec=spec_record(spec),
        rules_hash=find_game(spec.game).rules_hash.hex(),
        prompt_version=PROMPT_VERSION,
        reader_version=READER_VERSION,
        seed_source=source,
        seed_commitment=commitments.commitment(kept.seed, kept.seed_salt),
        schedule=ScheduleRecord(
            matches=_schedule(spec, groups, b"", origin, ()).matches,
            line_ups=stored_form(groups),
        ),
        origin=origin,
        tasks=commitments.digest(stored) if stored else None,
        holdout=holdout,
        scorecard=scorecard,
    )
    return _plan(record, spec, stored), kept


def _line_ups(spec: Spec) -> list[list[int]]:
    names = [agent.name for agent in spec.agents]
    if spec.references:
        groups = rivals_in_gauntlet(len(spec.references), spec.seats)
        return [[names.index(spec.references[each]) for each in group] for group in groups]
    if spec.seats == 1 or not _is_rotated(spec):
        return [list(range(len(names)))]
    return line_ups(len(names), spec.seats, spec.deals, find_game(spec.game).alternating_teams)


def write_plan(folder: RunFolder, plan: Plan, kept: SecretsRecord) -> None:
    """The secrets go first: a plan without them could never be played."""
    record = plan.record.model_dump(exclude=None if plan.scorecard else {"scorecard"})
    for part in record["spec"].keys() & {"agents", "judges"}:
        record["spec"][part] = list(map(sealed_settings, record["spec"][part]))
    for table, keys in _statements(record):
        table.update({key: commitments.seal(table[key]) for key in keys})
    folder.forbid_conversion()
    disk.publish_json(folder.secrets, kept.model_dump(), mode=0o600)
    if plan.tasks is not None:
        disk.publish_json(folder.tasks, plan.tasks)
    disk.publish_json(folder.plan, record)


def _statements(record: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """The tables that hold the organiser's own words and paths, each with the keys of those."""
    if declared := record.get("spec", {}).get("disclosure"):
        yield declared, list(declared.keys())
    if options := record.get("spec", {}).get("task_options"):
        built_in = {"tasks": (None, "matrix", "novelty"), "scorecard": (None, "matrix")}
        own = [key for key, names in built_in.items() if options.get(key) not in names]
        about_own = ("contamination", "subjects", "exclude", "columns") if "tasks" in own else ()
        yield options, own + [key for key in ("name", *about_own) if key in options]
    if holdout := record.get("holdout"):
        yield holdout, ["creation", "evaluation"]


def plan_digest(folder: RunFolder) -> str:
    """What identifies a plan, whatever a release has withheld of it."""
    return commitments.digest(disk.read_json(folder.plan))


def stored_agents(folder: RunFolder) -> list[dict[str, Any]]:
    """The entries of a sound plan's agents, newcomers included. What is withheld shows as a commitment."""
    agents: list[dict[str, Any]] = commitments.opened(disk.read_json(folder.plan)["spec"]["agents"])
    for entry in (commitments.opened(disk.read_json(path)) for path in folder.entries()):
        agents = [agent for agent in agents if agent.get("name") not in entry.get("withdrawn", ())]
        agents += entry.get("agents", ())
    return agents


def read_plan(folder: RunFolder) -> Plan:
    """Raises Damage if `plan.json` is not a plan."""
    data = readable_plan(disk.read_json(folder.plan))
    try:
        if type(data.get("format")) is int and data["format"] > PLAN_FORMAT:
            raise Damage("incomplete", "plan.json names a later format; upgrade darkforest")
        for table, keys in _statements(data):
            for key in keys:
                if commitments.is_withheld(table.get(key)):
                    table[key] = None if key == "vendors" else WITHHELD
        record = validated(PlanRecord, data, lambda place: "plan.json")
        if record.reader_version > READER_VERSION:
            raise Damage("incomplete", "plan.json names a later reader of replies; upgrade darkforest")
        if "holdout" in record.spec or (record.seed_source == "holdout") != (record.holdout is not None):
            raise Damage("corrupt", "plan.json does not name its holdout as a plan does")
        tasks = None if record.tasks is None else disk.read_json(folder.tasks)
        if tasks is not None and commitments.digest(tasks) != record.tasks:
            raise Damage("corrupt", "tasks.json does not hold the tasks that plan.json names")
        return _plan(record, _spec_in(record), tasks, list(read_entries(folder)))
    except InputError as error:
        raise Damage("corrupt", str(error)) from None
    except AttributeError:
        raise Damage("corrupt", "plan.json is not a plan") from None


def _spec_in(record: PlanRecord) -> Spec:
    spec = parse_spec(record.spec, lambda place: "plan.json, spec")
    if record.format == 1:
        # Such a plan does not name this policy, because a model that timed out always forfeited its turn.
        return spec.model_copy(update={"policy": spec.policy.model_copy(update={"timeouts": "forfeit"})})
    return spec


def read_secrets(folder: RunFolder) -> SecretsRecord:
    try:
        return validated(SecretsRecord, disk.read_json(folder.secrets), lambda place: "secrets.json")
    except InputError as error:
        raise Damage("corrupt", str(error)) from None


def read_seed(folder: RunFolder, plan: Plan) -> bytes:
    """The run's seed. Raises Damage unless it is the one that the plan committed to."""
    kept = read_secrets(folder)
    if commitments.commitment(kept.seed, kept.seed_salt) != plan.record.seed_commitment:
        raise Damage("corrupt", "secrets.json does not hold the seed that plan.json committed to")
    return bytes.fromhex(kept.seed)


def _plan(
    record: PlanRecord, spec: Spec, stored: dict[str, Any] | None, history: Sequence[Entry] = ()
) -> Plan:
    groups, tasks = record.schedule.groups(), tasks_in(stored)
    if (history or spec.stopping) and (record.origin or spec.has_person):
        raise InputError("plan.json: only a run that agents played can be extended or stopped early.")
    if stored is not None and task_is_episode(spec.game) and not is_imported(spec):
        raise InputError("plan.json: it sets draws or moves in advance, which only imported episodes may.")
    if _fit(groups, spec):
        schedule = _schedule(spec, groups, bytes.fromhex(record.rules_hash), record.origin, tasks)
        if record.schedule.matches == schedule.matches <= MAX_MATCHES:
            stages = stages_of(spec, schedule, history)
            return Plan(record, stages[-1].spec, stages[-1].schedule, stored, history, stages)
    raise InputError("plan.json: the schedule does not fit the spec's deals, seats and agents.")


def _fit(groups: list[list[int]], spec: Spec) -> bool:
    seats = spec.options.get("seats")
    if any(max(group) >= len(spec.agents) for group in groups):
        return False
    if spec.schedule != "gauntlet":
        return not spec.references and all(seats in (1, len(group)) for group in groups)
    seated = {spec.agents[agent].name for group in groups for agent in group}
    are_references = seated == set(spec.references or ()) and bool(spec.contestants)
    return are_references and all(len(group) + 1 == seats for group in groups)


def _is_rotated(spec: Spec) -> bool:
    return kind_of_game(spec.game).rotated and not spec.has_person and not was_seated_elsewhere(spec)


def was_seated_elsewhere(spec: Spec) -> bool:
    """Whether another arena chose who met whom, and in which seats. Its readjudication keeps those too."""
    return spec.seats > 1 and is_imported(spec)


def is_imported(spec: Spec) -> bool:
    return all(isinstance(agent, ImportedAgent) for agent in spec.agents)


def _schedule(
    spec: Spec,
    groups: list[list[int]],
    rules: bytes,
    origin: Origin | None,
    tasks: Sequence[Mapping[str, Any]],
) -> Schedule:
    names = [[spec.agents[agent].name for agent in group] for group in groups]
    mark = origin.mark() if origin else None
    if kind_of_game(spec.game).pooled:
        tasks = [_names_to_mask(spec, tasks)]
    parts = (spec.game, rules, spec.game_options, spec.policy.retries, spec.deals, names, mark, tasks)
    if isinstance(origin, Rerun):
        return Repeats(*parts, of_match=origin.match, of_deal=origin.deal, rotation=origin.rotation)
    if spec.references:
        return Gauntlet(*parts, contestants=spec.contestants)
    if not _is_rotated(spec):
        return Unrotated(*parts)
    return Solos(*parts, starts=[0, *accumulate(map(len, groups))]) if spec.seats == 1 else Schedule(*parts)


class _PanelTask(TypedDict):
    id: str
    names: list[str]


def _names_to_mask(spec: Spec, original: Sequence[Mapping[str, Any]]) -> _PanelTask:
    """A peer review's task. A rerun also masks the names of its `original`, whose challenges it may keep."""
    names = {agent.name for agent in spec.agents} | {agent.model for agent in spec.models}
    return {"id": "panel", "names": sorted(names.union(*(task.get("names", ()) for task in original)))}
