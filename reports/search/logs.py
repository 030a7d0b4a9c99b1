"""The hits in a run's logs: models' reasoning and replies, and judges' rationales.

A line is parsed only if its bytes may hold the phrase, so it is not checked against the lines before it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...judges.items import cited_event
from ...judges.judgment import Judgment
from ...judges.store import JudgmentSet
from ...providers.reading.thinking import reasoning_of, thinking_in
from ...providers.spend import read_reply
from ...records.logs import SeatKey, checked_line
from ...records.saved import SavedRun
from ...replays import Damage, read_matches
from ...replays.calllog import log_files
from ...replays.folder import ReplayFile
from ...replays.skimming import skim
from ..browsing.logs import MATCH, record_in, whole_lines
from .hits import Hit, Step, Wanted
from .orders import MatchTexts

CALL_KINDS = frozenset({"reasoning", "reply"})

# Free text cannot look like either of these, since its quotes are escaped.
_TYPE = re.compile(rb'"type": ?"(reply|imported|judgment)"')
_WITHHELD = re.compile(rb'"(body|reasoning|raw|rationale)": ?\{"\$withheld"')


class Logs:
    """`withheld` counts the records of which a packet leaves out a text that would have been searched."""

    def __init__(
        self, run: SavedRun, files: list[ReplayFile], wanted: Wanted, withheld: Counter[str]
    ) -> None:
        self._run, self._wanted, self._withheld = run, wanted, withheld
        self._path, self._files = str(run.path), files
        # Matches are played side by side, so a log returns to each of a few dozen for a while.
        self._texts = lru_cache(maxsize=64)(self._read_texts)
        self._offsets = lru_cache(maxsize=64)(_offsets_in)

    def calls(self) -> Iterator[Step]:
        return self._steps(self._run.folder.calls, "calls", self._in_call)

    def judgments(self, judge: JudgmentSet) -> Iterator[Step]:
        name = f"judgments/{judge.path.name}/log"
        return self._steps(judge.log, name, lambda record: self._in_judgment(record, judge.info.name))

    def _steps(self, folder: Path, name: str, find: Callable[[dict[str, Any]], list[Hit]]) -> Iterator[Step]:
        is_calls = folder == self._run.folder.calls
        lines = ((path.name, *each) for path in log_files(folder) for each in enumerate(whole_lines(path), 1))
        for file, number, line in lines:
            kind, match = _TYPE.search(line), MATCH.search(line)
            if not (kind and match and (kind[1] != b"judgment") == is_calls):
                continue
            if self._run.is_packet and (fields := _WITHHELD.findall(line)):
                self._withheld[
                    "call" if is_calls else "rationale" if b"rationale" in fields else "judge"
                ] += 1
            is_parsed = self._wanted.phrase.may_be_in(line)
            yield int(match[1]), find(record_in(line, f"{name}/{file}", number)) if is_parsed else []

    def _in_call(self, record: dict[str, Any]) -> list[Hit]:
        line = checked_line(record)
        if line["type"] == "reply" and line["failure"] != "outage":
            reply = read_reply(line)
            reasoning = reasoning_of(reply.reasoning, reply.text) or ""
            return self._in_reply(line["key"], reasoning, reply.text, thinking_in(reply.text))
        if line["type"] == "imported" and "key" in line:
            beside, raw = (_text(line.get(field)) for field in ("reasoning", "raw"))
            reasoning = reasoning_of(beside, raw) or ""
            return self._in_reply(line["key"], reasoning, raw, reasoning)
        return []

    def _in_reply(self, key: SeatKey, reasoning: str, reply: str, repeated: str) -> list[Hit]:
        """A reply holds its order and the `repeated` reasoning, so it is a hit only for what it has beyond them."""
        count = self._wanted.phrase.count
        in_reasoning, in_reply = count(reasoning, is_raw=True), count(reply, is_raw=True)
        if not (in_reasoning or in_reply) or self._wanted.agent not in (None, key["agent"]):
            return []
        in_reply -= count(repeated, is_raw=True)
        match, seat = key["match"], key["seat"]
        texts = self._texts(match)
        event = texts.event_of(seat, key["decision"], key["try"]) if texts else None
        if texts and event is not None:
            in_reply -= sum(count(text, is_raw=True) for _, text in texts.written(event))
        return [
            texts.hit(event, seat, kind, text)
            if texts and event is not None
            else Hit(match, None, key["agent"], text, kind, seat, self._path)
            for kind, text, times in (("reasoning", reasoning, in_reasoning), ("reply", reply, in_reply))
            if times > 0
        ]

    def _in_judgment(self, record: dict[str, Any], judge: str) -> list[Hit]:
        try:
            judgment = Judgment.model_validate(record)
        except ValidationError:
            raise Damage("corrupt", f"{record['file']}, line {record['line']} is not a judgment") from None
        # From the record, because a Judgment has a word in the place of what is withheld.
        texts = ((field, _text(record.get(field))) for field in ("rationale", "reasoning", "raw"))
        count = self._wanted.phrase.count
        text = next((text for field, text in texts if count(text, is_raw=field != "rationale")), None)
        if text is None or judgment.probe is not None:  # a probe's item was altered, and is in no match
            return []
        subject, *others = sorted(judgment.subjects, key=lambda each: each.agent != self._wanted.agent)
        cites = filter(None, map(cited_event, judgment.cites))
        hit = Hit(
            subject.match,
            next((event for match, event in cites if match == subject.match), None),
            subject.agent,
            text,
            "rationale",
            subject.seat,
            self._path,
            judgment.turn,
            judge=judge,
            against=others[0].agent if others else None,
        )
        return [hit]

    def _read_texts(self, match: int) -> MatchTexts | None:
        """None for a match that is unfinished or withheld."""
        if (file := next((each for each in self._files if match in each.matches), None)) is None:
            return None
        if (offset := self._offsets(file).get(match)) is None:
            return None
        with file.path.open("rb") as stream:
            stream.seek(offset)
            return MatchTexts(next(read_matches(stream)), self._path)


def _offsets_in(file: ReplayFile) -> dict[int, int]:
    with file.path.open("rb") as stream:
        return {match: sealed.offset for match, sealed in zip(file.matches, skim(stream), strict=False)}


def _text(value: object) -> str:
    """Empty for a value that is absent or withheld."""
    return value if isinstance(value, str) else ""
