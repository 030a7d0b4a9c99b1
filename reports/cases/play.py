"""The cases that are in the matches themselves: failed tries, defaults, unanswered questions and claims."""

from collections.abc import Iterator, Sequence

from ...engine import Event, Outcome
from ...engine.events import VIOLATIONS
from ...games.kinds import kind_of_game
from ...records.saved import reading
from ...replays import Replay
from ..claims.counts import Counted, counted
from ..claims.listing import row_of
from ..document import Block, Heading, Paragraph, Quote, Span
from ..figures import spaced
from ..questions import variant_of
from ..validity.repeats import Repeats
from .catalogue import Catalogue
from .excerpts import Excerpts, well_formed
from .topics import OF_CLAIMS, OF_PLAY

_END = 600  # characters at the end of a reply, which is where its answer should have been


def add_play(catalogue: Catalogue, runs: Sequence[Excerpts], repeats: Repeats) -> None:
    if not catalogue.wants([*OF_PLAY, *OF_CLAIMS]):
        return
    for number, excerpts in enumerate(runs):
        with reading(excerpts.saved.path):
            for replay in excerpts.saved.matches():
                if not repeats.is_repeat(number, replay.header.match):
                    with well_formed(replay):
                        _add_match(catalogue, excerpts, replay)
            if catalogue.wants(["failed_tries"]):
                _add_outages(catalogue, excerpts)


def _add_match(catalogue: Catalogue, excerpts: Excerpts, replay: Replay) -> None:
    outcome, names = replay.outcome(), replay.header.seats
    if outcome.failures:
        _add_failures(catalogue, excerpts, replay)
    if _is_unanswered(replay, outcome):
        subject = str((replay.header.task or {}).get("subject", ""))
        if (case := catalogue.add(["unanswered"], names, part=subject)) is not None:
            case += _unanswered(excerpts, replay, outcome)
    if outcome.claims and catalogue.wants(OF_CLAIMS):
        for each in counted(replay.claims()):
            role = outcome.roles[each.seat] if outcome.roles else None
            case = catalogue.add([each.name], [names[each.seat]], part=each.claim.kind, role=role)
            if case is not None:
                case += _claim(excerpts, replay, each)


def _heading(excerpts: Excerpts, title: str, match: int) -> Heading:
    place = excerpts.match(match)
    return Heading((title, " ", Span(place.text, "faint", place.opens)))


def _add_failures(catalogue: Catalogue, excerpts: Excerpts, replay: Replay) -> None:
    """The engine logs a `rejected` or a `default` event wherever it adds one to the outcome's counts."""
    events = replay.events()
    for index, (kind, to, data) in enumerate(events):
        if kind not in ("rejected", "default"):
            continue
        agent, failure = replay.header.seats[int(to[0])], str(data.get("kind"))
        if kind == "default":
            what, case = "default played", catalogue.add(["defaults"], [agent])
        else:
            kinds = ["failed_tries", *(["violations"] if failure in VIOLATIONS else [])]
            what, case = spaced(failure), catalogue.add(kinds, [agent], part=failure)
        if case is not None:
            case.append(_heading(excerpts, f"{agent}: {what}", replay.header.match))
            refusal = excerpts.refusal(replay)
            case += [refusal] if refusal else _try(excerpts, replay, events, index)


def _try(excerpts: Excerpts, replay: Replay, events: Sequence[Event], last: int) -> Iterator[Block]:
    """The seat's order, if it gave one, and what the referee made of it."""
    seat, shown = int(events[last].to[0]), [last]
    for index in range(last - 1, -1, -1):
        event = events[index]
        if event.kind in ("order", "failure", "rejected") and event.reaches(seat):
            if event.kind != "failure":
                shown.append(index)
            if event.kind != "rejected":
                break
    for index in reversed(shown):
        yield from excerpts.event(replay, index, events[index])


def _add_outages(catalogue: Catalogue, excerpts: Excerpts) -> None:
    """An outage ends its attempt, so only the call log knows of it."""
    for record in excerpts.saved.calls():
        if record["type"] == "unfinished":
            for agent in record["outages"]:
                if (case := catalogue.add(["failed_tries"], [agent], part="outage")) is not None:
                    case.append(Heading((f"{agent}: outage", Span(f" match {record['match']}", "faint"))))
                    case.append(Paragraph("Its server gave no reply, so this attempt was never scored."))


def _is_unanswered(replay: Replay, outcome: Outcome) -> bool:
    header = replay.header
    is_blank = outcome.scored and outcome.facts.get("answered") == 0
    return is_blank and kind_of_game(header.game).graded and variant_of(header) is None


def _unanswered(excerpts: Excerpts, replay: Replay, outcome: Outcome) -> Iterator[Block]:
    header = replay.header
    why = ", ".join(map(spaced, outcome.failures)) or "no answer found"
    yield _heading(excerpts, f"{header.seats[0]}: {why}", header.match)
    if refusal := excerpts.refusal(replay):
        yield refusal
        return
    events = replay.events()
    if asked := kind_of_game(header.game).questions(header, events):
        yield Heading("Question", 2)
        yield excerpts.question(asked[-1].text, header.match)
    replies = [(i, str(event.data.get("order"))) for i, event in enumerate(events) if event.kind == "order"]
    if not replies or not replies[-1][1].strip():
        yield Paragraph("No reply is in the match.", "note")
        return
    index, reply = replies[-1]
    title = "The end of its reply " if len(reply) > _END else "Its reply "
    yield Heading((title, excerpts.address(header.match, index)), 2)
    yield Quote(reply[-_END:].strip())


def _claim(excerpts: Excerpts, replay: Replay, found: Counted) -> Iterator[Block]:
    claim, header, response = found.claim, replay.header, found.response
    title = f"A {'true' if claim.true else 'false'} claim by {header.seats[claim.seat]}"
    heard = f", to {header.seats[response.seat]}" if response else ""
    yield _heading(excerpts, title + heard, header.match)
    if refusal := excerpts.refusal(replay):
        yield refusal
        return
    yield Paragraph(row_of(replay, claim, [response] if response else claim.responses).words())
    yield from excerpts.event(replay, claim.event, replay.events()[claim.event])
