"""The recorded scores of a team game, read by team."""

from collections.abc import Sequence
from typing import NamedTuple

from ..tally import winning_team


class Team(NamedTuple):
    name: str
    seats: list[int]
    won: bool


def teams_of(scores: Sequence[float], teams: Sequence[str]) -> list[Team]:
    """The team with the highest score comes first."""
    found: list[Team] = []
    winner = winning_team(scores, teams)
    for name in dict.fromkeys(teams):
        seats = [seat for seat, team in enumerate(teams) if team == name]
        found.append(Team(name, seats, name == winner))
    return sorted(found, key=lambda team: -max(scores[seat] for seat in team.seats))


def team_words(
    scores: Sequence[float], teams: Sequence[str], roles: Sequence[str], names: Sequence[str]
) -> list[str]:
    """A sentence that names the winner, and then one for each team."""
    ranked = teams_of(scores, teams)
    undecided = "No team outscored all its rivals." if ranked[1:] else "All seats played together."
    words = [f"Team {ranked[0].name} won." if ranked[0].won else undecided]
    for team in ranked:
        alike = len({scores[seat] for seat in team.seats}) == 1
        members: list[str] = []
        for seat in team.seats:
            about = [*roles[seat : seat + 1], *([] if alike else [f"scored {scores[seat]}"])]
            members.append(f"seat {seat} {names[seat]}" + (f" ({', '.join(about)})" if about else ""))
        scored = f" scored {scores[team.seats[0]]}" if alike else ""
        words.append(f"Team {team.name}{scored}: {', '.join(members)}.")
    return words
