"""TextArena's games, as the family `textarena:ID`. Only playing one needs the library."""

from functools import partial

from ...engine import Game, Secret
from ...engine.game import Library
from ..families import VERSION
from ..quoting import quote
from .entries import data, entries
from .play import SEED, play
from .setups import check_setup
from .wording import INSTRUCTIONS, WHERE_THE_RULES_ARE, conversation, narrate

_WRAPPED = ("-raw", "-train")


def names() -> list[str]:
    return list(entries())


def refusal(name: str) -> str | None:
    stem, version, suffix = name.partition("-v0")
    for group in data()["refused"]:
        if stem in group["names"]:
            return group["reason"]
    if (entry := entries().get(stem + version)) is None:
        return None
    variant = suffix.removesuffix("-raw").removesuffix("-train").removeprefix("-")
    if variant and variant not in entry.variants:
        return None
    changed = ", ".join(f"{key} = {quote(value)}" for key, value in entry.variants.get(variant, {}).items())
    same = f"textarena:{entry.name}" + (f" with {changed}" if changed else "")
    return f"is {same}{', in other wrappers' if suffix.endswith(_WRAPPED) else ''}, so play that"


def build(name: str, library: Library) -> Game:
    entry = entries()[name]
    return Game(
        f"textarena:{name}",
        VERSION,
        partial(play, entry),
        f"{entry.summary}\n\n{WHERE_THE_RULES_ARE}\n\n{INSTRUCTIONS}",
        seats=entry.seats,
        options=entry.options,
        summary=entry.summary,
        # One draw seeds all that TextArena deals, and TextArena does not say who may know what.
        secrets=[Secret.unknown(SEED)],
        narrate=narrate,
        headline="score" if entry.seats.high == 1 else "rating",
        conversation=partial(conversation, entry),
        library=library,
        check_setup=partial(check_setup, entry),
    )
