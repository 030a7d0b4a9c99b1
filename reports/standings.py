"""A run's results by agent, computed from its sealed matches, its call log and its judgments."""

import math
from collections import Counter
from dataclasses import asdict, replace

from ..games.kinds import kind_of_game
from ..records.challenges import challenges_of, open_by_agent
from ..records.origins import Readjudication
from ..records.saved import SavedRun
from ..records.withheld import withheld_words
from .agreement.comparing import readers_note
from .assessments import Assessments
from .cautions import models_asked, warnings_about
from .composite import composite_of, formula
from .evidence import Evidence
from .exams.cautions import exam_warnings
from .exams.measures import Measures
from .growth.stopped import after_stopping, with_valid_intervals
from .losses import is_provisional
from .method import CURRENT, Method
from .ratings import Rating, Ratings, rank_means, rate
from .ratings.ranking import open_ranks
from .results import NOT_COMPARED, REFERENCE, AgentResult, Report
from .tally import AgentTally
from .validity.episodes import met_evenly
from .validity.meetings import is_balanced
from .validity.repeats import Repeats
from .validity.sequential import method_for, without_intervals


def standings(runs: list[SavedRun], judge: str | None = None, method: Method = CURRENT) -> Report:
    """One table for runs of the same rules. Agents are the same if their names are."""
    repeats, unit, method = Repeats(runs), runs[0].kind.unit, method_for(runs, method)
    opinions = Assessments(runs, repeats, judge, method)
    evidence = Evidence(runs, repeats, method)
    spec, origin = evidence.spec, runs[0].plan.record.origin
    ratings = rate(evidence.comparisons, unit=unit, method=method)
    if evidence.item_scores:
        scores = evidence.item_scores.by_mean(unit=unit, method=method)
    else:
        scores = rank_means(evidence.scores, unit=unit, method=method)
    margins_count = evidence.game is not None and evidence.game.headline == "score"
    means_compare = evidence.same_field and all(is_balanced(run) and met_evenly(run) for run in runs)
    by_score = not ratings.ratings or (margins_count and means_compare)
    all_withheld = bool(evidence.withheld) and not evidence.tally.matches
    measures, exam = None, None
    lead, headline = (scores, "score") if by_score else (ratings, "rating")
    placings = rank_means(evidence.placings, unit=unit, method=method)
    if placings.ratings and not margins_count:
        lead, headline = placings, "placing"
    if evidence.answers:
        measures = Measures(evidence.answers, opinions.on_answers(), all_withheld, method)
        exam, lead = measures.exam(), measures.ranking
        if lead.ratings or lead.unranked:
            headline = "accuracy"
    if evidence.stops:
        lead, headline = after_stopping(evidence, lead, headline)
        opinions.leave_ranks_open(is_tested=False)
    provisional = method.provisional_ranks and is_provisional(
        evidence.forfeited, evidence.tally, evidence.excluded, evidence.total
    )
    if provisional:
        lead = _left_open(lead)
        opinions.leave_ranks_open()
    challenges = [(run, challenges_of(run)) for run in runs]
    challenged = sum((open_by_agent(run, own) for run, own in challenges), Counter[str]())
    agents = [
        _result(
            evidence, opinions, name, ratings.get(name), scores.get(name), lead.get(name), challenged[name]
        )
        for name in evidence.agents
    ]
    if measures:
        agents = [_with_exam(agent, measures, evidence) for agent in agents]
    agents = [_with_placing(agent, placings.get(agent.name), evidence.references) for agent in agents]
    if evidence.stops:
        agents, exam = (
            [with_valid_intervals(agent, lead, headline) for agent in agents],
            without_intervals(exam),
        )
    apart = set(lead.unranked) or {name for name in evidence.in_broken_deals.agents if lead.get(name) is None}
    apart.difference_update(evidence.references)
    agents = [replace(agent, flags=[NOT_COMPARED]) if agent.name in apart else agent for agent in agents]
    agents.sort(key=lambda agent: (agent.rank is None, agent.rank, REFERENCE in agent.flags, agent.name))
    weights = spec.composite if len(runs) == 1 else None
    if weights:
        agents = [replace(agent, composite=composite_of(agent, weights)) for agent in agents]
    notes = list(dict.fromkeys([*lead.notes, *(() if evidence.stops else ratings.notes)]))
    by_judge = judge is not None and not lead.ratings and opinions.ranks(judge)
    if judge is not None:
        agents = [
            replace(a, assessments={j: o for j, o in a.assessments.items() if j == judge}) for a in agents
        ]
        notes += opinions.notes(judge)
        if by_judge:
            agents.sort(key=lambda a: (a.assessments[judge].rank or math.inf) if a.assessments else math.inf)
            notes.insert(0, f"There is no objective outcome, so the order is the opinion of {judge}.")
    elif not kind_of_game(spec.game).ranked and not all_withheld:
        notes.append(
            "The only outcome is who took part within the rules. It says nothing of quality, "
            "so agents are listed by name."
        )
    elif opinions.shown and not (lead.ratings or apart or all_withheld):
        notes.append("There is no objective outcome, so agents are listed by name. --judge NAME ranks them.")
    if isinstance(origin, Readjudication):
        if origin.erratum:
            notes.append(f"Erratum: {origin.erratum}")
        if not origin.same_rulebook:
            notes.append("The agents read another rulebook than this one.")
    if not weights and any(run.plan.spec.composite for run in runs):
        notes.append("A declared composite is shown only when its run is reported alone.")
    if 0 < evidence.tally.matches < evidence.total:
        notes.append(f"Matches are missing, so only {unit}s that are whole enter a comparison.")
    notes += readers_note(opinions.shown)
    if evidence.withheld:
        notes.insert(0, withheld_words(evidence.withheld, evidence.total, evidence.tally.matches))
    if evidence.game is None and any(run.is_packet for run in runs):
        notes.append(
            f"The game {spec.game} is not installed. With its plug-in, the ranks may rest on scores."
        )
    return Report(
        game=spec.game,
        options=spec.options,
        origin=origin.label() if origin else None,
        root=runs[0].root if len(runs) == 1 else None,
        scheduled=evidence.total,
        completed=evidence.tally.matches,
        excluded=dict(+evidence.excluded),
        deals=scores.clusters,
        headline=headline,
        agents=agents,
        too_close=lead.too_close,
        more_deals=lead.more_clusters,
        head_to_head=ratings.head_to_head,
        judges=opinions.shown,
        measures=opinions.measures(),
        chosen_judge=judge,
        ordered_by_judge=by_judge,
        composite=formula(weights) if weights else None,
        notes=notes,
        warnings=[
            *lead.cautions,
            *warnings_about(evidence),
            *(exam_warnings(exam, agents, provisional) if exam else ()),
            *opinions.warnings(),
        ],
        withheld=evidence.withheld,
        exam=exam,
        judged=opinions.judged(),
        provisional=provisional,
        repeated=len(repeats),
        references=evidence.references,
        sequential=evidence.stops,
        unresolved=dict(
            Counter(
                exclusions=evidence.excluded.total(),
                unknown_costs=sum(agent.unknown_cost_calls for agent in agents),
                open_challenges=sum(each.open for _, own in challenges for each in own),
            )
            + opinions.issues()
        ),
    )


def _left_open(lead: Ratings) -> Ratings:
    ratings, neighbours = open_ranks(lead.ratings)
    return replace(lead, ratings=ratings, too_close=neighbours, more_clusters=None)


def _with_placing(agent: AgentResult, placing: Rating | None, references: list[str]) -> AgentResult:
    if agent.name in references:
        return replace(agent, flags=[REFERENCE])
    if placing is None:
        return agent
    return replace(agent, placing=placing.rating, placing_low=placing.low, placing_high=placing.high)


def _with_exam(agent: AgentResult, measures: Measures, evidence: Evidence) -> AgentResult:
    own = measures.of(evidence.agents[agent.name])
    return replace(
        agent,
        accuracy=own.accuracy.value if own.accuracy else None,
        macro_accuracy=own.macro_accuracy.value if own.macro_accuracy else None,
        unanswered=measures.unanswered(agent.name),
        exam=own,
    )


def _result(
    evidence: Evidence,
    opinions: Assessments,
    name: str,
    rating: Rating | None,
    score: Rating | None,
    lead: Rating | None,
    challenges: int,
) -> AgentResult:
    tally, account = evidence.tally.agents[name], evidence.accounts[name]
    bill = account.bill(evidence.agents[name])
    broken = evidence.in_broken_deals.agents.get(name, AgentTally())
    wins, seats = tally.wins - broken.wins, tally.seats - broken.seats
    played = tally.matches + evidence.withheld_of[name]
    paid_for = played + evidence.repeated_of[name]
    excluded = evidence.scheduled[name] - played
    return AgentResult(
        name=name,
        scheduled=evidence.scheduled[name],
        attempts=played + evidence.unfinished[name],
        completed=tally.matches,
        excluded=excluded,
        rank=lead.rank if lead else None,
        best_rank=lead.best_rank if lead else None,
        worst_rank=lead.worst_rank if lead else None,
        rating=rating.rating if rating else None,
        low=rating.low if rating else None,
        high=rating.high if rating else None,
        mean_score=score.rating if score else None,
        score_low=score.low if score else None,
        score_high=score.high if score else None,
        win_share=float(wins / seats) if seats and score else None,
        flags=lead.flags if lead else [],
        skill=evidence.skills.get(name),
        conduct=dict(tally.conduct),
        violations=tally.violations,
        decisions=tally.decisions,
        defaults=tally.defaults,
        failures=dict(sorted((tally.failures + Counter(outage=account.outages)).items())),
        assessments=opinions.of(name),
        unresolved=dict(
            Counter(exclusions=excluded, unknown_costs=bill.unknown_cost_calls, open_challenges=challenges)
            + opinions.issues_of(name)
        ),
        cost_per_completion=bill.cost_usd / paid_for if paid_for and bill.cost_usd is not None else None,
        withheld=evidence.withheld_of[name],
        truncated_replies=account.replies.truncated,
        other_models=account.replies.from_others({agent.model for agent in models_asked(evidence, name)}),
        **asdict(bill),
    )
