"""What a case quotes of a run. Every quotation passes here, so that the release is always asked first."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from ...engine import Event
from ...games.registry import installed_game
from ...games.words import event_words
from ...judges.items import cited_event
from ...records.saved import reading, saved_matches
from ...replays import Damage, Replay
from ...replays.commitments import WITHHELD
from ..document import Block, Paragraph, Place, Quote, Source, Span
from ..phrasing.orders import order_words

_QUOTED, _LINKED = 4, 24  # of the events that one verdict cites
_EVENT = 400  # characters


def cut(text: str, most: int = 1500) -> Quote:
    return Quote(text[:most].strip(), omitted=len(text[most:]))


def withheld(what: str, why: str) -> Paragraph:
    return Paragraph(f"{what} is withheld: {why}.", "note")


@contextmanager
def well_formed(replay: Replay) -> Generator[None]:
    """A report re-executes nothing, so a stranger's event may have any shape under a familiar kind."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Damage("corrupt", "one of its events is not as the rules tell it", replay) from None


def _order_text(replay: Replay, index: int, event: Event) -> str:
    """Speech is what a judge usually cites, so it comes first. A rejected order is quoted as it was given."""
    order = event.data["order"]
    # Where seats order at once, the others' orders and rejections lie between an order and its own rejection.
    later = (each.kind for each in replay.events()[index + 1 :] if each.to == event.to)
    is_rejected = (
        next((kind for kind in later if kind in ("order", "failure", "rejected")), None) == "rejected"
    )
    words = order_words(replay.header.game, order, is_legal=not is_rejected)
    line = f"Seat {event.to[0]}{', by default' * (event.kind == 'default')}: {words}"
    said = cast(dict[str, Any], order).get("say") if isinstance(order, dict) else None
    return f"“{said}”\n{line}" if said else line


class Excerpts:
    def __init__(self, source: Source) -> None:
        self.saved, self._run, self._release = source
        self._game = installed_game(self.saved.plan.spec.game)
        self.replay = lru_cache(maxsize=16)(self._read)
        self._reasons: dict[int, str | None] = {}

    def _read(self, match: int) -> Replay:
        return next(saved_matches(self.saved.path, match))

    def match(self, match: int) -> Span:
        run = f" of run {self._run}" if self._run else ""
        return Span(f"match {match}{run}", opens=Place(match, None, self._run))

    def address(self, match: int, event: int) -> Span:
        return Span(f"m{match}e{event}", "code", Place(match, event, self._run))

    def refusal(self, *replays: Replay) -> Paragraph | None:
        """What to show in the place of anything from these matches. None if they may be quoted."""
        for replay in replays:
            match = replay.header.match
            if match not in self._reasons:
                self._reasons[match] = self._release.why_match(replay)
            if why := self._reasons[match]:
                return Paragraph(f"Match {match} is among those that are withheld: {why}.", "note")
        return None

    def question(self, text: str, match: int) -> Block:
        why = self._release.why_text("tasks", text, f"match {match}")
        return withheld("The question", why) if why else cut(text, 800)

    def rationale(self, text: str, match: int) -> Block:
        if text == WITHHELD:
            return Paragraph("The rationale is withheld from this packet.", "note")
        why = self._release.why_text("rationales", text, f"a verdict on match {match}")
        return withheld("The rationale", why) if why else cut(text)

    def event(self, replay: Replay, index: int, event: Event, lead: str = "Event ") -> Iterator[Block]:
        """Under its address. Ask `refusal` first."""
        seats, order = replay.header.seats, event.data.get("order")
        alone = not isinstance(event.to, str) and len(event.to) == 1 and 0 <= int(event.to[0]) < len(seats)
        whose = f", {'from' if event.kind == 'order' else 'to'} {seats[int(event.to[0])]}" if alone else ""
        yield Paragraph((lead, self.address(replay.header.match, index), whose), "note")
        if event.kind == "order" and isinstance(order, str):
            yield cut(order, _EVENT)
        elif event.kind in ("order", "default"):
            yield cut(_order_text(replay, index, event), _EVENT)
        else:
            yield cut(event_words(self._game, event, None) or event_words(None, event, None), _EVENT)

    def cited(self, cites: Sequence[str], replays: Sequence[Replay]) -> Iterator[Block]:
        """The events that a verdict on `replays` cites. Ask `refusal` first."""
        events = {each.header.match: (each, each.events()) for each in replays if cites}
        further: list[str | Span] = []
        for number, cite in enumerate(cites[:_LINKED]):
            match, index = cited_event(cite) or (-1, 0)
            if match not in events or index >= len(events[match][1]):
                yield Paragraph(f"It cites {cite[:40]}, which is no event of what it judged.", "note")
            elif number < _QUOTED:
                with reading(self.saved.path), well_formed(events[match][0]):
                    quoted = list(self.event(events[match][0], index, events[match][1][index], "Cites "))
                yield from quoted
            else:
                further += [", ", self.address(match, index)]
        if further:
            more = f" and {len(cites) - _LINKED:,} more" if cites[_LINKED:] else ""
            yield Paragraph(("It also cites ", *further[1:], f"{more}."), "note")
