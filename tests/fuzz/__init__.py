"""Fuzzing harnesses. Each has `seeds()`, `mutate(data, mutator)` and `check(data)`, and needs no atheris."""

from pathlib import Path

GOLDEN = Path(__file__).parent.parent / "golden"
TARGETS = (
    *("replay", "calllog", "packet", "folder"),  # what darkforest stores
    *("response", "order", "move", "answer", "verdict"),  # what servers and models send
    *("spec", "userfile", "imported", "episode", "phrase"),  # what users give
)
