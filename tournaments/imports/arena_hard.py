"""Arena-Hard (lmarena/arena-hard-auto), in its layouts 0.1 and 2.0. Each of a row's two games is a judgment."""

from pathlib import Path

from ...engine import Answer, InputError
from ...inputs.import_cells import ImportCells, checked_name
from ...inputs.nested import at_path
from ...inputs.winners import UNNAMED_BASELINE, game_winner
from ...judges.judgment import JudgmentFields
from .messages import fields_of, listed, prompt_of, text_of
from .source import ERROR, Question, Source, Verdict, failed, replied, won_by

_ID = {"uid": ["question_id"]}
_NO_TEXT = "(the prompt was not saved)"


def read(source: Source, path: Path) -> None:
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*.jsonl")) if "reference_answer" not in file.parts]
    else:
        beside = (folder / "question.jsonl" for folder in path.absolute().parents[:3])
        files = [*[file for file in beside if file.is_file()][:1], path]
    readers = {
        "prompt": _question,
        "turns": _question,
        "choices": _answer,
        "messages": _answer,
        "games": _games,
    }
    kinds = {
        file: [key for key in readers if key in first] for file in files for first in [source.peek(file)]
    }
    if not path.is_dir() and not kinds[path]:
        kinds[path] = ["games"]  # so that the table reader says what is wrong with it
    if not any(kinds.values()):
        raise InputError(f"{path}: holds no Arena-Hard file. Give a folder like data/arena-hard-v2.0.")
    for file in files:
        if not kinds[file]:
            source.warn(file, "left out, since its first row is no readable question, answer or judgment.")
    # Questions come before their answers, and answers before their judgments.
    for key, reader in readers.items():
        for file in files:
            if kinds[file][-1:] == [key]:
                for row in source.rows(file, ["uid", key], _ID):
                    reader(source, row)


def _asked(source: Source, row: ImportCells, prompt: str) -> Question:
    key = row.key("uid")
    question = source.questions.setdefault(key, Question(key, row.name("category", ""), [_NO_TEXT]))
    if question.turns == [_NO_TEXT] and prompt.strip():
        question.turns = [prompt]
    if question.turns == [_NO_TEXT]:
        source.warn(row.place, "its prompt is not in these files. To have it, add question.jsonl.")
    return question


def _question(source: Source, row: ImportCells) -> None:
    _asked(source, row, text_of(row, row.get("prompt") or at_path(row.values, "turns.0.content")))


def _answer(source: Source, row: ImportCells) -> None:
    model = row.name("model", "") or row.name("model_id", "") or checked_name(row.place.path.stem, row.place)
    asked = [each for each in listed(row.get("messages")) if fields_of(each).get("role") == "user"]
    question = _asked(source, row, prompt_of(row, asked))
    content = at_path(row.values, "messages.-1.content" if asked else "choices.0.turns.0.content")
    content = fields_of(content).get("answer", content)
    if content is None or content == ERROR:
        source.failed_call(row.place)
    else:
        source.answer(row.place, question, model, [Answer(text_of(row, content))])


def _shown(prompt: str) -> tuple[str, list[str]]:
    """The question and the two answers, as the judge's prompt has them. Both are empty for another template."""
    start, end = "\n\n<|The Start of Assistant {}'s Answer|>\n", "\n<|The End of Assistant {}'s Answer|>"
    question, _, rest = prompt.removeprefix("<|User Prompt|>\n").partition(start.format("A"))
    first, _, rest = rest.partition(end.format("A") + start.format("B"))
    second, found, _ = rest.rpartition(end.format("B"))
    return (question, [first, second]) if found else ("", [])


def _games(source: Source, row: ImportCells) -> None:
    games = [fields_of(game) for game in listed(row.get("games"))]
    if not 1 <= len(games) <= 2:
        raise row.error("games must be a list of one or two games. Correct the row.")
    prompts = [text_of(row, game.get("user_prompt") or at_path(game, "prompt.-1.content")) for game in games]
    # The baseline is assistant A in the first game, and B in the second.
    asked, texts = _shown(prompts[0])
    if not texts and prompts[1:]:
        asked, texts = _shown(prompts[1])
        texts.reverse()
    question, model = _asked(source, row, asked), row.name("model")
    models = (row.name("baseline", "") or _baseline(source, row, question, model, texts), model)
    if ERROR in texts:
        source.warn(row.place, "left out, since it judges a call that failed.")
        return
    for name, text in zip(models, texts or [None, None], strict=True):
        if text is None and name not in question.answers:
            source.warn(
                row.place,
                "an answer that it judges is not in these files, and is imported as an empty one. To have the "
                "texts, give the folder that holds model_answer/.",
            )
        kept = question.answers.setdefault(name, [Answer(text or "")])
        if text is not None and kept[0].order.strip() != text.strip():
            source.warn(
                row.place, "left out, since it judges another answer than the one saved for its model."
            )
            return
    name = row.name("judge", "judge")
    judge = source.judge(row.place, name, "pair", "The better answer, by Arena-Hard's prompt.", model=name)
    for first, game in enumerate(games):
        judgment = game.get("judgment")
        raw = text_of(row, fields_of(judgment).get("answer", judgment))
        fields: JudgmentFields = {**replied(raw), "prompt": prompts[first] or None}
        winner = game_winner(game.get("score"), first)
        if not game or (winner is None and ERROR in raw):
            fields |= failed("judge_error")
        else:
            fields |= won_by(winner)
            fields["details"] = {"strong": any(sign in str(game.get("score")) for sign in (">>", "<<"))}
        source.add(judge, Verdict(row.place, question, models, fields, shown_first=first), last_counts=True)


def _baseline(source: Source, row: ImportCells, question: Question, model: str, texts: list[str]) -> str:
    """Layout 0.1 does not name it, so it is the model that gave the answer which the judge was shown."""
    others = [name for name in question.answers if name not in (model, UNNAMED_BASELINE)]
    if texts:
        others = [name for name in others if question.answers[name][0].order.strip() == texts[0].strip()]
    if "gpt-4-0314" in others:  # that of the published leaderboard
        return "gpt-4-0314"
    if len(others) == 1 and texts:
        return others[0]
    source.warn(row.place, f"the baseline is not named, and is called {UNNAMED_BASELINE!r}.")
    return UNNAMED_BASELINE
