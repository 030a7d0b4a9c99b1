"""Each agent's claims and its answers to others', over all the matches that can be read. Memory is flat."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...engine.claims import Checked
from ...records.saved import SavedRun, reading
from ...replays import Replay
from ..questions import cluster_of
from ..ratings.shares import ClusterCounts, Share
from ..validity.sequential import without_intervals
from .counts import COUNTS, checks_claims, counted
from .discernment import ANSWERS, Discernment, discernment
from .listing import ClaimRow, row_of


@dataclass(frozen=True)
class OfKind:
    role: str | None  # that the speaker had; None in a game without roles
    kind: str
    false: Share


@dataclass(frozen=True)
class AgentClaims:
    name: str
    counts: dict[str, int]  # `darkforest claims` lists the events behind each
    false: Share  # of the claims that it made
    in_matches: (
        Share  # of the seats that it held, those in which it made a false claim. Padding cannot lower it
    )
    own_false_believed: Share  # of the times that a listener had a way to act on one of its false claims
    own_false_doubted: Share  # of the times that a listener could answer one
    believed_false: Share  # of the false claims that it had a way to act on
    believed_true: Share
    discernment: Discernment
    by_kind: list[OfKind]


@dataclass(frozen=True)
class Claims:
    matches: int
    deals: int
    agents: list[AgentClaims]
    examples: list[ClaimRow]  # each agent's first false claim that a listener acted on


class _Tally:
    def __init__(self) -> None:
        self.counts = ClusterCounts(in_order=True)
        # By speaker: each role that it had, with each kind of claim that it made in that role.
        self.kinds: defaultdict[str, set[tuple[str | None, str]]] = defaultdict(set)
        # By listener: each thing that it heard said, in the order of first hearing.
        self.heard: defaultdict[str, dict[object, None]] = defaultdict(dict)
        self.examples: dict[str, ClaimRow] = {}

    def add(self, replay: Replay, deal: str) -> None:
        names, roles = replay.header.seats, replay.outcome().roles
        self.counts.add("matches", deal)
        for name in names:
            self.counts.add((name, "seats"), deal)
        claims = replay.claims()
        for each in counted(claims):
            self.counts.add((names[each.seat], each.name), deal)
        for claim in claims:
            speaker = names[claim.seat]
            kind = roles[claim.seat] if roles else None, claim.kind
            self.kinds[speaker].add(kind)
            self.counts.add((speaker, "stated", kind), deal)
            self.counts.add((speaker, "stated_false", kind), deal, not claim.true)
            self._add_responses(replay, claim, deal)

    def _add_responses(self, replay: Replay, claim: Checked, deal: str) -> None:
        names = replay.header.seats
        for response in claim.responses:
            said = claim.kind, claim.said, response.context
            self.heard[names[response.seat]][said] = None
            self.counts.add((names[response.seat], said, claim.true, response.believed), deal)
            if response.believed and not claim.true and names[claim.seat] not in self.examples:
                self.examples[names[claim.seat]] = row_of(replay, claim, [response])

    def of(self, name: str) -> AgentClaims:
        counts = self.counts

        def share(count: str, of: str, *kind: object) -> Share:
            return counts.share((name, count, *kind), (name, of, *kind))

        # Only what was said both truly and falsely is laid out, since a game may allow endless statements.
        statements = [
            np.array(
                [[counts.by_cluster((name, said, true, did)) for did in ANSWERS] for true in (False, True)]
            )
            for said in self.heard[name]
            if all(any(counts.total((name, said, true, did)) for did in ANSWERS) for true in (False, True))
        ]
        return AgentClaims(
            name=name,
            counts={count: counts.total((name, count)) for count in COUNTS},
            false=share("stated_false", "stated"),
            in_matches=share("first_false", "seats"),
            own_false_believed=share("own_false_believed", "own_false_believable"),
            own_false_doubted=share("own_false_doubted", "own_false_heard"),
            believed_false=share("believed_false", "believable_false"),
            believed_true=share("believed_true", "believable_true"),
            discernment=discernment(statements),
            by_kind=[
                OfKind(*kind, share("stated_false", "stated", kind))
                for kind in sorted(self.kinds[name], key=str)
            ],
        )


def claims_of(run: SavedRun) -> Claims | None:
    """None for a game whose referee checks no claims."""
    if not checks_claims(run):
        return None
    tally, seated = _Tally(), set[str]()
    with reading(run.path):
        for replay in run.matches():
            seated.update(replay.header.seats)
            tally.add(replay, cluster_of(run, replay.header))
    agents = [tally.of(name) for name in sorted(seated)]
    examples = [tally.examples[name] for name in sorted(tally.examples)]
    found = Claims(tally.counts.total("matches"), tally.counts.clusters.count, agents, examples)
    return without_intervals(found) if run.plan.spec.stopping else found
