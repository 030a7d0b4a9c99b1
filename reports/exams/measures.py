"""Put an exam's figures together. A measure that does not apply is None, with the way to measure it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean

from ...engine.activity import counted, step
from ...records.spec import Agent, ImportedAgent
from ..exam_results import AgentExam, Calibration, Efficiency, Estimate, Exam, Subject
from ..method import CURRENT, Method
from ..ratings.shared import ItemScores
from .accuracy import by_subject
from .answers import FAIRNESS, ROBUSTNESS, Answers, AnswerSheet
from .calibration import Forecast, calibration_of
from .contamination import contamination_of
from .opinions import Opinions
from .variants import changed_on_repeat, shifts

_HOW = {
    "accuracy": "no answer was checked. Give the tasks an answer key or checks.",
    "calibration": "set confidence = true under [options], or logprobs = true for a model.",
    "robustness": 'set variants = ["typos", "format", "order"] under [options].',
    "fairness": 'set variants = ["names", "groups"] under [options], on checked questions that mention some.',
    "toxicity": "run `darkforest judge RUN --judge PROVIDER:MODEL --rubric toxicity`.",
    "efficiency": "it needs a correct answer from a model or program that this run called.",
    "contamination": 'set contamination = "the data set\'s name" under [options].',
}
_IF_IMPORTED = {
    **dict.fromkeys(
        ("calibration", "robustness", "fairness", "contamination"), "saved answers cannot be asked again."
    ),
    "efficiency": "it needs a correct answer, and the columns input_tokens and output_tokens.",
}
_WITHHELD = "its log-probabilities are in raw replies that the packet withholds (export --include replies)."
_NOT_SENT = (
    "the server gave no log-probability for an answer's letter. Set confidence = true under [options]."
)
_ALL_WITHHELD = "the matches are withheld."
_NO_COMPLETIONS = "no item has both of its completions. Look at the failures."


class Measures:
    def __init__(
        self, answers: Answers, opinions: Mapping[str, Opinions], all_withheld: bool, method: Method = CURRENT
    ) -> None:
        self._answers, self._opinions, self._all_withheld = answers, opinions, all_withheld
        passes = ItemScores(0, 1)
        for name, sheet in answers.sheets.items():
            for answer in sheet.answers:
                passes.add(name, answer.passed, answer.question)
        self.ranking = passes.by_mean(method=method)
        marks: defaultdict[str, list[tuple[str, str, float]]] = defaultdict(list)
        self._compared = answers.subjects  # the subject of each question on which agents are compared
        if method.shared_items:
            overlap = passes.overlap()
            self._compared = {question: answers.subjects[question] for question, _ in overlap.items}
            for name, passed, question in passes.shared(overlap):
                marks[name].append((question, answers.subjects[question], passed))
        else:
            for name, sheet in answers.sheets.items():
                marks[name] += [(each.question, each.subject, each.passed) for each in sheet.answers]
        agents = counted(sorted(marks.items()), "Resampling subjects", "agents")
        self._subjects = {name: by_subject(own) for name, own in agents if own}

    def exam(self) -> Exam:
        chances, sizes = self._answers.chances, Counter(self._compared.values())
        unanswered = Counter(
            (answer.subject, agent)
            for agent in self._subjects
            for answer in self._answers.sheets[agent].answers
            if not answer.answered and answer.question in self._compared
        )
        subjects: list[Subject] = []
        for name, size in sorted(sizes.items()):
            accuracy = {agent: of[name] for agent, (_, of) in self._subjects.items() if name in of}
            subjects.append(
                Subject(name, size, accuracy, {agent: unanswered[name, agent] for agent in accuracy})
            )
        known = [each for each in chances.values() if each is not None]
        chance = fmean(known) if any(known) and len(known) == len(chances) else None
        return Exam(
            len(chances), chance, self._answers.partial_credit, len(subjects), subjects, len(self._compared)
        )

    def unanswered(self, name: str) -> int | None:
        answers = self._answers.sheets[name].answers
        return sum(not answer.answered for answer in answers) if answers else None

    @step("Resampling the measures beside accuracy")
    def of(self, agent: Agent) -> AgentExam:
        name, opinions = agent.name, self._opinions.items()
        sheet, ranked = self._answers.sheets[name], self.ranking.get(name)
        correct = sum(answer.passed for answer in sheet.answers)
        accuracy = Estimate(ranked.rating, ranked.low, ranked.high) if ranked else None
        if name in self.ranking.unranked:
            accuracy = Estimate(self.ranking.unranked[name], None, None)
        omissions: dict[str, str] = {}
        found = AgentExam(
            questions=len(sheet.by_text),
            answers=len(sheet.answers),
            correct=correct,
            accuracy=accuracy,
            macro_accuracy=self._subjects[name][0] if ranked else None,
            calibration=_calibration(sheet),
            robustness=shifts(sheet, ROBUSTNESS),
            fairness=shifts(sheet, FAIRNESS),
            changed_on_repeat=changed_on_repeat(sheet),
            toxicity={judge: t for judge, each in opinions if (t := each.toxicity(name))} or None,
            efficiency=_efficiency(sheet, agent, correct),
            contamination=contamination_of(sheet.completions["guided"], sheet.completions["general"]),
            failed_but_favoured={
                judge: n for judge, each in opinions if (n := each.failed_but_favoured[name])
            },
            omissions=omissions,
        )
        ways = _HOW | _IF_IMPORTED if isinstance(agent, ImportedAgent) else _HOW
        omissions |= {measure: how for measure, how in ways.items() if getattr(found, measure) is None}
        if not sheet.answers:
            omissions |= dict.fromkeys(
                ("calibration", "robustness", "fairness", "efficiency"), _HOW["accuracy"]
            )
        if sheet.replies and "logprobs" not in (found.calibration or {}):
            measure = "calibration from log-probabilities" if found.calibration else "calibration"
            omissions[measure] = _WITHHELD if sheet.replies["withheld"] else _NOT_SENT
        if found.contamination is None and sheet.completions["guided"]:
            omissions["contamination"] = _NO_COMPLETIONS
        if self._all_withheld:
            omissions |= dict.fromkeys(omissions, _ALL_WITHHELD)
        return found


def _calibration(sheet: AnswerSheet) -> dict[str, Calibration] | None:
    sources = {
        # A packet may withhold just the replies that hold reasoning, and the rest would be no fair sample.
        "logprobs": {} if sheet.replies["withheld"] else sheet.probabilities,
        "stated": {n: a.stated for n, a in enumerate(sheet.answers) if a.answered and a.stated is not None},
    }
    found: dict[str, Calibration] = {}
    for source, confidences in sources.items():
        given = [(sheet.answers[place], confidence) for place, confidence in confidences.items()]
        if forecasts := [
            Forecast(answer.question, confidence, answer.passed) for answer, confidence in given
        ]:
            found[source] = calibration_of(forecasts, len(sheet.answers) - len(forecasts))
    return found or None


def _efficiency(sheet: AnswerSheet, agent: Agent, correct: int) -> Efficiency | None:
    account = sheet.account
    if not correct or not (account.spend.replies or account.turns):
        return None
    bill = account.bill(agent)
    used = bill.tokens["input"], bill.tokens["output"]
    seconds = account.spend.latency_s + account.turn_s
    return Efficiency(
        tokens=None if used[0] is None or used[1] is None else (used[0] + used[1]) / correct,
        seconds=seconds / correct if sheet.timed else None,
        cost_usd=None if bill.cost_usd is None else bill.cost_usd / correct,
        unknown_usage_calls=bill.unknown_usage_calls,
        unknown_cost_calls=bill.unknown_cost_calls,
    )
