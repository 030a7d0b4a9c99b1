import asyncio
import json
import re
import threading
from unittest import mock

import pytest
from textual import events

from darkforest.agents.person import Person
from darkforest.records.saved import saved_matches
from darkforest.reports import receipt
from darkforest.tui.play import PlayApp
from support.exams import questions, scores
from support.pages import Page
from support.runs import cli, snapshot
from support.screens import drive, screen_text, until
from support.server import Server, completion, error
from support.viewing import check_snapshot

FOREST = ("dark-forest", "--seats", 3, "--option", "rounds=2", "--seed", 1)
CONTACT = ("first-contact", "--seed", 1)
WEREWOLF = ("werewolf", "--seed", 1)  # seat 0 is a villager, so its first order is to speak
MARKUP = "[red]x[/red][@click=app.quit]y[/]"


class Player:
    def __init__(self, pilot, live):
        self.pilot, self.app, self.live = pilot, pilot.app, live

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()
        await until(self.pilot, self.app._input.empty)
        return screen_text(self.app)

    async def order(self, *keys):
        """The screen once these keys have led to the next decision, or to the scores."""
        before = set(self.app.screen.query("OrderForm")) if keys else set()
        await self.pilot.press(*keys)
        await until(self.pilot, lambda: set(self.app.screen.query("OrderForm, #result")) - before)
        return await self.press()

    def burst(self, keys):
        """All at once, as a terminal delivers them. Text in «» is pasted."""
        for pasted, key in re.findall(r"«([^»]*)»|(\S+)", keys):
            event = events.Key(key, " " if key == "space" else None) if key else events.Paste(pasted)
            self.app.post_message(event.set_sender(self.app))

    def words(self):
        """All of the right-hand pane, scrolled out of sight or not."""
        return "\n".join(str(each.content) for each in self.app.screen.query("#earlier, #latest")).strip()


@pytest.fixture(autouse=True)
def _in_a_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("darkforest.cli.output._has_terminal", lambda: True)


def play(script, *arguments, size=(80, 24)):
    """The whole command, with `await script(player)` at the keys from the first decision on."""

    def run(app):
        async def session(pilot):
            player = Player(pilot, app._live)
            await player.order()
            await script(player)

        drive(app, session, size)

    with mock.patch.object(PlayApp, "run", run):
        return cli("play", *arguments)


def orders(out, seat=0):
    recorded = next(saved_matches(out, 0)).events()
    return [event.data["order"] for event in recorded if event.kind == "order" and event.reaches(seat)]


def against(server):
    return ("--agent", "rival=openai:test-model", "--base-url", server.url)


def test_a_person_answers_one_question_of_an_exam(tmp_path):
    async def script(player):
        assert "zorblat" in await player.press()
        await player.order("A", "ctrl+s")

    assert (
        play(script, "exam", "--option", f"tasks={questions(tmp_path, 1)}", "--option", "repeats=3").code == 0
    )
    assert (scores("runs/play"), cli("verify", "runs/play").code) == ([100], 0)


def test_a_hand_is_played_by_keys_and_its_replay_verifies(tmp_path):
    async def script(player):
        screen = await player.press("enter", "v")
        assert "order: choose one first" in screen and "What was true" not in screen
        assert "You are dealt J1" in screen and "K1" not in screen and "random" not in screen
        assert "pot 8" in await player.order("r", "enter")
        screen = await player.order("right", "enter")
        assert "-3  seat 0  person (you)" in screen and "K1" not in screen
        assert "K1" in await player.press("v")

    done = play(script, "leduc-poker", "--seed", 1)
    assert (done.code, "darkforest verify runs/play" in done.out) == (0, True)
    assert orders(tmp_path / "runs" / "play") == ["Raise", "Fold"]
    assert cli("verify", "runs/play", "--json").json["status"] == "verified"
    assert [agent.kind for agent in receipt("runs/play").agents] == ["person", "bot"]


@pytest.mark.slow
def test_quitting_plays_no_default_and_the_same_command_continues(tmp_path):
    left = []

    async def first(player):
        await player.order("g", "enter")
        left.append(player.words())
        await player.press("ctrl+q")

    async def second(player):
        assert player.words() == left[0] and "round 2 of 2" in left[0]
        assert "Final scores" in await player.order("w", "enter")

    secret_seed = FOREST[:-2]
    done = play(first, *secret_seed)
    assert (done.code, "rounds=2 --out runs/play\n" in done.err) == (3, True)
    assert play(second, *secret_seed, "--out", "runs/play").code == 0
    assert orders(tmp_path / "runs" / "play") == [{"action": "grow"}, {"action": "wait"}]
    assert cli("verify", "runs/play").code == 0


def test_the_first_screen_and_the_rulebook():
    async def script(player):
        check_snapshot("play", await player.press("o"))
        screen = await player.press("ctrl+r")
        assert "You are one of 3 civilizations" in screen and "**" not in screen

    assert play(script, *FOREST).code == 3


@pytest.mark.slow
def test_a_person_reads_what_a_model_in_that_seat_reads_and_no_secret(tmp_path):
    def reply(request):
        seat = int(request.body["messages"][-1]["content"].removeprefix("You are seat ")[0])
        order = {"action": "hide"}
        order |= [{}, {"say": MARKUP + "\x1b[2J"}, {"say": "SECRET whisper", "to": 1}][seat]
        answer = {"order": order, "note": "SECRET note"} if seat else {"order": order}
        return completion(json.dumps(answer), reasoning_content="SECRET thought")

    seen = []

    async def script(player):
        screen = await player.order("h", "enter")
        seen.append(player.words())
        assert MARKUP in screen and "\x1b" not in screen
        assert "SECRET" not in screen + seen[0] and "rival" not in screen
        assert screen.count("●") == 2  # its own home, and the legend
        assert (player.live.header.seed, player.live.replay()) == (b"", None)
        await player.order("h", "enter")
        assert (await player.press("v")).count("●") == 4

    with Server(reply) as server:
        assert play(script, *FOREST, *against(server), "--out", "me", size=(160, 50)).code == 0
        assert b"SECRET whisper" in b"".join(snapshot(tmp_path / "me").values())
        server.requests.clear()
        table = ("--option", "seats=3", "--option", "rounds=2", "--seed", 1, "--deals", 1, "--out", "models")
        models = [word for name in "abc" for word in ("--agent", f"{name}=openai:test-model")]
        assert cli("run", "--game", "dark-forest", *table, *models, "--base-url", server.url).code == 0
    history, _, now = seen[0].partition("\n\n")
    prompts = [request.body["messages"][-1]["content"] for request in server.requests]
    assert any(f"# History\n{history}\n\n# Now\n{now}\n\nReply with" in prompt for prompt in prompts)


@pytest.mark.slow
def test_a_bad_value_is_explained_and_speech_and_a_note_are_sent(tmp_path):
    async def script(player):
        assert "price must be an integer from 0 to 20" in await player.press(
            "o", "enter", "2", "enter", "2", "1", "enter"
        )
        await player.order("backspace", "enter", "y", "down", "q", "down", "2", "down", "n", "enter")
        assert 'Your private note: "n"' in player.words()
        await player.order("w", "ctrl+s")

    assert play(script, *FOREST, "--out", "me").code == 0
    offer = {"action": "offer", "target": 2, "price": 2, "peace": True, "say": "q", "to": 2}
    assert orders(tmp_path / "me")[0] == offer
    assert cli("report", "me", "--html", "me.html").code == 0
    assert "People person" in Page(tmp_path / "me.html").text["receipts"]


@pytest.mark.slow
def test_a_rival_whose_key_is_refused_stops_the_match_with_the_reason():
    async def script(player):
        await player.pilot.press("r", "enter")
        await until(player.pilot, player.live.ended.done)

    with Server(lambda request: error(401, "bad key")) as server:
        done = play(script, "leduc-poker", *against(server))
    assert (done.code, "401" in done.err, "To continue" in done.err) == (3, True, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "name a game"),
        (("exam",), "options.tasks: is required"),
        (("allocation", "--seat", 2), "--seat must be from 0 to 1"),
        (("allocation", "--agent", "random", "--agent", "conceder"), "one is yours"),
        (("allocation",), "needs a terminal"),
        (("peer-review",), "needs a terminal"),
        (("peer-review", "--agent", "ollama:a", "--agent", "ollama:b"), "needs a terminal"),
        (("peer-review", "--agent", "ollama:a", "--seats", 4, "--seat", 3), "needs a terminal"),
        (("peer-review", "--seats", 1), "--seats must be from 2 to 24"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, monkeypatch, arguments, said):
    monkeypatch.setattr("darkforest.cli.output._has_terminal", lambda: False)
    done = cli("play", *arguments)
    assert (done.code, said in done.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.slow
def test_an_offer_is_added_to_an_action_and_one_received_is_in_sight(tmp_path):
    def reply(request):
        return json.dumps({"order": {"action": "grow", "offer": {"target": 0, "declare": 8, "ask": 3}}})

    async def script(player):
        screen = await player.order("g", "down", "2", "enter", "1", "enter", "7", "enter", "y", "enter")
        assert all(re.search(rf"{seat}→you +8 +\? +\d+ +3", screen) for seat in range(1, 8))
        assert "offer target" not in screen  # the last round has none
        await player.order("c", "enter", "5", "enter")

    with Server(reply) as server:
        table = ("first-contact", "--seats", 8, "--option", "rounds=2", "--seed", 1)
        assert play(script, *table, *against(server), "--out", "me").code == 0
    offer = {"target": 2, "declare": 14, "ask": 7, "peace": True}
    assert orders(tmp_path / "me") == [
        {"action": "grow", "offer": offer},
        {"action": "challenge", "target": 5},
    ]


def first_target(request):
    """A Werewolf order, aimed at the lowest seat that it may name."""
    prompt = request.body["messages"][-1]["content"]
    action, target = re.search(
        r'legal orders now:\n\{"action": "(\w+)"(?:, "target": <(\d))?', prompt
    ).groups()
    return {"action": action, "target": int(target)} if target else {"action": action, "say": "Hello."}


@pytest.mark.slow
def test_a_dead_seat_watches_leaves_and_finishes_the_match_later(tmp_path):
    """Seat 0 is the doctor, and everyone votes for it."""
    second_night = threading.Event()

    def reply(request):
        if "It is night 2" in request.body["messages"][-1]["content"]:
            second_night.wait(20)
        return json.dumps({"order": first_target(request)})

    async def script(player):
        assert "Your order: speak" in await player.order("p", "enter", "0", "enter")
        await player.order("h", "i", "down", "s", "down", "2", "enter", "y", "enter")
        await player.order("enter", "enter")
        await player.press("v", "enter", "2", "enter")
        await until(player.pilot, lambda: "Night 2 begins" in screen_text(player.app))
        screen = await player.press()
        assert "Your seat is dead" in screen and "†D1" in screen
        assert player.words().endswith("Night 2 begins.")  # and not who is awake
        await player.pilot.press("q")
        # Were the others to reply before the seat has left, the match could end first.
        threading.Timer(2, second_night.set).start()

    async def again(player):
        screen = await player.press()
        assert "You were seat 0 (doctor), in team village." in screen and "(wolf)" in screen

    with Server(reply) as server:
        command = ("werewolf", "--seats", 5, "--seed", 1, *against(server), "--out", "me")
        left = play(script, *command)
        assert (left.code, "you left the table" in left.err) == (3, True)
        assert re.match(r"Team \w+ won\.", play(again, *command).out)
    claims = {"claim_role": "seer", "claim_inspection": {"target": 2, "wolf": True}}
    assert orders(tmp_path / "me")[1:3] == [{"action": "speak", "say": "hi", **claims}, {"action": "speak"}]
    assert cli("verify", "me").code == 0


@pytest.mark.slow
def test_a_villager_reads_its_role_before_its_first_turn():
    seen = threading.Event()

    def reply(request):
        seen.wait(20)
        return json.dumps({"order": first_target(request)})

    async def watch(pilot):
        await until(pilot, lambda: "You are a villager." in screen_text(pilot.app), 500)
        assert "Waiting for the other seats" in screen_text(pilot.app)
        seen.set()

    with Server(reply) as server, mock.patch.object(PlayApp, "run", lambda app: drive(app, watch)):
        assert cli("play", "werewolf", "--seed", 1, *against(server)).code == 3


@pytest.fixture
def sent(monkeypatch):
    """The orders that leave the screen."""
    sent, answer = [], Person.answer

    def record(person, given):
        sent.extend([given.order] if given else [])
        answer(person, given)

    monkeypatch.setattr(Person, "answer", record)
    return sent


OFFER = {"action": "grow", "offer": {"target": 2, "declare": 14, "ask": 7, "peace": False}}
CLAIM = {"claim_role": "seer", "claim_inspection": {"target": 3, "wolf": True}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "keys", "order"),
    [
        (FOREST, "s c enter 2 enter", {"action": "scan", "target": 2}),
        (CONTACT, "g down 2 enter 1 4 enter 7 enter enter", OFFER),
        (CONTACT, "«gr» down «2» enter «14» enter 9 backspace «7\n» enter enter", OFFER),
        (
            WEREWOLF,
            "T r u s t space m e down s down 3 enter y enter",
            {"action": "speak", "say": "Trust me", **CLAIM},
        ),
        (WEREWOLF, "I «, too,\r\nsaw\n» . enter", {"action": "speak", "say": "I, too, saw."}),
        (FOREST, "h f1 g escape question_mark w escape enter", {"action": "hide"}),
    ],
)
def test_keys_that_arrive_at_once_are_taken_in_turn(sent, game, keys, order):
    async def script(player):
        player.burst(keys)
        await until(player.pilot, lambda: sent, 500)

    play(script, *game)
    assert sent == [order]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("h enter ctrl+q", [{"action": "hide"}]),
        ("h enter" + " g enter" * 20 + " ctrl+q", [{"action": "hide"}]),
        ("q g enter", []),
    ],
    ids=["quit after sending", "typed ahead", "quit first"],
)
def test_a_burst_sends_one_order_at_most_and_quits_in_its_turn(sent, keys, expected):
    async def script(player):
        player.burst(keys)
        await until(player.pilot, lambda: player.app.return_code is not None)

    assert (play(script, *FOREST).code, sent) == (3, expected)


@pytest.mark.slow
def test_a_paste_that_is_too_long_is_cut_where_typing_would_stop(sent):
    limits = []

    async def script(player):
        limits.append(player.app.focused.max_length)
        player.burst(f"a «{'b' * 10_000}»")
        await player.order("enter")

    play(script, *WEREWOLF)
    assert sent == [{"action": "speak", "say": "a".ljust(limits[0], "b")}]


@pytest.mark.slow
def test_keys_typed_while_waiting_are_no_part_of_the_next_order(sent):
    async def script(player):
        # Typed before the next form is drawn, but held up until after it, as on a busy machine.
        late = [events.Key("w", "w"), events.Paste("w"), events.Key("right", None), events.Key("enter", None)]
        await player.order("h", "enter")
        for event in late:
            player.app.post_message(event)
        assert "order: choose one first" in await player.press("enter")
        await player.order("g", "enter")

    assert (play(script, *FOREST).code, sent) == (0, [{"action": "hide"}, {"action": "grow"}])


@pytest.mark.slow
def test_keys_count_from_the_moment_that_the_form_is_drawn(sent):
    async def script(player):
        app, first = player.app, player.app.screen.query_one("OrderForm")

        def drawn():
            if any(form is not first and form.outer_size for form in app.screen.query("OrderForm")):
                del app.post_display_hook
                asyncio.get_running_loop().call_soon(player.burst, "g enter")

        app.post_display_hook = drawn
        player.burst("h enter")
        await until(player.pilot, lambda: len(sent) == 2, 500)

    play(script, *FOREST)
    assert sent == [{"action": "hide"}, {"action": "grow"}]
