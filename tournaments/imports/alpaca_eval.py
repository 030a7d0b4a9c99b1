"""AlpacaEval (tatsu-lab/alpaca_eval). A verdict is kept only with the very answers that it was given on."""

import json
from pathlib import Path

from ...engine import Answer, InputError
from ...inputs.import_cells import ImportCells, checked_name
from ...judges.judgment import JudgmentFields, Winner
from .source import Question, Source, Verdict, replied, won_by


def read(source: Source, path: Path) -> None:
    if path.is_dir():
        names = ("model_outputs.json", "reference_outputs.json", "annotations.json")
        files = [file for name in names for file in sorted(path.rglob(name))]
    else:
        files = [path]
    if not files:
        raise InputError(
            f"{path}: has no model_outputs.json or annotations.json. Give a folder like results/MODEL."
        )
    by_text: dict[str, Question] = {}
    for file in files:
        for row in source.rows(file, ["instruction"]):
            text = "\n\n".join(filter(None, (row.filled("instruction"), row.text("input"))))
            new = Question(str(len(by_text) + 1), row.name("dataset", ""), [text])
            question = by_text.setdefault(text, new)
            source.questions[question.id] = question
            (_read_annotation if "output_1" in row.values else _read_output)(source, row, question)


def _agrees(row: ImportCells, column: str, question: Question, model: str) -> bool:
    """Keep an answer, unless that model has given another."""
    if column not in row.values:
        raise row.error(f"has no {column}. Add it, or remove the row.")
    answers = [Answer(row.text(column))]
    return question.answers.setdefault(model, answers) == answers


def _read_output(source: Source, row: ImportCells, question: Question) -> None:
    file = row.place.path
    unnamed = "reference" if file.name == "reference_outputs.json" else file.absolute().parent.name
    model = row.name("generator", "") or checked_name(unnamed, file)
    if not _agrees(row, "output", question, model):
        raise row.error(f"{model!r} has given another answer to this instruction. Remove one.")


def _read_annotation(source: Source, row: ImportCells, question: Question) -> None:
    models = (row.name("generator_1"), row.name("generator_2"))
    agreeing = [_agrees(row, f"output_{n}", question, model) for n, model in enumerate(models, 1)]
    if not all(agreeing):
        source.warn(row.place, "left out, since it judges another answer than the one saved for its model.")
        return
    name = row.name("annotator", "annotations")
    measures = "The better answer, by an AlpacaEval annotator."
    # An annotation names only its configuration, whose model has changed from release to release.
    judge = source.judge(row.place, name, "pair", measures, model=name)
    chance = _chance(row)
    fields: JudgmentFields = {**_reply(row), "seconds": row.number("time_per_example")}
    fields |= won_by(_winner(chance))
    # AlpacaEval shuffles each pair, and does not save which came first.
    source.add(judge, Verdict(row.place, question, models, fields, chance=chance, against_baseline=True))


def _winner(chance: float | None) -> Winner | None:
    """`chance` is that of the second answer being the better."""
    if chance is None:
        return None
    if chance == 0.5:
        return "tie"
    return 1 if chance > 0.5 else 0


def _chance(row: ImportCells) -> float | None:
    """That output_2 is better. The old scale is 1, 2, or 0 for a tie; the new one runs from 1 to 2."""
    preference = row.number("preference")
    if preference is None or preference == -1:
        return None
    if preference != 0 and not 1 <= preference <= 2:
        raise row.error(f"the preference {preference:g} is unknown. Write 1 to 2, or 0 for a tie.")
    return (preference or 1.5) - 1


def _reply(row: ImportCells) -> JudgmentFields:
    value = row.get("raw_completion")
    if not isinstance(value, list | dict):
        return replied(row.text("raw_completion"))
    # Log-probabilities or a function call, which are no prose to quote.
    try:
        return {"raw": ImportCells(row.place, {"raw_completion": json.dumps(value)}).text("raw_completion")}
    except RecursionError:
        raise row.error("raw_completion is nested too deeply. Remove it.") from None
