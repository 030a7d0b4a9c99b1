"""A judge's calls in its set's log: the key that ties each to a case, and reading them back checked."""

from collections.abc import Iterator
from typing import Any, TypeGuard, cast

from ...judges.cases import Key
from ...judges.store import JudgmentSet, SetDamage
from ...records.logs import JudgeCall, JudgeKey, SeatKey, SubmissionLine, checked_line
from ...replays import Damage

# But for its key, a judge's call has the shape of a contestant's. So it is checked with this key in its place.
_ANY_SEAT: SeatKey = {"match": 0, "seat": 0, "decision": 0, "try": 0, "agent": ""}

# The type and the id of a record that several judgments share. A set from elsewhere may hold anything there.
SharedKey = tuple[object, Any]


def call_key(judge: str, key: Key) -> JudgeKey:
    item, order, probe = key
    return {"judge": judge, "item": item, "order": None if order is None else list(order), "probe": probe}


def case_key(key: JudgeKey) -> Key:
    """The case that a call was about."""
    return key["item"], None if key["order"] is None else tuple(key["order"]), key["probe"]


def is_judge_key(key: object) -> TypeGuard[JudgeKey]:
    match key:
        case {"judge": str(), "item": str(), "order": None | [0, 1] | [1, 0], "probe": None | str()}:
            return True
        case _:
            return False


def checked_call(record: dict[str, Any]) -> JudgeCall:
    """The same intent or reply. Raises Damage if it has the wrong shape, or if its key names no case."""
    checked_line(record | {"key": _ANY_SEAT})
    if not is_judge_key(record.get("key")):
        raise Damage("corrupt", f"{record['file']}, line {record['line']}: key is not valid")
    return cast(JudgeCall, record)


def calls_in(judgments: JudgmentSet) -> Iterator[JudgeCall]:
    """A set's intents and replies. Raises SetDamage at one that has the wrong shape."""
    return (record for record in journal_of(judgments) if record["type"] != "submission")


def journal_of(judgments: JudgmentSet) -> Iterator[JudgeCall | SubmissionLine]:
    """The same, with the submissions of batches among them."""
    for record in judgments.records("intent", "reply", "submission"):
        record["file"] = f"judgments/{judgments.path.name}/{record['file']}"
        try:
            is_call = record["type"] != "submission"
            line = checked_call(record) if is_call else cast(SubmissionLine, checked_line(record))
        except Damage as damage:
            raise SetDamage(damage.status, damage.reason) from None
        yield line


def shared_in(judgments: JudgmentSet) -> Iterator[SharedKey]:
    """The `key` of each `Record` that a set holds."""
    return ((record.get("type"), record["id"]) for record in judgments.records() if "id" in record)
