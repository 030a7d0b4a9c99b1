"""Each kind of file that people type or save, in each way that they save it."""

import base64
import csv
import io
import os
from pathlib import Path

import pytest

from darkforest.engine import InputError
from darkforest.exams.scorecard import load_card
from darkforest.exams.tasks import build_tasks
from darkforest.records.judge_spec import load_judges
from darkforest.records.signing import _allowed
from darkforest.records.spec import load_spec
from darkforest.records.task_options import TaskOptions
from darkforest.reports.votes import rate_file
from darkforest.tournaments.imports import answers
from darkforest.tournaments.imports.source import Source

KEY = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
ANSWERS = 'prompt,model,answer,cost_usd\n"Café, thé?",Zoé,Thé,0.00015\n"Café, thé?",amy,"Both\nof them",2.5\n'


def imported(path, **options):
    answers.read(source := Source(), path, **options)
    return source.questions, [v.fields for judge in source.judges.values() for v in judge.by_case.values()]


def scores(path):
    path.with_name("answers").write_text(ANSWERS, encoding="utf-8")
    return imported(path.with_name("answers"), verdicts=[path])


TYPED = {
    "spec": (
        lambda path: load_spec(path).model_dump(),
        'game = "kuhn-poker"\ndeals = 1\n[[agents]]\nmodel = "ollama:m"\ninstructions = """Ça\nva"""\n',
    ),
    "judge": (load_judges, 'name = "médiateur"\nmodel = "ollama:m"\n'),
    "rubric": (
        lambda path: load_judges({"model": "ollama:m", "rubric": str(path)}),
        'name = "tact"\nsummary = "Égard"\nsees = "all"\noutcome = false\ndimensions.tact = "Poli"\n',
    ),
    "scorecard": (load_card, '[subtasks."Crédit"]\nweights.style = 0.5\n'),
    "signers": (lambda path: _allowed(path, "darkforest"), f"zoé@example.org ssh-ed25519 {KEY}\n"),
}
TABLES = {
    "tasks": (
        lambda path: build_tasks(TaskOptions(tasks=path.name), path.parent, bytes(32)).tasks,
        'question,answer,tolerance\n"Café, thé?",2.5,0.125\n',
    ),
    "votes": (lambda path: rate_file(path, resamples=0), "model_a,model_b,winner\nZoé,amy,a\namy,Zoé,tie\n"),
    "answers": (imported, ANSWERS),
    "sheet": (
        lambda path: imported(path, model_columns=["Zoé", "amy"]),
        "question,Zoé,amy,amy_latency_s\nCafé?,Oui,Non,0.25\n",
    ),
    "scores": (scores, 'prompt,model,score\n"Café, thé?",Zoé,7.5\n'),
}
KINDS = TYPED | TABLES


def resaved(text, separator, cell=str):
    rows = ([cell(each) for each in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(rows)
    return out.getvalue()


def headed(text):
    header, rows = text.split("\n", 1)
    return f"{header.upper().replace('_', ' ')}\n{rows}"


ANY_FILE = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "unmarked-title": lambda text: f"# 評価\n{text}".encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "blank-lines": lambda text: f"\n \n{text}\n\n".encode(),
}
ANY_TABLE = {
    "decimal-commas": lambda text: resaved(text, ";", lambda cell: cell.replace(".", ",")).encode("cp1252"),
    "unicode-text": lambda text: resaved(text, "\t").encode("utf-16"),
    "sep": lambda text: f"sep=|\n{resaved(text, '|')}".encode(),
    "headings": lambda text: headed(text).encode(),
    "titles": lambda text: f"Résultats, mars\n,,\n{text},,\n".encode(),
}
WAYS = ANY_FILE | ANY_TABLE


def read(kind, folder: Path, data):
    folder.mkdir(exist_ok=True)
    (path := folder / ("file.toml" if kind in TYPED else "file.csv")).write_bytes(data)
    return KINDS[kind][0](path)


@pytest.mark.parametrize("kind", KINDS)
def test_however_it_was_saved_it_reads_the_same(tmp_path, kind):
    text = KINDS[kind][1]
    clean = read(kind, tmp_path, text.encode())
    for way in WAYS if kind in TABLES else ANY_FILE:
        assert read(kind, tmp_path / "Évals d'été", WAYS[way](text)) == clean, way
    with pytest.raises(InputError, match=r"xlsx .* Save As > CSV UTF-8"):
        read(kind, tmp_path, b"PK\x03\x04\x14\0")


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("spec", r'options.tasks = "C:\Users\zoé\q.csv"', "Windows path"),
        ("spec", '[options]\ntasks = "data\\tasks.csv"', "line 2: tasks .* Windows path"),
        ("spec", '[[agents]]\ncommand = ["bots\\run.exe"]', "line 2: command .* Windows path"),
        (
            "judge",
            "model = 'ollama:m'\nrubric = 'my\\tact.toml'",
            "Windows path" if os.sep == "/" else "Check",
        ),
        ("judge", "model = \u201collama:m\u201d", "curly quotes"),
        ("rubric", 'name = "tact\u201d', "curly quotes"),
        ("scorecard", "quality.low = 3,5", "decimal point"),
        ("judge", "structured = False", "lower case"),
        ("judge", 'Model = "ollama:m"', "Did you mean 'model'"),
        ("tasks", "question;answer;tolerance\nPi?;3,142;0,1", "decimals, thousands or a list"),
        ("tasks", "{\u201cquestion\u201d: 1}", "curly quotes"),
        ("scores", "prompt;model;score\nCafé, thé?;amy;1,250", "decimals or thousands"),
        ("answers", "prompt;model;answer;answer key\nPi?;amy;3;3,142", "decimals, thousands or a list"),
        ("answers", "Eval, March\nquestion;llama;qwen\nQ;a;b", "line 2: .* --model-column"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, kind, text, cause):
    with pytest.raises(InputError, match=cause):
        read(kind, tmp_path, text.encode())
