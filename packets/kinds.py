"""The kinds of content that a release can withhold, and which kind each sealed value is."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..providers.reading.thinking import thinking_in
from ..providers.spend import completion_in


class Kind(NamedTuple):
    holds: str
    public: bool  # unless the publisher says otherwise
    fields: str = ""


KINDS = {
    "replies": Kind("raw replies of models, programs and judges", False, "body raw answer"),
    "reasoning": Kind("reasoning, and the raw replies that hold it", False, "reasoning"),
    "errors": Kind("error bodies and messages", False, "error reason"),
    "endpoints": Kind(
        "server addresses and the names of key variables",
        False,
        "base_url api_key_env headers headers_env file_id batch_id",
    ),
    "voters": Kind("who cast each vote", False, "voter"),
    "paths": Kind("the paths of an exam's files", False),
    "instructions": Kind("agents' added instructions", True, "instructions"),
    "programs": Kind("programs' commands and import paths", True, "python command"),
    "settings": Kind("extra request fields and judges' settings", True, "extra options panel"),
    "rubrics": Kind("judges' rubrics", True, "rubric rubric_text"),
    "prompts": Kind("judges' prompts", True, "prompt"),
    "prompt-hashes": Kind("the hashes of what agents and judges were shown", True, "prompt_hash view_hash"),
    "rationales": Kind("judges' rationales", True, "rationale"),
    "notes": Kind("the text of operators' notes, and reasons for closing", True),
    "challenges": Kind("the words and authors of challenges and answers", True),
    "disclosure": Kind("the institutional record and a holdout's policies", True),
    "crowds": Kind("the answers in a novelty judge's crowd file", False, "crowd_answers"),
    "other": Kind("private fields that this release does not know", False),
    # These are not single values.
    "verifications": Kind("readers' verification reports", True),
    "tasks": Kind("questions and their answers", True),
    "seed": Kind("the run's seed", True),
    "matches": Kind("whole matches", True),
}

_BY_FIELD = {field: name for name, kind in KINDS.items() for field in kind.fields.split()}
# Some servers leave a model's thinking in its text, between tags.
_THINKING = re.compile(r"[<\[]/?(?:\w{1,20}:)?(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)


def _may_think(text: str) -> bool:
    """All that is shown as reasoning, and to be safe any other text with such a tag."""
    # The tags that only `thinking_in` knows all hold a "<", and it is slow on the many replies without one.
    return bool(_THINKING.search(text) or ("<" in text and thinking_in(text)))


def kind_of(file: str, path: tuple[str | int, ...], value: Any, record: Mapping[str, Any]) -> str:
    """`path` leads to the sealed value within `record`, which is a line of `file` or the whole of it."""
    field, folder = str(path[-1]), file.partition("/")[0]
    if folder in ("notes", "challenges"):
        return folder
    if folder == "history" and path[0] in ("reason", "tasks"):
        return "notes" if path[0] == "reason" else "tasks"
    if file == "plan.json" and {"disclosure", "holdout"} & set(path[:2]):
        return "disclosure"
    if file == "plan.json" and "task_options" in path:
        return "paths" if field in ("tasks", "scorecard") else "tasks"
    if record.get("type") == "imported":
        return (
            "reasoning"  # an episode's replies reason aloud, and the prompt for a second try quotes the first
        )
    if field == "body":
        if record.get("failure") == "outage" or "error" in record or not 200 <= (record["status"] or 0) < 300:
            return "errors"
        said = completion_in(record.get("api", ""), value)
        return "reasoning" if said and (said.reasoning or _may_think(said.text or "")) else "replies"
    if field == "panel" and re.search(
        '"(base_url|api_key_env|headers|headers_env)": ["{]', json.dumps(value)
    ):
        return "endpoints"  # a planned panel is sealed whole, with its members' addresses
    if field == "instructions" and folder == "judgments":
        return "rubrics"  # a person's
    if field == "raw" and _may_think(str(value)):
        return "reasoning"
    return _BY_FIELD.get(field, "settings" if file.endswith("/judge.json") else "other")
