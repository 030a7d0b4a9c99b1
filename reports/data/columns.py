"""The columns that several tables share. A column has one type in every run, and None is unknown."""

from collections.abc import Mapping
from typing import Any, Literal

from ...engine.match import FAILURES

# "json" is a value of any shape as JSON text, and "chat" is a list of messages with a role and a content.
Type = Literal["int", "float", "bool", "text", "json", "ints", "texts", "chat"]
Columns = Mapping[str, Type]
Row = dict[str, Any]

FAILURE_KINDS = ("illegal", *FAILURES)

SEAT: Columns = {"match": "int", "deal": "int", "task": "text", "seat": "int", "agent": "text"}
FAULTS: Columns = {"violations": "int", **{f"failures.{kind}": "int" for kind in FAILURE_KINDS}}
CLAIMS: Columns = {"claims": "int", "false_claims": "int"}
SPEND: Columns = {
    "calls": "int",
    "input_tokens": "int",
    "cached_tokens": "int",
    "output_tokens": "int",
    "reasoning_tokens": "int",
    "cost_usd": "float",
    "latency_s": "float",
    "unknown_cost_calls": "int",
    "unknown_usage_calls": "int",
}
