"""A judged item as a case: who is in it, what they were asked and wrote, and what a judge said of it."""

from collections.abc import Iterator, Sequence

from ...judges.items import Item, Subject
from ..agreement.results import Seat
from ..document import Block, Heading, Paragraph, Sides, Span
from .excerpts import Excerpts, cut

UNSETTLED = {
    "flip": "Flips with the order",
    "split": "Split",
    "unparsed": "Could not be read",
    "failed": "Call failed",
    "too_long": "Too long to judge",
}
NO_RATIONALE = Paragraph("No rationale is on record. Raw replies are not shown.", "note")


class JudgedItem:
    """One seat or two. If a match of theirs is withheld, so is each rationale, which may quote it."""

    def __init__(self, excerpts: Excerpts, seats: Sequence[Seat], turn: int | None) -> None:
        self._excerpts, self.seats = excerpts, seats
        self._replays = [excerpts.replay(seat.match) for seat in seats]
        self._item = Item(tuple(map(Subject, self._replays, (seat.seat for seat in seats))), turn)
        self._refusal = excerpts.refusal(*self._replays)

    def heading(self) -> Heading:
        first, *others = dict.fromkeys(seat.match for seat in self.seats)
        where: list[str | Span] = [self._excerpts.match(first)]
        if others:
            where += [" and ", self._excerpts.match(others[0])]
        elif len(self.seats) == 2:
            where.append(f", seats {self.seats[0].seat} and {self.seats[1].seat}")
        if self._item.turn:
            where.append(f", turn {self._item.turn}")
        faint = [Span(e, "faint") if isinstance(e, str) else Span(e.text, "faint", e.opens) for e in where]
        return Heading((" v ".join(seat.agent for seat in self.seats), " ", *faint))

    def contents(self) -> Iterator[Block]:
        """The question, and what each seat wrote."""
        if self._refusal:
            yield self._refusal
            return
        item = self._item
        asked = [q.text for q in item.subjects[0].questions() if item.turn in (None, q.turn or 1)]
        if asked:
            yield Heading("Question", 2)
            yield self._excerpts.question("\n\n".join(asked), self.seats[0].match)
        texts = [[item.text(i)] if item.turn else subject.texts() for i, subject in enumerate(item.subjects)]
        written = ["\n".join(text for text in each if text.strip()) for each in texts]
        if any(written) or any(seat.failed for seat in self.seats):
            yield Sides([_written(*each) for each in zip(self.seats, written, strict=True)])
        else:
            yield Paragraph("Neither contestant said anything." if texts[1:] else "It said nothing.", "note")

    def verdict(self, judge: str, preference: int | str | None) -> Heading:
        if isinstance(preference, int):
            return Heading(f"{judge} prefers {self.seats[preference].agent}", 2)
        if preference in UNSETTLED:
            return Heading(f"{judge}: {UNSETTLED[preference].lower()}", 2)
        return Heading(f"{judge} calls it a tie", 2)

    def reasons(self, rationale: str | None, cites: Sequence[str]) -> Iterator[Block]:
        """A verdict's rationale, and the events that it cites."""
        if self._refusal:
            return
        if rationale:
            yield self._excerpts.rationale(rationale, self.seats[0].match)
        yield from self._excerpts.cited(cites, self._replays)


def _written(seat: Seat, text: str) -> list[Block]:
    said = cut(text) if text else Paragraph("Nothing.", "note")
    failure = [Paragraph(Span(seat.failure, "bad"), "note")] if seat.failure else []
    return [Heading(f"{seat.agent} wrote", 2), said, *failure]
