"""What a report holds. Outcomes, violations, judges' opinions and unresolved issues stay apart."""

from dataclasses import dataclass, field
from typing import Any

from ..games.kinds import Kind, kind_of_game
from ..records.collections import options_text
from .exam_results import AgentExam, Exam
from .ratings import HeadToHead
from .skill import Skill

REFERENCE = "reference"  # the flag of an agent that a gauntlet's contestants meet
NOT_COMPARED = "not compared"  # the flag of an agent that shares too little with the others to be ranked


@dataclass(frozen=True)
class Opinion:
    """One judge's assessment of one agent: a mean or median score, or a rating if it compares pairs."""

    value: float
    low: float | None
    high: float | None
    # None where the judge has no other agent to rank it against, where it shares too few items with the others,
    # or where novelty's own table gives it no rank.
    rank: int | None
    best_rank: int | None
    worst_rank: int | None


@dataclass(frozen=True)
class Judged:
    """How much one judge saw, and what went wrong with its replies."""

    matches: int  # of the report's `completed`
    truncated_replies: int
    other_models: dict[str, int]  # replies, by each model that is not the one asked for


@dataclass(frozen=True)
class Composite:
    value: float | None  # None if an input is unknown
    inputs: dict[str, float | None]


@dataclass(frozen=True)
class AgentResult:
    name: str
    scheduled: int
    attempts: int  # at matches, the unfinished ones included
    completed: int
    excluded: int
    # Outcome. Means are over the seats that the agent held; ranks are by the game's headline figure.
    rank: int | None
    best_rank: int | None
    worst_rank: int | None
    rating: float | None
    low: float | None
    high: float | None
    mean_score: float | None
    score_low: float | None
    score_high: float | None
    win_share: float | None  # a shared first place is split
    flags: list[str]
    skill: Skill | None
    conduct: dict[str, int]
    # Rule violations
    violations: int
    decisions: int
    defaults: int  # decisions at which the game's default order was played
    failures: dict[str, int]
    # Judges' assessment, by judge
    assessments: dict[str, Opinion]
    # The unresolved issues that concern it, by kind. One that concerns several agents counts for each.
    unresolved: dict[str, int]
    # Spend
    calls: int
    tokens: dict[str, int | None]
    cost_usd: float | None
    unknown_cost_calls: int
    unknown_usage_calls: int
    unanswered_calls: int
    cost_per_completion: float | None
    composite: Composite | None = None  # only if the spec declared one
    withheld: int = 0  # matches that a packet leaves out: neither `completed` nor `excluded`
    # An exam's. These and `mean_score` are over the questions as written, without their variants.
    accuracy: float | None = None  # the share of answers that passed every check
    macro_accuracy: float | None = None  # its mean over subjects
    unanswered: int | None = None  # counted as wrong
    exam: AgentExam | None = None
    # Faults of the set-up
    truncated_replies: int = 0  # cut off by a cap on output
    other_models: dict[str, int] = field(
        default_factory=dict[str, int]
    )  # replies, by the model not asked for
    # The share of its rivals that it outscored, in points from 0 to 100. Given in a gauntlet and with [stopping].
    placing: float | None = None
    placing_low: float | None = None
    placing_high: float | None = None


@dataclass(frozen=True)
class Report:
    game: str
    options: dict[str, Any]
    origin: str | None  # says so, if this is a rerun or a readjudication
    root: str | None  # None for an unfinished run, or several
    scheduled: int
    completed: int
    excluded: dict[str, int]  # matches without an outcome, by reason
    deals: int  # with a completed match; in an exam, questions
    headline: str  # "rating", "score", "placing" or "accuracy"
    agents: list[AgentResult]  # best first
    too_close: list[tuple[str, str]]  # neighbours that the data do not separate
    more_deals: int | None  # to separate the top two if their gap holds; 0 if done, None if unknown
    head_to_head: list[HeadToHead]
    judges: list[str]
    measures: dict[str, str]  # what each judge measures, in plain words
    chosen_judge: str | None  # if only one was asked for
    ordered_by_judge: bool  # by the chosen one, since there is no objective outcome
    composite: str | None  # its formula
    notes: list[str]
    warnings: list[str]
    withheld: int = 0  # matches that were played, and that a packet leaves out
    exam: Exam | None = None
    task_set: str | None = None  # tells apart exams on other questions, where several are reported
    judged: dict[str, Judged] = field(default_factory=dict[str, Judged])  # by judge
    provisional: bool = False  # Timeouts or outages were many, so every rank is left open.
    repeated: int = 0  # matches that another of the pooled runs also holds; no other count includes them
    references: list[str] = field(default_factory=list[str])  # a gauntlet's, which are not ranked
    # Played with [stopping]. Only the figure that gives the ranks then has an interval, which allows for that.
    sequential: bool = False
    unresolved: dict[str, int] = field(
        default_factory=dict[str, int]
    )  # by kind, with each issue counted once

    benchmark: str | None = None  # an exam's name, with what tells it from others where several are reported

    @property
    def kind(self) -> Kind:
        return kind_of_game(self.game)

    @property
    def peer_reviewed(self) -> bool:
        """Whether the outcome is only who took part, as it is in a peer review."""
        return not self.kind.ranked

    @property
    def only_participation(self) -> bool:
        """Whether there is nothing to order agents by: the rules rank nobody, and no judge was asked for."""
        return not self.kind.ranked and self.chosen_judge is None

    @property
    def unit(self) -> str:
        """What the intervals resample."""
        return self.kind.unit

    @property
    def which_exam(self) -> str | None:
        return self.benchmark or self.task_set

    @property
    def rules(self) -> str:
        """The game, with the options that are not its defaults."""
        changed = options_text({name: value for name, value in self.options.items() if name != "seats"})
        if self.which_exam and changed in self.which_exam:
            changed = ""
        changed = ", ".join(filter(None, (changed, self.which_exam)))
        return f"{self.game} ({changed})" if changed else self.game
