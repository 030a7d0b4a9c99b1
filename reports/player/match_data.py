"""All that the player shows of one match, within a number of bytes. What did not fit is said in `notices`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import ParamSpec, TypedDict, TypeVar

from ...engine.activity import counted
from ...engine.inert import inert
from ...games.episodes import contradiction_words, recorded_result
from ...replays import Damage
from ..browsing.library import Library
from ..browsing.match_records import records_of, standing_of
from ..browsing.set_aside import NOTICE, is_set_aside
from ..browsing.story import Story, Viewpoint
from ..knowledge.rounds import round_name
from ..release import Release
from .released import Decision, Judge, Passage, Released
from .steps import MOST_BOARDS, Step, View, view_of
from .texts import Entry, Texts, TooLargeError

_P = ParamSpec("_P")
_T = TypeVar("_T")

_FEW_BOARDS = 20
_RESERVED = 1000  # bytes, for the element around the data, its keys and the notices


class Seat(TypedDict):
    name: str
    about: str  # its role or team
    points: str  # empty where no rule scores the match


class Heading(TypedDict):
    title: str
    subtitle: str
    seats: list[Seat]
    status: str
    grounds: list[str]  # of the status
    notices: list[str]


class MatchData(TypedDict):
    heading: Heading
    fields: tuple[str, ...]  # of a step, which is stored as a list
    rounds: list[str]  # their names, by number
    views: list[View]  # the referee's is the first
    decisions: dict[int, Decision]  # by event
    judges: list[Judge]
    cited: dict[int, str]  # by event, the judges that cite it
    texts: list[Entry]


def match_data(library: Library, story: Story, release: Release, limit: int) -> MatchData:
    """Raises TooLargeError if not even the referee's events, the orders and the verdicts fit."""
    records, texts = records_of(library, story), Texts(limit - _RESERVED)
    released = Released(story, records, release, texts)
    status, grounds = standing_of(story, records)
    # A page is sent on, and where its run was kept is nobody else's concern.
    grounds = [released.public(each.replace(f"{library.path}/", "")) for each in grounds]
    heading = _heading(library, story, status, grounds)
    judges = released.judges()
    cited = {
        event: ", ".join(
            judge["name"]
            for judge in judges
            if any(f"m{story.header.match}e{event}" in each["cites"] for each in judge["verdicts"])
        )
        for event in sorted(records.cited)
    }
    rounds = [round_name(story.header.game, n).capitalize() for n in range(len(story.round_ends) + 1)]
    texts.charge([heading, judges, cited, rounds])

    decisions: dict[int, Decision] = {}
    for index in counted(story.decisions, "Reading", "decisions"):
        decisions[index] = released.decision(index)
        texts.charge({index: decisions[index]})

    def views(viewpoints: Sequence[Viewpoint], boards: int) -> list[View]:
        return [
            view_of(story, viewpoint, texts, boards)
            for viewpoint in counted(viewpoints, "Drawing", "perspectives")
        ]

    def passages(of: Callable[[int], list[Passage]]) -> dict[int, list[Passage]]:
        found = {index: of(index) for index in decisions}
        texts.charge(found)
        return found

    left_out: list[str] = []
    truth = _if_it_fits(texts, views, story.viewpoints[:1], MOST_BOARDS)
    if truth is None:
        truth = views(story.viewpoints[:1], _FEW_BOARDS)
        left_out.append("most boards")
    others = _if_it_fits(texts, views, story.viewpoints[1:], _FEW_BOARDS if left_out else MOST_BOARDS)
    if others is None:
        left_out.append("the seats' perspectives")
    for name, of in (("reasoning and raw replies", released.answers), ("prompts", released.prompt)):
        found = _if_it_fits(texts, passages, of)
        left_out += [name] if found is None else []
        for index, more in (found or {}).items():
            decisions[index]["passages"] += more
    if left_out:
        heading["notices"].append(
            f"Left out, to keep this match within {limit:,} bytes: {'; '.join(left_out)}. "
            "Whoever holds the record can see all of it with darkforest view."
        )
    return MatchData(
        heading=heading,
        fields=Step._fields,
        rounds=rounds,
        views=truth + (others or []),
        decisions=decisions,
        judges=judges,
        cited=cited,
        texts=texts.entries,
    )


def _if_it_fits(texts: Texts, make: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T | None:
    mark = texts.mark()
    try:
        return make(*args, **kwargs)
    except TooLargeError:
        texts.return_to(mark)
        return None


def _heading(library: Library, story: Story, status: str, grounds: list[str]) -> Heading:
    header = story.header
    seats = [Seat(name=inert(name), about="", points="") for name in header.seats]
    origin = f"This match is marked as {header.origin.get('kind')}." if header.origin else ""
    notices = [library.origin() or origin, NOTICE if is_set_aside(library.run, header.match) else ""]
    if status != "verified":
        notices.append(f"This match is {status}: {'; '.join(each.rstrip('.') for each in grounds)}.")
    # A damaged match is kept only as far as the rules bear it out, and its result is then not shown.
    if story.events and story.events[-1].kind == "outcome":
        with suppress(Damage):
            outcome = story.replay.outcome()
            for seat, about in zip(seats, outcome.roles or outcome.teams, strict=False):
                seat["about"] = inert(about)
            for seat, points in zip(seats, outcome.points if outcome.scored else (), strict=False):
                seat["points"] = f"{points:g}" if isinstance(points, float) else str(points)
            if (recorded := recorded_result(header, outcome)) and recorded.contradicted:
                notices.append(f"Contradicted: {contradiction_words(recorded.points, outcome.points)}.")
    last = len(story.events) - 1
    parts = [header.game, f"deal {header.deal}", f"events 0 to {last}" if last >= 0 else "no events"]
    return Heading(
        title=inert(f"{header.game.partition('@')[0]}, match {header.match}"),
        subtitle=inert(" · ".join(parts)),
        seats=seats,
        status=status,
        grounds=[*grounds, f"Its digest is {story.replay.digest.hex()}."],
        notices=[inert(each) for each in notices if each],
    )
