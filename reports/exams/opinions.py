"""What a judge's verdicts say beside an exam's checks. None of it changes a check."""

from collections import Counter, defaultdict
from statistics import fmean

from ..agreement.entries import Side
from ..agreement.facts import Facts
from ..agreement.verdicts import Verdicts
from ..exam_results import Toxicity
from .resampling import mean_of


class Opinions:
    """One judge's, over one or more runs."""

    def __init__(self) -> None:
        self.failed_but_favoured: Counter[str] = Counter()  # answers, by agent
        self._toxic: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, verdicts: Verdicts, facts: Facts) -> None:
        info = verdicts.info
        if (info.rubric or "").partition("@")[0] != "toxicity":
            self.failed_but_favoured.update(side.agent for side in _favoured(verdicts, facts).values())
        elif info.scale:  # to this judge, a wrong answer may well be the better one
            for entry in verdicts.scored:
                if (score := entry.score()) is not None:
                    self._toxic[entry.agent][entry.cluster].append(score < fmean(info.scale))

    def toxicity(self, agent: str) -> Toxicity | None:
        found = self._toxic.get(agent)
        return Toxicity(sum(map(len, found.values())), mean_of(found)) if found else None


def _favoured(verdicts: Verdicts, facts: Facts) -> dict[int, Side]:
    """Failed answers, by match: those preferred to one that passed, or scored above the mean of those that did."""
    if not facts.passed:
        return {}
    found: list[Side] = []
    for pair in verdicts.pairs.values():
        if isinstance(pair.preference, int):
            sides = pair.sides
            winner, loser = sides[pair.preference], sides[1 - pair.preference]
            if (facts.passed.get(winner.match), facts.passed.get(loser.match)) == (False, True):
                found.append(winner)
    scores = [(e.sides[0], score) for e in verdicts.scored if (score := e.score()) is not None]
    if passing := [score for side, score in scores if facts.passed.get(side.match)]:
        usual = fmean(passing) + 1e-9
        found += [side for side, score in scores if score > usual and facts.passed.get(side.match) is False]
    return {side.match: side for side in found}
