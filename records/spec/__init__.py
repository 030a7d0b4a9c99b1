"""The spec: what a user asks to have played. All of it is checked before anything is."""

from .loading import SpecSource, agent_for, check_rulebook, load_spec, load_variant
from .model import (
    MAX_MATCHES,
    MAX_RETRIES,
    Agent,
    BotAgent,
    CommandAgent,
    ImportedAgent,
    ModelAgent,
    Name,
    PersonAgent,
    PythonAgent,
    RunLimits,
    Spec,
    Strict,
    checked_name,
)
from .parsing import parse_spec
from .revising import capped, revised, under_rules, with_limits, without_design

__all__ = [
    "MAX_MATCHES",
    "MAX_RETRIES",
    "Agent",
    "BotAgent",
    "CommandAgent",
    "ImportedAgent",
    "ModelAgent",
    "Name",
    "PersonAgent",
    "PythonAgent",
    "RunLimits",
    "Spec",
    "SpecSource",
    "Strict",
    "agent_for",
    "capped",
    "check_rulebook",
    "checked_name",
    "load_spec",
    "load_variant",
    "parse_spec",
    "revised",
    "under_rules",
    "with_limits",
    "without_design",
]
