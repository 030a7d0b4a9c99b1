"""One packet for several runs: what it withholds, how it is read, and what `verify` catches."""

import json
import shutil
from zipfile import ZipFile

import pytest

import darkforest as arena
from darkforest.records.collections import runs_in
from darkforest.records.saved import SavedRun
from darkforest.replays import archive
from darkforest.reports.browsing.library import Library
from support.releases import edit_json, key_pair, unzipped
from support.runs import GROW, bot_spec, cli, model_spec, snapshot
from support.server import Server
from sweeps.specs import NAMES, reseal, swept

pytestmark = pytest.mark.slow

POKER = {"game": "kuhn-poker", "deals": 3, "agents": [{"bot": "random"}, {"name": "hunter", "bot": "random"}]}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    return arena.run(swept(), tmp_path_factory.mktemp("played") / "private-name")


@pytest.fixture(scope="module")
def made(sweep, tmp_path_factory):
    return arena.export(sweep.out, tmp_path_factory.mktemp("made") / "all.zip")


@pytest.fixture
def folder(made, tmp_path):
    return unzipped(made.packet, tmp_path / "all")


def shown_deals(packet):
    return [sorted({replay.header.deal for replay in SavedRun(run).matches()}) for run in runs_in(packet)]


def test_a_sweeps_packet_has_its_roots_and_holds_each_runs_ordinary_packet(sweep, made, folder, tmp_path):
    done = cli("verify", made.packet, "--json", "--workers", 1, "--expect", made.packet_root)
    found = done.json
    assert (done.code, found["status"], found["matches"], list(found["runs"])) == (0, "verified", 12, NAMES)
    assert (found["root"], found["replay_root"]) == (sweep.root, sweep.replay_root)
    assert "combined.json" in found["recomputed"]
    alone = arena.export(sweep.runs[1].out, tmp_path / "alone.zip")
    assert snapshot(unzipped(alone.packet, tmp_path / "alone")) == snapshot(folder / NAMES[1])
    assert "shows the deals of the other runs too" in alone.warnings[0]
    assert found.keys() == {*cli("verify", alone.packet, "--json", "--workers", 1).json, "runs"}
    assert arena.verify(made.packet, expect=sweep.root).expected.startswith("the plan, matches")
    assert cli("verify", made.packet, "--workers", 1, "--expect", alone.root).code == 1


def test_the_same_runs_give_the_same_bytes_from_any_folder_and_name_none(sweep, made, folder, tmp_path):
    moved = shutil.copytree(sweep.out, tmp_path / "moved")
    assert arena.export(moved, tmp_path / "again.zip").packet.read_bytes() == made.packet.read_bytes()
    private = (b"private-name", str(tmp_path.parent).encode(), b"darkforest-draft")
    assert [name for name, data in snapshot(folder).items() if any(each in data for each in private)] == []


def test_runs_of_different_games_go_into_one_packet(sweep, tmp_path):
    poker = arena.run(POKER, tmp_path / "poker").out
    done = cli("export", sweep.out, poker, "--out", tmp_path / "all.zip", "--workers", 1, "--json")
    assert [run["name"] for run in done.json["runs"]] == ["1-dark-forest", "2-dark-forest", "3-kuhn-poker"]
    assert "lacks its sweep.json" in done.err
    assert arena.verify(tmp_path / "all.zip").matches == done.json["matches"] == 18
    with ZipFile(tmp_path / "all.zip") as packet:
        medals = json.loads(packet.read("combined.json"))["medals"]
    assert medals == arena.medal_table([*runs_in(sweep.out), poker]).data()["medals"]
    with pytest.raises(arena.InputError, match=f"{poker.name} hold the same play"):
        arena.export([poker, poker], tmp_path / "twice.zip")
    assert not (tmp_path / "twice.zip").exists()


@pytest.mark.parametrize("zipped", [True, False])
def test_a_reader_reports_views_and_judges_a_member_and_changes_nothing(
    sweep, made, folder, tmp_path, zipped
):
    packet = shutil.copy(made.packet, tmp_path / "all.zip") if zipped else folder
    before, (_, member) = snapshot(folder), runs_in(packet)
    assert member == packet / NAMES[1]
    assert list(Library(member).find(5).seats) == SavedRun(sweep.runs[1].out).plan.schedule.seats(5)
    assert cli("judge", member, "--judge", "secrecy").code == 0
    assert arena.report(member).judges[0].endswith("/secrecy")
    assert cli("verify", member, "--save", "--json", "--workers", 1).json["reader_judgments"] == 18
    assert (arena.verify(packet).status, snapshot(folder)) == ("verified", before)
    own = shutil.copytree(sweep.runs[1].out, tmp_path / "own")
    assert len(arena.append(own, f"{packet}.reader/{NAMES[1]}").judges) == 1
    for refused in (["show", packet], ["verify", packet, "--save"]):
        assert str(packet / NAMES[0]) in cli(*refused).err


def test_a_name_that_is_not_in_the_archive_is_bad_input(made):
    for command, name in (("verify", "strike_cost-7"), ("show", "..")):
        done = cli(command, made.packet / name)
        assert (done.code, f"holds no run called {name}. Its runs are" in done.err) == (2, True)


def test_a_deal_that_one_run_withholds_is_withheld_in_all_with_the_seed(sweep, tmp_path):
    made = arena.export(sweep.out, tmp_path / "all.zip", withhold=["strike_cost-60/match:4"])
    assert (made.matches, made.withheld, shown_deals(made.packet)) == (6, 6, [[0], [0]])
    seed = json.loads((sweep.runs[0].out / "secrets.json").read_bytes())["seed"]
    hidden = list(SavedRun(sweep.runs[0].out).matches())[4].header.seed
    files = snapshot(unzipped(made.packet, tmp_path / "all")).values()
    assert not any(seed.encode() in data or hidden in data for data in files)
    assert arena.verify(made.packet).status == "partial"
    with pytest.raises(arena.InputError, match="--include seed cannot be met"):
        arena.export(sweep.out, tmp_path / "no.zip", withhold=["strike_cost-60/match:4"], include=["seed"])
    with pytest.raises(arena.InputError, match="only matches are withheld run by run"):
        arena.export(sweep.out, tmp_path / "no.zip", withhold=["strike_cost-60/seed"])


def test_a_run_with_another_seed_keeps_its_deals(sweep, tmp_path):
    runs = [*runs_in(sweep.out), arena.run(POKER, tmp_path / "poker").out]
    made = arena.export(runs, tmp_path / "all.zip", withhold=["1-dark-forest/match:0"])
    assert shown_deals(made.packet) == [[1], [1], [0, 1, 2]]


def test_with_every_match_withheld_the_combined_table_counts_nothing_as_zero(sweep, tmp_path):
    made = arena.export(sweep.out, tmp_path / "all.zip", withhold=["matches"])
    table = json.loads((unzipped(made.packet, tmp_path / "all") / "combined.json").read_bytes())
    assert {agent["violations"] for game in table["games"] for agent in game["agents"]} == {None}
    assert arena.verify(made.packet).status == "partial"


def test_a_run_cannot_publish_the_deals_of_an_exam_that_keeps_its_own(tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("question,answer\nWhat is 2 + 3?,5\n", encoding="utf-8")
    with Server(lambda request: "5") as server:
        agents = model_spec(server.url)["agents"][:1]
        spec = {"game": "exam", "seed": 7, "options": {"tasks": str(tasks)}, "agents": agents}
        runs = [arena.run(spec, tmp_path / "exam").out, arena.run(bot_spec(rounds=1), tmp_path / "bots").out]
    with pytest.raises(arena.InputError, match="has the same seed, so it would give their deals away"):
        arena.export(runs, tmp_path / "all.zip")
    made = arena.export(runs, tmp_path / "all.zip", include=["tasks"])
    found = arena.verify(made.packet, run_tests=True)
    assert (found.status, found.programs_run) == ("verified", 0)
    files = snapshot(unzipped(made.packet, tmp_path / "all")).values()
    assert not any(str(tmp_path).encode() in data for data in files)


def test_a_finding_has_one_id_in_all_runs_and_takes_its_deal_from_all(tmp_path):
    def answer(request):
        # Each run makes nine calls, three in each deal. The two runs slip in different deals.
        slip = '{"order": {"action": "grow", "say": "Write to ada@lovelace.org"}}'
        return slip if request.number in (0, 14) else GROW

    with Server(answer) as server:
        spec = swept(model_spec(server.url, deals=3, rounds=1, limits={"concurrency": 1}))
        out = arena.run(spec, tmp_path / "sweep").out
    with pytest.raises(arena.ExportBlocked) as blocked:
        arena.export(out, tmp_path / "all.zip")
    (finding,) = blocked.value.findings
    assert (finding.place, finding.places) == ("strike_cost-5, match 0", 2)
    made = arena.export(out, tmp_path / "all.zip", withhold=[finding.id])
    assert (shown_deals(made.packet), made.warnings) == ([[2], [2]], [])
    assert arena.export(out, tmp_path / "open.zip", accept=[finding.id]).accepted == [finding.id]


def drop(folder):
    shutil.rmtree(folder / NAMES[1])


def swap(folder):
    (folder / NAMES[0]).rename(folder / "aside")
    (folder / NAMES[1]).rename(folder / NAMES[0])
    (folder / "aside").rename(folder / NAMES[1])


def more_gold(folder):
    edit_json(folder / "combined.json", lambda table: table["medals"][0].update(gold=9))


def other_score(folder):
    edit_json(folder / "combined.json", lambda table: table["games"][0]["agents"][0].update(mean_score=1e3))


def torn_match(folder):
    file = next((folder / NAMES[1] / "replays").iterdir())
    file.write_bytes(file.read_bytes()[:-1])


@pytest.mark.parametrize(
    ("forge", "problem"),
    [
        (drop, "sweep.json declares the run strike_cost-60, which is missing"),
        (swap, "strike_cost-5 is not the run that sweep.json declares"),
        (more_gold, "].gold is 9, but the evidence gives"),
        (other_score, "].mean_score is 1000.0, but the evidence gives"),
        (torn_match, "strike_cost-60: replays/"),
        (lambda folder: (folder / "combined.json").unlink(), "combined.json cannot be read"),
        (lambda folder: (folder / "claims.md").touch(), "claims.md is no part of this packet"),
    ],
)
def test_a_forgery_fails_with_or_without_its_hashes_recomputed(folder, forge, problem):
    reseal(folder)
    assert arena.verify(folder).status == "verified"
    forge(folder)
    assert cli("verify", folder, "--workers", 1).code == 1
    reseal(folder)
    found = arena.verify(folder)
    assert found.status in ("incomplete", "corrupt")
    assert any(problem in each for each in found.problems), found.problems


def test_a_run_dropped_with_the_declaration_shows_in_the_table_the_root_and_the_signature(sweep, tmp_path):
    key, public = key_pair(tmp_path / "key")
    made = arena.export(sweep.out, tmp_path / "all.zip", sign=key)
    for path in (made.packet, made.packet / NAMES[0]):
        assert arena.verify(path, signers=public).signer == "organiser"
    folder = unzipped(made.packet, tmp_path / "all")
    drop(folder)
    (folder / "sweep.json").unlink()
    reseal(folder)
    problems = "\n".join(arena.verify(folder, expect=made.root).problems)
    for problem in ("combined.json: games has 2 entries", "INVALID signature", "expected the root"):
        assert problem in problems
    (folder / "packet.sig").unlink()
    assert "--signers asks for a signature" in arena.verify(folder, signers=public).problems[-1]


def test_converted_line_endings_and_clutter_are_no_damage(made, folder):
    for file in (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".dfr"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / NAMES[0] / ".DS_Store").touch()
    again = shutil.make_archive(folder.parent / "again", "zip", folder.parent, folder.name)
    for path in (folder, again):
        found = arena.verify(path, expect=made.packet_root)
        assert (found.status, found.ignored) == ("verified", ["strike_cost-5/.DS_Store"])
        assert "combined.json" in found.converted


def test_the_archives_limits_hold_for_all_runs_together(sweep, made, tmp_path, monkeypatch):
    with ZipFile(made.packet) as packet:
        monkeypatch.setattr(archive, "MAX_ENTRIES", len(packet.namelist()) - 1)
    assert arena.export(sweep.runs[0].out, tmp_path / "one.zip").matches == 6
    with pytest.raises(arena.InputError, match="too many entries"):
        arena.export(sweep.out, tmp_path / "all.zip")
    assert "too many entries" in arena.verify(shutil.copy(made.packet, tmp_path)).problems[0]
