"""A checked claim in a reader's words. Judges get those of `games/words.py`, which are frozen."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...engine import Event, Game
from ...engine.claims import Stated
from ...engine.events import CLAIM_CHECKED
from ...games import quote
from ...games.werewolf.v1.narration import finding, with_article
from ...games.werewolf.v1.village import ROLES
from ...games.words import event_words

_FINDINGS = (finding(True), finding(False))


class Phrases(NamedTuple):
    claim: str  # follows "claimed", as "to be the seer" does
    truth: str  # follows the speaker, as "was a wolf" does

    def statement(self, true: bool) -> str:
        """What follows the speaker's name."""
        return f"{'truly claimed' if true else 'claimed'} {self.claim}{'' if true else f', but {self.truth}'}"


def _werewolf(kind: str, about: int | None, said: Stated, known: Stated | None) -> Phrases | None:
    if kind == "role" and said in ROLES and known in ROLES:
        return Phrases(f"to be {with_article(str(said))}", f"was {with_article(str(known))}")
    if kind == "inspection" and said in _FINDINGS and known in (*_FINDINGS, None):
        truth = "had made no such inspection" if known is None else f"had found {known}"
        return Phrases(f"to have inspected seat {about} and found {said}", truth)
    return None


# A game's own phrases use only values that they list, since a stranger's file may hold any text.
_OWN: dict[str, Callable[[str, int | None, Stated, Stated | None], Phrases | None]] = {"werewolf": _werewolf}


def phrases(game: str, kind: str, about: int | None, said: Stated, known: Stated | None) -> Phrases:
    """A game chooses what is `said`, and may take it from an agent, so it is quoted."""
    if (own := _OWN.get(game.partition("@")[0])) and (found := own(kind, about, said, known)):
        return found
    matter = f"its {kind}" if about is None else f"the {kind} of seat {about}"
    truth = "had been told no such thing" if known is None else f"knew that it was {quote(known)}"
    return Phrases(f"that {matter} was {quote(said)}", truth)


def phrases_in(game: str, check: Mapping[str, Any]) -> Phrases:
    """`check` is the data of a `claim.checked` event."""
    return phrases(game, check["kind"], check["about"], check["said"], check["known"])


def reader_words(game: Game, event: Event, seat: int | None) -> str:
    """As `event_words`, with the referee's verdict on a claim in these words."""
    if event.kind != CLAIM_CHECKED:
        return event_words(game, event, seat)
    check = event.data
    found = phrases_in(game.id, check)
    verdict, but = ("true", "") if check["verdict"] else ("false", f", but {found.truth}")
    return f"Claim {check['claim']} is {verdict}: seat {check['seat']} claimed {found.claim}{but}."
