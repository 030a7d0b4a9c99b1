"""Skimming cuts a file where the reader does, and finds the same damage."""

from io import BytesIO

import pytest

from darkforest.engine import Header
from darkforest.engine.packing import pack
from darkforest.replays import Damage, encode_match, read_matches
from darkforest.replays.skimming import skim


def match(number, **data):
    return encode_match(
        Header("g@1", bytes(32), {}, bytes(32), ["a"], match=number), [pack(["e", "all", data])]
    )


def test_matches_are_cut_whole_whatever_their_size_or_content():
    like_a_seal = match(1, events=1, digest="x" * 32)
    matches = [match(0), like_a_seal, match(2, text="x" * 400_000), *(match(n, n=n) for n in range(3, 900))]
    data = b"".join(matches)
    cuts = list(skim(BytesIO(data)))
    assert [each.data for each in cuts] == matches
    assert all(data.startswith(each.data, each.offset) for each in cuts)
    assert cuts[-1].replay().header.match == 899


WHOLE = match(0) + match(1, text="peace")


@pytest.mark.parametrize(
    "data", [b"", b"not a replay", WHOLE[:-1], WHOLE[:-60], WHOLE + b"\0", WHOLE.replace(b"peace", b"peach")]
)
def test_damage_is_reported_in_the_readers_words(data):
    with pytest.raises(Damage) as expected:
        list(read_matches(BytesIO(data)))
    with pytest.raises(Damage) as found:
        list(skim(BytesIO(data)))
    assert (found.value.status, str(found.value)) == (expected.value.status, str(expected.value))
