"""What one judge has been asked for, what its set already holds, and what the rest would cost."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...judges.base import Backlog, NamedJudge, Scope
from ...judges.cases import Case, Key, key_of
from ...judges.model import ModelBacked
from ...judges.store import JudgmentSet, existing
from ...providers.messages import ASSUMED_OUTPUT_TOKENS, estimate_tokens
from ...providers.prices import price_of
from ...providers.spend import Spend
from ...records.saved import SavedRun
from .calls import calls_in, case_key


@dataclass(frozen=True)
class Forecast:
    """For the calls that are still to be made, without retries."""

    calls: int
    input_tokens: int
    longest_prompt_tokens: int  # whether or not it fits
    too_long: int  # prompts that cannot fit the context, and will not be sent
    output_tokens: int  # at ASSUMED_OUTPUT_TOKENS a reply, or the cap if that is lower
    cost_usd: float | None
    max_cost_usd: float | None  # if every reply runs to the cap


@dataclass
class JudgeResult:
    """All but `wanted`, `added` and `remaining` describe the judge's whole set, earlier starts included."""

    name: str
    kind: str
    mode: str
    measures: str
    rubric: str | None
    wanted: int  # judgments that were asked for
    added: int
    remaining: int
    path: Path | None = None
    digest: str | None = None
    items: int = 0
    judgments: int = 0  # without the probes
    probes: int = 0
    statuses: dict[str, int] = field(default_factory=dict[str, int])  # of `judgments`
    problems: dict[str, int] = field(default_factory=dict[str, int])  # why they are not "ok"
    order_flips: int = 0  # items whose winner depends on the order
    bad_cites: int = 0  # judgments that cite what was not shown
    calls: int = 0
    cost_usd: float = 0.0  # known spend
    unknown_calls: int = 0  # calls whose cost is not known
    forecast: Forecast | None = None  # in a dry run, for a model


class Workload:
    """`members` are a panel's. It is asked only for the cases that all of them take."""

    def __init__(
        self, run: SavedRun, judge: NamedJudge, scope: Scope, folder: Path, members: list[NamedJudge]
    ) -> None:
        self.judge = judge
        self.backlog = Backlog(run.matches, scope)
        self._folder, self._members = folder, members
        self.refresh()
        self._before = len(self.done)
        # Each key maps to itself, so that those of the finished judgments need not be held a second time.
        self.wanted = {(key := case.key): key for case in self._cases()}

    @property
    def stored(self) -> JudgmentSet | None:
        return existing(self._folder, self.judge.info)

    @property
    def done(self) -> set[Key]:
        return self.backlog.done

    @property
    def remaining(self) -> int:
        return sum(key not in self.done for key in self.wanted)

    def refresh(self) -> None:
        """Read the judge's set again."""
        if stored := self.stored:
            self.backlog.done = {key_of(judgment) for judgment in stored.judgments()}
            replies = (r for r in calls_in(stored) if r["type"] == "reply" and r["failure"] != "outage")
            self.backlog.paid = {case_key(reply["key"]) for reply in replies} - self.done
        self.judge.resume(stored)

    def open_cases(self) -> Iterator[Case]:
        return (case for case in self._cases() if case.key not in self.done)

    def _cases(self) -> Iterator[Case]:
        scope = self.backlog.scope
        for case in self.judge.cases(self.backlog):
            if all(member.wants(case.item, scope) and member.takes(case) for member in self._members):
                yield case

    def forecast(self) -> Forecast | None:
        judge = self.judge
        if not isinstance(judge, ModelBacked):
            return None
        every = [
            (estimate_tokens(prompt), judge.cannot_fit(prompt))
            for prompt in judge.unpaid_prompts(self.backlog)
        ]
        sizes = [size for size, too_long in every if not too_long]
        longest = max((size for size, _ in every), default=0)
        cap, price = judge.settings.max_tokens, price_of(judge.settings)
        usual = min(ASSUMED_OUTPUT_TOKENS, cap or ASSUMED_OUTPUT_TOKENS)

        def cost(reply: int | None) -> float | None:
            if price is None or reply is None:
                return None if sizes else 0.0
            return (sum(sizes) * price.input + len(sizes) * reply * price.output) / 1e6

        return Forecast(
            len(sizes),
            sum(sizes),
            longest,
            len(every) - len(sizes),
            len(sizes) * usual,
            cost(usual),
            cost(cap),
        )

    def result(self) -> JudgeResult:
        info, stored = self.judge.info, self.stored
        result = JudgeResult(
            info.name, info.kind, info.mode, info.measures, info.rubric, len(self.wanted), 0, 0
        )
        statuses: Counter[str] = Counter()
        # By item, the first winner that was named. A set of them for each item would be most of the command's memory.
        winners: dict[str, object] = {}
        flipped: set[str] = set()
        spend = Spend()
        if stored:
            result.path, result.digest = stored.path, stored.seal()["digest"]
            for judgment in stored.judgments():
                key = key_of(judgment)
                self.done.add(key := self.wanted.get(key, key))
                if judgment.probe is not None:
                    result.probes += 1
                    continue
                statuses[judgment.status] += 1
                if problem := judgment.problem:
                    result.problems[problem] = result.problems.get(problem, 0) + 1
                result.bad_cites += bool(judgment.bad_cites)
                if winners.get(item := key[0]) is None:
                    winners[item] = judgment.winner
                elif judgment.winner not in (None, winners[item]):
                    flipped.add(item)
            if info.kind == "model":
                for record in calls_in(stored):
                    spend.add(record)
        result.added, result.remaining = len(self.done) - self._before, self.remaining
        result.items, result.judgments, result.statuses = len(winners), statuses.total(), dict(statuses)
        result.order_flips = len(flipped)
        result.calls, result.cost_usd, result.unknown_calls = spend.calls, spend.cost_usd, spend.unknown_cost
        return result
