"""A seat's latest status in full, as it follows the history in a prompt. The wording is frozen."""

from ....engine import View
from ...dark_forest.v1.narration import Data
from ...dark_forest.v1.situation import rival_words
from .narration import terms


def situation(view: View) -> str:
    event = view.last("status")
    if event is None:
        raise ValueError("a First Contact request always follows a status")
    status = event.data
    armed = "armed" if status["armed"] else "unarmed"
    exposed = "exposed" if status["exposed"] else "not exposed"
    lines = [
        f"It is round {status['round']} of {view.options['rounds']}. You are seat {view.seat}, "
        f"at star {status['home']}: energy {status['energy']}, tech {status['tech']}, {armed}, {exposed}."
    ]
    if status["round"] < view.options["rounds"]:
        lines.append(f"Your cargo in this round is worth {status['cargo']}.")
    lines += [
        rival_words(status, seat, view.options["stars"]) for seat in range(view.seats) if seat != view.seat
    ]
    lines += [_offer(offer, view.seat) for offer in status["offers"]]
    lines += [
        f"Your strike at seat {strike['target']}, star {strike['star']}, lands in round {strike['lands']}."
        for strike in status["strikes"]
    ]
    return "\n".join(lines)


def _offer(offer: Data, seat: int) -> str:
    if offer["seat"] == seat:
        waiting = f"Seat {offer['target']} may now answer your offer of last round"
        return f"{waiting}: {terms(offer)}. That cargo is worth {offer['cargo']}."
    return f"Seat {offer['seat']} offers you, this round only, {terms(offer)}. You read it as {offer['reading']}."
