"""What some lines of a log cost, as columns. It is the report's own bill, so that the rows add up to its totals."""

from collections.abc import Sequence

from ...providers.spend import Spend
from ...records.logs import ImportedLine, SeatLine
from ...records.spec import Agent
from ..ledger import Account, Bill
from .columns import Row

Spent = SeatLine | ImportedLine


def spend_of(agent: Agent | None, lines: Sequence[Spent]) -> Row:
    """A replay file has no log and does not say what its agents are, so there `agent` is None."""
    if agent is None:
        return {}
    spend, seconds = Spend(), list[float | None]()
    for line in lines:
        if line["type"] != "turn":
            spend.add(line)
        if line["type"] != "intent":
            seconds.append(line["latency_s"])
    return bill_columns(Account(spend).bill(agent), seconds)


def bill_columns(bill: Bill, seconds: Sequence[float | None]) -> Row:
    timed = [each for each in seconds if each is not None]
    return {
        "calls": bill.calls,
        **{f"{kind}_tokens": number for kind, number in bill.tokens.items()},
        "cost_usd": bill.cost_usd,
        "latency_s": round(sum(timed), 9) if timed else None,
        "unknown_cost_calls": bill.unknown_cost_calls,
        "unknown_usage_calls": bill.unknown_usage_calls,
    }
