"""Where a seat stands, as it follows the history in a prompt. It is worked out from that history alone. Frozen."""

from collections.abc import Iterator

from ....engine import Actions, Event, View
from .narration import finding, listed, with_article

_TASKS = {
    "whisper": 'Whisper to the other wolf in "say", or leave that out. Each of you will then name a victim.',
    "kill": "Name the victim.",
    "inspect": "Choose whom to inspect.",
    "protect": "Choose whom to protect. A seat that you protected last night is not a choice.",
    "vote": "The talk is over. Vote for a seat to exile.",
}


def situation(view: View) -> str:
    events, legal = view.events, view.request.legal
    role, night = view.last("role"), view.last("night")
    if role is None or night is None or not isinstance(legal, Actions):
        raise ValueError("a Werewolf request always follows a role and a night")
    action, day = legal.actions[0].name, night.data["day"]
    dead = {e.data["seat"]: e for e in events if e.kind in ("dawn", "exile") and e.data["seat"] is not None}
    lines = [
        f"It is {'day' if action in ('speak', 'vote') else 'night'} {day}. "
        f"You are seat {view.seat}, {with_article(role.data['role'])}.",
        *_secrets(view),
        f"Living seats: {listed(seat for seat in range(view.seats) if seat not in dead)}.",
    ]
    if dead:
        lines.append(f"Dead: {'; '.join(map(_fate, dead.values()))}.")
    if action == "speak":
        spoken = sum(
            e.kind == "speech" and (e.data["day"], e.data["seat"]) == (day, view.seat) for e in events
        )
        task = f"It is your turn to speak, in lap {spoken + 1} of {view.options['laps']}. The vote follows the last lap."
    else:
        task = _TASKS[action]
    return "\n".join([*lines, task])


def _secrets(view: View) -> Iterator[str]:
    if pack := view.last("pack"):
        yield f"The other wolf is seat {listed(seat for seat in pack.data['seats'] if seat != view.seat)}."
    found = {e.data["target"]: e.data["wolf"] for e in view.events if e.kind == "inspection"}
    if found:
        yield f"You have inspected: {'; '.join(f'seat {s}, {finding(wolf)}' for s, wolf in found.items())}."


def _fate(event: Event) -> str:
    seat, day = event.data["seat"], event.data["day"]
    if event.kind == "dawn":
        return f"seat {seat}, killed in night {day}"
    return f"seat {seat}, {with_article(event.data['role'])}, exiled on day {day}"
