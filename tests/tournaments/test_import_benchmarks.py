import json
from collections import Counter

import pytest

from darkforest.engine import InputError
from darkforest.judges.store import sets_in
from darkforest.tournaments import saved_matches
from darkforest.tournaments.imports import import_run
from support.runs import cli, save
from support.shared import shared


def judged(run):
    assert cli("verify", run).code == 0
    return {each.info.name: list(each.judgments()) for each in sets_in(run / "judgments")}


@pytest.mark.slow
def test_llmbar_gives_its_authors_counts(tmp_path):
    data = shared("data", "llmbar", "Natural")
    import_run("llmbar", data, tmp_path)
    sets = judged(tmp_path)
    labels = {judgment.deal: judgment.winner for judgment in sets.pop("labels")}
    assert len(sets) == 12
    for name, judgments in sets.items():
        stated = json.loads((data / "evaluators" / name / "statistics.json").read_text())
        for key, order in ("correct_False", [0, 1]), ("correct_True", [1, 0]):
            right = sum(j.winner == labels[j.deal] for j in judgments if j.order == order)
            assert right == int(stated[key].split()[0])
    assert Counter(j.status for j in sets["PaLM2/Vanilla"]) == {"ok": 196, "unparsed": 4}


def test_llmbar_reads_or_skips_each_strategy(tmp_path):
    def both(first, second):
        return {
            f"swap = {swap}": {"completion": ["said", "stop"], "winner": winner}
            for swap, winner in ((False, first), (True, second))
        }

    pair = {"input": "Q", "output_1": "x", "output_2": "y", "label": 2}
    save(tmp_path / "in/dataset.json", pair)
    strategies = {
        "Metrics": {"results": [["Is it short?", "stop"], both("1", None)]},
        "Swap": {"results": [both("1", "2"), both("2", "2")]},
        "Rating": {"results": [{"score_1": ["7", "stop"], "score_2": ["Good", "stop"]} | both("1", "2")]},
        "New": {"results": [{"votes": 3}]},
        "Stale": {"output_2": "z", "results": [both("1", "1")]},
    }
    for name, result in strategies.items():
        save(tmp_path / f"in/evaluators/J/{name}/result.json", pair | result)
    done = import_run("llmbar", tmp_path / "in", tmp_path / "run")
    sets = judged(tmp_path / "run")
    assert {name: [(j.winner, j.score) for j in each] for name, each in sets.items()} == {
        "labels": [(1, None)],
        "J/Metrics": [(0, None), (None, None)],
        "J/Swap": [(1, None), (1, None)],
        "J/Rating": [(None, 7), (None, None)],
    }
    assert sets["J/Metrics"][0].reasoning == "Is it short?"
    assert ["New" in done.warnings[0], "Stale" in done.warnings[1]] == [True, True]


def test_mt_bench_shows_its_flips_and_errors(tmp_path):
    done = cli("import", "mt-bench", shared("data", "mt-bench"), "--out", tmp_path, "--json").json
    assert done["matches"] == 160
    assert [(j["name"], j["judgments"], j["failed"], j["order_flips"]) for j in done["judges"]] == [
        ("gpt-4/pair", 150, 3, 27),
        ("gpt-4/single", 160, 0, None),
    ]
    assert {j.raw for j in judged(tmp_path)["gpt-4/pair"] if j.status == "failed"} == {"$ERROR$"}


def test_mt_bench_keeps_winners_by_name_and_never_scores_an_error(tmp_path):
    data = tmp_path / "in"
    save(data / "question.jsonl", {"question_id": 1, "turns": ["Q1", "Q2"]})
    for model, turns in ("zed", ["z", "zz"]), ("gpt-4", ["$ERROR$", "second"]):
        save(data / f"model_answer/{model}.jsonl", {"question_id": 1, "choices": [{"turns": turns}]})
    row = {"question_id": 1, "judge": ["gpt-4", "v1"], "turn": 2, "tstamp": 0}
    pair = row | {"model_1": "zed", "model_2": "gpt-4", "g1_winner": "model_1", "g2_winner": "error"}
    save(
        data / "model_judgment/all.jsonl",
        pair | {"g1_winner": "tie"},
        pair,
        row | {"model": "gpt-4", "turn": 1, "score": 1},
        row | {"model": "zed", "turn": 1, "score": -1, "judgment": "$ERROR$"},
        row | {"model": "zed", "score": -1, "judgment": "Hmm"},
        row | {"model": "absent", "score": 5},
    )
    done = import_run("mt-bench", data, tmp_path / "run")
    sets = judged(tmp_path / "run")
    first, second = sets["gpt-4/pair"]
    assert [(s.agent, s.length) for s in first.subjects] == [("gpt-4", 6), ("zed", 2)]
    assert (first.winner, first.order, second.status, second.order) == (1, [1, 0], "unparsed", [0, 1])
    assert (first.flags, first.details, first.time[:4]) == (["own model"], {"own": [0]}, "1970")
    assert [j.problem for j in sets["gpt-4/single"]] == ["answer_error", "judge_error", "no_verdict"]
    assert (done.failed_answers, len(done.warnings)) == (1, 2)
    assert "failure" in [event.kind for event in next(iter(saved_matches(tmp_path / "run"))).events()]


def test_alpaca_eval_reads_both_scales(tmp_path):
    preferences = [1, 2, 0, 1.5, 1.25, None, float("nan"), 2]
    outputs = [{"instruction": f"Q{n}", "output": "mine", "generator": "alpha"} for n in range(8)]
    row = {"output_1": "base", "generator_1": "zed", "output_2": "mine", "generator_2": "alpha"}
    row |= {"annotator": "turbo", "raw_completion": {"text": "M"}, "price_per_example": 0.01}
    rows = [row | {"instruction": f"Q{n}", "preference": p} for n, p in enumerate(preferences)]
    rows[-1]["output_2"] = "an older answer"
    save(tmp_path / "in/model_outputs.json", outputs)
    save(tmp_path / "in/turbo/annotations.json", rows)
    done = import_run("alpaca-eval", tmp_path / "in", tmp_path / "run")
    judgments = judged(tmp_path / "run")["turbo"]
    assert [j.winner for j in judgments] == [1, 0, "tie", "tie", 1, None, None]
    assert judgments[4].details == {"preference": 0.75, "baseline": 1}
    assert {(j.order, j.cost_usd, j.raw) for j in judgments} == {(None, None, '{"text": "M"}')}
    assert "another answer" in done.warnings[0]
    save(tmp_path / "bad.json", rows[0] | {"preference": 0.3})
    with pytest.raises(InputError, match=r"line 1: the preference 0\.3 is unknown"):
        import_run("alpaca-eval", tmp_path / "bad.json", tmp_path / "other")


@pytest.mark.parametrize("format", ["llmbar", "mt-bench", "alpaca-eval"])
def test_a_wrong_folder_says_what_is_wanted(tmp_path, format):
    with pytest.raises(InputError, match="Give"):
        import_run(format, tmp_path, tmp_path / "run")
