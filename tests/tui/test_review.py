import pytest

from darkforest.engine import Answer, InputError
from darkforest.judges.items import items_of
from darkforest.judges.judgment import JudgeInfo, judgment_on
from darkforest.judges.store import writing
from darkforest.records.origins import Import
from darkforest.records.saved import SavedRun
from darkforest.replays.folder import RunFolder
from darkforest.reports.agreement import disputed_items
from darkforest.tournaments import run, verify
from darkforest.tournaments.imports.writing import Answered, write_answers
from darkforest.tournaments.judging.human_votes import Terms, reviewing
from darkforest.tui.review import ReviewApp
from support.runs import bot_spec, cli
from support.screens import drive, press, screen_text


@pytest.fixture
def saved(tmp_path):
    answers = {"falcon-7b": [Answer("GOOD, says falcon-7b")], "zephyr": [Answer("[bold]BAD[/]\x1b[2J\nmore")]}
    tasks = [
        Answered({"id": str(n), "subject": "", "turns": [f"Question number {n}"]}, answers) for n in range(12)
    ]
    write_answers(RunFolder(tmp_path), Import(format="answers", source="0" * 64), tasks)
    return SavedRun(tmp_path)


def votes(saved):
    return [vote for each in saved.judgment_sets() for vote in each.judgments()]


def test_votes_are_blind_and_go_to_the_right_agent_whichever_side_it_is_on(saved):
    async def prefer_good(pilot):
        for _ in range(8):
            text = screen_text(pilot.app)
            assert not any(secret in text for secret in ("falcon", "zephyr", "\x1b", "[m"))
            assert "[bold]BAD[/]" in text
            await press(pilot, "a" if text.index("GOOD") < text.index("BAD") else "b", "o", "k", "enter")

    with reviewing(saved, Terms(), "ada", 8, "0") as review:
        drive(ReviewApp(review), prefer_good)
    cast = votes(saved)
    assert [vote.subjects[vote.winner].agent for vote in cast] == ["falcon-7b"] * 8
    assert {tuple(vote.order) for vote in cast} == {(0, 1), (1, 0)}
    assert all(v.rationale == "ok" and v.voter == "ada" and v.seconds >= 0 for v in cast)
    assert verify(saved.path).status == "verified"


@pytest.mark.slow
def test_a_skip_or_a_change_of_mind_stores_nothing_and_help_shows_the_keys(saved):
    async def hesitate(pilot):
        await press(pilot, "s", "a", "escape", "t", "enter", "question_mark")
        assert "A wins" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert "pair 3 of 5, 1 saved" in screen_text(pilot.app)
        await press(pilot, "q")

    with reviewing(saved, Terms(), "ada", 5, "0") as review:
        drive(ReviewApp(review), hesitate)
    assert [vote.winner for vote in votes(saved)] == ["tie"]


def test_disputed_cases_come_first_and_a_voter_continues_where_it_left_off(saved):
    with reviewing(saved, Terms(), "ada", 12, "0", {"m14s0-m15s0"}) as review:
        assert review.cases[0].item.id == "m14s0-m15s0"
        for case in review.cases:
            review.vote(case, "A", "", 1)
    with pytest.raises(InputError, match="every pair"), reviewing(saved, Terms(), "ada", 1, "0"):
        pass
    with reviewing(saved, Terms(), "bo", 20, "0") as review:
        assert len(review.cases) == 12


def test_a_game_is_shown_without_names_or_outcome(tmp_path):
    async def look(pilot):
        return screen_text(pilot.app)

    run(bot_spec(), tmp_path)
    with reviewing(SavedRun(tmp_path), Terms(), "ada", 1, "0") as review:
        text = drive(ReviewApp(review), look, size=(200, 150))
    assert "A is seat" in text
    assert not any(secret in text for secret in ("hunter", "adaptive", "Its final score", "Final scores"))


@pytest.mark.slow
def test_a_side_has_the_public_events_in_their_place(tmp_path):
    async def look(pilot):
        return [str(pilot.app.screen.query_one(f"#{side} Static").content) for side in "AB"]

    agents = ["--agent", "random"] * 2
    assert (
        cli("run", "--game", "leduc-poker", *agents, "--deals", 1, "--seed", 1, "--out", tmp_path).code == 0
    )
    with reviewing(SavedRun(tmp_path), Terms(), "ada", 1, "0") as review:
        sides = drive(ReviewApp(review), look)
    for side in sides:
        assert side.index("is dealt") < side.index("The public card is") < side.rindex("ordered")


def test_a_pair_is_disputed_if_judges_differ_or_one_flips(saved):
    items = list(items_of(saved.matches(), "pair"))
    for name, winners in {"one": [(0, 0), (0, 0), (0, 1)], "other": [(0, 0), (1, 1), (0, 0)]}.items():
        with writing(
            saved.folder.judgments, JudgeInfo(name=name, kind="imported", mode="pair", measures="")
        ) as out:
            for item, both in zip(items, winners, strict=False):
                for order, winner in zip(([0, 1], [1, 0]), both, strict=True):
                    out.add(judgment_on(item, order=order, winner=winner))
    assert disputed_items(saved) == {items[1].id, items[2].id}


def test_review_without_a_terminal_says_so(saved):
    assert "needs a terminal" in cli("review", saved.path).err


def test_a_judge_begins_with_its_first_vote_and_then_refuses_other_terms_at_once(saved):
    with reviewing(saved, Terms(instructions="Shorter."), "ada", 2, "0"):
        pass
    assert not saved.folder.judgments.exists()
    with reviewing(saved, Terms(), "ada", 2, "0") as review:
        review.vote(review.cases[0], "A", "", 1)
    with (
        pytest.raises(InputError, match="differs in sees"),
        reviewing(saved, Terms(sees="all"), "bo", 2, "0"),
    ):
        pass
