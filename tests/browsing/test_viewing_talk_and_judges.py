"""The viewer's conversation, its list of events, and its comparison of judges, driven by keys."""

import pytest

from darkforest.engine.packing import pack
from darkforest.replays import Replay, encode_match
from darkforest.reports.browsing.conversation import conversation
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.story import Story
from support.judged import add_judge
from support.pictures import scripted
from support.runs import bot_spec, cli, write_spec
from support.viewing import view, words

pytestmark = pytest.mark.slow

HOSTILE = "[red]x[/red]\n✗ False claim\x1b[2J"


def saved(folder, name, seats, order, **options):
    _, header, events = scripted(name, seats, order, **options)
    (path := folder / "match.dfr").write_bytes(encode_match(header, [pack(tuple(each)) for each in events]))
    return path


def haggle(view):
    """Seat 1 tells seat 2 a secret, and declares a cargo that it does not have."""
    status = view.last("status").data
    if status["round"] == 2 or view.seat == 2:
        return {"action": "grow"}
    if view.seat == 0:
        return {"action": "scan", "target": 1, "say": HOSTILE}
    offer = {"target": 2, "declare": 8 if status["cargo"] == 14 else 14}
    return {"action": "grow", "offer": offer, "say": "Between us", "to": 2}


def test_the_conversation_is_what_the_viewpoint_heard(tmp_path):
    async def script(user):
        truth = await user.press("C")
        assert "3 messages" in truth and "1 false claim" in truth and "gained" not in truth
        assert '→ seat 2 · round 1\n"Between us"' in words(truth)
        assert r'"[red]x[/red]\n✗ False claim\u001b[2J"' in truth
        assert words(truth).count("\n✗ False claim that its cargo") == 1
        listener = await user.press("2")
        assert "Seat 1 → you" in listener and "Between us" in listener and "False claim " not in listener
        outsider = await user.press("0")
        assert "You → all" in outsider and "Between us" not in outsider and "offered" not in outsider
        events = await user.press("r", "G", "B", "enter")
        assert "What was true" in events and "✗ Seat 1 offered" in words(events).partition("▶")[2]
        assert "Seat 0 ordered: scan seat 1. Says: " in await user.press("g", "d")
        assert "Order scan seat 1\n" in words(await user.press("enter"))

    view(saved(tmp_path, "first-contact", 3, haggle, rounds=2), script, match=0)


def test_a_listener_is_not_told_a_speaker_that_the_game_left_out():
    _, header, _ = scripted("kuhn-poker", 2, lambda view: "Bet")
    events = [("order", [0], {"order": {"say": "Psst"}}), ("rumour", [1], {"text": "Psst"})]
    replay = Replay(header._replace(game="absent@1"), [pack(each) for each in events], b"")
    story = Story(replay)
    (truth,), (heard,) = (conversation(story, story.told(viewpoint)) for viewpoint in ("referee", 1))
    assert (truth.speaker, truth.audience, truth.text) == ("Seat 0, script", "seat 1", "Psst")
    assert (heard.speaker, heard.audience, heard.deed) == ("Passed on", "you", 'rumour: {"text": "Psst"}')


def test_the_events_get_the_rows_that_the_picture_leaves(tmp_path):
    async def script(user):
        await user.press("G")
        picture, log = (user.app.screen.query_one(name) for name in ("#known", "Log"))
        assert picture.virtual_size.height == picture.size.height and log.size.height > 5
        await user.press("z")
        assert picture.outer_size.height == 20

    view(saved(tmp_path, "kuhn-poker", 2, lambda view: "Bet"), script, match=0)


def test_an_event_without_words_is_no_step_but_reaches_the_picture(tmp_path):
    pytest.importorskip("pyspiel")
    path = saved(tmp_path, "openspiel:connect_four", 2, lambda view: str(view.seat + 1))

    async def script(user):
        screens = [await user.press("right") for _ in range(4)]
        assert len(set(screens)) == 4 and "Last move: 1" in screens[-1]
        screens += [await user.press("G"), await user.press("0")]
        assert not any(f"({kind})" in each for each in screens for kind in ("state", "position", "view"))
        telling = user.app.screen.telling
        assert telling.cursors[-1] in telling.stops and len(telling.stops) < len(telling.cursors)

    view(path, script, (160, 50), match=0)


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """Judge b differs from a on match 1, and c on match 2. Judge c says nothing of seat 1, and d nothing at all."""
    folder = tmp_path_factory.mktemp("judged")
    spec = write_spec(folder / "spec.toml", bot_spec("hunter", "trader", "adaptive", deals=2, rounds=2))
    assert cli("run", spec, "--out", folder / "run").code == 0

    def scores(contrary, length, skipped=()):
        def verdicts(item):
            seat, match = item.subjects[0].seat, item.subjects[0].replay.header.match
            said = {"score": 5 - seat if match == contrary else seat, "rationale": "Quite good. " * length}
            return [] if seat in skipped else [said]

        return verdicts

    for name, verdicts in zip(
        "abcd", (scores(None, 1), scores(1, 9), scores(2, 3, [1]), scores(0, 1, [0, 1, 2])), strict=True
    ):
        add_judge(folder / "run", name, verdicts, "score")
    return folder / "run"


def test_what_judges_say_of_a_seat_begins_on_one_row(judged):
    async def script(user):
        first = await user.press("o")
        assert "trader (seat 1): 1 trader (seat 1): 1 trader (seat 1): no" in words(first)
        assert "1 more judge (→) ▶" in first and "Opinion of d" not in first
        assert " ".join(["adaptive (seat 2): 2"] * 3) in words(await user.press(*"j" * 8))
        last = await user.press("g", "l", "l", "l")
        assert "◀ 1 more judge" in last and "(→)" not in last and "It has not judged" in last

    view(judged, script, match=0)


def test_the_reader_chooses_the_judges_that_are_compared(judged):
    async def script(user):
        assert "judges differ (2)" in await user.press("d")
        assert "[ ] b" in await user.press("D", "j", "space")
        screen = await user.press("enter")
        assert "judges differ (1)" in screen and "≠ a, c, d differ" in screen and "▶ 2 " in words(screen)
        assert "Tick at least one" in await user.press("D", "space", "j", "j", "space", "j", "space", "enter")
        screen = await user.press("j", "space", "enter")
        assert "No match fits" in screen and "≠ a flips with the order" in screen

    view(judged, script)
    assert Library(judged).disputed(lambda progress: None) == {1, 2}


@pytest.mark.parametrize(("width", "marks"), [(80, 2), (160, 0)])
def test_hidden_columns_are_marked(judged, width, marks):
    async def script(user):
        screen = await user.press()
        assert screen.count("▸ hidden: ") == marks
        assert ("hidden: Deal, Decisions" in screen) == bool(marks)

    view(judged, script, (width, 24))
