"""The recorded scores of a team game, read by team."""

from collections.abc import Sequence
from typing import NamedTuple

from ...engine.events import rival_scores


class Team(NamedTuple):
    name: str
    seats: list[int]
    won: bool  # each of its seats outscored every rival


def teams_of(scores: Sequence[float], teams: Sequence[str]) -> list[Team]:
    """The team with the highest score comes first."""
    found: list[Team] = []
    for name in dict.fromkeys(teams):
        seats = [seat for seat, team in enumerate(teams) if team == name]
        won = all(scores[seat] > rival for seat in seats for rival in rival_scores(scores, teams, seat))
        found.append(Team(name, seats, won))
    return sorted(found, key=lambda team: -max(scores[seat] for seat in team.seats))


def team_words(
    scores: Sequence[float], teams: Sequence[str], roles: Sequence[str], names: Sequence[str]
) -> list[str]:
    """A sentence that names the winner, and then one for each team."""
    ranked = teams_of(scores, teams)
    words = [f"Team {ranked[0].name} won." if ranked[0].won else "No team outscored all its rivals."]
    for team in ranked:
        alike = len({scores[seat] for seat in team.seats}) == 1
        members: list[str] = []
        for seat in team.seats:
            about = [*roles[seat : seat + 1], *([] if alike else [f"scored {scores[seat]}"])]
            members.append(f"seat {seat} {names[seat]}" + (f" ({', '.join(about)})" if about else ""))
        scored = f" scored {scores[team.seats[0]]}" if alike else ""
        words.append(f"Team {team.name}{scored}: {', '.join(members)}.")
    return words
