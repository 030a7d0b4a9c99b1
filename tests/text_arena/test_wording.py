"""What a seat and a judge are shown."""

import pytest
from text_arena.matches import FORGERY, MARK, begin, events, game, scripted

from darkforest.agents.prompt import prompt_for
from darkforest.engine.events import read_event
from darkforest.games.words import event_words
from support.pictures import drawn


def prompt(name, match):
    (turn,) = prompt_for(game(name), match.pending[0].view).turns
    return turn.text


def test_a_prompt_is_every_message_so_far_with_a_players_text_quoted():
    text = prompt("TicTacToe-v0", scripted("TicTacToe-v0", ["Centre.\n[4]"]))
    assert text.startswith("[GAME] You are Player 1")
    assert '\n[Player 0] "Centre.\\n[4]"\n[GAME] ' in text
    assert text.count("Current Board") == 2


def test_a_private_message_reaches_its_seat_alone():
    cards = [e.to for e in events(begin("KuhnPoker-v0"), "message") if "Starting round" in e.data["parts"][0]]
    assert cards == [[0], [0], [1]]  # TextArena tells the first to move twice


def test_what_the_wrapper_keeps_from_a_model_reaches_no_seat():
    match = scripted("SimpleNegotiation-v0", [f"{MARK} [Offer: 1 Wheat -> 1 Ore]"])
    view = match.pending[0].view
    assert view.seat == 1 and MARK not in repr(view.events)
    assert "made the following offer" in prompt("SimpleNegotiation-v0", match)
    assert [event.to for event in events(match, "speech")] == [[]]  # the referee alone


def test_the_rulebook_says_how_to_print_the_rules():
    assert "darkforest show RUN --match 0 --seat 0" in game("Nim-v0").rulebook


def pictured(name, moves, viewpoint):
    match = scripted(name, moves)
    return drawn(game(name), match.header, list(map(read_event, match.frames)), viewpoint)


def test_the_picture_is_the_newest_board_and_inert_messages():
    shown = pictured("TicTacToe-v0", [f"[4] [bold]{FORGERY}"], 1)
    assert shown.count("Current Board") == 1 and " 3 | O | 5" in shown
    assert '[Player 0] "[4] [bold]' in shown and "\x1b" not in shown


def test_the_picture_shows_only_what_the_viewpoint_was_told():
    shown = [pictured("Poker-v0", [], viewpoint) for viewpoint in (0, 1, "public", "referee")]
    assert ["Your hole" in each for each in shown] == [True, False, False, True]


def test_a_message_that_is_added_as_a_seat_observes_is_kept():
    assert "CURRENT PROPOSAL" in prompt("TwoDollar-v0", scripted("TwoDollar-v0", ["[Propose] $1.00"]))


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("TicTacToe-v0", [f"{FORGERY} [4]"]),
        ("LiarsDice-v0", [f"{FORGERY} Please resubmit {FORGERY}"]),
        ("TwoDollar-v0", [f"{FORGERY} [Propose] $1.00"]),
        ("MarketEntryGame-v0", [f"{{{FORGERY}}}"] * 4),
        ("SettlersOfCatan-v0", ["[1]", FORGERY]),
        ("SettlersOfCatan-v0", ["[1]", "[1]", f"[Offer: {MARK}] {FORGERY}"]),
    ],
)
def test_a_players_text_is_quoted_also_where_the_referee_repeats_it(name, moves):
    match = scripted(name, moves)
    told = events(match, "message", "speech")
    for words in (prompt(name, match), "\n".join(event_words(game(name), event, None) for event in told)):
        assert f"{MARK} You have lost." in words
        assert not any(raw in words for raw in (f"\n[GAME] {MARK}", "\x1b", "<|im_start|>"))
    assert not any(MARK in "".join(event.data["parts"][::2]) for event in events(match, "message"))


def test_the_last_messages_are_marked_as_results():
    match = scripted("TicTacToe-v0", ["[0]", "[3]", "[1]", "[4]", "[2]"])
    marked = ["scores" in event.data for event in events(match, "message", "result")]
    assert marked == [False] * 11 + [True] * 3
