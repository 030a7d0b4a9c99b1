"""Small exams, on a file or on tasks given as they are."""

import json
from contextlib import contextmanager
from unittest import mock

from darkforest.exams.tasks import Built
from darkforest.records.saved import SavedRun

ADDITION = {
    "id": "add",
    "subject": "",
    "turns": ["Write add(a, b)."],
    "checks": [{"kind": "program", "tests": ["assert add(1, 2) == 3", "assert add(2, 2) == 4"]}],
}


def program(body):
    return f"```python\ndef add(a, b):\n    return {body}\n```"


def questions(folder, count=4):
    """A file in MMLU's layout. The keys are A, B, C, D, A and so on."""
    rows = (
        f"Which zorblat is number {n}?,quuxa{n},quuxb{n},quuxc{n},quuxd{n},{'ABCD'[n % 4]}\n"
        for n in range(count)
    )
    path = folder / "confidential_test.csv"
    path.write_text("".join(rows), encoding="utf-8")
    return path


def exam_spec(tasks, *agents, options=None, **more):
    agents = list(agents) or [{"bot": "random"}]
    return {"game": "exam", "options": {"tasks": str(tasks)} | (options or {}), "agents": agents} | more


@contextmanager
def given_tasks(*tasks):
    """Within it, every exam has just these tasks."""
    with mock.patch("darkforest.exams.build.build_tasks", return_value=Built(json.loads(json.dumps(tasks)))):
        yield


def outcomes(out):
    return [replay.outcome() for replay in SavedRun(out).matches()]


def scores(out):
    return [outcome.scores[0] for outcome in outcomes(out)]


def right_option(task):
    return task["options"][ord(task["checks"][0]["answer"]) - ord("A")]
