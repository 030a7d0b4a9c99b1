"""What a seat may order. A request is built only from what that seat's status has just told it."""

from collections.abc import Mapping
from functools import lru_cache

from ....engine import Action, Actions, Flag, Integer, OneOf, Request, Speech
from .forest import Civilization, Forest


def request(forest: Forest, seat: int, living: list[int]) -> Request:
    civ, options = forest.civs[seat], forest.options
    legal = _legal(
        rivals=tuple(rival for rival in living if rival != seat),
        offerers=tuple(offer.seat for offer in forest.offers if offer.target == seat),
        stars=options["stars"],
        top_price=min(options["max_price"], civ.energy),
        speech_limit=options["speech_limit"],
        no_arm=_why_not_arm(civ),
        no_strike=why_not_strike(forest, civ),
        no_offer="you cannot offer in the last round" if forest.round == options["rounds"] else None,
    )
    return Request(seat, legal, {"action": "wait"})


def all_orders(options: Mapping[str, int], seats: int) -> Actions:
    everyone = tuple(range(seats))
    return _legal(
        rivals=everyone,
        offerers=everyone,
        stars=options["stars"],
        top_price=options["max_price"],
        speech_limit=options["speech_limit"],
        no_arm=None,
        no_strike=None,
        no_offer=None,
    )


def _why_not_arm(civ: Civilization) -> str | None:
    if civ.exposed:
        return "you are exposed, and cannot arm until you have hidden"
    return "you are already armed" if civ.armed else None


def why_not_strike(forest: Forest, civ: Civilization) -> str | None:
    options = forest.options
    if forest.round + options["strike_delay"] > options["rounds"]:
        return "a strike would land after the last round"
    if civ.energy < options["strike_cost"]:
        return f"a strike costs {options['strike_cost']} energy, which is more than you have"
    return None


# The same few requests recur in every match, and building one costs more than resolving an order.
@lru_cache(maxsize=4096)
def _legal(
    *,
    rivals: tuple[int, ...],
    offerers: tuple[int, ...],
    stars: int,
    top_price: int,
    speech_limit: int,
    no_arm: str | None,
    no_strike: str | None,
    no_offer: str | None,
) -> Actions:
    alone = None if rivals else "no rival is alive"
    target, star = OneOf(rivals), Integer(1, stars)
    terms = {"target": target, "price": Integer(0, top_price, default=0), "peace": Flag(default=False)}
    actions = (
        Action("grow"),
        Action("hide"),
        Action("arm", closed=no_arm),
        Action("scan", {"target": target}, alone),
        Action("strike", {"target": target, "star": star}, alone or no_strike),
        Action("expose", {"target": target, "star": star}, alone),
        Action("offer", terms, alone or no_offer),
        Action("accept", {"target": OneOf(offerers)}, None if offerers else "you have no offer to accept"),
        Action("wait"),
    )
    return Actions(actions, Speech(speech_limit, rivals))
