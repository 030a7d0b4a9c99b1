"""Readable views and orders. A game that has a rulebook has a module here of its name, with a PRESENTATION."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from ..presentation import Presentation


@cache
def presentation_of(name: str) -> type[Presentation]:
    """`name` is on the allow-list."""
    module = f"{__name__}.{name}"
    return import_module(module).PRESENTATION if find_spec(module) else Presentation
