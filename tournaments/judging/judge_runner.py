"""Ask a model judge for its verdicts. Its set's log is the journal, so no answered call is paid for twice.

An outage leaves its case unjudged: it is never stored as a verdict. A judge has no time control, so its timeout
is an outage too.
"""

import asyncio
import logging
from collections.abc import Iterable, Iterator

from ...judges.cases import Key, key_of
from ...judges.model import Done, ModelBacked, Unit, Work
from ...judges.store import add_judgment
from ...providers.batching.caller import MOST_WAITING, BatchCaller
from ...providers.call_records import JournalRecord
from ...providers.errors import Outage, SetupError, Stop
from ...providers.settings import Limits
from ...records.plan import now
from ...records.progress import Progress
from ...replays.calllog import CallLog
from ...workers.concurrency import work_through, work_through_together
from ...workers.stopping import StopState, reason_of
from .calls import SharedKey, call_key, case_key, is_judge_key

_UNREAD_AT_FIRST = 10  # verdicts in a row, after which the user is told while there is still money to save


class JudgeRunner:
    """One start of one model judge. `past` holds every call that counts against the budget.

    `done` and `stored` are the keys of the judgments and of the shared records that the judge's set holds already.
    """

    def __init__(
        self,
        judge: ModelBacked,
        log: CallLog,
        limits: Limits,
        retries: int,
        past: Iterable[JournalRecord],
        done: set[Key],
        stored: Iterable[SharedKey],
    ) -> None:
        self.added = self._unread = 0
        self._judge, self._log, self._concurrency = judge, log, limits.concurrency
        # An earlier start may have ended between two lines of one piece of work. Neither is written twice.
        self._done = done
        self._recorded = set(stored)

        def is_open(key: object) -> bool:
            return is_judge_key(key) and key["judge"] == judge.info.name and case_key(key) not in done

        self.caller = BatchCaller(log, limits, retries, past, is_open)
        self.stop = StopState(self.caller.halt)

    def progress(self, before: int, total: int) -> Progress:
        spend = self.caller.spend
        counts = (spend.calls, sum(spend.failures.values()), spend.cost_usd, self.caller.unknown_calls)
        return Progress(before + self.added, total, *counts, self.stop.is_stopped, "judgments")

    async def run(self, stages: Iterable[Iterator[Unit]]) -> None:
        """Each stage ends before the next begins."""
        async with self.caller:
            for stage in stages:
                if self._judge.settings.batch:
                    await work_through_together(stage, self._decide, MOST_WAITING, self.stop)
                else:
                    await work_through(stage, self._decide, self._concurrency, self.stop)

    async def _answered(self, work: Work) -> Done:
        judge = self._judge
        await asyncio.sleep(0)  # work that sends nothing would otherwise never let the loop see Ctrl-C
        try:
            call = next(work)
            while True:
                key = call_key(judge.info.name, call.key)
                call = work.send(await self.caller.ask(judge.settings, call.prompt, key))
        except StopIteration as end:
            return end.value

    async def _decide(self, unit: Unit) -> None:
        try:
            done = await self._answered(self._judge.work(unit))
        except Outage as outage:
            self.stop.leave_unfinished(str(outage))
            if not outage.is_isolated:
                self.stop.count_outage(str(outage))
        except (Stop, SetupError) as error:
            self.stop.halt(reason_of(error))
        else:
            self.stop.count_answer()
            for record in done.records:
                if record.key not in self._recorded:
                    self._log.write(record.public, record.private)
            for judgment in done.judgments:
                if key_of(judgment) not in self._done:
                    add_judgment(self._log, judgment.model_copy(update={"time": now()}))
                    self.added += 1
                    self._unread += judgment.status == "unparsed"
                    if self.added == self._unread == _UNREAD_AT_FIRST:
                        logging.getLogger("darkforest").warning(
                            "%s: none of its first %d verdicts could be read. Ctrl-C stops it, and keeps what is paid for.",
                            self._judge.info.name,
                            _UNREAD_AT_FIRST,
                        )
