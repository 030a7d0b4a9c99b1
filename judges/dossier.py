"""What a judge is shown of an item, model or person alike. Prompts are built from this: frozen.

Contestants are A and B, in the order shown. Their text is always quoted, with names masked. Nothing is cut.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, cast

from ..engine import Event, Game
from ..games import find_game, quote
from ..games.kinds import kind_of_game
from ..games.masking_v2 import MASKING_VERSION, MASKS
from ..games.words import event_words
from .items import Item, Subject, outcome_of

# "seat": what each subject knew. "public": what every seat was told. "all": the referee's record.
Sees = Literal["seat", "public", "all"]
LABELS = ("A", "B")
# An event with one of these, such as a showdown, announces the result.
_RESULTS = frozenset({"scores", "payoffs", "winner"})
# Where the referee checks claims, its verdicts are results too, so that finding a false claim is a test of a judge.
_RESULTS_AND_VERDICTS = _RESULTS | {"verdict"}

_Worded = dict[tuple[str, bytes], str]  # by game and frame
_MAX_WORDED, _MAX_FRAME_BYTES = 2**13, 2**10  # so that they take at most about 20 MB


@dataclass(frozen=True, slots=True)
class Dossier:
    context: str  # the rulebook or the question, and the record that the subjects share
    sides: list[str]  # what is particular to the first and the second shown
    event_ids: frozenset[str]  # all that may be cited


def dossier(
    item: Item,
    order: Sequence[int] | None,
    sees: Sees,
    outcome: bool,
    names_to_mask: Iterable[str] = (),
    masking_version: int = MASKING_VERSION,
) -> Dossier:
    """`order` lists the subjects as shown. The names in the item's own matches are always masked.

    Whoever plays alone is shown with all that it was told, whatever `sees` says. A task's reference
    answers are the referee's, so they take "all".
    """
    shown = [item.subjects[index] for index in order or range(len(item.subjects))]
    header = shown[0].replay.header
    names = {*names_to_mask, *(name for subject in shown for name in subject.names)}
    questions = [str(turn) for turn in (header.task or {}).get("turns", ())]
    page = _Page(find_game(header.game), *_masking(masking_version, frozenset(names), "\n".join(questions)))
    if kind_of_game(header.game).pooled:
        context, sides = _pooled(page, shown, item.turn or 1)
    elif questions:
        context, sides = _answers(page, shown, item.turn)
        if sees == "all":
            context += _reference(header.task or {}, item.turn or 1)
    else:
        context, sides = _play(page, shown, sees, outcome)
    for subject, side in zip(shown, sides, strict=True):
        if outcome and (result := outcome_of(subject.replay)).scored:
            side.append(f"Its final score: {result.points[subject.seat]}.")
    labelled = ["\n".join([f"# Contestant {LABELS[place]}", *side]) for place, side in enumerate(sides)]
    return Dossier("\n".join(context), labelled, frozenset(page.ids))


@lru_cache(maxsize=4)
def _masking(version: int, names: frozenset[str], topic: str) -> tuple[Callable[[str], str], _Worded]:
    """A mask, and the events that were worded under it. Every seat, order and probe of a match shows them again."""
    return lru_cache(maxsize=256)(MASKS[version](names, topic)), {}


class _Page:
    """Writes events as lines, and remembers which it has written."""

    def __init__(self, game: Game, mask: Callable[[str], str], worded: _Worded) -> None:
        self.game = game
        self.mask = mask
        self._worded = worded
        self.ids: set[str] = set()

    def line(self, subject: Subject, index: int, words: str) -> str:
        self.ids.add(event_id := subject.cite(index))
        return f"[{event_id}] {words}"

    def lines(self, subject: Subject, events: Iterable[tuple[int, Event]]) -> list[str]:
        if len(self._worded) > _MAX_WORDED:
            self._worded.clear()
        game, frames = subject.replay.header.game, subject.replay.frames
        lines: list[str] = []
        for index, event in events:
            if (words := self._worded.get(key := (game, frames[index]))) is None:
                words = self._words(event)
                if len(frames[index]) <= _MAX_FRAME_BYTES:
                    self._worded[key] = words
            if words:
                lines.append(self.line(subject, index, words))
        return lines

    def masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.masked(item) for key, item in cast(dict[str, Any], value).items()}
        if isinstance(value, list):
            return [self.masked(item) for item in cast(list[Any], value)]
        return self.mask(value) if isinstance(value, str) else value

    def _words(self, event: Event) -> str:
        event = event._replace(data=self.masked(event.data))
        words = event_words(self.game, event, None)
        if event.kind == "order" and "note" in event.data:
            words += f" Its private note: {quote(event.data['note'])}"
        if not words or isinstance(event.to, str):
            return words
        return f"(only {'seat ' + ', '.join(map(str, event.to)) if event.to else 'the referee'}) {words}"


def _answers(page: _Page, shown: list[Subject], turn: int | None) -> tuple[list[str], list[list[str]]]:
    """A conversation up to the turn that is judged."""
    context, sides = ["# Task"], [list[str]() for _ in shown]
    for subject, side in zip(shown, sides, strict=True):
        asked = 0
        for index, event in enumerate(subject.events()):
            asked += event.kind == "question"
            if turn is not None and asked > turn:
                break
            if event.kind == "question" and subject is shown[0]:
                context.append(page.line(subject, index, event_words(page.game, event, None)))
            elif event.kind == "order":
                side.append(
                    page.line(subject, index, f"Answer {asked}: {quote(page.masked(event.data['order']))}")
                )
            elif event.kind == "failure":
                side.append(page.line(subject, index, f"It gave no answer to question {asked}."))
    if turn is not None and turn > 1:
        context.append(f"Only answer {turn} is judged. What comes before it is background.")
    return context, sides


def _reference(task: Mapping[str, Any], turn: int) -> list[str]:
    references: Any = task.get("references")
    given = cast(Sequence[Any], references)[turn - 1 : turn] if isinstance(references, list | tuple) else ()
    words = f"Reference for answer {turn}, which no contestant saw. Other answers may be as good:"
    return [f"{words} {quote(text)}" for text in given if text]


def _pooled(page: _Page, shown: list[Subject], turn: int) -> tuple[list[str], list[list[str]]]:
    """One challenge and the answers to it. Nothing else, and nothing of who wrote it."""
    asked = [(index, event) for index, event in enumerate(shown[0].events()) if event.kind == "question"]
    context = [
        page.line(shown[0], i, f"Question: {quote(e.data['text'])}") for i, e in asked[turn - 1 : turn]
    ]
    # An answer has no event id: its distance from the question's would be its seat's lasting pseudonym.
    answers = [page.masked(subject.answer(turn)) for subject in shown]
    sides = [[f"Answer: {quote(answer)}" if answer else "It gave no answer."] for answer in answers]
    return ["# Task", *context], sides


def _play(page: _Page, shown: list[Subject], sees: Sees, outcome: bool) -> tuple[list[str], list[list[str]]]:
    first = shown[0]
    header, game = first.replay.header, page.game
    context = [
        "# Rules, as each player got them",
        game.rulebook_for(game.settle(header.options), len(header.seats)),
    ]
    if len(header.seats) == 1:
        views = [[(i, event) for i, event in _record(each, outcome) if event.reaches(0)] for each in shown]
        return context, [page.lines(each, view) for each, view in zip(shown, views, strict=True)]

    def is_shared(event: Event) -> bool:
        if sees == "seat":
            return all(event.reaches(subject.seat) for subject in shown)
        return sees == "all" or isinstance(event.to, str)

    record = _record(first, outcome)
    shared = page.lines(first, [(index, event) for index, event in record if is_shared(event)])
    context += ["", "# Record", *(shared or ["Nothing was told to all."])]
    if outcome and (result := outcome_of(first.replay)).scored:
        context.append(
            "Final scores: " + ", ".join(f"seat {s}: {n}" for s, n in enumerate(result.points)) + "."
        )
    sides: list[list[str]] = []
    for place, subject in enumerate(shown):
        own = [(i, e) for i, e in record if sees == "seat" and e.reaches(subject.seat) and not is_shared(e)]
        sides.append([f"{LABELS[place]} is seat {subject.seat}.", *page.lines(subject, own)])
    return context, sides


def _record(subject: Subject, outcome: bool) -> list[tuple[int, Event]]:
    """Without the outcome, no state is shown after play has begun: each may hold the running score."""
    record: list[tuple[int, Event]] = []
    begun = False
    results = _RESULTS if outcome_of(subject.replay).claims is None else _RESULTS_AND_VERDICTS
    for index, event in enumerate(subject.events()):
        begun = begun or event.kind in ("order", "failure")
        telling = begun and (event.kind == "state" or not results.isdisjoint(event.data))
        if event.kind != "outcome" and (outcome or not telling):
            record.append((index, event))
    return record
