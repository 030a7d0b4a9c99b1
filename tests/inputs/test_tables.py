import csv

import pytest

from darkforest.engine import InputError
from darkforest.inputs.tables import read_table
from support.shared import shared

MMLU = ["question", "a", "b", "c", "d", "answer"]


def read(folder, content, **options):
    path = folder / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = read_table(path, ["question", "answer"], {"answer": ["gold label"]}, **options)
    return [(place.line, values) for place, values in table.placed]


def test_rows_keep_their_line_and_their_text(tmp_path):
    rows = read(
        tmp_path, 'Quiz\n\n Question ;Gold-Label;\n"one;\n\ntwo";None;\n;;\nQuestion ;Gold-Label;\n007\n'
    )
    assert rows == [
        (4, {"question": "one;\n\ntwo", "answer": "None"}),
        (9, {"question": "007", "answer": ""}),
    ]


def test_json_rows_keep_their_line_and_their_types(tmp_path):
    first, second = '{"Question": "a\u2028b", "answer": 1}', '{"gold_label": null, "question": []}'
    expected = [(2, {"question": "a\u2028b", "answer": 1}), (4, {"question": [], "answer": None})]
    assert read(tmp_path, f"\n{first}\n\n{second}\n") == expected
    assert read(tmp_path, f"[\n{first},\n\n{second}]\n") == expected


@pytest.mark.parametrize("title", ["", "Quiz;;\n"])
def test_a_table_without_a_header(tmp_path, title):
    rows = read(tmp_path, title + '"a, b,\nc";None;1,5;NA;4;A\n', headerless=MMLU)
    assert [list(row.values()) for _, row in rows] == [["a, b,\nc", "None", "1,5", "NA", "4", "A"]]


def test_mmlu_is_read_cell_for_cell():
    paths = sorted(shared("data", "mmlu").glob("*/*.csv"))
    assert paths
    for path in paths:
        with path.open(encoding="utf-8") as stream:
            rows = read_table(path, ["question", "answer"], headerless=MMLU).placed
            assert [list(row.values()) for _, row in rows] == list(csv.reader(stream))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("question,answer\n", "has no rows"),
        (b"PK\x03\x04\0\0", "xlsx"),
        ("Quiz\nquestion,reply\nq,a", "line 2: .* Add or rename: answer or gold label"),
        ("question,answer,Gold label\nq,a,b", "line 1: 'answer' and 'Gold label' could each be"),
        ("question,answer\nq, with comma,a", "line 2: has 3 cells"),
        ('question,answer\nq,a\nq,"a\nq,a\n', "line 3: a quote is not closed"),
        ('{"question": 1, "answer": 2}\n{"question": 1', "line 2: this row is not valid JSON"),
        ('{"question": 1, "answer": 2}\n{"question": 1}', "line 2: .* Add or rename: answer"),
        ('[{"question": 1, "answer": 2},', "never closes"),
        ('```json\n{"question": 1}\n```', "line 1: a comment or a code fence"),
        ("[[1, 2]]", "must be a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("x" * (2**20 + 1), "limit of 1 MiB", id="large"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, limit=2**20)
