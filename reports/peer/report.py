"""Put a peer review's report together."""

from dataclasses import replace

from ...engine.activity import step
from ...engine.wording import some
from ...records.saved import SavedRun
from ..agreement.comparing import readers_note
from ..method import CURRENT, Method
from .bias import bias
from .grid import Grid
from .rankings import by_kind, rankings
from .reading import Asked, Ballot, panels_of
from .results import Bias, PeerReview


def peer_reviews(run: SavedRun, judge: str | None = None, method: Method = CURRENT) -> list[PeerReview]:
    """One for each panel; with `judge`, only if that is the panel's name."""
    if run.withheld and not run.folder.replay_files():
        return []
    panels, asked = panels_of(run)
    with step("Ranking the peer review, and testing it for bias"):
        found = [
            _review(name, ballots, asked, method) for name, ballots in panels.items() if judge in (None, name)
        ]
    notice = run.withheld_notice()
    return [replace(each, notes=[notice, *each.notes]) for each in found] if notice else found


def _review(name: str, ballots: list[Ballot], asked: Asked, method: Method) -> PeerReview:
    selves = {(ballot.reviewer.name, agent) for ballot in ballots for agent in ballot.selves}
    grid = Grid((score for ballot in ballots for score in ballot.scores), selves)
    scale, found = ballots[0].scale, bias(grid) if grid.questions else None
    probes = {question: kind for ballot in ballots for question, kind in ballot.probes.items()}
    return PeerReview(
        name=name,
        scale=scale,
        questions=len(grid.questions),
        rankings=rankings(grid, {b.reviewer.name for b in ballots if b.reviewer.outside}, scale, method),
        reviewers=[ballot.reviewer for ballot in ballots],
        bias=found,
        kinds=by_kind(grid, probes, scale, method),
        unanswered=dict(sorted(asked.unanswered.items())),
        notes=readers_note(ballot.judge for ballot in ballots),
        warnings=[*_gaps(ballots), *(_flags(found) if found else ())],
    )


def _gaps(ballots: list[Ballot]) -> list[str]:
    thin = [b.reviewer.name for b in ballots if 4 * sum(b.reviewer.unscored.values()) > b.reviewer.scored]
    rest = ", so the other reviewers weigh more" if len(thin) < len(ballots) else ""
    return [f"Over a fifth of the answers have no score from {some(thin)}{rest}."] if thin else []


def _flags(found: Bias) -> list[str]:
    lines = [
        f"{each.name} favours its own answers by {each.value:.2f} points. See the ranking without self-votes."
        for each in found.self_preference
        if each.flagged
    ]
    for pair in found.pairs:
        if pair.flagged:
            twin = (
                f" Or else {' and '.join(pair.or_else)} do: add an outside reviewer." if pair.or_else else ""
            )
            lines.append(f"{pair.first.name} and {pair.second.name} favour each other's answers.{twin}")
    return lines
