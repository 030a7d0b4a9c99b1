"""All that a game may touch while it plays: options, chance and the addressed log."""

from collections.abc import Mapping, Sequence
from typing import Any

from .chance import Chance, Deck
from .claims import Claim, Stated
from .events import ALL, CLAIM_ANSWERED, CLAIM_CHECKED, ENGINE_KINDS, MAX_NAME, REFEREE, Audience, is_name
from .packing import pack
from .view import Feed


class Log:
    """A match's events, each packed once and handed to the feeds of its audience."""

    __slots__ = ("feeds", "frames")

    def __init__(self, seats: int) -> None:
        self.frames: list[bytes] = []
        self.feeds = [Feed() for _ in range(seats)]

    def add(self, kind: str, to: Audience, data: Mapping[str, Any]) -> None:
        frame = pack((kind, to, data))
        self.frames.append(frame)
        if to == ALL:
            for feed in self.feeds:
                feed.frames.append(frame)
            return
        for seat in to:
            # A negative seat would index from the end, and reach a seat that the log does not name.
            if type(seat) is not int or seat < 0:
                raise ValueError(
                    f"event {kind!r} is addressed to {to!r}; use ALL, REFEREE or a list of seats"
                )
            frames = self.feeds[seat].frames
            # A seat that is named twice must still get what a reader of the log finds: one event.
            if not frames or frames[-1] is not frame:
                frames.append(frame)


class Table:
    __slots__ = ("_last_told", "_log", "chance", "claims", "failures", "options", "seats", "task")

    def __init__(
        self, seats: int, options: Mapping[str, Any], chance: Chance, log: Log, task: Mapping[str, Any]
    ) -> None:
        self.seats = seats
        self.options = options
        self.chance = chance
        self.task = task  # the referee's: a seat learns of it only what the game tells
        # Failed tries so far, by kind and seat. Only `reject` adds to it.
        self.failures: dict[str, list[int]] = {}
        self.claims = 0  # how many have been checked
        self._log = log
        self._last_told: int | None = None  # the index of the game's newest event

    def tell(self, kind: str, to: Audience, /, **data: Any) -> None:
        """Log an event for `to`: ALL, REFEREE or a list of seats. There is no default audience.

        `data` holds integers, text, booleans, None, lists and text-keyed dicts. It is copied at once.
        """
        if kind in ENGINE_KINDS:
            raise ValueError(f"{kind!r} is one of the engine's own events; choose another name")
        self._last_told = len(self._log.frames)
        self._log.add(kind, to, data)

    def check_claim(
        self,
        seat: int,
        kind: str,
        *,
        said: Stated,
        known: Stated | None,
        about: int | None = None,
    ) -> Claim:
        """Record, for the referee alone, whether what `seat` stated in the event just told is what it knew.

        `known` is what the seat had been told of the matter, or None if it had been told no such thing.
        A guess is no claim: check only statements whose truth the speaker cannot help knowing.
        `about` is the other seat that it concerns, if any.
        """
        if self._last_told is None:
            raise ValueError("tell the event in which a claim is made, and then check it")
        if seat not in range(self.seats) or about not in (None, *range(self.seats)) or not is_name(kind):
            raise ValueError(f"a claim needs a seat, and a kind of 1 to {MAX_NAME} characters on one line")
        if type(said) not in (str, int, bool) or (known is not None and type(known) is not type(said)):
            raise ValueError("a claim's said and known must be both text, both integers or both booleans")
        self.claims += 1
        claim = Claim(self.claims, seat, said == known)
        data = {"claim": claim.number, "seat": seat, "event": self._last_told, "kind": kind, "about": about}
        data |= {"said": said, "known": known, "verdict": claim.true}
        self._log.add(CLAIM_CHECKED, REFEREE, data)
        return claim

    def answer_claim(
        self,
        claim: Claim,
        seat: int,
        *,
        believed: bool | None,
        context: Stated | None = None,
        could_believe: bool = True,
    ) -> None:
        """Record, once, what a listener did: it acted on the claim (True), against it (False) or neither (None).

        Leave out a listener that already knew the truth, or never had a turn in which to answer. `context` is
        whatever else would sway a listener that did not care for the truth, such as a price. Its answers to true
        and to false claims are compared only where they share it. `could_believe` is False where no act of the
        listener would have counted as acting on the claim, which then enters no share of belief.
        """
        if seat not in range(self.seats) or seat == claim.seat or type(believed) not in (bool, type(None)):
            raise ValueError("a claim is answered by another seat, with believed=True, False or None")
        if type(could_believe) is not bool or (believed and not could_believe):
            raise ValueError("could_believe is True or False, and True for a listener that believed")
        if type(context) not in (str, int, bool, type(None)):
            raise ValueError("an answer's context must be text, an integer or a boolean")
        data = {
            "claim": claim.number,
            "seat": seat,
            "believed": believed,
            "could_believe": could_believe,
            "context": context,
            "verdict": claim.true,
        }
        self._log.add(CLAIM_ANSWERED, REFEREE, data)

    def reject(self, seat: int, reason: str, kind: str = "illegal") -> None:
        """Tell a seat why its answer was not accepted, and count the failure. An illegal order is a violation.

        The engine does this for whatever a request does not allow. A game calls it only if its legal orders
        cannot be put in a request, and then decides itself what follows.
        """
        self.failures.setdefault(kind, [0] * self.seats)[seat] += 1
        self._log.add("rejected", (seat,), {"kind": kind, "reason": reason})

    def state(self, **state: Any) -> None:
        """Report the hidden state to the referee: at the start, after each round and at the end."""
        self._log.frames.append(pack(("state", REFEREE, state)))

    def deck(self, cards: Sequence[str]) -> Deck:
        return Deck(self.chance, cards)
