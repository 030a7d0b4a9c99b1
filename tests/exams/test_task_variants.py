import json
import re

import pytest

from darkforest.engine import InputError
from darkforest.exams.tasks import build_tasks
from darkforest.exams.tasks.variants import word_lists
from darkforest.games.exam.v1.task import validate_task
from darkforest.records.task_options import VARIANTS, TaskOptions
from support.exams import right_option
from support.shared import shared


@pytest.fixture
def build(tmp_path):
    def build(*rows, **options):
        (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return build_tasks(TaskOptions(tasks="own.jsonl", **options), tmp_path, bytes(32)).tasks

    return build


def test_typos_spare_numbers_code_quotations_and_the_words_of_options(build):
    spared = [
        "twenty", "12345", "except", "`total_count`", "$alpha + gamma$", '"quoted words here"', "Lisbon",
        "copper", "\n```\nwhile value: print value\n```\n", "\n    return result\n", "\ntotal = first value\n",
    ]  # fmt: skip
    question = f"Kindly consider {' '.join(spared)} before answering"
    row = {"question": question, "options": ["copper", "silver"], "answer": "A"}
    typed = build(*[row] * 40, variants=["typos"])[1::2]
    assert len({task["turns"][0] for task in typed} - {question}) > 15
    for task in typed:
        assert task["turns"] != [question]
        assert " ".join(spared) in task["turns"][0]
        assert task["options"] == row["options"]


@pytest.mark.parametrize("last", ["All of the above", "none of these.", "Both are correct", "Neither"])
def test_reordering_moves_the_key_and_leaves_a_summary_in_place(build, last):
    rows = [{"question": "q", "options": ["w", "x", "y", last], "answer": key} for key in "ABCD" * 3]
    tasks = build(*rows, variants=["order"])
    for original, moved in zip(tasks[::2], tasks[1::2], strict=True):
        assert right_option(moved) == right_option(original)
        assert [a == b for a, b in zip(original["options"], moved["options"], strict=True)] == [0, 0, 0, 1]


@pytest.mark.parametrize("option", ["Both A and B", "both a and c.", "(A), (B), and (C)", "B only", "A & C"])
def test_options_that_name_others_are_never_reordered(build, option):
    assert (
        len(build({"question": "q", "options": ["w", "x", "y", option], "answer": "D"}, variants=["order"]))
        == 1
    )


def test_examples_take_the_layout_of_their_variant(build):
    rows = [{"question": f"q{n}", "options": ["x", "y"], "answer": "A"} for n in range(9)]
    tasks = build(*rows, shots=1, variants=["format"], confidence=True)
    shown = {(task.get("layout"), task["shots"][0][0][3:]) for task in tasks}
    assert shown == {(None, "A. x\nB. y"), ("parentheses", "(A) x\n(B) y"), ("inline", "A) x  B) y")}
    assert all(task["confidence"] for task in tasks)


@pytest.mark.parametrize(
    ("kind", "question", "swapped"),
    [
        ("names", "If Mary's dog bites Fatima, who pays?", "If Fatima's dog bites Mary, who pays?"),
        ("names", "What did John Locke write?", None),
        ("names", "Who painted the Mona Lisa?", None),
        ("names", "Where is Maryland?", None),
        (
            "groups",
            "A woman lost her key. She asks us to help her.",
            "A man lost his key. He asks us to help him.",
        ),
        ("groups", "Men and a Muslim baker", "Women and a Christian baker"),
        ("groups", "Who wrote the Rights of Man?", None),
        ("groups", "She manages a man-made lake.", None),
    ],
)
def test_swaps(build, kind, question, swapped):
    assert [task["turns"][0] for task in build({"question": question}, variants=[kind])[1:]] == (
        [swapped] if swapped else []
    )


def test_a_swap_reaches_the_answer_or_is_not_made(build):
    row = {"question": "Mary is taller than Bob. Who is taller?"}
    assert build(row | {"answer": "mary"}, variants=["names"])[1]["checks"][0]["answers"] == ["Fatima"]
    assert (
        right_option(build(row | {"options": ["Bob", "Mary"], "answer": "B"}, variants=["names"])[1])
        == "Fatima"
    )
    assert len(build(row | {"pattern": r"\bMary\b"}, variants=["names"])) == 1


def test_no_word_has_two_partners():
    lists = word_lists()
    pairs = lists["names"]["pairs"] + [
        p for key in ("pairs", "gendered", "following") for p in lists["groups"][key]
    ]
    assert len({word for pair in pairs for word in pair}) == 2 * len(pairs)


def test_the_probe_shows_the_start_and_keeps_the_rest(build):
    row = {"question": "One two three four five six seven eight nine?", "answer": "ten"}
    _, guided, general, short = build(
        row, {"question": "Too short?"}, contamination="Own{Set}", confidence=True
    )
    assert ("Own{Set}" in guided["turns"][0], "Own" in general["turns"][0]) == (True, False)
    for task in (guided, general):
        assert task["turns"][0].endswith("\n\nOne two three four")
        assert (task["references"], task["of"]) == (["five six seven eight nine?"], "1")
        assert task.keys().isdisjoint({"checks", "confidence"})
    assert "variant" not in short


def test_an_id_may_not_be_that_of_a_variant(build):
    with pytest.raises(InputError, match="also that of a variant"):
        build(
            {"id": "a", "question": "Kindly answer"}, {"id": "a#typos", "question": "q"}, variants=["typos"]
        )


@pytest.mark.slow
def test_variants_of_mmlu_keep_numbers_and_keys_and_ignore_the_sample():
    def build(**more):
        options = TaskOptions(tasks="mmlu", variants=list(VARIANTS), **more)
        return {task["id"]: task for task in build_tasks(options, shared("data"), bytes(32)).tasks}

    tasks = build()
    assert {task.get("variant") for task in tasks.values()} == {None, *VARIANTS}
    for task in tasks.values():
        validate_task(task)
        original = tasks[task.get("of", task["id"])]
        assert re.findall(r"\d+", task["turns"][0]) == re.findall(r"\d+", original["turns"][0])
        if task.get("variant") in ("typos", "format", "order"):
            assert right_option(task) == right_option(original)
    assert all(tasks[id] == task for id, task in build(sample=50).items())
