"""No value that was typed is dropped in silence."""

import pytest

from support.runs import cli

RUN = "run --game dark-forest --agent hunter --deals 1 --dry-run"
TWICE = "--option rounds=3 --option rounds=5"
SEATS = "--seats 3 --option seats=4"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{RUN} {TWICE}", "--option rounds is given twice, as '3' and '5'"),
        (f"play dark-forest {TWICE}", "--option rounds is given twice"),
        (f"rules check dark-forest {TWICE}", "--option rounds is given twice"),
        (f"readjudicate old --out new {TWICE}", "--option rounds is given twice"),
        (f"rerun old --match 0 --out new {TWICE}", "--option rounds is given twice"),
        (f"{RUN} {SEATS}", "--seats 3 and --option seats=4"),
        (f"play dark-forest {SEATS}", "--seats 3 and --option seats=4"),
        (f"rules check dark-forest {SEATS}", "--seats 3 and --option seats=4"),
        ("rerun old --match 0 --out new --seat 1=hunter --seat 1=trader", "--seat 1 is given twice"),
        ("rerun old --match 0 --out new --seat 1=hunter --seat 01=trader", "--seat 1 is given twice"),
        ("import answers a.csv --out new --column model=a --column model=b", "--column model is given twice"),
    ],
)
def test_a_name_that_is_given_twice_is_refused(tmp_path, monkeypatch, line, said):
    monkeypatch.chdir(tmp_path)
    done = cli(*line.split())
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert said in done.err


def test_a_repeated_flag_of_one_value_is_warned_of_and_the_last_counts():
    done = cli(*RUN.split(), "--deals", 2, "--agent", "trader", "--json", "--json")
    assert (done.code, done.json["matches"]) == (0, 8)
    assert done.err.startswith("WARNING: --deals is given 2 times, and only the last one counts.\n")
    assert done.err.count("is given") == 1
