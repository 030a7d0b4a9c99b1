"""What a run holds about one match beside its replay: its calls and judgments, and whether they fit it."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from ...judges.items import cited_event
from ...judges.judgment import JudgeInfo, Judgment
from ...judges.replacing import replaced_among
from ...judges.store import JudgmentSet
from ...records.logs import SeatLine, checked, is_seat_line
from ...records.origins import Import, Readjudication
from ...records.saved import SavedRun
from ...records.spec import Agent, ModelAgent
from ...replays import Damage
from ...replays.commitments import WITHHELD
from ...tournaments.play.opening import script_of
from ...verification.calls import CallChecker
from ...verification.matches import check_matches
from .imported import NO_TRIES, ImportedTries, tries_among
from .library import Library
from .logs import judges_of
from .story import Story

_REPLACED = "replaced by a later verdict"
# Stand in for withheld fields while a record's shape is checked.
_BLANKS: dict[str, object] = {"prompt_hash": "", "view_hash": "", "answer": [None, None]}


@dataclass
class MatchRecords:
    agents: dict[str, Agent] = field(default_factory=dict[str, Agent])
    calls: list[SeatLine] = field(default_factory=list[SeatLine])
    imported: ImportedTries = field(default_factory=lambda: NO_TRIES)
    opinions: list[tuple[JudgeInfo, list[Judgment]]] = field(
        default_factory=list[tuple[JudgeInfo, list[Judgment]]]
    )
    cited: set[int] = field(default_factory=set[int])  # events
    prompts: int | None = None  # that were checked against the call log; None if that could not be done
    problems: list[str] = field(default_factory=list[str])


def records_of(library: Library, story: Story) -> MatchRecords:
    """What cannot be read is named in `problems`, and the rest is still returned."""
    run, records = library.run, MatchRecords()
    if run is None:
        return records
    records.agents = {agent.name: agent for agent in run.plan.spec.agents}
    header, schedule = story.header, run.plan.schedule
    if header.match >= schedule.numbers or schedule.seats(header.match) != list(header.seats):
        records.problems.append("its seats are not those of the plan")
        return records
    for read in (_read_calls, _read_opinions):
        try:
            read(library, run, story, records)
        except Damage as damage:
            records.problems.append(str(damage))
        except OSError as error:
            records.problems.append(f"{error.filename} cannot be read ({error.strerror})")
    return records


def instructions_withheld(agent: Agent) -> bool:
    return isinstance(agent, ModelAgent) and agent.instructions == WITHHELD


def _read_calls(library: Library, run: SavedRun, story: Story, records: MatchRecords) -> None:
    match = story.header.match
    logged = list(checked(_BLANKS | each for each in library.log(run.folder.calls).records(match)))
    records.imported = tries_among(logged, match)
    for record in logged:
        if is_seat_line(record) and record["key"]["match"] == match:
            records.calls.append(record)
    elsewhere = isinstance(run.plan.record.origin, Import | Readjudication)
    withheld = any(call.get("withheld") for call in records.calls) or any(
        instructions_withheld(records.agents[name]) for name in story.header.seats
    )
    if story.status == "verified" and not elsewhere and not withheld:
        call_checker = CallChecker(run.plan, lambda _: records.calls, script_of(run.folder, run.plan))
        found, _ = check_matches("the call log", [story.replay], call_checker=call_checker)
        records.problems += found.problems
        records.prompts = None if found.problems else found.prompts


def _read_opinions(library: Library, run: SavedRun, story: Story, records: MatchRecords) -> None:
    match, digest = story.header.match, story.replay.digest.hex()
    for each in sorted(judges_of(run), key=lambda each: each.info.name):
        said: list[Judgment] = []
        for judgment in _judgments(library, each, match):
            digests = {subject.digest for subject in judgment.subjects if subject.match == match}
            if digests == {digest} and judgment.probe is None:
                said.append(judgment)
            elif digests - {digest} and story.status == "verified":
                raise Damage("corrupt", f"{each.info.name} judged a match {match} that is not this one")
        for place in replaced_among(said):
            said[place] = said[place].model_copy(update={"flags": [*said[place].flags, _REPLACED]})
        records.opinions.append((each.info, said))
        cites = filter(None, (cited_event(cite) for judgment in said for cite in judgment.cites))
        records.cited.update(event for its_match, event in cites if its_match == match)


def _judgments(library: Library, source: JudgmentSet, match: int) -> list[Judgment]:
    records = library.log(source.log).records(match)
    try:
        return [Judgment.model_validate(record) for record in records if record.get("type") == "judgment"]
    except ValidationError:
        raise Damage("corrupt", f"judgments/{source.path.name} holds a record that is no judgment") from None


def standing_of(story: Story, records: MatchRecords | None) -> tuple[str, list[str]]:
    """The match's verification state, and what that rests on."""
    if records and records.problems:
        return "corrupt", story.problems + records.problems
    if story.problems:
        return story.status, story.problems
    if records is None:
        return "checking", ["Its calls and judgments are being read."]
    lines = [f"Its seal holds, and the rules give all {len(story.events):,} events from the recorded orders."]
    if records.prompts is None:
        lines.append("No call log was compared with it.")
    elif records.calls:
        lines.append(
            f"Its orders are those in the call log, and {records.prompts:,} prompts match their hashes."
        )
    return "verified", lines
