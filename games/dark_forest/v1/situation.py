"""A seat's latest status in full, as it follows the history in a prompt. The wording is frozen."""

from ....engine import View
from .narration import Data, listed, terms, whereabouts


def situation(view: View) -> str:
    event = view.last("status")
    if event is None:
        raise ValueError("a Dark Forest request always follows a status")
    status = event.data
    lines = [own_words(view, status)]
    lines += [
        rival_words(status, seat, view.options["stars"]) for seat in status["living"] if seat != view.seat
    ]
    if dead := [seat for seat in range(view.seats) if seat not in status["living"]]:
        lines.append(f"Destroyed seats: {listed(dead)}.")
    lines += [_offer(offer, view.seat) for offer in status["offers"]]
    return "\n".join([*lines, *strike_words(status)])


def own_words(view: View, status: Data) -> str:
    armed = "armed" if status["armed"] else "unarmed"
    exposed = "exposed" if status["exposed"] else "not exposed"
    return (
        f"It is round {status['round']} of {view.options['rounds']}. You are seat {view.seat}, "
        f"at star {status['home']}: energy {status['energy']}, tech {status['tech']}, {armed}, {exposed}."
    )


def strike_words(status: Data) -> list[str]:
    return [
        f"Your strike at seat {strike['target']}, star {strike['star']}, lands in round {strike['lands']}."
        for strike in status["strikes"]
    ]


def rival_words(status: Data, seat: int, stars: int) -> str:
    own_list, known_to = status["lists"][seat], status["known_to"][seat]
    where = f"at any of its {stars} stars" if len(own_list) == stars else whereabouts(own_list)
    # "At most", since scans that went unnoticed may have made the real list shorter.
    known = "it knows your home" if known_to == 1 else f"its list for you has at most {known_to} stars"
    peace = " You promised each other peace." if seat in status["pacts"] else ""
    return f"Seat {seat} is {where}; {known}.{peace}"


def _offer(offer: Data, seat: int) -> str:
    if offer["seat"] == seat:
        return f"Seat {offer['target']} may now accept your offer: {terms(offer)}."
    return f"Seat {offer['seat']} offers you, this round only, {terms(offer)}."
