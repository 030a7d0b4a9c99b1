"""What a finish reason means, where the reply's own format gives it no meaning.

Compatible servers and gateways invent reasons of their own, so a reason is known by its words. This is asked only when
a reply arrives, and the answer is logged, so it may change without changing how saved replies are read.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .messages import Failure

UNKNOWN_FINISH = "unknown_finish"

_ORDINARY = re.compile(
    r"stop(_sequence|ped)?|end(_turn|_of_text)?|eos(_?token)?(found)?|completed?|finish(ed)?|normal|"
    r"tool_(calls?|use)|function_call|",
    re.IGNORECASE,
)


class Finish(NamedTuple):
    failure: Literal[Failure, "outage"] | None
    cause: str
    reason: str


_MEANINGS: list[tuple[str, Literal[Failure, "outage"], str]] = [
    ("^pup_limited_disabled$", "outage", "account_limited"),
    (
        "error|abort|fail|cancel|interrupt|time_?out|insufficient|overload|unspecified|^other$",
        "outage",
        "provider_fault",
    ),
    ("length|max_?(output_?|new_?)?tokens|token_limit", "truncated", "output_cap"),
    ("filter|sensitive|safety|guardrail|moderation", "refusal", "filtered"),
]


def meaning_of(reasons: Sequence[str | None]) -> Finish | None:
    """None if the reply ended as it should. The first reason is the server's, and any other is passed on by it."""
    given = [reason[:100] for reason in reasons if reason]
    if all(map(_ORDINARY.fullmatch, given)):
        return None
    for words, failure, cause in _MEANINGS:
        if reason := next((each for each in given if re.search(words, each, re.IGNORECASE)), None):
            return Finish(failure, cause, reason)
    return None if _ORDINARY.fullmatch(given[0]) else Finish(None, UNKNOWN_FINISH, given[0])
