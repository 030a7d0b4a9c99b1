"""LLMBar (princeton-nlp/LLMBar): labelled pairs, and each evaluator's verdicts as its authors parsed them."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...engine import Answer, InputError
from ...inputs.import_cells import ImportCells, checked_name
from ...judges.judgment import JudgmentFields, Winner
from .source import Question, Source, Verdict, replied, scored, won_by

# The data set does not say who wrote an output.
_MODELS = ("output_1", "output_2")
_ORDERS = {"swap = False": 0, "swap = True": 1}
_WINNERS: dict[str, Winner] = {"1": 0, "2": 1}


def read(source: Source, path: Path) -> None:
    if not (path / "dataset.json").is_file():
        raise InputError(f"{path}: has no dataset.json. Give one subset's folder, such as LLMBar/Natural.")
    for number, row in enumerate(source.rows(path / "dataset.json", ["input", *_MODELS, "label"]), 1):
        answers = {model: [Answer(row.text(model))] for model in _MODELS}
        question = Question(str(number), "", [row.filled("input")], answers=answers)
        source.questions[question.id] = question
        if (label := _WINNERS.get(row.key("label"))) is None:
            raise row.error(f"the label {row.text('label')[:60]!r} is unknown. Write 1 or 2.")
        source.add(source.labels(row.place, "pair"), Verdict(row.place, question, _MODELS, {"winner": label}))
    for file in sorted(path.glob("evaluators/*/*/result.json")):
        _read_evaluator(source, file)


def _read_evaluator(source: Source, file: Path) -> None:
    model, strategy = (checked_name(folder.name, file) for folder in (file.parents[1], file.parent))
    rows = list(source.rows(file, ["input", *_MODELS]))
    pairs = list(zip(rows, source.questions.values(), strict=False))
    if len(rows) != len(source.questions) or not all(_same(*pair) for pair in pairs):
        source.warn(file, "skipped, since its pairs are not those of dataset.json.")
        return
    try:
        verdicts = [verdict for pair in pairs for verdict in _verdicts(*pair)]
    except InputError as error:
        source.warn(file, f"skipped, since its results have an unknown shape ({error})")
        return
    for verdict in verdicts:
        judge = source.judge(
            verdict.place,
            checked_name(f"{model}/{strategy}", file),
            "pair" if len(verdict.models) == 2 else "score",
            f"How well an output follows its instruction, by LLMBar's {strategy} prompt.",
            model=model,
        )
        source.add(judge, verdict)


def _same(row: ImportCells, question: Question) -> bool:
    answers = {model: [Answer(row.text(model))] for model in _MODELS}
    return [row.text("input")] == question.turns and answers == question.answers


def _completion(row: ImportCells, column: str) -> str:
    """Each is saved as [text, finish reason]."""
    return row.each(column)[0].text(column)


def _verdicts(row: ImportCells, question: Question) -> Iterator[Verdict]:
    # Only the last step decides. Before it come the judge's own metrics or reference, or Swap's first round.
    *earlier, last = row.each("results")
    final = last.inner("results")
    notes = [_completion(step, "results") for step in earlier if isinstance(step.get("results"), list)]
    fields: JudgmentFields = {"reasoning": "\n\n".join(notes) or None}
    if "score_1" in final.values:
        # Rating scores each output alone. Its saved winners are made up so that a tie looks like a flip.
        for number, model in enumerate(_MODELS, 1):
            raw = _completion(final, f"score_{number}")
            score = float(raw) if re.fullmatch(r"\s*-?[0-9]{1,9}\s*", raw) else None
            yield Verdict(row.place, question, (model,), {**fields, **replied(raw), **scored(score)})
        return
    for name, first in _ORDERS.items():
        call = final.inner(name)
        winner = call.text("winner")
        if winner and winner not in _WINNERS:
            raise row.error(f"the winner {winner[:60]!r} is neither 1 nor 2.")
        said: JudgmentFields = {
            **replied(_completion(call, "completion")),
            "prompt": call.text("prompt") or None,
        }
        # The saved winner is already unswapped.
        verdict: JudgmentFields = {**fields, **said, **won_by(_WINNERS.get(winner))}
        yield Verdict(row.place, question, _MODELS, verdict, shown_first=first)
