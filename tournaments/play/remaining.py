"""What a half-played run still has to ask of its models and judges, by the calls that it has made. Read only."""

from collections import Counter, defaultdict
from itertools import chain, groupby, islice
from random import Random
from typing import NamedTuple

from ...judges.base import Scope
from ...judges.model import ModelBacked
from ...judges.store import info_of
from ...providers.call_records import CallRecord
from ...providers.messages import Usage
from ...providers.spend import Spend
from ...records.logs import is_seat_call
from ...records.plan import Plan
from ...records.saved import SavedRun
from ...records.spec import ModelAgent
from ...replays import Replay
from ..judging.calls import calls_in
from ..judging.workload import Workload
from .pricing import Demand, Measured, likely_reply
from .rehearsal import REHEARSALS, TASK_REHEARSALS, Load, Rehearsal, judging_load


class Need(NamedTuple):
    """What is still to be asked of one model or judge."""

    matches: int
    demand: Demand
    measured: Measured


class Remaining:
    def __init__(self, run: SavedRun, plan: Plan) -> None:
        """`plan` is the run's, or what an extension would make of it."""
        self._run, self._schedule = run, plan.schedule
        self._finished = set(chain(*plan.counted(file.matches for file in run.folder.stretches())))
        # A closed run is never played on, also if it lacks matches.
        self._gaps = [] if run.root and plan.history == run.plan.history else plan.missing(run.folder)
        self.matches = sum(map(len, self._gaps))
        self.newcomers = plan.stages[-1].newcomers
        self.waiting = run.waiting_in_batches()
        self.spend = Spend()
        self._all: defaultdict[str, Measured] = defaultdict(Measured)
        self._in_finished: defaultdict[str, Measured] = defaultdict(Measured)
        self._begun: defaultdict[str, set[int]] = defaultdict(set)
        self._played = Counter(name for n in self._finished for name in set(self._schedule.seats(n)))
        for record in run.calls():
            if is_seat_call(record):
                self.spend.add(record)
                name, match = record["key"]["agent"], record["key"]["match"]
                _measure(self._all[name], record)
                if match in self._finished:
                    _measure(self._in_finished[name], record)
                elif self._schedule.counts(match):
                    self._begun[name].add(match)

    def of_agent(self, agent: ModelAgent, rehearsal: Rehearsal) -> Need:
        name = agent.name
        measured, finished = self._all[name], self._in_finished[name]
        matches = self._schedule.matches_of().get(name, 0) - self._played[name] if self._gaps else 0
        if not matches:
            return Need(0, Demand(0, 0, 0), measured)
        done, left = self._loads(agent, rehearsal, matches)
        calls, read = left.calls, left.tokens
        if finished.answered and done.calls:
            # The rehearsal only says how the rest compares with what is done. The amounts are the run's own.
            calls *= finished.answered / done.calls
            if finished.calls:
                read *= finished.input_per_call * finished.answered / done.tokens
        # The replies in unfinished matches are paid for. They may outnumber the guess for those matches.
        unbegun = 1 - len(self._begun[name]) / matches
        calls = max(calls - (measured.answered - finished.answered), calls * unbegun)
        read = max(read - ((measured.tokens.input or 0) - (finished.tokens.input or 0)), read * unbegun)
        reply = measured.output_per_call if measured.calls else likely_reply(agent)
        return Need(matches, Demand(calls, read, calls * reply), measured)

    def _loads(self, agent: ModelAgent, rehearsal: Rehearsal, left: int) -> tuple[Load, Load]:
        """The rehearsed prompts of an agent's finished matches, and those of its others."""
        played = self._played[agent.name]
        if len(self._schedule.tasks) <= 1:
            each = rehearsal.load_of(agent).times(1 / (played + left))
            return each.times(played), each.times(left)

        def load(numbers: list[int]) -> Load:
            own = [number for number in numbers if agent.name in self._schedule.seats(number)]
            some = Random(0).sample(own, min(len(own), TASK_REHEARSALS))
            return rehearsal.load_in(agent, some).times(len(own) / max(len(some), 1))

        return load(sorted(self._finished)), load(list(chain(*self._gaps)))

    def deals_played(self) -> list[Replay]:
        """Some whole deals, which show a judge's prompts better than a rehearsal does."""
        schedule = self._schedule
        step = max(len(set(map(schedule.deal, self._finished))) // REHEARSALS, 1)
        deals = (
            (deal, list(own)) for deal, own in groupby(self._run.matches(), lambda each: each.header.deal)
        )
        whole = (own for deal, own in deals if len(own) == len(schedule.matches_in(deal)))
        return list(chain(*islice(whole, 0, None, step)))

    def of_judge(self, judge: ModelBacked, sample: list[Replay]) -> Need:
        """`sample` stands for all the matches, as long as some are not played."""
        scope = Scope(set(map(self._schedule.deal, self._finished)), one_order=False, probes=False)
        folder = self._run.additions.judgments
        if begun := info_of(folder, judge.info.name):
            judge.adopt(begun)
        workload = Workload(self._run, judge, scope, folder, [])
        measured = Measured()
        for record in calls_in(stored) if (stored := workload.stored) else ():
            self.spend.add(record)
            _measure(measured, record)
        saved, left = judging_load(judge, self._run.matches()), Load()
        for prompt in judge.unpaid_prompts(workload.backlog):
            if not judge.cannot_fit(prompt):
                left.add(prompt)
        paid = Demand(saved.calls - left.calls, saved.tokens - left.tokens, 0)
        calls, read = left.calls, left.tokens
        if self._gaps:
            whole = judging_load(judge, sample, self._schedule.matches / len(sample))
            is_begun = measured.answered > 0
            calls = max(whole.calls - paid.calls * is_begun, calls)
            read = max(whole.tokens - paid.input * is_begun, read)
        if measured.calls and paid.calls > 0 and paid.input > 0:
            read *= measured.input_per_call / (paid.input / paid.calls)
        reply = measured.output_per_call if measured.calls else likely_reply(judge.settings)
        matches = round(self._schedule.matches * calls / max(calls + paid.calls, 1))
        return Need(matches, Demand(calls, read, calls * reply), measured)


def _measure(measured: Measured, record: CallRecord) -> None:
    if record["type"] == "reply" and record["failure"] != "outage":
        measured.add(Usage.from_record(record["usage"]), record["cost_usd"])
