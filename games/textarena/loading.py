"""Load a private copy of the TextArena modules that one game needs.

The environments draw from the `random` module, print, and list folders in the file system's order. Swapping the
state of `random` or of `sys.stdout` round each call would disturb, and be disturbed by, any other thread. So the
modules are run with stand-ins for those names, and nothing that the rest of the process uses is touched.

The package's `__init__` files are never run. They import its online client and NLTK, which takes seconds, opens a
socket and turns off a warning about insecure requests.
"""

import builtins
import os
import random
import re
import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distribution
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_PACKAGE = "textarena"
# One call at a time, since there is one stand-in for `random`, and Sokoban builds its rooms in global variables.
_lock = threading.Lock()


class _RandomModule:
    """Stands in for the module `random`, with the generator of the match that is being stepped."""

    Random = random.Random
    generator: random.Random | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.generator, name)


_random = _RandomModule()


@contextmanager
def drawing_from(generator: random.Random) -> Generator[None]:
    """Every call into TextArena, `load` included, is made within this."""
    with _lock:
        _random.generator = generator
        try:
            yield
        finally:
            _random.generator = None


@cache
def load(name: str) -> Any:
    """The module of a dotted name, such as textarena.core."""
    spec = spec_from_file_location(f"{__name__}:{name}", _path(name).with_suffix(".py"))
    assert spec and spec.loader
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import, "print": _print}
    spec.loader.exec_module(module)
    return module


class _Package:
    """Stands in for the package, of which the environments use the names of two modules."""

    def __getattr__(self, name: str) -> Any:
        core = load("textarena.core")
        return getattr(core if hasattr(core, name) else load("textarena.state"), name)


def _path(name: str) -> Path:
    """Taken from the distribution whose version the replay names, and not from whatever is first on `sys.path`."""
    return Path(str(distribution(_PACKAGE).locate_file(name.replace(".", "/"))))


def _print(*_: Any, **__: Any) -> None:
    pass


def _sorted_listing(folder: str) -> list[str]:
    return sorted(file.name for file in Path(folder).iterdir())


def _compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A search for `.*X` finds the same from the starts of lines alone, and then takes linear time."""
    return re.compile(f"(?m:^){pattern}" if pattern.startswith(".*") else pattern, flags)


_STAND_INS: dict[str, Any] = {
    _PACKAGE: _Package(),
    "random": _random,
    "re": SimpleNamespace(**vars(re) | {"compile": _compile}),
    "os": SimpleNamespace(path=os.path, listdir=_sorted_listing),
    "importlib": SimpleNamespace(resources=SimpleNamespace(files=_path)),
}


def _import(
    name: str, scope: Any = None, inner: Any = None, names: Sequence[str] = (), level: int = 0
) -> Any:
    if name.startswith(f"{_PACKAGE}."):
        return load(name)
    return _STAND_INS.get(name.partition(".")[0]) or __import__(name, scope, inner, names, level)
