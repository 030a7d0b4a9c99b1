"""Each kind of interval against a case that can be worked out by hand or read from a printed table."""

import math

import numpy as np
import pytest

from darkforest.engine import activity
from darkforest.reports.ratings import intervals
from darkforest.reports.ratings.correlation import kendall_tau, spearman_rho
from darkforest.reports.ratings.intervals import resample_distinct

VALUES = np.array([2.0, 4, 4, 4, 5, 5, 7, 9, 1, 3])
STANDARD_ERROR = VALUES.std(ddof=1) / math.sqrt(len(VALUES))
T_9 = 2.2622  # Student's t at 97.5%, for nine degrees of freedom


def weighted_means(weights):
    return weights @ VALUES / weights.sum(axis=-1)


def test_the_jackknife_of_a_mean_gives_the_usual_standard_error():
    replicates = weighted_means(intervals.jackknife_weights(10))
    assert intervals.jackknife_error(replicates) == pytest.approx(STANDARD_ERROR)


def test_sums_and_weights_leave_out_the_same_clusters():
    cluster = np.arange(10) % 4
    by_weights = intervals.jackknife_weights(4)[:, cluster] @ VALUES
    assert intervals.jackknife_sums(cluster, VALUES).tolist() == by_weights.tolist() == [44, 36, 32, 33, 31]


def test_many_clusters_are_each_left_out_once_in_sixty_blocks():
    weights = intervals.jackknife_weights(200)
    assert weights.shape == (61, 200)
    assert weights.sum(axis=0).tolist() == [60] * 200


def test_students_margin_matches_the_printed_table():
    assert intervals.student_margin(1, free=9) == pytest.approx(T_9, abs=1e-4)


def test_the_bootstrap_of_a_mean_is_close_to_students_interval():
    mean, resampled = intervals.bootstrap(10, weighted_means)
    assert mean == 4.4
    assert intervals.bootstrap_margin(resampled, 10) == pytest.approx(T_9 * STANDARD_ERROR, rel=0.05)


def test_the_jackknife_margin_keeps_the_bootstraps_correction_and_has_a_floor():
    replicates = weighted_means(intervals.jackknife_weights(10))
    wide = T_9 * STANDARD_ERROR * math.sqrt(10 / 9)
    assert intervals.jackknife_margin(replicates) == pytest.approx(wide, abs=1e-4)
    assert intervals.jackknife_margin(np.ones(11)) == 0.15


def test_the_percentile_interval_is_the_middle_95_percent():
    assert intervals.percentile_interval(range(201)) == (5, 195)


@pytest.mark.parametrize("pairs", [[], [(1, 2)], [(1, 2), (1, 3)], [(1, 2), (3, 2)]])
def test_a_constant_side_has_no_rank_correlation(pairs):
    assert (spearman_rho(pairs), kendall_tau(pairs)) == (None, None)


def test_resampling_shows_how_far_it_is():
    assert [(activity.current().done, activity.current().total) for _ in resample_distinct(5, 2)] == [
        (0, 2),
        (1, 2),
    ]
    assert activity.current() is None
