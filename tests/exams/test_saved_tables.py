import gzip
from pathlib import Path

import pytest

from darkforest.exams.tasks import build_tasks
from darkforest.records.task_options import TaskOptions

CASES = Path(__file__).parents[1] / "cases"


def build(path):
    return build_tasks(TaskOptions(tasks=path.name), path.parent, bytes(32)).tasks


@pytest.mark.parametrize(
    "name", ["questions.xlsx", pytest.param("questions.parquet", marks=pytest.mark.slow)]
)
def test_a_workbook_or_parquet_file_is_an_exam(name):
    (task,) = build(CASES / name)
    assert task["options"] == ["iron", "ice"]
    assert task["checks"] == [{"kind": "choice", "answer": "B"}]


def test_a_packed_file_in_a_folder_keeps_its_subject_and_loses_its_total(tmp_path):
    (tmp_path / "sums_test.csv.gz").write_bytes(
        gzip.compress(b"question,answer\nTotal of 2 and 3?,5\nTotal,5\n")
    )
    assert [(task["subject"], task["turns"]) for task in build(tmp_path)] == [("sums", ["Total of 2 and 3?"])]


def test_a_key_that_a_spreadsheet_altered_is_named(tmp_path, caplog):
    rows = "On which date did the wall fall?,32821\nWhat is 32820 + 1?,32821\n"
    (path := tmp_path / "q.csv").write_text("question,answer\n" + rows, encoding="utf-8")
    build(path)
    assert "line 2: asks for a date" in caplog.text and "1989-11-09" in caplog.text
    assert "line 3" not in caplog.text
