import re
import shutil
import subprocess
import sys

import pytest

from darkforest.engine import InputError
from darkforest.reports import report, write_html
from darkforest.reports.charts.intervals import Estimate
from darkforest.reports.charts.outcomes import against_cost
from darkforest.reports.page.svg import svg_of
from darkforest.reports.sources import model_name
from darkforest.tournaments import readjudicate, rerun, run
from support.judged import add_judge, answers, both
from support.pages import JUDGE, NAME, RATIONALE, SPEECH, Page, marked_up_run, page_of
from support.releases import exported
from support.runs import bot_spec, cli, cli_process, model_spec, snapshot
from support.server import Server, error


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return marked_up_run(tmp_path_factory.mktemp("marked") / "run")


@pytest.fixture(scope="module")
def page(marked):
    return page_of(marked, marked.parent)


def test_standings_keep_four_groups_and_give_the_reports_figures(marked, page):
    text = page.text["standings"]
    assert "Outcome Rule Judges Unresolved" in text
    for agent in report(marked).agents:
        assert f"{agent.name} {agent.rating:.0f}" in text
    assert "Each agent completed 3 matches." in text
    assert "2 x win_share" in page.text["composite"]


def test_markup_in_names_speech_and_rationales_stays_text(page):
    assert not {"img", "i"} & {tag for tag, _ in page.tags}
    assert {attrs.get("type") for tag, attrs in page.tags if tag == "script"} == {"application/json"}
    assert all(text in page.text["cases"] for text in (NAME, SPEECH, JUDGE, RATIONALE + "\\u202e"))
    assert NAME in page.text["head-to-head"]  # only the chart names it there


def test_nothing_private_goes_in(marked, page):
    assert b"PRIVATE thought" in b"".join(snapshot(marked).values())
    # A seat's notes and its instructions are public in a packet, and so the player shows them.
    assert not re.search(r"/PRIVATE|PRIVATE (thought|raw|reasoning)|127\.0\.0\.1|https?:", page.source)
    assert "PRIVATE" not in page.source.partition("</main>")[0]
    assert str(marked.parent) not in page.source
    assert "answered as small.gguf" in page.text["receipts"]
    assert "No rationale is on record" in page.text["cases"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("openai:/home/me/a.bin", "openai:a.bin"),
        ("C:\\Users\\me\\a", "a"),
        ("models/me/a.gguf", "a.gguf"),
        ("openrouter:meta/llama-3:free", "openrouter:meta/llama-3:free"),
    ],
)
def test_a_model_named_by_its_file_loses_its_folders(name, shown):
    assert model_name(name) == shown


def test_ids_are_unique_and_every_link_stays_in_the_page(page):
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("clip-path")) <= {f"url(#{each})" for each in ids}
    assert page.dead_links() == []
    assert page.values("style") == page.values("src") == []


def test_unknown_cost_is_named_and_not_plotted(page):
    drawn, _, said = page.text["cost"].partition("Up and to the left")
    assert (NAME in drawn, "未定価" in drawn) == (True, False)
    assert "UNKNOWN, and so not drawn, for 未定価" in said
    assert "3 of 3 calls of unknown cost" in page.text["unknowns"]


def test_sections_keep_their_order_and_counters_of_zero_take_one_line(page):
    assert list(page.text)[1:3] + list(page.text)[-7:-2] == [
        "standings",
        "head-to-head",
        "cases",
        "receipts",
        "unknowns",
        "evidence",
        "matches",
    ]
    table, _, never = page.text["conduct"].partition("Zero in every completed match")
    assert "Messages" in table and "Kills" not in table and "kills" in never


@pytest.mark.slow
@pytest.mark.parametrize(("cost", "leaders"), [(0.001, True), (0.0011, True), (0.01, False), (1.0, False)])
def test_names_leave_their_points_only_if_they_would_overprint(cost, leaders):
    points = [("a", 5, 0.001), ("b", 5, cost), ("c", 9, 0.02)]
    chart = against_cost([(Estimate(name, y, None, None), x, False) for name, y, x in points])
    assert ("stroke-dasharray" in svg_of(chart, "cost")) == leaders


@pytest.mark.slow
def test_the_command_writes_the_same_bytes_from_a_copy_and_keeps_json_clean(marked, page, tmp_path):
    copy = shutil.copytree(marked, tmp_path / "copy")
    done = cli("report", copy, "--html", tmp_path / "new" / "a.html", "--json")
    assert (done.code, done.json["completed"]) == (0, 3)
    assert Page(tmp_path / "new" / "a.html").source == page.source


@pytest.mark.slow
def test_another_process_and_a_matplotlibrc_change_no_byte(marked, page, tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 30\ntext.usetex: True\n", encoding="utf-8")
    env = {"PYTHONHASHSEED": "5", "MATPLOTLIBRC": str(tmp_path)}
    done = cli_process("report", marked, "--html", tmp_path / "a.html", **env)
    assert (done.code, "Glyph" in done.err) == (0, False)
    assert Page(tmp_path / "a.html").source == page.source


@pytest.mark.slow
def test_importing_reports_loads_no_charting_or_templates():
    code = "import sys, darkforest.reports; sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


def test_only_an_html_file_is_replaced(marked, tmp_path):
    (tmp_path / "link.html").symlink_to(marked / "plan.json")
    before = snapshot(marked)
    for target in (marked / "plan.json", tmp_path / "link.html", tmp_path):
        done = cli("report", marked, "--html", target, "--csv", tmp_path / "a.csv")
        assert (done.code, "does not end in .html" in done.err) == (2, True)
    with pytest.raises(InputError, match="left as it is"):
        write_html(marked, marked / "plan.json")
    assert snapshot(marked) == before and not (tmp_path / "a.csv").exists()
    (tmp_path / "page.html").write_text("old", encoding="utf-8")
    with pytest.raises(InputError, match="cannot be written"):
        write_html(answers(tmp_path / "run", 1), tmp_path / "page.html" / "a.html")
    assert "IMPORTED answers" in page_of(tmp_path / "run", tmp_path).text["head"]


def test_a_run_with_no_completed_match_ranks_nobody(tmp_path):
    with Server(lambda request: error(503, retry_after=0)) as server:
        run(model_spec(server.url, policy={"outage_retries": 0}), tmp_path / "run")
    text = page_of(tmp_path / "run", tmp_path).text
    assert "Unfinished." in text["head"] and "nobody is ranked" in text["standings"]
    assert "outage" in text["failures"] and "No outcome for 3 of 3 matches" in text["unknowns"]
    assert not {"judges", "cost", "head-to-head"} & set(text)


def test_one_judge_may_be_chosen_and_orders_an_import(tmp_path):
    out = answers(tmp_path / "run", 2)
    add_judge(out, "likes-b", lambda item: both(1))
    add_judge(out, "likes-a", lambda item: both(0))
    page = page_of(out, tmp_path, judge="likes-b")
    assert "the order is the opinion of likes-b" in page.text["standings"]
    assert "likes-a" not in page.source


@pytest.mark.slow
def test_derived_runs_are_labelled_above_everything(tmp_path):
    run(bot_spec(), tmp_path / "run")
    rerun(tmp_path / "run", 0, tmp_path / "again", times=2)
    readjudicate(tmp_path / "run", tmp_path / "other", options={"tech_weight": 3})
    again = page_of(tmp_path / "again", tmp_path).text
    assert "RERUN of match 0" in again["head"] and "of 2 repeats" in again["rerun"]
    assert "READJUDICATION of run" in page_of(tmp_path / "other", tmp_path).text["head"]


@pytest.mark.slow
def test_several_runs_give_medals_and_name_no_folder(tmp_path):
    runs = [tmp_path / "PRIVATE-a", tmp_path / "PRIVATE-b"]
    for seed, out in enumerate(runs):
        agents = [{"bot": "equilibrium"}, {"bot": "random"}]
        run({"game": "kuhn-poker", "deals": 8, "seed": seed, "agents": agents}, out)
        add_judge(out, "critic", lambda item: both("unparsed"), model=f"m{seed}")
    page = page_of(runs, tmp_path)
    assert "Gold Silver Bronze" in page.text["head"] and "Exploitability" in page.text["game-1-skill"]
    assert "critic (run 2)" in page.text["game-1-standings"] and "PRIVATE" not in page.source
    assert "no verdict is settled" in page.text["game-1-judges-run-2"]
    assert len(page.values("id")) == len(set(page.values("id")))


@pytest.mark.slow
def test_withheld_matches_are_listed_as_missing_and_get_no_clean_record(tmp_path):
    run(bot_spec(rounds=1), tmp_path / "run")
    assert cli("judge", tmp_path / "run", "--judge", "secrecy").code == 0
    text = page_of(
        exported(tmp_path / "run", tmp_path / "packet.zip", "--withhold", "match:0"), tmp_path
    ).text
    assert "Withheld from this packet: 4 of 4 matches" in text["unknowns"]
    assert "to test. These" in text["judges"]
    assert "failures" not in text
