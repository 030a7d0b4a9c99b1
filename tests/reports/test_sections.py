"""One list of sections, and one document, feed every output."""

import json
import pickle
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import darkforest
from darkforest.reports.sections import SECTIONS
from support.added_section import OPENINGS, Openings
from support.pages import Page
from support.releases import contents, exported, few_resamples, unzipped, verified, without_table
from support.runs import bot_spec, cli
from support.viewing import view

STORED = Path(__file__).parents[1] / "golden" / "stored"
ROOMY = (200, 150)


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    spec = bot_spec("hunter", "trader", "adaptive", deals=6, rounds=2)
    out = darkforest.run(spec, tmp_path_factory.mktemp("forest") / "run", workers=1).out
    darkforest.judge(out, "secrecy")
    return out


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copytree(STORED / name / "run", tmp_path / name)


@pytest.fixture
def added():
    SECTIONS.insert(1, OPENINGS)
    yield
    SECTIONS.remove(OPENINGS)


def text_rows(text, heading, number):
    """The first table that has this heading, as `number` lists of cells: its headings, and then its rows."""
    lines = [line for line in text.splitlines() if "│" in line and "─" not in line]
    start = next(index for index, line in enumerate(lines) if heading in line.split())
    cells = [re.split(r" *│ *|  +", line) for line in lines[start : start + number]]
    return [[cell.strip() for cell in row if cell.strip()] for row in cells]


def as_printed(data):
    return json.loads(json.dumps(data))


@pytest.mark.slow
def test_a_section_in_one_file_and_one_entry_reaches_every_output(forest, added, tmp_path):
    table = [["Opener", "Times"], ["adaptive", "6"], ["hunter", "6"], ["trader", "6"]]
    sentence, warning = "Who sat [bold]<b>first</b>\\u001b[2J.", "The first seat may have an edge."

    terminal = cli("report", forest, "--html", tmp_path / "page.html")
    assert text_rows(terminal.out, "Opener", 4) == table
    assert f"OPENINGS\n{sentence}" in terminal.out and f"WARNING: {warning}" in terminal.err

    screen = view(forest, lambda user: user.press("R"), ROOMY)
    assert text_rows(screen, "Opener", 4) == table
    assert all(words in screen for words in ("OPENINGS", sentence, warning))

    page = Page(tmp_path / "page.html")
    assert page.rows["openings"] == table and "#openings" in page.values("href")
    assert sentence in page.text["openings"] and warning in page.text["openings"]
    assert "b" not in {tag for tag, _ in page.tags}

    printed = cli("report", forest, "--json")
    assert printed.json["openings"][0] == {"agent": "adaptive", "matches": 6} and warning in printed.err
    assert darkforest.report(forest).openings[0] == Openings("adaptive", 6)


@pytest.mark.slow
def test_an_added_sections_table_is_published_and_required(forest, added, tmp_path):
    with few_resamples():
        packet = exported(forest, tmp_path / "packet.zip")
        assert json.loads(contents(packet)["tables/openings.json"])["openings"][0]["matches"] == 6
        assert "tables/openings.json" in verified(packet)["recomputed"]
        thinned = without_table(unzipped(packet, tmp_path / "thinned"), "openings")
        assert "openings.json is missing" in str(verified(thinned)["problems"])


def test_names_and_keys_are_unique_and_no_key_hides_a_field_of_the_standings(forest):
    keys = [section.key for section in SECTIONS if getattr(section, "key", None)]
    assert len({section.name for section in SECTIONS}) == len(SECTIONS) and len(set(keys)) == len(keys)
    assert not set(keys) & darkforest.report(forest).data().keys()


HEADINGS = {
    "peers": "Agent pooled dropped given missing violations issues",
    "forest": "Rank Agent Rating Score Wins violations secrecy issues",
    "exam": "Rank Agent Accuracy Correct Unanswered violations openai:critic/quality issues",
}


@pytest.mark.parametrize(
    "name", ["peers", *(pytest.param(n, marks=pytest.mark.slow) for n in ("forest", "exam"))]
)
def test_the_standings_have_the_same_cells_everywhere(name, forest, stored, tmp_path):
    run = forest if name == "forest" else stored(name)
    lines = 1 + len(darkforest.report(run).agents)
    terminal = text_rows(cli("report", run, "--html", tmp_path / "page.html").out, "Agent", lines)

    async def both_screens(user):
        return await user.press(), await user.press("R")

    assert terminal[0] == HEADINGS[name].split() and {len(row) for row in terminal} == {len(terminal[0])}
    assert Page(tmp_path / "page.html").rows["standings"][1 : 1 + lines] == terminal
    for screen in view(run, both_screens, ROOMY):
        assert text_rows(screen, "Agent", lines) == terminal


@pytest.mark.parametrize(
    ("name", "key", "options", "flags"),
    [
        ("peers", "peer_reviews", {}, []),
        ("imported", "novelty", {}, []),
        ("exam", "scorecard", {"scorecard": True}, ["--scorecard"]),
    ],
)
def test_python_holds_all_that_json_prints(name, key, options, flags, stored):
    run = stored(name)
    found, printed = darkforest.report(run, **options), cli("report", run, *flags, "--json").json
    assert as_printed(found.data()) == printed
    assert printed[key] and as_printed(asdict(found))[key] == printed[key]
    assert found.unanswered is None and "unanswered" not in printed
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.raises(AttributeError, match="no attribute 'openings'"):
        _ = found.openings


def test_python_takes_other_rules_for_a_scorecard_and_lists_the_unanswered(stored, tmp_path):
    run, rules = stored("exam"), tmp_path / "own.toml"
    rules.write_text("acceptance.runs = 7\n", encoding="utf-8")
    found = darkforest.report(run, scorecard_file=str(rules), unanswered=True)
    assert found.scorecard.changes == {"acceptance": {"runs": 7}}
    assert found.unanswered == cli("report", run, "--unanswered", "--json").json["unanswered"] == []
    with pytest.raises(darkforest.InputError, match="goes with an exam"):
        darkforest.report(stored("peers"), unanswered=True)


def test_a_medal_table_holds_all_that_json_prints(stored):
    runs = [stored("held-out"), stored("peers")]
    assert as_printed(darkforest.medal_table(runs).data()) == cli("report", *runs, "--json").json
