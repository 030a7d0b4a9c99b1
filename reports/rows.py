"""Reports as flat rows, one for each agent, for a spreadsheet or a data frame."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, cast

from ..engine.match import FAILURES
from .assessments import ISSUES
from .results import Report

_COUNTED = {
    "failures": [*FAILURES, "illegal", "outage"],
    "unresolved": ["exclusions", "unknown_costs", *ISSUES, "open_challenges"],
}


def rows(reports: Report | Iterable[Report]) -> list[dict[str, Any]]:
    """Nested keys are joined by dots, as `pandas.json_normalize` does. Unknown is None; no failure is 0."""
    found: list[dict[str, Any]] = []
    for report in [reports] if isinstance(reports, Report) else reports:
        for agent in map(asdict, report.agents):
            for group, kinds in _COUNTED.items():
                agent[group] = dict.fromkeys(kinds, 0) | agent[group]
            if agent["withheld"] and not agent["completed"]:
                agent |= dict.fromkeys(("violations", "decisions", "defaults"))
                agent["failures"] = dict.fromkeys(agent["failures"]) | {"outage": agent["failures"]["outage"]}
            for optional in ("skill", "composite"):
                agent[optional] = agent[optional] or {}
            agent |= _exam_columns(agent)
            run = {"game": report.game, "options": report.options, "origin": report.origin}
            run |= {"task_set": report.task_set} if report.task_set else {}
            run |= {"benchmark": report.benchmark} if report.benchmark else {}
            found.append(_flat(run | agent, ""))
    return found


def _exam_columns(agent: dict[str, Any]) -> dict[str, Any]:
    """A game has none. Reliability bins and advice fit no cell."""
    counts = {key: agent.pop(key) for key in ("accuracy", "macro_accuracy", "unanswered")}
    if (exam := agent.pop("exam")) is None:
        return {}
    for source in cast(dict[str, Any], exam["calibration"] or {}).values():
        del source["bins"]
    return counts | {"exam": {k: v for k, v in exam.items() if v is not None and k != "omissions"}}


def _flat(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, dict)
        flat |= _flat(cast(dict[str, Any], value), f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat
