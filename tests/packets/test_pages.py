"""A page made from a run goes through a packet's review, and one made from a packet shows nothing withheld."""

import html
import json
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

import darkforest
from darkforest.engine.packing import pack
from support.judging import answers_run, model_judge, prefers, verdict
from support.runs import cli, forge_match, model_spec
from support.server import Server, completion

KEY = "sk-ant-api03-" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL" * 2
THOUGHT, REASON = "PRIVATETHOUGHT", "JUDGESREASON"
PAGES = {"match": ("show", "--match", 0), "report": ("report",)}
STORED = Path(__file__).parents[1] / "golden" / "stored"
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


def sealed_texts(value, is_sealed=False):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from sealed_texts(part, is_sealed or key == "$value")
    elif isinstance(value, list):
        for part in value:
            yield from sealed_texts(part, is_sealed)
    elif is_sealed and isinstance(value, str) and len(value) > 11:
        yield value


@pytest.mark.parametrize("name", ["imported", "peers", "grown", "judged-2"])
def test_no_file_holds_a_text_that_the_same_runs_packet_withholds(tmp_path, name):
    run = shutil.copytree(STORED / name / "run", tmp_path / "run")
    kinds = "instructions,programs,settings,rubrics,prompts,rationales,notes,challenges,disclosure"
    darkforest.export(run, tmp_path / "packet.zip", withhold=[kinds])
    with ZipFile(tmp_path / "packet.zip") as packet:
        published = b"".join(map(packet.read, packet.namelist())).decode(errors="replace")
    files = ["--html", tmp_path / "a.html", "--markdown", tmp_path / "a.md"]
    assert cli("report", run, *files, "--withhold", kinds).code == 0
    shown = html.unescape("".join(file.read_text(encoding="utf-8") for file in files[1::2]))
    records = [json.loads(file.read_bytes()) for file in run.rglob("*.json")]
    records += [json.loads(line) for file in run.rglob("*.jsonl") for line in file.read_bytes().splitlines()]
    private = {
        text for text in sealed_texts(records) if text not in published and json.dumps(text) not in published
    }
    assert private and [text for text in private if text in shown] == []


def test_a_holdouts_files_have_counts_and_no_case_event_or_match(tmp_path):
    held, run = tmp_path / "held.json", tmp_path / "run"
    darkforest.create_holdout(held, name="h", creation="Drawn.", evaluation="Once.")
    agents = [{"bot": "liar"}, {"bot": "credulous"}]
    darkforest.run({"game": "werewolf", "deals": 1, "holdout": str(held), "agents": agents}, run)
    assert cli("report", run, "--html", tmp_path / "a.html", "--markdown", tmp_path / "a.md").code == 0
    text = (tmp_path / "a.html").read_text(encoding="utf-8") + (tmp_path / "a.md").read_text(encoding="utf-8")
    assert "Every case is withheld" in text and not re.search(r"A (true|false) claim by|\bm\d+e\d+\b", text)
    inside = min((run / "replays").iterdir())
    assert cli("show", inside, "--match", 0, "--html", tmp_path / "b.html").code == 2


def test_a_readers_own_judge_is_scanned_and_a_flag_takes_nothing_else_from_a_packet(run, tmp_path):
    packet = tmp_path / "packet.zip"
    darkforest.export(run, packet, include=["reasoning"])
    done, text = page("match", packet, tmp_path / "a.html", "--withhold", "voters,deadbeef")
    assert THOUGHT in text and "No outgoing text has the finding deadbeef" in done.err
    with Server(lambda request: verdict(request, 5, rationale=KEY)) as server:
        darkforest.judge(packet, model_judge(server.url, name="own", rubric="strategy", mode="score"))
    assert page("match", packet, tmp_path / "b.html")[0].code == 1


def test_a_forged_event_is_called_corrupt_and_gives_no_traceback(run, tmp_path):
    def change(replay):
        place = next(n for n, event in enumerate(replay.events()) if event.kind == "rejected")
        replay.frames[place] = pack(("rejected", "all", {}))

    forged = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("judgments"))
    forge_match(forged, next(row["match"] for row in darkforest.match_rows(run) if row["violations"]), change)
    done, text = page("report", forged, tmp_path / "a.html")
    assert (done.code, text) == (2, None) and "corrupt" in done.err


def test_withheld_rationales_do_not_leave_in_the_judges_replies(run, tmp_path):
    darkforest.export(run, tmp_path / "packet.zip", include=["replies", "reasoning"], withhold=["rationales"])
    with ZipFile(tmp_path / "packet.zip") as packet:
        published = b"".join(map(packet.read, packet.namelist())).decode(errors="replace")
    assert THOUGHT in published and REASON not in published
