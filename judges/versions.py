"""Which versions of the reader, of masking and of the comparison of models' names a set of judgments is made with.

A set keeps those that it began with, since `verify` rebuilds its prompts and verdicts. A set that names none
is from before there was a choice, and has version 1 of each.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from ..games.masking_v2 import MASKING_VERSION
from ..replays import Damage

READER_VERSION = 2
NAMING_VERSION = 2


class Versions(NamedTuple):
    """The fields are named as in a set's settings. The defaults are those of a new set."""

    reader_version: int = READER_VERSION
    masking_version: int = MASKING_VERSION
    naming_version: int = NAMING_VERSION

    @classmethod
    def recorded_in(cls, settings: Mapping[str, Any]) -> Self:
        """Raises Damage for a version that this release does not have."""
        found = cls(*(settings.get(name, 1) for name in cls._fields))
        for name, version, newest in zip(cls._fields, found, cls(), strict=True):
            if type(version) is not int or version < 1:
                raise Damage("corrupt", f"judge.json has a {name} that is no version")
            if version > newest:
                raise Damage("incomplete", f"judge.json names a later {name}; upgrade darkforest")
        return found

    def settings(self) -> dict[str, int]:
        return {name: version for name, version in self._asdict().items() if version > 1}

    @classmethod
    def others_in(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name not in cls._fields}
