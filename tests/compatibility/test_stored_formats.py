"""What this release stored, every later one opens, verifies and continues."""

import json
import re
import shutil
import subprocess

import pytest
from golden.stored.record import ADDRESS, EXAMPLES, HERE, answer, do, facts, write_missing

from darkforest.providers.adapters import ADAPTERS
from darkforest.records.saved import SavedRun
from support.releases import contents, few_resamples
from support.runs import records, snapshot
from support.server import Server

GOLDEN = HERE.parent
BUILT_IN_CARD = GOLDEN.parents[1] / "rules" / "scorecard" / "1.toml"


def expected(name):
    return json.loads((HERE / name / "expected.json").read_bytes())


def copied(name, tmp_path):
    return shutil.copytree(HERE / name, tmp_path / name)


def pointed(folder, url, *names):
    """The recorded server is gone, and its port may now be someone else's."""
    for name in names:
        (folder / name).write_bytes(ADDRESS.sub(url.encode(), (folder / name).read_bytes()))


def verdicts(run):
    sets = SavedRun(run).judgment_sets()
    return {each.info.name: sorted((j.item, j.score) for j in each.judgments()) for each in sets}


def golden_files():
    return {name: data for name, data in snapshot(GOLDEN).items() if "__pycache__" not in name}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_stored_run_verifies(name):
    status = "incomplete" if name == "unfinished" else "verified"
    assert facts(HERE / name / "run") == expected(name)["run"] | {"status": status}


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in EXAMPLES if "packet.zip" in expected(name)])
def test_a_stored_packet_verifies(name):
    status = "partial" if name in ("held-out", "logged", "named") else "verified"
    assert facts(HERE / name / "packet.zip") == expected(name)["packet.zip"] | {"status": status}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_stored_run_opens_whole(name, tmp_path):
    run = copied(name, tmp_path) / "run"
    assert len(do("show", run, "--json").out.splitlines()) == expected(name)["run"]["matches"]
    with few_resamples():
        assert do("report", run, "--json").json["agents"]
    assert do("receipt", run, "--json").json["agents"]
    assert sum(map(len, verdicts(run).values())) == expected(name)["run"]["judgments"]
    assert snapshot(run) == snapshot(HERE / name / "run")


def test_every_kind_of_judge_is_stored():
    sets = [each.info for name in EXAMPLES for each in SavedRun(HERE / name / "run").judgment_sets()]
    assert {info.kind for info in sets} == {"model", "program", "panel", "person", "imported", "labels"}
    assert {"peer", "novelty"} <= {info.name.partition("/")[0] for info in sets}


def test_a_reply_in_every_wire_format_is_stored():
    assert {reply["api"] for reply in records(HERE / "streamed/run", "reply")} == ADAPTERS.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "length", "flags"), [("moves", 0, []), ("moves-2", 49, ["own model"])])
def test_a_set_keeps_the_version_of_its_judge(name, length, flags, tmp_path):
    run = copied(name, tmp_path) / "run"
    sets = {each.info.kind: each for each in SavedRun(run).judgment_sets()}
    counted, said = (
        [each for each in sets[kind].judgments() if each.subjects[0].agent == "m"]
        for kind in ("program", "model")
    )
    assert (counted[0].score, said[0].flags) == (length, flags)
    shutil.rmtree(sets["program"].log)
    sets["program"].seals()[0].unlink()
    do("judge", run, "--judge", "length", "--mode", "score")
    assert verdicts(run) == verdicts(HERE / name / "run")


@pytest.mark.slow
def test_an_exam_keeps_its_name_when_it_is_extended(tmp_path):
    folder = copied("named", tmp_path)
    spec, run = folder / "spec.toml", folder / "run"
    spec.write_bytes(spec.read_bytes().replace(b"sample = 2", b"sample = 3"))
    with few_resamples():
        do("run", spec, "--out", run, "--extend")
        found = do("report", run, "--json").json
    assert (found["benchmark"], found["completed"], facts(run)["status"]) == ("GSM8K", 3, "verified")


def test_a_packet_withholds_an_exams_name_with_its_tasks():
    assert b"GSM8K" in (HERE / "named/run/plan.json").read_bytes()
    assert not any(b"GSM8K" in data for data in contents(HERE / "named/packet.zip").values())


@pytest.mark.slow
def test_signatures_notes_challenges_and_a_readers_folder_are_read(tmp_path):
    folder = copied("judged", tmp_path)
    run, signers = folder / "run", ("--signers", folder / "organiser.pub")
    do("verify", run, *signers)
    told = do("disclosure", run, *signers).out
    assert all(words in told for words in ("Café fund", "It failed.", "It was retried."))
    assert [note["kind"] for note in SavedRun(run).notes()] == ["restarted the server"]
    assert [note["kind"] for note in SavedRun(folder / "packet.zip").readers_notes()] == [
        "read the transcripts"
    ]
    do("append", run, folder / "packet.zip.reader")
    assert snapshot(run) == snapshot(HERE / "judged" / "run")


@pytest.mark.slow
def test_an_unfinished_run_resumes_and_pays_for_nothing_twice(tmp_path):
    folder = copied("unfinished", tmp_path)
    with Server(answer) as server:
        pointed(folder, server.url, "spec.toml", "run/plan.json")
        paid = sum(not record["failure"] for record in records(folder / "run", "reply"))
        do("run", folder / "spec.toml", "--out", folder / "run")
    found, whole = facts(folder / "run"), expected("judged")["run"]
    assert (found["status"], found["replay_root"]) == ("verified", whole["replay_root"])
    assert (paid, server.count) == (4, whole["prompts"] - 4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["judged", "exam", "peers"])
def test_stored_specs_judges_and_rubrics_mean_the_same(name, tmp_path):
    folder, out = copied(name, tmp_path), tmp_path / "again"
    with Server(answer) as server, few_resamples():
        pointed(folder, server.url, *(file.name for file in folder.glob("*.toml")))
        # A game's bare name means its newest version, whose matches have other hashes.
        game, spec = SavedRun(folder / "run").plan.spec.game, folder / "spec.toml"
        spec.write_bytes(re.sub(rb'^game = ".*"', f'game = "{game}"'.encode(), spec.read_bytes()))
        done = do("run", spec, "--out", out, "--json").json
        if name == "judged":
            do("judge", out, "--judge", folder / "judges.toml")
    assert done["replay_root"] == expected(name)["run"]["replay_root"]
    assert verdicts(out) and verdicts(out).items() <= verdicts(folder / "run").items()


@pytest.mark.slow
def test_a_stored_scorecard_file_and_the_plans_copy_of_it_agree():
    def overall(*flags):
        return do("report", HERE / "exam/run", "--json", *flags).json["scorecard"]["overall"]

    with few_resamples():
        own = overall("--scorecard-file", HERE / "exam/scorecard.toml")
        assert overall("--scorecard") == own != overall("--scorecard-file", BUILT_IN_CARD)


@pytest.mark.slow
def test_a_stored_crowd_scores_the_same(tmp_path):
    folder = copied("imported", tmp_path)
    do("import", "answers", folder / "answers.csv", "--out", out := tmp_path / "again")
    do("judge", out, "--judge", "novelty", "--crowd", folder / "crowd.json")
    assert verdicts(out) and verdicts(out).items() <= verdicts(folder / "run").items()


@pytest.mark.slow
def test_a_stored_holdout_is_checked_and_takes_its_last_use(tmp_path):
    folder = copied("held-out", tmp_path)
    do("holdout", "check", folder / "reveal.json", folder / "packet.zip")
    with few_resamples():
        done = do("run", folder / "spec.toml", "--out", tmp_path / "second", "--json").json
    assert done["replay_root"] == expected("held-out")["run"]["replay_root"]
    assert "exhausted" in do("run", folder / "spec.toml", "--out", tmp_path / "third", code=2).err


def test_no_golden_file_names_a_local_path():
    files = golden_files()
    for name in [name for name in files if name.endswith(".zip")]:
        files |= {f"{name}/{inner}": data for inner, data in contents(GOLDEN / name).items()}
    local = re.compile(rb"/(tmp|home|root|Users|work|var)/|\b[A-Z]:\\\\")
    assert [name for name, data in files.items() if local.search(data)] == []


@pytest.mark.skipif(not (GOLDEN.parents[1] / ".git").exists(), reason="not a checkout")
def test_git_neither_ignores_nor_converts_a_golden_file():
    def git(*arguments):
        names = "\0".join(golden_files()).encode()
        done = subprocess.run(
            ["git", *arguments, "-z", "--stdin"], input=names, cwd=GOLDEN, capture_output=True
        )
        return done.stdout.split(b"\0")[:-1]

    assert set(git("check-attr", "text")[2::3]) == {b"unset"}
    assert git("check-ignore", "--no-index") == []


def test_recording_overwrites_nothing(tmp_path):
    (tmp_path / "rerun").mkdir()
    assert write_missing(tmp_path, {"rerun": EXAMPLES["rerun"]}) == []
    assert snapshot(tmp_path) == {}
