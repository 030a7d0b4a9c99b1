import json
import random
from unittest import mock

import numpy as np
import pytest
from rich.console import Console

from darkforest.judges.novelty.judge import INCOHERENT
from darkforest.reports import report as report_of
from darkforest.reports.agreement import compare
from darkforest.reports.novelty import tables
from darkforest.reports.novelty.chart import against_focus
from darkforest.reports.novelty.statistics import pareto_front, regression
from darkforest.reports.novelty.summary import summary
from darkforest.reports.novelty_answers import Details, ScoredAnswer
from darkforest.reports.page.svg import svg_of
from support.judged import add_judge
from support.novelty_runs import PROMPT, imported, invented, judged, stormy
from support.pages import NAME, Page
from support.releases import (
    contents,
    edit_json,
    exported,
    few_resamples,
    rehash,
    unzipped,
    verified,
    without_table,
)
from support.runs import cli
from support.shared import shared
from support.tables import by_name, first_edition, printed


def answer(model, prompt, score, words=100, focus=0.5, flagged=False, checked=True):
    details = Details(prompt=f"{prompt:016x}", words=words, overlaps=[4, 3, 2, 1], focus=focus)
    return ScoredAnswer(model, prompt, None, score, score is None, [INCOHERENT] * flagged, checked, details)


def each(model, scores, **more):
    return [answer(model, prompt, score, **more) for prompt, score in enumerate(scores)]


def test_a_models_figures_by_hand():
    given = [
        answer("a", n, s, words=w) for n, (s, w) in enumerate([(60, 100), (70, 200), (80, 300), (90, 400)])
    ]
    given += [answer("a", 4, 100, words=500, flagged=True), answer("a", 5, None)]
    (a,) = summary("novelty", given).models
    assert (a.answers, a.scored, a.failures, a.flagged, a.unchecked, a.passed) == (6, 5, 1, 1, 0, 4)
    assert (a.median, a.quartiles, a.spread, a.words) == (80, [70, 90], 20, 300)
    assert a.credited == 65  # of 0, 0, 60, 70, 80, 90
    assert a.overlaps == [20, 15, 10, 5] and a.overlaps_per_100_words[1] == 1
    assert a.slope == pytest.approx(10)


def test_gibberish_silence_and_a_few_lucky_prompts_cannot_win():
    given = each("novel", [90] * 4, focus=0.3) + each("focused", [70] * 4, focus=0.8) + each("dull", [60] * 4)
    best = {"focus": 1.0}
    given += each("gibberish", [100] * 4, flagged=True, **best) + each(
        "terse", [100] * 4, checked=False, **best
    )
    given += each("silent", [100, None, None, None], **best) + each("absent", [100], **best)
    report = summary("novelty", given)
    places = [(m.name, m.rank, m.front) for m in report.models if m.rank or m.front]
    assert places == [("novel", 1, True), ("focused", 2, True), ("dull", 3, False)]
    unflagged = summary("novelty", [one._replace(faults=[]) for one in given])
    assert [m.name for m in unflagged.models if m.front] == ["gibberish"]


def test_equal_points_share_the_front():
    assert pareto_front({"a": (1, 2), "b": (1, 2), "c": (1, 1), "d": (2, 0)}) == {"a", "b", "d"}


def test_the_regression_agrees_with_numpy_and_tells_prompts_from_length():
    # Prompts with long answers score high, but within a prompt each 100 words cost 3 points.
    given = [
        answer(str(m), p, 40 + 10 * p - 3 * m / 2, words=100 + 200 * p + 50 * m)
        for p in range(6)
        for m in range(4)
    ]
    fit = regression(given)
    x, y = [one.details.words / 100 for one in given], [one.score for one in given]
    assert [fit.slope, fit.intercept] == pytest.approx(np.polyfit(x, y, 1))
    assert fit.r_squared == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2)
    assert 0 < fit.low < fit.slope < fit.high and fit.slope_within_prompts == pytest.approx(-3)
    assert regression(each("a", [1, 2, 3])) is None


def test_prompts_that_fail_to_separate():
    given = [one for m in range(10) for one in each(f"m{m}", [*[50 + 3 * m] * 3, 80 + m / 10, 80 - 2 * m])]
    given += [answer("m0", 5, 10), answer("m1", 5, 90)]
    given += [answer(f"noise{n}", 3, 100, flagged=True) for n in range(9)]
    found = [(p.separates, p.why) for p in summary("novelty", given).prompts]
    assert found == [*[(True, None)] * 3, (False, "flat"), (False, "unrelated"), (None, None)]


def test_the_warning_ends_at_twenty_prompts():
    assert "19 prompts" in summary("novelty", each("a", [50] * 19)).warnings[0]
    assert not summary("novelty", each("a", [50] * 20)).warnings
    assert "1 of the models" in summary("novelty", each("a", [50] * 20) + each("b", [50])).warnings[0]


def test_the_plot_of_seventy_models_names_the_front():
    draw = random.Random(1)
    given = [answer(f"model <{n}>", 0, draw.gauss(80, 5), focus=draw.gauss(0.5, 0.1)) for n in range(70)]
    report = summary("novelty", given)
    chart = svg_of(against_focus(report), "here")
    named = {m.name for m in report.models if f">model &lt;{m.name[7:-1]}&gt;<" in chart}
    assert named == {m.name for m in report.models if m.front} and len(named) > 1
    assert tables.scores(report).rows[0][0] == "*1"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return judged(stormy(tmp_path_factory.mktemp("stormy")))


@pytest.mark.slow
def test_the_standings_and_compare_give_the_same_credit_as_the_table(tmp_path):
    def text(model, prompt):
        words = invented(f"{model}{prompt}", 400).split()
        return " ".join(random.Random(prompt).sample(words, 400) if model == "random" else words)

    rows = [(f"Sing song {n}.", m, text(m, n)) for n in range(3) for m in ("a", "b", "c", "d", "e", "random")]
    found = report_of(out := judged(imported(tmp_path, rows)))
    detail = {model.name: (model.credited, model.rank) for model in found.novelty[0].models}
    assert detail["random"] == (0, None) and sum(rank is not None for _, rank in detail.values()) == 5
    assert by_name(first_edition(out).agents)["random"].assessments["novelty"].rank == 1
    assert {
        a.name: (a.assessments["novelty"].value, a.assessments["novelty"].rank) for a in found.agents
    } == detail
    ranking = compare(out).judges[0].ranking
    assert ranking.unranked == {"random": 0}
    assert {a.name: (a.rating, a.rank) for a in ranking.agents} | {"random": (0, None)} == detail
    shown = printed("report", out)
    assert "unranked" in shown and "column in the standings also counts flagged answers as 0" in shown


def test_the_command_in_json_and_in_eighty_columns(run):
    done = cli("report", run, "--json")
    (report,) = done.json["novelty"]
    models = {m["name"]: m for m in report["models"]}
    assert (models["e"]["failures"], models["e"]["median"], models["e"]["credited"]) == (1, None, 0)
    assert models["a"]["median"] > models["b"]["median"] and models["a"]["unchecked"] == 1
    assert report["prompts"][0]["text"] == PROMPT and "rests on 1 prompt." in done.err
    with mock.patch("darkforest.cli.tables.console", lambda stderr=False: Console(width=80, stderr=stderr)):
        shown = cli("report", run).out.partition("NOVELTY")[2]
    assert report["crowds"][0][:12] in shown and "No model is ranked" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_other_judges_have_no_such_part_and_a_false_one_is_refused(tmp_path):
    run = stormy(tmp_path)
    add_judge(run, "critic", lambda item: [{"score": 1}], "score")
    assert "novelty" not in cli("report", run, "--json").json
    said = [{"score": 1, "details": {"words": "many"}}]
    add_judge(run, "false", lambda item: said, "score", "program", settings={"program": "novelty"})
    done = cli("report", run)
    assert done.code in (1, 2) and "m0s0 is no judgment of novelty" in done.err
    assert "novelty" not in cli("report", run, "--json", "--judge", "critic").json


@pytest.mark.slow
def test_the_page_keeps_names_and_prompts_as_text(tmp_path):
    rows = [("<img src=x> rain?", model, f"Some rain falls on {model[0]}.") for model in (NAME, *"bcd")]
    run = judged(imported(tmp_path, rows))
    assert cli("report", run, "--html", tmp_path / "r.html").code == 0
    assert "rain?" not in Page(tmp_path / "r.html").text["novelty"]
    assert cli("report", run, "--html", tmp_path / "r.html", "--include", "tasks").code == 0
    page = Page(tmp_path / "r.html")
    assert NAME in page.text["novelty"] and "<img src=x> rain?" in page.text["novelty"]
    assert not page.stray_scripts() and "img" not in {tag for tag, _ in page.tags}


@pytest.mark.slow
def test_verify_recomputes_the_table_and_private_prompts_stay_out(run, tmp_path):
    with few_resamples():
        packet = exported(run, tmp_path / "packet.zip", "--include", "tasks")
        found = verified(packet)
        assert found["status"] == "verified" and "tables/novelty.json" in found["recomputed"]
        folder = unzipped(packet, tmp_path / "forged")
        edit_json(folder / "tables/novelty.json", lambda t: t["novelty"][0]["models"][0].update(front=True))
        assert "novelty.json" in str(verified(rehash(folder))["problems"])
        assert "novelty.json is missing" in str(verified(without_table(folder, "novelty"))["problems"])
        private = contents(exported(run, tmp_path / "private.zip"))["tables/novelty-attested.json"]
    assert len(json.loads(private)["novelty"][0]["models"]) == 5 and b"weather" not in private


@pytest.mark.slow
def test_llmfao(tmp_path):
    data, run = shared("data", "llmfao"), tmp_path / "run"
    flags = ["--prompts", data / "prompts.jsonl", "--column", "model=name", "--out", run]
    assert cli("import", "answers", data / "results.jsonl", *flags).code == 0
    (report,) = cli("report", judged(run), "--json").json["novelty"]
    assert len(report["models"]) == 70 and sum(m["failures"] for m in report["models"]) >= 69
    assert len(report["prompts"]) == 19 and report["warnings"]
    front = [m for m in report["models"] if m["front"]]
    assert front and all(2 * m["passed"] > m["answers"] and m["prompts"] >= 10 for m in front)
    looping = [m for m in report["models"] if m["name"] in ("Luminous Base", "Luminous Extended")]
    assert [(m["rank"], m["front"]) for m in looping] == [(None, False)] * 2
