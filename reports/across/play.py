"""The play that may enter a comparison, with each deal under a name that it has in every run."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ...engine import Header, InputError
from ...games.registry import installed_game
from ...records.origins import Import
from ...records.saved import SavedRun, reading
from ...records.spec import Agent
from ...replays import Damage, commitments
from ..questions import cluster_of, content_of, variant_of
from ..tally import Endings, Tally
from ..validity.references import OF_ACCESS
from ..validity.repeats import in_broken_deals

_Digest = Callable[[Mapping[str, Any]], str]


class Played(NamedTuple):
    match: int
    cluster: str
    seats: Sequence[str]
    scores: Sequence[int | Fraction]  # in points
    passed: bool | None  # whether an exam's answer passed every check
    teams: Sequence[str] = ()


def comparable_play(run: SavedRun, *, by_content: _Digest | None) -> Iterator[Played]:
    """The scored matches of whole deals, deal by deal, without an exam's variants.

    An id may mean another question in another run, so between runs a question goes by a digest of its content.
    """
    # An agent that plays alone loses no seat or card when another's match is missing.
    broken = in_broken_deals(run) if run.plan.spec.seats > 1 else set[int]()
    endings, graded = Endings(Tally()), run.kind.graded
    with reading(run.path):
        for replay in run.matches():
            header, outcome = replay.header, endings.add(replay).outcome
            if not outcome.scored or header.match in broken or (graded and variant_of(header)):
                continue
            try:
                cluster = _question(run, header, by_content) if graded else _deal(header)
                passed = outcome.facts["passed"] == 1 if graded else None
            except (LookupError, TypeError, AttributeError):
                raise Damage("corrupt", "its task or its checks are not an exam's", replay) from None
            yield Played(header.match, cluster, header.seats, outcome.exact_points, passed, outcome.teams)


def _question(run: SavedRun, header: Header, by_content: _Digest | None) -> str:
    return by_content(header.task or {}) if by_content else cluster_of(run, header)


def _deal(header: Header) -> str:
    """A plug-in may be played on tasks, and one seed with another task is another deal."""
    return header.seed[:8].hex() + (commitments.digest(header.task) if header.task else "")


def questions_of(run: SavedRun) -> set[str]:
    """An exam's questions as they were written, by content. A game has none."""
    tasks = run.plan.schedule.tasks if run.kind.graded else ()
    return {content_of(task) for task in tasks if "variant" not in task}


def check_distinct(runs: Iterable[SavedRun]) -> None:
    seen: dict[str, SavedRun] = {}
    for run in runs:
        # A copy and a readjudication keep the salted commitment; a run with the same seed does not.
        earlier = seen.setdefault(run.plan.record.seed_commitment, run)
        if earlier is not run:
            raise InputError(f"{earlier.path} and {run.path} hold the same play. Give only one of them.")


def is_import(run: SavedRun) -> bool:
    return isinstance(run.plan.record.origin, Import)


def identity(agent: Agent) -> str:
    """What decides how an agent plays, which is neither its name nor where it is served."""
    return agent.model_dump_json(exclude={"name", *OF_ACCESS})


def defaults_of(game: str) -> Mapping[str, Any]:
    """A spec leaves out an option that is at its default. Without the game, no default is known."""
    found = installed_game(game)
    return found.defaults if found else {}
