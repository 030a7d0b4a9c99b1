"""Saved answers, verdicts and episodes from elsewhere. An import appears whole or not at all, and overwrites nothing."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...engine.wording import count
from ...records.origins import Import
from ...replays import disk
from ...replays.folder import RunFolder
from ..play.opening import check_unused
from . import (
    alpaca_eval,
    answers,
    arena,
    arena_hard,
    inspect_logs,
    kaggle,
    llmbar,
    lm_eval,
    mmlu_pro,
    mt_bench,
)
from .results import Imported
from .source import Source
from .verdicts import write_verdicts
from .writing import Answered, drafting, write_answers

# Each fills a Source from a path.
FORMATS: dict[str, Callable[..., None]] = {
    "answers": answers.read,
    "mt-bench": mt_bench.read,
    "alpaca-eval": alpaca_eval.read,
    "llmbar": llmbar.read,
    "mmlu-pro": mmlu_pro.read,
    "inspect": inspect_logs.read,
    "lm-eval": lm_eval.read,
    "openai-batch": answers.read,
    "arena": arena.read,
    "arena-hard": arena_hard.read,
}
# The columns by which a file that is given as `answers` is known to be in another format.
_RECOGNISED = {"lm-eval": lm_eval.COLUMNS, "arena": arena.COLUMNS, "arena-hard": ["games", "model", "judge"]}

_Path = str | os.PathLike[str]


def import_run(
    format: str,
    path: _Path,
    out: _Path,
    *,
    prompts: _Path | None = None,
    verdicts: _Path | Sequence[_Path] = (),
    labels: _Path | None = None,
    columns: Mapping[str, str] | None = None,
    model_columns: str | Sequence[str] = (),
) -> Imported:
    """Make the run `out` from saved answers or episodes. The keywords are for the format `answers`.

    Episodes of several games make a run for each, in folders under `out`. Raises InputError.
    """
    if format not in (known := [*FORMATS, kaggle.FORMAT]):
        raise InputError(f"{format[:60]!r} is not a format. {suggest(format, known)}")
    files = [verdicts] if isinstance(verdicts, str | os.PathLike) else verdicts
    given: dict[str, Any] = {
        "prompts": Path(prompts) if prompts else None,
        "verdicts": [Path(file) for file in files],
        "labels": Path(labels) if labels else None,
        "columns": columns,
        "model_columns": [model_columns] if isinstance(model_columns, str) else model_columns,
    }
    options = {name: value for name, value in given.items() if value}
    if options and FORMATS.get(format) is not answers.read:
        raise InputError(f"{', '.join(options)}: only for the format answers. {format} finds its own.")
    folder = RunFolder(Path(out))
    if folder.plan.exists():
        raise InputError(f"{folder.path} holds a run already, and is left as it is. Choose another --out.")
    check_unused(folder)
    if format == kaggle.FORMAT:
        return kaggle.import_episodes(Path(path), folder.path)
    source = Source()
    if format == "answers" and not options:
        first = source.peek(Path(path)).keys()
        format = next((name for name, its in _RECOGNISED.items() if first >= set(its)), format)
    FORMATS[format](source, Path(path), **options)
    saved = [Answered(q.task(), q.answers, q.usage) for q in source.questions.values() if q.answers]
    if not saved and source.failed_calls:
        raise InputError(
            f"{path}: holds only failed calls ({source.failed_calls:,}), so there is no answer to import."
        )
    if not saved:
        raise InputError(
            f"{path}: holds no answer to any of its questions. Check that the files belong together."
        )
    with drafting(folder.path, Path(path)) as place:
        draft = RunFolder(place)
        facts = write_answers(draft, Import(format=format, source=source.digest()), saved)
        judges = write_verdicts(draft, source)
        _warn_of_marks(source, draft, Path(path))
        manifest = disk.read_json(draft.manifest)
    turns = [answer for each in saved for answer in each.all_answers()]
    return Imported(
        folder.path,
        format,
        manifest["root"],
        manifest["matches"],
        len(saved),
        sorted({model for each in saved for model in each.answers}),
        sum(not answer.failure and not answer.order.strip() for answer in turns),
        sum(bool(answer.failure) for answer in turns) + source.failed_calls,
        facts["scored"],
        facts["passed"],
        facts["scored"] - facts["answered"],
        judges,
        source.warnings(),
    )


def _warn_of_marks(source: Source, folder: RunFolder, path: Path) -> None:
    """Our accuracy may not be the figure that the source published, and that should be no surprise."""
    judges = [judge for judge in source.judges.values() if judge.info.scale == [0, 1]]
    if not judges:
        return
    passed = {
        ((replay.header.task or {})["id"], replay.header.seats[0]): replay.outcome().facts.get("passed")
        for replay in counted(folder.matches(), "Comparing marks", "matches")
    }
    for judge in judges:
        theirs: dict[tuple[str, str], float] = {}  # a conversation is right if each of its turns is
        for verdict in judge.by_case.values():
            if (score := verdict.fields.get("score")) is not None and score in (0, 1):
                answer = verdict.question.id, verdict.models[0]
                theirs[answer] = min(score, theirs.get(answer, 1))
        if differing := sum({score, passed[answer]} == {0, 1} for answer, score in theirs.items()):
            answers = count(differing, "answer")
            source.warn(path, f"{judge.info.name} and our checks differ on {answers}. `compare` lists them.")
