import json
import shutil
from pathlib import Path

import pytest

from darkforest.replays import commitments
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.query import Query, select
from support.judged import add_judge, answers
from support.plugin import plugin
from support.runs import GROW, bot_spec, cli, forge_log, forge_match, model_spec, snapshot, write_spec
from support.screens import screen_text, until
from support.server import Server, completion, error
from support.viewing import check_snapshot, view, words

HOSTILE = "[red]x[/red][@click=app.quit]y[/] \x1b]0;owned\x07"
SPELT = r"[red]x[/red][@click=app.quit]y[/] \u001b]0;owned\u0007"


def play(folder, spec):
    assert cli("run", write_spec(folder / "spec.toml", spec), "--out", folder / "run").code == 0
    return folder / "run"


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    """Two replay files. The judges differ on match 2 alone."""
    out = play(tmp_path_factory.mktemp("bots"), bot_spec("hunter", "trader", "adaptive", deals=8, rounds=8))

    def scores(contrary):
        def verdicts(item):
            seat, match = item.subjects[0].seat, item.subjects[0].replay.header.match
            score = 5 - seat if match == contrary else seat
            return [{"score": score, "rationale": f"Worth {score}.", "cites": [f"m{match}e20"]}]

        return verdicts

    add_judge(out, "kind", scores(None), "score")
    add_judge(out, "stern", scores(2), "score")
    return out


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The first call meets an outage and then gives an illegal order. Match 1 has a refusal."""

    def reply(request):
        prompt = request.body["messages"][-1]["content"]
        if "You are seat 0" in prompt and "You ordered" not in prompt:
            prompts.append(prompt)
            illegal = completion(HOSTILE + ' {"order": {"action": "fly"}}', reasoning_content=HOSTILE + " hm")
            return error(503, retry_after=0) if len(prompts) == 1 else illegal
        if "You are seat 2" in prompt:
            return completion(None, "content_filter", usage=None)
        return json.dumps({"order": {"action": "grow", "say": HOSTILE}, "note": HOSTILE})

    prompts = []
    settings = {"name": "[b]m", "price": {"input": 100, "output": 100}}
    with Server(reply) as server:
        out = play(tmp_path_factory.mktemp("models"), model_spec(server.url, rounds=1, settings=settings))
    add_judge(out, "[i]j[/i]", lambda item: [{"score": 1, "rationale": HOSTILE}], "score")
    return out, prompts[0]


def listed(user):
    rows = user.app.lobby.query_one("MatchList").rows
    return [rows[index] for index in range(len(rows))]


@pytest.mark.slow
def test_the_list_is_sorted_searched_and_filtered_and_nothing_is_written(bots):
    async def script(user):
        check_snapshot("standings", await user.press())
        assert "judges differ (1)" in await user.press("d")
        assert [row.match for row in listed(user)] == [2]
        assert "No match fits" in await user.press("f")
        assert "agent trader, by score ↓ (24)" in await user.press("escape", "a", "j", "j", "enter", "s")
        scores = [row.scores[row.seats.index("trader")] for row in listed(user)]
        assert scores == sorted(scores, reverse=True) != sorted(scores)
        assert '"17" (1)' in await user.press("escape", "F", "1", "7", "enter")
        assert "▶ 23 " in words(await user.press("escape", "G"))
        assert "▶ 5 " in words(await user.press(":", "5", "enter"))
        assert "Only matches with a violation" in await user.press("?")
        await user.press("escape", "T")
        assert not user.app.current_theme.dark
        assert "Match 5 · dark-forest@2 · verified" in await user.press("enter")

    before = snapshot(bots)
    view(bots, script)
    assert snapshot(bots) == before


def test_a_match_is_stepped_through(bots):
    async def script(user):
        async def event(*keys):
            await user.press(*keys)
            return screen.story.events[screen.cursor]

        await user.press()
        screen = user.app.screen
        assert "round 1 · event 2 of" in await user.press("right", "l", "j", "left")
        assert (await event("]", "]", "[")) is screen.story.events[screen.story.round_ends[1]]
        assert "event 20 of" in await user.press("c")
        check_snapshot("match", await user.press())
        assert (await event("g", "t")).kind == "trade"
        assert (await event("g", "s")).kind in ("hit", "miss", "near_miss", "destroyed", "named")
        assert "Decision 4: seat 0, hunter" in await user.press(":", "d", "4", "enter", "enter")
        check_snapshot("split", await user.press("escape", "v"))
        check_snapshot("opinions", await user.press("r", "o"))

    view(bots, script, match=0)


@pytest.mark.slow
def test_a_match_plays_to_its_end_and_answers_the_mouse(bots):
    async def script(user):
        screen = user.app.screen
        assert '"scores": [' in await user.press("G", "enter")
        await user.press("escape", "k", "+", "+", "+", "space")
        await until(user.pilot, lambda: screen.cursor == len(screen.story.events) - 1)
        assert "playing" not in await user.press()
        await user.pilot.click("Timeline", offset=(1, 0))
        assert "event 0 of" in await user.press()
        await user.pilot.click("Perspectives", offset=(12, 0))
        assert "Public's perspective" in await user.press()

    view(bots, script, match=0)


@pytest.mark.slow
def test_a_decision_shows_its_call_and_model_text_stays_text(models):
    out, prompt = models

    async def script(user):
        assert "not accepted" in await user.press("!")
        screen = await user.press("enter")
        assert screen.count(SPELT) == 2 and "seat 0, [b]m" in screen and "Prompt (exact" in screen
        for fact in (
            "Rejected illegal",
            "Cost $0.0015",
            "Retries 1 (",
            "input 10, output 5, reasoning UNKNOWN",
        ):
            assert fact in words(screen)
        assert prompt in str(user.app.screen.query_one("#prompt Static").content)
        retried = await user.press("escape", "d", "enter")
        assert "2 of at most 2" in retried and "withheld or not recorded" in retried
        opinions = await user.press("escape", "o")
        assert SPELT in opinions and "Opinion of [i]j[/i]" in opinions and "2 prompts match" in opinions
        missing = await user.press("escape", "/", "[", "/", "x", "]", "enter")
        await until(user.pilot, lambda: 'No later "[/x]"' in screen_text(user.app))
        lobby = await user.press("escape")
        assert "[b]m" in lobby and "[i]j[/i]" in lobby and "[b]m" in await user.press("a")
        assert not {"\x1b", "\x07"} & set(screen + retried + opinions + missing)

    view(out, script, (160, 40), match=0)


def test_filters_use_the_chosen_agents_own_failures(models):
    def matches(**query):
        return [row.match for row in select(Library(models[0]), Query(**query), lambda progress: None)]

    assert matches(failure=True) == [0, 1]
    assert matches(violation=True) == [0]
    assert matches(text="REFUSAL") == [1]
    assert matches(failure=True, agent="hermit") == []


def changed_replies(models, tmp_path, change):
    out = shutil.copytree(models[0], tmp_path / "run")
    forge_log(out / "calls/000001.jsonl", lambda lines: [change(line) for line in lines if "body" in line])
    return out


@pytest.mark.slow
def test_a_withheld_reply_is_said_to_be(models, tmp_path):
    def withhold(line):
        line["body"] = {"$withheld": commitments.commitment(line["body"]["$value"], line["body"]["$salt"])}

    async def script(user):
        await user.press()
        screen = await user.press("d", "enter")
        assert screen.count("withheld or not recorded") == 2 and "$0.0015" in screen

    view(changed_replies(models, tmp_path, withhold), script, match=0)


@pytest.mark.slow
def test_a_reply_that_does_not_give_the_order_is_flagged(models, tmp_path):
    async def script(user):
        assert "CORRUPT: the call log: match 0: decision 1" in await user.press()
        assert "DAMAGED" in await user.press("escape")

    forged = json.dumps(completion(GROW))
    view(
        changed_replies(models, tmp_path, lambda line: line["body"].update({"$value": forged})),
        script,
        match=0,
    )


@pytest.mark.slow
def test_a_torn_file_opens_as_far_as_it_is_sound(bots, tmp_path):
    torn = tmp_path / "torn.dfr"
    torn.write_bytes((bots / "replays/00000020-00000023.dfr").read_bytes()[:-2000])

    async def script(user):
        screen = await user.press()
        assert "DAMAGED: torn.dfr is incomplete: match 23" in screen and "nobody is ranked" in screen
        assert "Match 20 · dark-forest@2 · verified" in await user.press("enter")
        screen = await user.press("escape", "G", "enter", "G")
        assert "INCOMPLETE: the file ends" in screen and "Scores:" not in screen

    view(torn, script)


@pytest.mark.slow
def test_a_forged_match_stops_before_the_forged_event(bots, tmp_path):
    out = shutil.copytree(bots, tmp_path / "run")
    forge_match(out, 0, lambda replay: replay.frames.__setitem__(2, replay.frames[3]))

    async def script(user):
        screen = await user.press("G")
        assert "CORRUPT: event 2 differs" in screen and "event 1 of 1" in screen
        assert "CORRUPT: the referee's perspective says why" in await user.press("0")

    view(out, script, match=0)


@pytest.mark.slow
def test_a_run_is_followed_while_it_is_played(bots, tmp_path, monkeypatch):
    monkeypatch.setattr("darkforest.tui.viewer.lobby.FOLLOW_S", 0)
    out = shutil.copytree(
        bots, tmp_path / "run", ignore=shutil.ignore_patterns("*.dfr", "manifest.json", "judgments")
    )

    async def script(user):
        assert "No match has been saved yet" in await user.press()
        shutil.copy(bots / "replays/00000000-00000019.dfr", out / "replays")
        await until(user.pilot, lambda: "20 completed" in screen_text(user.app))
        assert "20 of 24 matches · unfinished" in await user.press()

    view(out, script)


@pytest.mark.slow
def test_reruns_and_imports_are_labelled(bots, tmp_path):
    assert cli("rerun", bots, "--match", 1, "--out", tmp_path / "again").code == 0

    async def rerun(user):
        assert "RERUN of match 1" in await user.press()
        assert "[RERUN] Match 0" in await user.press("enter")

    async def imported(user):
        assert "IMPORTED answers" in await user.press()
        screen = await user.press("enter", "G")
        assert "[IMPORT] Match 0" in screen and "No rule scores this match" in screen

    view(tmp_path / "again", rerun)
    view(answers(tmp_path / "answers", 2), imported)


@pytest.mark.slow
def test_a_plug_in_is_drawn_with_its_package_and_listed_without(tmp_path):
    async def installed(user):
        truth = await user.press("G")
        assert "verified" in truth and "Hidden state" in truth and "last ordered" in truth
        seat = await user.press("g", "0", "right")
        assert "Seat 0 rolled" in seat and "Hidden state" not in seat and "Seat 1 rolled" not in seat

    async def absent(user):
        screen = await user.press("G")
        assert "Install its package" in words(screen).replace("\n", " ") and "scored" in screen

    source = (Path(__file__).parents[2] / "examples/plugin/high_roll.py").read_text(encoding="utf-8")
    with plugin(tmp_path, source, games={"high-roll": "VERSIONS"}):
        agents = ["--agent", "random"] * 2
        assert cli("run", "--game", "high-roll", *agents, "--deals", 1, "--out", tmp_path / "run").code == 0
        view(tmp_path / "run", installed, match=0)
    view(tmp_path / "run", absent, match=0)


@pytest.mark.slow
def test_three_judges_stand_side_by_side_in_80_columns(bots, tmp_path):
    out = shutil.copytree(bots, tmp_path / "run")
    add_judge(out, "third", lambda item: [{"score": 1}], "score")

    async def script(user):
        assert "Opinion of kind Opinion of stern Opinion of third" in words(await user.press("o"))

    view(out, script, match=0)


@pytest.mark.slow
def test_a_packet_is_opened_as_its_run(bots, tmp_path):
    folder = shutil.copytree(bots, tmp_path / "packet", ignore=shutil.ignore_patterns(".*", "secrets.json"))
    (folder / "packet.json").write_text('{"format": 1}', encoding="utf-8")

    async def script(user):
        assert "sent.zip · dark-forest@2 · 24 matches" in await user.press()
        screen = await user.press("enter", "o")
        assert "The record: verified" in screen and "Opinion of stern" in screen

    view(shutil.make_archive(tmp_path / "sent", "zip", folder), script)


def test_only_the_rows_that_are_asked_for_are_read(bots):
    library = Library(bots)
    assert library.listing()[21].match == 21
    assert [len(file.rows) for file in library.files] == [0, 2]


def test_bad_input_is_refused_with_a_remedy(bots, tmp_path):
    (tmp_path / "junk").write_bytes(b"not a replay")
    for arguments, message in [
        ([tmp_path / "junk"], "not a replay file"),
        ([tmp_path], "is not a run"),
        ([bots, "--match", 99], "holds no match 99"),
        ([bots, "--match", 0, "--seat", 3], "from 0 to 2"),
        ([bots], "needs a terminal"),
    ]:
        done = cli("view", *arguments)
        assert done.code == 2 and message in done.err
