"""Each long pass that prepares an exam is counted, so that a command can show how far it is."""

import json

import pytest

from darkforest.engine import InputError, activity
from darkforest.exams import self_check
from darkforest.exams.matrix import matrix_tasks
from darkforest.exams.tasks import build_tasks
from darkforest.records.task_options import TaskOptions

SEED = bytes(32)


@pytest.fixture
def steps(monkeypatch):
    begun, step = [], activity.Step
    monkeypatch.setattr(activity, "Step", lambda *args: begun.append(step(*args)) or begun[-1])
    return lambda: [(each.doing, each.done, each.total, each.unit) for each in begun]


def tasks_in(folder, answers):
    rows = [json.dumps({"question": f"Question {n}?", "answer": each}) for n, each in enumerate(answers)]
    (folder / "quiz.jsonl").write_text("\n".join(rows), encoding="utf-8")
    return build_tasks(TaskOptions(tasks="quiz.jsonl", sample=2), folder, SEED).tasks


def test_reading_a_file_is_counted(tmp_path, steps):
    tasks_in(tmp_path, "123")
    assert steps() == [
        ("Reading", 3, None, "rows"),
        ("Reading", 3, 3, "questions"),
        ("Checking", 3, 3, "questions"),
        ("Preparing", 2, 2, "questions"),
    ]


def test_a_refused_file_leaves_no_step_on_show(tmp_path):
    with pytest.raises(InputError, match="has no answer") as kept:
        tasks_in(tmp_path, ["1", "", "3"])
    assert kept.value and activity.current() is None


def test_making_the_matrix_is_counted(steps):
    assert len(matrix_tasks(SEED, items=2, subjects=["chat"], variants=["ambiguous"])) == 12
    assert steps() == [("Making", 12, 12, "tasks")]


def test_keys_and_tests_are_counted_apart(monkeypatch, steps):
    monkeypatch.setattr(self_check, "run_tool", lambda tool: {"passed": [False], "stopped": None})
    checks = [{"kind": "numeric", "answer": "1"}, {"kind": "program", "tests": ["assert f() == 1"]}]
    tasks = [{"id": str(n), "turns": ["Why?"], "checks": [check]} for n, check in enumerate(checks)]
    assert self_check.faults_of(tasks, 2) == []
    assert steps() == [("Checking keys", 2, 2, "tasks"), ("Checking tests", 1, 1, "tasks")]
