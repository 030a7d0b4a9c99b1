"""The quick tests before the patterns change no finding. The reference is the scan without them."""

import json
import random
import re
from itertools import pairwise
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from darkforest.packets import scanning, screening
from darkforest.packets.scanning import Scanner

BODY = "q7Zx" * 9  # built here, so that no scanner of this repository finds a key in it
PIECES = [
    *(f"{start}{BODY}" for start in ("sk-", "ghp_", "hf_", "AIza", "glpat-", "Bearer ", "BEARER ", "é" * 9)),
    *("AKIA" + "Q7ZX" * 4, "AIza" + "é" * 35, "xoxb-1-a", "XOXB-1-a", "0123456789abcdef" * 2, "-us1"),
    *("https://hooks.slack.com/services/T1/B2/c", "BEGIN PRIVATE KEY", "PuTTY-User-Key-File-2"),
    *("api_key", "API KEY", "api\u212aey", "pa\u017f\u017fword", "passwd", "client-secret", "auth token"),
    *(
        "?key",
        "&token",
        "&secret",
        "=",
        ": ",
        '": "',
        "'=",
        "   = ",
        " is ",
        " \u0130s ",
        " \u0131s ",
        "a1b2c3d4",
    ),
    *("+44 20 7946 0958", "+1 2 33", "(202) 555-0143", "202.555.0143", "01 23 45 67 89", "020 794 095", "+1"),
    *("/home/a", "/lustre/x", "~/a", "file://", "C:\\ab\\c", "d:/ab/c", "\\\\host\\ab\\c", "/lab/runs", "/"),
    *(
        "a@example.org",
        "://a:b@",
        "@",
        " ",
        " ",
        "\n",
        "\\n",
        "\\",
        ".",
        "-",
        "7",
        "x",
        "\ud800",
        "%40",
        "\u2019",
    ),
]


def texts(count):
    chance = random.Random(0)
    for _ in range(count):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 5)))
        yield chance.choice([text, text, json.dumps(text), quote(text, errors="replace")])


def findings(texts):
    scanner = Scanner(folders=["/lab/runs"])
    return [scanner.scan(text, "") for text in texts]


@pytest.fixture(scope="module")
def reference():
    def below(folder):
        return re.compile(rf"(?<![\w.]){re.escape(folder)}(?!\w){scanning._PATH_REST}*")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "groups_possible", lambda text: list(scanning._groups()))
        patch.setattr(scanning, "_below", below)
        return findings(texts(4000))


def test_the_scan_finds_the_same_with_and_without_them(reference):
    assert findings(texts(4000)) == reference
    assert len({each.what for found in reference for each in found}) >= 15


def test_the_comparison_notices_a_test_that_passes_over_too_much(reference, monkeypatch):
    monkeypatch.setattr(screening, "_FOLDING", ())
    assert findings(texts(4000)) != reference


def test_prose_and_hashes_reach_no_pattern():
    prose = 'My secret: none. The key risk and/or reward is 1/3, so I say "wait"\\n[m12e34] in round 2\u2019s end.'
    assert screening.groups_possible(prose.replace("secret:", "secret,")) == []
    assert screening.groups_possible(prose) == ["named"]
    assert screening.groups_possible("0123456789abcdef" * 4) == []


@pytest.mark.slow
@pytest.mark.parametrize("group", scanning._groups())
@settings(max_examples=100, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_whatever_a_pattern_matches_passes_its_test(group, data):
    """The texts come from the patterns themselves, so a new one in detect-secrets is covered too."""
    rule = data.draw(st.sampled_from(scanning._groups()[group]))
    # Hypothesis cannot draw from a possessive repeat.
    text = data.draw(
        st.from_regex(re.compile(re.sub(r"(?<=[+}])\+", "", rule.pattern.pattern), rule.pattern.flags))
    )
    needed = scanning._NEEDS.get(group)
    if rule.pattern.search(text) and (needed is None or needed.search(text)):
        assert group in screening.groups_possible(text)


PROSE = "The rules, as each player got them.\n" * 10


def test_a_text_of_many_lines_gives_the_same_findings_when_it_is_searched_whole(monkeypatch):
    long = [f"{PROSE}{one}\n{other}" for one, other in pairwise(texts(1000))]
    # The second is a token only beside a long word, which may stand on a line that was met before.
    long += [f"{PROSE}{'a' * 16}", f"{PROSE}{'a' * 16}\nXOXB-1-a", f"{PROSE}{'a ' * 600}sk-{BODY}"]
    by_line = findings(long)
    monkeypatch.setattr(scanning, "_MANY_LINES", 100)
    assert by_line == findings(long)
    assert [len(each) for each in by_line[-3:]] == [0, 1, 1]


@pytest.mark.parametrize(
    ("settings", "secret"),
    [
        ({"keys": {"KEY": "open sesame 71"}}, "open sesame 71"),
        ({"keys": {"KEY": "open sesame 71"}}, "open%20sesame%2071"),
        ({"keys": {"KEY": "open sesame\nand 71 more"}}, "open sesame\nand 71 more"),
        ({"patterns": [r"Project\sHeron"]}, "Project\nHeron"),
        ({"folders": ["/lab/runs"]}, "/lab/runs/a"),
    ],
)
def test_a_secret_among_lines_that_were_met_before_is_found(settings, secret):
    scanner = Scanner(**settings)
    assert scanner.scan(PROSE, "") == []
    assert len(scanner.scan(f"{PROSE}{secret}\n{PROSE}", "")) == 1
