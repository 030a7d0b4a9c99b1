"""The logs of other evaluation tools, in the layouts that those tools write."""

import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
import zstandard

from darkforest.engine import InputError, activity
from darkforest.reports import compare
from darkforest.tournaments import saved_matches, verify
from darkforest.tournaments.imports import import_run
from support.runs import cli, records, save
from support.shared import shared

CASES = Path(__file__).parents[1] / "cases"


def tasks(done):
    return [replay.header.task for replay in saved_matches(done.out)]


def header(**config):
    return {"status": "success", "eval": {"task": "t", "model": "p/m", "config": config}}


def sample(id, reply, target="5", scorer="match", value="C", **more):
    output = {"choices": [{"message": {"content": reply}}]}
    scores = {scorer: {"value": value}}
    return {
        "id": id,
        "epoch": 1,
        "input": "2+3?",
        "target": target,
        "output": output,
        "scores": scores,
    } | more


def inspect(tmp_path, *samples, **config):
    path = save(tmp_path / "log.json", header(**config) | {"samples": samples})
    return import_run("inspect", path, tmp_path / "run")


@pytest.mark.parametrize(("name", "marks"), [("popularity.json", (2, 3)), ("mmlu.eval", (0, 1))])
def test_inspects_own_logs(tmp_path, name, marks):
    done = import_run("inspect", shared("data", "inspect", name), tmp_path / "run")
    assert (done.correct, done.scored) == marks
    assert verify(done.out).status == "verified"


def test_inspect_parts_attachments_and_failed_samples(tmp_path):
    parts = [{"type": "text", "text": "attachment://ab"}, {"type": "reasoning", "reasoning": "Answer: 7"}]
    done = inspect(
        tmp_path,
        sample(1, parts, attachments={"ab": "Answer: 5"}),
        sample(2, "", scores={}, error={"message": "down"}),
        sample(3, "Five.", scorer="model_graded_qa"),
    )
    assert (done.matches, done.scored, done.correct, done.failed_answers) == (2, 1, 1, 1)
    assert "cannot score t (model_graded_qa)" in done.warnings[1]


def test_inspect_epochs_are_one_question(tmp_path):
    done = inspect(tmp_path, sample(1, "5"), sample(1, "6", value="I", epoch=2), epochs=2)
    assert [(task["id"], task["of"]) for task in tasks(done)] == [("t/1", "t/1"), ("t/1/epoch-2", "t/1")]
    assert "over all questions (1)" in cli("report", done.out).out


def test_inspect_letters_refer_to_the_order_shown(tmp_path):
    shown = [{"role": "user", "content": "2+3?\n\nA) 5\nB) 4"}]
    done = inspect(
        tmp_path, sample(1, "The answer is (A).", "B", "choice", choices=["4", "5"], messages=shown)
    )
    assert (done.correct, tasks(done)[0]["options"]) == (1, ["5", "4"])


def zstd_log(path, entries):
    """Python cannot write method 93, so frames are stored as they are and the directory is then corrected."""
    contents = {name: json.dumps(value).encode() for name, value in entries.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, zstandard.compress(content[:9]) + zstandard.compress(content[9:]))
    data = bytearray(path.read_bytes())
    for name, content in contents.items():
        at = data.rindex(name.encode()) - 46
        struct.pack_into("<H", data, at + 10, 93)
        struct.pack_into("<I", data, at + 16, zlib.crc32(content))
        struct.pack_into("<I", data, at + 24, len(content))
    path.write_bytes(data)


def test_a_folder_of_zstd_logs_and_a_damaged_one(tmp_path):
    save(tmp_path / "logs" / "logs.json", {})
    log = tmp_path / "logs" / "a.eval"
    zstd_log(log, {"header.json": header(), "samples/1_epoch_1.json": sample(1, "5")})
    assert import_run("inspect", log.parent, tmp_path / "run").correct == 1
    log.write_bytes(log.read_bytes().replace(b'{"id": 1', b'{"id": 2'))
    with pytest.raises(InputError, match=r"a\.eval: .*checksum"):
        import_run("inspect", log, tmp_path / "other")


def test_compare_lists_the_answers_that_the_source_marked_otherwise(tmp_path):
    done = inspect(tmp_path, sample(1, "5"), sample(2, "Answer: 5\nThat took 2 steps.", value="I"))
    assert "differ on 1 answer" in done.warnings[0]
    (marks,) = compare(done.out).marks
    assert (marks.compared, marks.ours, marks.theirs) == (2, 2, 1)
    assert [(each.task, each.ours, each.we_read) for each in marks.differences] == [("t/2", True, "5")]
    assert "t/2" in cli("compare", done.out).out


@pytest.mark.parametrize("format", ["lm-eval", "answers"])
def test_the_lm_eval_case(tmp_path, format):
    done = import_run(format, CASES / "lm-eval-samples.jsonl", tmp_path / "run")
    assert (done.format, done.correct, done.scored) == ("lm-eval", 1, 1)


def document(id, target, requests, resps, **more):
    arguments = {f"gen_args_{n}": {"arg_0": a, "arg_1": b} for n, (a, b) in enumerate(requests)}
    return {"doc_id": id, "doc": {"n": id}, "target": target, "arguments": arguments, "resps": resps} | more


def test_lm_eval_filters_models_and_kinds_of_task(tmp_path):
    date = "2025-01-02T03-04-05.678"
    for model in "ab":
        folder = tmp_path / "out" / model
        save(folder / f"results_{date}.json", {"model_name": f"org/{model}"})
        row = document(0, "So\n#### 1,200", [(f"<{model}> Sum?", {})], [["It is 1200."]])
        filters = (
            row | {"filter": "strict", "exact_match": 0.0},
            row | {"filter": "loose", "exact_match": 1.0},
        )
        save(folder / f"samples_gsm8k_{date}.jsonl", *filters)
    likelihoods = [[["-2.5", "False"]], [["-0.5", "True"]]]
    choice = document(0, "1", [("Sky?", " red"), ("Sky?", " blue")], likelihoods, acc=1.0)
    save(folder / f"samples_arc_{date}.jsonl", choice)
    save(folder / f"samples_lambada_{date}.jsonl", document(0, "x", [("a", "x")], likelihoods[:1], acc=0))
    perplexity = document(0, "x", [], [["-9.5"]], arguments={"gen_args_0": {"arg_0": "x"}})
    save(folder / f"samples_wikitext_{date}.jsonl", perplexity)
    code = document(0, "check(f)", [("def f():", {})], [["pass"]]) | {"pass@1": 1.0}
    save(folder / f"samples_humaneval_{date}.jsonl", code)
    done = import_run("lm-eval", tmp_path / "out", tmp_path / "run")
    assert (done.models, done.prompts, done.matches) == (["org/a", "org/b"], 3, 4)
    assert (done.scored, done.correct) == (3, 3)
    differing = {marks.judge: len(marks.differences) for marks in compare(done.out).marks}
    assert differing == {"lm-eval/acc": 0, "lm-eval/exact_match,loose": 0, "lm-eval/exact_match,strict": 2}
    for words in "wrote no reply", "cannot score humaneval", "left out: lambada, wikitext":
        assert words in " ".join(done.warnings)
    with pytest.raises(InputError, match="lambada only measured"):
        import_run("lm-eval", folder / f"samples_lambada_{date}.jsonl", tmp_path / "other")


@pytest.mark.parametrize("format", ["openai-batch", "answers"])
def test_the_batch_case(tmp_path, format):
    output = CASES / "openai-batch-output.jsonl"
    done = import_run(format, output, tmp_path / "run", prompts=CASES / "batch-prompts.csv")
    assert (done.models, done.correct, done.scored, done.warnings) == (["m"], 1, 1, [])
    with pytest.raises(InputError, match="--prompts"):
        import_run(format, output, tmp_path / "other")


def test_a_batch_with_its_input_file_and_failed_calls(tmp_path):
    asked = [{"custom_id": id, "body": {"messages": [{"role": "user", "content": f"{id}?"}]}} for id in "abc"]
    body = {"model": "m", "output": [{"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}]}
    output = save(
        tmp_path / "out.jsonl",
        {"custom_id": "a", "response": None, "error": {"code": "batch_expired"}},
        {"custom_id": "b", "response": {"status_code": 429, "body": {"error": {}}}, "error": None},
        {"custom_id": "c", "response": {"status_code": 200, "body": body}, "error": None},
    )
    done = import_run("answers", output, tmp_path / "run", prompts=save(tmp_path / "in.jsonl", *asked))
    assert (done.matches, done.failed_answers, done.empty_answers) == (1, 2, 0)
    assert tasks(done)[0]["turns"] == ["c?"]


@pytest.mark.slow
def test_a_target_in_latex_is_compared_as_mathematics(tmp_path):
    pytest.importorskip("math_verify")
    key = r"So it is $\boxed{\frac{3}{4}}$."
    done = inspect(tmp_path, sample(1, "Answer: 0.75", key), sample(2, "Answer: 3", key, value="I"))
    assert (done.correct, done.scored, done.warnings) == (1, 2, [])
    assert verify(done.out).status == "verified"


def test_a_table_with_a_batchs_headings_is_still_a_table(tmp_path):
    row = {"custom_id": "r", "prompt": "hi", "model": "m", "answer": "yo", "error": None, "is_correct": [1]}
    done = import_run("answers", save(tmp_path / "a.jsonl", row), tmp_path / "run")
    assert done.matches == 1 and "neither true nor false" in done.warnings[1]


def test_prompts_that_a_batch_did_not_answer_are_counted(tmp_path):
    prompts = tmp_path / "prompts.csv"
    prompts.write_text((CASES / "batch-prompts.csv").read_text().rstrip() + "\nother,why,1\n")
    done = import_run("openai-batch", CASES / "openai-batch-output.jsonl", tmp_path / "run", prompts=prompts)
    assert "has no row for 1 of 2 prompts" in done.warnings[0]


def test_a_document_with_one_option_does_not_end_an_lm_eval_file(tmp_path):
    sizes = enumerate([1, 2, 1, 2])
    rows = [document(id, "0", [("?", "a"), ("?", "b")][:n], [[[-1, False]]] * n) for id, n in sizes]
    done = import_run("lm-eval", save(tmp_path / "samples_t.jsonl", *rows), tmp_path / "run")
    assert [task["id"] for task in tasks(done)] == ["t/1", "t/3"]
    assert "line 1 and 1 more: left out" in done.warnings[-1]


def test_a_conversation_is_marked_right_only_if_each_turn_is(tmp_path):
    row = {"id": 1, "prompt": "?", "model": "m", "answer_key": 5}
    turns = [row | {"turn": n, "answer": 3 + n, "is_correct": n == 2} for n in (1, 2)]
    done = import_run("answers", save(tmp_path / "a.jsonl", *turns), tmp_path / "run")
    (marks,) = compare(done.out).marks
    assert (done.warnings, marks.theirs, marks.differences) == ([], 0, [])


def test_a_warning_about_the_file_is_given_once(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text("prompt,model,answer\nhi,m,yo\n", "utf-16")
    import_run("answers", path, tmp_path / "run")
    assert len(caplog.records) == 1


@pytest.mark.parametrize("cached", ["input_tokens_cache_read", "input_tokens_cache_write"])
def test_inspects_cached_tokens_are_input_too(tmp_path, cached):
    used = {"input_tokens": 3, cached: 1000, "output_tokens": 2, "total_tokens": 1005}
    done = inspect(tmp_path, sample(1, "5", model_usage={"p/m": used}))
    assert [record["usage"]["input"] for record in records(done.out, "imported")] == [1003]


def test_each_pass_of_an_import_is_counted(tmp_path, monkeypatch):
    begun, step = [], activity.Step
    monkeypatch.setattr(activity, "Step", lambda *args: begun.append(step(*args)) or begun[-1])
    inspect(tmp_path, sample(1, "5"), sample(2, "4"))
    assert {(each.doing, each.done, each.unit) for each in begun} >= {
        ("Reading log.json", 2, "samples"),
        ("Importing", 2, "matches"),
        ("Importing inspect/match", 2, "judgments"),
    }
