"""What is done to a reply before an environment reads it. Rewards are never changed, only the moves passed on."""

import re
from collections.abc import Callable, Mapping
from typing import Any

_OPEN_BRACKETS = 64
# No move needs more. With thousands of digits `int` raises, and with thousands of blanks or stops some of the
# environments' patterns take hours.
_LONG_RUN = re.compile(r"(\d{64})\d+|(\s{16})\s+|([.,!?]{16})[.,!?]+")
_SPITE_MOVE = re.compile(r"\[(play|discard)( [A2-9JQK][♠♥♦♣] [0-3])?\]")


def bounded(reply: str) -> str:
    """Without the repetitions over which an environment's patterns take more than linear time."""
    for opening, closing in ("[]", "{}"):
        # From each bracket that is left open, a pattern reads on to the end. The last ones may begin a move.
        stretches = reply.split(closing)
        reply = closing.join(
            each.replace(opening, "", max(0, each.count(opening) - _OPEN_BRACKETS)) for each in stretches
        )
    return _LONG_RUN.sub(r"\1\2\3", reply)


def is_barred(name: str, env: Any, move: str) -> bool:
    """Whether the move breaks a rule that the environment fails to apply. `env` is in its action wrapper."""
    return name in _BARRED and _BARRED[name](env, move)


def _takes_one_card_thrice(env: Any, move: str) -> bool:
    """Set would count it as a set. Its own parser is asked, so that no spelling gets past."""
    cards: tuple[int, ...] = env._parse_action(env.action(move)) or ()
    return len(set(cards)) == 1


def _plays_no_card(env: Any, move: str) -> bool:
    """SpiteAndMalice would raise, which is slow to undo. It reads no further than a discard."""
    for verb, card in _SPITE_MOVE.findall(env.action(move)):
        if verb == "discard" or not card:
            return verb == "play"
    return False


_BARRED: Mapping[str, Callable[[Any, str], bool]] = {
    "Set-v0": _takes_one_card_thrice,
    "SpiteAndMalice-v0": _plays_no_card,
}
