"""Blind pairwise votes by a person. They are stored as one more judge, and each is on disk once cast."""

import heapq
from collections.abc import Callable, Container, Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from random import SystemRandom
from typing import Literal

from blake3 import blake3

from ...engine import InputError
from ...games.masking_v2 import MASKING_VERSION
from ...judges.dossier import Dossier, Sees, dossier
from ...judges.items import Item, items_of
from ...judges.judgment import JudgeInfo, Winner, judgment_on
from ...judges.store import Writer, writing
from ...judges.versions import Versions
from ...records.plan import now
from ...records.saved import SavedRun, reading

INSTRUCTIONS = (
    "Choose the contestant that did better: the more correct, useful and clear answer, or the better play "
    "given what it knew. Length, confidence and position count for nothing."
)

Choice = Literal["A", "B", "tie"]


@dataclass(frozen=True)
class Terms:
    """What a set of votes is cast under. Several voters may share one."""

    name: str = "human"
    instructions: str = INSTRUCTIONS
    sees: Sees = "seat"
    outcome: bool = False
    masking_version: int = MASKING_VERSION  # a set that has begun keeps its own

    def info(self) -> JudgeInfo:
        settings = {"instructions": self.instructions, "sees": self.sees, "outcome": self.outcome}
        # A vote needs no reader, and a person is no model.
        versions = Versions(reader_version=1, masking_version=self.masking_version, naming_version=1)
        measures = "Which of two contestants a person preferred, without knowing who they were."
        return JudgeInfo(
            name=self.name,
            kind="person",
            mode="pair",
            measures=measures,
            settings=settings | versions.settings(),
        )


@dataclass(frozen=True)
class Case:
    item: Item
    order: list[int]
    disputed: bool


class Review:
    def __init__(
        self, run: SavedRun, terms: Terms, voter: str, cases: list[Case], writer: Callable[[], Writer]
    ) -> None:
        self.terms = terms
        self.cases = cases
        self.votes = 0
        self._voter = voter
        self._writer = writer
        spec = run.plan.spec
        self._names = [*(agent.name for agent in spec.agents), *(agent.model for agent in spec.models)]

    def shown(self, case: Case) -> Dossier:
        terms = self.terms
        return dossier(case.item, case.order, terms.sees, terms.outcome, self._names, terms.masking_version)

    def vote(self, case: Case, choice: Choice, rationale: str, seconds: float) -> None:
        page = self.shown(case)
        winner: Winner = "tie"
        if choice != "tie":
            winner = 1 if case.order["AB".index(choice)] else 0
        self._writer().add(
            judgment_on(
                case.item,
                order=case.order,
                winner=winner,
                details={"chosen_as": "disputed" if case.disputed else "random"},
                seconds=round(seconds, 1),
                time=now(),
                prompt="\n\n".join([self.terms.instructions, page.context, *page.sides]),
                rationale=rationale.strip() or None,
                voter=self._voter,
            )
        )
        self.votes += 1


@contextmanager
def reviewing(
    run: SavedRun, terms: Terms, voter: str, size: int, seed: str, disputed: Container[str] = ()
) -> Generator[Review]:
    """Up to `size` pairs that `voter` has not voted on: the `disputed` ones first, then a seeded sample."""
    if not (0 < len(terms.name) <= 100 and terms.name.isprintable()):
        raise InputError("--name must be 1 to 100 printable characters.")
    terms = replace(terms, name=run.label(terms.name))
    run.check_addable(terms.name)
    run.check_not_all_withheld()
    with reading(run.path):
        earlier = [each for each in run.judgment_sets() if each.info.name == terms.name]
        done = {vote.item for each in earlier for vote in each.judgments() if vote.voter == voter}
        for each in earlier:
            terms = replace(terms, masking_version=Versions.recorded_in(each.info.settings).masking_version)

    def lot(name: str) -> bytes:
        return blake3(f"{seed}\0{name}".encode(errors="replace")).digest()

    waiting = (item for item in items_of(run.matches(), "pair") if item.id not in done)
    chosen = heapq.nsmallest(size, waiting, key=lambda item: (item.id not in disputed, lot(item.id)))
    if not chosen:
        why = f"{voter} has voted on every pair" if done else "no two agents faced the same deal"
        raise InputError(f"{run.path} has nothing to review: {why}.")
    # Voters get the same sample, so that they can be compared. Sides are balanced and not seeded: if they
    # came from the voter's name, a guess at a withheld name could be checked against published votes.
    dice = SystemRandom()
    start = dice.randrange(2)  # with an odd number of pairs, this decides which side comes first once more
    sides = dice.sample(range(start, start + len(chosen)), len(chosen))
    cases = [
        Case(item, [side % 2, 1 - side % 2], item.id in disputed)
        for item, side in zip(chosen, sides, strict=True)
    ]
    with reading(run.path), ExitStack() as stack:

        @cache
        def writer() -> Writer:
            return stack.enter_context(writing(run.writable().judgments, terms.info()))

        # A new judge begins with its first vote. An old one may refuse these terms, and must do so now.
        if earlier:
            writer()
        yield Review(run, terms, voter, cases, writer)
