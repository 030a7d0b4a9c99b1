"""Search from the viewer's first screen."""

import threading
from unittest import mock

import pytest

from darkforest.engine import InputError
from darkforest.judges.store import JudgmentSet
from darkforest.reports.browsing.library import Library
from darkforest.reports.search import Search, search
from darkforest.tui.viewer.app import ViewerApp
from support.screens import drive, press, screen_text, until
from support.viewing import view

pytestmark = pytest.mark.slow


def test_a_message_is_found_from_the_list_and_opens_at_its_event(talk):
    async def script(user):
        assert "17 hits in a search of 3 matches" in await user.press("/", *"never strike", "enter")
        screen = await user.press("t", "j", "enter")
        assert "3 hits" in screen and "NEVER strike you \\u001b[2J[bold]" in screen
        rows = [row for row in (await user.press("s", "j", "enter", "r")).splitlines() if "┃" in row]
        assert [row.strip("┃").split()[0] for row in rows[:3]] == ["-3", "0", "unscored"]
        hit = search(talk, "never strike", kind="speech").hits[0]
        screen = await user.press("j", "enter")
        assert "Match 0" in screen and f"event {hit.event} of" in screen
        assert f"event {hit.event} of" in await user.press("g", "/", *"'ll never", "enter", "n")
        assert "No hit." in await user.press("escape", "a", "j", "j", "enter")
        assert "Standings" in await user.press("escape")

    view(talk, script)


def test_a_rationale_is_listed_under_its_judge(talk):
    async def script(user):
        screen = await user.press("/", *"vowed", "enter")
        rows = [row.strip("┃").split()[:5] for row in screen.splitlines() if "┃" in row]
        assert rows[0] == ["m0e3", "critic", "on", "m", "rationale"]

    view(talk, script)


def test_the_viewer_opens_at_an_event(talk):
    async def script(pilot):
        return screen_text(pilot.app)

    library = Library(talk)
    assert "event 7 of" in drive(ViewerApp(library, library.find(1), event=7), script)


@pytest.mark.parametrize("key", ["x", "escape"])
def test_a_search_can_be_ended_while_it_runs(talk, key):
    began, ended = threading.Event(), threading.Event()

    def endless(self, tick):
        began.set()
        try:
            while not ended.wait(0.01):
                tick("looking")
                yield from ()
        finally:
            ended.set()

    async def script(user):
        await user.press("/", "a")
        await press(user.pilot, "enter")
        await until(user.pilot, began.is_set)
        assert not ended.is_set()
        await press(user.pilot, key)
        await until(user.pilot, ended.is_set)

    with mock.patch.object(Search, "hits", endless):
        view(talk, script)


def test_the_standings_wait_in_a_judges_log_while_a_search_is_in_view(talk):
    in_view, read = threading.Event(), threading.Event()

    def standings(runs):
        in_view.wait(30)
        list(JudgmentSet(talk / "judgments" / "critic").records())
        read.set()
        raise InputError("this is a test.")

    async def script(pilot):
        await press(pilot, "/")
        in_view.set()
        await until(pilot, lambda: pilot.app.lobby._survey.progress.endswith("records of judges"))
        assert not read.is_set()
        await press(pilot, "escape")
        await until(pilot, read.is_set)

    library = Library(talk)
    with (
        mock.patch("darkforest.reports.browsing.library.standings", standings),
        mock.patch("darkforest.engine.activity._STRIDE", 1),
    ):
        drive(ViewerApp(library), script)
