"""One pass over a call log: what each agent spent, and what became of each attempt at a match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from ..providers.call_records import PriceRecord
from ..providers.messages import UsageRecord
from ..providers.spend import Spend
from ..records.logs import LogLine, SeatLine
from ..records.spec import Agent, BotAgent, ModelAgent
from .validity.setup_faults import Replies

_PAGE = 1024  # matches to an integer of bits
_TOKENS = ("input", "cached", "output", "reasoning")


class SourcedPrice(PriceRecord):
    source: str | None  # the spec, or a price list and its version


class Amendment(TypedDict):
    time: str
    limits: dict[str, float | None]  # only those that changed


@dataclass(frozen=True)
class Bill:
    """Known spend, and a count of the calls that it leaves out. None means that nothing is known."""

    calls: int
    tokens: dict[str, int | None]
    cost_usd: float | None
    unknown_cost_calls: int
    unknown_usage_calls: int
    unanswered_calls: int  # sent when a run was killed; among the unknown ones


@dataclass
class Account:
    spend: Spend = field(default_factory=Spend)
    replies: Replies = field(default_factory=Replies)
    failed_calls: Counter[str] = field(default_factory=Counter[str])  # every send, by cause
    prices: list[SourcedPrice] = field(default_factory=list[SourcedPrice])
    cost_sources: Counter[str] = field(default_factory=Counter[str])
    uncounted: Counter[str] = field(default_factory=Counter[str])  # replies whose usage left a kind out
    outages: int = 0
    turns: int = 0  # a program's
    turn_s: float = 0.0
    uncollected: set[str] = field(default_factory=set[str])  # calls in a batch that have no reply yet

    @property
    def answered_as(self) -> Counter[str]:
        return self.replies.models

    def add(self, record: SeatLine) -> None:
        if record["type"] == "turn":
            self.turns += 1
            self.turn_s += record["latency_s"]
            return
        self.spend.add(record)
        if record["type"] == "intent":
            if "batch" in record:
                self.uncollected.add(record["call"])
            if record["price"]:
                price: SourcedPrice = {**record["price"], "source": record["price_source"]}
                if price not in self.prices:
                    self.prices.append(price)
        else:
            self.uncollected.discard(record["call"])
            self.failed_calls.update([record["cause"] or record["failure"]] if record["failure"] else [])
            usage = record["usage"] or UsageRecord()
            self.replies.add(record["model"], record["failure"], record["cause"], usage.get("output"))
            self.uncounted.update(kind for kind, number in usage.items() if number is None)
            self.cost_sources[record["cost_source"] or "unknown"] += 1

    def bill(self, agent: Agent) -> Bill:
        if not isinstance(agent, ModelAgent) and not self.spend.calls:
            # A bot calls nobody. A program may, and we would not know.
            free = isinstance(agent, BotAgent)
            return Bill(0, dict.fromkeys(_TOKENS, 0 if free else None), 0.0 if free else None, 0, 0, 0)
        return bill_of(self.spend)


def bill_of(spend: Spend) -> Bill:
    """Of one whose every call is in the log."""
    tokens: dict[str, int | None] = {name: getattr(spend.tokens, name) for name in _TOKENS}
    if tokens["input"] is None and not spend.unknown_usage:
        tokens = dict.fromkeys(_TOKENS, 0)
    cost = None if spend.unknown_cost and not spend.cost_usd else round(spend.cost_usd, 12)
    return Bill(spend.calls, tokens, cost, spend.unknown_cost, spend.unknown_usage, spend.unanswered)


class Ledger:
    def __init__(self, records: Iterable[LogLine], accounts: defaultdict[str, Account] | None = None) -> None:
        """`accounts` are added to, if several logs are to be summed."""
        self.accounts = defaultdict[str, Account](Account) if accounts is None else accounts
        self.amendments: list[Amendment] = []
        self.tool_s = 0.0
        self.excluded: dict[int, str] = {}
        # By start of the run: the matches that it worked on, at a bit each, and why it left one, if it says.
        self._worked: defaultdict[str, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._left: dict[tuple[str, int], str] = {}
        for record in records:
            if record["type"] == "amendment":
                self.amendments.append({"time": record["time"], "limits": record["limits"]})
            elif record["type"] == "tool":
                self.tool_s += record["latency_s"]
            elif record["type"] == "imported":
                self.accounts[record["agent"]].spend.add(record)
            elif record["type"] == "excluded":
                self.excluded[record["match"]] = record["kind"]
            elif record["type"] == "unfinished":
                self._note(record["file"], record["match"])
                self._left[record["file"], record["match"]] = record["kind"]
                for name in record["outages"]:
                    self.accounts[name].outages += 1
            elif record["type"] != "intervention" and record["type"] != "submission":
                self._note(record["file"], record["key"]["match"])
                self.accounts[record["key"]["agent"]].add(record)

    def _note(self, file: str, match: int) -> None:
        self._worked[file][match // _PAGE] |= 1 << match % _PAGE

    def attempted(self) -> Iterator[int]:
        """In schedule order."""
        for page in sorted({page for pages in self._worked.values() for page in pages}):
            bits = 0
            for pages in self._worked.values():
                bits |= pages.get(page, 0)
            yield from (page * _PAGE + place for place in range(bits.bit_length()) if bits >> place & 1)

    def unfinished(self, match: int, completed: bool) -> list[str]:
        """Why each attempt that gave no outcome ended, oldest first."""
        page, place = divmod(match, _PAGE)
        files = [file for file, pages in self._worked.items() if pages.get(page, 0) >> place & 1]
        ends = [self._left.get((file, match)) for file in files]
        if completed and ends and ends[-1] is None:
            ends.pop()
        # A run that is killed cannot log why it stopped.
        return [end or "interrupted" for end in ends]
