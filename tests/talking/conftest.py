import pytest

import darkforest
from support.plugin import plugin
from talking.games import ENTRY_POINTS, SOURCE, spec


@pytest.fixture
def plugged(tmp_path):
    with plugin(tmp_path, SOURCE, **ENTRY_POINTS):
        yield


@pytest.fixture(scope="session")
def contact(tmp_path_factory):
    """24 short matches of First Contact. Copy it before changing it."""
    out = tmp_path_factory.mktemp("contact") / "run"
    bots = ("liar", "bluffer", "credulous", "sceptic")
    darkforest.run(spec("first-contact", *bots, deals=6, options={"rounds": 4}), out)
    return out
