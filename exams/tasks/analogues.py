"""The prompts of `tasks = "novelty"`: open questions that no rule scores."""

from ... import rules
from ...games.exam.shapes import Task


def novelty_tasks() -> list[Task]:
    data = rules.tables("novelty/prompts-1.toml")
    return [
        {"id": name, "subject": "", "turns": [data["form"].format(statement=statement, words=data["words"])]}
        for name, statement in data["statements"].items()
    ]
