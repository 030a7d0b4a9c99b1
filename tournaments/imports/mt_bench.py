"""MT-Bench, as FastChat's llm_judge saves it. `$ERROR$` is a failure, and never a score, a tie or a loss."""

from datetime import UTC, datetime
from pathlib import Path

from ...engine import Answer, InputError
from ...inputs.import_cells import ImportCells, checked_name
from ...judges.judgment import JudgmentFields, Winner
from .source import ERROR, Question, Source, Verdict, failed, replied, scored, won_by

# In both games, these name the row's models and not the positions.
_WINNERS: dict[str, Winner | None] = {"model_1": 0, "model_2": 1, "tie": "tie", "error": None}


def read(source: Source, path: Path) -> None:
    answers = sorted(path.glob("model_answer/[!.]*.jsonl"))
    if not (path / "question.jsonl").is_file() or not answers:
        raise InputError(
            f"{path}: needs question.jsonl and model_answer/MODEL.jsonl. Give a folder like data/mt_bench."
        )
    for row in source.rows(path / "question.jsonl", ["question_id", "turns"]):
        key = row.key("question_id")
        if key in source.questions:
            raise row.error(f"repeats question {key[:60]!r}. Remove one.")
        turns = [turn.filled("turns") for turn in row.each("turns")]
        references = [r.text("reference") for r in row.each("reference")] if row.get("reference") else []
        references = (references + [""] * len(turns))[: len(turns)]
        source.questions[key] = Question(key, row.name("category", ""), turns, references)
    for file in answers:
        _read_answers(source, file)
    for file in sorted(path.glob("model_judgment/[!.]*.jsonl")):
        for row in source.rows(file, ["question_id", "judge"]):
            _read_judgment(source, row)


def _read_answers(source: Source, file: Path) -> None:
    model = checked_name(file.stem, file)  # judgments name it by its file, not by its model_id
    for row in source.rows(file, ["question_id", "choices"]):
        question = source.questions.get(row.key("question_id"))
        if question is None:
            source.warn(row.place, "left out, since its question is not in question.jsonl.")
            continue
        first, *others = row.each("choices")
        texts = [turn.text("turns") for turn in first.inner("choices").each("turns")]
        if len(texts) != len(question.turns):
            raise row.error(
                f"answers {len(texts)} of the question's {len(question.turns)} turns. Correct or remove the row."
            )
        if others:
            source.warn(row.place, "has several choices. The first is imported, as only that one is judged.")
        if model in question.answers:
            source.warn(row.place, "repeats an earlier answer. The last one counts.")
        question.answers[model] = [Answer(failure="crash") if t == ERROR else Answer(t) for t in texts]


def _read_judgment(source: Source, row: ImportCells) -> None:
    pair = "model_1" in row.values
    models = tuple(map(row.name, ("model_1", "model_2") if pair else ("model",)))
    question = source.questions.get(row.key("question_id"))
    if question is None or any(model not in question.answers for model in models):
        source.warn(row.place, "left out, since an answer that it judges is not in model_answer/.")
        return
    model, turn = row.each("judge")[0].name("judge"), row.turn() or 1
    if pair:
        measures = "The better answer, by MT-Bench's prompts."
        judge = source.judge(row.place, f"{model}/pair", "pair", measures, model=model, scale=None)
        # A pair is judged in both orders: each has its prefix of columns, and the index shown first.
        orders = [("g1_", 0), ("g2_", 1)]
    else:
        measures = "The quality of an answer, by MT-Bench's prompts."
        judge = source.judge(row.place, f"{model}/single", "score", measures, model=model, scale=[1, 10])
        orders = [("", None)]
    unanswered = any(answer.failure for each in models for answer in question.answers[each][turn - 1 : turn])
    # FastChat appends to the file each time that it runs, and its own loaders keep the last verdict.
    for prefix, first in orders:
        raw = row.text(f"{prefix}judgment")
        fields: JudgmentFields = {
            **replied(raw),
            "prompt": row.text(f"{prefix}user_prompt") or None,
            "time": _time(row),
        }
        if raw.strip() == ERROR or unanswered:
            result = failed("judge_error" if raw.strip() == ERROR else "answer_error")
        else:
            result = _winner(row, f"{prefix}winner") if pair else _score(row)
        source.add(
            judge, Verdict(row.place, question, models, {**fields, **result}, turn, first), last_counts=True
        )


def _winner(row: ImportCells, column: str) -> JudgmentFields:
    if (label := row.filled(column)) not in _WINNERS:
        raise row.error(f"{column} {label[:60]!r} is unknown. Write one of {', '.join(_WINNERS)}.")
    return won_by(_WINNERS[label])


def _score(row: ImportCells) -> JudgmentFields:
    score = row.number("score")
    return scored(None if score == -1 else score)


def _time(row: ImportCells) -> str | None:
    stamp = row.number("tstamp")
    try:
        return None if stamp is None else datetime.fromtimestamp(stamp, UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        raise row.error("tstamp is not a time. Give seconds since 1970, or leave it out.") from None
