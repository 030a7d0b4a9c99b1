"""Golden matches of a family's games, packed together because a family has so many.

A folder holds `matches.dfr.xz` with `hashes.json`, then `matches-2.dfr.xz` with `hashes-2.json`, and so on. Each
names its cases in the order of its matches. Later cases go into a further pair, so no file is written twice.
"""

import io
import json
import lzma

from golden.games.record import hashes

from darkforest.records.reexecution import game_of
from darkforest.replays import encode_match, read_matches

FROZEN = "a released game has changed; undo that, and add the change as a new version of the family"


def _packed(index):
    return index.with_name(index.stem.replace("hashes", "matches") + ".dfr.xz")


def released(folder):
    """The hashes of each case, by its name."""
    return {
        name: each
        for index in sorted(folder.glob("hashes*.json"))
        for name, each in json.loads(index.read_bytes()).items()
    }


def replays(folder):
    """The match of each case, by its name."""
    found = {}
    for index in folder.glob("hashes*.json"):
        matches = read_matches(io.BytesIO(lzma.decompress(_packed(index).read_bytes())))
        found |= zip(json.loads(index.read_bytes()), matches, strict=True)
    return found


def hashes_of(replay):
    """Raises Mismatch unless its orders still give its events."""
    return hashes(game_of(replay.header), [replay])


def write_missing(folder, cases):
    """`cases` has a function that plays each one's match, by its name. Returns the names that were written."""
    known = released(folder)
    if not (missing := [name for name in cases if name not in known]):
        return []
    stored = b"".join(encode_match(match.header, match.frames) for match in (cases[n]() for n in missing))
    lines = [
        f" {json.dumps(name)}: {json.dumps(hashes_of(replay))}"
        for name, replay in zip(missing, read_matches(io.BytesIO(stored)), strict=True)
    ]
    earlier = len(list(folder.glob("hashes*.json")))
    index = folder / (f"hashes-{earlier + 1}.json" if earlier else "hashes.json")
    with _packed(index).open("xb") as packed, index.open("xb") as listed:
        packed.write(lzma.compress(stored, preset=9))
        listed.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    return missing
