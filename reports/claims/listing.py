"""The events behind a count of claims."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...engine import InputError
from ...engine.claims import Checked, Response, Stated
from ...engine.errors import suggest
from ...games import quote
from ...records.saved import reading, saved_matches
from ...replays import Replay
from .counts import COUNTS, counted


@dataclass(frozen=True)
class Listener:
    agent: str
    seat: int
    believed: bool | None  # whether it acted on the claim or against it; None if it did neither
    event: int


@dataclass(frozen=True)
class ClaimRow:
    """Events are numbered as `show` numbers them."""

    match: int
    event: int  # in which the claim was made
    agent: str
    seat: int
    role: str | None
    kind: str
    about: int | None  # the other seat that it concerns
    said: Stated
    known: Stated | None  # what the speaker had been told; None if it had been told no such thing
    true: bool
    listeners: list[Listener]

    def place(self) -> str:
        return f"m{self.match}e{self.event}"

    def words(self) -> str:
        """A game chooses what is `said`, and may take it from an agent, so it is quoted."""
        speaker = f"{self.agent} (seat {self.seat}{f', {self.role}' if self.role else ''})"
        matter = self.kind if self.about is None else f"{self.kind} of seat {self.about}"
        knew = "had been told no such thing" if self.known is None else f"knew {quote(self.known)}"
        parts = [f"{speaker} stated {matter} {quote(self.said)}{', truly' if self.true else f' and {knew}'}."]
        for believed, did in ((True, "Acted on by"), (False, "Acted against by"), (None, "Not answered by")):
            if names := [each.agent for each in self.listeners if each.believed is believed]:
                parts.append(f"{did} {', '.join(names)}.")
        return " ".join(parts)


def row_of(replay: Replay, claim: Checked, responses: Iterable[Response]) -> ClaimRow:
    header, roles = replay.header, replay.outcome().roles
    return ClaimRow(
        match=header.match,
        event=claim.event,
        agent=header.seats[claim.seat],
        seat=claim.seat,
        role=roles[claim.seat] if roles else None,
        kind=claim.kind,
        about=claim.about,
        said=claim.said,
        known=claim.known,
        true=claim.true,
        listeners=[
            Listener(header.seats[each.seat], each.seat, each.believed, each.event) for each in responses
        ],
    )


def claims(
    path: str | os.PathLike[str],
    count: str = "stated_false",
    *,
    agent: str | None = None,
    role: str | None = None,
    kind: str | None = None,
    match: int | None = None,
) -> Iterator[ClaimRow]:
    """A row for each unit of one of the report's counts of claims, from a run, a packet or a replay file.

    `agent` and `role` are those of the seat that the count is about. Where answers are counted, a claim has a row
    for each of them. A name that no match has raises InputError once all are read.
    """
    if count not in COUNTS:
        raise InputError(f"there is no count {count[:100]!r}. {suggest(count, COUNTS)}")
    return _rows(Path(path), count, {"agent": agent, "role": role, "kind": kind}, match)


def _rows(path: Path, count: str, wanted: dict[str, str | None], match: int | None) -> Iterator[ClaimRow]:
    known = {name: set[str]() for name in wanted}
    with reading(path):
        for replay in saved_matches(path, match):
            names, outcome = replay.header.seats, replay.outcome()
            if outcome.claims is None:
                raise InputError(
                    f"{path}: the referee of {replay.header.game} checks no claims. "
                    "Those of first-contact and werewolf do."
                )
            known["agent"].update(names)
            known["role"].update(outcome.roles)
            for name, seat, claim, response in counted(replay.claims()):
                known["kind"].add(claim.kind)
                found = names[seat], outcome.roles[seat] if outcome.roles else None, claim.kind
                if name == count and all(a in (None, b) for a, b in zip(wanted.values(), found, strict=True)):
                    yield row_of(replay, claim, claim.responses if response is None else [response])
    for name, value in wanted.items():
        if value is not None and value not in known[name]:
            remedy = suggest(value, known[name]) if known[name] else "Leave it out."
            where = path if match is None else f"match {match} of {path}"
            raise InputError(f"{where} has no {name} {value[:100]!r}. {remedy}")
