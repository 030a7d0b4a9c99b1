"""A match played again from its record, so that each try at a decision has its number, its view and its calls."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...engine import Event, Mismatch, View, reexecute
from ...engine.events import read_event
from ...records.reexecution import game_of, mismatch_words
from ...replays import Damage, Replay
from .columns import Row
from .source import LoggedMatch
from .spending import Spent

# A decision's number and its seat. An attempt that took another course may have given the number to another seat.
DecisionKey = tuple[int, int]


@dataclass
class Try:
    number: int  # from 1, within its decision
    view: View
    event: int  # the order, or the failure to give one
    failures: list[str] = field(default_factory=list[str])  # why it was rejected, by the engine or the game


@dataclass
class Played:
    number: int
    seat: int
    tries: list[Try] = field(default_factory=list[Try])
    default: int | None = None  # the event in which the default order stood in
    verdicts: list[bool] = field(default_factory=list[bool])  # on the claims that it made


@contextmanager
def reexecuting(replay: Replay) -> Generator[None]:
    try:
        yield
    except Mismatch as mismatch:
        raise Damage("corrupt", mismatch_words(mismatch), replay) from None


class Playback:
    """Raises Damage if the game is not installed, or if its rules do not give the recorded events."""

    def __init__(self, replay: Replay) -> None:
        self.game = game_of(replay.header)
        with reexecuting(replay):
            asked = iter([decision for decision, _ in reexecute(self.game, replay.header, replay.frames)])
        self.events: list[Event] = [read_event(frame) for frame in replay.frames]
        self.decisions: dict[int, Played] = {}
        latest: dict[int, Played] = {}
        for index, (kind, to, data) in enumerate(self.events):
            if kind in ("order", "failure"):
                number, tries, view = next(asked)
                latest[view.seat] = self.decisions.setdefault(number, Played(number, view.seat))
                latest[view.seat].tries.append(Try(tries, view, index))
            elif kind in ("rejected", "default") and not isinstance(to, str) and to[0] in latest:
                if kind == "default":
                    latest[to[0]].default = index
                else:
                    latest[to[0]].tries[-1].failures.append(data["kind"])
        self._checks_claims = replay.outcome().claims is not None
        for claim in replay.claims() if self._checks_claims else ():
            if made_in := self.behind(claim.seat, claim.event):
                made_in.verdicts.append(claim.true)

    def claim_columns(self, verdicts: list[bool]) -> Row:
        return {"claims": len(verdicts), "false_claims": verdicts.count(False)} if self._checks_claims else {}

    def behind(self, seat: int, event: int) -> Played | None:
        """The seat's last decision before an event."""
        earlier = (each for each in reversed(self.decisions.values()) if each.tries[0].event <= event)
        return next((each for each in earlier if each.seat == seat), None)


def lines_by_decision(match: LoggedMatch) -> defaultdict[DecisionKey, list[Spent]]:
    found: defaultdict[DecisionKey, list[Spent]] = defaultdict(list)
    answers = 0
    for seat, line in match.spent():
        if "key" in line:
            found[line["key"]["decision"], seat].append(line)
        else:
            answers += 1  # An imported exam has one line for each turn, in their order.
            found[answers, seat].append(line)
    return found


def lines_of_try(lines: list[Spent], number: int) -> list[Spent]:
    return [line for line in lines if (line["key"]["try"] if "key" in line else 1) == number]
