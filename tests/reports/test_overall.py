"""One rating over several games, in which no game weighs more than another."""

import json
import math
import runpy
from collections import Counter, defaultdict
from itertools import combinations, permutations
from pathlib import Path
from unittest import mock

import choix
import numpy as np
import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports import medal_table, report
from darkforest.reports.across import overall, wins
from darkforest.reports.across.play import Played
from darkforest.reports.ratings.equal_games import Table, rate_equally
from darkforest.tournaments import run
from support.exam_reports import question, sat
from support.pages import NAME, Page
from support.runs import bot_spec, cli
from support.server import error
from support.tables import by_name, printed

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "differences.py"
AGENTS = ["a", "b", NAME]


def table(shares, deals=10):
    """The first of each pair wins that share of the deals."""
    won = Counter()
    for (a, b), share in shares.items():
        for deal in range(deals):
            won[(str(deal), *((a, b) if deal < round(share * deals) else (b, a)))] += 1
    return Table.of(won)


def ratings(*games):
    return {each.name: each.rating for each in rate_equally(games, 0).ratings}


def gap(share):
    return 400 * math.log10(share / (1 - share))


def by_choix(*matrices):
    strengths = choix.ilsr_pairwise_dense(sum(each / each.sum() for each in matrices), tol=1e-12)
    return 1000 + (strengths - strengths.mean()) * 400 / math.log(10)


def test_a_game_with_more_matches_or_option_sets_weighs_no_more():
    small, large = table({"ab": 0.9}), table({"ab": 0.3}, 1000)
    for games in ([[small], [large]], [[small, table({"ab": 0.8}), table({"ab": 1}, 70)], [large]]):
        found = ratings(*games)
        assert found["a"] - found["b"] == pytest.approx(gap(0.6))


@pytest.mark.parametrize("others", ["cdef", "r"])
def test_other_players_do_not_lessen_a_games_say(others):
    """a leads b by 28 points in a round robin with others, or through a reference, and trails by 28 in a duel."""
    field = {f"a{each}": 0.52 for each in others} | {f"b{each}": 0.48 for each in others}
    if len(others) > 1:
        field |= {"ab": 0.54} | dict.fromkeys(combinations(others, 2), 0.5)
    found = ratings([table(field, 100)], [table({"ab": 0.46}, 100)])
    assert found["a"] - found["b"] == pytest.approx(0, abs=0.1)


def test_tables_on_the_same_deals_are_resampled_together_and_games_apart():
    def margin(*games):
        first = rate_equally(games, 400).ratings[0]
        return first.high - first.rating

    one = table({"ab": 0.7}, 40)
    assert margin([one, one, one]) == pytest.approx(margin([one]))
    assert margin([one], [one]) == pytest.approx(margin([one]) / math.sqrt(2), rel=0.15)


def test_a_table_with_too_few_deals_leaves_nobody_an_interval():
    found = rate_equally([[table({"ab": 0.6}, 5)], [table({"ac": 0.9, "ab": 0.9}, 200)]], 50)
    assert [(each.low, each.best_rank, each.worst_rank) for each in found.ratings] == [(None, 1, 3)] * 3


def test_the_undefeated_and_the_disconnected_are_named():
    found = rate_equally([[table({"ab": 1, "bc": 0.6})], [table({"ab": 1})], [table({"xy": 0.7})]], 50)
    assert {each.name: each.flags for each in found.ratings if each.flags} == {
        "a": ["undefeated"],
        "x": ["disconnected"],
        "y": ["disconnected"],
    }
    assert found.get("a").low is None
    assert "undefeated: a" in found.notes[0]
    assert "disconnected: x, y" in found.notes[1]


@pytest.mark.slow
def test_intervals_cover():
    coverage, _ = runpy.run_path(str(BENCHMARK))["overall_rates"]((10, 40), 0.5, 150)
    assert 0.91 < coverage < 0.995


def named(*bots):
    return [{"name": name, "bot": bot} for name, bot in zip(AGENTS, bots, strict=True)]


def right_below(*limits):
    return lambda agent, number, prompt: "Answer: " + "AB"[number < limits[AGENTS.index(agent)]]


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    spec = bot_spec(*named("hunter", "trader", "random"), deals=8)
    return run(spec, tmp_path_factory.mktemp("forest") / "run", workers=1).out


@pytest.fixture(scope="module")
def poker(tmp_path_factory):
    spec = {"game": "kuhn-poker", "deals": 900, "seed": 1, "agents": named("equilibrium", "random", "random")}
    return run(spec, tmp_path_factory.mktemp("poker") / "run", workers=1).out


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    return sat(tmp_path_factory.mktemp("exam"), right_below(3, 6, 9), 10, AGENTS, variants=["order"])


def matrix(results):
    """`results` are scores by name."""
    won = np.zeros((3, 3))
    for scores in results:
        for a, b in permutations(scores, 2):
            won[AGENTS.index(a), AGENTS.index(b)] += (1 + np.sign(scores[a] - scores[b])) / 2
    return won


def scores_of(replay):
    return dict(zip(replay.header.seats, replay.outcome().scores, strict=True))


@pytest.mark.slow
def test_a_game_of_three_seats_poker_and_an_exam_agree_with_choix(forest, poker, exam):
    chips = defaultdict(Counter)
    for replay in SavedRun(poker).matches():
        chips[replay.header.deal].update(scores_of(replay))
    answers = [dict(zip(AGENTS, (int(n < 3), int(n < 6), int(n < 9)), strict=True)) for n in range(10)]
    expected = by_choix(
        matrix(map(scores_of, SavedRun(forest).matches())), matrix(chips.values()), matrix(answers)
    )
    data = cli("report", forest, poker, exam, "--json").json
    found = {each["name"]: each for each in data["overall"]["ratings"]}
    assert [found[name]["rating"] for name in AGENTS] == pytest.approx(expected, abs=1e-6)
    assert all(each["low"] < each["rating"] < each["high"] and each["games"] == 3 for each in found.values())
    assert data["overall"] == json.loads(json.dumps(medal_table([exam, poker, forest]).data()["overall"]))
    assert str(forest.parent) not in json.dumps(data)


@pytest.mark.slow
def test_poker_counts_deals_won_and_not_hands(poker):
    agents = by_name(report(poker).agents)
    assert agents["a"].mean_score > agents["b"].mean_score
    assert agents["a"].rating < agents["b"].rating
    strengths = wins.wins_in([SavedRun(poker)], by_margin=True, in_blocks=False).strengths()
    assert max(strengths, key=strengths.get) == "a"


@pytest.mark.slow
def test_a_warning_says_where_wins_go_against_the_scores(forest, poker):
    assert medal_table([forest, poker]).overall.warnings == []
    with mock.patch.object(overall, "_is_by_margin", lambda report: False):
        (warning,) = medal_table([forest, poker]).overall.warnings
    assert "a scores more than b but wins less" in warning


def test_repeats_of_a_question_are_averaged_and_blocks_keep_the_totals():
    answers = {"a": [True, True, False, True], "b": [False, True]}
    play = [
        Played(0, str(n), [name], [0], passed)
        for n in range(900)
        for name in answers
        for passed in answers[name]
    ]
    play.append(Played(0, "only a", ["a"], [0], True))
    for in_blocks in (False, True):
        found = wins._alone(iter(play), in_blocks)
        assert found.totals().tolist() == [[0, 900 * 0.625], [900 * 0.375, 0]]
        assert (len(found.clusters) <= wins.BLOCKS) == in_blocks


@pytest.mark.slow
def test_option_sets_are_one_game_and_repeated_play_counts_once(forest, exam, tmp_path):
    bots = named("hunter", "trader", "random")
    shorter, longer = (
        run(bot_spec(*bots, **more), tmp_path / str(n), workers=1).out
        for n, more in enumerate([{"deals": 3}, {"deals": 6, "rounds": 2}])
    )
    assert medal_table([forest, longer]).overall is None
    assert medal_table([shorter, forest, exam]).overall == medal_table([forest, exam]).overall
    found = medal_table([forest, longer, exam]).overall
    assert [(game.name, len(game.tables)) for game in found.games] == [("dark-forest", 2), ("exam", 1)]


@pytest.mark.slow
def test_exams_are_one_game_only_if_they_share_a_question(exam, tmp_path):
    overlapping = sat(tmp_path / "overlapping", right_below(3, 6, 9), 7, AGENTS)
    with mock.patch("support.exam_reports.question", lambda n: question(n + 50)):
        other = sat(tmp_path / "other", right_below(57, 53, 0), 7, AGENTS[:2])
    found = medal_table([exam, overlapping, other]).overall
    assert [game.name for game in found.games] == ["exam (task set 1, task set 2)", "exam (task set 3)"]
    assert {each.name: each.games for each in found.ratings} == {"a": 2, "b": 2, NAME: 1}
    assert any(f"{NAME} (not in exam (task set 3))" in note for note in found.notes)


@pytest.mark.slow
def test_a_provisional_game_is_left_out(forest, poker, tmp_path):
    def reply(agent, number, prompt):
        return error(504, retry_after=0) if number % 4 == 0 else "Answer: B"

    lossy = sat(
        tmp_path,
        reply,
        12,
        ("a", "newcomer"),
        spec={"policy": {"outage_retries": 0}, "limits": {"concurrency": 1}},
    )
    found = medal_table([forest, poker, lossy]).overall
    assert found.ratings == medal_table([forest, poker]).overall.ratings
    assert found.left_out == ["exam@2"]
    assert "Not rated, for lack of a result that counts: newcomer." in found.notes


@pytest.mark.slow
def test_the_terminal_and_the_page_show_it(forest, poker, tmp_path):
    shown = printed("report", forest, poker, "--html", tmp_path / "page.html")
    page, best = Page(tmp_path / "page.html"), medal_table([forest, poker]).overall.ratings[0]
    cell = f"{best.rating:.0f} ±{best.high - best.rating:.0f}"
    assert f"{best.name} │ {cell} 2 of 2" in shown
    assert [best.name, cell, "2 of 2"] in [row[1:] for row in page.rows["head"]]
    assert "Overall rating of each agent, with 95% intervals" in page.values("aria-label")
    assert "In kuhn-poker, where margins decide the ranks" in shown
    assert not page.stray_scripts()


@pytest.mark.slow
def test_games_without_a_common_agent_get_a_warning(poker, tmp_path):
    other = run(bot_spec(deals=6), tmp_path / "run", workers=1).out
    assert "No game links" in printed("report", poker, other)
