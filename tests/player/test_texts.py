import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darkforest.reports.player.texts import Texts, TooLargeError, as_json, text_of

PARTS = st.sampled_from(
    ["\n", ">", "😀", "é", "x", "a line that is worth a slice 😀", "<b class='another one'>"]
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3), st.lists(PARTS, max_size=8)), max_size=8))
def test_every_text_comes_back_whole(edits):
    texts, parts, stored = Texts(10**6), [], []
    for place, removed, added in edits:
        parts[place : place + removed] = added
        stored.append((texts.add("".join(parts), "series"), "".join(parts)))
    assert [(number, text_of(texts.entries, number)) for number, _ in stored] == stored


def test_an_equal_text_is_stored_once():
    texts = Texts(1000)
    assert [texts.add(text, series) for text, series in (("a", 0), ("b", 0), ("a", 1))] == [0, 1, 0]
    assert texts.entries == ["a", "b"]


def test_a_growing_repetitive_history_takes_linear_room():
    texts = Texts(10**6)
    for count in range(1, 201):
        texts.add("# History\n" + "Seat 0 grew.\nSeat 1 hid.\n" * count + f"# Now\nRound {count}.\n", 0)
    assert texts.size < 200 * 80


def test_a_part_that_does_not_fit_leaves_nothing_behind():
    texts = Texts(100)
    texts.add("kept")
    mark = texts.mark()
    texts.add("dropped")
    with pytest.raises(TooLargeError):
        texts.add("x" * 100)
    texts.return_to(mark)
    assert (texts.add("other"), texts.add("dropped"), texts.entries) == (1, 2, ["kept", "other", "dropped"])


def test_data_cannot_end_its_element_or_keep_it_open():
    text = "</script></SCRIPT ><!--<script>\\</"
    written = as_json(text)
    assert json.loads(written) == text
    assert not any(part in written.lower() for part in ("</", "<!", "<script"))
