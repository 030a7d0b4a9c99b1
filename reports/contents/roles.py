"""How often each agent won in each role, for a game whose outcome names roles or teams."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...engine.events import has_rivals
from ...records.saved import SavedRun, reading
from ..document import Block, Paragraph, TableBlock, figure_columns, label_column
from ..figures import fraction_cell, intervals_note, share_cell
from ..method import Method
from ..questions import cluster_of
from ..ratings.shares import ClusterCounts, Share
from ..section_types import Detail, Form, PacketTable, RunSection
from ..sources import Run
from ..tally import has_won, winning_team
from ..validity.repeats import in_broken_deals
from ..validity.sequential import without_intervals


@dataclass(frozen=True)
class AgentRoles:
    name: str
    wins: dict[str, Share]  # by role, of the seats that it held in that role


@dataclass(frozen=True)
class Roles:
    """A seat wins if it outscores every rival. Where the outcome has teams and no roles, a team is a role."""

    deals: int
    teams: dict[str, Share]  # of the matches that it was in, those in which a seat of it won
    agents: list[AgentRoles]


def _has_roles(run: SavedRun) -> bool:
    first = run.first_outcome()
    return any((each.roles or each.teams) and has_rivals(each.teams, len(each.scores)) for each in first)


def roles_of(run: SavedRun) -> Roles | None:
    """Over whole deals, as the standings are: only those give every agent every role."""
    if not _has_roles(run):
        return None
    counts, names, roles, teams = ClusterCounts(in_order=True), set[str](), set[str](), set[str]()
    with reading(run.path):
        broken = in_broken_deals(run)
        for replay in run.endings():
            outcome, deal = replay.outcome(), cluster_of(run, replay.header)
            if not outcome.scored or replay.header.match in broken:
                continue
            for seat, (name, role) in enumerate(
                zip(replay.header.seats, outcome.roles or outcome.teams, strict=False)
            ):
                names.add(name)
                roles.add(role)
                counts.add(("held", name, role), deal)
                counts.add(("won", name, role), deal, has_won(outcome.scores, outcome.teams, seat))
            teams.update(outcome.teams)
            winner = winning_team(outcome.scores, outcome.teams)
            for team in set(outcome.teams):
                counts.add(("held", team), deal)
                counts.add(("won", team), deal, team == winner)

    def wins(*key: str) -> Share:
        return counts.share(("won", *key), ("held", *key))

    agents = [AgentRoles(name, {role: wins(name, role) for role in sorted(roles)}) for name in sorted(names)]
    found = Roles(counts.clusters.count, {team: wins(team) for team in sorted(teams)}, agents)
    return without_intervals(found) if run.plan.spec.stopping else found


def _blocks(found: Roles, run: Run, form: Form) -> Iterator[Block]:
    if not found.agents:
        return
    if found.teams:
        rows = [[team, share_cell(share), fraction_cell(share)] for team, share in found.teams.items()]
        yield TableBlock([label_column("Team"), *figure_columns("Won", "Matches")], rows)
        yield Paragraph(
            "Team-mates are never compared with each other: ratings rest on rivals alone.", "note"
        )
    columns = [label_column("Agent"), *figure_columns(*(f"As {role}" for role in found.agents[0].wins))]
    rows = [[agent.name, *(share_cell(share) for share in agent.wins.values())] for agent in found.agents]
    yield TableBlock(columns, rows, notes=[intervals_note(run.saved, found.deals)])


def _published(saved: SavedRun, method: Method) -> Roles | None:
    return roles_of(saved)


ROLES = RunSection(
    "roles",
    "Wins by role",
    lambda run: roles_of(run.saved),
    _blocks,
    Detail.BRIEF,
    key="roles",
    table=PacketTable("roles", _published, required=_has_roles),
)
