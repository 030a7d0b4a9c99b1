"""A trial's real calls: a few decisions of each model, in matches that are otherwise rehearsed.

They go through the seats and the Caller that a run uses. Nothing is written, and a fault ends the
calls of that one model alone.
"""

import asyncio
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...agents.reply import READER_VERSION
from ...engine import Answer, Match, Text, View
from ...engine.orders import Illegal, accepts, verdict
from ...providers.call_records import JournalRecord
from ...providers.caller import Caller
from ...providers.errors import Outage, SetupError, Stop, StopKind, StopReason
from ...providers.messages import Prompt, Reply, estimate_tokens
from ...providers.preflight import preflight
from ...providers.retries import Timeouts
from ...providers.settings import ModelSettings
from ...providers.spend import Spend
from ...records.logs import SeatKey
from ...records.spec import ModelAgent, Spec
from ...replays import Replay
from ...replays.calllog import CallLog
from ...workers.stopping import INTERRUPTED
from .rehearsal import Rehearsal, kind_of_request, replay_of, spread
from .seats import ModelSeat, SeatContext

DECISIONS = 4  # of each model
QUESTIONS = 6  # in an exam, where the length of replies differs more
# A broken server should show soon, and a trial that met a passing fault is cheap to repeat.
_OUTAGE_RETRIES = 2


@dataclass
class Call:
    """One answered call."""

    size: int  # of its prompt, by `estimate_tokens`
    reply: Reply
    kind: str = ""
    is_retry: bool = False
    is_typical: bool = True  # the longest prompt is asked for its length, and is no fair sample of replies
    # Why the reply was of no use: a failure's kind and a reason in our own words.
    fault: tuple[str, str] | None = None

    @property
    def is_counted(self) -> bool:
        return None not in (self.reply.usage.input, self.reply.usage.output)


@dataclass
class Subject:
    """A model or a judge, and what it has done in the trial."""

    name: str
    settings: ModelSettings
    calls: list[Call] = field(default_factory=list[Call])
    stopped: StopReason | None = None  # why it is asked no more
    # Its calls are made one at a time, so that a bad key costs one call and a prompt cache has time to fill.
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def longest_reply(self) -> int | None:
        return max((call.reply.usage.output or 0 for call in self.calls if call.is_counted), default=None)

    def is_untried(self, size: int) -> bool:
        """Whether a prompt of this size is longer than any that was sent, and so may not fit the context."""
        return size > max((call.size for call in self.calls), default=size)


class _NoJournal:
    async def append(self, record: JournalRecord, private: Mapping[str, object]) -> None:
        """Nothing resumes a trial, so nothing is kept."""


class TrialCaller(Caller):
    """Keeps each model's last call. All models share the spec's budget and its limits for each server."""

    def __init__(self, spec: Spec, spend: Spend, timeouts: Timeouts) -> None:
        retries = min(spec.policy.outage_retries, _OUTAGE_RETRIES)
        super().__init__(_NoJournal(), spec.limits, retries, timeouts=timeouts)
        self.spend = spend
        self.last: dict[object, Call] = {}  # by agent

    async def ask(self, settings: ModelSettings, prompt: Prompt, key: Mapping[str, object]) -> Reply:
        # A batch may take a day, so a trial makes ordinary calls.
        reply = await super().ask(settings.model_copy(update={"batch": None}), prompt, key)
        self.last[key.get("agent")] = Call(estimate_tokens(prompt), reply)
        return reply

    def halt(self, reason: StopReason = INTERRUPTED) -> None:
        """What stops a whole run stops only the call that met it. Another model's may still fit the budget."""
        if reason.kind is StopKind.BUDGET:
            raise Stop(reason)
        if reason.kind is StopKind.INTERRUPTED:
            super().halt(reason)


def why_stopped(error: Outage | Stop | SetupError) -> StopReason:
    if isinstance(error, Stop):
        return error.reason
    return StopReason(StopKind.OUTAGE if isinstance(error, Outage) else StopKind.SETUP, str(error))


async def reach(subject: Subject, spec: Spec) -> None:
    try:
        await preflight(subject.settings, spec.limits)
    except SetupError as error:
        subject.stopped = why_stopped(error)


class ModelTrial:
    """Asks the models. `rehearsal` plays every turn that is not asked for, and is told the real answers."""

    def __init__(self, rehearsal: Rehearsal, caller: TrialCaller, subjects: Iterable[Subject]) -> None:
        self._rehearsal, self._caller = rehearsal, caller
        self._subjects = {subject.name: subject for subject in subjects}
        # Only programs write to the log of a seat's context, and none plays here. So no file is made.
        self._context = SeatContext(
            rehearsal.game, rehearsal.spec, caller, CallLog(Path()), {}, READER_VERSION
        )

    async def play(self) -> list[Replay]:
        """The matches in which the models were asked, in order."""
        rehearsal = self._rehearsal
        if rehearsal.spec.task_options is not None:
            numbers = rehearsal.matches_in(spread(range(len(rehearsal.schedule.tasks)), QUESTIONS))
            every_turn = dict.fromkeys(self._subjects, range(2**31))
            matches = await asyncio.gather(*(self._play(number, every_turn) for number in numbers))
        else:
            matches = await asyncio.gather(*(self._play(*each) for each in sorted(self._turns().items())))
        return list(map(replay_of, matches))

    def _turns(self) -> dict[int, dict[str, Container[int]]]:
        """By match and model, which of its decisions are real. They lie apart, because prompts grow."""
        turns: dict[int, dict[str, Container[int]]] = {}
        for agent in self._rehearsal.spec.models:
            wanted = DECISIONS if agent.name in self._subjects else 0
            for number in self._rehearsal.matches_of(agent.name):
                if not wanted:
                    break
                decisions = round(self._rehearsal.load_in(agent, [number]).calls)
                # The first decision is among them, because a real match may end sooner than this one did.
                chosen = sorted({0, *spread(range(1, decisions), wanted - 1)})[:decisions]
                turns.setdefault(number, {})[agent.name] = chosen
                wanted -= len(chosen)
        return turns

    async def _play(self, number: int, turns: Mapping[str, Container[int]]) -> Match:
        match, bots = self._rehearsal.begin(number)
        names = match.header.seats
        seats = {n: self._seat(name, match.header.task) for n, name in enumerate(names) if name in turns}
        made: Counter[str] = Counter()
        real: set[int] = set()
        asked: list[Call] = []

        async def answer(decision: int, tries: int, view: View) -> Answer:
            name = names[view.seat]
            if decision in real:
                key: SeatKey = {
                    "match": number,
                    "seat": view.seat,
                    "decision": decision,
                    "try": tries,
                    "agent": name,
                }
                if given := await self._ask(seats[view.seat], view, key, asked):
                    return given
            if isinstance(view.request.legal, Text):
                # Models read these texts, so they are the game's stock phrases and no filler.
                return Answer(bots[view.seat].act(view))
            return self._rehearsal.stand_in(name, bots[view.seat], view)

        while match.outcome is None:
            for decision, tries, view in match.pending:
                if tries == 1 and (name := names[view.seat]) in turns:
                    if made[name] in turns[name]:
                        real.add(decision)
                    made[name] += 1
            match.submit(await asyncio.gather(*(answer(*decision) for decision in match.pending)))
        # Only an exam has this fact. It says whether an answer could be found in the replies.
        is_sound = len(asked) == len(real) > 0 and not any(call.fault for call in asked)
        if is_sound and match.outcome.facts.get("answered") == 0:
            asked[-1].fault = "unanswered", ""
        return match

    def _seat(self, name: str, task: Mapping[str, object] | None) -> ModelSeat:
        agent = self._subjects[name].settings
        assert isinstance(agent, ModelAgent)
        return ModelSeat(self._context, agent, task)

    async def ask_longest(self, name: str) -> None:
        """Send the longest rehearsed prompt, which shows whether the model's context holds it."""
        longest = self._rehearsal.longest_views.get(name)
        if longest is None or not self._subjects[name].is_untried(longest[0]):
            return
        view = longest[1]
        key: SeatKey = {"match": 0, "seat": view.seat, "decision": 0, "try": 1, "agent": name}
        asked: list[Call] = []
        await self._ask(self._seat(name, None), view, key, asked)
        for call in asked:
            call.is_typical = False

    async def _ask(self, seat: ModelSeat, view: View, key: SeatKey, asked: list[Call]) -> Answer | None:
        """None if the model cannot be asked. The call is added to `asked`."""
        subject = self._subjects[key["agent"]]
        async with subject.lock:
            if subject.stopped:
                return None
            try:
                answer = await seat.answer(view, key)
            except (Outage, Stop, SetupError) as error:
                subject.stopped = why_stopped(error)
                return None
            call = self._caller.last.pop(subject.name, None)
        if call is None:
            return answer  # the seat was over its budget already, so nothing was sent
        call.kind, call.is_retry = kind_of_request(view), key["try"] > 1
        call.fault = _fault_in(view, answer, call.reply)
        subject.calls.append(call)
        asked.append(call)
        if answer.failure is None and accepts(view.request.legal, answer.order):
            self._rehearsal.hear(subject.name, view, answer)
        return answer


def _fault_in(view: View, answer: Answer, reply: Reply) -> tuple[str, str] | None:
    # A game's order stands if the cap cut off only padding. A text that the cap cut off is incomplete.
    if reply.failure and (answer.failure or isinstance(view.request.legal, Text)):
        return reply.failure, ""
    if answer.failure:
        return "seat_budget" if answer.failure == "over_budget" else answer.failure, ""
    if isinstance(answer.order, str) and not answer.order.strip():
        return "malformed", ""
    checked = verdict(view.request.legal, answer.order)
    return ("illegal", str(checked)) if isinstance(checked, Illegal) else None
