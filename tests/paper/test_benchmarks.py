"""Several exams open with one table, in which only figures that can be compared share a column."""

import json
import re

import pytest
from paper.latex import compiled, needs_latex

import darkforest
from darkforest.records.saved import SavedRun
from darkforest.reports import medal_table, report
from darkforest.reports.across.versus import versus
from darkforest.reports.medals import pools
from darkforest.reports.method import METHODS
from darkforest.tournaments import run
from darkforest.tournaments.imports import import_run
from support.releases import exported
from support.runs import cli, model, snapshot
from support.server import Server
from support.tables import printed

QUESTIONS = [f"What is {n} plus 0?" for n in range(12)]


def sit(folder, name="m", right=9, seed=1, **options):
    """On a file in GSM8K's layout. The model knows the first `right` answers."""
    file = folder.parent / "test.jsonl"
    rows = [{"question": text, "answer": f"It is.\n#### {n}"} for n, text in enumerate(QUESTIONS)]
    if "subjects" in options:
        rows = [row | {"subject": ("even", "odd")[n % 2]} for n, row in enumerate(rows)]
    file.write_text("\n".join(map(json.dumps, rows)))

    def answer(request):
        n = int(re.findall(r"What is (\d+)", json.dumps(request.body))[-1])
        return f"Answer: {n if n < right else 99}"

    with Server(answer) as server:
        spec = {
            "game": "exam",
            "options": {"tasks": str(file), **options},
            "agents": [model(server.url, name)],
        }
        return run(spec | ({} if seed is None else {"seed": seed}), folder).out


def imported(folder, *logs, padding=0):
    """Each of Inspect's logs is a task, a model, the numbers of its questions, and how many it knows."""
    (source := folder.with_name(f"{folder.name}-logs")).mkdir()
    for place, (task, name, numbers, right) in enumerate(logs):
        samples = [
            {
                "id": n,
                "input": f"What is {n} plus 0?",
                "target": str(n),
                "output": {"completion": f"{'x' * padding}\nAnswer: {n if at < right else 99}"},
            }
            for at, n in enumerate(numbers)
        ]
        log = {"status": "success", "eval": {"task": task, "model": name}, "samples": samples}
        (source / f"{place}.json").write_text(json.dumps(log))
    return import_run("inspect", source, folder).out


def cells(*runs):
    return [
        (each.benchmark, each.setting, {r.name: (round(r.accuracy, 3), r.questions) for r in each.results})
        for each in medal_table(runs).benchmarks.columns
    ]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("benchmarks")


@pytest.fixture(scope="module")
def ours(home):
    return sit(home / "ours")


@pytest.fixture(scope="module")
def theirs(home):
    return imported(home / "theirs", ("inspect_evals/gsm8k", "p/q", range(12), 6))


def test_an_import_of_the_same_questions_stands_beside_a_run_with_the_reason(ours, theirs):
    assert cells(ours, theirs) == [
        ("GSM8K", "", {"m": (0.75, 12)}),
        ("GSM8K", "Inspect import", {"p/q": (0.5, 12)}),
    ]
    table = medal_table([ours, theirs])
    assert table.medals == []
    (note,) = table.benchmarks.notes
    assert "not comparable: they have the same 12 questions and keys, but the answers imported" in note
    paired = versus([ours, theirs], "m", "p/q")
    assert (paired.clusters, paired.difference) == (12, 0.25)
    assert any("an import has its source's prompts" in each for each in paired.notes)


@pytest.mark.slow
def test_every_output_opens_with_the_table(ours, theirs, tmp_path):
    files = {
        flag: tmp_path / f"t.{end}" for flag, end in (("html",) * 2, ("markdown", "md"), ("latex", "tex"))
    }
    done = cli(
        "report", ours, theirs, *(word for flag, file in files.items() for word in (f"--{flag}", file))
    )
    own = report(ours).agents[0].exam.accuracy
    margin = f"{100 * max(own.value - own.low, own.high - own.value):.1f}"
    assert done.out.startswith("BENCHMARKS")
    assert re.search(rf"^m +│ 75\.0 ±{margin} +-$", done.out, re.MULTILINE)
    assert "MEDAL" not in done.out and "task set" not in done.out
    page, md, tex = (file.read_text(encoding="utf-8") for file in files.values())
    assert re.findall("<h1>(.*)</h1>", page) == [
        "Benchmarks",
        "GSM8K (run 1)",
        "GSM8K, Inspect import (run 2)",
    ]
    assert md.startswith("# Benchmarks")
    first = tex[tex.index(r"\begin{table}") : tex.index(r"\end{table}")]
    assert r"\label{tab:benchmarks}" in first and rf"m & 75.0 $\pm${margin} & -- \\" in first
    labels = re.findall(r"\\caption\{.*\\label\{(.*)\}", tex)
    assert len(set(labels)) == tex.count(r"\begin{tabular}")
    for advice in ("not measured", "nothing to plot", "What the words", "Unresolved", "price", "compare}"):
        assert advice not in tex and advice not in md
    data = json.loads(cli("report", ours, theirs, "--json").out)["benchmarks"]
    assert data["models"] == ["m", "p/q"]
    assert data["columns"][0]["results"][0]["low"] == own.low


@pytest.mark.slow
def test_runs_that_ask_alike_share_a_column_and_a_settled_lead_is_marked(ours, tmp_path):
    weak, near = sit(tmp_path / "weak", "weak", 1, seed=2), sit(tmp_path / "near", "near", 8)
    assert cells(ours, weak) == [("GSM8K", "", {"m": (0.75, 12), "weak": (0.083, 12)})]
    assert "75.0* ±" in printed("report", ours, weak)
    assert "*" not in printed("report", ours, near)


@pytest.mark.slow
def test_one_model_asked_in_two_ways_is_never_pooled_except_by_an_earlier_edition(ours, tmp_path):
    other = sit(tmp_path / "other", right=3, confidence=True)
    assert cells(ours, other) == [
        ("GSM8K", "", {"m": (0.75, 12)}),
        ("GSM8K", "with confidence", {"m": (0.25, 12)}),
    ]
    assert "the requests for a confidence differ" in medal_table([ours, other]).benchmarks.notes[0]
    assert len(pools([SavedRun(ours), SavedRun(other)], METHODS[3])) == 1


@pytest.mark.slow
def test_samples_say_what_is_asked_and_when_they_cannot_be_compared(tmp_path, caplog):
    caplog.set_level("INFO", "darkforest.questions")
    one, other = (sit(tmp_path / str(seed), str(seed), seed=seed, sample=7) for seed in (1, 2))
    assert "sample   7 of them" in caplog.text and "seed     none" not in caplog.text
    found = medal_table([one, other]).benchmarks
    common = set.intersection(*({t["id"] for t in SavedRun(r).plan.schedule.tasks} for r in (one, other)))
    assert [each.setting for each in found.columns] == ["set 1", "set 2"]
    assert found.notes == [
        f"The columns of GSM8K are not comparable: their questions differ ({len(common)} common to both)."
    ]
    sit(tmp_path / "all", seed=None, sample=12)
    assert "seed     none" not in caplog.text
    sit(tmp_path / "unseeded", seed=None, sample=7)
    assert "seed     none" in caplog.text


@pytest.mark.slow
def test_every_way_in_which_questions_were_left_out_is_noted(theirs, tmp_path):
    few = sit(tmp_path / "few", subjects=["even"], exclude=["1"], sample=3)
    assert medal_table([few, theirs]).benchmarks.columns[0].notes == [
        "GSM8K: only some of the subjects.",
        "GSM8K: some questions were excluded.",
        "GSM8K: a random sample of the questions.",
    ]


@pytest.mark.parametrize("epochs", [(1, 2), (2, 1)])
def test_each_task_of_an_import_has_its_own_notes(theirs, epochs, tmp_path):
    imported(tmp_path / "first", ("one", "a", range(20, 28), 2), ("two", "a", range(30, 38), 4))
    one, two = sorted((tmp_path / "first-logs").iterdir())
    one.write_text(one.read_text().replace("Answer: 99", "I cannot say", 5))
    log = json.loads(two.read_text())
    log["samples"] = [each | {"epoch": epoch} for each in log["samples"] for epoch in epochs]
    two.write_text(json.dumps(log))
    mixed = import_run("inspect", one.parent, tmp_path / "mixed").out
    columns = medal_table([mixed, theirs]).benchmarks.columns
    assert [each.questions for each in columns] == [8, 8, 12]
    assert [each.notes for each in columns] == [
        ["one, Inspect import: many replies of a (5 of 8) held no answer."],
        ["two, Inspect import: the mean over several answers to a question."],
        [],
    ]


def test_an_import_of_several_tasks_has_a_column_for_each(theirs, tmp_path):
    logs = [("arc_easy", "a", range(20, 28), 2), ("arc_easy", "b", range(20, 28), 4)]
    logs += [("own", "a", range(30, 40), 10), ("own", "b", range(30, 32), 1)]
    mixed = imported(tmp_path / "mixed", *logs)
    assert cells(mixed, theirs)[:2] == [
        ("ARC-Easy", "Inspect import", {"a": (0.25, 8), "b": (0.5, 8)}),
        ("own", "Inspect import", {"a": (1, 10), "b": (0.5, 2)}),
    ]
    assert "50.0 (n = 2)†" in printed("report", mixed, theirs)


@pytest.mark.slow
def test_imports_share_a_column_whatever_their_longest_answer(theirs, tmp_path):
    wordy = imported(tmp_path / "wordy", ("gsm8k", "wordy", range(12), 3), padding=300_000)
    assert "answer_limit" in SavedRun(wordy).plan.spec.options
    assert cells(theirs, wordy) == [("GSM8K", "Inspect import", {"p/q": (0.5, 12), "wordy": (0.25, 12)})]


@pytest.mark.slow
def test_a_name_is_the_users_own_and_is_withheld_with_the_tasks(theirs, tmp_path):
    own = sit(tmp_path / "own")
    assert report(own).benchmark == "GSM8K"
    file = tmp_path / "test.jsonl"
    with Server(lambda request: "Answer: 1") as server:
        options = {"tasks": str(file), "name": "Ledger sums"}
        named = run({"game": "exam", "options": options, "agents": [model(server.url)]}, tmp_path / "n").out
    assert cells(named, theirs)[0][0] == report(named).benchmark == "Ledger sums"
    assert not any(b"Ledger" in data for data in snapshot(exported(named, tmp_path / "packet")).values())
    for runs in (named, [named, theirs]):
        darkforest.write_latex(runs, tex := tmp_path / "t.tex")
        assert "Ledger" in tex.read_text(encoding="utf-8")
        darkforest.write_latex(runs, tex, withhold=["tasks"])
        assert "Ledger" not in tex.read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_recognised_name_stays_when_the_run_is_resumed_and_extended(ours, tmp_path):
    with Server(lambda request: "Answer: 1") as server:
        options = {"tasks": str(ours.parent / "test.jsonl"), "sample": 2}
        spec = {"game": "exam", "seed": 1, "options": options, "agents": [model(server.url)]}
        run(spec, out := tmp_path / "run")
        run(spec, out)
        darkforest.run(spec | {"options": options | {"sample": 3}}, out, extend=True)
    assert (report(out).benchmark, report(out).completed) == ("GSM8K", 3)


def test_an_unknown_cost_names_the_remedy(ours):
    assert "`--price 0,0` if it is free" in printed("report", ours)


@pytest.mark.slow
@needs_latex
def test_the_table_compiles_in_another_paper(ours, theirs, tmp_path):
    darkforest.write_latex([ours, theirs], file := tmp_path / "t.tex")
    tex = file.read_text(encoding="utf-8")
    needed = tex.partition("needs the next two lines.\n")[2].splitlines()[:2]
    table = tex[tex.index(r"\begin{table}") : tex.index(r"\end{table}")] + r"\end{table}"
    lines = [r"\documentclass{article}", *needed, r"\begin{document}", table, r"\end{document}"]
    file.write_text("\n".join(lines), encoding="utf-8")
    text, log = compiled(file)
    assert "Table 1: Accuracy (%)" in text and "GSM8K" in text and "Overfull" not in log
