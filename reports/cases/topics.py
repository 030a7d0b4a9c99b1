"""The kinds of count that open their cases: what each is called, and the command that lists all of it."""

import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..claims.counts import COUNTS, count_title
from ..document import Span, Topic
from ..figures import issues_tallied, spaced, tallied


class Kind(NamedTuple):
    title: str
    command: str  # after `darkforest`
    where: str = ""  # in that command's output


_DECISIONS = "data RUN decisions --out decisions.csv"
_JUDGMENTS = "data RUN judgments --out judgments.csv"

OF_PLAY = {
    "violations": Kind("Rule violations", _DECISIONS),
    "failed_tries": Kind("Failed tries", _DECISIONS),
    "defaults": Kind("Decisions at which the default was played", _DECISIONS),
    "unanswered": Kind("Unanswered questions", "report RUN --unanswered"),
}
OF_CLAIMS = {name: Kind(count_title(name), f"claims RUN --count {name}") for name in COUNTS}
OF_VERDICTS = {
    "order_flips": Kind("Order flips", "compare RUN --json", "order_sensitive"),
    "unparsed_verdicts": Kind("Unparsed verdicts", _JUDGMENTS),
    "failed_verdicts": Kind("Failed verdicts", _JUDGMENTS),
    "too_long_verdicts": Kind("Too long verdicts", _JUDGMENTS),
    "issues": Kind("Unresolved issues", _JUDGMENTS),
}
KINDS = {
    **OF_PLAY,
    **OF_CLAIMS,
    **OF_VERDICTS,
    "disagreements": Kind("Pairs on which judges disagree", "compare RUN --json", "cases"),
}


def issues_linked(issues: Mapping[str, int]) -> tuple[str | Span, ...]:
    """As `issues_tallied` words them."""
    return _listed(
        Span(issues_tallied({kind: number}), opens=Topic(kind) if kind in OF_VERDICTS else None)
        for kind, number in issues.items()
    )


def failures_linked(agent: str, failures: Mapping[str, int]) -> tuple[str | Span, ...]:
    """As `tallied` words them."""
    return _listed(
        Span(tallied({kind: number}), opens=Topic("failed_tries", agent, part=kind))
        for kind, number in failures.items()
    )


def _listed(parts: Iterable[Span]) -> tuple[str | Span, ...]:
    return tuple(each for part in parts for each in (", ", part))[1:]


def title_of(topic: Topic) -> str:
    part = None if topic.part is None else spaced(topic.part) or "no subject"
    narrowed = ", ".join(filter(None, (topic.role, part, f"run {topic.run}" if topic.run else None)))
    whose, title = topic.agent or topic.judge, KINDS[topic.kind].title
    if topic.kind in OF_CLAIMS:
        title = count_title(topic.kind, whose)
    elif whose:
        title = f"{whose}: {title[0].lower()}{title[1:]}"
    return f"{title} ({narrowed})" if narrowed else title


def command_for(topic: Topic, total: int) -> str:
    """Only `claims` can narrow its rows as a topic does. The other commands list those of the whole run."""
    line = f"darkforest {KINDS[topic.kind].command}"
    if topic.kind not in OF_CLAIMS:
        return line
    flags = {"--agent": topic.agent, "--role": topic.role, "--kind": topic.part, "--limit": str(total)}
    return " ".join([line, *(f"{flag} {shlex.quote(value)}" for flag, value in flags.items() if value)])
