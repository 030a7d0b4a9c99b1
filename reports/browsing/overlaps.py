"""The phrases of a match's answers that a novelty judge found in its crowd."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...engine.activity import WATCHER
from ...judges.items import Item, Subject
from ...judges.judgment import Judgment
from ...judges.novelty.judge import Novelty, Span, is_novelty
from ...records.saved import SavedRun, reading
from ...tournaments.judging.crowds import judge_of
from .library import Library
from .match_records import MatchRecords
from .story import Story
from .ticks import Tick

__all__ = ["Marked", "Span", "marked_answers", "novelty_judgments"]

# Rebuilding a crowd reads the whole run, so it is done once. A library that refreshes has a new run.
_judges = WeakKeyDictionary[SavedRun, dict[str, Novelty | None]]()


class Marked(NamedTuple):
    judge: str
    judgment: Judgment
    text: str
    spans: list[Span] | None  # None if the crowd is not at hand


def novelty_judgments(story: Story, records: MatchRecords) -> list[tuple[str, Judgment]]:
    return [
        (info.name, judgment)
        for info, judgments in records.opinions
        if is_novelty(info) and story.status == "verified"
        for judgment in judgments
        if len(judgment.subjects) == 1 and judgment.subjects[0].seat < len(story.header.seats)
    ]


def marked_answers(library: Library, story: Story, records: MatchRecords, tick: Tick) -> list[Marked]:
    """Slow the first time, so meant for another thread. Raises InputError if the run is damaged."""
    run, marked = library.run, list[Marked]()
    if run is None:
        return marked
    WATCHER.set(tick)
    judges = _judges.setdefault(run, {})
    for name, judgment in novelty_judgments(story, records):
        if name not in judges:
            with reading(run.path):
                stored = next((each for each in run.judgment_sets() if each.info.name == name), None)
            judges[name] = judge_of(run, stored) if stored else None
        item, judge = Item((Subject(story.replay, judgment.subjects[0].seat),), judgment.turn), judges[name]
        marked.append(Marked(name, judgment, item.text(0), judge.spans(item) if judge else None))
    return marked
