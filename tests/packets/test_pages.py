"""A page made from a run goes through a packet's review, and one made from a packet shows nothing withheld."""

import json

import pytest

import darkforest
from support.judging import answers_run, model_judge, prefers, verdict
from support.runs import cli, model_spec
from support.server import Server, completion

KEY = "sk-ant-api03-" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL" * 2
THOUGHT, REASON = "PRIVATETHOUGHT", "JUDGESREASON"
PAGES = {"match": ("show", "--match", 0), "report": ("report",)}
pytestmark = pytest.mark.slow


def played(out, note="Fine."):
    def answer(request):
        if request.body["model"] == "judge-model":
            return verdict(request, 5, rationale=REASON)
        action = "fly" if request.number == 0 else "grow"
        return completion(json.dumps({"order": {"action": action}, "note": note}), reasoning_content=THOUGHT)

    with Server(answer) as server:
        darkforest.run(model_spec(server.url, rounds=1), out)
        darkforest.judge(out, model_judge(server.url, rubric="strategy", mode="score"))
    return out


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return played(tmp_path_factory.mktemp("pages") / "run")


def page(kind, path, file, *flags):
    command, *own = PAGES[kind]
    done = cli(command, path, *own, "--html", file, *flags)
    return done, file.read_text(encoding="utf-8") if file.exists() else None


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_withholds_by_default_what_a_packet_does_and_says_how_to_show_it(run, tmp_path, kind):
    done, text = page(kind, run, tmp_path / "a.html")
    assert THOUGHT not in text and REASON in text and "--include reasoning" in done.err
    assert json.loads((run / "secrets.json").read_bytes())["seed"] not in text and "127.0.0.1" not in text
    _, text = page(kind, run, tmp_path / "b.html", "--include", "reasoning", "--withhold", "rationales")
    assert THOUGHT in text and REASON not in text


@pytest.mark.parametrize("kind", PAGES)
def test_a_packets_page_shows_what_the_packet_holds_and_no_more(run, tmp_path, kind):
    darkforest.export(run, tmp_path / "closed.zip", withhold=["rationales"])
    darkforest.export(run, tmp_path / "open.zip", include=["reasoning"])
    _, text = page(kind, tmp_path / "closed.zip", tmp_path / "a.html", "--include", "reasoning")
    assert THOUGHT not in text and REASON not in text
    assert THOUGHT in page(kind, tmp_path / "open.zip", tmp_path / "b.html")[1]


@pytest.mark.parametrize("kind", PAGES)
def test_a_key_blocks_a_page_under_the_id_that_blocks_the_packet(tmp_path, kind):
    run = played(tmp_path / "run", note=f"Use {KEY}")
    (finding,) = cli("export", run, "--out", tmp_path / "p.zip", "--json").json["findings"]
    done, text = page(kind, run, tmp_path / "a.html", "--json")
    assert (done.code, text) == (1, None) and KEY not in done.out + done.err
    assert [each["id"] for each in done.json["findings"]] == [finding["id"]]
    done, text = page(kind, run, tmp_path / "b.html", "--withhold", finding["id"])
    assert (done.code, text is None) == ((2, True) if kind == "match" else (0, False)) and KEY not in (
        text or ""
    )
    assert KEY in page(kind, run, tmp_path / "c.html", "--accept", finding["id"])[1]


def test_a_replay_file_is_scanned_too(tmp_path):
    run = played(tmp_path / "run", note=f"Use {KEY}")
    with pytest.raises(darkforest.ExportBlocked):
        darkforest.write_match_html(min((run / "replays").iterdir()), 0, tmp_path / "a.html")
    assert not (tmp_path / "a.html").exists()


def test_a_pattern_is_found_in_text_that_no_section_asks_about(run, tmp_path):
    done = cli(
        "report", run, "--html", tmp_path / "a.html", "--csv", tmp_path / "a.csv", "--pattern", "test-mod.l"
    )
    assert done.code == 1 and not list(tmp_path.iterdir())


def test_private_questions_stay_out_of_a_page_until_they_are_included(tmp_path):
    run = answers_run(tmp_path / "run", turns=("Name a SECRETPRIME.",))
    for name, word in (("one", "Seven"), ("other", "Nine")):
        with Server(prefers(word)) as server:
            darkforest.judge(run, model_judge(server.url, name=name, rubric="answers"))
    _, text = page("report", run, tmp_path / "a.html")
    assert "SECRETPRIME" not in text and "Seven is a good" not in text
    _, text = page("report", run, tmp_path / "b.html", "--include", "tasks")
    assert "SECRETPRIME" in text and "Seven is a good" in text


def test_the_reviews_flags_need_a_page(run):
    assert cli("report", run, "--include", "reasoning").code == cli("show", run, "--accept", "abc").code == 2
