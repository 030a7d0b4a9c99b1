"""A person's free-text move."""

import asyncio

import pytest
from textual.app import App

from darkforest.engine import Match
from darkforest.games import find_game
from darkforest.tui.entry import OrderForm


@pytest.mark.parametrize("is_text", [True, False])
def test_the_footer_names_the_key_that_sends_where_enter_does_not(is_text):
    found = find_game("textarena:TicTacToe-v0" if is_text else "kuhn-poker")
    view = Match(found, found.header(bytes(32), ["a", "b"])).pending[0].view

    async def is_named():
        async with (app := App()).run_test() as pilot:
            await app.mount(OrderForm(view, ""))
            await pilot.pause()
            return app.active_bindings["ctrl+s"].binding.show

    assert asyncio.run(is_named()) == is_text
