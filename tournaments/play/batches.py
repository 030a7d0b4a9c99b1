"""Play matches between bots, a batch at a time. A worker only computes; its parent does all the writing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ...agents.bots import find_bot
from ...agents.bots.bot import Bot, bot_answer
from ...engine import Answer, Chance, Tool, View
from ...engine.packing import pack
from ...engine.positions import Positions
from ...engine.tools import Tools
from ...exams.tools import Timed, run_tool
from ...games import find_game
from ...games.registry import is_built_in
from ...records.schedule import Schedule
from ...replays.indexing import Index, IndexedWriter, Playthrough, playthrough

if TYPE_CHECKING:
    # Workers import this module, and must not load pydantic.
    from ...records.logs import ToolRecord


class Batch(NamedTuple):
    matches: range
    data: bytes  # the replay file that holds them
    uses: list["ToolRecord"]  # the call log's record of each use of a tool
    file_index: Index


@dataclass(frozen=True, slots=True)
class BotTournament:
    schedule: Schedule
    seed: bytes
    bots: Mapping[str, str]  # each agent's bot
    tools: Tools = run_tool

    def play(self, matches: range) -> Batch:
        uses: list[ToolRecord] = []
        game = find_game(self.schedule.game)
        classes = {name: find_bot(game, bot) for name, bot in self.bots.items()}
        writer = IndexedWriter()
        bots: list[Bot] = []  # like `number`, those of the match in play

        def answer(view: View) -> Answer:
            return bot_answer(bots[view.seat], view)

        def use(tool: Tool) -> Any:
            return Timed(number, uses, self.tools)(tool)

        schedule, seed = self.schedule, self.seed
        terms = pack([schedule.options, schedule.retries, len(schedule.seats(matches[0]))])
        positions = _positions(schedule.game, terms)
        for number in matches:
            header = schedule.header(number, seed)
            bots.clear()
            for seat, name in enumerate(header.seats):
                bots.append(classes[name](Chance(schedule.agent_seed(seed, number, seat))))
            writer.add(header, positions.play(header, answer, use))
        data, index = writer.finish()
        return Batch(matches, data, uses, index)


@lru_cache(maxsize=1)
def _positions(game_id: str, terms: bytes) -> Positions[Playthrough]:
    """A process keeps them from batch to batch, while the `terms` that they hold for stay the same."""
    game = find_game(game_id)
    return Positions(game, playthrough, is_deterministic=is_built_in(game.name))


def batches(gaps: Iterable[range], total: int) -> Iterator[range]:
    """Small enough to share out evenly and to lose little to a kill, large enough to be worth a file."""
    size = min(max(total // 100, 20), 500)
    for gap in gaps:
        for start in range(0, len(gap), size):
            yield gap[start : start + size]
