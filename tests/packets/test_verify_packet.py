"""Forged packets, and what catches each."""

import json
import shutil

import numpy as np
import pytest

from darkforest.engine import activity
from darkforest.replays.folder import RunFolder, replay_name
from darkforest.reports.ratings import rank_means, rate
from darkforest.tournaments import judge, run
from support.judging import model_judge, verdict
from support.plugin import plugin
from support.releases import (
    edit_json,
    exported,
    few_resamples,
    key_pair,
    recompute_tables,
    rehash,
    reseal,
    rezipped,
    unzipped,
    verified,
)
from support.runs import GROW, cli, forge_log, forge_manifest, model_spec
from support.server import Server, error


@pytest.fixture(scope="module", autouse=True)
def quickly():
    with few_resamples():
        yield


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A signed packet of a run whose first attempt at match 0 failed, with two judges."""
    place = tmp_path_factory.mktemp("release")

    def answer(request):
        if request.body["model"] == "judge-model":
            return verdict(request, 3)
        return error(500, retry_after=0) if request.number < 2 else GROW

    with Server(answer) as server:
        spec = model_spec(
            server.url, deals=2, rounds=1, limits={"concurrency": 1}, policy={"outage_retries": 1}
        )
        run(spec, place / "run"), run(spec, place / "run")
        judge(place / "run", [model_judge(server.url, rubric="negotiation", mode="score"), "cooperation"])
    exported(place / "run", place / "p.zip", "--sign", key_pair(place / "key")[0])
    return place


def test_each_long_pass_of_export_and_verify_shows_progress(home, tmp_path, monkeypatch):
    begun, step = [], activity.Step
    monkeypatch.setattr(activity, "Step", lambda *args: begun.append(step(*args)) or begun[-1])
    verified(exported(home / "run", tmp_path / "p.zip"))
    assert {(each.doing, each.unit) for each in begun if each.done} >= {
        ("Verifying", "records of calls"),
        ("Reviewing", "replay files"),
        ("Reviewing", "records of calls/000001.jsonl"),
        *((doing, "tables") for doing in ("Computing", "Recomputing")),
        *((doing, "files") for doing in ("Hashing", "Packing", "Unpacking")),
    }


@pytest.fixture(scope="module")
def honest(home):
    return verified(home / "p.zip", "--signers", home / "key.pub")


@pytest.fixture
def folder(home, tmp_path):
    """The packet, unpacked and stripped of its signature."""
    (unzipped(home / "p.zip", tmp_path / "forged") / "packet.sig").unlink()
    return tmp_path / "forged"


def problems(packet, *flags):
    found = verified(packet, *flags)
    assert found["status"] in ("incomplete", "corrupt") and found["questions"][0]["answer"] == "no"
    return "\n".join(found["problems"])


def test_an_honest_packet_answers_the_four_questions(home, honest, folder):
    assert (honest["status"], honest["signer"]) == ("verified", "organiser") and honest["numbers"] > 100
    said = cli("verify", home / "p.zip").out
    assert said.count("? Yes.") == 3 and "attempts that ended without an outcome: 1" in said
    assert verified(rehash(folder))["packet_root"] == honest["packet_root"]


@pytest.mark.parametrize(
    ("root", "covers"),
    [
        ("packet_root", "every file"),
        ("root", "calls, but not the judgments"),
        ("replay_root", "matches alone"),
    ],
)
@pytest.mark.slow
def test_expect_says_what_its_root_covers(home, honest, root, covers):
    assert covers in cli("verify", home / "p.zip", "--expect", honest[root]).out


def test_a_changed_rating_is_caught(folder):
    edit_json(folder / "tables/standings.json", lambda table: table["agents"][0].update(rating=1500.0))
    assert "tables/standings.json is not the file that packet.json lists" in problems(folder)
    assert "].rating is 1500.0, but the evidence gives" in problems(rezipped(rehash(folder)))


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("README.md", "README.md does not say"),
        ("tables/standings.csv", "standings.csv does not say"),
        ("rulebook.md", "not the rulebook"),
        ("extra.txt", "no part of this packet"),
    ],
)
@pytest.mark.slow
def test_nothing_else_can_make_a_claim(folder, file, words):
    with (folder / file).open("a") as stream:
        stream.write("m won.")
    assert words in problems(folder)


@pytest.mark.slow
def test_a_table_cannot_be_passed_off_as_attested_or_left_out(folder):
    for extension in ("json", "csv"):
        (folder / f"tables/standings.{extension}").rename(folder / f"tables/standings-attested.{extension}")
    edit_json(folder / "packet.json", lambda manifest: manifest["tables"][1].update(attested=True))
    said = problems(rehash(folder))
    assert "standings-attested.json is not a table that" in said and "standings.json is missing" in said


@pytest.mark.slow
def test_a_withholding_must_be_declared(folder):
    edit_json(folder / "packet.json", lambda manifest: manifest.update(withheld=[]))
    assert "declares 0 withheld" in problems(rehash(folder))


def test_a_dropped_match_is_caught(folder):
    RunFolder(folder).replay_files()[-1].path.unlink()
    assert "scheduled matches are missing: match 5" in problems(folder)
    forge_manifest(folder)
    assert "1 of 6 scheduled matches are missing: match 5" in problems(rehash(folder))


@pytest.mark.slow
def test_one_seat_of_a_deal_cannot_be_hidden(folder):
    file = RunFolder(folder).replay_files()[-1]
    (folder / replay_name(file.matches, withheld=True)).write_bytes(b"".join(r.digest for r in file.read()))
    file.path.unlink()
    assert "deal 1 is only partly withheld" in problems(rehash(folder))


def drop(folder, lines):
    """Of the failed attempt: two sends, their two outages, and its end."""

    def change(log):
        attempt = [line for line in log if line.get("key", line).get("match") == 0]
        assert [line["type"] for line in attempt] == ["intent", "reply"] * 2 + ["unfinished"]
        log[:] = [line for line in log if line not in attempt[lines]]

    forge_log(folder / "calls/000001.jsonl", change)


@pytest.mark.parametrize(("lines", "words"), [(slice(2), "it is a retry"), (slice(4), "ended in an outage")])
@pytest.mark.slow
def test_part_of_a_failed_attempt_cannot_be_dropped(folder, lines, words):
    drop(folder, lines), forge_manifest(folder), recompute_tables(folder)
    assert words in problems(rehash(folder))


@pytest.mark.slow
def test_a_dropped_attempt_is_caught_by_hash_then_by_recomputation_then_by_signature(home, honest, folder):
    drop(folder, slice(5))
    assert "the call log is not the one" in problems(folder)
    forge_manifest(folder)
    assert "unfinished_attempts has 1 entries, but the evidence gives 0" in problems(rehash(folder))
    recompute_tables(folder)
    edit_json(
        folder / "packet.json",
        lambda m: m.update(withheld=[w for w in m["withheld"] if w["what"] != "errors"]),
    )
    only_an_outside_root_catches(home, honest, rehash(folder))
    assert "expected the root" in problems(folder, "--expect", honest["root"])


def only_an_outside_root_catches(home, honest, folder):
    assert verified(folder)["status"] == "verified"
    assert "expected the root" in problems(folder, "--expect", honest["packet_root"])
    assert "not signed" in problems(folder, "--signers", home / "key.pub")
    shutil.copy(unzipped(home / "p.zip", folder.parent / "real") / "packet.sig", folder)
    assert "INVALID signature" in problems(folder)


def edit_judgment(folder, name):
    log = folder / f"judgments/{name}/log/000001.jsonl"
    forge_log(log, lambda lines: next(line for line in lines if line["type"] == "judgment").update(score=5.0))


def test_a_programs_edited_judgment_is_made_again(folder):
    edit_judgment(folder, "cooperation")
    assert "is not what its seal-000001.json covers" in problems(folder)
    reseal(folder), recompute_tables(folder)
    assert "it differs in score from what the match gives" in problems(rehash(folder))


@pytest.mark.slow
def test_a_models_edited_judgment_needs_its_reply_or_the_signature(home, honest, folder, tmp_path):
    edit_judgment(folder, "critic"), reseal(folder)
    assert "assessments.critic.value" in problems(rehash(folder))
    recompute_tables(folder)
    only_an_outside_root_catches(home, honest, rehash(folder))

    full = unzipped(exported(home / "run", tmp_path / "full.zip", "--include", "replies"), tmp_path / "full")
    edit_judgment(full, "critic"), reseal(full), recompute_tables(full)
    assert "differs in score from what the match and the logged reply give" in problems(rehash(full))


@pytest.mark.slow
def test_a_forger_cannot_sign_with_another_key(home, tmp_path):
    packet = exported(home / "run", tmp_path / "p.zip", "--sign", key_pair(tmp_path / "other")[0])
    assert "does not allow that key" in problems(packet, "--signers", home / "key.pub")


@pytest.mark.slow
def test_another_random_stream_loosens_intervals_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr("darkforest.reports.standings.rate", rate)
    monkeypatch.setattr("darkforest.reports.standings.rank_means", rank_means)
    agents = [{"name": name, "bot": "random"} for name in "abc"]
    run({"game": "kuhn-poker", "deals": 60, "seed": 1, "agents": agents}, tmp_path / "run")
    folder = unzipped(exported(tmp_path / "run", tmp_path / "p.zip"), tmp_path / "p")
    real = np.random.RandomState
    monkeypatch.setattr(np.random, "RandomState", lambda seed: real(seed + 1))
    found = verified(folder)
    assert (found["status"], found["same_resampling"]) == ("verified", False)
    edit_json(
        folder / "tables/standings.json",
        lambda table: table["agents"][0].update(low=table["agents"][0]["rating"]),
    )
    assert "].low is" in problems(rehash(folder))


@pytest.mark.parametrize("content", [b"{}", b"[", b'{"format": 2}', b'{"agents": 3, "judges": null}'])
@pytest.mark.parametrize("file", ["packet.json", "tables/standings.json"])
@pytest.mark.slow
def test_nonsense_is_a_failed_check(folder, file, content):
    (folder / file).write_bytes(content)
    assert file.removeprefix("tables/") in problems(folder)


@pytest.mark.slow
def test_a_readers_report_and_judgments_go_beside_the_packet_and_back(home, folder, tmp_path):
    assert cli("judge", folder, "--judge", "secrecy").code == 0
    assert cli("note", folder, "--kind", "looked").code == 0
    found = verified(folder)
    assert (found["status"], found["reader_judgments"], found["reader_problems"]) == ("verified", 18, [])
    (folder / "README.md").write_text("m won.")
    assert cli("verify", folder, "--save").code == 1
    [report] = (tmp_path / "forged.reader/verifications").iterdir()
    assert "README.md" in json.loads(report.read_bytes())["problems"][0]
    assert "programs_run" not in json.loads(report.read_bytes())
    run_copy = shutil.copytree(home / "run", tmp_path / "run")
    assert cli("append", run_copy, tmp_path / "forged.reader", "--json").json["verifications"] == 1
    again = verified(exported(run_copy, tmp_path / "second.zip"))
    assert (again["status"], again["root"], again["judgments"]) == (
        "verified",
        found["root"],
        found["judgments"] + 18,
    )


@pytest.mark.slow
def test_a_missing_game_is_named(tmp_path):
    source = """
        from dataclasses import replace
        from darkforest.games import find_game
        VERSIONS = [replace(find_game("kuhn-poker@1"), name="far-away")]
    """
    agents = [{"name": name, "bot": "random"} for name in "ab"]
    with plugin(tmp_path, source, games={"far-away": "VERSIONS"}):
        run({"game": "far-away", "deals": 2, "agents": agents}, tmp_path / "run")
        packet = exported(tmp_path / "run", tmp_path / "p.zip")
    assert "far-away@1" in problems(packet) and verified(packet)["status"] == "incomplete"
