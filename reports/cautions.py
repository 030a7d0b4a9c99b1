"""Warnings: results that more likely show a faulty set-up than an agent's ability."""

from collections.abc import Iterator

from ..engine.wording import count, some
from ..records.lineups import copies_warnings
from ..records.spec import ModelAgent
from .evidence import Evidence
from .losses import lost_to_outages
from .tally import AgentTally

_USUAL_CAUSES = {
    "truncated": "Raise its max_tokens.",
    "malformed": "Look at its replies in calls/, and leave structured output on.",
    "illegal": "Look at its orders with `show --match N`, and leave structured output on.",
    "timeout": "Play again with a higher timeout_s.",
    "over_budget": "Raise the seat's budget, or the server's context length.",
    "crash": "Its errors are in calls/.",
    "refusal": "Look at its replies in calls/.",
}


def models_asked(evidence: Evidence, name: str) -> list[ModelAgent]:
    """The agent as each of the pooled runs sets it up."""
    return [agent for run in evidence.runs for agent in run.plan.spec.models if agent.name == name]


def _on_lost_calls(evidence: Evidence) -> Iterator[str]:
    for name, timeouts in (+evidence.forfeited).items():
        yield (
            f"{name} timed out in {timeouts:,} of {count(evidence.tally.agents[name].decisions, 'decision')}, "
            "and this run's policy counted that against it. A slow or frozen server looks the same as a weak "
            "model here. Play the run afresh: a new run asks again after a timeout."
        )
    if lost := lost_to_outages(evidence.excluded):
        yield (
            f"After outages, {lost:,} of {count(evidence.total, 'match has', 'matches have')} no result, and "
            "those may be the harder ones. Run the same command again to finish."
        )


def _on_unscored(evidence: Evidence) -> Iterator[str]:
    for number, run in enumerate(evidence.runs, 1):
        if unscored := run.unscored:
            where = f" of run {number}" if evidence.runs[1:] else ""
            yield (
                f"{count(len(unscored), 'match', 'matches')}{where} ended without a score: "
                f"{some(list(map(str, unscored)))}. `show --match N` says why. If a seat that was losing brought "
                "that about, the standings flatter it."
                + (" The stopping rule took their scores for 0." if run.plan.spec.stopping else "")
            )


def _on_replies(evidence: Evidence, name: str) -> Iterator[str]:
    asked = models_asked(evidence, name)
    if asked:
        models, caps = {agent.model for agent in asked}, {agent.max_tokens for agent in asked}
        yield from evidence.accounts[name].replies.warnings(name, models, caps)
    if evidence.answers and (cut := evidence.answers.at_limit[name]):
        yield (
            f"{name} had {count(cut, 'reply', 'replies')} cut to the exam's answer_limit before marking. "
            "Raise answer_limit under [options], and run it afresh."
        )


def warnings_about(evidence: Evidence) -> list[str]:
    found = [*evidence.episodes.warnings(), *_on_lost_calls(evidence), *_on_unscored(evidence)]
    if repeated := len(evidence.repeats):
        found.append(
            f"These runs overlap: {count(repeated, 'match repeats', 'matches repeat')} the deal, seats and play "
            "of another run. Each counts once. For new evidence, use another seed."
        )
    if broken := evidence.in_broken_deals.matches:
        found.append(
            f"Agents are compared only on whole deals, which leaves out {broken:,} of "
            f"{count(evidence.tally.matches, 'completed match', 'completed matches')}."
            + (
                " No deal is whole, so this report cannot compare them."
                if broken == evidence.tally.matches
                else ""
            )
        )
    played = {
        evidence.tally.agents[name].matches for name in evidence.agents if name not in evidence.references
    }
    if evidence.references and len(played) > 1 and not evidence.stops:
        found.append(
            "The contestants did not all play the same deals, so part of a gap between two may be the luck of "
            "those. --versus compares two on the deals that they share."
        )
    stages = (stage for run in evidence.runs if not run.plan.record.origin for stage in run.plan.stages)
    found += dict.fromkeys(warning for stage in stages for warning in copies_warnings(stage.spec))
    if evidence.follower and (clipped := evidence.follower.scores.clipped):
        found.append(
            f"{count(clipped, 'score lay', 'scores lay')} outside the score_range of [stopping], and counted as its "
            "nearer end. The mean scores, the ranks and the decisions to stop are of those clipped scores."
        )
    if evidence.alike_sides:
        found.append(
            f"In {evidence.alike_sides:,} of {count(evidence.tally.matches, 'match', 'matches')}, every team held the "
            'same agents, so none could do better than another. Use more agents, or schedule = "gauntlet".'
        )
    if diverged := evidence.excluded["diverged"]:
        found.append(
            f"{diverged:,} of {evidence.total:,} matches diverged. Which ones did depends on how the agents played, "
            "so the rest are no fair sample, and these standings rank nobody fairly. Play the new rules afresh."
        )
    if not evidence.same_field and evidence.answers is None:
        found.append(
            "These runs have different agents, so mean scores and wins were earned against different opponents. "
            "Ranks are by rating, which allows for that."
        )
    for name in evidence.agents:
        tally, models = evidence.tally.agents[name], sorted(evidence.accounts[name].answered_as)
        if tally.defaults * 2 > tally.decisions > 0:
            found.append(_mostly_defaults(name, tally))
        elif evidence.runs[0].kind.not_accepted(tally.defaults, tally.failures) * 2 > tally.decisions > 0:
            found.append(
                f"The game rejected most of {name}'s moves. It may not be writing them in the form that the game "
                "asks for. Look at them with `show --match N`."
            )
        found += _on_replies(evidence, name)
        if len(models) > 1:
            found.append(f"{name} was answered by more than one model: {', '.join(models)}.")
    return found


def _mostly_defaults(name: str, tally: AgentTally) -> str:
    kind = max(_USUAL_CAUSES, key=lambda kind: tally.failures[kind])
    return (
        f"{tally.defaults / tally.decisions:.0%} of {name}'s orders were defaults (mostly {kind}). "
        f"That usually means a broken set-up and not a weak model. {_USUAL_CAUSES[kind]}"
    )
