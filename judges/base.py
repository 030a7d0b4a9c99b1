"""What judging, estimating and verifying ask of any judge, so that none of them needs to know its kind.

This is not the class that users derive from. That is `program.Judge`, which a `ProgramJudge` wraps.
"""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from ..replays import Replay
from .cases import Case, Key, cases_of
from .items import Item, items_of
from .judgment import JudgeInfo, Judgment
from .rebuilding import Evidence, Rebuilder
from .store import JudgmentSet


@dataclass(frozen=True)
class Scope:
    """The part of a run that is to be judged."""

    deals: Set[int]
    one_order: bool
    probes: bool
    with_references: bool = False  # also the items of a gauntlet that hold no contestant


@dataclass
class Backlog:
    """What a judge is asked for, and how far its set has come."""

    matches: Callable[[], Iterable[Replay]]
    scope: Scope
    done: set[Key] = field(default_factory=set[Key])
    paid: set[Key] = field(default_factory=set[Key])  # calls that were answered, but gave no judgment yet


class NamedJudge:
    """A judge under the name that its set has in one run. `kinds.py` lists the subclasses that write sets."""

    info: JudgeInfo
    ordered = False  # whether it is shown one subject before the other
    why_unprobed: ClassVar[str | None] = None  # set if this kind of judge is never probed
    # Whether each call in its log has the key of one judgment, so that a lost one shows without rebuilding.
    calls_are_cases: ClassVar[bool] = True

    # Judging

    def check_run(self, run: Path, is_finished: bool) -> None:
        """Raises InputError if it cannot judge this run."""

    def check_cases(self, run: Path, count: int) -> None:
        """Raises InputError if `count` cases are too few, for a reason that is particular to its kind."""

    def notice_if_name_taken(self) -> str | None:
        """What to tell the user, if it gives way to another judge of its name. With None, that is an error."""
        return None

    def adopt(self, begun: JudgeInfo) -> None:
        """Take on what a set of its name began with and no user chooses, so that it can continue that set."""

    def resume(self, stored: JudgmentSet | None) -> None:
        """Take up whatever it needs of its own set. It is called again whenever the set may have grown."""

    def wants(self, item: Item, scope: Scope) -> bool:
        """Whether it is to begin on an item of the scope's deals."""
        return True

    def takes(self, case: Case) -> bool:
        return True

    def cases(self, backlog: Backlog) -> Iterator[Case]:
        """All that is wanted of it, done or not. What was paid for is finished, even outside this scope."""
        scope = backlog.scope
        paid_items = {item for item, _, _ in backlog.paid}
        for item in items_of(backlog.matches(), self.info.mode):
            wanted: list[Case] = []
            if item.deal in scope.deals and self.wants(item, scope):
                wanted += cases_of(item, self.ordered, scope.one_order, scope.probes)
            if item.id in paid_items:
                left = backlog.paid - {case.key for case in wanted}
                wanted += [case for case in cases_of(item, self.ordered, probes=True) if case.key in left]
            yield from filter(self.takes, wanted)

    def warnings(self) -> Iterator[str]:
        """What the user should know of its judgments, once judging has ended."""
        return iter(())

    # Verifying

    @classmethod
    def wrote(cls, info: JudgeInfo) -> bool:
        """Whether a set that is described so is by this kind of judge."""
        raise NotImplementedError

    @classmethod
    def restore(cls, evidence: Evidence) -> Self | None:
        """The judge that wrote a set, or None if what it needs is withheld or is not part of darkforest.

        The set may be a stranger's, so nothing that it names may be imported, run or contacted.
        """
        raise NotImplementedError

    def rebuilder(self, evidence: Evidence) -> Rebuilder | None:
        """How a restored judge makes its judgments again. None if that needs something that is withheld."""
        raise NotImplementedError

    def without_reply_text(self, judgment: Judgment) -> Judgment:
        """Blank those `details` that come from a reply's text. They cannot be compared once that is withheld."""
        return judgment
