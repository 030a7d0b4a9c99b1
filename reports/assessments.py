"""Judges' opinions of each agent, for a report. They stand beside the outcomes and never alter them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..judges.judgment import JudgeInfo
from ..records.saved import SavedRun, reading
from .agreement.comparing import check_names
from .agreement.entries import Entry, Vote
from .agreement.facts import Facts
from .agreement.rankings import Standing, by_judge, left_open
from .agreement.results import Ranking
from .agreement.verdicts import Verdicts
from .exams.opinions import Opinions
from .figures import too_close_note
from .method import CURRENT, Method
from .results import Judged, Opinion
from .validity.references import common_references
from .validity.repeats import Repeats
from .validity.setup_faults import Replies, add_judges_replies, judge_warnings

ISSUES = ("unparsed_verdicts", "failed_verdicts", "too_long_verdicts", "order_flips")


def faults(verdicts: Verdicts) -> Iterator[tuple[str, Entry, Sequence[Vote]]]:
    """Each of the `ISSUES` in a set. Their counts and their cases both come from here."""
    for entry in verdicts.entries:
        for place, marking in enumerate(entry.markings):
            if marking.status != "ok":
                yield f"{marking.status}_verdicts", entry, [entry.votes[place]]
        if entry.is_pair and verdicts.preference([entry]) == "flip":
            yield "order_flips", entry, entry.votes


@dataclass
class _Judge:
    info: JudgeInfo
    standing: Standing
    replies: Replies = field(default_factory=Replies)
    matches: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set[int]))  # by run
    items: set[object] = field(default_factory=set[object])  # only where runs are pooled
    issues: Counter[str] = field(default_factory=Counter[str])
    issues_of: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter[str]))
    warnings: list[str] = field(default_factory=list[str])
    on_answers: Opinions = field(default_factory=Opinions)

    def drop_repeats(self, verdicts: Verdicts, run: int, repeats: Repeats) -> None:
        """Leaves out what this judge has already said of the same play in an earlier run."""
        for match in verdicts.entries.matches():
            first_run, first_match = repeats.first(run, match)
            self.matches[first_run].add(first_match)

        def is_new(entry: Entry) -> bool:
            item = frozenset((repeats.first(run, side.match), side.seat) for side in entry.sides), entry.turn
            # A copy in a broken deal must not take the place of the copy that counts.
            outranked = entry.match in verdicts.in_broken_deals and repeats.is_repeat(run, entry.match)
            if outranked or item in self.items:
                return False
            if entry.read:
                self.items.add(item)
            return True

        if repeats.pooled:
            verdicts.entries = verdicts.entries.where(is_new)

    def add(self, verdicts: Verdicts, facts: Facts) -> None:
        add_judges_replies(self.replies, verdicts.source)
        self.on_answers.add(verdicts, facts)
        self.standing.add(verdicts)
        self.warnings += verdicts.own_model_warning()
        for kind, entry, _ in faults(verdicts):
            self.issues[kind] += 1
            for agent in entry.agents:
                self.issues_of[agent][kind] += 1


class Assessments:
    """Reads one set at a time. Runs are pooled by judge, if it is configured alike in each."""

    def __init__(
        self,
        runs: Sequence[SavedRun],
        repeats: Repeats,
        chosen: str | None = None,
        method: Method = CURRENT,
        watch: Callable[[int, Verdicts, Facts], None] | None = None,
    ) -> None:
        """`watch` is given each set as it is counted, after its run's place in the list."""
        self._judges: dict[str, _Judge] = {}
        self._is_tested, self._method = True, method
        references = common_references(runs) if method.judges_skip_references else []
        for number, run in enumerate(runs):
            sets = sorted(run.judgment_sets(), key=lambda each: each.info.name)
            if chosen is not None:
                check_names([chosen], [each.info.name for each in sets], run.path)
                weighed = run.plan.spec.composite or {}
                sets = [s for s in sets if s.info.name == chosen or f"judge:{s.info.name}" in weighed]
            if sets:
                facts = Facts(run, method, repeats.pooled)
                for each in sets:
                    name = each.info.name
                    if name in self._judges and self._judges[name].info != each.info:
                        name = f"{name} ({run.path})"
                    with reading(run.path):
                        judge = self._judges.setdefault(name, _Judge(each.info, Standing(method, references)))
                        verdicts = Verdicts(each, facts)
                        judge.drop_repeats(verdicts, number, repeats)
                        judge.add(verdicts, facts)
                        if watch:
                            watch(number, verdicts, facts)
        self.shown = list(self._judges) if chosen is None else [chosen]

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {name: j.standing.ranking(j.info.mode) for name, j in self._judges.items()}

    def leave_ranks_open(self, is_tested: bool = True) -> None:
        self._is_tested &= is_tested
        self.rankings = {name: left_open(ranking) for name, ranking in self.rankings.items()}

    def of(self, agent: str) -> dict[str, Opinion]:
        """By the judges that are shown, and any other that the composite weighs."""
        found: dict[str, Opinion] = {}
        for judge, ranking in self.rankings.items():
            if agent in ranking.unranked:
                found[judge] = Opinion(ranking.unranked[agent], None, None, None, None, None)
            elif r := next((each for each in ranking.agents if each.name == agent), None):
                ranks = (r.rank, r.best_rank, r.worst_rank) if self.ranks(judge) else (None, None, None)
                found[judge] = Opinion(r.rating, r.low, r.high, *ranks)
        return found

    def ranks(self, judge: str) -> bool:
        ranking = self.rankings[judge]
        return ranking.has_ranks if self._method.ranks_need_rivals else bool(ranking.agents)

    def judged(self) -> dict[str, Judged]:
        found: dict[str, Judged] = {}
        for name in self.shown:
            judge = self._judges[name]
            others = judge.replies.from_others({judge.info.model} if judge.info.model else set())
            found[name] = Judged(sum(map(len, judge.matches.values())), judge.replies.truncated, others)
        return found

    def issues(self) -> Counter[str]:
        return sum((self._judges[name].issues for name in self.shown), Counter[str]())

    def issues_of(self, agent: str) -> Counter[str]:
        """A verdict on a pair counts for both of its agents."""
        return sum((self._judges[name].issues_of[agent] for name in self.shown), Counter[str]())

    def on_answers(self) -> dict[str, Opinions]:
        return {name: self._judges[name].on_answers for name in self.shown}

    def measures(self) -> dict[str, str]:
        return {name: self._judges[name].info.measures for name in self.shown}

    def warnings(self) -> list[str]:
        found: list[str] = []
        for name in self.shown:
            judge = self._judges[name]
            found += [*judge.warnings, *judge_warnings(judge.replies, judge.info)]
        cautions = {name: self.rankings[name].cautions for name in self.shown}
        return list(dict.fromkeys([*found, *by_judge(cautions)]))

    def notes(self, judge: str) -> list[str]:
        ranking = self.rankings[judge]
        notes = [too_close_note(ranking.too_close, self._is_tested)] if ranking.too_close else []
        notes += [] if ranking.has_ranks else [f"No ranking, since {ranking.why_no_ranks}."]
        return [f"{judge}: {note}" for note in notes + ranking.notes]
