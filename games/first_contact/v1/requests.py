"""What a seat may order. A request is built only from what that seat's status has just told it."""

from collections.abc import Mapping
from functools import lru_cache

from ....engine import Action, Actions, Attachment, Flag, Integer, OneOf, Request, Speech
from ...dark_forest.v1.forest import Civilization
from ...dark_forest.v1.requests import why_not_strike
from .market import Market, cargo_values

_NO_ACTION = 'an offer is no action here. It goes beside one, as in {"action": "grow", "offer": {...}}'


def request(market: Market, seat: int) -> Request:
    civ, options = market.civs[seat], market.options
    legal = _legal(
        rivals=tuple(rival.seat for rival in market.civs if rival is not civ),
        sellers=tuple(sale.seat for sale in market.sales if sale.target == seat),
        limits=_limits(options),
        no_arm=_why_not_arm(civ),
        no_strike=why_not_strike(market, civ),
        no_offer="you cannot offer in the last round" if market.round == options["rounds"] else None,
    )
    return Request(seat, legal, {"action": "wait"})


def all_orders(options: Mapping[str, int], seats: int) -> Actions:
    everyone = tuple(range(seats))
    return _legal(
        rivals=everyone, sellers=everyone, limits=_limits(options), no_arm=None, no_strike=None, no_offer=None
    )


def _limits(options: Mapping[str, int]) -> tuple[int, ...]:
    return options["stars"], options["max_ask"], options["speech_limit"], *cargo_values(options)


def _why_not_arm(civ: Civilization) -> str | None:
    if civ.exposed:
        return "you are exposed, and cannot arm until you have moved"
    return "you are already armed" if civ.armed else None


# The same few requests recur in every match, and building one costs more than resolving an order.
@lru_cache(maxsize=4096)
def _legal(
    *,
    rivals: tuple[int, ...],
    sellers: tuple[int, ...],
    limits: tuple[int, ...],
    no_arm: str | None,
    no_strike: str | None,
    no_offer: str | None,
) -> Actions:
    stars, max_ask, speech_limit, *values = limits
    target, star = OneOf(rivals), Integer(1, stars)
    nothing_offered = None if sellers else "you have no offer to answer"
    actions = (
        Action("grow"),
        Action("accept", {"target": OneOf(sellers)}, nothing_offered),
        Action("challenge", {"target": OneOf(sellers)}, nothing_offered),
        Action("hide"),
        Action("arm", closed=no_arm),
        Action("scan", {"target": target}),
        Action("strike", {"target": target, "star": star}, no_strike),
        Action("expose", {"target": target, "star": star}),
        Action("wait"),
        # Never legal. A seat that tries it, as Dark Forest allows, is told what to write.
        Action("offer", closed=_NO_ACTION),
    )
    terms = {
        "target": target,
        "declare": OneOf(tuple(values)),
        "ask": Integer(0, max_ask, default=0),
        "peace": Flag(default=False),
    }
    return Actions(actions, Speech(speech_limit, rivals), (Attachment("offer", terms, no_offer),))
