"""Synthetic judges, over many seeds. Merit is graded, and goes with both length and the judges' own model."""

import os
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from darkforest.judges.judgment import Judged, JudgeInfo, Judgment
from darkforest.reports.agreement.bias import length_bias, position_bias, self_preference
from darkforest.reports.agreement.length_control import length_controlled
from darkforest.reports.agreement.rankings import Standing
from darkforest.reports.agreement.verdicts import Verdicts
from darkforest.reports.method import CURRENT

SEEDS, DEALS = int(os.environ.get("BIAS_SEEDS", 20)), 200
FACTS = SimpleNamespace(
    solo=True,
    same_items=True,
    method=CURRENT,
    sets=[],
    references=[],
    unit="question",
    in_peer_review=lambda name: False,
    bound=lambda judgment, name: str(judgment.deal),
)


class World:
    """Agent a is every judge's own model. `merit` and `longer` are its lead over b, deal by deal."""

    def __init__(self, seed, lead=0.5, padding=0.0, link=0.6):
        self.random = np.random.RandomState(seed)
        self.merit = lead + self.random.normal(size=DEALS)
        self.longer = padding + link * self.merit + self.random.normal(size=DEALS)
        self.subjects = [
            [
                Judged(match=2 * deal + i, seat=0, agent="ab"[i], digest="", length=length)
                for i, length in enumerate((1000 + int(100 * gap), 1000))
            ]
            for deal, gap in enumerate(self.longer)
        ]

    def judge(self, name, noise=0.7, position=0, length=0, own=0, orders=((0, 1), (1, 0))):
        seen = self.merit + noise * self.random.normal(size=DEALS) + length * self.longer + own
        judgments = []
        for order in orders:
            leads = seen + position * (1 - 2 * order[0]) + noise / 2 * self.random.normal(size=DEALS)
            judgments += [
                Judgment(
                    subjects=self.subjects[deal],
                    deal=deal,
                    order=list(order),
                    winner=int(lead < 0),
                    dimensions={},
                    details={"own": [0]},
                )
                for deal, lead in enumerate(leads.tolist())
            ]
        info = JudgeInfo(name=name, kind="model", mode="pair", measures="")
        return Verdicts(SimpleNamespace(info=info, judgments=lambda: judgments), FACTS)


@pytest.fixture(scope="module")
def detected():
    """The share of seeds in which each judge is blamed, by judge, bias and reference."""
    found = Counter()
    for seed in range(SEEDS):
        world = World(seed)
        labels = world.judge("labels", noise=0, orders=[[0, 1]]).pairs
        peers = [world.judge("one"), world.judge("two")]
        judges = {
            "sharp": world.judge("sharp", noise=0.1),
            "noisy": world.judge("noisy", noise=1.5),
            "position": world.judge("position", position=0.5),
            "length": world.judge("length", length=1),
            "self": world.judge("self", own=1),
        }
        references = {"labels": (labels, []), "two judges": ({}, peers), "one judge": ({}, peers[:1])}
        for name, judge in judges.items():
            found[name, "position"] += position_bias(judge).detected
            mixed = {"a biased judge too": ({}, [peers[0], judges["length"]])} if name == "sharp" else {}
            for reference, given in (references | mixed).items():
                found[name, "length", reference] += bool(length_bias(judge, *given).detected)
                found[name, "self", reference] += bool(self_preference(judge, *given).detected)
    print(*found.items(), sep="\n")
    return {key: count / SEEDS for key, count in found.items()}


def test_a_planted_bias_is_detected(detected):
    assert detected["position", "position"] >= 0.9
    for bias in ("length", "self"):
        assert detected[bias, bias, "labels"] >= 0.9
        assert detected[bias, bias, "two judges"] >= 0.8


def test_between_two_judges_only_the_one_that_leans_is_blamed_where_length_says_nothing_of_merit():
    blamed = Counter()
    for seed in range(SEEDS):
        world = World(seed, lead=0, link=0)
        fair, wordy = world.judge("fair"), world.judge("wordy", length=1)
        blamed["wordy"] += bool(length_bias(wordy, {}, [fair]).detected)
        blamed["fair"] += bool(length_bias(fair, {}, [wordy]).detected)
    print(blamed)
    assert (blamed["wordy"] > SEEDS / 2, blamed["fair"]) == (True, 0)


def test_a_fair_judge_is_not_blamed_though_longer_answers_and_its_own_model_are_better(detected):
    rates = {key: rate for key, rate in detected.items() if key[0] in ("sharp", "noisy")}
    # A 95% interval errs in one seed of 20, and in five or more of them less than once in 300.
    assert max(rates.values()) <= 0.2, rates
    assert np.mean(list(rates.values())) <= 0.05


def test_without_a_reference_a_leaning_is_shown_but_not_called_bias():
    bias = length_bias(World(0).judge("fair"), {}, [])
    assert bias.share_low > 0.5
    assert (bias.detected, bias.excess) == (None, None)
    assert "tell bias from merit" in bias.why


def test_one_order_cannot_show_position_bias_and_always_choosing_the_first_does():
    assert position_bias(World(0).judge("once", position=9, orders=[[0, 1]])).detected is None
    always = position_bias(World(0).judge("first", position=99))
    assert (always.share, always.detected, always.low < always.high) == (1, True, True)


def test_length_control_takes_away_a_lead_that_padding_bought():
    judge = World(1, lead=0, padding=1).judge("wordy", length=1.5)
    plain, controlled = (
        Standing().add(judge).ranking("pair", 50),
        length_controlled(judge.pairs.values(), 200, judge.unit),
    )
    assert (plain.agents[0].name, plain.too_close) == ("a", [])
    assert next(agent for agent in controlled.agents if agent.name == "a").low < 1000
