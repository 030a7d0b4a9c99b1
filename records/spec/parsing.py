"""Check the shape of a spec, and nothing else. This is all that a saved plan goes through."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from ...inputs.userfiles import Place
from ...inputs.validation import Where, kind_of, refusal, validated
from ..judge_spec import parse_judges
from .model import Agent, BotAgent, CommandAgent, ImportedAgent, ModelAgent, PersonAgent, PythonAgent, Spec

_KINDS: dict[str, type[Agent]] = {
    "bot": BotAgent,
    "model": ModelAgent,
    "python": PythonAgent,
    "command": CommandAgent,
    "imported": ImportedAgent,
    "person": PersonAgent,
}


def parse_spec(data: Mapping[str, Any], where: Where, folder: Path | None = None) -> Spec:
    """Check a spec's shape only, so that a saved run opens whether or not its game and bots are installed.

    With a `folder`, the rubrics that its judges name are read in.
    """
    if data.get("judges") is not None:
        data = {**data, "judges": parse_judges(data["judges"], where, folder) or None}
    entries = data.get("agents")
    if isinstance(entries, list):
        read = [_agent(entry, where, ("agents", i)) for i, entry in enumerate(cast(list[Any], entries))]
        data = {**data, "agents": [agent for agent, _ in read]}
        if references := sorted(agent.name for agent, is_reference in read if is_reference):
            data = {**data, "references": references}
    elif entries is not None:
        raise refusal(
            where, ("agents",), "must be a list. Open each agent with [[agents]], in double brackets."
        )
    spec = validated(Spec, dict(data), where)
    seen: set[str] = set()
    for index, agent in enumerate(spec.agents):
        if agent.name in seen:
            message = f"{agent.name!r} is the name of an earlier agent. Give each agent a name of its own."
            raise refusal(where, ("agents", index, "name"), message)
        seen.add(agent.name)
    return spec


def nowhere(place: Place) -> str:
    return ""


def _agent(entry: Any, where: Where, place: Place) -> tuple[Agent, bool]:
    """Also whether it is a reference, which is its part in one run and no setting of the agent."""
    if not isinstance(entry, dict):
        raise refusal(where, place, 'must be a table, such as { name = "a", bot = "random" }.')
    table = dict(cast(dict[str, Any], entry))
    if not isinstance(is_reference := table.pop("reference", False), bool):
        raise refusal(where, (*place, "reference"), "must be true or false.")
    needs = "needs exactly one of the keys bot, model, python and command."
    kind = kind_of(table, _KINDS, where, place, needs, ["name", "reference"])
    named = {"name": table[kind]} if isinstance(table[kind], str) else {}
    return validated(_KINDS[kind], named | table, where, place), is_reference
