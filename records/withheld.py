"""Read records of which a release has withheld a part. What stands in for it is plainly marked."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ..replays import commitments
from ..replays.commitments import WITHHELD, Withheld

# Free text that a release may withhold.
_SEALED = (
    "base_url",
    "api_key_env",
    "headers",
    "headers_env",
    "instructions",
    "extra",
    "python",
    "command",
    "rubric",
    "options",
    "panel",
)
# Left out, these would make it another kind of agent, or one that had no instructions.
_STAND_INS: dict[str, Any] = {
    "python": f"{WITHHELD}:{WITHHELD}",
    "command": [WITHHELD],
    "instructions": WITHHELD,
}

ATTESTED = "The organiser's results over all matches are attested, not recomputed: see the packet's tables/*-attested.json."


_Record = TypeVar("_Record", bound=Mapping[str, object])


def marked(record: _Record) -> _Record:
    """A log's record as it is shown. The type of each sealed field allows for the word that stands in for it."""
    shown: Any = {**record, **dict.fromkeys(commitments.withheld_in(record), WITHHELD)}
    return shown


def marked_text(text: str | Withheld) -> str:
    return text if isinstance(text, str) else WITHHELD


def withheld_words(withheld: int, scheduled: int, left: int) -> str:
    """For whatever counts or lists matches. `left` is the number that can be read."""
    rest = "Outcomes and opinions here rest on the others alone." if left else "No outcome can be shown."
    verb = "is" if withheld == 1 else "are"
    return f"{withheld:,} of {scheduled:,} matches {verb} withheld: played, but not in this packet. {rest} {ATTESTED}"


def readable_plan(stored: dict[str, Any]) -> Any:
    """`plan.json` with its sealed values opened, and in a shape that still is a plan."""
    data = commitments.opened(stored)
    match data:
        case {"spec": {"agents": list()}}:
            spec = data["spec"]
            spec["agents"] = [readable_agent(agent) for agent in spec["agents"]]
            if isinstance(spec.get("judges"), list):
                judges: Any = spec["judges"]
                spec["judges"] = [
                    readable_agent(j) for j in judges if "panel" not in commitments.withheld_in(j)
                ]
        case _:
            pass
    return data


def sealed_settings(entry: Mapping[str, Any]) -> dict[str, Any]:
    """An agent or a judge as a plan stores it."""
    return {key: commitments.seal(value) if key in _SEALED else value for key, value in entry.items()}


def readable_agent(entry: Any) -> Any:
    """An agent or a judge, with its sealed values opened, in a shape that still is one."""
    if not (absent := commitments.withheld_in(entry)):
        return entry
    kept = {key: value for key, value in entry.items() if key not in absent}
    return kept | {key: value for key, value in _STAND_INS.items() if key in absent}
