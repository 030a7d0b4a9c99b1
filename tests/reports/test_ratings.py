import math
import random
from collections import defaultdict

import numpy as np
import pytest

from darkforest.engine import InputError
from darkforest.reports.ratings import Comparisons, HeadToHead, Means, clusters, rank_means, rate
from darkforest.reports.ratings.clusters import BLOCKS


def compared(votes):
    comparisons = Comparisons()
    for cluster, vote in enumerate(votes):
        comparisons.add(*vote, cluster)
    return comparisons


def series(a, b, wins, losses):
    return [(a, b, 1)] * wins + [(a, b, 0)] * losses


def test_odds_of_ten_to_one_are_400_points_and_a_tie_is_half_a_win():
    result = rate(compared([*series("a", "b", 19, 1), ("b", "a", 0.5), ("a", "b", 0.5)]), 0)
    assert [r.rating for r in result.ratings] == pytest.approx([1200, 800])
    assert result.head_to_head == [HeadToHead("a", "b", 19, 2, 1), HeadToHead("b", "a", 1, 2, 19)]
    assert (result.prior, result.notes, result.ratings[0].low) == (None, [], None)


def test_a_match_is_weighted_pairs_without_an_agent_against_itself():
    comparisons = Comparisons()
    comparisons.add_match(["a", "b", "a"], [3, 1, 2], 0)
    comparisons.add_match(["b", "a"], [1, 0], 1)
    result = rate(comparisons, 0)
    assert [(r.rating, r.rank) for r in result.ratings] == [(pytest.approx(1000), 1)] * 2
    assert result.head_to_head[0] == HeadToHead("a", "b", 2, 0, 1)


@pytest.mark.parametrize("deals", [30, BLOCKS + 300])
def test_order_changes_nothing_whether_or_not_deals_are_folded(deals):
    chance = random.Random(1)
    matches = [
        (chance.sample("abcde", 3), [chance.random() for _ in "123"], d // 2) for d in range(2 * deals)
    ]
    results = []
    for _ in range(2):
        chance.shuffle(matches)
        comparisons, means = Comparisons(), Means()
        for seats, scores, deal in matches:
            comparisons.add_match(seats, scores, deal)
            means.add(seats[0], scores[0], deal)
        results.append((rate(comparisons, 20), rank_means(means, 20)))
    assert results[0] == results[1]
    assert results[0][0].clusters == results[0][1].clusters == deals
    assert len(comparisons.cells().copies) <= BLOCKS


def test_the_bulk_form_agrees_and_folding_keeps_the_width():
    votes = series("a", "b", 6000, 4000)
    bulk = Comparisons()
    bulk.add_many(*zip(*votes, strict=True), range(len(votes)))
    result = rate(bulk, 400)
    assert result == rate(compared(votes), 400)
    error = 400 / math.log(10) / math.sqrt(10_000 * 0.6 * 0.4) / 2
    assert result.ratings[0].high - result.ratings[0].rating == pytest.approx(1.96 * error, rel=0.12)


def test_an_undefeated_player_gets_a_named_prior_and_no_interval():
    result = rate(compared(series("a", "b", 20, 0) + series("b", "c", 12, 8)), 50)
    a, b, c = result.ratings
    assert (a.flags, a.low, a.high, a.worst_rank) == (["undefeated"], None, None, 1)
    assert b.rating - c.rating == pytest.approx(400 * math.log10(12 / 8))
    assert result.prior in result.notes[0]


def test_a_prior_used_only_in_resamples_is_named():
    result = rate(compared(series("a", "b", 19, 1)), 50)
    assert "of 50 resamples" in result.notes[0] and result.prior in result.notes[0]


def test_tiers_with_one_sided_results_are_flagged():
    result = rate(compared(series("a", "b", 6, 5) + series("c", "d", 6, 5) + series("b", "c", 9, 0)), 0)
    assert [r.flags for r in result.ratings] == [[], [], ["one-sided"], ["one-sided"]]


def test_groups_that_never_met_or_barely_met_are_not_ranked_against_each_other():
    apart = series("a", "b", 90, 10) + series("c", "d", 50, 50)
    result = rate(compared(apart), 50)
    assert "never met" in result.notes[0]
    assert (result.get("c").flags, result.get("c").best_rank, result.more_clusters) == (
        ["disconnected"],
        1,
        None,
    )
    bridged = rate(compared([*apart, ("a", "c", 0.5)]), 50).get("d")
    assert (bridged.flags, bridged.low) == (["weakly linked"], None)


@pytest.mark.parametrize(
    ("votes", "flag"), [(series("a", "b", 3, 2), "few clusters"), ([("a", "b", 0.5)] * 30, "no variation")]
)
def test_no_interval_is_given_where_the_data_support_none(votes, flag):
    result = rate(compared(votes), 50)
    assert [(r.low, r.high, r.flags, r.worst_rank) for r in result.ratings] == [(None, None, [flag], 2)] * 2
    assert result.too_close == [("a", "b")]


def test_the_forecast_of_more_clusters_is_about_right():
    more = rate(compared(series("a", "b", 55, 45)), 500).more_clusters
    assert 220 < more < 360  # (1.96 / 0.1)^2 = 384 in all
    enough = rate(compared(series("a", "b", 55 * 6, 45 * 6)), 200)
    assert (enough.more_clusters, enough.too_close) == (0, [])


def test_means_are_paired_by_cluster():
    means, chance = Means(), random.Random(2)
    for deal in range(30):
        luck = chance.gauss(0, 100)
        means.add("a", luck + 2 + chance.random(), deal)
        means.add("b", luck + chance.random(), deal)
    result = rank_means(means, 100)
    assert result.get("a").low < result.get("b").rating < result.get("a").rating
    assert result.too_close == []


def test_a_share_stays_within_its_limits():
    means = Means(0, 1)
    for question in range(20):
        means.add("a", question > 0, question)
    assert (rank_means(means).get("a").rating, rank_means(means).get("a").high) == (0.95, 1)


def test_extreme_chains_converge():
    comparisons = Comparisons()
    for player in range(30):
        comparisons.add(f"{player}", f"{player + 1}", 1, 0, weight=1e5)
        comparisons.add(f"{player}", f"{player + 1}", 0, 0, weight=1)
    assert np.diff([r.rating for r in rate(comparisons, 0).ratings]) == pytest.approx(-2000)


def test_nothing_and_too_much():
    assert rate(Comparisons()).ratings == rank_means(Means()).ratings == []
    with pytest.raises(InputError, match="1,000 players"):
        compared(("a", str(other), 1) for other in range(1000))


@pytest.mark.slow
def test_intervals_cover_the_truth_when_matches_of_a_deal_are_correlated():
    chance, names, strengths = np.random.default_rng(0), "abcd", np.array([0.6, 0.2, -0.2, -0.6])
    ratings, means = 1000 + strengths * 400 / np.log(10), strengths + np.euler_gamma

    def covered(result, truth):
        return [result.get(n).low <= t <= result.get(n).high for n, t in zip(names, truth, strict=True)]

    hits = []
    for _ in range(120):
        by_deal, by_match, scored = Comparisons(), Comparisons(), Means()
        for deal in range(30):
            noise = np.where(chance.random((3, 4)) < 0.8, chance.gumbel(size=4), chance.gumbel(size=(3, 4)))
            for turn, scores in enumerate((strengths + noise).tolist()):
                by_deal.add_match(names, scores, deal)
                by_match.add_match(names, scores, 3 * deal + turn)
                for name, score in zip(names, scores, strict=True):
                    scored.add(name, score, deal)
        results = rate(by_deal, 40), rank_means(scored, 40), rate(by_match, 20)
        hits.append(list(map(covered, results, (ratings, means, ratings))))
    rated, averaged, careless = np.mean(hits, axis=(0, 2))
    assert 0.92 <= rated <= 0.98 and 0.92 <= averaged <= 0.98
    assert careless < 0.88


@pytest.mark.parametrize("in_order", [True, False])
def test_batches_give_what_single_matches_do(monkeypatch, in_order):
    monkeypatch.setattr(clusters, "BLOCKS", 16)  # so that the folding starts within the second batch
    monkeypatch.setattr(clusters, "_block", clusters._block.__wrapped__)  # its cache is for the real BLOCKS
    chance = random.Random(3)
    results = [(seats, (score, -0.1), ()) for seats in ("ab", "ba", "bc", "cc") for score in (-1, -0.1, 2)]
    single, batched = ((Comparisons(in_order=in_order), Means(in_order=in_order)) for _ in range(2))
    for start in range(0, 60, 12):
        deals = defaultdict(list)
        for deal in range(start, start + 12):
            cluster = deal if in_order else deal % 50
            for result in chance.choices(results, k=2):
                deals[result].append(cluster)
                single[0].add_match(*result[:2], cluster)
                single[1].add(result[0][0], result[1][0], cluster)
        batched[0].add_batch([(*result, own) for result, own in deals.items()])
        batched[1].add_batch([(seats[0], scores[0], own) for (seats, scores, _), own in deals.items()])
    assert rate(batched[0], 20) == rate(single[0], 20)
    assert rank_means(batched[1], 20) == rank_means(single[1], 20)
    assert batched[1].clusters.count == (60 if in_order else 50)


def test_a_cluster_that_spans_two_calls_is_counted_once():
    comparisons, deals = Comparisons(in_order=True), [row // 2 for row in range(12 * 999)]
    for start in range(0, len(deals), 999):
        comparisons.add_many("a" * 999, "b" * 999, [1] * 999, deals[start : start + 999])
    comparisons.add_many([], [], [], [])
    comparisons.add("a", "b", 0, deals[-1])
    assert comparisons.cells().clusters == len(set(deals)) > BLOCKS
