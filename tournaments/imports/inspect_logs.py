"""Inspect's logs (UKGovernmentBEIS/inspect_ai). A sample's final output is the answer, and each scorer a judge."""

import re
from pathlib import Path
from typing import Any

from ...engine import Answer, InputError
from ...engine.activity import counted
from ...games.exam import LETTERS
from ...inputs.cells import RowPlace
from ...inputs.import_cells import ImportCells, checked_name
from ...inputs.nested import at_path
from ...providers.call_records import ImportedUsage
from .inspect_files import read_log
from .messages import fields_of, listed, picked, prompt_of, text_of
from .source import Question, Source
from .targets import checks_for
from .usage import usage_of

# The scorers that compare an answer with the target, as our checks do.
_BY_TARGET = {"choice", "match", "exact", "answer", "pattern", "math", "expression_equivalance"}
_VALUES = {"c": 1.0, "i": 0.0, "p": 0.5, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def read(source: Source, path: Path) -> None:
    files = sorted([*path.rglob("*.eval"), *path.rglob("*.json")]) if path.is_dir() else [path]
    logs = 0
    for file in files:
        header, samples = read_log(file)
        if not isinstance(header.get("eval"), dict):
            continue  # such as the logs.json that lists a folder's logs
        logs += 1
        source.count_in(file)
        if header.get("status") != "success":
            source.warn(file, "the evaluation did not finish. The samples that it has are imported.")
        number = 0
        for number, sample in enumerate(counted(samples, f"Reading {file.name}", "samples"), 1):
            place = RowPlace.numbered(file, number, number, "samples", sample)
            _read_sample(source, header, ImportCells(place, _attached(sample)))
        if not number:
            source.warn(file, "has no samples. Inspect saves none under --no-log-samples.")
    if not logs:
        raise InputError(f"{path}: holds no Inspect log. Give a .eval or .json log, or a folder of them.")


def _attached(sample: dict[str, Any]) -> dict[str, Any]:
    """A long text may be stored once, and referred to by its hash."""
    attachments = fields_of(sample.get("attachments"))

    def resolved(value: Any, depth: int) -> Any:
        if isinstance(value, str) and value.startswith("attachment://"):
            return attachments.get(value.removeprefix("attachment://"), value)
        if depth and listed(value):
            return [resolved(each, depth - 1) for each in listed(value)]
        if depth and fields_of(value):
            return {name: resolved(each, depth - 1) for name, each in fields_of(value).items()}
        return value

    return {
        name: resolved(value, 8) for name, value in sample.items() if name not in ("events", "attachments")
    }


def _read_sample(source: Source, header: dict[str, Any], row: ImportCells) -> None:
    log = picked(ImportCells(row.place, header), task="eval.task", model="eval.model")
    scores = fields_of(row.get("scores"))
    message = at_path(row.values, "output.choices.0.message")
    if (row.get("error") and not scores) or at_path(row.values, "output.error"):
        source.failed_call(row.place)
        return
    reply = text_of(
        row, fields_of(message).get("content") if message else at_path(row.values, "output.completion")
    )
    if at_path(row.values, "output.choices.0.stop_reason") in ("max_tokens", "model_length"):
        source.cut_off(row.place)
    if any(at_path(fields_of(step), "params.shuffle") for step in listed(at_path(header, "plan.steps"))):
        source.warn(
            row.place,
            "the solver shuffled the choices. Inspect then replaces each reply that it can read with a line "
            "that gives the unshuffled letter, and that line is what is imported.",
        )
    scorers = [*scores] or [
        str(fields_of(each).get("name")) for each in listed(at_path(header, "eval.scorers"))
    ]
    asked = _question(source, row, log.name("task"), scorers)
    epochs = at_path(header, "eval.config.epochs")
    if (epoch := row.number("epoch") or 1) > 1 or (isinstance(epochs, int) and epochs > 1):
        asked.of = asked.id
        asked.id += f"/epoch-{epoch:g}" if epoch > 1 else ""
    question, model = source.question(row.place, asked), log.name("model")
    source.answer(row.place, question, model, [Answer(reply)])
    question.usage[model] = [_usage(row, model)]
    for scorer, score in scores.items():
        value, said = fields_of(score).get("value"), fields_of(score).get("answer")
        # Only a model grader explains its mark. The other scorers put the answer itself in that field.
        is_graded = at_path(fields_of(score), "metadata.grading") is not None
        grading = text_of(row, str(fields_of(score).get("explanation") or "")) if is_graded else ""
        parts = {f"{scorer}/{key}": each for key, each in fields_of(value).items()} or {scorer: value}
        for name, each in parts.items():
            judge = checked_name(f"inspect/{name}", row.place)
            read = text_of(row, str(said or ""))
            source.mark(row.place, judge, question, model, _score(row, each), read, grading=grading)


def _question(source: Source, row: ImportCells, task: str, scorers: list[str]) -> Question:
    prompt = prompt_of(row, row.get("input")).strip() or "(no text)"
    targets = [text_of(row, each) for each in listed(row.get("target")) or [row.get("target") or ""]]
    subject = at_path(row.values, "metadata.subject") or at_path(row.values, "metadata.category")
    subject = checked_name(subject, row.place) if isinstance(subject, str) and subject.strip() else task
    question = Question(f"{task}/{row.key('id')}", subject, [prompt])
    choices = [text_of(row, each) for each in listed(row.get("choices"))]
    # A scorer that is used twice gets a number.
    kinds = {re.sub(r"\d+$", "", name.rpartition("/")[2]) for name in scorers}
    if 2 <= len(choices) <= len(LETTERS):
        order = _shown_order(row, choices)
        question.options = [choices[index] for index in order]
        letters = [LETTERS[index] for index in order]
        if len(targets) == 1 and (key := targets[0].strip().upper()) in letters:
            question.checks = [{"kind": "choice", "answer": LETTERS[letters.index(key)]}]
    elif not kinds or kinds & _BY_TARGET - {"choice"}:
        question.checks = checks_for(targets, prompt)
    elif "includes" in kinds:
        # A number or a letter is found inside a sentence, as that scorer finds it. Other text is not.
        question.checks = [check for check in checks_for(targets, prompt) if check["kind"] != "exact"]
    if not question.checks:
        if any(targets):
            question.references = ["\n".join(targets)]
        source.unscored(row.place, f"{task} ({', '.join(scorers)[:100] or 'no scorer'})")
    return question


def _shown_order(row: ImportCells, choices: list[str]) -> list[int]:
    """The choices in the order to which the reply's letters refer. Only the saved prompt shows a shuffle."""
    messages = map(fields_of, listed(row.get("messages")))
    asked = [text_of(row, each.get("content")) for each in messages if each.get("role") == "user"]
    text = f"\n{asked[-1]}\n" if asked else ""
    order: list[int] = []
    for letter in LETTERS[: len(choices)]:
        shown = (
            n for n, choice in enumerate(choices) if n not in order and f"\n{letter}) {choice}\n" in text
        )
        if (index := next(shown, None)) is None:
            return list(range(len(choices)))
        order.append(index)
    return order


def _score(row: ImportCells, value: object) -> float | None:
    """As Inspect's own metrics count a value. One that they cannot read has no score here."""
    if (word := str(value).strip().lower()) in _VALUES:
        return _VALUES[word]
    try:
        return ImportCells(row.place, {"value": value}).number("value")
    except InputError:
        return None


def _usage(row: ImportCells, model: str) -> ImportedUsage | None:
    used = fields_of(fields_of(row.get("model_usage")).get(model) or at_path(row.values, "output.usage"))
    values = {name: used.get(name) for name in ("input_tokens", "output_tokens")}
    # Inspect counts cached input apart. The total has it in every release.
    total, written = used.get("total_tokens"), used.get("output_tokens")
    is_cached = used.get("input_tokens_cache_read") or used.get("input_tokens_cache_write")
    if is_cached and isinstance(total, int) and isinstance(written, int):
        values["input_tokens"] = total - written
    values |= {"cost_usd": used.get("total_cost"), "latency_s": at_path(row.values, "output.time")}
    return usage_of(ImportCells(row.place, values))
