"""Any file that is given as another tool's log becomes a run that verifies, or is refused and leaves nothing.

A file's name begins with its format.
"""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import darkforest
from darkforest.engine.tools import rehearsed
from darkforest.tournaments.imports import writing

from .files import CASES, changed_file, name_and_content, named, zipped

mutate = changed_file

_HEADER = {
    "status": "success",
    "eval": {"task": "t", "model": "p/m", "config": {"epochs": 2}, "scorers": [{"name": "match"}]},
    "plan": {"steps": [{"params": {"shuffle": True}}]},
}
_USAGE = {"input_tokens": 3, "output_tokens": 2, "total_tokens": 9, "input_tokens_cache_read": 4}
_MESSAGE = {"content": [{"type": "text", "text": "attachment://a"}, {"type": "reasoning"}]}
_SAMPLE = {
    "id": 1,
    "epoch": 2,
    "input": [{"role": "user", "content": "2+3?"}],
    "target": ["5"],
    "metadata": {"subject": "sums"},
    "attachments": {"a": "Answer: 5"},
    "output": {"choices": [{"message": _MESSAGE, "stop_reason": "stop"}], "usage": _USAGE, "time": 0.5},
    "scores": {"match": {"value": "C", "answer": "5", "explanation": "So.", "metadata": {"grading": []}}},
}
_CHOICE = _SAMPLE | {
    "id": "two",
    "target": "B",
    "choices": ["4", "5"],
    "messages": [{"role": "user", "content": "A) 5\nB) 4"}],
    "scores": {"choice": {"value": {"a": 0.5}}},
}
_LIKELIHOODS = {
    "doc_id": 1,
    "target": "1",
    "arguments": [["2+3?", " 4"], ["2+3?", " 5"]],
    "resps": [[["-2.5", "False"]], [["-0.5", "True"]]],
    "metrics": ["acc"],
    "acc": 1.0,
}
_OUTPUT = [{"type": "message", "content": [{"type": "output_text", "text": "5"}]}]
_RESPONSE = {"custom_id": "q1", "response": {"body": {"model": "n", "output": _OUTPUT, "usage": _USAGE}}}
_SOLUTIONS = {"question": "2+3?", "ground_truth": "A: 5", "m": {"solution": "A: 5", "is_correct": True}}


@cache
def _files():
    def case(name, *more):
        return (CASES / name).read_bytes() + "\n".join(map(json.dumps, more)).encode()

    entries = {"header.json": _HEADER, "samples/1.json": _SAMPLE}
    return {
        "inspect.json": json.dumps(_HEADER | {"samples": [_SAMPLE, _CHOICE]}).encode(),
        "inspect.eval": zipped({name: json.dumps(value) for name, value in entries.items()}),
        "lm-eval.jsonl": case("lm-eval-samples.jsonl", _LIKELIHOODS),
        "openai-batch.jsonl": case("openai-batch-output.jsonl", _RESPONSE),
        "arena.csv": case("arena-55k-shape.csv"),
        "arena-hard.jsonl": case("arena-hard-judgment.jsonl"),
        "answers.jsonl": json.dumps(_SOLUTIONS).encode(),
    }


def seeds():
    return [named(name, content) for name, content in _files().items()]


def check(data):
    """Returns the import, unless it was refused."""
    name, content = name_and_content(data)
    if name not in _files():
        return None
    options = {"prompts": CASES / "batch-prompts.csv"} if name.startswith("openai") else {}
    # Formulas are compared in a process of their own, which takes seconds to start.
    with TemporaryDirectory() as place, mock.patch.multiple(writing, run_tool=rehearsed, check_tools=list):
        (file := Path(place, name)).write_bytes(content)
        return import_checked(file.stem, file, **options)


def import_checked(format, file, **options):
    try:
        done = darkforest.import_run(format, file, file.with_name("run"), **options)
    except darkforest.InputError:
        assert list(file.parent.iterdir()) == [file]
        return None
    found = darkforest.verify(done.out)
    assert found.status == "verified", found.problems
    darkforest.show(done.out, 0).encode()
    return done
