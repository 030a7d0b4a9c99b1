"""The records in a run's logs. A log may come from a stranger, so readers check them here against their types.

A `...Record` is what a writer gives the log in the clear. The matching `...Line` is what a reader gets: the
same fields, then the sealed ones, and its place in the log. A model's records are in `providers.call_records`.

Further fields are allowed, so that a later release can add some. A field that is not checked has the type
`object`. The first field that is wrong is the one reported, so the order of the fields decides the message.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypeGuard, cast

from pydantic import (
    ConfigDict,
    Field,
    GetPydanticSchema,
    PlainValidator,
    SkipValidation,
    TypeAdapter,
    ValidationError,
)
from typing_extensions import TypedDict

from ..engine.activity import counted
from ..providers.call_records import (
    Amount,
    Count,
    ImportedRecord,
    IntentRecord,
    Key,
    ReplyRecord,
    SubmissionRecord,
    validated_as,
)
from ..replays import Damage
from ..replays.calllog import read_logs
from ..replays.commitments import Withheld, is_withheld

_STRICT = ConfigDict(strict=True)


def _unless_withheld(shape: Any) -> GetPydanticSchema:
    validate = TypeAdapter[Any](shape, config=_STRICT).validate_python
    either = PlainValidator(lambda value: value if is_withheld(value) else validate(value))
    return validated_as(Annotated[Any, either])


# A packet may hold a commitment in the place of a sealed value. `withheld.marked` turns that into a word.
SealedText = Annotated[str | Withheld, _unless_withheld(str)]
_SealedAnswer = Annotated[
    list[Any] | Withheld | Literal["WITHHELD"],
    _unless_withheld(Annotated[list[Any], Field(min_length=2, max_length=2)]),
]

# A call's place in a run. This one is not a class, because `try` is a keyword.
SeatKey = TypedDict("SeatKey", {"match": Count, "seat": Count, "decision": Count, "try": Count, "agent": str})


class JudgeKey(TypedDict):
    """The case that a judge's call is about."""

    judge: str
    item: str
    order: list[int] | None
    probe: str | None


class TurnRecord(TypedDict):
    """A program's or a person's answer."""

    type: Literal["turn"]
    key: SeatKey
    time: NotRequired[object]
    failure: Annotated[str | None, validated_as(Literal["malformed", "timeout", "crash"] | None)]
    latency_s: Amount


class ImportedTryRecord(ImportedRecord):
    """In an imported episode, each try at a decision has a record, which says where it belongs."""

    key: NotRequired[SeatKey]
    model: NotRequired[str | None]
    finish: NotRequired[str | None]  # the provider's finish reason


class ToolRecord(TypedDict):
    """The time that a tool took. Its result is in the match."""

    type: Literal["tool"]
    match: Count
    name: str
    latency_s: Amount


class UnfinishedRecord(TypedDict):
    """An attempt at a match that ended without an outcome."""

    type: Literal["unfinished"]
    match: Count
    time: NotRequired[object]
    kind: str
    outages: list[str]  # the agents that could not be reached


class ExcludedRecord(TypedDict):
    """A match that a closed run has no result for."""

    type: Literal["excluded"]
    match: Count
    kind: str
    decision: NotRequired[object]  # at which a readjudicated match diverged


class AmendmentRecord(TypedDict):
    """New values for some of the run's limits."""

    type: Literal["amendment"]
    time: str
    limits: dict[str, Amount | None]


class _Intervention(TypedDict):
    type: Literal["intervention"]
    time: str
    match: Count | None
    duration_s: Amount | None


class InterventionRecord(_Intervention):
    """A note that a person stepped in."""

    reader: NotRequired[Annotated[str, Field(max_length=40)] | None]  # who added it beside a packet


class Place(TypedDict):
    """What a log's reader adds to each record."""

    file: SkipValidation[str]
    line: SkipValidation[int]
    check: SkipValidation[str]  # empty if the line was read without the lines before it
    withheld: NotRequired[SkipValidation[list[str]]]  # the fields that the viewer's reader has left out


class IntentLine(IntentRecord[Key], Place):
    prompt_hash: SealedText


class ReplyLine(ReplyRecord[Key], Place): ...


class TurnLine(TurnRecord, Place):
    view_hash: SealedText
    answer: _SealedAnswer  # the order and the note
    error: NotRequired[object]


class SubmissionLine(SubmissionRecord, Place): ...


class ToolLine(ToolRecord, Place): ...


class ImportedLine(ImportedTryRecord, Place):
    # Any of these may be withheld.
    reasoning: NotRequired[object]
    raw: NotRequired[object]  # the reply, where it is not the same text as the reasoning
    prompt: NotRequired[object]  # the source's, which no view of ours gives


class UnfinishedLine(UnfinishedRecord, Place): ...


class ExcludedLine(ExcludedRecord, Place): ...


class AmendmentLine(AmendmentRecord, Place): ...


class _InterventionWords(_Intervention):
    kind: SealedText
    text: SealedText


class InterventionLine(_InterventionWords, InterventionRecord, Place): ...


class Note(InterventionRecord, Place):
    """An intervention as it is shown, with a word in the place of anything withheld."""

    kind: str
    text: str


SeatCall = IntentLine[SeatKey] | ReplyLine[SeatKey]
JudgeCall = IntentLine[JudgeKey] | ReplyLine[JudgeKey]
SeatLine = SeatCall | TurnLine
LogLine = (
    SeatLine
    | SubmissionLine
    | ToolLine
    | ImportedLine
    | UnfinishedLine
    | ExcludedLine
    | AmendmentLine
    | InterventionLine
)

_validate = TypeAdapter[Any](Annotated[LogLine, Field(discriminator="type")], config=_STRICT).validate_python


def is_seat_line(record: LogLine) -> TypeGuard[SeatLine]:
    """Whether it is about one decision of one seat, and so has a `key`."""
    return record["type"] in ("intent", "reply", "turn")


def is_seat_call(record: LogLine) -> TypeGuard[SeatCall]:
    return record["type"] in ("intent", "reply")


def is_billed(record: LogLine) -> TypeGuard[SeatCall | ImportedLine]:
    """Whether it counts towards a `Spend`."""
    return record["type"] in ("intent", "reply", "imported")


def checked_line(record: dict[str, Any]) -> LogLine:
    """The same record, withheld values included. Raises Damage if it is of no known shape."""
    try:
        _validate(record)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "type"
        raise Damage(
            "corrupt", f"{record['file']}, line {record['line']}: {field[:100]} is not valid"
        ) from None
    # Pydantic's copy would lack the further fields, and would turn whole numbers into floats.
    return cast(LogLine, record)


def checked(records: Iterable[dict[str, Any]]) -> Iterator[LogLine]:
    """The same records. Raises Damage at one of no known shape."""
    return map(checked_line, records)


def read_calls(logs: Path) -> Iterator[LogLine]:
    """Every record in a run's `calls/`, oldest first. Raises Damage."""
    return counted(checked(read_logs(logs)), "Reading", "records of calls")
