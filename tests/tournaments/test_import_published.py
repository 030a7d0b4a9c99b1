"""Published answers and votes: GSM8K's solutions, Arena, Arena-Hard and AlpacaEval's win rates."""

import json
from pathlib import Path

import pytest

from darkforest.engine import InputError
from darkforest.judges.store import sets_in
from darkforest.reports.votes import rate_file
from darkforest.tournaments import saved_matches, verify
from darkforest.tournaments.imports import import_run
from support.runs import cli, save
from support.shared import shared

CASES = Path(__file__).parents[1] / "cases"


def winners(done):
    assert verify(done.out).status == "verified"
    (judge,) = sets_in(done.out / "judgments")
    return [
        j.subjects[j.winner].agent if j.winner in (0, 1) else j.winner or j.status for j in judge.judgments()
    ]


def ranked(path):
    return [each.name for each in rate_file(path, resamples=0).ratings]


@pytest.mark.slow
def test_our_marks_equal_gsm8ks_on_all_its_solutions(tmp_path):
    path = shared("data", "gsm8k", "example_model_solutions.jsonl")
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    replays = list(saved_matches(import_run("answers", path, tmp_path / "run").out))
    theirs = [rows[each.header.deal][each.header.seats[0]]["is_correct"] for each in replays]
    assert [each.outcome().facts["passed"] == 1 for each in replays] == theirs
    assert (len(theirs), sum(theirs)) == (800, 45 + 75 + 65 + 110)


def test_columns_reach_nested_fields(tmp_path):
    row = {
        "doc": {"q": "2+3?", "answer": "So\n#### 5"},
        "model": "m",
        "output": ["4", "5"],
        "is_correct": True,
    }
    path = save(tmp_path / "a.jsonl", row)
    columns = {"prompt": "doc.q", "answer_key": "doc.answer", "answer": "output.-1"}
    done = import_run("answers", path, tmp_path / "run", columns=columns)
    assert (done.correct, done.warnings, done.judges[0].name) == (1, [], "is_correct")
    with pytest.raises(InputError, match=r"no row has a value at 'doc\.key'"):
        import_run("answers", path, tmp_path / "other", columns=columns | {"answer_key": "doc.key"})


def test_a_models_column_may_be_nested_or_have_a_dot_in_its_name(tmp_path):
    row = {"prompt": "2+3?", "answer_key": 5, "gpt-3.5": "4", "big": {"solution": "5", "is_correct": True}}
    path = save(tmp_path / "a.jsonl", row)
    done = import_run("answers", path, tmp_path / "run", model_columns=["gpt-3.5", "big.solution"])
    assert (done.models, done.correct, done.judges[0].judgments) == (["big", "gpt-3.5"], 1, 1)


def test_an_mmlu_pro_row_with_one_option_is_imported(tmp_path):
    row = {"question_id": 7, "question": "?", "options": ["3"], "answer": "A", "generated_text": "Answer: A"}
    (tmp_path / "m.json").write_text(json.dumps([row | {"question_id": 6, "options": ["3", "4"]}, row]))
    done = import_run("mmlu-pro", tmp_path / "m.json", tmp_path / "run")
    assert done.correct == 2
    assert "row 2 (id '7'): has a single option" in done.warnings[0]


@pytest.mark.parametrize("format", ["arena", "answers"])
def test_the_arena_case(tmp_path, format):
    assert winners(import_run(format, CASES / "arena-55k-shape.csv", tmp_path / "run")) == ["ash", "tie"]
    assert ranked(CASES / "arena-55k-shape.csv") == ["ash", "elm"]


def test_arena_conversations_and_an_unclear_vote(tmp_path):
    row = {"model_a": "z", "model_b": "a", "prompt": '["hi","more"]', "response_a": '["x",null]'}
    row |= {"response_b": '["y","y"]', "winner_model_a": 1, "winner_model_b": 0, "winner_tie": 0}
    done = import_run("arena", save(tmp_path / "a.jsonl", row), tmp_path / "run")
    assert (winners(done), done.empty_answers) == (["z"], 1)
    assert next(saved_matches(done.out)).header.task["turns"] == ["hi", "more"]
    with pytest.raises(InputError, match="must be 1, and the others 0"):
        rate_file(save(tmp_path / "b.jsonl", row | {"winner_tie": 1}))


def test_three_column_votes_on_a_table_of_answers(tmp_path):
    answers = save(tmp_path / "a.jsonl", *({"prompt": "hi", "model": m, "answer": m} for m in ("ash", "elm")))
    done = import_run("answers", answers, tmp_path / "run", verdicts=CASES / "arena-55k-shape.csv")
    assert winners(done) == ["ash", "tie"]


def test_the_arena_hard_case(tmp_path):
    done = import_run("arena-hard", CASES / "arena-hard-judgment.jsonl", tmp_path / "run")
    assert winners(done) == ["elm", "elm"]
    assert "imported as an empty one" in done.warnings[1]
    assert ranked(CASES / "arena-hard-judgment.jsonl") == ["elm", "ash"]


def shown(first, second):
    answer = "\n\n<|The Start of Assistant {0}'s Answer|>\n{1}\n<|The End of Assistant {0}'s Answer|>"
    return "<|User Prompt|>\nHi" + answer.format("A", first) + answer.format("B", second)


def test_arena_hard_0_1_finds_its_baseline_by_the_answer_shown(tmp_path):
    data = tmp_path / "data"
    save(data / "question.jsonl", {"question_id": "q", "category": "c", "turns": [{"content": "Hi"}]})
    for name in "base", "new", "other":
        row = {"question_id": "q", "model_id": name, "choices": [{"turns": [{"content": f"By {name}"}]}]}
        save(data / "model_answer" / f"{name}.jsonl", row)
    games = [
        {"user_prompt": shown("By base", "By new"), "judgment": "[[B>A]]", "score": "B>A"},
        {"user_prompt": shown("By new", "By base"), "judgment": "Hm", "score": None},
    ]
    row = {"question_id": "q", "model": "new", "judge": "j", "games": games}
    file = save(data / "model_judgment" / "j" / "new.jsonl", row)
    done = import_run("arena-hard", data, tmp_path / "run")
    assert (done.models, done.warnings, winners(done)) == (["base", "new", "other"], [], ["new", "unparsed"])
    alone = import_run("arena-hard", file, tmp_path / "alone")
    assert (alone.models, alone.empty_answers) == (["baseline", "new"], 0)


def test_arena_hard_2_0(tmp_path):
    data = tmp_path / "data"
    for name in "base", "new":
        messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": {"answer": name}}]
        save(data / "model_answer" / f"{name}.jsonl", {"uid": "q", "model": name, "messages": messages})
    game = {"score": "A>>B", "judgment": {"answer": "x"}, "prompt": [{"content": shown("new", "base")}]}
    row = {"uid": "q", "model": "new", "baseline": "base", "judge": "j", "games": [None, game]}
    save(data / "model_judgment" / "j" / "new.jsonl", row)
    done = import_run("arena-hard", data, tmp_path / "run")
    assert (done.warnings, winners(done)) == ([], ["failed", "new"])
    (data / "model_answer" / "cut.jsonl").write_text('{"uid": "q", "mod')
    assert "cut.jsonl: left out" in import_run("arena-hard", data, tmp_path / "other").warnings[0]


@pytest.mark.parametrize("model", ["a", "z"])
@pytest.mark.slow
def test_alpaca_evals_win_rates(tmp_path, model):
    both = {"generator_1": "m", "output_1": "x", "generator_2": model, "output_2": "y"}
    rows = [both | {"instruction": f"q{n}", "preference": p} for n, p in enumerate([1.9, 1.6, 1.2, 0, None])]
    done = import_run("alpaca-eval", save(tmp_path / "annotations.json", *rows), tmp_path / "run")
    (rate,) = json.loads(cli("report", done.out, "--json").out)["win_rates"]
    # The probabilities are 0.9, 0.6, 0.2 and 0.5, with a sample variance of 1/12.
    assert (rate["win_rate"], rate["standard_error"]) == pytest.approx((55, 100 / 48**0.5))
    assert (rate["discrete_win_rate"], rate["discrete_standard_error"]) == pytest.approx((62.5, 23.93568))
    counts = [rate[key] for key in ("agent", "baseline", "n_wins", "n_wins_base", "n_draws", "unparsed")]
    assert counts == [model, "m", 2, 1, 1, 1]
    text = " ".join(cli("report", done.out).out.split())
    assert "55.00% ± 14.43" in text and "length-controlled win rate is not computed" in text
