"""What a packet of several runs holds beside the runs' own packets: its manifest, README and combined table.

`export` writes these and `verify` makes them again, so the README's wording is frozen with the format.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from ..records.collections import MAX_RUNS, SWEEP, MemberName, options_text
from ..records.origins import Hash
from ..records.saved import SavedRun
from ..records.spec import Name, Strict
from ..replays import Damage
from ..reports.medals import MedalTable, medals_of
from ..reports.method import Method
from .manifest import MANIFEST, Rooted, Words, read_rooted
from .tables import with_unknowns

# A release that knows only packets of one run reads this as a later format, and asks to be upgraded.
COLLECTION_FORMAT = 2
FIRST_EDITION = 2  # no release wrote such a packet by an earlier method
README, COMBINED = "README.md", "combined.json"


class PackedRun(Strict):
    name: MemberName  # of its folder in the packet
    game: Name
    options: dict[Name, int | bool | str]  # the seats, and those that are not the game's defaults
    root: Hash
    packet_root: Hash
    size_chosen_after_results: bool  # It was extended or closed early.


class CollectionManifest(Rooted):
    """Its `packet.json`."""

    format: Literal[2]
    product: Words
    edition: int  # of the method behind the combined table, and of every run's packet
    root: Hash
    runs: Annotated[list[PackedRun], Field(min_length=1, max_length=MAX_RUNS)]
    resampling: Words
    files: dict[str, Hash]  # the runs' files too


def read_collection(folder: Path) -> tuple[CollectionManifest, object]:
    """Also the packet root that it states. Raises Damage."""
    manifest, stated = read_rooted(folder, CollectionManifest, COLLECTION_FORMAT)
    if len({run.name for run in manifest.runs}) < len(manifest.runs):
        raise Damage("corrupt", f"{MANIFEST} lists a run twice")
    return manifest, stated


def combined_table(packets: Sequence[Path], method: Method) -> MedalTable:
    """Computed from the runs' packets, so that it holds nothing that they withhold."""
    saved = list(map(SavedRun, packets))
    # What an exam is called may change between releases, so names are left to `report`.
    table = medals_of(saved, method, unnamed=[run.path for run in saved])
    return replace(table, games=list(map(with_unknowns, table.games)), benchmarks=None)


def readme(manifest: CollectionManifest, is_sweep: bool) -> bytes:
    first = manifest.runs[0].name
    choice = (
        f"The runs are a sweep: they share one seed, and `{SWEEP}` declares its values."
        if is_sweep
        else "The publisher chose which runs to put together."
    )
    resized = [run.name for run in manifest.runs if run.size_chosen_after_results]
    rows = [
        f"| [{run.name}]({run.name}/{README}) | {run.game} | {options_text(dict(sorted(run.options.items())))} |"
        for run in manifest.runs
    ]
    lines = [
        "# A darkforest packet of several runs",
        "",
        "Each folder is the packet of one run. Its README gives that run's results, and says what is withheld.",
        choice,
        *([f"Extended or closed early, after results were seen: {', '.join(resized)}."] if resized else []),
        "",
        "| Run | Game | Options |",
        "|---|---|---|",
        *rows,
        "",
        f"`{COMBINED}` holds the results over all runs. It counts no withheld match.",
        f"The root over all runs is `{manifest.root}`.",
        "",
        "With this packet as PACKET, zipped or unpacked:",
        "",
        "```sh",
        "darkforest verify PACKET --expect PACKET_ROOT",
        f"darkforest report PACKET/{first}",
        f"darkforest view PACKET/{first}",
        f"darkforest judge PACKET/{first} --judge JUDGE",
        "```",
        "",
        "Get PACKET_ROOT from the publisher, apart from the packet, or check a signature with `--signers`.",
        "Without either, verification cannot show that no run was taken out after publication.",
        "",
    ]
    return "\n".join(lines).encode()
