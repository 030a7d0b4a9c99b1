"""Gather what one or more runs of the same game hold, in one pass.

Memory is flat, but for a short record of each of an exam's answers, and a digest of each match where
several runs are pooled.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from ..engine.events import has_rivals
from ..games.registry import installed_game
from ..records.history.following import Follower
from ..records.origins import Import
from ..records.saved import SavedRun, reading
from ..records.spec import Agent, ModelAgent
from ..records.stopping.measures import placing
from .exams.answers import Answers
from .ledger import Account, Ledger
from .losses import exclusions
from .method import CURRENT, Method
from .questions import cluster_of, variant_of
from .ratings import Comparisons, Means
from .ratings.clusters import BATCH
from .ratings.shared import ItemScores
from .skill import Skill, skill_meter
from .tally import Ending, Endings, Tally
from .validity.episodes import EpisodeCautions
from .validity.references import common_references
from .validity.repeats import Repeats, in_broken_deals


class Evidence:
    def __init__(self, runs: list[SavedRun], repeats: Repeats, method: Method = CURRENT) -> None:
        self.runs, self.repeats, self._method = runs, repeats, method
        self.spec = runs[0].plan.spec
        # Without its game, a report only lacks exact skill, and leads with ratings.
        self.game = installed_game(self.spec.game)
        self.agents: dict[str, Agent] = {}
        # Mean scores compare agents only if all of them met the same field.
        self.same_field = len({frozenset(agent.name for agent in run.plan.spec.agents) for run in runs}) == 1
        # In a gauntlet all contestants do, whichever runs they are from.
        self.references = common_references(runs)
        self.same_field |= bool(self.references)
        self.stops = any(run.plan.spec.stopping for run in runs)
        self.follower = Follower(runs[0].plan.stages[-1]) if self.stops and len(runs) == 1 else None
        self.total = 0
        self.scheduled: Counter[str] = Counter()
        self.unfinished: Counter[str] = Counter()  # attempts, by agent
        self.excluded: Counter[str] = Counter()  # matches, by reason
        self.withheld = 0
        self.alike_sides = 0  # matches whose teams tell no agent from another
        self.withheld_of: Counter[str] = Counter()  # matches, by agent
        self.accounts: defaultdict[str, Account] = defaultdict(Account)
        self.repeated_of: Counter[str] = Counter()  # matches that another run also holds, by agent
        self.forfeited: Counter[str] = Counter()  # timeouts that a plan of format 1 counted against a model
        self.episodes = EpisodeCautions(runs)
        self.tally = Tally()
        self.in_broken_deals = Tally()  # the part of `tally` that enters no comparison
        # A run plays one deal after another. A question may come again, and so may a deal in another run.
        in_order = len(runs) == 1 and not runs[0].kind.graded
        self.comparisons = Comparisons(in_order=in_order)
        self.scores = Means(in_order=in_order)
        self.placings = Means(0, 100, in_order=in_order)  # a gauntlet's
        # Where each agent plays alone, and an item may come again, only the whole record shows what is shared.
        alone = method.shared_items and self.spec.seats == 1 and not in_order
        self.item_scores = ItemScores() if alone else None
        self.answers = Answers() if runs[0].kind.graded else None
        self._meter = skill_meter(self.game, self.spec.game_options) if self.game else None
        for number, run in enumerate(runs):
            self.agents |= {agent.name: agent for agent in run.plan.spec.agents}
            self._add_matches(run, number)
            self._add_withheld(run, number)
            self._add_attempts(run)
        with reading(runs[0].path):
            self.skills: dict[str, Skill] = self._meter.results() if self._meter else {}

    def _add_matches(self, run: SavedRun, number: int) -> None:
        endings, left_out = Endings(self.tally), Endings(self.in_broken_deals)
        broken = in_broken_deals(run) if self._method.shared_items and not self.item_scores else set[int]()
        limit, pooled = self._answer_limit(run), self.repeats.pooled
        models = [agent.name for agent in run.plan.spec.agents if isinstance(agent, ModelAgent)]
        before = {name: self.tally.agents[name].failures["timeout"] for name in models}
        deals: defaultdict[Ending, list[str]] = defaultdict(list)  # whose scores are yet to be added
        last, waiting = None, 0
        answers, follower, meter, method = self.answers, self.follower, self._meter, self._method
        with reading(run.path):
            for replay in run.matches() if answers else run.endings():
                header = replay.header
                if pooled and self.repeats.is_repeat(number, header.match):
                    self._discount_repeat(set(header.seats))
                    continue
                ending = endings.add(replay)
                self.episodes.add(number, header, ending.outcome)
                if follower:
                    follower.add(replay)
                deal = cluster_of(run, header, pooled, method)
                if answers:
                    answers.add(replay, ending.outcome, deal, limit)
                is_compared = ending.scored and not (answers and variant_of(header))
                if header.match in broken and (is_compared or run.kind.may_lack_score):
                    left_out.add(replay)
                    continue
                if not is_compared:
                    continue
                if waiting >= BATCH and deal != last:  # A batch never divides a deal.
                    self._add_scores(deals)
                    deals.clear()
                    waiting = 0
                last, waiting = deal, waiting + 1
                deals[ending].append(deal)
                if meter:
                    meter.add(replay)
        self._add_scores(deals)
        endings.flush()
        left_out.flush()
        if run.plan.record.format == 1:
            for name in models:
                self.forfeited[name] += self.tally.agents[name].failures["timeout"] - before[name]

    def _add_scores(self, deals: Mapping[Ending, list[str]]) -> None:
        """A gauntlet gives no rating, and its references no mean: both would depend on who else is a contestant."""
        results = [(each.seats, each.outcome.points, each.outcome.teams, own) for each, own in deals.items()]
        means: list[tuple[str, float, list[str]]] = []
        placings: list[tuple[str, float, list[str]]] = []
        for seats, scores, teams, own in results:
            if teams and not self.references and self._are_alike(seats, teams):
                self.alike_sides += len(own)
            for seat, name in enumerate(seats):
                if name not in self.references:
                    means.append((name, scores[seat], own))
                    if self.references and has_rivals(teams, len(seats)):
                        placings.append((name, float(100 * placing(scores, seat, teams)), own))
        if not self.references:
            self.comparisons.add_batch(results)
        (self.item_scores or self.scores).add_batch(means)
        self.placings.add_batch(placings)

    def _are_alike(self, seats: Sequence[str], teams: Sequence[str]) -> bool:
        """Where all play together, an agent is compared only with those that are not at the table."""
        sides = [
            sorted(name for name, own in zip(seats, teams, strict=True) if own == team) for team in set(teams)
        ]
        is_mirrored = all(side == sides[0] for side in sides) and len(set(seats)) > 1
        return is_mirrored and (len(sides) > 1 or set(seats) == self.agents.keys())

    def _add_withheld(self, run: SavedRun, number: int) -> None:
        for match in chain.from_iterable(run.withheld_matches):
            agents = set(run.plan.schedule.seats(match))
            if self.repeats.is_repeat(number, match):
                self._discount_repeat(agents)
            else:
                self.withheld += 1
                self.withheld_of.update(agents)

    def _discount_repeat(self, agents: set[str]) -> None:
        self.total -= 1
        self.scheduled.subtract(agents)
        self.repeated_of.update(agents)

    def _answer_limit(self, run: SavedRun) -> int | None:
        """An import sets the limit to its longest answer, and so cuts none."""
        if self.game is None or not run.kind.graded or isinstance(run.plan.record.origin, Import):
            return None
        return self.game.settle(run.plan.spec.game_options).get("answer_limit")

    def _add_attempts(self, run: SavedRun) -> None:
        schedule = run.plan.schedule
        ledger = Ledger(
            self.answers.passing(run, run.calls()) if self.answers else run.calls(), self.accounts
        )
        gaps = run.folder.missing(schedule.numbers)
        for match in ledger.attempted():
            completed = not any(match in gap for gap in gaps)
            ends = ledger.unfinished(match, completed)
            self.unfinished.update(dict.fromkeys(schedule.seats(match), len(ends)))
        self.total += schedule.matches
        self.scheduled.update(schedule.matches_of())
        self.excluded.update(exclusions(run, ledger))
