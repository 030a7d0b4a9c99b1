"""The default references never change, or a leaderboard that grows would mix two opponents under one name."""

import pytest

import darkforest

ROOTS = {
    "dark-forest@2": "1f6c4bc8439f85315d41da0289eb62ced3af7f9c3f022ac7b98dd41214048250",
    "first-contact@1": "3a739e74cb00399bca44442a1fd87cebb88a5a8f6f8019bcfcb11e744d29e958",
    "werewolf@1": "cf0907d646ed2e104c203b1351df3fe188b55b173afc2dbb826edd0f4cc63f49",
}


@pytest.mark.slow
@pytest.mark.parametrize("game", ROOTS)
def test_a_default_reference_plays_as_it_always_has(game, tmp_path):
    agents = [{"bot": "random"}, {"bot": "adaptive" if game.startswith("dark") else "liar"}]
    spec = {"game": game, "schedule": "gauntlet", "deals": 6, "seed": 1, "agents": agents}
    assert darkforest.run(spec, tmp_path).replay_root == ROOTS[game], "undo the change, and add a new bot"
