"""What a game calls the stretches between two of its states."""

from .told import drawn_as

_USUAL = ("round",)
# In turn, by a game's name or its family's.
_PHASES = {"openspiel": ("turn",), "textarena": ("turn",), "werewolf": ("night", "day")}


def round_name(game_name: str, number: int) -> str:
    """Such as `round 3`, or `night 2` where the rounds are nights and days. Number 0 is before play."""
    phases = _PHASES.get(drawn_as(game_name), _USUAL) if number else _USUAL
    turn, phase = divmod(number - 1, len(phases))
    return f"{phases[phase]} {turn + 1}"
