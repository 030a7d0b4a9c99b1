"""The section and the packet's table on imported episodes."""

from collections.abc import Iterator

from ...games.episodes import points_words
from ...records.saved import SavedRun
from ..document import Block, TableBlock, label_column, word_column
from ..method import Method
from ..section_types import Form, PacketTable, RunSection
from ..sources import Run
from ..validity.episodes import Episodes, before_matches, episodes_of


def _blocks(found: Episodes, run: Run, form: Form) -> Iterator[Block]:
    if found.contradicted:
        yield TableBlock(
            [label_column("Match"), *map(word_column, ("Seats", "Recorded", "By the rules"))],
            [
                [
                    str(each.match),
                    " v ".join(each.seats),
                    points_words(each.recorded),
                    points_words(each.scores),
                ]
                for each in found.contradicted
            ],
        )


def _table(saved: SavedRun, method: Method) -> Episodes | None:
    return episodes_of(saved)


def _has_episodes(saved: SavedRun) -> bool:
    return before_matches(saved) is not None


EPISODES = RunSection(
    "episodes",
    "Results that the rules contradict",
    lambda run: episodes_of(run.saved),
    _blocks,
    key="episodes",
    table=PacketTable("episodes", _table, _has_episodes),
)
