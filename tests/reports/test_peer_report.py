import itertools
import json
import re
import zipfile

import numpy as np
import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports import compare, report
from darkforest.reports.peer.report import peer_reviews
from darkforest.tournaments import judge, run
from support.panels import mark, prompt_of
from support.releases import unzipped, verified, without_table
from support.reviewed import CRITERIA, answered_run, asker, model_of, review_reply, reviewed_run
from support.runs import cli
from support.server import Server

NAMES = ("ann", "bob", "cat", "dan", "eve")
HABITS = {"ann": (0, 1), "bob": (-1, 0.6), "cat": (1, 0.8), "dan": (0, 1.3), "eve": (0.5, 1), "olga": (-1, 1)}
MARKUP = "<script>alert(1)</script> \x1b[31m[bold]red"


def noise(*key):
    return np.random.RandomState(int(mark(*key)[1:6], 16)).normal()


def mock(bonus):
    """Reviewers differ in leniency and scale, and know an answer's model by the number that it starts with."""

    def handle(request):
        name, prompt = asker(request), prompt_of(request)
        if prompt.startswith("Write one open-ended challenge"):
            return f"Why {mark(name, prompt)}?"
        if prompt.startswith("Answer the challenge"):
            return f"{NAMES.index(name)} {mark(name, prompt)}"
        if prompt.startswith("You will review") and name == "olga":
            return json.dumps(CRITERIA | {"rationale": MARKUP + " long" * 40})

        def score(text):
            (leniency, slope), author = HABITS[name], int(text[0])
            quality = 0.7 * (author - 2) + noise(text)
            given = (
                5 + leniency + slope * quality + 0.5 * noise(name, text) + bonus.get((name, NAMES[author]), 0)
            )
            return min(10, max(1, round(given)))

        return review_reply(request, score)

    return handle


def play(out, bonus, names=NAMES, outsider=False, **options):
    with Server(mock(bonus)) as server:
        agents = [{"name": name} | model_of(name, server.url) for name in names]
        run({"game": "peer-review", "seed": 3, "agents": agents, "options": options}, out)
        if outsider:
            judge(out, {"peer": True} | model_of("olga", server.url))
    return out


@pytest.fixture(scope="module")
def crooked(tmp_path_factory):
    bonus = {("ann", "ann"): 3, ("bob", "cat"): 3, ("cat", "bob"): 3}
    return play(tmp_path_factory.mktemp("peer") / "run", bonus, outsider=True, challenges=2, probes=1)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return play(tmp_path_factory.mktemp("peer") / "run", {("ann", "ann"): 6}, NAMES[:3], True, challenges=2)


@pytest.mark.slow
def test_a_vain_reviewer_and_a_pair_are_found_through_the_whole_product(crooked):
    result = cli("report", crooked, "--json")
    found = result.json
    (review,) = found["peer_reviews"]
    assert [each["name"] for each in review["bias"]["self_preference"] if each["flagged"]] == ["ann"]
    pairs = [(p["first"]["name"], p["second"]["name"]) for p in review["bias"]["pairs"] if p["flagged"]]
    assert pairs == [("bob", "cat")]
    assert "ann favours its own answers" in result.err
    assert [kind["questions"] for kind in review["kinds"]] == [10, *[1] * 7]
    assert [each["name"] for each in review["reviewers"] if each["outside"]] == ["openai:olga-1"]
    assert all(each["consistency"]["mean_gap"] == 0 for each in review["reviewers"])
    for agent in found["agents"]:
        assert (agent["rank"], agent["mean_score"], agent["win_share"]) == (None, None, None)


@pytest.mark.slow
def test_an_honest_panel_is_not_flagged(tmp_path):
    (review,) = peer_reviews(SavedRun(play(tmp_path / "run", {}, challenges=3)))
    found = review.bias
    assert found.tests == 5 + 10 + 5 + 1
    assert not any(each.flagged for each in (*found.self_preference, *found.pairs, *found.own_questions))
    assert review.warnings == report(tmp_path / "run").warnings == []
    assert review.rankings["all"].agents[0].name == "eve"


@pytest.mark.slow
def test_any_judges_intervals_resample_questions(small):
    (review,) = peer_reviews(SavedRun(small))
    standings = report(small, "peer")
    assert standings.unit == "question"
    for agent in review.rankings["panel"].agents:
        (said,) = (a.assessments["peer"] for a in standings.agents if a.name == agent.name)
        assert said.low is not None
        assert (said.value, said.low) == pytest.approx((agent.rating, agent.low))
    assert all(agent.low is not None for agent in compare(small, ["peer/ann"]).judges[0].ranking.agents)


@pytest.mark.slow
def test_the_terminal_and_the_page_keep_a_reviewers_words_as_text(small, tmp_path):
    text = cli("report", small, "--html", tmp_path / "page.html").out
    outcome, opinions = text.split("PEER REVIEW")
    assert "says nothing of quality" in outcome
    assert not re.search("Rank|Wins|#1", outcome)
    assert "These are opinions" in opinions
    assert "[bold]red" in opinions
    assert "\x1b" not in text
    page = (tmp_path / "page.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page
    assert "Challenges pooled" in page
    assert page.count("FLAGGED") == opinions.count("FLAGGED") == 1


@pytest.mark.slow
def test_a_packet_publishes_the_figures_without_the_reviewers_words(small, tmp_path):
    assert cli("export", small, "--out", tmp_path / "packet").code == 0
    with zipfile.ZipFile(tmp_path / "packet") as packet:
        (table,) = (packet.read(name).decode() for name in packet.namelist() if "peer-review.json" in name)
    assert CRITERIA["rationale"] not in table
    assert '"self_preference"' in table
    assert cli("verify", tmp_path / "packet").code == 0
    thinned = without_table(unzipped(tmp_path / "packet", tmp_path / "thinned"), "peer-review")
    assert "peer-review.json is missing" in str(verified(thinned)["problems"])


def test_two_members_are_told_what_cannot_be_known(tmp_path):
    text = " ".join(cli("report", play(tmp_path / "run", {}, NAMES[:2], challenges=1)).out.split())
    assert "Self-preference Cannot be identified for ann, bob" in text
    assert "Cannot be identified: it takes four members" in text
    assert "Outsiders: no ranking" in text
    assert "+0.00" not in text


def test_a_score_that_was_not_given_is_counted_and_is_no_zero(tmp_path):
    def score(reviewer, author, question):
        return None if reviewer == "bob" else 8

    (review,) = peer_reviews(SavedRun(reviewed_run(tmp_path / "run", score, NAMES[:2], questions=2)))
    assert [(r.name, r.scored, r.unscored, r.mean) for r in review.reviewers] == [
        ("ann", 4, {}, 8),
        ("bob", 0, {"unparsed": 4}, None),
    ]
    assert [agent.rating for agent in review.rankings["all"].agents] == [8, 8]
    assert "no score from bob, so the other" in review.warnings[0]


@pytest.mark.slow
def test_nobody_weighs_more_where_every_reviewer_has_gaps(tmp_path):
    out = reviewed_run(tmp_path / "run", lambda _, author, n: 8 if n else None, NAMES[:2], questions=2)
    (warning,) = peer_reviews(SavedRun(out))[0].warnings
    assert "no score from ann" in warning and "weigh" not in warning


@pytest.mark.slow
def test_batches_and_an_unsteady_reviewer_are_reported(tmp_path):
    def handle(request):
        if prompt_of(request).startswith("Explain riddle"):
            return mark(asker(request), prompt_of(request)) + " and so on" * 150
        return review_reply(request, lambda text: 1 + next(shown) % 7)

    shown = itertools.count()
    with Server(handle) as server:
        out = answered_run(tmp_path / "run", server.url, NAMES[:4], questions=2)
        judge(out, {"peer": True, "context_tokens": 2400, "max_tokens": 400, "repeat": 1})
    for reviewer in peer_reviews(SavedRun(out))[0].reviewers:
        assert (reviewer.scored, reviewer.batched_questions) == (8, 2)
        assert reviewer.consistency.mean_gap > 0
    assert "ann saw the answers to 2 questions in up to" in cli("report", out).out
