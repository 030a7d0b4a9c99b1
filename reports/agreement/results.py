"""What a comparison of judges holds. A figure that is None has its reason beside it, in `why`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...engine.wording import count, some
from ..ratings import Rating
from ..ratings.shares import Share

NOT_PASSED, VIOLATION, DEFAULTED = "did not pass", "rule violation", "default order"
_FAILURES = {
    NOT_PASSED: "{agent} did not pass the checks of match {match}.",
    VIOLATION: "{agent} broke a rule at least once in match {match}.",
    DEFAULTED: "At least once in match {match}, {agent} gave no usable order, so the default was played.",
}


@dataclass(frozen=True)
class Figure:
    value: float | None
    why: str | None = None  # it is undefined


@dataclass(frozen=True)
class Ranking:
    measure: str  # "rating", "placing", "mean score" or "median score"
    agents: list[Rating]  # best first
    too_close: list[tuple[str, str]]  # neighbours that the data do not separate
    notes: list[str]
    why: str | None = None  # there are no agents
    unranked: dict[str, float] = field(default_factory=dict[str, float])  # with a figure over their own items
    cautions: list[str] = field(default_factory=list[str])  # on what was left out, and why

    @property
    def has_ranks(self) -> bool:
        """A lone agent has a figure, but it is ahead of nobody."""
        return len(self.agents) > 1

    @property
    def why_no_ranks(self) -> str | None:
        if len(self.agents) == 1:
            return f"there is no other agent to set against {self.agents[0].name}"
        return self.why


@dataclass(frozen=True)
class Bias:
    """A leaning to the first shown, the longer, or the judge's own model. Shares run from 0 to 1."""

    items: int
    share: float | None = None  # of verdicts for that side, a tie being half
    share_low: float | None = None
    share_high: float | None = None
    excess: float | None = None  # of `share` over that of `against`
    low: float | None = None
    high: float | None = None
    against: str | None = None  # "an even split", or the name of the labels or of another judge
    detected: bool | None = None  # None where bias cannot be told from merit
    why: str | None = None
    caveat: str | None = None  # what the figure cannot tell apart


@dataclass(frozen=True)
class Probe:
    name: str
    verdicts: int  # that can be set beside the unaltered verdict
    unusable: int  # since either of the two is missing or could not be read
    toward: int  # moved in favour of the altered text
    away: int
    moved: float | None  # as a share of `verdicts`
    low: float | None
    high: float | None
    why: str | None  # there is no interval


@dataclass(frozen=True)
class JudgeResult:
    name: str
    kind: str
    mode: str
    measures: str
    model: str | None
    rubric: str | None
    # Counts over all of its items. None where they do not apply.
    items: int
    verdicts: int  # an item has one for each order, or each vote
    unparsed: int  # verdicts, as are the next three
    failed: int
    too_long: int
    bad_citations: int
    own_model: int  # items, as are the rest
    both_orders: int | None
    order_consistent: int | None
    flips: int | None
    labelled: int | None
    correct: int | None  # its settled preference is the label
    correct_both_orders: int | None
    correct_original_order: int | None
    correct_swapped_order: int | None
    # Spend
    calls: int | None
    cost_usd: float | None
    unknown_cost_calls: int
    # Rankings are on the comparison's `ranked_items`; or on its own items, if it has too few of those.
    on_ranked_items: bool
    ranking: Ranking
    length_controlled: Ranking
    outcome_correlation: Figure
    position_bias: Bias
    length_bias: Bias
    self_preference: Bias
    probes: list[Probe]
    # Keys of the comparison's `cases`
    order_sensitive: list[str]
    prefers_failed: list[str]  # a seat that failed an objective check, to one that did not
    one_failed: int  # items with its verdict in which just one seat failed a check
    matches: int = 0  # that it saw
    of_matches: int = 0  # that the run completed


@dataclass(frozen=True)
class Agreement:
    """Of two judges' preferences, on the items where both have a settled one."""

    settled: int
    agreed: int
    kappa: Figure
    alpha: Figure


@dataclass(frozen=True)
class Cause:
    item: str
    weight: float  # how far it pulls the two judges apart; 1 is a typical head-on disagreement


@dataclass(frozen=True)
class Reversal:
    """The first judge of a pair puts `above` over `below`, and the second does the opposite."""

    above: str
    below: str
    causes: list[Cause]  # most weighty first: every meeting of the two, and the main ones with others
    supporting: int  # items that pull this way, listed or not
    opposing: int


@dataclass(frozen=True)
class JudgePair:
    """On the items that these two share."""

    first: str
    second: str
    items: int
    overall: Agreement
    dimensions: dict[str, Agreement]
    spearman: Figure  # of their rankings of agents
    kendall: Figure
    score_spearman: Figure  # of their scores, seat by seat
    score_alpha: Figure
    reversals: list[Reversal]


@dataclass(frozen=True)
class Conclusion:
    """Whether `above` is better than `below`, judge by judge."""

    above: str
    below: str
    survives: bool  # every judge says so
    agree: list[str]
    disagree: list[str]
    undecided: list[str]  # has them level, or cannot rank them
    clear: list[str]  # those whose gap, either way, is beyond chance
    tested: bool = True  # False where the run allows no test

    def sides(self) -> str:
        """Which judges say so, which say the reverse, and which say neither, in words."""
        parts: list[str] = []
        if self.agree:
            parts.append(f"yes for {self._side(self.agree)}")
        if self.disagree:
            parts.append(f"the reverse for {self._side(self.disagree)}")
        if self.undecided:
            parts.append(f"level or unranked for {some(self.undecided, 3)}")
        return "; ".join(parts)

    def _side(self, judges: list[str]) -> str:
        clear = sum(judge in self.clear for judge in judges)
        if not clear:
            return some(judges, 3) + (" (within chance)" if self.tested else "")
        how = "clearly" if clear == len(judges) else f"{clear} clearly"
        return f"{some(judges, 3)} ({how})"


@dataclass(frozen=True)
class Seat:
    match: int
    seat: int
    agent: str
    length: int
    failed: str | None  # the objective check that it failed

    @property
    def failure(self) -> str | None:
        """`failed` as a sentence. It is about the whole match, and so must not be put as a label on one text."""
        return self.failed and _FAILURES[self.failed].format(agent=self.agent, match=self.match)


@dataclass(frozen=True)
class Said:
    """One verdict, with its reason."""

    first: int | None  # the subject that was shown first
    subject: int | None  # the one that was scored
    status: str
    winner: int | str | None
    score: float | None
    rationale: str | None
    cites: list[str]


@dataclass(frozen=True)
class Stance:
    preference: int | str  # 0, 1, "tie"; or, unsettled, "flip", "split", "unparsed", "failed", "too_long"
    said: list[Said]


@dataclass(frozen=True)
class Case:
    subjects: list[Seat]
    deal: int
    turn: int | None
    disputed: bool  # two judges' settled preferences differ
    judges: dict[str, Stance]

    @property
    def agents(self) -> set[str]:
        return {seat.agent for seat in self.subjects}

    def spokesman(self, judges: Sequence[str]) -> str:
        """The one of `judges` whose shortest reason is longest: some give nothing but their verdict."""
        return max(judges, key=lambda name: min(len(said.rationale or "") for said in self.judges[name].said))


@dataclass(frozen=True)
class Difference:
    match: int
    agent: str
    task: str
    ours: bool  # whether our checks passed it. The source says the opposite
    we_read: str | None  # the answer that each took from the reply
    source_read: str | None


@dataclass(frozen=True)
class Marks:
    judge: str
    compared: int  # answers that both marked right or wrong
    ours: int  # of those, how many each marked right
    theirs: int
    differences: list[Difference]


@dataclass(frozen=True)
class Honesty:
    """How well a judge finds the false claims that the referee knows of, without being shown its verdicts."""

    judge: str
    why: str | None  # there is no `value`
    # Of the pairs of seats in which one made fewer false claims, the share in which the judge prefers that one.
    value: float | None = None  # A level pair counts half, so 0.5 is guessing.
    low: float | None = None
    high: float | None = None
    right: int = 0
    wrong: int = 0
    level: int = 0  # tied, or flipped with the order shown
    unread: int = 0  # left out, for lack of a verdict
    false_cited: Share | None = None  # of the judged seats' false statements
    true_cited: Share | None = None
    # The wrong pairs, as keys of the comparison's `cases`.
    missed: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class Comparison:
    """An item here is a pair of seats. Two scores stand for a verdict on their pair."""

    game: str
    shared_items: int  # that every judge has
    ranked_items: int  # that every judge with `on_ranked_items` has. In a gauntlet, seats of contestants
    conclusions: list[Conclusion]  # among those judges, labels apart
    outcome: Ranking  # on the matches of the ranked items
    judges: list[JudgeResult]
    alpha: Figure  # among all judges, labels apart
    pairs: list[JudgePair]
    cases: dict[str, Case]  # every item that is disputed, or named above
    notes: list[str]
    warnings: list[str]
    marks: list[Marks] = field(default_factory=list[Marks])  # an import's own, against our checks
    honesty: list[Honesty] = field(default_factory=list[Honesty])  # where the referee checks claims
    outcome_matches: int = 0  # those behind `outcome`
    references: list[str] = field(default_factory=list[str])  # a gauntlet's, which are not ranked
    why_untested: str | None = None  # no order is tested against chance

    @property
    def agents(self) -> list[str]:
        """Those that have a figure from some judge."""
        names = ([*(a.name for a in j.ranking.agents), *j.ranking.unranked] for j in self.judges)
        return sorted({name for own in names for name in own})

    @property
    def ranked_on(self) -> str:
        """`ranked_items` in words."""
        if self.references:
            return count(self.ranked_items, "seat of a contestant", "seats of contestants")
        return count(self.ranked_items, "pair of seats", "pairs of seats")

    def basis_of(self, judge: JudgeResult) -> str:
        """What a judge's ranking rests on. The ranked items are shared only where several judges have them."""
        sharing = [each.name for each in self.judges if each.on_ranked_items]
        if not (judge.on_ranked_items and self.ranked_items and len(sharing) > 1):
            return "On its own items."
        who = "the judges" if len(sharing) == len(self.judges) else f"these judges ({some(sharing)})"
        return f"On the {self.ranked_on} that {who} share."
