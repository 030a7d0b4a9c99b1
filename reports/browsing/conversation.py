"""What one viewpoint heard of a match. Only the referee is given names, rounds, and the truth of claims."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..claims.wording import phrases_in
from ..phrasing.speech import Message, messages
from .story import Story, Telling


class Claim(NamedTuple):
    words: str
    is_false: bool


class Remark(NamedTuple):
    cursor: int
    number: int  # as the viewpoint's list of events numbers it
    speaker: str
    audience: str
    is_private: bool
    text: str  # the speaker's own; empty for a claim without speech, or if the speaker is not named
    deed: str  # then, the event in the game's words
    claims: list[Claim]

    @property
    def is_false(self) -> bool:
        return any(claim.is_false for claim in self.claims)


def conversation(story: Story, telling: Telling) -> list[Remark]:
    steps = {cursor: step for step, cursor in enumerate(telling.cursors)}
    heard = (each for each in messages(story.events, wordless_claims=True) if each.event in steps)
    return [_remark(story, telling, message, steps[message.event]) for message in heard]


def _remark(story: Story, telling: Telling, message: Message, step: int) -> Remark:
    # Without the game's rules, nothing has checked the shape of a claim.
    claims = [
        _claim(story.header.game, story.events[index].data, telling.referee)
        for index in message.claims
        if story.game
    ]
    # Of a speaker that the event's data does not name, a listener knows just what the game's words say.
    text = message.text if telling.referee or message.is_signed or message.seat == telling.seat else ""
    return Remark(
        message.event,
        telling.number(step),
        _speaker(telling, message),
        _audience(telling, message),
        message.to != "all",
        text,
        "" if text else telling.words(step),
        [claim for claim in claims if message.text or claim.is_false],
    )


def _speaker(telling: Telling, message: Message) -> str:
    seat, names = message.seat, telling.header.seats
    if seat == telling.seat:
        return "You"
    if not telling.referee:
        return f"Seat {seat}" if message.is_signed else "Passed on"
    return f"Seat {seat}, {names[seat]}" if 0 <= seat < len(names) else f"Seat {seat}"


def _audience(telling: Telling, message: Message) -> str:
    if isinstance(message.to, str):
        return "all"
    if not (message.is_signed or telling.referee):
        return "you"  # The list leaves out the speaker, and so would give it away.
    return ", ".join("you" if seat == telling.seat else f"seat {seat}" for seat in message.to)


def _claim(game: str, check: Mapping[str, Any], referee: bool) -> Claim:
    """What was said is part of the event that made the claim. What the speaker knew is not."""
    stated, truth = phrases_in(game, check)
    if not referee:
        return Claim(f"Claim {stated}", False)
    if check["verdict"]:
        return Claim(f"True claim {stated}", False)
    return Claim(f"False claim {stated}. It {truth}.", True)
