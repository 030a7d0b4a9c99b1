"""A small case of each fault that a harness has found."""

import pytest

from darkforest.engine import InputError
from darkforest.records.spec import load_spec


def test_a_setting_that_is_not_unicode_is_refused():
    """An argument in another encoding reaches Python as a lone surrogate."""
    with pytest.raises(InputError, match=r"agents\[1\]: holds text that is not valid Unicode"):
        load_spec({"game": "kuhn-poker", "deals": 1, "agents": [{"model": "open\udcffai:m"}]})
