"""A fault has one name and one count in every output, and a rank claims no more than the data do."""

import zipfile

import pytest

from darkforest.packets import export
from darkforest.reports import compare, receipt, report
from darkforest.reports.agreement.results import Seat
from darkforest.reports.figures import too_close_note
from darkforest.reports.receipts import Omission, merged
from darkforest.tournaments import run
from support.exam_reports import sat
from support.judged import add_judge, answers, both
from support.pages import Page
from support.runs import bot_spec, cli, model
from support.server import Server, completion
from support.tables import by_name, first_edition, in_every_output, printed, says

TOTAL = "Unresolved: 2 order flips, 1 failed verdict."


def scorer(worth):
    """`worth(agent, deal)` is a score, or None for no verdict."""

    def verdicts(item):
        score = worth(item.subjects[0].agent, item.deal)
        return [] if score is None else [{"score": score}]

    return verdicts


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    """`pairs` flips twice and fails once. `single` scores only b, so the two share no pair."""
    said = [(0, 1), (1, 0), (0, "failed"), (0, 0), (1, 1), (1, 1)]
    out = answers(tmp_path_factory.mktemp("apart") / "run", len(said))
    add_judge(out, "pairs", lambda item: both(*said[item.deal]), kind="imported")
    add_judge(out, "single", scorer(lambda agent, deal: 8 if agent == "b" else None), "score", "imported")
    return out


def test_a_verdict_on_a_pair_counts_once_in_the_total_and_for_each_of_its_agents(apart):
    found, issues = report(apart), {"order_flips": 2, "failed_verdicts": 1}
    assert [found.unresolved, *(agent.unresolved for agent in found.agents)] == [issues] * 3
    assert f"{TOTAL} That is 3 issues in all, and the table counts an issue in" in printed("report", apart)


def test_a_judge_of_one_agent_gives_no_rank_but_did_in_the_first_edition(apart):
    said = by_name(report(apart).agents)["b"].assessments["single"]
    assert (said.value, said.rank, said.best_rank, said.worst_rank) == (8, None, None, None)
    assert by_name(first_edition(apart).agents)["b"].assessments["single"].rank == 1
    alone = report(apart, "single")
    assert not alone.ordered_by_judge
    assert "single: No ranking, since there is no other agent to set against b." in alone.notes
    text = printed("compare", apart)
    assert "8.00 #" not in text and "No rank by single*: there is no other agent" in text
    assert "0 items in common (pairs of seats). pairs is ranked on its own 6." in text


@pytest.mark.slow
def test_the_terminal_the_page_the_viewer_and_a_packet_agree(apart, tmp_path):
    for text in in_every_output(apart):
        assert all(says(text, words) for words in (TOTAL, "8.00 unranked", "#1-2"))
    page = Page(apart.with_name("page.html"))
    assert "judges share." not in page.text["judges"] and "change place" not in page.text["judges"]
    assert "No two judges share a pair of seats" in page.text["cases"]
    assert "No agent had a failed try" in page.text["failures"]
    assert says(page.text["failures"], "2 order flips, 1 failed verdict")
    heads, pairs, _ = page.rows["judges"][-3:]
    assert list(zip(heads, pairs, strict=True))[3:5] == [("Order flips", "2"), ("Failed verdicts", "1")]
    export(apart, tmp_path / "packet", include=["tasks"])
    readme = zipfile.Path(tmp_path / "packet", "README.md").read_text(encoding="utf-8")
    assert "Unresolved: failed verdicts (1), order flips (2)." in readme
    assert "The judge single gives b no rank." in readme
    assert cli("verify", tmp_path / "packet").code == 0


def test_a_ranking_names_the_judges_that_share_its_items(tmp_path):
    answers(tmp_path, 6)
    for name in ("one", "two"):
        add_judge(tmp_path, name, lambda item: both(0))
    add_judge(tmp_path, "few", lambda item: both(0) * (item.deal == 0))

    def bases(*judges):
        found = compare(tmp_path, judges, resamples=0)
        return [found.basis_of(judge) for judge in found.judges]

    assert bases("one", "two") == ["On the 6 pairs of seats that the judges share."] * 2
    assert bases("one", "two", "few")[2] == "On its own items."
    assert bases("one", "two", "few")[0] == "On the 6 pairs of seats that these judges (one, two) share."


def test_a_judges_rank_is_a_range_where_its_scores_leave_it_open(tmp_path):
    answers(tmp_path, 12, "abc")
    worth = {"a": lambda deal: 8 + deal % 2, "b": lambda deal: 1 + deal % 3, "c": lambda deal: 1 + deal % 2}
    add_judge(tmp_path, "j", scorer(lambda agent, deal: worth[agent](deal)), mode="score")
    text = printed("report", tmp_path)
    assert all(cell in text for cell in ("8.50 #1 ", "2.00 #2-3", "1.50 #2-3"))


def test_each_subject_shows_its_unanswered_questions(tmp_path):
    def reply(agent, number, prompt):
        return "I ran out of room" if agent == "m" and number < 3 else "Answer: B"

    out = sat(tmp_path, reply, 6, ("m", "n"), subject=lambda n: "chemistry" if n < 4 else "law")
    assert [(each.name, each.unanswered) for each in report(out).exam.subjects] == [
        ("chemistry", {"m": 3, "n": 0}),
        ("law", {"m": 0, "n": 0}),
    ]
    text = printed("report", out)
    assert "Subject Questions │ n m │ m" in text and "chemistry 4 │ 100.0% 25.0% │ 3" in text
    assert "The other agents left none." in text


def reversal_of(out, scores):
    """`scores` gives, for each judge and agent, its score in each deal. Returns what `compare` says of it."""
    for judge, own in scores.items():
        add_judge(out, judge, scorer(lambda agent, deal, own=own: own[agent][deal]), mode="score")
    text = printed("compare", out)
    return text[text.rindex("jA puts") : text.index("Agreement, least first")]


def test_the_cases_of_a_reversal_are_between_its_two_agents(tmp_path):
    # The judges differ far more on `echo`, which both put first, than on the two that they reverse.
    answers(tmp_path, 2, ["echo", "gull", "hob"])
    scores = {
        "jA": {"echo": [90, 10], "gull": [3, 3], "hob": [2, 2]},
        "jB": {"echo": [10, 90], "gull": [2, 2], "hob": [3, 3]},
    }
    text = reversal_of(tmp_path, scores)
    assert text.startswith("jA puts gull above hob") and "Of the 2 between these two" in text
    assert text.count("gull v hob") == 2 and "echo" not in text


def test_a_reversal_that_no_meeting_explains_says_so(tmp_path):
    answers(tmp_path, 2, ["echo", "gull", "hob"])
    scores = {
        "jA": {"echo": [5, 5], "gull": [7, None], "hob": [None, 3]},
        "jB": {"echo": [5, 5], "gull": [3, None], "hob": [None, 7]},
    }
    for name, own in scores.items():

        def verdicts(item, own=own):
            first, second = (own[subject.agent][item.deal] for subject in item.subjects)
            return [] if None in (first, second) else both(int(second > first))

        add_judge(tmp_path, name, verdicts)
    text = printed("compare", tmp_path)
    assert "jA puts gull above hob" in text
    assert "None that pulls that way is between gull and hob, so the difference comes from" in text


def test_a_failure_is_said_of_the_match():
    assert Seat(7, 0, "gull", 5, None).failure is None
    assert Seat(7, 0, "gull", 5, "default order").failure == (
        "At least once in match 7, gull gave no usable order, so the default was played."
    )


@pytest.mark.slow
def test_real_messages_are_not_headed_as_default_orders(tmp_path):
    def reply(request):
        return completion('{"order": {"action": "grow", "say": "Peace."}}' if request.number % 2 else "No.")

    with Server(reply) as server:
        spec = bot_spec(model(server.url, "gull"), "hermit", "trader", rounds=2, policy={"retries": 0})
        out = run(spec | {"limits": {"concurrency": 1}}, tmp_path / "run").out
    for name, sign in (("jA", 1), ("jB", -1)):
        add_judge(out, name, scorer(lambda agent, deal, sign=sign: sign * (agent == "gull")), mode="score")
    printed("report", out, "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html").text["cases"]
    assert "gull wrote Peace." in page
    for text in (page, printed("compare", out)):
        assert "(default order)" not in text and "gull gave no usable order" in text


@pytest.mark.slow
def test_verify_gives_an_omission_of_eight_agents_one_line(tmp_path):
    out = answers(tmp_path / "run", 1, "abcdefgh")
    export(out, tmp_path / "packet", include=["tasks"])
    text = printed("verify", tmp_path / "packet")
    assert text.count("imported, so its prompts") == 1 and "Missing: Every agent: imported" in text


def test_omissions_that_differ_only_in_their_agent_and_count_are_one(tmp_path):
    run = answers(tmp_path, 1)
    assert "a, b: imported, so its prompts" in printed("receipt", run)
    assert [each[:11] for each in receipt(run).omissions[:2]] == ["a: imported", "b: imported"]
    gaps = [Omission("of unknown cost.", ("a",), 1, 7), Omission("of unknown cost.", ("b",), 2, 9)]
    assert [each.sentence(3) for each in merged(gaps)] == ["a, b: 3 of 16 calls of unknown cost."]


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ("ab", "a and b"),
        ("ab bc cd de ef fg gh", "all neighbours from a down to h"),
        ("ab cd de", "a and b; all neighbours from c down to e"),
        ("ab cd ef gh hi jk", "a and b; c and d; e and f; and 3 more pairs of neighbours"),
    ],
)
def test_neighbours_that_are_too_close_are_named_by_the_ends_of_their_chain(pairs, words):
    assert too_close_note(map(tuple, pairs.split())) == f"Too close to call: {words}."
