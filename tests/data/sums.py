"""Add up the rows of `data`, and hold them against the report."""

from collections import Counter

import pytest

import darkforest
from darkforest.reports.data import data

TOKENS = ("input", "cached", "output", "reasoning")


def total(rows, column):
    known = [row[column] for row in rows if row[column] is not None]
    return sum(known) if known else None


def assert_sums_hold(run):
    """Returns the report's agents by name."""
    report = darkforest.report(run)
    tables = {table: list(data(run, table)) for table in ("seats", "decisions")}
    for agent in report.agents:
        seats, decisions = ([row for row in rows if row["agent"] == agent.name] for rows in tables.values())
        for rows in (seats, decisions):
            _assert_counts(agent, rows)
        for status in ("completed", "withheld"):
            assert len({row["match"] for row in seats if row["status"] == status}) == getattr(agent, status)
        played = [row for row in decisions if row["status"] == "completed"]
        assert (total(seats, "decisions") or 0) == len(played) == agent.decisions
        assert (total(seats, "defaults") or 0) == sum(row["default"] for row in played) == agent.defaults
        assert (total(seats, "failures.outage") or 0) == agent.failures.get("outage", 0)
        assert {kind: total(seats, f"conduct.{kind}") for kind in agent.conduct} == agent.conduct
        compared = [row for row in seats if row["compared"]]
        for column, figure in (("score", agent.mean_score), ("win", agent.win_share)):
            if figure is not None:
                assert total(compared, column) / len(compared) == pytest.approx(figure)
    for agent in report.claims.agents if report.claims else ():
        for rows in tables.values():
            own = [row for row in rows if row["agent"] == agent.name]
            assert total(own, "claims") == agent.counts["stated"]
            assert total(own, "false_claims") == agent.counts["stated_false"]
    if report.judges:
        _assert_judgments(run)
    return {agent.name: agent for agent in report.agents}


def _assert_counts(agent, rows):
    for column in ("calls", "violations", "unknown_cost_calls", "unknown_usage_calls"):
        assert (total(rows, column) or 0) == getattr(agent, column), column
    for kind in TOKENS:
        assert (total(rows, f"{kind}_tokens") or 0) == (agent.tokens[kind] or 0)
    assert (total(rows, "cost_usd") or 0) == pytest.approx(agent.cost_usd or 0)
    for kind in agent.failures.keys() - {"outage"}:
        assert total(rows, f"failures.{kind}") == agent.failures[kind]


def _assert_judgments(run):
    rows = list(data(run, "judgments"))
    for judge in darkforest.compare(run).judges:
        own = [row for row in rows if row["judge"] == judge.name]
        counted = [row for row in own if row["counted"]]
        statuses = Counter(row["status"] for row in counted)
        assert (len(counted), len({row["item"] for row in counted})) == (judge.verdicts, judge.items)
        assert [statuses[each] for each in ("unparsed", "failed", "too_long")] == [
            judge.unparsed,
            judge.failed,
            judge.too_long,
        ]
        assert total(own, "calls") == (judge.calls or 0)
        assert total(own, "unknown_cost_calls") == judge.unknown_cost_calls
        assert (total(own, "cost_usd") or 0) == pytest.approx(judge.cost_usd or 0)
