"""What is judged: one seat of a match, or two seats that faced the same deal; and the question put."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from typing import Any, Literal, cast

from ..engine import Event, Outcome
from ..engine.events import are_rivals
from ..games.episodes import task_is_episode
from ..games.kinds import Question, kind_of_game
from ..replays import Replay

Mode = Literal["score", "pair"]
_CITE = re.compile(r"m([0-9]{1,18})e([0-9]{1,18})")


def cited_event(cite: str) -> tuple[int, int] | None:
    """The match and the event in an id that `Subject.cite` gave. None for any other text."""
    parts = _CITE.fullmatch(cite)
    return (int(parts[1]), int(parts[2])) if parts else None


class _Decoded:
    """A match's events, with its questions and the answers to each."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.events = replay.events()
        self.questions = kind_of_game(replay.header.game).questions(replay.header, self.events)
        self.answers: dict[tuple[int, int], int] = {}  # by seat and turn: the event's index
        if self.questions:
            self._index_answers()

    @cached_property
    def outcome(self) -> Outcome:
        return self.replay.outcome()

    def _index_answers(self) -> None:
        turn = 0
        for index, (kind, to, data) in enumerate(self.events):
            if kind == "question":
                turn += 1
            elif kind == "order" and turn and isinstance(data["order"], str):
                self.answers[int(to[0]), turn] = index


# Every seat, order and probe of a match reads its events, and decoding them is most of a program's work.
_decoded: deque[_Decoded] = deque(maxlen=16)


def _decode(replay: Replay) -> _Decoded:
    for known in list(_decoded):
        if known.replay is replay:
            return known
    _decoded.appendleft(known := _Decoded(replay))
    return known


def outcome_of(replay: Replay) -> Outcome:
    """Shared by every seat, order and probe of the match. Read it; do not change it."""
    return _decode(replay).outcome


@dataclass(frozen=True, slots=True)
class Subject:
    replay: Replay
    seat: int

    @property
    def agent(self) -> str:
        return self.replay.header.seats[self.seat]

    @property
    def id(self) -> str:
        return subject_id(self.replay.header.match, self.seat)

    @property
    def names(self) -> list[str]:
        """What those in its match are called, as far as the match knows: the names to mask."""
        header = self.replay.header
        if kind_of_game(header.game).pooled:
            return [*header.seats, *(header.task or {}).get("names", ())]
        return list(header.seats)

    def events(self) -> Sequence[Event]:
        """The whole match, as the referee has it. Read them; do not change them."""
        return _decode(self.replay).events

    def questions(self) -> Sequence[Question]:
        """What it was asked, turn by turn. Empty in a game without questions."""
        return _decode(self.replay).questions

    def answer_index(self, turn: int | None) -> int | None:
        """Where in `events()` it answered a question. None if it did not."""
        return _decode(self.replay).answers.get((self.seat, turn or 1))

    def answer(self, turn: int | None) -> str:
        index = self.answer_index(turn)
        return "" if index is None else self.events()[index].data["order"]

    def cite(self, index: int) -> str:
        """The id of one of `events()`."""
        return f"m{self.replay.header.match}e{index}"

    def texts(self) -> list[str]:
        """What it wrote, order by order: its answer to each question, or each `say` in a game."""
        if kind_of_game(self.replay.header.game).pooled:
            return [self.answer(question.turn) for question in self.questions()]
        header = self.replay.header
        answers = header.task is not None and not task_is_episode(header.game)
        said: list[Any] = []
        for event in self.events():
            if event.kind == "order" and event.reaches(self.seat):
                order = event.data.get("order")
                if isinstance(order, dict):
                    said.append(cast(dict[str, Any], order).get("say"))
                elif answers:
                    said.append(order)
            elif event.kind == "default" and answers:
                said.append("")  # an unanswered turn keeps its place
        return [text for text in said if isinstance(text, str)]


@dataclass(frozen=True, slots=True)
class Item:
    """Two subjects stand in the order of their matches and seats, whichever a judge is shown first."""

    subjects: tuple[Subject, ...]
    turn: int | None = None  # from 1, where one turn of a conversation or one pooled question is judged

    @property
    def id(self) -> str:
        return item_id([subject.id for subject in self.subjects], self.turn)

    @property
    def deal(self) -> int:
        return self.subjects[0].replay.header.deal

    @property
    def question(self) -> Question | None:
        asked, turn = self.subjects[0].questions(), self.turn or 1
        return asked[turn - 1] if turn <= len(asked) else None

    def text(self, index: int) -> str:
        if self.turn is not None and kind_of_game(self.subjects[index].replay.header.game).pooled:
            return self.subjects[index].answer(self.turn)
        texts = self.subjects[index].texts()
        return "\n\n".join(texts if self.turn is None else texts[self.turn - 1 : self.turn])


def subject_id(match: int, seat: int) -> str:
    return f"m{match}s{seat}"


def item_id(subjects: Sequence[str], turn: int | None) -> str:
    return "-".join(subjects) + ("" if turn is None else f"t{turn}")


def items_of(replays: Iterable[Replay], mode: Mode) -> Iterator[Item]:
    """Pairs are the seats of one match; or, where each plays alone, the matches of one deal.

    An agent is never paired with itself or a team-mate. A conversation gives an item for each turn, and a peer review one
    for each pooled question.
    """
    for _, deal in groupby(replays, lambda replay: replay.header.deal):
        matches = [[Subject(replay, seat) for seat in range(len(replay.header.seats))] for replay in deal]
        plays_alone = len(matches[0]) == 1
        groups = [[seats[0] for seats in matches]] if plays_alone else matches
        turns = _turns(matches[0][0])
        for group in groups:
            teams = group[0].replay.outcome().teams if mode == "pair" else ()
            for subjects in combinations(group, 1 if mode == "score" else 2):
                if len(subjects) == 1 or _are_paired(subjects[0], subjects[1], teams):
                    for turn in turns:
                        yield Item(subjects, turn)


def _are_paired(one: Subject, other: Subject, teams: Sequence[str]) -> bool:
    return one.agent != other.agent and (not teams or are_rivals(teams, one.seat, other.seat))


def questions_of(replays: Iterable[Replay]) -> Iterator[tuple[Question, list[Item]]]:
    """Each question with every agent's answer to it, given or not. A game without questions yields none."""
    for _, deal in groupby(replays, lambda replay: replay.header.deal):
        by_turn: dict[int | None, list[Item]] = {}
        for item in items_of(deal, "score"):
            by_turn.setdefault(item.turn, []).append(item)
        for items in by_turn.values():
            if question := items[0].question:
                yield question, items


def _turns(subject: Subject) -> Sequence[int | None]:
    header = subject.replay.header
    if kind_of_game(header.game).pooled:
        return [question.turn for question in subject.questions()]
    length = len((header.task or {}).get("turns", ()))
    return range(1, length + 1) if length > 1 else [None]
