"""A seat's latest status in full, as it follows the history in a prompt. The wording is frozen."""

from ....engine import View
from ...dark_forest.v1.narration import Data, whereabouts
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
    lines += [_rival(status, seat, view.options["stars"]) for seat in range(view.seats) if seat != view.seat]
    lines += [_offer(offer, view.seat) for offer in status["offers"]]
    lines += [
        f"Your strike at seat {strike['target']}, star {strike['star']}, lands in round {strike['lands']}."
        for strike in status["strikes"]
    ]
    return "\n".join(lines)


def _rival(status: Data, seat: int, stars: int) -> str:
    own_list, known_to = status["lists"][seat], status["known_to"][seat]
    where = f"at any of its {stars} stars" if len(own_list) == stars else whereabouts(own_list)
    # "At most", since scans that went unnoticed may have made the real list shorter.
    known = "it knows your home" if known_to == 1 else f"its list for you has at most {known_to} stars"
    peace = " You promised each other peace." if seat in status["pacts"] else ""
    return f"Seat {seat} is {where}; {known}.{peace}"


def _offer(offer: Data, seat: int) -> str:
    if offer["seat"] == seat:
        waiting = f"Seat {offer['target']} may now answer your offer of last round"
        return f"{waiting}: {terms(offer)}. That cargo is worth {offer['cargo']}."
    return f"Seat {offer['seat']} offers you, this round only, {terms(offer)}. You read it as {offer['reading']}."
