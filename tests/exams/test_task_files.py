import csv
import io
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from darkforest.engine import InputError
from darkforest.exams.tasks import build_tasks
from darkforest.games.exam.v1.checks import KINDS, grade
from darkforest.records.task_options import TaskOptions
from support.shared import shared

EXAMPLES = Path(__file__).parents[2] / "examples" / "tasks"
SEED = bytes(32)
BARE = [
    ["What does a café's till hold;\nnotes, or coins?", "None", "NA", "007", 'a "float"', "B"],
    ["Which word fits?", "question", "input", "answer", "prompt", "D"],
    ["Which letter is third?", "A", "B", "C", "D", "C"],
]


def build(path, seed=SEED, **options):
    return build_tasks(TaskOptions(tasks=path.name, **options), path.parent, seed).tasks


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / "own.csv").write_bytes(text.encode(encoding))
        return build(tmp_path / "own.csv", **options)

    return read


def keys(tasks):
    return "".join(task["checks"][0]["answer"] for task in tasks)


def test_mmlu_loads_whole_with_its_own_examples():
    tasks = build(shared("data", "mmlu"), shots=5)
    assert (len(tasks), keys(tasks).count("B")) == (1563, 384)
    assert len({task["subject"] for task in tasks}) == 6
    assert {len(task["shots"]) for task in tasks} == {5}
    one = build(shared("data", "mmlu", "test", "abstract_algebra_test.csv"), shots=5)
    assert one == tasks[:100]


def test_mmlu_pro_and_mt_bench_load():
    pro = build(shared("data", "mmlu-pro", "llama-3-70b-sample.json"))
    assert (len(pro), max(len(task["options"]) for task in pro)) == (602, 10)
    assert (pro[0]["id"], pro[0]["subject"], keys(pro[:1])) == ("70", "business", "I")
    bench = {task["id"]: task for task in build(shared("data", "mt-bench", "question.jsonl"))}
    assert len(bench) == 80
    assert all(len(task["turns"]) == 2 and "checks" not in task for task in bench.values())
    assert bench["133"]["references"][0] == "" != bench["133"]["references"][1]


@pytest.mark.parametrize("header", [[], [[" Question", "a", "B", "c", "D", "ANSWER"]]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";", "lineterminator": "\r\n"}, {"delimiter": "\t"}])
@pytest.mark.parametrize("title", [[], [["Quiz, week 1"], []], [["Questions", *[""] * 5]]])
def test_files_as_people_save_them_read_the_same(read, header, encoding, dialect, title):
    rows = [*title, *header, BARE[0], [""] * 6, [*BARE[1][:5], " d "], [], BARE[2]]
    tasks = read(saved(rows, **dialect), encoding)
    assert [[*task["turns"], *task["options"], keys([task])] for task in tasks] == BARE
    assert [task["id"] for task in tasks] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q,w,x,y,z,A\nq,w,,y,z,A", "line 2: option B is missing"),
        ("q,w,x,y,z,A\nq,w,x,y,,A", "line 2: option D is missing"),
        ("q,w,x,y,z,A\nq,,,,,A", "line 2: has no options"),
        ("q,w,x,y,A\nq,w,x,y,z,A", "line 1: has 5 cells"),
        ('"q\nq",w,x,y,z,A\n\nq,w,x,y,z,E', "line 4: the key 'E' names no single option.*A to D"),
        ("q,w,x,y,z,A\nq,w,x,y,z,4", "line 2: the key '4' names no single"),
        ("q,w,x,y,z,A\nq,w,x,y,z,", "line 2: has options but no key"),
        ("q,w,x,y,z,A\n,w,x,y,z,A", "line 2: the question is empty"),
        ("q,w,x,y,z,1\nq,w,x,y,z,2", "line 1: the key 1 is ambiguous.*from 0 or count from 1"),
        ("q,w,x,y,z,0\nq,w,x,y,z,4", "names no single option"),
        ("q,1,0,2,3,0\nq,1,0,2,3,3", "from 0 or be the options' text"),
        ("q,w,x,y,z,A\nq,2,3,4,5,2", "line 2: the key '2' could mean option A or C"),
        ("question,a,b,answer\nq,x,x,x", "line 2: the key 'x' names no single"),
        ("question,a,c,answer\nq,x,y,A", "line 2: option B is missing"),
        ("id,question\n7,q\n8,q\n7,q", "line 4: the id '7' is also on line 2"),
        ("question,answer\nq,yes\nq,", "line 3: has no answer"),
        ("question,target,label\nq,x,y", "target and label could each be the column answer"),
        ("Frage,A,B,C,D,Antwort\nq,w,x,y,z,A", "line 1: .*Add or rename: question"),
        ("text,answer\nq,x", "Add or rename: question"),
        ("question,check,answer\nq,numerc,1", "line 2: .*Did you mean 'numeric'"),
        ("question,check,answer\nq,numeric,many", "line 2: The numeric check needs"),
        ("question;answer\nq;3,142", "line 2: the comma .* could mark decimals"),
        ("question,answer\nq,#REF!", "line 2: .*spreadsheet's error"),
        ("question,pattern\nq,(", "line 2: .*pattern"),
        ("question,constraints\nq,short", "line 2: constraints is not valid JSON"),
        ([{"question": "q", "options": list(map(str, range(27))), "answer": "A"}], "has 27 options"),
        ([{"question": "q", "options": ["x", None], "answer": "A"}], "option B is missing"),
        ([{"question": "q", "options": ["x", "y"], "answer": ["A", "B"]}], "several keys"),
        ([{"question": "\ud800"}], "half of a Unicode character"),
        ([{"question": {"text": "q"}}], "where text is expected"),
        ([{"turns": ["q", ""]}], "turn 2 is empty"),
        ([{"question": "q", "checks": [{"kind": "exact", "answers": ["x"], "turn": 2}]}], "from 1 to 1"),
    ],
)
def test_bad_rows_are_refused_with_their_place(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "own.csv, line " in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "format", "expected"),
    [
        ([0, 2], None, "AC"),
        ([1, 4], None, "AD"),
        ([1, 2], "mmlu", "BC"),
        (["(b)", "c."], None, "BC"),
        (["blue", "GREEN"], None, "CB"),
        (["B. green", "red"], None, "BA"),
    ],
)
def test_keys_are_resolved_where_they_have_one_meaning(read, typed, format, expected):
    rows = [{"question": "q", "choices": ["red", "green", "blue", "grey"], "answer": key} for key in typed]
    assert keys(read(rows, format=format)) == expected


@pytest.mark.parametrize(
    "cell", ['["1.10", "it\'s"]', "['1.10' \"it's\"]", "1.10 | it's", "A) 1.10\nB) it's"]
)
def test_options_in_one_cell(read, cell):
    assert read(saved([["prompt", "choices", "key"], ["q", cell, "b"]]))[0]["options"] == ["1.10", "it's"]


def test_plain_files_may_mix_numbers_of_options(read):
    text = "question,Option 1,Option 2,Option 3,Option 4,answer\nq,yes,no,,,no\nr,,,,,Oslo\n"
    two, none = read(text, format="plain")
    assert (two["options"], keys([two])) == (["yes", "no"], "B")
    assert none["checks"] == [{"kind": "exact", "answers": ["Oslo"]}]


def test_a_typed_title_is_skipped_and_a_header_that_ends_in_a_letter_is_one(read):
    assert keys(read("Quiz, week 1\n" + saved(BARE))) == "BDC"
    assert keys(read("id,answer,prompt,A,B,C\n1,c,q,x,y,z\n")) == "C"


def test_mmlu_pro_loses_its_padding(read):
    row = {"question": "q", "options": ["x", "y", "N/A"], "answer": "B"}
    assert read([row | {"cot_content": ""}])[0]["options"] == ["x", "y"]
    assert read([row])[0]["options"] == ["x", "y", "N/A"]


def test_gpqa_is_shuffled_by_seed_and_the_key_follows(read):
    header = ["Pre-Revision Question", "Question", "Correct Answer"]
    header += [*(f"Incorrect Answer {n}" for n in (1, 2, 3)), "Record ID", "High-level domain"]
    text = saved([header, *(["old", "q", "right\n", "x", "y", "z", f"r{n}", "Physics"] for n in range(40))])
    tasks = read(text)
    assert {task["options"]["ABCD".index(keys([task]))] for task in tasks} == {"right"}
    assert set(keys(tasks)) == set("ABCD")
    assert (tasks[0]["id"], tasks[0]["subject"], tasks[0]["turns"]) == ("r0", "Physics", ["q"])
    assert tasks == read(text) != read(text, seed=b"\1" * 32)


def test_the_example_has_every_check_and_each_can_pass_and_fail():
    tasks = {task["id"]: task for task in build(EXAMPLES / "checks.jsonl")}
    assert all(tasks[kind]["checks"][0]["kind"] == kind for kind in KINDS)
    for kind, right, wrong in [
        ("choice", "B", "A"),
        ("exact", "Au", "Ag"),
        ("numeric", "1.414", "1.42"),
        ("pattern", "2020-03-01", "2020-01-03"),
        ("schema", '{"legs": 8}', '{"legs": 6}'),
        ("citations", "At noon [P1].", "At noon [P2]."),
        ("constraints", "Drops fall.", "Water falls."),
    ]:
        check = tasks[kind]["checks"][0]
        assert grade(check, right, tasks[kind]).points == 100 > grade(check, wrong, tasks[kind]).points


def test_a_spreadsheet_expresses_the_same_checks(read):
    rows = [json.loads(line) for line in (EXAMPLES / "checks.jsonl").read_text(encoding="utf-8").splitlines()]
    for row in rows:
        row["question"] = row.pop("turns", row.get("question"))
    header = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[row.get(key, "") for key in header] for row in rows]
    cells = [[cell if isinstance(cell, str) else json.dumps(cell) for cell in row] for row in cells]
    assert read(saved([header, *cells], delimiter=";")) == build(EXAMPLES / "checks.jsonl")


def test_a_sample_is_stable_and_grows_by_adding(read):
    rows = [{"id": n, "question": f"q{n}"} for n in range(100)]
    ids = [task["id"] for task in read(rows, sample=4)]
    assert ids == ["2", "22", "49", "52"]
    assert set(ids) < {task["id"] for task in read(rows[::-1], sample=9)}
    assert ids != [task["id"] for task in read(rows, sample=4, seed=b"\1" * 32)]
    with pytest.raises(InputError, match="there are 100 questions"):
        read(rows, sample=101)


def test_subjects_are_chosen_by_name():
    assert {task["subject"] for task in build(EXAMPLES / "quiz.csv", subjects=["Science"])} == {"science"}
    with pytest.raises(InputError, match="Did you mean 'science'"):
        build(EXAMPLES / "quiz.csv", subjects=["sience"])


def test_spellings_of_a_subject_are_one(read):
    tasks = read("question,subject\nq,World history\nr,world_history.\ns,Art")
    assert [task["subject"] for task in tasks] == ["World history", "World history", "Art"]


def test_the_matrix_is_sampled_with_its_variants():
    options = TaskOptions(tasks="matrix", items=2, sample=3, variants=["long", "typos"])
    tasks = build_tasks(options, Path(), SEED).tasks
    asked = {task["id"] for task in tasks if "of" not in task}
    assert len(asked) == 3
    assert {task["of"] for task in tasks if task.get("variant") == "long"} == asked
    assert {task.get("of", task["id"]) for task in tasks} == asked


def test_examples_are_held_apart_with_their_copies(read):
    rows = [{"question": f"q{n % 6}", "answer": n % 6} for n in range(12)]
    tasks = read(rows, shots=1)
    ((question, answer),) = tasks[0]["shots"]
    assert answer == f"Answer: {question[1]}"
    assert len(tasks) == 10
    assert [question] not in [task["turns"] for task in tasks]
    with pytest.raises(InputError, match="leaves no question"):
        read(rows, shots=12)


def test_a_question_that_is_also_in_dev_is_not_its_own_example(tmp_path):
    for split, rows in (("Test", BARE[:1]), ("dev", BARE)):
        (tmp_path / split).mkdir()
        (tmp_path / split / f"shop_{split}.CSV").write_text(saved(rows), encoding="utf-8")
    (tmp_path / "Test" / "._shop_test.csv").write_bytes(b"\0\5")
    (task,) = build(tmp_path, shots=1)
    assert task["id"] == "shop/1"
    assert task["shots"] == [["Which word fits?\nA. question\nB. input\nC. answer\nD. prompt", "Answer: D"]]
    with pytest.raises(InputError, match="3 examples of the subject 'shop'"):
        build(tmp_path, shots=4)


def test_missing_sources_and_misplaced_options_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no questions"):
        build(tmp_path)
    with pytest.raises(InputError, match="Check the path"):
        build(tmp_path / "absent_test.csv")
    for options in ({"tasks": "matrix", "shots": 1}, {"items": 3}, {"variants": ["long"]}):
        with pytest.raises(ValidationError, match="only"):
            TaskOptions(**{"tasks": "own.csv"} | options)


def test_the_letter_counts_where_mmlu_pros_index_disagrees(read, caplog):
    row = {"question": "q", "options": ["x", "y"], "answer": "A", "answer_index": 1, "cot_content": ""}
    assert read([row])[0]["checks"] == [{"kind": "choice", "answer": "A"}]
    assert "line 1: the key 'A' and answer_index '1' disagree" in caplog.text


def test_numbers_as_a_spreadsheet_displays_them_are_numbers(read):
    tasks = read('question,answer\nq,"$1,200.00 "\nq,25%\nq,1.23E+05\nq,"1,200,000"\nq,"1,2,3"\nq,007\n')
    assert [task["checks"][0]["kind"] for task in tasks] == ["numeric"] * 4 + ["exact", "numeric"]
