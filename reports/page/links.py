"""Where a span leads on the page. An address is made of numbers alone, so no name or text can get into one."""

from collections.abc import Collection
from typing import NamedTuple

from ..document import CaseList, Document, Place, Topic


class Link(NamedTuple):
    kind: str = ""  # "count" or "play"
    href: str = ""  # empty where the page does not hold what is named
    id: str = ""  # of the first link to a list, which that list leads back to


def prefix_of(run: int) -> str:
    return f"r{run}" if run else ""


class Links:
    """Give it each document before its blocks are rendered, since two may have a list of the same topic."""

    def __init__(self, matches: Collection[Place]) -> None:
        self._matches = matches
        self._lists: dict[Topic, str] = {}
        self._counts: dict[Topic, str] = {}

    def enter(self, document: Document, prefix: str) -> str:
        topics = [b.topic for each in document.chapters for b in each.blocks if isinstance(b, CaseList)]
        self._lists = {topic: f"{prefix}list-{number}" for number, topic in enumerate(topics, 1)}
        self._counts = {}
        return ""  # a template prints what it calls

    def list_id(self, topic: Topic) -> str:
        return self._lists[topic]

    def count_id(self, topic: Topic) -> str:
        return self._counts.get(topic, "")

    def to(self, target: Topic | Place | None) -> Link:
        if isinstance(target, Place):
            if Place(target.match, None, target.run) not in self._matches:
                return Link("play")
            event = "" if target.event is None else f"e{target.event}"
            return Link("play", f"{prefix_of(target.run)}m{target.match}{event}")
        if target is None or target not in self._lists:
            return Link()
        if target in self._counts:
            return Link("count", self._lists[target])
        self._counts[target] = f"{self._lists[target]}-count"
        return Link("count", self._lists[target], self._counts[target])
