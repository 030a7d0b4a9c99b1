import json
import shutil
from dataclasses import asdict

import pytest

from darkforest.engine import InputError
from darkforest.records.holdouts import create_holdout, read_holdout
from darkforest.records.plan import draft_plan, read_plan, write_plan
from darkforest.records.saved import SavedRun
from darkforest.replays import commitments
from darkforest.replays.archive import write_archive
from darkforest.replays.folder import RunFolder
from darkforest.reports import report
from darkforest.tournaments import load_spec, readjudicate, rerun, run, saved_matches, verify
from support.releases import edit_json, key_pair
from support.runs import GROW, bot_spec, cli, forge_manifest, model, model_spec, snapshot, write_spec
from support.server import Server

DECLARED = {"funding": ["A grant from Meta", "The lab"], "affiliations": [], "vendors": {"hunter": "the lab"}}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return run(bot_spec(disclosure=DECLARED), tmp_path_factory.mktemp("run")).out


@pytest.fixture
def out(played, tmp_path):
    return shutil.copytree(played, tmp_path / "run")


def withhold(record):
    record.update(commitments.withhold(record))


def packed(out, without=()):
    files = snapshot(out) | {"packet.json": b"{}"}
    write_archive(out.with_suffix(".zip"), [each for each in files.items() if each[0] not in without])
    return out.with_suffix(".zip")


def planned(folder, spec, **more):
    write_plan(RunFolder(folder), *draft_plan(load_spec(spec), **more))
    return folder


def test_undeclared_differs_from_none_and_from_withheld(out, tmp_path):
    shown = cli("disclosure", out).out
    assert shown.count("UNDECLARED") == 5 and "A grant from Meta; The lab" in shown
    assert cli("disclosure", out, "--json").json["affiliations"] == []
    bare = cli("disclosure", planned(tmp_path / "bare", bot_spec())).out
    assert bare.count("UNDECLARED") == 7 and "Dependencies: UNKNOWN" in bare
    edit_json(out / "plan.json", withhold)
    found = cli("disclosure", out, "--json").json
    assert (found["funding"], found["dependencies"]) == (["WITHHELD"], None)


def test_the_disclosure_is_frozen(out):
    with pytest.raises(InputError, match=r"disclosure\.funding was"):
        run(bot_spec(disclosure=DECLARED | {"funding": []}), out)
    edit_json(out / "plan.json", lambda plan: plan["spec"]["disclosure"]["funding"].update({"$value": []}))
    assert verify(out).status == "corrupt"
    with pytest.raises(InputError, match="funding"):
        load_spec(bot_spec(disclosure={"fundng": "x"}))


def test_a_funders_models_are_dependencies_and_a_wire_format_is_none(tmp_path):
    agents = [
        {"name": "g", "model": "openai:gpt-4o"},
        {"model": "ollama:llama3.2"},
        model("http://127.0.0.1:1"),
    ]
    declared = {
        "funding": ["OpenAI credits", "The lab", "Metascience Fund"],
        "vendors": {"hunter": "the lab"},
    }
    out = planned(tmp_path / "run", bot_spec(*agents, "hunter", disclosure=declared))

    def found():
        return [(d["name"], d["funder"]) for d in cli("disclosure", out, "--json").json["dependencies"]]

    assert found() == [("g", "OpenAI credits"), ("hunter", "The lab")]
    edit_json(out / "plan.json", lambda p: p["spec"].update(agents=commitments.withhold(p["spec"]["agents"])))
    assert found() == [("g", "OpenAI credits"), ("hunter", "The lab")]


def test_a_challenge_is_unresolved_until_answered_and_changes_no_result(out):
    before = asdict(report(out))
    about = ("--about", "measurement", "--agent", "hunter")
    number = cli("challenge", out, "Unfair\x1b[2J", "--by", "R", *about, "--json").json["id"]
    during = asdict(report(out))
    hunter = next(agent for agent in during["agents"] if agent["name"] == "hunter")
    assert hunter["unresolved"].pop("open_challenges") == 1
    assert during["unresolved"].pop("open_challenges") == 1
    assert during == before
    shown = cli("disclosure", out).out
    assert "OPEN" in shown and "\x1b" not in shown
    assert cli("challenge", out, "It is not.", "--by", "O", "--answer", number).code == 0
    assert asdict(report(out)) == before
    assert verify(out).status == "verified"


@pytest.mark.parametrize(
    "flags", ["", "--about x", "--about organiser --match 4", "--about organiser --agent x", "--answer 12"]
)
def test_a_challenge_that_does_not_fit_is_refused(out, flags):
    assert cli("challenge", out, "Text", "--by", "R", *flags.split()).code == 2
    assert not (out / "challenges").exists()


def test_a_packets_challenges_go_beside_it(out):
    packet = packed(out)
    before = packet.read_bytes()
    assert cli("challenge", packet, "Who chose?", "--by", "R", "--about", "organiser").code == 0
    assert packet.read_bytes() == before and list(out.parent.glob("run.zip.reader/challenges/*"))
    assert {agent.unresolved["open_challenges"] for agent in report(packet).agents} == {1}


def test_a_signed_plan_catches_a_forgery_with_every_hash_recomputed(tmp_path):
    (key, public), (other, other_public) = key_pair(tmp_path / "key"), key_pair(tmp_path / "other")
    out = tmp_path / "run"
    spec = write_spec(tmp_path / "s.toml", bot_spec(disclosure=DECLARED))
    assert [cli("run", spec, "--out", out, "--sign", each).code for each in (key, key, other)] == [0, 0, 2]
    assert "unknown key" in cli("disclosure", out).out
    assert cli("disclosure", out, "--signers", other_public).code == 1
    edit_json(out / "plan.json", withhold)
    assert cli("disclosure", out, "--signers", public).code == 0
    edit_json(out / "plan.json", lambda plan: plan["spec"].update(disclosure={"funding": []}))
    forge_manifest(out)
    done = cli("disclosure", out)
    assert done.code == 1 and "INVALID" in done.out


def test_a_plan_is_signed_before_play_or_never(out, tmp_path):
    key, public = key_pair(tmp_path / "key")
    with pytest.raises(InputError, match="play has begun"):
        run(bot_spec(disclosure=DECLARED), out, sign=key)
    assert cli("disclosure", out, "--signers", public).code == 1
    with pytest.raises(InputError, match="public key"):
        run(bot_spec(), tmp_path / "new", sign=public)
    assert not (tmp_path / "new").exists()


def held_spec(file):
    return bot_spec(seed=None, holdout=str(file))


@pytest.fixture
def held(tmp_path):
    create_holdout(tmp_path / "private.json", "spring", "Random.", "Final models.", max_uses=2)
    return tmp_path / "private.json"


def test_a_holdout_counts_its_uses_and_stays_out_of_the_plan(held, tmp_path):
    first, again, second = (run(held_spec(held), tmp_path / name) for name in "aab")
    assert first == again and first.replay_root == second.replay_root
    assert [SavedRun(each.out).plan.record.holdout.use for each in (first, second)] == [1, 2]
    assert verify(first.out).status == "verified"
    with pytest.raises(InputError, match="exhausted"):
        run(held_spec(held), tmp_path / "c")
    assert not (tmp_path / "c").exists()
    kept = read_holdout(held)
    shown = [cli("holdout", "show", held).out, cli("holdout", "show", held, "--json").out]
    for text in ((first.out / "plan.json").read_text(), *shown):
        assert kept.commitment in text
        assert not any(each in text for each in (kept.secret, kept.salt, held.name))
    with pytest.raises(InputError, match="began on the holdout spring"):
        run(bot_spec(seed=None), first.out)
    with pytest.raises(InputError, match="seed of its own"):
        load_spec(held_spec(held) | {"seed": 7})


def test_a_reveal_is_checked_and_retires_the_holdout(held, tmp_path):
    out, reveal = run(held_spec(held), tmp_path / "run").out, tmp_path / "reveal.json"
    packet = packed(out, without=["secrets.json"])
    assert cli("holdout", "reveal", held, "--out", out / "plan.json").code == 2
    assert read_holdout(held).revealed is None
    assert cli("holdout", "reveal", held, "--out", reveal).code == 0
    assert [cli("holdout", "check", reveal, each).code for each in (out, packet)] == [0, 0]
    with pytest.raises(InputError, match="was revealed"):
        run(held_spec(held), tmp_path / "late")
    honest = json.loads(reveal.read_text())
    for change in ({"secret": "0" * 64}, {"evaluation": "Anyone."}, {"max_uses": 9}, {"uses": []}):
        reveal.write_text(json.dumps(honest | change))
        assert cli("holdout", "check", reveal, packet).code == 1


def test_a_holdout_commits_to_tasks(tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("question,answer\nWhy?,Because\n")
    kept = create_holdout(file := tmp_path / "h.json", "h", "Written.", "Once.", tasks)
    with pytest.raises(InputError, match="holds out tasks"):
        run(held_spec(file), tmp_path / "run")
    secrets = draft_plan(load_spec(bot_spec()))[1].model_copy(
        update={"seed": kept.secret, "seed_salt": kept.salt}
    )
    out = planned(tmp_path / "run", bot_spec(), kept=secrets, holdout=kept.record(1))
    edit_json(file, lambda data: data.update(uses=[{"time": "", "game": "exam@1"}]))
    assert cli("holdout", "check", file, out, "--tasks", tasks).code == 0
    tasks.write_text("question,answer\nWhy?,Why not\n")
    assert cli("holdout", "check", file, out, "--tasks", tasks).code == 1


def test_what_comes_from_a_holdout_stays_held_out(held, tmp_path):
    out = run(held_spec(held) | {"disclosure": DECLARED}, tmp_path / "run").out
    for each in (rerun(out, 0, tmp_path / "a"), readjudicate(out, tmp_path / "b", options={"rounds": 2})):
        plan = SavedRun(each.out).plan
        assert plan.record.holdout.name == "spring" and plan.spec.disclosure is None
    with pytest.raises(InputError, match="uncounted"):
        rerun(out, 0, tmp_path / "c", seats={0: "hermit"})


def test_a_plan_opens_with_its_tasks_withheld(tmp_path):
    folder = RunFolder(planned(tmp_path, bot_spec(), tasks=[{"question": "Why?"}]))
    assert not read_plan(folder).tasks_withheld
    edit_json(folder.tasks, withhold)
    folder.secrets.unlink()
    plan = read_plan(folder)
    assert plan.tasks_withheld and plan.schedule.matches == 4


def test_nothing_that_a_packet_names_is_called(tmp_path):
    with Server(lambda request: GROW) as server:
        spec = model_spec(server.url)
        out = run(spec, tmp_path / "run").out
        packet, sent = packed(out), len(server.requests)
        seat = next(saved_matches(out, 0)).header.seats.index("m")
        with pytest.raises(InputError, match="nothing that a packet names"):
            rerun(packet, 0, tmp_path / "a")
        assert rerun(packet, 0, tmp_path / "a", seats={seat: "hunter"}).root
        copy = readjudicate(packet, tmp_path / "b", options={"rounds": 1}).out
        assert server.url not in (copy / "plan.json").read_text()
        (out / "packet.json").write_text("{}")
        for place in (packet, out):
            with pytest.raises(InputError, match="is a packet"):
                run(spec, place)
        assert len(server.requests) == sent
        assert rerun(packet, 0, tmp_path / "c", spec=spec).root
        assert len(server.requests) > sent


def test_a_packet_without_its_seed_cannot_be_played_again(out, tmp_path):
    packet = packed(out, without=["secrets.json"])
    with pytest.raises(InputError, match="withholds its seed"):
        rerun(packet, 0, tmp_path / "a")
    with pytest.raises(InputError, match="withholds its seed"):
        readjudicate(packet, tmp_path / "a", options={"rounds": 2})


def test_an_exported_holdout_has_neither_its_secret_nor_a_match(held, tmp_path):
    out, packet = run(held_spec(held), tmp_path / "run").out, tmp_path / "held.zip"
    assert cli("export", out, "--out", packet).code == 0
    saved, kept = SavedRun(packet), read_holdout(held)
    assert saved.withheld == 4
    data = b"".join(snapshot(saved.folder.path).values())
    seeds = [
        bytes.fromhex(kept.secret),
        bytes.fromhex(kept.salt),
        *(r.header.seed for r in saved_matches(out)),
    ]
    assert not any(seed in data or seed.hex().encode() in data for seed in seeds)
