"""The benchmark's verdicts, without its peers. Nothing is timed."""

import runpy
from pathlib import Path

import pytest

PEERS = Path(__file__).parents[1] / "benchmarks" / "peers"


@pytest.mark.parametrize(
    ("ours", "theirs", "target", "cells"),
    [
        (20, 10, {"at_least": 2}, ["2x", "at least 2x", "met"]),
        (19, 10, {"at_least": 2}, ["1.9x", "at least 2x", "MISSED"]),
        (3, 10, {"at_most": 2, "absolute": True}, ["0.3x", "at most 2", "MISSED"]),
        (3, None, {"at_most": 2}, ["", "at most 2x", "MISSED"]),
        (3, 10, {}, ["0.3x", "", ""]),
    ],
)
def test_a_figure_says_whether_its_target_is_met(ours, theirs, target, cells):
    figure = runpy.run_path(str(PEERS / "figures.py"))["Figure"]("work", ours, "peer", theirs, **target)
    assert figure.cells()[3:] == [*cells, ""]


def test_repeats_are_judged_by_their_median_and_show_their_range():
    module = runpy.run_path(str(PEERS / "figures.py"))
    repeats = [
        module["Figure"]("work", ours, "peer", theirs, 1) for ours, theirs in ((9, 3), (2, 4), (9, 10))
    ]
    assert module["median_of"](repeats).cells()[1:] == [
        "9",
        "peer: 10",
        "0.9x",
        "at least 1x",
        "MISSED",
        "0.5 to 3x",
    ]


def test_a_peer_may_name_only_loopback():
    check = runpy.run_path(str(PEERS / "peer.py"))["check_loopback"]
    check("127.0.0.1")
    with pytest.raises(OSError, match="only"):
        check("elsewhere.invalid")
