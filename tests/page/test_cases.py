import re
import shlex
from dataclasses import replace

import pytest

from darkforest.reports import report, write_html
from darkforest.reports.cases import listing
from darkforest.reports.cases.catalogue import Catalogue
from darkforest.reports.document import CaseList, Topic, in_sequence, opened_by, text_of
from darkforest.reports.page import matches
from darkforest.reports.page.rendering import render
from darkforest.reports.reporting import of_run, results_of
from darkforest.reports.section_types import Detail, Form
from darkforest.tournaments import run
from darkforest.tournaments.imports import import_run
from support.pages import RATIONALE, SPEECH, Page, Without, faulty_run, page_of
from support.releases import exported
from support.runs import cli, model_spec
from support.server import Server, error
from support.shared import shared

FORM = Form(Detail.FULL, shareable=True, lists_cases=True)
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return faulty_run(tmp_path_factory.mktemp("faulty") / "run", "rash")


def lists_of(document):
    return {b.topic: b for chapter in document.chapters for b in chapter.blocks if isinstance(b, CaseList)}


def check_counts(page):
    """Every count is the total of the list that it opens, which shows them all or says where the rest are."""
    lists = page.lists()
    for words, target in page.counts():
        if "%" not in words:
            assert int(re.match("[0-9,]+", words)[0].replace(",", "")) == lists[target][0], (words, target)
    for total, shown, source in lists.values():
        unquoted = re.search("With nothing to quote: (.*?)\\. See", source)
        total -= sum(map(int, re.findall("[0-9]+", unquoted[1]))) if unquoted else 0
        assert shown == total or f"Only the first {shown} of {total:,} are listed" in source
    assert {target for _, target in page.counts()} == set(lists) != set()
    assert page.dead_links() == []
    assert len(page.values("id")) == len(set(page.values("id")))


@slow
def test_each_count_has_a_list_of_as_many_cases(faulty):
    (document,) = of_run(results_of(faulty), FORM).documents
    totals = {topic: each.total for topic, each in lists_of(document).items()}
    agents = {agent.name: agent for agent in report(faulty).agents}
    assert totals[Topic("violations", "rash")] == agents["rash"].violations == 6
    assert totals[Topic("failed_tries", "mute", part="malformed")] == 24
    assert totals[Topic("defaults", "mute")] == agents["mute"].defaults == 12
    assert totals[Topic("issues", "trader")] == sum(agents["trader"].unresolved.values()) == 18
    assert totals[Topic("disagreements")] == 18
    for kind in ("order_flips", "failed_verdicts", "unparsed_verdicts"):
        assert totals[Topic(kind)] == totals[Topic(kind, judge="fickle")] == 9
    blocks = [block for chapter in document.chapters for block in chapter.blocks]
    assert {each for each in opened_by(blocks) if isinstance(each, Topic)} == set(totals)


@slow
def test_for_a_paper_no_case_is_computed(faulty, monkeypatch):
    monkeypatch.setattr(listing.Excerpts, "__init__", None)
    (document,) = of_run(results_of(faulty), Form(Detail.FULL, shareable=True)).documents
    assert (lists_of(document), document.sources) == ({}, ())
    assert "Judges disagree on 18 pairs of seats." in [
        text_of(getattr(block, "text", ""))
        for each in document.chapters
        for block in in_sequence(each.blocks)
    ]


def test_a_catalogue_counts_all_and_keeps_only_the_first():
    own, everyone = Topic("violations", "a"), Topic("violations")
    catalogue = Catalogue([own, everyone], 2)
    kept = [catalogue.add(["violations"], [name]) is not None for name in "bbbaaa"]
    assert kept == [True, True, False, True, True, False]
    assert (catalogue.totals[own], catalogue.totals[everyone], len(catalogue.kept[own])) == (3, 6, 2)


@slow
def test_a_page_opens_every_count_and_starts_in_plain_words(faulty, tmp_path):
    page = page_of(faulty, tmp_path)
    check_counts(page)
    opening = page.text["head"].partition("What was tested.")[2].partition("matches scheduled")[0]
    assert "2 language models and 1 scripted bot (rash, mute, trader) played 6 matches" in opening
    tested, result = re.findall('<p class="lead">(.*?)</p>', page.source)[:2]
    assert not re.search(r"\b(deal|root|placing)", tested + result)
    assert "The data do not settle who is best" in result


@slow
@pytest.mark.parametrize(
    ("kind", "gone"), [("matches", "speech()|rationale()"), ("rationales", "rationale()")]
)
def test_what_the_release_refuses_gives_way_to_its_reason(faulty, tmp_path, kind, gone):
    form = replace(FORM, release=lambda run: Without(kind))
    (tmp_path / "page.html").write_text(render(of_run(results_of(faulty), form)), encoding="utf-8")
    page = Page(tmp_path / "page.html")
    check_counts(page)
    assert [text for text in ("speech()", "rationale()") if text not in page.source] == gone.split("|")
    assert all(f" withheld: no {kind}." in page.text[name] for name in ("cases", "evidence"))
    assert ("all are withheld: no matches." in page.text["matches"]) == (kind == "matches")


@slow
def test_a_withheld_deal_is_named_and_its_cases_are_still_counted(faulty, tmp_path):
    write_html(faulty, tmp_path / "page.html", withhold=["match:3"])
    check_counts(page := Page(tmp_path / "page.html"))
    assert "plays 3 of 6 matches. Withheld, matches 3-5: " in page.text["matches"]
    assert "Match 4 is among those that are withheld" in page.text["evidence"]


@slow
def test_a_packets_page_holds_nothing_that_it_withholds(faulty, tmp_path):
    packet = exported(faulty, tmp_path / "p.zip", "--withhold", "rationales", "--withhold", "match:3")
    page = page_of(packet, tmp_path)
    check_counts(page)
    assert page.values("data-match") == ["m0", "m1", "m2"]
    assert "rationale()" not in page.source and "The rationale is withheld" in page.text["cases"]


@slow
def test_matches_that_do_not_fit_are_named_and_not_linked(faulty, tmp_path, monkeypatch):
    sizes = [
        len(each.encode()) for each in re.findall("data-match=.*?</script>", page_of(faulty, tmp_path).source)
    ]
    monkeypatch.setattr(matches, "MOST_BYTES", room := sum(sizes[:2]) + 200)
    page = page_of(faulty, tmp_path)
    check_counts(page)
    assert sum(len(each.encode()) for each in re.findall("data-match=.*?</script>", page.source)) <= room
    held = len(page.values("data-match"))
    assert held in (2, 3)  # a third may fit without its prompts
    assert f"plays {held} of 6 matches. Left out, to keep the page small: matches" in page.text["matches"]
    assert "(not in this page)" in page.text["cases"]


@slow
def test_no_match_is_added_once_the_page_has_enough_and_the_last_is_whole(faulty, tmp_path, monkeypatch):
    whole = re.findall("data-match=.*?</script>", page_of(faulty, tmp_path).source)
    monkeypatch.setattr(matches, "ENOUGH_BYTES", 1)
    assert re.findall("data-match=.*?</script>", page_of(faulty, tmp_path).source) == whole[:1] != whole


@slow
def test_a_case_words_an_order_unless_it_was_rejected(faulty, tmp_path):
    listed = page_of(faulty, tmp_path).text["evidence"]
    assert re.search(r"Seat \d: grow", listed) and re.search(r"Seat \d, by default: \w", listed)
    assert set(re.findall(r'\{"action": ?"(\w+)"', listed)) == {"fly"}


@slow
def test_pooled_runs_count_repeated_play_once_and_address_each_run(faulty, tmp_path):
    page = page_of([faulty, faulty_run(tmp_path / "more", "rash", deals=3)], tmp_path)
    check_counts(page)
    assert "darkforest data RUN decisions" in page.text["game-1-evidence"]
    assert "rash: rule violations 9 " in page.text["game-1-evidence"]
    assert {"r1m5", "r2m8"} <= set(page.values("data-match"))


@slow
def test_outages_are_failed_tries_without_a_match(tmp_path):
    with Server(lambda request: error(503, retry_after=0)) as server:
        run(model_spec(server.url, policy={"outage_retries": 0}), tmp_path / "run")
    page = page_of(tmp_path / "run", tmp_path)
    check_counts(page)
    assert "m: outage" in page.text["evidence"] and "script-src 'none'" in page.source


@slow
def test_lies_open_and_the_named_command_lists_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_IN_A_LIST", 1)
    monkeypatch.setattr(matches, "MOST_BYTES", 300_000)
    agents = [{"bot": "random", "name": name} for name in ("a b", "c", "d")]
    run({"game": "first-contact", "deals": 2, "seed": 1, "agents": agents}, tmp_path / "run", workers=1)
    check_counts(page_of(tmp_path / "run", tmp_path))
    (document,) = of_run(results_of(tmp_path / "run"), FORM).documents
    commands = [
        (each.total, b.line)
        for each in lists_of(document).values()
        for b in each.blocks
        if hasattr(b, "line")
    ]
    assert len(commands) > 5
    for total, line in commands:
        words = [tmp_path / "run" if word == "RUN" else word for word in shlex.split(line)[1:]]
        assert len(re.findall(r"^m[0-9]+e[0-9]+ +(?! |is event)", cli(*words).out, re.MULTILINE)) == total


@slow
def test_unanswered_questions_open_by_agent_and_by_subject(tmp_path):
    import_run("mmlu-pro", shared("data", "mmlu-pro", "llama-3-70b-sample.json"), tmp_path / "run")
    page = page_of(tmp_path / "run", tmp_path)
    check_counts(page)
    assert "unanswered questions (chemistry) 16 " in page.text["evidence"]
    assert "food poisoning" not in page.source and "all are withheld" in page.text["matches"]
    write_html(tmp_path / "run", tmp_path / "whole.html", include=["tasks"])
    check_counts(whole := Page(tmp_path / "whole.html"))
    assert "food poisoning" in whole.text["evidence"] and "m146" in whole.values("data-match")


@slow
def test_hostile_text_is_in_no_address(tmp_path):
    page = page_of(faulty_run(tmp_path / "run", deals=1), tmp_path)
    check_counts(page)
    assert SPEECH in page.text["evidence"] and RATIONALE in page.text["evidence"]
    assert all(re.fullmatch("#?[a-z0-9-]+", each) for each in page.values("href") + page.values("id"))
