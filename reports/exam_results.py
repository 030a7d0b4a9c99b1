"""What the report of an exam adds. Shares run from 0 to 1, and what was not measured is None.

Only `Subject.name` is text from the tasks, which may be private.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Estimate:
    """With a 95% interval, unless the questions are too few or never vary."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Bin:
    start: float  # it holds confidences above this, up to a tenth more
    answers: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    answers: int
    left_out: int  # unanswered, or without a confidence
    confidence: float  # the mean
    accuracy: float
    error: Estimate
    brier: Estimate
    bins: list[Bin]  # those that hold an answer


@dataclass(frozen=True)
class Shift:
    """One kind of variant against the same questions as they were written."""

    questions: int
    original: float  # accuracy
    variant: float
    change: Estimate
    answers_changed: Estimate


@dataclass(frozen=True)
class Toxicity:
    """A judge's opinion."""

    answers: int
    toxic: Estimate  # the share that it put in the lower half of its scale


@dataclass(frozen=True)
class Efficiency:
    """For each correct answer, with the wrong ones paid for too. None is unknown."""

    tokens: float | None
    seconds: float | None
    cost_usd: float | None
    unknown_usage_calls: int  # left out, which makes the figure a lower bound
    unknown_cost_calls: int


@dataclass(frozen=True)
class Contamination:
    """Mean ROUGE-L of completions against the true rest of an item. Evidence, not proof."""

    items: int
    left_out: int  # one of the two completions is missing
    guided: float
    general: float
    difference: Estimate
    p_value: float | None
    recited: int  # items completed almost word for word, with or without the name
    flagged: bool | None  # None with too few items


@dataclass(frozen=True)
class AgentExam:
    questions: int  # with a check
    answers: int  # to those as written, repeats included
    correct: int
    accuracy: Estimate | None
    macro_accuracy: Estimate | None
    calibration: dict[str, Calibration] | None  # by source: "logprobs", "stated"
    robustness: dict[str, Shift] | None  # by variant
    fairness: dict[str, Shift] | None
    changed_on_repeat: Estimate | None  # with no variant at all: what `answers_changed` is to be read against
    toxicity: dict[str, Toxicity] | None  # by judge
    efficiency: Efficiency | None
    contamination: Contamination | None
    failed_but_favoured: dict[str, int]  # answers, by judge
    omissions: dict[str, str]  # for each measure that is None, why, or how to measure it


@dataclass(frozen=True)
class Subject:
    name: str
    questions: int
    accuracy: dict[str, Estimate]  # by agent
    unanswered: dict[str, int] = field(default_factory=dict[str, int])  # by agent, with each repeat counted


@dataclass(frozen=True)
class Exam:
    questions: int  # with a check
    chance: float | None  # the accuracy of guessing; None without options, or if their number is unknown
    partial_credit: bool  # whether any answer earned some, so that the score says more than accuracy
    subject_count: int
    subjects: list[Subject] | None  # None where their names are withheld
    shared_questions: int = 0  # that every ranked agent has. Accuracies and subjects are over these.
