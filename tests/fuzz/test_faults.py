"""A small case of each fault that a harness has found."""

import json

import pytest

from darkforest.engine import InputError
from darkforest.records.spec import load_spec
from darkforest.reports.search.matching import Phrase


def test_a_setting_that_is_not_unicode_is_refused():
    """An argument in another encoding reaches Python as a lone surrogate."""
    with pytest.raises(InputError, match=r"agents\[1\]: holds text that is not valid Unicode"):
        load_spec({"game": "kuhn-poker", "deals": 1, "agents": [{"model": "open\udcffai:m"}]})


@pytest.mark.parametrize("phrase", ["é\\u0041", "0041é"])
def test_search_does_not_pass_over_an_escape_that_is_spelt_out_beside_an_accent(phrase):
    logged = json.dumps("é\\u0041é")
    assert all(Phrase(phrase).may_be_in(each.encode()) for each in (logged, json.dumps(logged)))


def test_search_does_not_pass_over_a_backspace():
    assert Phrase("so\bme").may_be_in(json.dumps("so\bme").encode())
