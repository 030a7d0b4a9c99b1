"""An imported judge's explanation is its rationale, and public data give the counts that they hold."""

import json
import re

import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports import report
from darkforest.reports.method import CURRENT, METHODS
from darkforest.reports.standings import standings
from darkforest.tournaments.imports import import_run
from darkforest.tournaments.imports.source import replied
from support.pages import Page
from support.shared import shared
from support.tables import in_every_output, printed, says
from support.viewing import view, words

REASON = "Output (a) keeps to the instruction."


def judgments(run):
    return {each.info.name: list(each.judgments()) for each in SavedRun(run).judgment_sets()}


@pytest.mark.parametrize(
    ("raw", "rationale"),
    [
        (REASON, REASON),
        (f"<think>I wonder what they want from me.</think>\n{REASON}", REASON),
        ("<think>I wonder what they want from me.</think> [[A]]", None),
        ("Output (a) is better.", None),
        ("$ERROR$", None),
    ],
)
def test_a_rationale_is_the_reply_without_its_thinking_unless_that_is_a_bare_verdict(raw, rationale):
    assert replied(raw) == {"raw": raw, "rationale": rationale}


@pytest.fixture
def llmbar(tmp_path):
    pair = {"input": "Q", "output_1": "x", "output_2": "y", "label": 2}
    files = {"dataset.json": pair}
    for strategy, said, winner in (("CoT", REASON, "1"), ("Vanilla", "Output (b)", "2")):
        calls = {f"swap = {swap}": {"completion": [said, "stop"], "winner": winner} for swap in (False, True)}
        files[f"evaluators/J/{strategy}/result.json"] = pair | {"results": [calls]}
    for name, row in files.items():
        (file := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([row]))
    import_run("llmbar", tmp_path / "in", tmp_path / "run")
    return tmp_path / "run"


def test_llmbar_keeps_its_rationales(llmbar):
    kept = {name: {each.rationale for each in own} for name, own in judgments(llmbar).items()}
    assert kept == {"J/CoT": {REASON}, "J/Vanilla": {None}, "labels": {None}}
    assert REASON in printed("compare", llmbar)


@pytest.mark.slow
def test_the_page_and_the_viewer_show_an_imported_rationale(llmbar, tmp_path):
    printed("report", llmbar, "--html", tmp_path / "page.html", "--include", "tasks")
    assert REASON in Page(tmp_path / "page.html").text["cases"]

    async def script(user):
        assert REASON in words(await user.press("o"))

    view(llmbar, script, (200, 50), match=0)


def test_only_a_model_grader_of_inspect_gives_a_rationale(tmp_path):
    scores = {
        "model_graded_qa": {"value": "C", "explanation": REASON, "metadata": {"grading": []}},
        "match": {"value": "C", "explanation": "The answer to this one is 4"},
    }
    sample = {"id": 1, "input": "2 + 2?", "target": "4", "scores": scores}
    sample["output"] = {"choices": [{"message": {"content": "The answer to this one is 4"}}]}
    log = {"status": "success", "eval": {"task": "sums", "model": "m"}, "samples": [sample]}
    (tmp_path / "log.json").write_text(json.dumps(log))
    import_run("inspect", tmp_path / "log.json", tmp_path / "run")
    kept = {name: only.rationale for name, (only,) in judgments(tmp_path / "run").items()}
    assert kept == {"inspect/match": None, "inspect/model_graded_qa": REASON}


@pytest.mark.slow
def test_llmbars_chains_of_thought_are_its_rationales(tmp_path):
    import_run("llmbar", shared("data", "llmbar", "Natural"), tmp_path)
    sets = judgments(tmp_path)
    assert [each.rationale for each in sets["GPT-4/CoT"]] == [each.raw.strip() for each in sets["GPT-4/CoT"]]
    assert not any(each.rationale for each in sets["GPT-4/Vanilla"])
    assert 'GPT-4/CoT prefers output_2 shown output_1 first: "Output (a) incorrectly' in printed(
        "compare", tmp_path
    )


@pytest.mark.slow
def test_mt_bench_has_one_count_of_its_faults_and_no_rank_from_the_judge_of_one_model(tmp_path):
    import_run("mt-bench", shared("data", "mt-bench"), out := tmp_path / "run")
    assert sum(each.rationale is not None for each in judgments(out)["gpt-4/pair"]) == 147
    for text in in_every_output(out):
        assert says(text, "Unresolved: 27 order flips, 3 failed verdicts. That is 30 issues in all")
        assert all(says(text, cell) for cell in ("992 #1-2", "1008 #1-2", "8.20 unranked"))
        assert not any(wrong in text for wrong in ("54 order", "that the judges share", "No failure is on"))


@pytest.mark.slow
def test_mmlu_pro_shows_that_16_of_chemistrys_56_questions_went_unanswered(tmp_path):
    import_run("mmlu-pro", shared("data", "mmlu-pro"), tmp_path)
    found = report(tmp_path)
    (agent,) = found.agents
    assert sum(each.unanswered[agent.name] for each in found.exam.subjects) == agent.unanswered == 43
    text = printed("report", tmp_path)
    assert re.search(r"chemistry 56 │ 32\.1% ±\S+ │ 16 ", text)
    assert "#1" not in text


def test_two_imports_of_one_file_have_the_same_intervals_which_edition_3_did_not(tmp_path):
    rows = [f"Question {n}?,m,{n % 3},1" for n in range(30)]
    (file := tmp_path / "answers.csv").write_text("\n".join(["prompt,model,answer,answer_key", *rows]))
    for name in "ab":
        import_run("answers", file, tmp_path / name)

    def accuracies(method):
        return {
            standings([SavedRun(tmp_path / name)], method=method).agents[0].exam.accuracy for name in "ab"
        }

    (same,) = accuracies(CURRENT)
    assert same.low < same.value == pytest.approx(1 / 3)
    assert len(accuracies(METHODS[3])) == 2
