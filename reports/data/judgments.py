"""A row for each stored judgment, with the calls that it took. Calls that belong to no one judgment have rows too."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...engine import InputError
from ...engine.activity import counted
from ...judges.judgment import JudgeInfo, Judgment
from ...judges.replacing import replaced_among
from ...judges.store import JudgmentSet
from ...providers.reading.thinking import reasoning_of
from ...providers.spend import Spend
from ...records.saved import SavedRun
from ...replays import Damage
from ..ledger import bill_of
from .columns import SPEND, Columns, Row
from .source import Source
from .spending import bill_columns

COLUMNS: Columns = {
    "judge": "text",
    "judge_kind": "text",
    "item": "text",
    "match": "int",
    "deal": "int",
    "turn": "int",
    "seat": "int",
    "agent": "text",
    "other_match": "int",
    "other_seat": "int",
    "other_agent": "text",
    "shown_first": "bool",
    "probe": "text",
    "status": "text",
    "problem": "text",
    "counted": "bool",
    "score": "float",
    "win": "float",
    "dimensions": "json",
    "cites": "texts",
    "bad_cites": "texts",
    "flags": "texts",
    "model": "text",
    **SPEND,
    "voter": "text",
    "rationale": "text",
    "reasoning": "text",
    "withheld": "texts",
}
_TEXTS = ("voter", "rationale", "reasoning")
_WIN: dict[object, float] = {0: 1.0, "tie": 0.5, 1: 0.0}
_PAGE = 256  # matches to an array

_Case = tuple[str, tuple[int, ...], str | None]  # the item, the order shown and the probe


@dataclass
class _Calls:
    spend: Spend = field(default_factory=Spend)
    seconds: list[float | None] = field(default_factory=list[float | None])

    def columns(self) -> Row:
        return bill_columns(bill_of(self.spend), self.seconds)


class _Matches:
    """The matches that count and can be read, each by the first eight bytes of its digest."""

    def __init__(self, run: SavedRun) -> None:
        self._run = run
        self._apart = [*run.withheld_matches, *run.plan.stages[-1].set_aside]
        self._pages: defaultdict[int, array[int]] = defaultdict(lambda: array("Q", [0]) * _PAGE)
        for replay in run.matches():
            page, place = divmod(replay.header.match, _PAGE)
            self._pages[page][place] = int.from_bytes(replay.digest[:8])

    def hold(self, judgment: Judgment, judge: str) -> bool:
        """Raises InputError if it is about a match of another run."""
        if any(subject.match in each for each in self._apart for subject in judgment.subjects):
            return False
        for subject in judgment.subjects:
            page, place = divmod(subject.match, _PAGE)
            if f"{self._pages[page][place]:016x}" != subject.digest[:16]:
                raise InputError(
                    f"{self._run.path}: {judge!r} judged a match {subject.match} that is not this run's. Move "
                    f"its folder out of judgments/, or for details: darkforest verify {self._run.path}"
                )
        return True


def rows(source: Source) -> Iterator[Row]:
    run = source.run
    sets = sorted(run.judgment_sets(), key=lambda each: each.info.name) if run else []
    if run is None or not sets:
        source.note("No judge has assessed these matches." if run else "A replay file holds no judgments.")
        return
    matches = _Matches(run)
    for each in sets:
        for row in _of_judge(each, matches):
            if source.agent is None or source.agent in (row.get("agent"), row.get("other_agent")):
                yield {"judge": each.info.name, "judge_kind": each.info.kind, **row}


def _of_judge(judge: JudgmentSet, matches: _Matches) -> Iterator[Row]:
    replaced, makes_calls = replaced_among(judge.judgments()), any(map(_is_call, judge.records()))
    # A call is logged before its judgment, so only those that were in flight together wait here.
    waiting: defaultdict[_Case, _Calls] = defaultdict(_Calls)
    number = 0
    for record in counted(judge.records(), "Reading", "records of judgments"):
        if _is_call(record):
            _add_call(waiting, record, judge)
        elif record.get("type") == "judgment":
            judgment = judge.judgment_in(record)
            counts = matches.hold(judgment, judge.info.name) and judgment.probe is None
            calls = waiting.pop((judgment.item, tuple(judgment.order or ()), judgment.probe), _Calls())
            spend = calls.columns() if makes_calls else _stated_spend(judge.info, judgment)
            yield _verdict(judgment) | {"counted": counts and number not in replaced} | spend
            number += 1
    for (item, _, probe), calls in waiting.items():
        row: Row = {"item": item, "probe": probe, "status": "calls", "counted": False, "withheld": []}
        yield row | calls.columns()


def _is_call(record: dict[str, Any]) -> bool:
    return record.get("type") in ("intent", "reply")


def _add_call(waiting: defaultdict[_Case, _Calls], record: dict[str, Any], judge: JudgmentSet) -> None:
    try:
        key = record["key"]
        probe = None if key["probe"] is None else str(key["probe"])
        calls = waiting[str(key["item"]), tuple(key["order"] or ()), probe]
        calls.spend.add_unchecked(record)
    except (KeyError, TypeError, AttributeError):
        place = f"judgments/{judge.path.name}/{record['file']}, line {record['line']}"
        raise Damage("corrupt", f"{place} is not a call") from None
    calls.seconds.append(record.get("latency_s"))


def _stated_spend(info: JudgeInfo, judgment: Judgment) -> Row:
    """No call was ours, so all that is known is what the verdict itself says."""
    if info.kind in ("program", "panel"):
        return _Calls().columns()
    is_unknown = judgment.cost_usd is None and judgment.status != "too_long"
    return {
        "calls": 0,
        "cost_usd": judgment.cost_usd,
        "latency_s": judgment.seconds,
        "unknown_cost_calls": int(is_unknown and info.kind not in ("person", "labels")),
    }


def _verdict(judgment: Judgment) -> Row:
    row: Row = {
        "item": judgment.item,
        "deal": judgment.deal,
        "turn": judgment.turn,
        "shown_first": judgment.order[0] == 0 if judgment.order and len(judgment.order) == 2 else None,
        "probe": judgment.probe,
        "status": judgment.status,
        "problem": judgment.problem,
        "score": judgment.score,
        "win": _WIN.get(judgment.winner),
        "dimensions": json.dumps(judgment.dimensions, ensure_ascii=False),
        "cites": judgment.cites,
        "bad_cites": judgment.bad_cites,
        "flags": judgment.flags,
        "model": judgment.model,
        "withheld": [name for name in _TEXTS if name in judgment.withheld],
    }
    for prefix, subject in zip(("", "other_"), judgment.subjects, strict=False):
        row |= {
            f"{prefix}match": subject.match,
            f"{prefix}seat": subject.seat,
            f"{prefix}agent": subject.agent,
        }
    texts = {name: getattr(judgment, name) for name in _TEXTS}
    texts["reasoning"] = reasoning_of(judgment.reasoning, judgment.raw)
    return row | {name: text for name, text in texts.items() if name not in judgment.withheld}
