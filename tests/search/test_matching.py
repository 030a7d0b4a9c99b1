"""What counts as the same text, and that the test of raw bytes never hides a hit."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darkforest.engine import InputError
from darkforest.engine.packing import pack
from darkforest.reports.search.matching import Phrase


def stored(text):
    """In a replay, in a log, and in an order's JSON within a response's JSON within a log."""
    for is_ascii in (True, False):
        nested = json.dumps(
            {"content": json.dumps({"say": text}, ensure_ascii=is_ascii)}, ensure_ascii=is_ascii
        )
        yield json.dumps({"body": nested}).encode()
    yield from (pack(["order", [0], {"ok": True, "say": text, "to": 200}]), json.dumps(text).encode())


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("i will NEVER strike", "I will never\r\n  strike you"),
        ('I\'ll say "no"', "I\u2019ll say \u201cno\u201d"),
        ("I\u2019ll", "I'll"),
        ("caf\u00e9 au lait", "CAFE\u0301 AU\u00a0LAIT"),
        ("cafe\u0301", "CAF\u00c9"),
        ("first strike", "\ufb01rst \uff53tr\u200bi\u00adke"),
        ("strasse", "Stra\u00dfe"),
        ("well-armed", "well\u2011armed"),
        ("one two", "one\u2028two"),
        ("МИР", "мир"),
        ("和平", "我们要和平。"),
        ("\U0001f91d deal", "\U0001f91d\ufe0f deal"),
        ("a.*[b", "so a.*[b then"),
        (r"x \neq y", "x \\neq\ny"),
        (r"\u2019", r"write \u2019 there"),
        ("?!", "What?!"),
    ],
)
def test_texts_that_read_alike_match_however_they_are_stored(phrase, text):
    assert Phrase(phrase).count(text) == 1
    assert Phrase(phrase).count(json.dumps({"say": text}), is_raw=True) == 1
    assert all(map(Phrase(phrase).may_be_in, stored(text)))


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("a.c", "abc"),
        ("cafe", "caf\u00e9"),
        ("never strike", "strike never"),
        ("a b", r"a\nb"),
        ("a b", "ab"),
    ],
)
def test_other_texts_do_not(phrase, text):
    assert Phrase(phrase).count(text) == 0


def test_bytes_that_hold_only_the_words_are_not_decoded():
    assert not any(map(Phrase("I will never strike you").may_be_in, stored("You never know: I will strike.")))


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.text(st.sampled_from("aNu \n'\"/\u2019\u00c9\u0301\ufb01\u200b和\U0001d400")),
        min_size=3,
        max_size=3,
    )
)
def test_the_test_of_bytes_passes_whatever_matches(parts):
    phrase, text = Phrase(f"x{parts[1]}x"), "x".join(parts)
    assert phrase.count(text) or parts[2].lstrip("\u200b").startswith("\u0301")
    assert all(map(phrase.may_be_in, stored(text)))


def test_an_excerpt_marks_the_words_as_they_were_written():
    assert Phrase("first i'll").excerpt("Stra\u00dfe,\n\n \ufb01rst\nI\u2019LL go") == (
        "Stra\u00dfe,\n\n ",
        "\ufb01rst\nI\u2019LL",
        " go",
    )
    assert Phrase("i'll go").excerpt(r'{"say": "I\u2019ll\ngo"}').found == "I\u2019ll\ngo"
    clipped = Phrase("needle").excerpt("hay\n" * 500 + "needle" + " hay" * 500).clipped(36)
    assert "".join(clipped) == "… hay hay needle hay hay hay hay ha…"


@pytest.mark.parametrize("text", ["", " \n", "\u200b"])
def test_a_blank_phrase_is_refused(text):
    with pytest.raises(InputError, match="nothing to search for"):
        Phrase(text)
