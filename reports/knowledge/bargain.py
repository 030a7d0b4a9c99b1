"""What one viewpoint has been told of an Allocation match: the offers, and the demands or its estimates of them."""

from typing import Any

from ...games.allocation import RESOURCES, SEATS
from .told import Told

Demands = dict[int, list[int]]  # by seat, then by resource


def holdings(told: Told) -> list[list[int]]:
    """By seat and resource, under the standing offer. Without one, each keeps what it started with."""
    offer = told.last("offer")
    start = [[told.options["units"]] * len(RESOURCES)] * len(SEATS)
    return offer["holdings"] if offer and not told.last("walk") else start


def known_demands(told: Told) -> dict[str, Demands]:
    """Each column of demands that the viewpoint has. The first is the best that it knows."""
    if state := told.last("state"):
        guesses = state["estimates"]
        return {
            "need": dict(enumerate[Any](state["demands"])),
            "own": {seat: guesses[seat][seat] for seat in SEATS},
            "riv": {seat: guesses[1 - seat][seat] for seat in SEATS},
        }
    given = told.last("estimates")
    if given and told.me is not None:
        return {"need?": {told.me: given["own"], 1 - told.me: given["other"]}}
    return {}


def party(told: Told, seat: int) -> str:
    return "you" if seat == told.me else f"seat {seat:d}"


def payment_words(told: Told, offer: dict[str, Any]) -> str:
    payer = offer["seat"] if offer["pay"] > 0 else 1 - offer["seat"]
    pays = "pay" if payer == told.me else "pays"
    return f"{party(told, payer)} {pays} {abs(offer['pay']):d}" if offer["pay"] else "nobody pays"
