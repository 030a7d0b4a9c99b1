"""A match that counts in no result is marked wherever it can be opened."""

import pytest

import darkforest
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.set_aside import NOTICE
from darkforest.reports.player.page import render_match
from growth.specs import gauntlet, reopened
from support.runs import cli
from support.viewing import view

COUNTED, ASIDE = 11, 12


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    darkforest.run(gauntlet("adaptive", deals=5), out := tmp_path_factory.mktemp("aside") / "run")
    reopened(out, lambda header: header.match < 14)
    assert darkforest.close(out).matches == ASIDE
    return out


@pytest.mark.parametrize("match", [COUNTED, ASIDE])
def test_a_transcript_and_a_page_say_so(closed, match):
    as_json = cli("show", closed, "--match", match, "--json")
    assert as_json.json["match"] == match
    shown = [
        darkforest.show(closed, match),
        cli("show", closed, "--match", match).out,
        cli("show", closed, "--match", match, "--seat", 0).out,
        " ".join(as_json.err.split()),
        render_match(Library(closed), match),
    ]
    assert [NOTICE in each for each in shown] == [match == ASIDE] * len(shown)


@pytest.mark.slow
def test_the_viewer_marks_its_row_and_its_title(closed):
    async def script(user):
        return await user.press("end"), await user.press("enter")

    listed, opened = view(closed, script, size=(130, 50))
    assert listed.count("SET ASIDE") == 2
    assert "[SET ASIDE] Match 13" in opened
