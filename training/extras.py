"""Import an adapter's library, or say how to install it."""

from importlib import import_module
from typing import Any

from ..engine import InputError


def library(module: str, extra: str) -> Any:
    """Untyped, since the type checker runs where the library may not be installed."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:
            raise
        raise InputError(
            f"This adapter needs {error.name}. Install the extra: pip install 'darkforest[{extra}]'"
        ) from None
