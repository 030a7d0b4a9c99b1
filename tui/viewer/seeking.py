"""The events that a reader can jump to, and their marks on the timeline."""

from collections.abc import Callable, Collection

from ...reports.browsing.story import Telling, is_failure, is_false_claim, is_violation
from ...reports.search.matching import fold, readings
from ..pictures import landmarks
from ..pictures.scene import FALSE

# Later ones are drawn over earlier ones.
_MARKS = {
    "cited event": ("*", "magenta"),
    "landmark": ("•", "yellow"),
    "trade": ("$", "green"),
    "strike": ("x", "bold yellow"),
    "false claim": (FALSE, "red"),
    "failure": ("!", "bold red"),
}


def wanted(what: str, telling: Telling, cited: Collection[int]) -> Callable[[int], bool]:
    """A test of a step. `what` names a kind of event, or is text to find after a double quote."""
    events, named = telling.events, landmarks(telling.header.game)
    if what.startswith('"'):
        phrase = fold(what[1:-1])
        # An event's words quote its speech as JSON does.
        return lambda step: any(phrase in fold(each) for each in readings(telling.words(step)))
    if what == "cited event":
        return lambda step: telling.cursors[step] in cited
    if test := {"failure": is_failure, "violation": is_violation, "false claim": is_false_claim}.get(what):
        return lambda step: test(events[step])
    named["landmark"] = frozenset[str]().union(*named.values())
    named["decision"] = frozenset({"order", "failure"})
    return lambda step: events[step].kind in named.get(what, ())


def marks(telling: Telling, cited: Collection[int]) -> dict[int, tuple[str, str]]:
    found: dict[int, tuple[str, str]] = {}
    for what, mark in _MARKS.items():
        for step in filter(wanted(what, telling, cited), range(len(telling.events))):
            found.pop(telling.cursors[step], None)
            found[telling.cursors[step]] = mark
    return found
