"""A sweep plays every value on the same deals, under one budget, and continues like a run."""

import json
import shutil
import signal
import subprocess
import threading

import pytest

import darkforest as arena
from darkforest.records.collections import runs_in
from darkforest.records.saved import SavedRun
from darkforest.replays.folder import locked
from darkforest.tournaments.play import extending
from growth.specs import reopened
from support.judging import verdict
from support.releases import edit_json, key_pair
from support.runs import COMMAND, GROW, bot_spec, cli, model, model_spec, snapshot, varied_order, write_spec
from support.server import Server, completion, error, unused_url
from sweeps.specs import NAMES, swept

# A dollar for each token of a reply, which has at most one: every call reserves and costs exactly $1.
PRICED = {"price": {"input": 0, "output": 1_000_000}, "max_tokens": 1}
SPEC = """game = "dark-forest"
deals = 1
agents = [{ bot = "hunter" }, { bot = "trader" }, { bot = "hermit" }, { bot = "random" }]
[options]
rounds = 1
[sweep]
"""


def paid(request):
    is_judge = request.body["model"] == "critic"
    said = verdict(request, 3) if is_judge else GROW
    return completion(said, usage=(10, 1), model=request.body["model"])


def priced_sweep(url, **more):
    """Two runs, each of three matches with one call in each."""
    return swept(model_spec(url, rounds=1, settings=PRICED, **more))


def deals_of(run):
    return [(replay.header.seed, replay.header.seats) for replay in SavedRun(run).matches()]


def test_every_combination_is_a_run_on_the_same_secret_deals(tmp_path):
    result = arena.run(swept(strike_cost=[5, 20], growth=[2, 3]), tmp_path / "sweep")
    assert [run.out.name for run in result.runs] == [
        "strike_cost-5+growth-2",
        "strike_cost-5+growth-3",
        "strike_cost-20+growth-2",
        "strike_cost-20+growth-3",
    ]
    assert runs_in(result.out) == [run.out for run in result.runs]
    assert (result.scheduled, result.matches, result.stopped) == (24, 24, None)
    plans = [SavedRun(run.out).plan for run in result.runs]
    assert plans[1].spec.game_options == {"rounds": 2, "strike_cost": 5, "growth": 3}
    assert [plan.record.seed_source for plan in plans] == ["random"] * 4
    assert len({plan.record.seed_commitment for plan in plans}) == 4
    assert all(deals_of(run.out) == deals_of(result.runs[0].out) for run in result.runs)
    assert deals_of(arena.run(swept(), tmp_path / "other").runs[0].out) != deals_of(result.runs[0].out)


def test_with_a_seed_each_run_is_the_one_that_its_value_alone_would_give(tmp_path):
    spec = bot_spec(deals=2, rounds=2)
    result = arena.run(spec | {"sweep": {"seats": [3, 5]}, "options": {"rounds": 2}}, tmp_path / "sweep")
    alone = arena.run(spec | {"options": {"rounds": 2, "seats": 5}}, tmp_path / "alone")
    assert result.runs[1].replay_root == alone.replay_root != result.runs[0].replay_root
    assert runs_in(alone.out) == [alone.out]


@pytest.mark.slow
def test_the_command_gives_the_keys_of_run_and_again_changes_nothing(tmp_path):
    spec, out = write_spec(tmp_path / "spec.toml", swept()), tmp_path / "sweep"
    first = cli("run", spec, "--out", out, "--json", "--workers", 1).json
    plain = write_spec(tmp_path / "plain.toml", bot_spec(rounds=1))
    keys = cli("run", plain, "--out", tmp_path / "plain", "--json", "--workers", 1).json.keys()
    assert first.keys() == {*keys, "runs"}
    assert [run["options"] for run in first["runs"]] == [{"strike_cost": 5}, {"strike_cost": 60}]
    before = snapshot(out)
    again = cli("run", spec, "--out", out, "--workers", 1)
    assert (again.code, snapshot(out)) == (0, before)
    assert "MEDAL TABLE" in again.out
    assert f"root        {first['root']}" in again.out
    found = cli("verify", out, "--json", "--workers", 1, "--expect", first["root"]).json
    assert (found["status"], found["matches"], found["replay_root"]) == ("verified", 12, first["replay_root"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("strike_cost = [5, -1]", "line 7: sweep.strike_cost[2]: strike_cost must be an integer from 0 to"),
        ("growth = [1]\nstrike_cost = [5, true]", "line 8: sweep.strike_cost[2]: strike_cost must be"),
        ("strike_cots = [5]", "line 7: sweep.strike_cots: only a game's own options can be swept"),
        ("strike_cost = 5", "line 7: sweep.strike_cost: must be a list of values"),
        ("strike_cost = []", "line 7: sweep.strike_cost: must be a list of values"),
        ("strike_cost = [5, 5]", "line 7: sweep.strike_cost[2]: 5 is listed twice"),
        ("rounds = [1, 2]", "line 7: sweep.rounds: is also set in [options]"),
        ("seats = [4, 3]", "line 2: deals: must be at least 2 to seat all 4 agents. That is for seats = 3"),
        ("", "line 6: sweep: must be a table of game options"),
        (
            f"growth = {list(range(11))}\nclaim_fee = {list(range(10))}",
            "line 6: sweep: gives 110 combinations",
        ),
        (f"growth = {list(range(101))}", "line 7: sweep.growth: a sweep has at most 100 runs"),
    ],
)
def test_a_bad_value_is_named_with_its_line_before_anything_is_written(tmp_path, lines, message):
    (spec := tmp_path / "spec.toml").write_text(SPEC + lines, encoding="utf-8")
    done = cli("run", spec, "--out", tmp_path / "sweep")
    assert (done.code, f"{spec}, {message}" in done.err) == (2, True), done.err
    assert not (tmp_path / "sweep").exists()


def test_a_holdout_is_refused(tmp_path):
    with pytest.raises(arena.InputError, match="holdout: a sweep cannot be played on a holdout"):
        arena.run(swept() | {"holdout": "holdout.json"}, tmp_path / "sweep")


def test_a_model_that_cannot_be_reached_leaves_no_plan_behind(tmp_path):
    with pytest.raises(arena.InputError, match="agent 'm'"):
        arena.run(priced_sweep(unused_url()), tmp_path / "sweep")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (swept(strike_cost=[5, 60, 80]), r"sweep.strike_cost was \[5, 60\] and is now \[5, 60, 80\]"),
        (swept(growth=[1, 2]), r"sweep.growth was not set and is now \[1, 2\]"),
        (swept() | {"deals": 3}, "deals was 2 and is now 3"),
        (swept() | {"seed": 1}, "seed is not the one"),
        (bot_spec(), r"holds a sweep, and is left as it is: this spec has no \[sweep\]"),
    ],
)
def test_a_changed_sweep_is_refused(tmp_path, spec, message):
    out = arena.run(swept(), tmp_path / "sweep").out
    before = snapshot(out)
    for start in (arena.run, arena.estimate):
        with pytest.raises(arena.InputError, match=message):
            start(spec, out)
    assert snapshot(out) == before


def test_a_sweep_is_not_written_into_a_run_or_beside_another_writer(tmp_path):
    with pytest.raises(arena.InputError, match="holds a run that is no sweep"):
        arena.run(swept(), arena.run(bot_spec(rounds=1), tmp_path / "run").out)
    out = arena.run(swept(), tmp_path / "sweep").out
    with locked(out), pytest.raises(arena.InputError, match="another process is writing"):
        arena.run(swept(), out)


def test_a_value_that_was_deleted_shows_and_is_not_played_afresh(tmp_path):
    out = arena.run(swept(), tmp_path / "sweep").out
    shutil.rmtree(out / NAMES[1])
    done = cli("verify", out, "--json", "--workers", 1)
    assert (done.code, done.json["status"], done.json["root"]) == (1, "incomplete", None)
    assert done.json["problems"] == ["strike_cost-60, the run for strike_cost = 60, is missing"]
    with pytest.raises(arena.InputError, match="the run strike_cost-60 is missing"):
        arena.run(swept(), out)


def test_a_run_of_other_agents_or_a_misleading_name_fails_even_if_the_declaration_fits(tmp_path):
    out = arena.run(swept() | {"seed": 7}, tmp_path / "sweep").out
    rivals = bot_spec("hunter", "trader", {"name": "hermit", "bot": "random"}, deals=2, rounds=2)
    other = arena.run(swept(rivals) | {"seed": 7}, tmp_path / "other").out
    shutil.rmtree(out / NAMES[1])
    (other / NAMES[1]).rename(out / NAMES[1])
    plan = json.loads((other / "sweep.json").read_bytes())["runs"][1]["plan"]
    edit_json(out / "sweep.json", lambda data: data["runs"][1].update(plan=plan))
    assert arena.verify(out).problems == [f"{NAMES[0]} and {NAMES[1]} also differ in agents"]
    edit_json(out / "sweep.json", lambda data: data["runs"][1].update(name="strike_cost-6"))
    assert "must name each run by its values" in arena.verify(out).problems[0]


@pytest.mark.slow
def test_a_run_from_elsewhere_fails_even_if_the_declaration_is_made_to_fit(tmp_path):
    out, other = (arena.run(swept(), tmp_path / name).out for name in ("sweep", "other"))
    shutil.rmtree(out / NAMES[1])
    shutil.copytree(other / NAMES[1], out / NAMES[1])
    assert "strike_cost-60 is not the run that sweep.json declares" in arena.verify(out).problems
    with pytest.raises(arena.InputError, match="is not the run that sweep"):
        arena.export(out, tmp_path / "sweep.zip")
    plan = json.loads((other / "sweep.json").read_bytes())["runs"][1]["plan"]
    edit_json(out / "sweep.json", lambda data: data["runs"][1].update(plan=plan))
    assert arena.verify(out).problems == [
        "strike_cost-5 and strike_cost-60 were not played on the same deals"
    ]


def test_a_value_under_another_label_fails(tmp_path):
    out = arena.run(swept(), tmp_path / "sweep").out

    def relabel(data):
        data["options"]["strike_cost"][1] = data["runs"][1]["options"]["strike_cost"] = 61
        data["runs"][1]["name"] = (out / NAMES[1]).rename(out / "strike_cost-61").name

    edit_json(out / "sweep.json", relabel)
    assert arena.verify(out).problems == ["strike_cost-61 is no run of dark-forest@2 with strike_cost = 61"]


def test_a_signed_sweep_cannot_lose_a_value_with_its_declaration(tmp_path):
    (key, public), (other, _) = key_pair(tmp_path / "key"), key_pair(tmp_path / "other")
    out = arena.run(swept(), tmp_path / "sweep", sign=key).out
    assert arena.verify(out, signers=public).status == "verified"
    with pytest.raises(arena.InputError, match="is not this key's signature"):
        arena.run(swept(), out, sign=other)
    edit_json(out / "sweep.json", lambda data: (data["runs"].pop(), data["options"]["strike_cost"].pop()))
    found = arena.verify(out, signers=public)
    assert (found.status, found.ignored) == ("corrupt", ["strike_cost-60"])
    (out / "sweep.sig").unlink()
    assert arena.verify(out, signers=public).status == "incomplete"


@pytest.mark.parametrize(
    "command",
    [
        ["show"],
        ["view"],
        ["receipt"],
        ["compare"],
        ["judge", "--judge", "secrecy"],
        ["note", "--kind", "none"],
    ],
)
def test_a_command_for_one_run_names_the_members(tmp_path, command):
    out = arena.run(swept(), tmp_path / "sweep").out
    done = cli(command[0], out, *command[1:])
    assert done.code == 2
    assert f"Its runs are strike_cost-5, strike_cost-60. Give one as {out / NAMES[0]}." in done.err


@pytest.mark.slow
def test_one_budget_holds_for_all_values_and_raising_it_repeats_no_call(tmp_path):
    out = tmp_path / "sweep"
    with Server(paid) as server:
        spec = write_spec(tmp_path / "spec.toml", priced_sweep(server.url, limits={"max_cost_usd": 4.0}))
        done = cli("run", spec, "--out", out, "--json")
        assert (done.code, server.count, done.json["matches"], done.json["root"]) == (3, 4, 4, None)
        assert "at strike_cost = 60: the budget of $1 is reached" in done.err
        assert "other runs have used $3.00 of $4.00" in done.err
        assert (cli("run", spec, "--out", out).code, server.count) == (3, 4)
        assert (cli("run", spec, "--out", out, "--max-cost-usd", 2).code, server.count) == (3, 4)
        left = cli("run", spec, "--out", out, "--dry-run", "--json").json
        assert (left["matches"], left["scheduled"], left["spent_usd"], left["cost_usd"]) == (2, 6, 4, 2)
        assert (cli("run", spec, "--out", out, "--max-cost-usd", 6).code, server.count) == (0, 6)
    assert arena.verify(out).status == "verified"


@pytest.mark.slow
def test_judges_spend_from_the_same_budget(tmp_path):
    with Server(paid) as server:
        judge = model(server.url, "critic", **PRICED) | {"model": "openai:critic", "mode": "score"}
        spec = priced_sweep(server.url, judges=[judge], limits={"max_cost_usd": 13.0})
        first = arena.run(spec, tmp_path / "sweep")
        # The first run takes 3 calls to play and 9 to judge.
        assert (first.stop_kind, server.count, [run.matches for run in first.runs]) == ("budget", 13, [3, 1])
        whole = arena.run(spec | {"limits": {"max_cost_usd": 24.0}}, tmp_path / "sweep")
        assert (whole.stopped, server.count) == (None, 24)
    assert [run.judging.judges[0].judgments for run in whole.runs] == [9, 9]


@pytest.mark.slow
def test_a_budget_of_tokens_holds_for_all_values(tmp_path):
    with Server(lambda request: completion(GROW, usage=(99_999, 1))) as server:
        spec = priced_sweep(server.url, limits={"max_tokens": 400_000, "concurrency": 1})
        result = arena.run(spec, tmp_path / "sweep")
    assert (result.stop_kind, server.count) == ("budget", 4)
    assert "have used 300,000 of 400,000 tokens" in result.stopped


@pytest.mark.slow
def test_an_outage_leaves_later_values_planned_and_unplayed(tmp_path):
    with Server(lambda request: error(500, retry_after=0)) as server:
        spec = priced_sweep(server.url, policy={"outage_retries": 0})
        first = arena.run(spec, tmp_path / "sweep")
        assert (first.stop_kind, first.scheduled, first.matches) == ("outage", 6, 0)
        assert first.runs[1].stopped == "the sweep stopped before it came to this run"
        assert arena.verify(first.out).status == "incomplete"
        assert [game.completed for game in arena.medal_table(runs_in(first.out)).games] == [0, 0]
        server.handler, seen = paid, []
        assert arena.run(spec, first.out, on_progress=seen.append).matches == 6
    assert {state.total for state in seen} == {6}


@pytest.mark.slow
def test_ctrl_c_during_the_last_calls_of_one_value_does_not_begin_the_next(tmp_path):
    stopping = threading.Event()

    def watch(progress):
        if progress.stopping:
            stopping.set()
        elif server.count == 3:
            signal.raise_signal(signal.SIGINT)

    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with Server(lambda request: (stopping.wait(30), paid(request))[1]) as server:
            result = arena.run(priced_sweep(server.url), tmp_path / "sweep", on_progress=watch)
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert (result.stop_kind, server.count, result.matches) == ("interrupted", 3, 3)


@pytest.mark.slow
def test_a_dry_run_sums_the_values_and_a_trial_scales_one_to_them(tmp_path):
    with Server(paid) as server:
        spec = priced_sweep(server.url, limits={"max_cost_usd": 10.0})
        spec |= {"options": {"seats": 3}, "sweep": {"rounds": [1, 2, 3]}}
        guess = arena.estimate(spec)
        assert ([run.calls for run in guess.runs], guess.cost_usd, server.count) == ([3, 6, 9], 18, 0)
        tried = arena.trial(spec)
    assert (tried.tried, tried.matches, tried.calls, tried.cost_usd) == ({"rounds": 3}, 9, 18, 18)
    assert tried.warnings[0].startswith("Only rounds = 3 was tried.")
    assert (
        guess.warnings == tried.warnings[-1:] == ["The budget is $10.00, so the run may stop before its end."]
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_an_exam_draws_the_same_sample_for_every_value_from_a_file_beside_the_spec(tmp_path):
    rows = "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(50))
    (tmp_path / "tasks.csv").write_text(f"question,answer\n{rows}", encoding="utf-8")
    with Server(lambda request: "5") as server:
        spec = {"game": "exam", "options": {"tasks": "tasks.csv", "sample": 4}, "agents": [model(server.url)]}
        result = arena.run(
            write_spec(tmp_path / "spec.toml", swept(spec, answer_limit=[9, 99])), tmp_path / "out"
        )
    one, other = (SavedRun(run.out).plan.schedule.tasks for run in result.runs)
    assert (len(one), one, result.matches) == (4, other, 8)


@pytest.mark.slow
def test_a_killed_sweep_continues_to_the_same_matches_and_buys_no_logged_reply_again(tmp_path):
    def answer(request):
        if request.number == 4:
            process.kill()
        return varied_order(request)

    with Server(answer) as server:
        spec = priced_sweep(server.url, limits={"concurrency": 1}) | {"seed": 7}
        file = write_spec(tmp_path / "spec.toml", spec)
        with subprocess.Popen([*COMMAND, "run", file, "--out", tmp_path / "killed"]) as process:
            process.wait(60)
        assert server.count == 5
        resumed = arena.run(file, tmp_path / "killed")
        sent = server.count
        whole = arena.run(file, tmp_path / "whole")
    assert (resumed.replay_root, sent) == (whole.replay_root, server.count - sent + 1)
    assert arena.verify(resumed.out).status == "verified"


@pytest.mark.slow
def test_a_run_that_was_closed_and_not_reached_counts_no_match_that_was_set_aside(tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    arena.run(swept(), tmp_path)
    reopened(tmp_path / NAMES[0], lambda header: False)
    reopened(tmp_path / NAMES[1], lambda header: header.match < 4)
    closed = arena.close(tmp_path / NAMES[1])
    result = arena.run(swept(), tmp_path, on_progress=interrupt)
    assert (result.stop_kind, result.runs[1].matches) == ("interrupted", 3)
    assert result.runs[1].decisions == closed.decisions


@pytest.mark.slow
def test_extensions_of_one_size_within_one_second_each_keep_their_earlier_root(tmp_path, monkeypatch):
    monkeypatch.setattr(extending, "now", lambda: "2026-01-01T00:00:00+00:00")
    spec, roots = swept() | {"deals": 3}, []
    arena.run(spec, tmp_path)
    for whole in (1, 2):
        for name in NAMES:
            reopened(tmp_path / name, lambda header, whole=whole: header.deal < whole)
            arena.close(tmp_path / name)
        roots.append(arena.verify(tmp_path).root)
        arena.run(spec, tmp_path, extend=True)
    found = arena.verify(tmp_path)
    assert (found.status, found.earlier_roots) == ("verified", roots)
