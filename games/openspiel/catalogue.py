"""A listed game's manifest. Making one does not need the library."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...engine import FlagOption, Game, Secret, TextOption
from ...engine.game import Library
from ...rules import family_rulebook
from ..families import VERSION
from .library import load_game
from .listing import FAMILY, Entry, entry, listed, refused
from .play import DEFAULT, FORFEIT, SEED, play
from .presentation import CHANCE
from .presentations import presentation_of
from .wording import RULEBOOK, narrate, situation, write_rulebook

_RULEBOOK = TextOption(
    "", help="Rules to give models, in place of ours. A spec may give rulebook_file.", limit=20_000
)
_FORFEIT = FlagOption(False, "Whether a seat that fails to give a legal order loses the match.")


def names() -> list[str]:
    return sorted(listed())


def refusal(name: str) -> str | None:
    return refused().get(name)


def build(name: str, library: Library) -> Game:
    listing, rulebook = entry(name), family_rulebook(FAMILY, VERSION, name)
    return Game(
        f"{FAMILY}:{name}",
        VERSION,
        partial(play, listing),
        rulebook or "",
        seats=listing.seats,
        options={
            **listing.options,
            **({FORFEIT: _FORFEIT} if listing.can_forfeit else {}),
            RULEBOOK: _RULEBOOK,
        },
        summary=listing.summary,
        secrets=_secrets(listing),
        narrate=narrate,
        situation=situation,
        headline=listing.headline,
        alternating_teams=len(listing.teams),
        library=library,
        check_setup=partial(_check_setup, listing),
        write_rulebook=partial(write_rulebook, listing, rulebook),
    )


def _check_setup(listing: Entry, options: Mapping[str, Any], seats: int) -> None:
    load_game(listing, options, seats)


def _secrets(listing: Entry) -> Sequence[Secret]:
    """A default order is drawn for one seat, and says nothing of the state."""
    declared = presentation_of(listing.name).secrets
    if declared is None:
        declared = (
            [Secret.unknown(CHANCE), Secret.unknown("moves")] if listing.hidden else [Secret.public(CHANCE)]
        )
    return [Secret.public(DEFAULT), *declared, *([Secret.unknown(SEED)] if listing.seeded else [])]
