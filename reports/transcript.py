"""A match as text: all of it for the referee, or exactly what one seat knew at each decision."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ..agents.prompt import prompt_for
from ..engine import Event, Game, InputError, Outcome, View
from ..engine.match import Decision
from ..games import quote
from ..games.episodes import contradiction_words, recorded_result
from ..games.words import decision_words, history_words
from ..replays import Damage, Replay
from ..tournaments.play.lockstep import recorded_play
from .browsing.imported import NO_TRIES, ImportedTries, ImportedTry, call_facts
from .claims.wording import reader_words


def origin_tag(replay: Replay) -> str:
    """Marks a match that is not an original one."""
    origin = replay.header.origin
    return f" [{str(origin.get('kind')).upper()}]" if origin else ""


def _results(names: Sequence[str], outcome: Outcome) -> str:
    parts = outcome.roles or outcome.teams
    return ", ".join(
        name + (f" ({parts[seat]})" if parts else "") + (f" {outcome.points[seat]}" if outcome.scored else "")
        for seat, name in enumerate(names)
    )


def match_line(replay: Replay) -> str:
    header, outcome = replay.header, replay.outcome()
    listed = _results(header.seats, outcome)
    task = f"  task {quote(header.task.get('id'))}" if header.task else ""
    recorded = recorded_result(header, outcome)
    flag = " [CONTRADICTED]" if recorded and recorded.contradicted else ""
    return f"match {header.match:<4} deal {header.deal:<4} {listed}{task}{origin_tag(replay)}{flag}"


def _seat_decisions(replay: Replay, seat: int) -> tuple[Game, list[Decision]]:
    seats = len(replay.header.seats)
    if not 0 <= seat < seats:
        raise InputError(
            f"--seat must be from 0 to {seats - 1}: match {replay.header.match} has {seats} seats."
        )
    game, played = recorded_play(replay)
    return game, [decision for decision, _ in played if decision.view.seat == seat]


def _audience(event: Event) -> str:
    if isinstance(event.to, str):
        return "all"
    return "seat " + ",".join(map(str, event.to)) if event.to else "referee"


def _try_lines(imported: ImportedTry | None) -> Iterator[str]:
    """Behind a margin, so that no line of a model's can pass for an event."""
    if imported is None:
        return
    facts = call_facts(imported.model, imported.latency_s, imported.usage)
    if imported.model or imported.latency_s is not None or imported.usage.output is not None:
        yield "| " + ". ".join(f"{name}: {value}" for name, value in facts.items()) + "."
    reply = None if imported.reply == imported.reasoning else imported.reply
    for name, text in (("Reasoning", imported.reasoning), ("Reply", reply)):
        yield from (f"| {line}".rstrip() for line in (f"{name}: {text}".splitlines() if text else ()))


def full_transcript(
    replay: Replay, tries: ImportedTries = NO_TRIES, marked: int | None = None
) -> Iterator[str]:
    """Every event with its number and its audience, and `>` after the `marked` number.

    An imported try follows its order.
    """
    header = replay.header
    try:
        game, played = recorded_play(replay)
    except Damage as damage:
        if damage.status == "corrupt":
            raise
        game, played = None, []  # not installed: its events can still be listed
    yield f"Match {header.match}, deal {header.deal}, {header.game}{origin_tag(replay)}, digest {replay.digest.hex()}"
    yield ", ".join(f"seat {seat}: {name}" for seat, name in enumerate(header.seats))
    yield ""
    decisions = (decision for decision, _ in played)
    for index, event in enumerate(replay.events()[:-1]):
        imported = None
        words = reader_words(game, event, None) if game else f"{event.kind}: {quote(event.data)}"
        if event.kind == "order" and "note" in event.data:
            words += f" Note: {quote(event.data['note'])}"
        if event.kind in ("order", "failure") and played:
            number, attempt, _ = next(decisions)
            imported = tries.get((number, attempt))
            kept = (
                ", kept from the original" if number < (header.origin or {}).get("from_decision", 0) else ""
            )
            words = f"[decision {number}{kept}] {words}"
        for line in words.splitlines():
            yield f"{index:>4}{'>' if index == marked else ' '} {_audience(event):<9} {line}"
        yield from (f"{'':16}{line}" for line in _try_lines(imported))
    outcome = replay.outcome()
    yield ""
    yield f"Scores: {_results(header.seats, outcome)}" if outcome.scored else "No rule scores this match."
    if (recorded := recorded_result(header, outcome)) and recorded.contradicted:
        yield f"CONTRADICTED: {contradiction_words(recorded.points, outcome.points)}."


def _heading(decision: Decision) -> str:
    again = f", try {decision.tries}" if decision.tries > 1 else ""
    return f"=== Decision {decision.number}{again} ==="


def seat_transcript(replay: Replay, seat: int, tries: ImportedTries = NO_TRIES) -> Iterator[str]:
    """At each decision the seat knew all that is printed above it, and nothing else."""
    game, decisions = _seat_decisions(replay, seat)
    yield f"Match {replay.header.match} as seat {seat} saw it{origin_tag(replay)}"
    told = 0
    for decision in decisions:
        events = decision.view.events
        yield ""
        yield from history_words(game, events[told:], seat)
        told = len(events)
        yield from ("", _heading(decision), decision_words(game, decision.view))
        yield from _try_lines(tries.get((decision.number, decision.tries)))
    yield ""
    yield from history_words(game, [e for e in replay.events() if e.reaches(seat)][told:], seat)


def seat_prompts(replay: Replay, seat: int, instructions: str | None) -> Iterator[str]:
    """The prompt for each of the seat's decisions, word for word, with the hash that the call log holds."""
    game, decisions = _seat_decisions(replay, seat)
    for decision in decisions:
        prompt = prompt_for(game, decision.view, instructions)
        yield from (_heading(decision), f"prompt hash {prompt.digest()}")
        yield from ("--- system", prompt.system) if prompt.system else ()
        for turn in prompt.turns:
            yield from (f"--- {turn.role}", turn.text, "")


def match_data(replay: Replay, with_events: bool, tries: ImportedTries = NO_TRIES) -> dict[str, Any]:
    header, outcome = replay.header, replay.outcome()
    data: dict[str, Any] = {
        "match": header.match,
        "deal": header.deal,
        "game": header.game,
        "digest": replay.digest.hex(),
        "origin": header.origin,
        "seats": header.seats,
        "scores": outcome.points if outcome.scored else None,
        "failures": outcome.failures,
        "conduct": outcome.conduct,
        "final_state": replay.final_state(),
    }
    data |= {key: names for key, names in (("teams", outcome.teams), ("roles", outcome.roles)) if names}
    if recorded := recorded_result(header, outcome):
        data |= {"episode": recorded.id, "recorded": recorded.points, "contradicted": recorded.contradicted}
    if tries:
        data["tries"] = [
            {"decision": number, "try": attempt, **each._asdict(), "usage": asdict(each.usage)}
            for (number, attempt), each in tries.items()
        ]
    return data | {"events": [event._asdict() for event in replay.events()]} if with_events else data


def seat_data(replay: Replay, seat: int) -> dict[str, Any]:
    """The seat's events, and for each decision how many of them it had seen. No score and no hidden state."""

    def asked(view: View) -> dict[str, Any]:
        request = view.request
        return {"seen": len(view.frames), "schema": request.legal.schema(), "default": request.default}

    decisions = _seat_decisions(replay, seat)[1]
    return {
        "match": replay.header.match,
        "seat": seat,
        "events": [event._asdict() for event in replay.events() if event.reaches(seat)],
        "decisions": [{"decision": d.number, "try": d.tries} | asked(d.view) for d in decisions],
    }
