"""The tables that a packet publishes. `export` and `verify` compute them with the same functions.

Each function is given the method of the packet's edition, so an old packet recomputes to what it published.

A table holds figures and names. Advice and warnings are left to `report`, since their wording may change.
"""

from collections.abc import Iterator
from dataclasses import asdict, fields, is_dataclass, replace
from functools import lru_cache
from math import isclose
from typing import Any, cast

import numpy as np
from blake3 import blake3

from ..games import quote
from ..records.disclosure import disclosure_of
from ..records.saved import SavedRun
from ..replays import disk
from ..reports.agreement.comparing import judges_of
from ..reports.method import Method
from ..reports.ratings.intervals import resample
from ..reports.receipts import Omission, Receipt, receipt_and_omissions
from ..reports.results import Report
from ..reports.section_types import PacketTable, RunSection
from ..reports.sections import SECTIONS
from ..reports.standings import standings
from ..reports.validity.sequential import INTERVAL_ENDS


def _standings(saved: SavedRun, method: Method) -> object:
    return with_unknowns(standings([saved], method=method))


def with_unknowns(report: Report) -> Report:
    """Of an agent whose every match is withheld, these counts are unknown, and not zero."""
    unknown: dict[str, Any] = dict.fromkeys(("violations", "decisions", "defaults"))
    agents = [replace(a, **unknown) if a.withheld and not a.completed else a for a in report.agents]
    return replace(report, agents=agents)


def attestable(table: Any) -> Any:
    """A table of the whole run without the words of its tasks, which the packet may withhold."""
    if isinstance(table, Report) and table.exam:
        return replace(table, exam=replace(table.exam, subjects=None))
    return table


@lru_cache(maxsize=1)
def receipt_of(saved: SavedRun) -> tuple[Receipt, list[Omission]]:
    """For a table and for the list of what is missing. Each `verify` opens the run anew, and so computes its own."""
    return receipt_and_omissions(saved.path)


def _receipt(saved: SavedRun, method: Method) -> object:
    return receipt_of(saved)[0]


def _judges(saved: SavedRun, method: Method) -> dict[str, Any] | None:
    if not saved.judgment_sets():
        return None
    judges = map(asdict, judges_of(SavedRun(saved.path), method))
    return {"judges": [{k: v for k, v in each.items() if not isinstance(v, list | dict)} for each in judges]}


def _run(saved: SavedRun, method: Method) -> dict[str, Any]:
    record = saved.plan.record
    sets = [each for each in saved.judgment_sets() if each.seals()]
    return {
        "game": saved.plan.spec.game,
        "origin": record.origin.kind if record.origin else None,
        "holdout": record.holdout.model_dump() if record.holdout else None,
        "scheduled": saved.plan.schedule.matches,
        "included": saved.readable(),
        "withheld": saved.withheld,
        "judgment_sets": {each.info.name: disk.read_json(each.seals()[-1])["digest"] for each in sets},
    }


def _disclosure(saved: SavedRun, method: Method) -> object:
    return disclosure_of(saved)


def _always(saved: SavedRun) -> bool:
    return True


def _is_judged(saved: SavedRun) -> bool:
    return bool(saved.judgment_sets())


def packet_tables() -> dict[str, PacketTable]:
    """By name, in the order in which a packet lists them."""
    tables = [
        PacketTable("run", _run, _always, over_matches=False),
        PacketTable("standings", _standings, _always, rows="agents"),
        PacketTable("judges", _judges, _is_judged, rows="judges"),
        *(each.table for each in SECTIONS if isinstance(each, RunSection) and each.table),
        PacketTable("receipt", _receipt, _always, rows="agents", over_matches=False),
        PacketTable("disclosure", _disclosure, _always, over_matches=False),
    ]
    return {table.name: table for table in tables}


_PROSE = {"notes", "warnings", "omissions"}
# Dicts with fixed keys, to which a later release may add as to a dataclass; "" is a table's top. In any other
# dict the keys are data, such as judges' names, and none may be left out.
_RECORDS = {
    *("", "judges", "holdout", "policy", "budget", "amendments", "limits", "links", "time", "tokens"),
    *("prices", "interventions", "readers_notes"),
}
_FROM_ENDS = {"best_rank", "worst_rank", "too_close", "more_deals", "p_value", "flagged"}


def due(packet: SavedRun) -> list[tuple[str, bool]]:
    """Each table's name, and whether it is attested. With some matches withheld, a table comes both ways."""
    ways: list[bool] = []
    if packet.folder.replay_files() or not packet.withheld:
        ways.append(False)
    if packet.withheld:
        ways.append(True)
    found: list[tuple[str, bool]] = []
    for name, table in packet_tables().items():
        found += [(name, attested) for attested in (ways if table.over_matches else [False])]
    return found


def _parts(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value) if each.name not in _PROSE}


def as_json(value: Any) -> Any:
    if is_dataclass(value):
        value = _parts(value)
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in cast(dict[str, Any], value).items()}
    return [as_json(item) for item in cast(list[Any], value)] if isinstance(value, list | tuple) else value


def resampling() -> str:
    """Identifies the random stream behind intervals, which is NumPy's and may one day change."""
    shapes = ([1] * 40, [900, 90, 9, 1])
    drawn = [each.tolist() for copies in shapes for each in resample(np.array(copies, dtype=np.int64), 20)]
    return blake3(str(drawn).encode()).hexdigest(8)


class Recount:
    """Compares a published table with a recomputed one.

    Under another random stream, an interval's ends may move by a quarter of its width, and what is read
    off the resamples is not compared.
    """

    def __init__(self, same_stream: bool) -> None:
        self.numbers = 0
        self.left_out: set[str] = set()  # fields that this release computes, and the packet does not publish
        self._same_stream = same_stream

    def differences(
        self, published: Any, actual: Any, place: str = "", field: str | None = "", slack: float = 0
    ) -> Iterator[str]:
        """`field` is the one that holds the value. It is None under a key that is data."""
        fixed = is_dataclass(actual) or field in _RECORDS
        actual = _parts(actual) if is_dataclass(actual) else actual
        if fixed and isinstance(actual, dict) and isinstance(published, dict):
            # A later release may compute more than was published.
            parts = cast(dict[str, Any], actual)
            self.left_out |= parts.keys() - cast(dict[str, Any], published).keys()
            actual = {key: value for key, value in parts.items() if key in published}
        if isinstance(actual, dict) and isinstance(published, dict):
            one, other = cast(dict[str, Any], published), cast(dict[str, Any], actual)
            yield from self._in_table(one, other, place, fixed)
        elif isinstance(actual, list | tuple) and isinstance(published, list):
            stated, found = cast(list[Any], published), cast(list[Any], actual)
            if len(stated) != len(found):
                yield f"{place} has {len(stated)} entries, but the evidence gives {len(found)}"
            for index, (one, other) in enumerate(zip(stated, found, strict=False)):
                yield from self.differences(one, other, f"{place}[{getattr(other, 'name', index)}]", field)
        elif not self._same(published, actual, slack):
            yield f"{place} is {quote(published)[:100]}, but the evidence gives {quote(as_json(actual))[:100]}"

    def _in_table(
        self, published: dict[str, Any], actual: dict[str, Any], place: str, fixed: bool
    ) -> Iterator[str]:
        for key in actual | published:
            here = f"{place}.{key[:100]}".lstrip(".")
            if key not in actual or key not in published:
                yield f"{here} is {'left out' if key in actual else 'not given by the evidence'}"
            elif self._same_stream or key not in _FROM_ENDS:
                slack = 0 if self._same_stream or key not in INTERVAL_ENDS else _width(actual, key) / 4
                yield from self.differences(published[key], actual[key], here, key if fixed else None, slack)

    def _same(self, published: Any, actual: Any, slack: float) -> bool:
        if isinstance(actual, bool) or not isinstance(actual, int | float):
            return published == actual and type(published) is type(actual)
        self.numbers += 1
        if isinstance(actual, int) or type(published) not in (int, float) or abs(published) > 1e300:
            return published == actual
        return isclose(published, actual, rel_tol=1e-6, abs_tol=max(slack, 1e-9))


def _width(table: dict[str, Any], end: str) -> float:
    prefix = end.removesuffix("low").removesuffix("high")
    low, high = table.get(prefix + "low"), table.get(prefix + "high")
    return high - low if isinstance(low, float) and isinstance(high, float) else 0
