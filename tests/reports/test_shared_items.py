"""Agents are compared only on the questions that they share, or on whole deals."""

import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports import medal_table, report
from darkforest.reports.agreement import compare
from darkforest.reports.method import METHODS
from darkforest.reports.ratings.shared import ItemScores, overlap_of
from darkforest.reports.scorecard.scoring import scorecard_of
from darkforest.tournaments import run
from support.exam_reports import sat
from support.judged import add_judge, answers, both
from support.releases import contents, exported
from support.reviewed import reviewed_run
from support.runs import GROW, bot_spec, model_spec
from support.server import Server, error
from support.tables import by_name, first_edition, in_every_output, places, printed, without_last_match

# A long row of outages stops a run, so here they fall on every other question.
PATIENT = {"policy": {"outage_retries": 0}, "limits": {"concurrency": 1}}


def test_an_agent_with_few_items_does_not_narrow_the_others():
    found = overlap_of({"a": range(100), "b": range(100), "c": range(80), "d": range(10), "e": []})
    assert (found.agents, len(found.items), found.apart, found.total) == (["a", "b", "c"], 80, ["d"], 100)
    assert found.sentences("question") == [
        "Agents are compared only on the 80 of 100 questions that they share. The rest may be harder or easier.",
        "Cannot compare d with the others: they share too few questions.",
    ]
    assert overlap_of({"a": range(3), "b": range(3)}).sentences("question") == []


def test_a_question_weighs_the_same_for_all_however_many_repeats_were_lost():
    scores = ItemScores()
    for name, hard_repeats in (("whole", 3), ("gappy", 1)):
        for value, question in [(1, "easy")] * 3 + [(0, "hard")] * hard_repeats:
            scores.add(name, value, question)
    assert [(each.rating, each.rank) for each in scores.by_mean().ratings] == [(0.75, 1), (0.75, 1)]
    assert [each.rating for each in scores.by_mean(method=METHODS[1]).ratings] == [0.75, 0.5]


def hard_half(agent, number, prompt):
    """Both get 45 of the 50 easy questions right. Of the hard ones `steady` gets 30, and `flaky` a 504."""
    if number % 2 == 0:
        return "Answer: B" if number < 90 else "Answer: A"
    if agent == "flaky":
        return error(504, retry_after=0)
    return "Answer: B" if number < 60 else "Answer: A"


@pytest.fixture(scope="module")
def gappy(tmp_path_factory):
    return sat(tmp_path_factory.mktemp("gappy"), hard_half, 100, ("flaky", "steady"), spec=PATIENT)


@pytest.mark.slow
def test_a_504_on_the_hard_half_wins_nothing(gappy):
    assert places(first_edition(gappy).agents) == [("flaky", 1, 1, 1), ("steady", 2, 2, 2)]
    found = report(gappy)
    assert places(found.agents) == [("flaky", 1, 1, 2), ("steady", 1, 1, 2)]
    assert [(a.exam.correct, a.exam.answers) for a in found.agents] == [(45, 50), (75, 100)]
    assert [(a.accuracy, a.macro_accuracy, a.mean_score) for a in found.agents] == [(0.9, 0.9, 90)] * 2
    assert (found.exam.shared_questions, found.exam.questions, found.provisional) == (50, 100, True)
    for shown in in_every_output(gappy):
        assert "compared only on the 50 of 100 questions that they share" in shown
        assert "No rank is settled" in shown


@pytest.mark.slow
def test_nor_does_it_win_the_scorecard_or_a_medal(gappy, tmp_path):
    def reliability(**method):
        return [place.reliability for place in scorecard_of(SavedRun(gappy), **method).card.overall]

    assert len(set(reliability(method=METHODS[1]))) == 2 and len(set(reliability())) == 1
    medals = medal_table([gappy, run(bot_spec(), tmp_path / "game").out])
    assert {each.name for each in medals.medals} == {"hunter", "trader", "random", "adaptive"}
    assert medals.warnings == ["No medal is given for exam@2, because timeouts or outages were many."]


@pytest.mark.slow
def test_agents_with_no_question_in_common_are_not_ranked(tmp_path):
    def reply(agent, number, prompt):
        return error(504, retry_after=0) if number % 2 == (agent == "odd") else "Answer: B"

    out = sat(tmp_path, reply, 12, ("even", "odd"), spec=PATIENT)
    found = report(out, scorecard=True)
    assert [(a.rank, a.accuracy, a.flags) for a in found.agents] == [(None, 1, ["not compared"])] * 2
    assert [place.rank for place in found.scorecard.overall] == [None, None]
    for shown in in_every_output(out):
        assert "This report cannot compare the agents: they share too few questions." in shown


@pytest.mark.slow
def test_a_deal_that_lacks_a_rotation_counts_for_nobody(tmp_path):
    def figures(found):
        return {agent.name: (agent.mean_score, agent.rating, agent.win_share) for agent in found.agents}

    with Server(lambda request: GROW) as server:
        shorter, longer = (
            run(model_spec(server.url, deals, 1), tmp_path / str(deals)).out for deals in (2, 3)
        )
    found = report(without_last_match(longer))
    assert (found.completed, found.deals) == (8, 2)
    assert figures(found) == figures(report(shorter)) != figures(first_edition(longer))
    assert "only on whole deals, which leaves out 2 of 8 completed matches" in found.warnings[0]
    printed("judge", longer, "--judge", "cooperation")
    assert {a.name: a.rating for a in compare(longer).outcome.agents} == {
        a.name: a.rating for a in found.agents
    }


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["score", "pair"])
def test_nor_does_it_count_in_a_judges_ranking(tmp_path, mode):
    """In the last deal alone, the judge favours the first seat."""

    def verdicts(item):
        first = item.deal == 2 and item.subjects[0].seat == 0
        return [{"score": 9 if first else 5}] if mode == "score" else both(0 if first else "tie")

    def values(found):
        return [agent.assessments["critic"].value for agent in found.agents]

    with Server(lambda request: GROW) as server:
        out = without_last_match(run(model_spec(server.url, 3, 1), tmp_path / "run").out)
    for name in ("critic", "twin"):
        add_judge(out, name, verdicts, mode)
    assert len(set(values(first_edition(out)))) > 1
    assert values(report(out)) == pytest.approx([values(report(out))[0]] * 3)
    found = compare(out)
    assert [agent.rank for agent in found.judges[0].ranking.agents] == [1, 1, 1]
    assert "The ranking by critic, twin leaves out 2 matches whose deal lacks a rotation." in found.warnings


@pytest.mark.slow
def test_no_judge_settles_a_rank_in_a_provisional_run(tmp_path):
    def verdicts(item):
        return [{"score": 9 if item.subjects[0].agent == "steady" else 2}]

    out = sat(tmp_path, hard_half, 30, ("flaky", "steady"), spec=PATIENT)
    add_judge(out, "critic", verdicts, "score")

    def ranks(found):
        said = {agent.name: agent.assessments["critic"] for agent in found.agents}
        return {name: (each.rank, each.best_rank, each.worst_rank) for name, each in said.items()}

    assert ranks(first_edition(out)) == {"steady": (1, 1, 1), "flaky": (2, 2, 2)}
    assert ranks(report(out)) == {"steady": (1, 1, 2), "flaky": (2, 1, 2)}
    assert printed("report", out).count("#1-2") == 2
    found = compare(out)
    assert places(found.judges[0].ranking.agents) == [("steady", 1, 1, 2), ("flaky", 2, 1, 2)]
    assert found.conclusions[0].clear == [] and "No rank is settled" in found.warnings[0]
    for name in "xyz":
        add_judge(out, name, verdicts, "score")
    assert printed("report", out).count("#1 to #2") == 2


@pytest.mark.slow
def test_a_judge_that_lost_its_verdicts_on_the_hard_half_ranks_on_the_rest(tmp_path):
    def verdicts(item):
        hard, lost = item.deal % 2, item.subjects[0].agent == "b"
        return [{"status": "failed"} if hard and lost else {"score": (2 if hard else 8) - lost}]

    add_judge(out := answers(tmp_path / "run", 20), "critic", verdicts, "score")

    def opinions(found):
        return [(a.assessments["critic"].value, a.assessments["critic"].rank) for a in found.agents]

    assert opinions(first_edition(out)) == [(5, 2), (7, 1)]
    assert opinions(report(out)) == [(8, 1), (7, 2)]
    assert [(a.name, a.rating) for a in compare(out).judges[0].ranking.agents] == [("a", 8), ("b", 7)]
    for command in ("report", "compare"):
        assert "by critic: Agents are compared only on the 10 of 20 questions" in printed(command, out)


@pytest.mark.slow
def test_in_a_game_a_judge_ranks_on_matches_in_which_it_scored_every_seat(tmp_path):
    def verdicts(item):
        hard, lost = item.deal % 2, item.subjects[0].agent == "hermit"
        return [{"status": "failed"} if hard and lost else {"score": (2 if hard else 8) - lost}]

    out = run(bot_spec("hermit", "hunter", "trader", deals=2, rounds=1), tmp_path / "run").out
    add_judge(out, "critic", verdicts, "score")
    assert by_name(first_edition(out).agents)["hermit"].assessments["critic"].rank == 1
    found = report(out)
    opinions = {agent.name: agent.assessments["critic"].value for agent in found.agents}
    assert opinions == {"hermit": 7, "hunter": 8, "trader": 8}
    assert "The ranking by critic leaves out 3 matches in which a seat has no score." in found.warnings


@pytest.mark.slow
def test_a_peer_review_and_its_column_in_the_standings_agree(tmp_path):
    def score(reviewer, author, question):
        hard, lost = question % 2, author == "bob"
        return None if hard and lost else (2 if hard else 8) - lost

    found = report(reviewed_run(tmp_path / "run", score, ("ann", "bob", "cat"), 12))
    detail = {each.name: (each.rating, each.rank) for each in found.peer_reviews[0].rankings["all"].agents}
    assert detail == {"ann": (8, 1), "cat": (8, 1), "bob": (7, 3)}
    assert {a.name: (a.assessments["peer"].value, a.assessments["peer"].rank) for a in found.agents} == detail


@pytest.mark.slow
def test_every_output_says_how_many_matches_a_judge_saw(tmp_path):
    out = run(bot_spec(deals=9, rounds=1), tmp_path / "run").out
    printed("judge", out, "--judge", "cooperation", "--sample", 1)
    printed("judge", out, "--judge", "secrecy")
    assert {name: seen.matches for name, seen in report(out).judged.items()} == {
        "cooperation": 4,
        "secrecy": 36,
    }
    assert [(each.matches, each.of_matches) for each in compare(out).judges] == [(4, 36), (36, 36)]
    for shown in in_every_output(out):
        assert "Judged: 4 of 36 matches by cooperation; 36 of 36 matches by secrecy." in shown
    assert "4 of 36" in printed("compare", out)
    assert (
        b"The judge cooperation saw 4 of 36 matches"
        in contents(exported(out, tmp_path / "p.zip"))["README.md"]
    )
