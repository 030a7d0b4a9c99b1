import pytest

from darkforest.judges.items import cited_event


@pytest.mark.parametrize(
    ("cite", "place"),
    [("m107e39", (107, 39)), ("m0e0", (0, 0)), ("m1", None), ("m1e2 ", None), (f"m1e{'9' * 19}", None)],
)
def test_an_id_gives_its_match_and_event(cite, place):
    assert cited_event(cite) == place
