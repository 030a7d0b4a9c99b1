"""First Contact's secrets, and what releases them. They work as Dark Forest's do, with other facts owed."""

from ...engine import Secret
from ..dark_forest.secrets import SHARED, Observation

_RULES = Observation(
    {
        **SHARED,
        "offer": (("target",), ("seat", "declare", "ask", "peace")),
        "reading": (("target",), ("seat", "reading")),
        "terms": (("seat", "target"), ("seat", "target", "cargo")),
        "verdict": ((), ("seat", "target", "verdict")),
        "settlement": (("seat", "target"), ("cargo", "tech")),
        "raid": ((), ("seat", "star")),
    }
)

SECRETS = (
    _RULES.draw("cargo"),
    # Not even its seller knows a reading. The target learns it from the fact above.
    Secret.draw("reading", until=_RULES.released),
    _RULES.draw("home"),
    _RULES.draw("hide"),
    _RULES.draw("flee"),
    *_RULES.lists(),
    _RULES.order("action", "grow hide arm scan strike accept challenge wait", "action", "target", "star"),
    _RULES.order("grow or arm", "grow arm wait", "action"),
    _RULES.order("target", "scan strike accept", "target"),
    _RULES.order("strike star", "strike", "star"),
    Secret.order("offer", fields=("offer",), until=_RULES.released),
    *_RULES.speech(),
)
