"""Read a run's matches deal by deal, although a newcomer's were played and numbered long after the others."""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import pairwise

from ...replays import Replay
from ...replays.folder import ReplayFile, RunFolder, WithheldFile, named
from ..schedule import Schedule, overlap

_Files = list[ReplayFile | WithheldFile]
_Note = Callable[[bytes], object]
Reader = Callable[[ReplayFile], Iterator[Replay]]


def matches_by_deal(
    folder: RunFolder, schedule: Schedule, note: _Note = lambda digests: None, read: Reader = named
) -> Iterator[Replay]:
    """The matches that count. `note` is given the digests of all that the folder holds, in the order of their numbers.

    Raises Damage, naming the file.
    """
    files, stretches = folder.stretches(), schedule.stretches()
    # Wherever the deals start again, another sequence begins, and the sequences are read side by side.
    starts = [0] + [
        later.start
        for earlier, later in pairwise(stretches)
        if schedule.deal(later.start) < schedule.deal(earlier[-1])
    ]
    stops = [*starts[1:], max((file.matches.stop for file in files), default=0)]
    held = [bytearray() for _ in starts[1:]]
    notes = [note, *(digests.extend for digests in held)]
    sequences = [
        _read(files, range(start, stop), schedule, each, read)
        for start, stop, each in zip(starts, stops, notes, strict=True)
    ]
    yield from merge(*sequences, key=lambda replay: replay.header.deal)
    for digests in held:
        note(bytes(digests))


def _read(files: _Files, numbers: range, schedule: Schedule, note: _Note, read: Reader) -> Iterator[Replay]:
    for file in files:
        if file.matches.stop <= numbers.start or numbers.stop <= file.matches.start:
            continue
        if isinstance(file, WithheldFile):
            for digest, number in zip(file.digests(), file.matches, strict=False):
                if number in numbers:
                    note(digest)
            continue
        all_count = overlap([file.matches], schedule.stretches()) == [file.matches]
        for replay in read(file):
            if (number := replay.header.match) in numbers:
                note(replay.digest)
                # One that is past the plan is passed on, for the reader to refuse.
                if all_count or schedule.counts(number) or number >= schedule.numbers:
                    yield replay
