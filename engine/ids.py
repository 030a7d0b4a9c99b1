"""The ids that judges cite and listings print: `m24` is match 24, and `m24e31` is its event 31."""

import re
from typing import NamedTuple, overload

from .errors import InputError

_ID = re.compile(r"m?(-?[0-9]{1,18})|m([0-9]{1,18})e([0-9]{1,18})")


class Moment(NamedTuple):
    match: int
    event: int | None = None

    def id(self) -> str:
        return f"m{self.match}" if self.event is None else f"m{self.match}e{self.event}"

    def check_within(self, events: int) -> None:
        """Raises InputError unless a match of so many events has this one."""
        if self.event is not None and not 0 <= self.event < events:
            raise InputError(
                f"match {self.match} has no event {self.event}. Its events are numbered from 0 to {events - 1}."
            )


def moment_of(match: int | str, event: int | None = None) -> Moment:
    """`match` is a number or an id. The event may be given in the id or beside it."""
    if not isinstance(match, str):
        return Moment(match, event)
    if not (found := _ID.fullmatch(match.strip().lower())):
        raise InputError(
            f"{match[:100]!r} names no match. Give its number, such as 24, or an id, such as m24 or m24e31."
        )
    if found[1]:
        return Moment(int(found[1]), event)
    named = Moment(int(found[2]), int(found[3]))
    if event not in (None, named.event):
        raise InputError(f"{named.id()} names event {named.event}, and event {event} is given too. Give one.")
    return named


@overload
def match_number(match: int | str) -> int: ...
@overload
def match_number(match: None) -> None: ...
def match_number(match: int | str | None) -> int | None:
    """For what concerns a whole match, so that an event's id stands for the match that holds it."""
    return None if match is None else moment_of(match).match
