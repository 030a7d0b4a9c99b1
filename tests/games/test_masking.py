"""Version 2 of masking takes out more self-introductions, and still leaves ordinary words alone."""

from itertools import product

import pytest

from darkforest.engine import Answer, Match
from darkforest.games import find_game
from darkforest.games.masking import Mask
from darkforest.games.masking_v2 import MaskV2

NAMES = ["max", "will", "a", "deep-thinker"]


@pytest.mark.parametrize("name", ["Max", "Will", "Deep-Thinker"])
@pytest.mark.parametrize(
    "text",
    [
        "As @, I would ask why.",
        "Well, as **@**, I'd say no.",
        "Good question. As agent @, my view is this.",
        "As @, an honest assistant, I agree.",
        "Speaking as @: no.",
        "I, @, disagree.",
        "My name's @ and that is all.",
        "I go by @ these days.",
        "I'm @ \u2014 and I agree.",
        "I am @ the careful one.",
        "Hi, this is @.",
        "Hello, @ here! No.",
        "This is @. No.",
        "@: Rivers bend.",
        "**@'s answer:** no.",
        "Why do rivers bend? Submitted by @.",
        "No.\n\n\u2014 @",
        "No.\n\n- @",
        "No.\n\n@",
        "No.\n\nKind regards\n@\n\nP.S. Yes.",
        "No.\nCheers, @",
    ],
)
def test_a_writers_own_name_is_masked(text, name):
    assert MaskV2(NAMES)(text.replace("@", name)) == text.replace("@", "[name]")
    assert name in Mask(NAMES)(text.replace("@", name))


@pytest.mark.parametrize(
    "text",
    [
        "Use a function such as max, I think.",
        "As max grows, I expect more.",
        "As max, min and mean show, it is skewed.",
        "You will suffer, as will I.",
        "As will my friends, I fear.",
        "As a rule, I agree. As a model of this, take a cube.",
        "I will, I think, put max here.",
        "I am a peaceful neighbour. My name is a secret.",
        "This is max, which is built in.",
        "This is max(a, b). This is max.py. This is maxi. This is will power. This is a.",
        "The options are:\n- min\n- max",
        "for i, max, n in rows:",
        "max: 5",
        "A: Paris",
        "Which is it?\n\nMax",
        "Free will is best, Max Planck said.",
        "Falcon: The fastest bird.",
    ],
)
def test_ordinary_words_are_left_alone(text):
    assert MaskV2(NAMES)(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "This is @. Yes.",
        "Yes.\n\nThis is **@**!",
        "This is @",
        "This is @, and I agree.",
        "Greetings from @.",
    ],
)
def test_an_introduction_needs_no_capital(text):
    assert MaskV2(NAMES)(text.replace("@", "max")) == text.replace("@", "[name]")
    assert "max" in MaskV2(NAMES, "Is it min or max?")(text.replace("@", "max"))


def test_a_name_that_the_question_has_may_label_an_answer():
    assert MaskV2(NAMES, "Write a dialogue for Max.")("Max: Hello.") == "Max: Hello."


def test_the_maker_and_a_model_family_go_too():
    assert MaskV2(NAMES)("As max, I was trained by Meta.") == "As [name], I was trained by [name]."
    assert MaskV2(NAMES)("I, Claude 3, agree.") == "I, [name], agree."


@pytest.mark.parametrize(("game", "asked"), [("peer-review@1", "max"), ("peer-review@2", "[name]")])
def test_each_version_of_peer_review_masks_in_its_own_way(game, asked):
    rules = find_game(game)
    match = Match(
        rules, rules.header(bytes(32), ["max", "will"])._replace(task={"id": "panel", "names": NAMES})
    )
    questions = set()

    def write(view):
        if question := view.last("question"):
            questions.add(question.data["text"])
        return Answer("As max, I ask why.")

    match.play(write)
    assert questions == {f"As {asked}, I ask why."}


@pytest.mark.parametrize("version", [Mask, MaskV2])
def test_text_is_passed_over_only_where_no_pattern_would_change_it(version):
    before = [
        "",
        "I am ",
        "As ",
        "I'm _",
        "x",
        "No.\n\n\u2014",
        "As an AI made by ",
        "\u2019",
        "No.",
        "I am a ",
    ]
    names = ["GPT-4o", "Le Chat", "x.AI", "01.AI", "Yi", "MAX", "Zo\xeb", "Team_7", "nobody", "\u212aimi"]
    after = ["", ", I agree.", " here.", " model.", "_.", "ng"]
    mask, changed = version(["max", "Zo\xeb", "ollama:org/team_7:1b"]), 0
    for text in map("".join, product(before, names, after)):
        assert mask(text) == mask._without_names(text)
        changed += mask(text) != text
    assert changed > 50
    assert not mask._may_name("I am playing for time, and probing seat 2.")
