"""Ratings as if both sides had written equally much.

This is Bradley-Terry with one more term, tanh(difference in length / its root mean square), after Dubois et
al. (2024), "Length-Controlled AlpacaEval". It takes away all that goes with length, real merit included.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

import numpy as np

from ..ratings.bradley_terry import MEAN, SCALE
from ..ratings.clusters import BLOCKS, Floats, Ints
from ..ratings.fit import fit
from ..ratings.intervals import resample_distinct
from ..ratings.ranking import Estimates, rank
from .rankings import ranking_of
from .results import Ranking
from .verdicts import LEAN, Pair

_RIDGE = 0.01  # a normal prior with a deviation of 10 log-odds: it keeps the fit finite, and does little else


def _undefined(why: str) -> Ranking:
    return Ranking("rating", [], [], [], why)


def _logistic(design: Floats, won: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients, the residuals and the curvature, by Newton's method."""
    weights = np.zeros(design.shape[1])
    residuals, curvature = won, np.eye(len(weights))
    for _ in range(200):
        chances = (1 + np.tanh(design @ weights / 2)) / 2
        residuals = won - chances
        curvature = (design.T * (chances * (1 - chances))) @ design + _RIDGE * np.eye(len(weights))
        step = cast(Floats, np.linalg.solve(curvature, design.T @ residuals - _RIDGE * weights))
        longest = float(np.abs(step).max())
        if longest < 1e-9:
            break
        weights = weights + step / max(1, longest)
    return weights, residuals, curvature


def length_controlled(pairs: Iterable[Pair], resamples: int, unit: str) -> Ranking:
    used = [pair for pair in pairs if pair.settled and len(set(pair.agents)) == 2]
    if not used:
        return _undefined("no verdict on a pair is settled")
    gaps = np.array([pair.length_gap for pair in used], dtype=np.float64)
    leans = np.array([LEAN[pair.preference] for pair in used], dtype=np.float64)
    if not gaps.any():
        return _undefined("no pair differs in length")
    if (np.sign(gaps) == leans).all() or (np.sign(gaps) == -leans).all():
        return _undefined("length alone explains every verdict")

    names = sorted({agent for pair in used for agent in pair.agents})
    columns, size = {name: column for column, name in enumerate(names)}, len(names)
    a, b = np.array([columns[agent] for pair in used for agent in pair.agents]).reshape(-1, 2).T
    design, rows, won = np.zeros((len(used), size + 1)), np.arange(len(used)), (leans + 1) / 2
    design[rows, a], design[rows, b] = 1, -1
    design[:, -1] = length = np.tanh(gaps / np.sqrt(np.mean(gaps**2)))
    beyond_agent = length - design[:, :-1] @ cast(
        Floats, np.linalg.lstsq(design[:, :-1], length, rcond=None)[0]
    )
    if (beyond_agent**2).sum() < 0.01 * (length**2).sum():
        return _undefined("length goes with the agent, so the two cannot be told apart")

    weights, residuals, curvature = _logistic(design, won)
    if (np.abs(residuals) < 0.5).all() and leans.all():
        return _undefined("agent and length together explain every verdict, so no finite fit exists")
    wins = np.zeros((size, size))
    np.add.at(wins, (a, b), won)
    np.add.at(wins, (b, a), 1 - won)
    plain = fit(wins, np.zeros(size))
    if plain.groups.any():
        return _undefined("the agents form groups that never met")

    # Each resample of deals is one Newton step from the fit, which spares a thousand refits.
    deals, deal = np.unique([pair.cluster for pair in used], return_inverse=True)
    block: Ints = deal % BLOCKS
    gradients = np.zeros((min(len(deals), BLOCKS), size + 1))
    np.add.at(gradients, block, design * residuals[:, None])
    influence = cast(Floats, np.linalg.solve(curvature, gradients.T)).T[:, :-1]
    draws = resample_distinct(len(influence), resamples)
    shifts = np.array([(each - 1) @ influence for each in draws]).reshape(resamples, size)
    playing = design[:, :-1] != 0
    alone = np.bincount(plain.tiers)[plain.tiers] == 1
    estimates = Estimates(
        names=names,
        values=MEAN + SCALE * weights[:-1],
        resampled=MEAN + SCALE * (weights[:-1] + shifts),
        counts=playing.sum(axis=0),
        clusters=np.array([len(np.unique(deal[column])) for column in playing.T]),
        groups=plain.groups,
        flags=[["one-sided"] if each else [] for each in alone],
        unbounded=alone,
    )
    ratings = rank(estimates, len(deals), unit)
    if plain.tiers.any():
        note = (
            "Some agents won or lost everything. Their distance from the rest comes from a weak normal prior."
        )
        ratings = replace(ratings, notes=[note, *ratings.notes])
    return ranking_of("rating", ratings, "")
