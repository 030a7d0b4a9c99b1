"""`packet.json`: what a packet holds and withholds, and the root that covers all of it."""

import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from blake3 import blake3
from pydantic import Field

from ..engine import InputError
from ..engine.activity import counted
from ..games import find_game
from ..inputs.validation import validated
from ..records.origins import Hash
from ..records.spec import Spec, Strict
from ..replays import Damage, commitments, disk
from ..replays.clutter import walk

FORMAT = 1
MANIFEST, SIGNATURE, RULEBOOK = "packet.json", "packet.sig", "rulebook.md"

# Beside the tables, which the manifest names.
ALLOWED = re.compile(
    r"(plan|manifest|secrets|tasks)\.json|plan\.sig|original\.dfr|README\.md|rulebook\.md"
    r"|replays/[0-9]{8}-[0-9]{8}\.(dfr|withheld)|(calls|notes|challenges)/[0-9]{6}\.jsonl"
    r"|judgments/[^/]+/(judge\.json|seal-[0-9]{6}\.json|log/[0-9]{6}\.jsonl)"
    r"|history/[0-9]{6}-(extension|decision|closing|manifest)\.json"
    r"|verifications/[0-9a-f]{64}\.json"
)

_Count = Annotated[int, Field(ge=0, lt=2**63)]
Words = Annotated[str, Field(max_length=300)]


class Withheld(Strict):
    what: Words
    count: _Count
    why: Words


class Accepted(Strict):
    id: Words
    what: Words
    places: _Count


class Published(Strict):
    name: Annotated[str, Field(pattern="^[a-z][a-z-]{0,40}$")]
    attested: bool  # the publisher's word, since it is over matches that are withheld
    rows: Words | None  # the key of its list that is also published as CSV


class Rooted(Strict):
    """The `packet.json` of one run or of several."""

    @property
    def packet_root(self) -> str:
        # A field that a later release adds must not enter the root of a packet that never had it.
        return commitments.digest(self.model_dump(exclude_unset=True))

    def stored(self) -> dict[str, Any]:
        return {"packet_root": self.packet_root} | self.model_dump(exclude_unset=True)


_Rooted = TypeVar("_Rooted", bound=Rooted)


class Manifest(Rooted):
    format: Literal[1]
    product: Words
    edition: _Count  # of README.md, the CSV files and the method behind the tables
    root: Hash
    included: dict[Words, _Count]
    withheld: list[Withheld]
    accepted: list[Accepted]
    tables: Annotated[list[Published], Field(max_length=100)]
    resampling: Words
    files: dict[str, Hash]


def file_of(name: str, attested: bool) -> str:
    """A table's, without its extension."""
    return f"tables/{name}-attested" if attested else f"tables/{name}"


def read_manifest(folder: Path) -> tuple[Manifest, object]:
    return read_rooted(folder, Manifest, FORMAT)


def read_rooted(folder: Path, shape: type[_Rooted], latest_format: int) -> tuple[_Rooted, object]:
    """Also the packet root that it states. Raises Damage."""
    data = disk.read_json(folder / MANIFEST)
    if type(data.get("format")) is int and data["format"] > latest_format:
        raise Damage("incomplete", f"{MANIFEST} names a later format; upgrade darkforest")
    stated = data.pop("packet_root", None)
    try:
        return validated(shape, data, lambda place: MANIFEST), stated
    except InputError as error:
        raise Damage("corrupt", str(error)) from None


def files_in(folder: Path) -> dict[str, str]:
    """The hash of each file that the manifest must list. Clutter, such as .DS_Store, is no part of it."""
    found: dict[str, str] = {}
    for name in counted(walk(folder)[0], "Hashing", "files"):
        path = folder / name
        if path.is_symlink() or not path.is_file():
            raise Damage("corrupt", f"{name[:200]} is a link or a special file")
        if name not in (MANIFEST, SIGNATURE):
            found[name] = _hash(path)
    return dict(sorted(found.items()))


def _hash(path: Path, line_end: bytes | None = None) -> str:
    hasher = blake3()
    for chunk in with_line_ends(path, line_end):
        hasher.update(chunk)
    return hasher.hexdigest()


def with_line_ends(path: Path, line_end: bytes | None) -> Iterator[bytes]:
    """The file's bytes. With `line_end`, every line ends in that."""
    with path.open("rb") as stream:
        while chunk := stream.read(2**20):
            if chunk.endswith(b"\r"):
                chunk += stream.read(1)
            yield chunk if line_end is None else chunk.replace(b"\r\n", b"\n").replace(b"\n", line_end)


def converted_files(folder: Path, files: dict[str, str], listed: dict[str, str]) -> dict[str, bytes]:
    """Those that differ from the listed ones only in their line endings, each with the ending that it had."""
    return {
        name: line_end
        for name, actual in files.items()
        if listed.get(name, actual) != actual and not name.endswith(".dfr")
        for line_end, now in permutations((b"\n", b"\r\n"))
        # A conversion changes every line. One changed ending among others is an edit like any other.
        if _hash(folder / name, line_end) == listed[name] and _hash(folder / name, now) == actual
    }


def rulebook_of(spec: Spec) -> bytes:
    game = find_game(spec.game)
    return (game.rulebook_for(game.settle(spec.game_options), spec.seats) + "\n").encode()
