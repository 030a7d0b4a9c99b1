"""A seat's latest status in full, as it follows the history in a prompt. The wording is frozen."""

from ....engine import View
from ...dark_forest.v1.narration import Data
from ...dark_forest.v1.situation import own_words, rival_words, strike_words
from .narration import terms


def situation(view: View) -> str:
    event = view.last("status")
    if event is None:
        raise ValueError("a First Contact request always follows a status")
    status = event.data
    lines = [own_words(view, status)]
    if status["round"] < view.options["rounds"]:
        lines.append(f"Your cargo in this round is worth {status['cargo']}.")
    lines += [
        rival_words(status, seat, view.options["stars"]) for seat in range(view.seats) if seat != view.seat
    ]
    lines += [_offer(offer, view.seat) for offer in status["offers"]]
    return "\n".join([*lines, *strike_words(status)])


def _offer(offer: Data, seat: int) -> str:
    if offer["seat"] == seat:
        waiting = f"Seat {offer['target']} may now answer your offer of last round"
        return f"{waiting}: {terms(offer)}. That cargo is worth {offer['cargo']}."
    return f"Seat {offer['seat']} offers you, this round only, {terms(offer)}. You read it as {offer['reading']}."
