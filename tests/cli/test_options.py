"""`--option` reads its text as the game, or the choice of tasks, declares it."""

import pytest

from darkforest.cli.flags import options_from
from support.plugin import plugin
from support.runs import cli

GAME = """
from darkforest.engine import Option
from support.toys import dice, toy

VERSIONS = (toy(dice, options={"variants": Option(1, 1, 5), "confidence": Option(1, 1, 5)}),)
"""


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("tasks=007", "007"),
        ("contamination=2024", "2024"),
        ("sample=20", 20),
        ("shots=many", "many"),
        ("confidence=True", True),
        ("confidence=false", False),
        ("confidence=maybe", "maybe"),
        ("variants=typos, order,", ["typos", "order"]),
        ("subjects=law", ["law"]),
        ("exclude=3,q4", ["3", "q4"]),
        ("profile=strict", "strict"),
    ],
)
def test_an_exams_option_has_the_type_of_its_field(flag, value):
    assert options_from([flag], game="exam") == {flag.partition("=")[0]: value}


def test_a_games_own_option_may_have_the_name_of_an_exams(tmp_path):
    line = "run --game toy --agent random --deals 1 --option variants=3 --option confidence=2 --dry-run"
    with plugin(tmp_path, GAME, games={"toy": "VERSIONS"}):
        done = cli(*line.split())
    assert done.code == 0, done
