"""Each kind of option has one stored form, and refuses whatever has none."""

from dataclasses import replace

import pytest

from darkforest.engine import DecimalOption, FlagOption, InputError, Option, TextOption
from support.toys import DICE

GAME = replace(
    DICE,
    options={
        "size": Option(3, 1, 9),
        "komi": DecimalOption("7.5", -10, 100),
        "swap": FlagOption(False),
        "deal": TextOption("random", ("random", "fixed")),
        "piles": TextOption("1;3", pattern="[0-9](;[0-9])*"),
        "motto": TextOption("", limit=5),
    },
)


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        *(("komi", given, "6.5") for given in (6.5, "6.5", "6.50", "06.5")),
        *(("komi", given, "100") for given in (100, 100.0, "100.0")),
        *(("komi", given, "0") for given in (0, -0.0, "-0")),
        ("komi", 1e-6, "0.000001"),
        *(("swap", given, True) for given in (True, "true", "TRUE")),
        ("swap", "False", False),
        ("deal", "fixed", "fixed"),
        ("piles", 7, "7"),
        ("motto", "é\n", "é\n"),
    ],
)
def test_every_spelling_of_a_value_is_stored_alike(name, given, stored):
    assert repr(GAME.settle({name: given})[name]) == repr(stored)


@pytest.mark.parametrize(
    ("name", "given", "remedy"),
    [
        *(("size", given, "an integer from 1 to 9") for given in (True, 3.0, "3", 10)),
        *(
            ("komi", given, "a number from -10 to 100")
            for given in (True, "6,5", "1e1", 100.5, 0.1234567, float("nan"), float("inf"), 1e300, None, "٦")
        ),
        *(("swap", given, "true or false") for given in (1, "yes", None)),
        ("deal", "Fixed", '"random" or "fixed"'),
        ("piles", "1;3\n", "text that matches"),
        *(("motto", given, "text of up to 5 characters") for given in ("sixsix", "\ud83d", True, ["a"])),
    ],
)
def test_any_other_value_is_refused_with_what_is_allowed(name, given, remedy):
    with pytest.raises(InputError, match=f"{name} must be {remedy}"):
        GAME.settle({name: given})


def test_the_rules_hash_covers_what_each_option_allows():
    changes = [
        {"komi": DecimalOption("7.5", -10, 99)},
        {"swap": FlagOption(True)},
        {"deal": TextOption("random", ("random",))},
        {"piles": TextOption("1;3")},
    ]
    hashes = {replace(GAME, options={**GAME.options, **change}).rules_hash for change in [{}, *changes]}
    assert len(hashes) == 5
