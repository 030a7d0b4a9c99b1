"""Saved answers from elsewhere, played into an ordinary run of the exam game and marked as imported."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ...engine import Answer, Header, InputError, Match
from ...engine.activity import counted, step
from ...exams.tools import check_tools, run_tool
from ...games import find_game
from ...games.exam.shapes import Task
from ...providers.call_records import ImportedRecord, ImportedUsage
from ...records.origins import Import
from ...records.plan import Plan, SecretsRecord, draft_plan, read_plan, write_plan
from ...records.spec import parse_spec
from ...replays import Damage, disk, encode_match
from ...replays.calllog import CallLog
from ...replays.folder import RunFolder

MAX_CONVERSATION = 3_000_000  # characters, which fit a replay's frame whatever they are
_MATCHES_A_FILE = 200
_UNKNOWN: ImportedUsage = {"usage": {}, "cost_usd": None, "latency_s": None}


class Answered(NamedTuple):
    task: Task
    answers: Mapping[str, Sequence[Answer]]  # by agent, one for each turn
    usage: Mapping[str, Sequence[ImportedUsage | None]] = {}  # likewise, where the source says what it took

    def all_answers(self) -> list[Answer]:
        """Every agent's, for every turn."""
        return [answer for turns in self.answers.values() for answer in turns]


@contextmanager
def drafting(out: Path, source: Path) -> Generator[Path]:
    """The place to write in, which becomes `out` only if all goes well."""
    with disk.new_folder(out) as place:
        try:
            yield place
        except Damage as damage:
            raise InputError(f"{source}: is too large for one run ({damage}). Import it in parts.") from None


def write_answers(folder: RunFolder, origin: Import, saved: Sequence[Answered]) -> Counter[str]:
    """Deal d is `saved[d]`, with a match for each agent that answered it, by name. Returns the matches' facts, summed."""
    _check_sizes(saved)
    if any(check["kind"] == "program" for each in saved for check in each.task.get("checks", ())):
        raise ValueError("an import never runs a program, so no format may give a task tests")
    check_tools(each.task for each in saved)
    game = find_game("exam")
    names = sorted({name for each in saved for name in each.answers})
    agents = [{"name": name, "imported": origin.format} for name in names]
    options = {"seats": 1}
    # What was judged elsewhere was the whole answer, so none is cut.
    longest = max(len(answer.order or "") for each in saved for answer in each.all_answers())
    if longest > game.settle({})["answer_limit"]:
        options["answer_limit"] = longest
    data = {"game": game.id, "deals": len(saved), "options": options, "policy": {"retries": 0}}
    spec = parse_spec(data | {"agents": agents}, lambda place: "the saved answers")
    places = {name: place for place, name in enumerate(names)}
    groups = [sorted(places[name] for name in each.answers) for each in saved]
    uniform = all(group == groups[0] for group in groups)
    tasks = [each.task for each in saved]
    plan, kept = draft_plan(spec, origin, groups=groups[:1] if uniform else groups, tasks=tasks)
    facts: Counter[str] = Counter()
    has_usage = any(any(turns) for each in saved for turns in each.usage.values())

    def played(header: Header, log: CallLog) -> Match:
        agent = header.seats[0]
        answers = iter(saved[header.deal].answers[agent])
        if has_usage:
            for usage in saved[header.deal].usage.get(agent, ()):
                record: ImportedRecord = {
                    "type": "imported",
                    "match": header.match,
                    "agent": agent,
                    **(usage or _UNKNOWN),
                }
                log.write(record, {})
        match = Match(game, header, tools=run_tool)
        facts.update(match.play(lambda view: next(answers)).facts)
        return match

    write_run(folder, plan, kept, played)
    return facts


def write_run(
    folder: RunFolder, plan: Plan, kept: SecretsRecord, played: Callable[[Header, CallLog], Match]
) -> None:
    """`played` plays one match to its end, and logs what the source says of its answers."""
    write_plan(folder, plan, kept)
    read_plan(folder)  # raises Damage if the tasks are more than a reader accepts
    seed, total = bytes.fromhex(kept.seed), plan.schedule.matches
    with closing(CallLog(folder.calls)) as log, step("Importing", "matches", total) as importing:
        for first in range(0, total, _MATCHES_A_FILE):
            numbers, encoded = range(total)[first : first + _MATCHES_A_FILE], list[bytes]()
            for number in numbers:
                header = plan.schedule.header(number, seed)
                encoded.append(encode_match(header, played(header, log).frames))
                importing.done += 1
            folder.save_matches(numbers, b"".join(encoded))
    saved = counted(folder.matches(), "Checking", "matches", total)
    disk.publish_json(folder.manifest, folder.manifest_for(replay.digest for replay in saved))


def _check_sizes(saved: Sequence[Answered]) -> None:
    for task, answers, _ in saved:
        asked = len(json.dumps(task, ensure_ascii=False))
        for name, turns in answers.items():
            if asked + sum(len(answer.order or "") for answer in turns) > MAX_CONVERSATION:
                raise InputError(
                    f"the conversation {task['id'][:60]!r} of {name!r} is over the limit of "
                    f"{MAX_CONVERSATION:,} characters. Shorten or remove it."
                )
