"""Saved verdicts, stored as ordinary judgments. A winner is an index into the subjects, which go by name."""

import re
from collections import Counter
from dataclasses import dataclass

from ...engine import InputError
from ...engine.activity import counted
from ...judges.items import Item, Subject
from ...judges.judgment import Judged, JudgeInfo, Judgment
from ...judges.model import OWN_MODEL
from ...judges.store import writing
from ...replays.folder import RunFolder
from .source import Source, Verdict

_Subjects = dict[tuple[str, str, int | None], tuple[int, Judged]]  # with its deal, by task, agent and turn


@dataclass(frozen=True)
class ImportedJudge:
    name: str
    mode: str
    judgments: int
    unparsed: int
    failed: int
    order_flips: int | None  # pairs whose verdict changed with the order; None if none has one in both
    own_model: int  # judgments of the judge's own answers


def write_verdicts(folder: RunFolder, source: Source) -> list[ImportedJudge]:
    subjects = _subjects(folder) if source.judges else {}
    modes = Counter(name for name, _ in source.judges)
    written: list[ImportedJudge] = []
    for (name, mode), judge in sorted(source.judges.items()):
        info = judge.info if modes[name] == 1 else judge.info.model_copy(update={"name": f"{name}/{mode}"})
        if any(info.name == other.name for other in written):
            raise InputError(f"two judges would be called {info.name!r}. Rename one.")
        if judgments := [_judgment(info, verdict, subjects) for verdict in judge.by_case.values()]:
            with writing(folder.judgments, info) as writer:
                for judgment in counted(judgments, f"Importing {info.name}", "judgments"):
                    writer.add(judgment)
            written.append(_summary(info, judgments))
    return written


def _subjects(folder: RunFolder) -> _Subjects:
    found: _Subjects = {}
    for replay in counted(folder.matches(), "Reading", "matches"):
        header, subject = replay.header, Subject(replay, 0)
        task = header.task or {}
        for turn in (None, *range(1, len(task["turns"]) + 1)):
            length = len(Item((subject,), turn).text(0))
            judged = Judged(
                match=header.match, seat=0, agent=subject.agent, digest=replay.digest.hex(), length=length
            )
            found[task["id"], subject.agent, turn] = header.deal, judged
    return found


def _model_key(name: str) -> str:
    """`GPT 4`, `gpt-4` and `openai/gpt4` are one model."""
    return re.sub(r"[\s_-]+", "", name.casefold().rpartition("/")[2])


def _judgment(info: JudgeInfo, verdict: Verdict, subjects: _Subjects) -> Judgment:
    names = sorted(verdict.models)
    index = [names.index(model) for model in verdict.models]
    found = [subjects[verdict.question.id, name, verdict.turn] for name in names]
    fields: dict[str, object] = {"model": info.model, **verdict.fields}
    details: dict[str, object] = dict(verdict.fields.get("details", {}))
    if isinstance(winner := verdict.fields.get("winner"), int):
        fields["winner"] = index[winner]
    if verdict.shown_first is not None:
        fields["order"] = [index[verdict.shown_first], index[1 - verdict.shown_first]]
    if verdict.chance is not None:
        details["preference"] = verdict.chance if index[1] else 1 - verdict.chance
    if verdict.against_baseline:
        details["baseline"] = index[0]
    model = verdict.fields.get("model", info.model)
    if own := [at for at, name in enumerate(names) if model and _model_key(name) == _model_key(model)]:
        fields["flags"], details["own"] = [OWN_MODEL], own
    return Judgment.model_validate(
        fields
        | {"subjects": [each for _, each in found], "deal": found[0][0], "turn": verdict.turn}
        | {"details": details}
    )


def _summary(info: JudgeInfo, judgments: list[Judgment]) -> ImportedJudge:
    statuses = Counter(judgment.status for judgment in judgments)
    winners: dict[tuple[str, str | None], list[object]] = {}
    for judgment in judgments:
        if judgment.order and judgment.status == "ok":
            winners.setdefault((judgment.item, judgment.voter), []).append(judgment.winner)
    flips = [both[0] != both[1] for both in winners.values() if len(both) == 2]
    return ImportedJudge(
        info.name,
        info.mode,
        len(judgments),
        statuses["unparsed"],
        statuses["failed"],
        sum(flips) if flips else None,
        sum("own" in judgment.details for judgment in judgments),
    )
