"""Count every case of the topics that a page names, and keep only the first few of each. Memory is flat."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product

from ..document import Block, Command, Example, Paragraph, Span, Topic
from .topics import KINDS, command_for


class Catalogue:
    def __init__(self, topics: Iterable[Topic], most: int) -> None:
        self._topics = {(t.kind, t.agent, t.judge, t.part, t.role): t for t in topics}
        self._kinds = {topic.kind for topic in self._topics.values()}
        self._most = most
        self.totals = Counter[Topic]()
        self.kept: dict[Topic, list[Example]] = {topic: [] for topic in self._topics.values()}

    def wants(self, kinds: Collection[str]) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def add(
        self,
        kinds: Iterable[str],
        agents: Iterable[str],
        *,
        judge: str | None = None,
        part: str | None = None,
        role: str | None = None,
    ) -> list[Block] | None:
        """Counts one case. If a list has room for it, returns its blocks, which are empty, for the caller to fill."""
        blocks: list[Block] | None = None
        wanted = self._kinds.intersection(kinds)
        for key in product(wanted, {None, *agents}, {None, judge}, {None, part}, {None, role}):
            if topic := self._topics.get(key):
                self.totals[topic] += 1
                if len(self.kept[topic]) < self._most:
                    blocks = [] if blocks is None else blocks
                    self.kept[topic].append(Example(blocks))
        return blocks


def where_the_rest_are(topic: Topic, listed: Sequence[object], total: int) -> Iterator[Block]:
    """Nothing, if all are listed."""
    if len(listed) < total:
        key = KINDS[topic.kind].where
        under = (", under ", Span(key, "code")) if key else ()
        words = f"Only the first {len(listed):,} of {total:,} are listed here. This command lists them all"
        yield Paragraph((words, *under, ":"))
        yield Command(command_for(topic, total))
