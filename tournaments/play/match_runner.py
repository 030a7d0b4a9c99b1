"""One start of a run that has models or programs: many matches at once, in one event loop.

An unfinished match is simply played again from its first move. The call log answers whatever it has
answered before, so the match continues where it stopped and no logged reply is paid for twice.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse
from typing import Any, Self

from ...agents.person import Person
from ...engine import Answer, InputError, Match, Tool
from ...engine.match import Decision
from ...exams.tools import Timed
from ...games import find_game
from ...providers.batching.caller import MOST_WAITING, BatchCaller
from ...providers.call_records import JournalRecord
from ...providers.errors import Outage, SetupError, Stop, StopKind, StopReason
from ...providers.retries import Timeouts
from ...providers.spend import Spend
from ...records.logs import LogLine, SeatKey, TurnLine, UnfinishedRecord, is_seat_call
from ...records.origins import Script
from ...records.plan import Plan, now
from ...records.progress import Progress
from ...records.schedule import Schedule
from ...records.spec import PersonAgent, Spec
from ...replays import encode_match
from ...replays.calllog import CallLog
from ...replays.folder import RunFolder
from ...workers.concurrency import side_by_side, work_through, work_through_together
from ...workers.pacing import Pacer
from ...workers.processes import cores
from ...workers.stopping import INTERRUPTED, StopState, reason_of
from .estimate import guess_for
from .match_writer import MatchWriter
from .opening import script_of
from .seats import BotSeat, LoggedSeat, ProgramSeat, Seat, SeatContext, TurnId, seat_for, turn_id

_SHARE_SPENT = StopReason(StopKind.BUDGET, "this worker's share of the budget is used up")
# The `kind` of an `unfinished` record is part of the stored format. Any stop not listed here is "stopped".
_STORED_KINDS = {StopKind.INTERRUPTED: "interrupted", StopKind.OUTAGE: "outage", StopKind.ERROR: "error"}


@dataclass(frozen=True)
class Assignment:
    """What a runner is to play: all that a run lacks, or on a cluster one worker's part of that."""

    schedule: Schedule
    gaps: list[range]  # the numbers of the matches
    script: Script  # in a rerun, the answers that are kept
    guess: tuple[float, float]  # the dollars and tokens of one match
    reader_version: int  # the plan's
    spend: Spend | None = None  # the run's, where that is more than the calls that the runner is told of
    is_share: bool = False  # its budgets are a share of the run's
    # A program that times out loses its turn, so it keeps the `timeout_s` that the run began with.
    program_timeout_s: float | None = None
    timeouts: Timeouts = Timeouts.OUTAGE

    @classmethod
    def of(cls, folder: RunFolder, plan: Plan, spec: Spec, gaps: list[range]) -> Self:
        schedule, script = plan.schedule, script_of(folder, plan)
        return cls(
            schedule,
            gaps,
            script,
            guess_for(spec, schedule),
            plan.record.reader_version,
            program_timeout_s=plan.spec.limits.timeout_s,
            timeouts=_timeouts_of(plan),
        )

    def playable(self, stop: StopState) -> Iterator[int]:
        """The matches in order, but for those of an agent whose server is down by the time that they are due."""
        for number in chain(*self.gaps):
            if not stop.down or stop.down.keys().isdisjoint(self.schedule.seats(number)):
                yield number


def _timeouts_of(plan: Plan) -> Timeouts:
    if plan.spec.policy.timeouts == "outage":
        return Timeouts.OUTAGE
    return Timeouts.ALWAYS_FORFEIT if plan.record.format == 1 else Timeouts.TIME_CONTROL


class MatchRunner:
    """`past` yields the records of the call log, and `save` is given the matches that are finished."""

    def __init__(
        self,
        assignment: Assignment,
        seed: bytes,
        spec: Spec,
        log: CallLog,
        past: Iterable[LogLine],
        save: Callable[[range, bytes], object],
        person: Person | None = None,
    ) -> None:
        self.failures = 0  # failed orders
        self._schedule, self._gaps, self._script = assignment.schedule, assignment.gaps, assignment.script
        self._is_share = assignment.is_share
        self._seed = seed
        self._writer = MatchWriter(save, assignment.schedule.matches)
        self._done = assignment.schedule.matches - sum(map(len, self._gaps))
        self._agents = {agent.name: agent for agent in spec.agents}
        self._unreached: dict[int, set[str]] = {}  # by match, the agents that had an outage in it
        turns: dict[TurnId, TurnLine] = {}
        caller = BatchCaller(
            self,
            spec.limits,
            spec.policy.outage_retries,
            self._calls(past, turns),
            self._is_open,
            timeouts=assignment.timeouts,
        )
        caller.spend = assignment.spend or caller.spend
        self.stop = StopState(caller.halt)
        self._playable = assignment.playable(self.stop)
        self._batched = {agent.name for agent in spec.models if agent.batch}
        self._playable_in_batches: Iterator[int] = iter(())
        if self._batched:
            self._playable_in_batches = filter(self._is_batched, self._playable)
            self._playable = filterfalse(self._is_batched, assignment.playable(self.stop))
        self._context = SeatContext(
            find_game(spec.game),
            spec,
            caller,
            log,
            turns,
            assignment.reader_version,
            person,
            assignment.program_timeout_s,
        )
        # Tests have a time limit, so no more of them run at once than there are cores.
        self._tool_slots = asyncio.Semaphore(cores())
        self._pacer = Pacer(spec.limits, assignment.guess, caller.spend)

    async def append(self, record: JournalRecord, private: Mapping[str, object]) -> None:
        """The caller's journal. Only an answer that arrives now shows that a server is up."""
        if record["type"] == "reply" and record["failure"] != "outage":
            self.stop.count_answer(record["key"]["agent"])
        await self._context.log.append(record, private)

    def _is_batched(self, number: int) -> bool:
        return not self._batched.isdisjoint(self._schedule.seats(number))

    def _is_open(self, key: SeatKey) -> bool:
        return any(key["match"] in gap for gap in self._gaps)

    def _calls(self, past: Iterable[LogLine], turns: dict[TurnId, TurnLine]) -> Iterator[JournalRecord]:
        """The logged calls. Programs' turns are sorted into `turns` on the way."""
        for record in past:
            if is_seat_call(record) or record["type"] == "submission":
                yield record
            elif record["type"] == "turn" and self._is_open(record["key"]):
                turns[turn_id(record["key"], record["view_hash"])] = record

    def progress(self) -> Progress:
        spend = self._context.caller.spend
        failures = self.failures + spend.failures.get("outage", 0)
        counts = (spend.calls, failures, spend.cost_usd, self._context.caller.unknown_calls)
        return Progress(self._done, self._schedule.matches, *counts, self.stop.is_stopped)

    async def play(self) -> None:
        # No more matches are open than calls may be in flight, so a stop leaves few of them half paid for.
        concurrency = min(self._context.spec.limits.concurrency, sum(map(len, self._gaps)))
        in_batches = MOST_WAITING * len(self._batched)
        try:
            async with self._context.caller:
                await side_by_side(
                    work_through(self._playable, self._attempt, concurrency, self.stop, self._pacer.admit),
                    work_through_together(self._playable_in_batches, self._attempt, in_batches, self.stop),
                )
        except Exception:
            await self._writer.flush()  # one match's failure does not cost the finished ones
            raise
        await self._writer.flush()

    async def _attempt(self, number: int) -> None:
        if self._is_share and self._pacer.is_overdrawn:
            self.stop.halt(_SHARE_SPENT)
            return
        try:
            data = await self._play_match(number)
        except Outage as outage:
            self.stop.leave_unfinished(str(outage))
            self._log_unfinished(number, StopReason(StopKind.OUTAGE, str(outage)))
        except (Stop, SetupError, InputError) as error:
            self._log_unfinished(number, self.stop.halt(reason_of(error)))
        else:
            await self._writer.add(number, data)
            self._done += 1

    def _log_unfinished(self, number: int, reason: StopReason) -> None:
        outages = sorted(self._unreached.pop(number, ()))
        if self._is_share and reason.kind is StopKind.BUDGET:
            return  # the match only passes to another worker, so its attempt has not ended
        kind = _STORED_KINDS.get(reason.kind, "stopped")
        record: UnfinishedRecord = {
            "type": "unfinished",
            "match": number,
            "time": now(),
            "kind": kind,
            "outages": outages,
        }
        self._context.log.write(record, {"reason": reason.message})

    async def _play_match(self, number: int) -> bytes:
        header = self._schedule.header(number, self._seed)
        seats = [
            seat_for(
                self._context,
                self._agents[name],
                self._schedule.agent_seed(self._seed, number, seat),
                header.task,
            )
            for seat, name in enumerate(header.seats)
        ]
        match = Match(self._context.game, header)
        for seat, name in enumerate(header.seats):
            if self._context.person and isinstance(self._agents[name], PersonAgent):
                self._context.person.told = partial(match.seen, seat)
        try:
            while match.outcome is None:
                if match.tool:
                    match.supply(await self._use(match.tool, number))
                    continue
                asking = [self._ask(seats[d.view.seat], match, d) for d in match.pending]
                # One seat's outage must not abandon the paid calls of the others.
                answers = await asyncio.gather(*asking, return_exceptions=True)
                _raise_worst(answers)
                before = match.failed_tries
                match.submit([answer for answer in answers if isinstance(answer, Answer)])
                self.failures += match.failed_tries - before
        finally:
            await asyncio.gather(*(seat.program.close() for seat in seats if isinstance(seat, ProgramSeat)))
        return encode_match(header, match.frames)

    async def _use(self, tool: Tool, number: int) -> Any:
        timed = Timed(number, [])
        async with self._tool_slots:
            if self.stop.reason == INTERRUPTED and self._is_batched(number):
                raise Stop(INTERRUPTED)  # a whole batch of answers may be waiting here for their tests
            result = await asyncio.to_thread(timed, tool)
        self._context.log.write(timed.uses[0], {})
        return result

    async def _ask(self, seat: Seat, match: Match, decision: Decision) -> Answer:
        number, tries, view = decision
        agent = match.header.seats[view.seat]
        key: SeatKey = {
            "match": match.header.match,
            "seat": view.seat,
            "decision": number,
            "try": tries,
            "agent": agent,
        }
        if kept := self._script.get((number, tries)):
            if isinstance(seat, BotSeat):
                await seat.answer(view, key)  # so that its memory and its dice are as they were
            return kept
        if self.stop.reason is not None and isinstance(seat, LoggedSeat):
            raise Stop(self.stop.reason)  # a model's seat learns this from the Caller
        try:
            return await seat.answer(view, key)
        except Outage as outage:
            self._unreached.setdefault(match.header.match, set()).add(agent)
            if not outage.is_isolated:
                self.stop.count_outage(str(outage), agent)
            raise Outage(f"{agent}: {outage}") from None
        except Stop as stop:
            self.stop.halt(stop.reason)
            raise


def _raise_worst(results: Sequence[object]) -> None:
    """Our own bug, or a failed write, must not hide behind another seat's outage."""
    errors = [result for result in results if isinstance(result, BaseException)]
    for error in errors:
        if not isinstance(error, Outage | Stop):
            raise error
    if errors:
        # An outage comes before a stop, which it may have caused.
        raise next((error for error in errors if isinstance(error, Outage)), errors[0])
