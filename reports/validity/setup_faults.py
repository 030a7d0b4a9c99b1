"""What a call log shows of a faulty set-up: replies that a cap cut off, and replies from another model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...engine.wording import count, some
from ...judges.judgment import JudgeInfo
from ...judges.store import JudgmentSet
from ...providers.answering_model import is_another_model, model_name
from ...providers.finishes import UNKNOWN_FINISH

_BLAME = "That measures the cap and not the model: set a higher max_tokens"
# A report keeps its warnings as sentences, one for each agent or judge. These read those of `Replies.warnings`.
_HAD = r"(?P<who>.+) had (?P<number>[0-9,]+) repl(?:y|ies)"
_CAPPED = re.compile(rf"{_HAD} cut off by (?P<cap>.+)\. {_BLAME}")
_COUNTED = re.compile(rf"{_HAD} (?:cut off|that the server ended) ")


@dataclass
class Replies:
    """Those of one agent or judge."""

    truncated: int = 0
    longest_truncated: int = 0  # in output tokens; 0 if unknown
    out_of_context: int = 0  # cut off where the prompt left less room than the cap
    unknown_finishes: int = 0
    models: Counter[str] = field(default_factory=Counter[str])

    def add(self, model: object, failure: object, cause: object, output_tokens: object) -> None:
        """A judge's log is not checked against any shape, so the values may be of any type."""
        if model and isinstance(model, str):
            self.models[model] += 1
        self.out_of_context += cause == "context_full"
        self.unknown_finishes += cause == UNKNOWN_FINISH
        # A provider that pauses a turn also leaves the reply unfinished, but no cap of ours did that.
        if failure == "truncated" and cause not in ("paused", "context_full"):
            self.truncated += 1
            if isinstance(output_tokens, int):
                self.longest_truncated = max(self.longest_truncated, output_tokens)

    def from_others(self, asked: set[str]) -> dict[str, int]:
        """The replies of each model that is none of those asked for."""
        found: Counter[str] = Counter()
        for name, replies in sorted(self.models.items()):
            if asked and all(is_another_model(each, name) for each in asked):
                found[model_name(name)] += replies
        return dict(found)

    def warnings(self, who: str, asked: set[str], caps: set[int | None]) -> Iterator[str]:
        """`asked` and `caps` hold one value for each way in which the pooled runs set it up."""
        if self.truncated:
            cap = " or ".join(sorted(self._cap_words(each) for each in caps))
            yield (
                f"{who} had {count(self.truncated, 'reply', 'replies')} cut off by {cap}. "
                f"{_BLAME} for it, and run it afresh."
            )
        if self.out_of_context:
            yield (
                f"{who} had {count(self.out_of_context, 'reply', 'replies')} cut off because the prompt left too "
                "little of its context. Serve it with a larger context, and run it afresh."
            )
        if self.unknown_finishes:
            yield (
                f"{who} had {count(self.unknown_finishes, 'reply', 'replies')} that the server ended for a reason "
                "which darkforest does not know. They were scored, but may be unfinished: "
                f"search the log for {UNKNOWN_FINISH}."
            )
        if others := self.from_others(asked):
            which = some([f"{name} ({count(n, 'reply', 'replies')})" for name, n in others.items()])
            yield (
                f"{who} asked for {some(sorted(map(model_name, asked)))}, but was answered by {which}. "
                "Its figures include that model's work: check the model's name and the server's routing."
            )

    def _cap_words(self, cap: int | None) -> str:
        if cap is not None:
            return f"max_tokens = {cap:,}"
        reached = f", at up to {self.longest_truncated:,} tokens" if self.longest_truncated else ""
        return f"a default cap on output or the context length{reached}"


def as_shown(warnings: Sequence[str], withheld: int) -> list[str]:
    """For a reader, who needs the advice on caps only once. It stands where the first such warning stood.

    A packet keeps the calls of its `withheld` matches, so a count of replies is over more than its tables are.
    """
    scope = (
        f" Replies are counted in the {count(withheld, 'withheld match', 'withheld matches')} too, "
        "which the standings and the failed tries leave out."
    )
    capped = [found for found in map(_CAPPED.match, warnings) if found]
    merged = {found.string: "" for found in capped[1:]}
    if merged:
        merged[capped[0].string] = _all_capped(capped)
    return [
        text + (scope if withheld and _COUNTED.match(warning) else "")
        for warning in dict.fromkeys(warnings)
        if (text := merged.get(warning, warning))
    ]


def _all_capped(capped: Sequence[re.Match[str]]) -> str:
    by_cap: defaultdict[str, list[str]] = defaultdict(list)
    for found in capped:
        who = re.sub("^The judge ", "the judge ", found["who"])
        by_cap[found["cap"]].append(f"{who} ({found['number']})")
    caps = "; and ".join(f"by {cap} for {', '.join(each)}" for cap, each in by_cap.items())
    return f"Replies were cut off {caps}. {_BLAME} for each, and run afresh."


def add_judges_replies(replies: Replies, judge: JudgmentSet) -> None:
    if judge.info.kind != "model":
        return
    for record in judge.records("reply"):
        match record:
            case {"type": "reply", "usage": {"output": int(tokens)}}:
                replies.add(record.get("model"), record.get("failure"), record.get("cause"), tokens)
            case {"type": "reply"}:
                replies.add(record.get("model"), record.get("failure"), record.get("cause"), None)
            case _:
                pass


def judge_warnings(replies: Replies, info: JudgeInfo) -> list[str]:
    cap = info.settings.get("max_tokens")
    asked = {info.model} if info.model else set[str]()
    return list(replies.warnings(f"The judge {info.name}", asked, {cap if isinstance(cap, int) else None}))
