import json
from collections import Counter
from itertools import combinations

import pytest

import darkforest
from darkforest import InputError
from darkforest.records.saved import SavedRun
from darkforest.replays.folder import RunFolder
from growth.specs import (
    by_skill,
    calls_by_model,
    duel,
    gauntlet,
    keep_only,
    reopened,
    scores_by_deal,
    skill_exam,
    skilled,
)
from support.exams import exam_spec, questions
from support.judging import judgments, model_judge, prefers
from support.runs import bot_spec, cli, model, records, snapshot, varied_order, write_spec
from support.server import Server, error, unused_url


def extend(spec, out):
    return darkforest.run(spec, out, extend=True)


def test_extending_by_an_agent_and_then_by_deals_repeats_no_call(tmp_path):
    out = tmp_path / "run"
    with Server(varied_order) as server:
        first, second, new = skilled(server.url, "first", "second", "new")

        def play(*agents, deals, flags=("--extend",)):
            start, spec = server.count, gauntlet(*agents, deals=deals, rounds=1)
            done = cli("run", write_spec(tmp_path / "spec.toml", spec), "--out", out, "--json", *flags)
            assert done.code == 0, done
            # An illegal order is asked for again, so the calls of a match vary. Each has one first try.
            tries = Counter(
                r["key"]["agent"]
                for r in list(SavedRun(out).calls())
                if r["type"] == "intent" and r["key"]["try"] == 1
            )
            return done.json, calls_by_model(server, start), tries

        one, _, _ = play(first, second, deals=2, flags=())
        before = snapshot(out)
        two, calls, tries = play(new, first, second, deals=2)
        assert (list(calls), tries) == (["new"], {"first": 8, "second": 8, "new": 8})
        three, _, tries = play(new, first, second, deals=3)
        assert tries == {"first": 12, "second": 12, "new": 12}
        assert (
            play(new, first, second, deals=3)[:2]
            == play(first, second, new, deals=3, flags=())[:2]
            == (three, {})
        )
    asked = [json.dumps(r["key"]) for r in SavedRun(out).calls() if r["type"] == "intent"]
    assert len(set(asked)) == len(asked) == server.count
    assert [each["matches"] for each in (one, two, three)] == [16, 24, 36]
    assert before.items() <= snapshot(out).items()
    found = darkforest.verify(out, expect=one["root"])
    assert (found.status, found.matches, found.prompts) == ("verified", 36, server.count)
    assert (found.earlier_roots, found.expected) == (
        [one["root"], two["root"]],
        "only what was played before extension 1",
    )
    assert darkforest.verify(out, expect=two["replay_root"]).expected.endswith("extension 2")


@pytest.mark.parametrize(
    "spec",
    [bot_spec("hunter", "trader", "random", "adaptive", "hermit"), gauntlet("random", "adaptive"), duel(1)],
)
def test_more_deals_give_the_matches_of_a_run_that_had_them_from_the_start(tmp_path, spec):
    darkforest.run(spec | {"deals": 2}, tmp_path / "grown")
    grown = extend(spec | {"deals": 5}, tmp_path / "grown")
    assert grown.replay_root == darkforest.run(spec | {"deals": 5}, tmp_path / "whole").replay_root


def test_a_newcomer_to_a_gauntlet_scores_what_it_would_have_scored_at_first(tmp_path):
    darkforest.run(gauntlet("adaptive", deals=4), tmp_path / "grown")
    extend(gauntlet("adaptive", "random", deals=7), tmp_path / "grown")
    darkforest.run(gauntlet("adaptive", "random", deals=7), tmp_path / "whole")
    assert scores_by_deal(tmp_path / "grown", "random") == scores_by_deal(tmp_path / "whole", "random")
    assert darkforest.report(tmp_path / "grown").agents == darkforest.report(tmp_path / "whole").agents


def randoms(count):
    return [{"name": f"r{number}", "bot": "random"} for number in range(count)]


@pytest.mark.parametrize(("old", "new", "deals"), [(2, 1, 4), (3, 1, 6), (4, 2, 12), (8, 1, 28)])
def test_at_two_seats_every_pair_ends_up_meeting_equally_often(tmp_path, old, new, deals):
    darkforest.run(duel(deals) | {"agents": randoms(old)}, tmp_path)
    first = SavedRun(tmp_path).plan.schedule.matches
    extend(duel(deals) | {"agents": randoms(old + new)}, tmp_path)
    replays = list(SavedRun(tmp_path).matches())
    met = Counter(tuple(sorted(replay.header.seats)) for replay in replays)
    assert met.keys() == set(combinations([each["name"] for each in randoms(old + new)], 2))
    assert len(set(met.values())) == 1 and darkforest.report(tmp_path).headline == "score"
    assert all(max(each.header.seats) >= f"r{old}" for each in replays if each.header.match >= first)
    assert [each.header.deal for each in replays] == sorted(each.header.deal for each in replays)


@pytest.mark.parametrize(("old", "new"), [(2, 1), (4, 1), (4, 3), (15, 2)])
@pytest.mark.slow
def test_at_a_larger_table_only_matches_that_seat_a_newcomer_are_added(tmp_path, old, new):
    spec = bot_spec(*randoms(4), deals=5, rounds=1)
    first = darkforest.run(spec | {"agents": randoms(old)}, tmp_path).matches
    grown = extend(spec | {"agents": randoms(old + new)}, tmp_path)
    added = [set(each.header.seats) for each in SavedRun(tmp_path).matches() if each.header.match >= first]
    newcomers = {each["name"] for each in randoms(old + new)[old:]}
    assert all(seats & newcomers for seats in added) and newcomers <= set().union(*added)
    assert len(added) == grown.matches - first <= first * new
    found = darkforest.report(tmp_path)
    assert sum(agent.scheduled - agent.completed for agent in found.agents) == 0
    assert darkforest.verify(tmp_path).status == "verified"


def test_a_newcomer_whose_meetings_were_cut_short_is_ranked_by_rating(tmp_path):
    darkforest.run(duel(30) | {"agents": randoms(2)}, tmp_path)
    extend(duel(30) | {"agents": randoms(3)}, tmp_path)
    RunFolder(tmp_path).manifests()[-1].unlink()
    keep_only(tmp_path, lambda header: header.match < 60 or header.deal < 8)
    darkforest.close(tmp_path)
    assert darkforest.report(tmp_path).headline == "rating"
    assert "another mix of rivals" in cli("report", tmp_path).out
    darkforest.judge(tmp_path, "discipline")
    assert darkforest.compare(tmp_path, resamples=0).outcome.measure == "rating"


def test_many_small_extensions_excuse_no_imbalance(tmp_path):
    for deals in range(2, 9):
        darkforest.run(duel(deals) | {"agents": randoms(2)}, tmp_path, extend=deals > 2)
    extend(duel(8) | {"agents": randoms(3)}, tmp_path)
    reopened(tmp_path, lambda header: header.match < 16 or header.deal < 1)
    darkforest.close(tmp_path)
    assert darkforest.report(tmp_path).headline == "rating"


def test_deals_that_were_called_off_before_a_newcomer_came_are_drawn_up_anew(tmp_path):
    darkforest.run(duel(30) | {"agents": randoms(2)}, tmp_path)
    reopened(tmp_path, lambda header: header.match != 12)
    darkforest.close(tmp_path)
    extend(duel(6) | {"agents": randoms(3)}, tmp_path)
    extend(duel(30) | {"agents": randoms(3)}, tmp_path)
    met = Counter(frozenset(replay.header.seats) for replay in SavedRun(tmp_path).matches())
    assert (list(met.values()), darkforest.verify(tmp_path).status) == ([2 * (6 + 8)] * 3, "verified")


def test_what_the_judges_spent_counts_against_the_budget_of_an_extension(tmp_path):
    out, tasks = tmp_path / "run", questions(tmp_path, 12)
    with Server(by_skill) as server, Server(prefers("Answer: A")) as judge:

        def spec(sample, **limits):
            more = {"judges": [model_judge(judge.url, mode="pair", max_tokens=50)], "limits": limits}
            return exam_spec(
                tasks,
                *skilled(server.url, "s90", "s50", max_tokens=50),
                options={"sample": sample},
                seed=7,
                **more,
            )

        darkforest.run(spec(6), out)
        played, used = server.count, 15 * (server.count + judge.count)  # The mock counts 15 tokens a call.
        # That leaves room for one call only if the judge's part is forgotten.
        reserved = max(each["reserved_tokens"] for each in records(out, "intent"))
        assert extend(spec(12, max_tokens=used + reserved - 30, concurrency=1), out).stop_kind == "budget"
        assert server.count == played


@pytest.mark.slow
def test_an_exam_takes_a_model_then_a_larger_sample_and_then_repeats(tmp_path):
    out, tasks = tmp_path / "run", questions(tmp_path, 12)
    with Server(by_skill) as server:
        darkforest.run(skill_exam(server.url, tasks, "s90", options={"sample": 5}), out)
        steps = [
            ({"sample": 5}, {"s20": 5}),
            ({}, {"s90": 7, "s20": 7}),
            ({"repeats": 2}, {"s90": 12, "s20": 12}),
        ]
        for options, calls in steps:
            start, spec = server.count, skill_exam(server.url, tasks, "s90", "s20", options=options)
            assert darkforest.estimate(spec, out, extend=True).calls == sum(calls.values())
            extend(spec, out)
            assert calls_by_model(server, start) == calls
        darkforest.run(spec, tmp_path / "whole")
    asked = Counter((each.header.task["id"], *each.header.seats) for each in SavedRun(out).matches())
    assert (len(asked), set(asked.values())) == (24, {2})
    grown, whole = (darkforest.report(each) for each in (out, tmp_path / "whole"))
    assert [a.exam.accuracy for a in grown.agents] == [a.exam.accuracy for a in whole.agents]
    for name, include, status in (("open", ["tasks"], "verified"), ("private", [], "partial")):
        darkforest.export(out, tmp_path / f"{name}.zip", include=include)
        assert darkforest.verify(tmp_path / f"{name}.zip").status == status
    assert not any(
        b"zorblat" in data for data in snapshot(SavedRun(tmp_path / "private.zip").folder.path).values()
    )


@pytest.mark.parametrize("game", ["gauntlet", "rotation"])
@pytest.mark.parametrize("mended", [["b"], ["c"], []])
@pytest.mark.slow
def test_a_newcomer_that_never_answered_can_be_corrected_or_left_out(tmp_path, game, mended):
    def spec(*agents, deals=3):
        data = gauntlet("adaptive", *agents, deals=deals, rounds=1)
        return (
            data
            if game == "gauntlet"
            else bot_spec("hunter", "trader", "hermit", *agents, deals=deals, rounds=1)
            | {"options": {"seats": 3, "rounds": 1}}
        )

    def answer(request):
        return error(404, "no such model") if request.body["model"] == "typo" else varied_order(request)

    darkforest.run(spec(deals=2), out := tmp_path / "run")
    with Server(answer) as server:
        assert extend(spec(model(server.url, "b", model="openai:typo")), out).root is None
        right = spec(*skilled(server.url, *mended))
        with pytest.raises(InputError, match=r"has never answered.*darkforest close"):
            extend(right, out)
        darkforest.close(out)
        done = extend(right, out)
        assert darkforest.run(right, out).root == done.root is not None
        if game == "gauntlet":
            darkforest.run(right, tmp_path / "whole")
            for name in ("adaptive", *mended):
                assert scores_by_deal(out, name) == scores_by_deal(tmp_path / "whole", name)
    found = darkforest.report(out)
    assert (found.history.stages[-1].withdrawn, found.excluded, found.deals) == (["b"], {}, 3)
    assert {each.name for each in found.agents if each.completed} == {
        each.name for each in SavedRun(out).plan.spec.agents
    }
    assert darkforest.receipt(out, done.matches).agents is not None
    darkforest.export(out, tmp_path / "packet.zip")
    assert darkforest.verify(tmp_path / "packet.zip").status == "verified"


@pytest.mark.parametrize("mended", [["b"], []])
def test_whoever_joined_a_rotation_beside_a_mistyped_model_still_meets_everybody(tmp_path, mended):
    def answer(request):
        return error(404, "no such model") if request.body["model"] == "typo" else '{"order": "pass"}'

    darkforest.run(duel(4) | {"agents": randoms(2)}, tmp_path)
    with Server(answer) as server:
        wrong = duel(4) | {
            "agents": [*randoms(2), model(server.url, "b", model="openai:typo"), randoms(3)[2]]
        }
        for _ in range(2):
            assert extend(wrong, tmp_path).root is None
            darkforest.close(tmp_path)
        extend(duel(4) | {"agents": [*randoms(3), *skilled(server.url, *mended)]}, tmp_path)
    met = Counter(frozenset(replay.header.seats) for replay in SavedRun(tmp_path).matches())
    assert (list(met.values()), darkforest.verify(tmp_path).status) == (
        [8] * (6 if mended else 3),
        "verified",
    )


def test_a_retired_model_does_not_hold_up_a_newcomer(tmp_path):
    out, tasks = tmp_path / "run", questions(tmp_path)
    with Server(by_skill) as gone:
        darkforest.run(skill_exam(gone.url, tasks, "s90"), out)
    with Server(by_skill) as server:
        spec = exam_spec(tasks, *skilled(gone.url, "s90"), *skilled(server.url, "s20"), seed=7)
        assert (extend(spec, out).matches, server.count) == (8, 4)


def test_judges_continue_and_pair_a_newcomer_with_the_earlier_agents(tmp_path):
    out, tasks = tmp_path / "run", questions(tmp_path, 3)
    with Server(by_skill) as server, Server(prefers("Answer: A")) as judge:
        judges = [model_judge(judge.url, mode="pair")]
        darkforest.run(skill_exam(server.url, tasks, "s90", "s50", judges=judges), out)
        assert judge.count == 3 * 2
        extend(skill_exam(server.url, tasks, "s90", "s50", "s20", judges=judges), out)
        assert judge.count == 3 * 3 * 2
    pairs = Counter(tuple(each.agent for each in judgment.subjects) for judgment in judgments(out))
    assert pairs == dict.fromkeys([("s90", "s50"), ("s90", "s20"), ("s50", "s20")], 6)
    found = darkforest.verify(out)
    assert (found.status, found.judgments_rebuilt) == ("verified", 18)


@pytest.mark.slow
def test_one_packet_holds_the_history_and_an_earlier_one_stays_of_use(tmp_path):
    out, early, late = tmp_path / "run", tmp_path / "early.zip", tmp_path / "late.zip"
    first = darkforest.run(gauntlet("adaptive"), out)
    darkforest.export(out, early)
    darkforest.judge(early, "placing")
    with Server(varied_order) as server:
        extend(gauntlet("adaptive", model(server.url, instructions="Be bold.")), out)
    assert len(darkforest.append(out, tmp_path / "early.zip.reader").judges) == 1
    darkforest.export(out, late, withhold=["instructions", "match:0"])
    assert darkforest.verify(early, expect=first.root).status == "verified"
    found = darkforest.verify(late, expect=first.root)
    assert (found.status, found.withheld, found.earlier_roots) == ("partial", 8, [first.root])
    files = snapshot(SavedRun(late).folder.path)
    assert b"The size of this run was chosen after results were seen." in files["README.md"]
    assert not any(secret in data for data in files.values() for secret in (b"Be bold", server.url.encode()))
    stages = darkforest.report(late).data()["history"]["stages"]
    assert [(each["agents"][-1], each["matches"]) for each in stages] == [("adaptive", 12), ("m", 24)]


def test_a_half_played_extension_takes_no_deal_from_the_earlier_agents(tmp_path):
    darkforest.run(gauntlet("adaptive", deals=7), tmp_path)
    (before, *_) = darkforest.report(tmp_path).agents
    whole = extend(gauntlet("adaptive", "random", deals=7), tmp_path)
    reopened(tmp_path, lambda header: header.match < 28 + 6)
    after = next(agent for agent in darkforest.report(tmp_path).agents if agent.name == "adaptive")
    assert (after.placing, darkforest.verify(tmp_path).status) == (before.placing, "incomplete")
    assert darkforest.run(gauntlet("adaptive", "random", deals=7), tmp_path).root == whole.root
    reopened(tmp_path, lambda header: header.match < 28 + 6)
    darkforest.close(tmp_path)
    assert "did not all play the same deals" in darkforest.report(tmp_path).warnings[0]


def test_a_newcomer_uses_up_a_holdout(tmp_path):
    holdout = tmp_path / "held.json"
    darkforest.create_holdout(holdout, name="h", creation="Drawn.", evaluation="Once.", max_uses=2)

    def spec(*bots, deals=1):
        return gauntlet(*bots, deals=deals, holdout=str(holdout), seed=None)

    darkforest.run(spec("adaptive"), tmp_path / "run")
    extend(spec("adaptive", "random"), tmp_path / "run")
    extend(spec("adaptive", "random", deals=2), tmp_path / "run")
    assert [each.holdout_use for each in darkforest.report(tmp_path / "run").history.stages] == [1, 2, None]
    assert darkforest.disclosure(tmp_path / "run").holdout.words() == "the holdout h, uses 1, 2 of at most 2"
    with pytest.raises(InputError, match="is exhausted"):
        extend(spec("adaptive", "random", "deterrent", deals=2), tmp_path / "run")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (gauntlet("adaptive", "random", deals=2), "has 3 deals, and the spec asks for 2"),
        (gauntlet("adaptive", "deterrent"), "has the agent 'random', and the spec does not"),
        (gauntlet("adaptive", "random", deals=4, rounds=4), "options.rounds was 3 and is now 4"),
        (gauntlet("adaptive", "random", deals=4, seed=8), "seed is not the one"),
        (gauntlet("adaptive", "random", deals=4, stopping={}), "stopping was not set"),
        (
            gauntlet("adaptive", "random", {"bot": "deterrent", "reference": True}),
            "cannot join as a reference",
        ),
        (gauntlet("adaptive", "random", model(unused_url())), "agent 'm'"),
    ],
)
def test_an_extension_that_would_change_or_fail_anything_writes_nothing(tmp_path, spec, message):
    darkforest.run(gauntlet("adaptive", "random"), tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=message):
        extend(spec, tmp_path)
    assert snapshot(tmp_path) == before


def test_what_cannot_be_extended_is_refused_with_a_remedy(tmp_path):
    out = tmp_path / "run"
    with pytest.raises(InputError, match="holds no run to extend"):
        extend(duel(2), out)
    assert not out.exists()
    darkforest.run(duel(2), out)
    with pytest.raises(InputError, match="give --extend"):
        darkforest.run(duel(3), out)
    darkforest.rerun(out, 0, tmp_path / "again")
    with pytest.raises(InputError, match="is a rerun, which cannot be extended"):
        extend(duel(3), tmp_path / "again")
    reopened(out, lambda header: header.deal == 0)
    with pytest.raises(InputError, match=r"is not finished.*darkforest close"):
        extend(duel(3), out)


def test_a_judge_whose_scores_depend_on_the_field_is_not_silently_outdated(tmp_path):
    out, tasks = tmp_path / "run", questions(tmp_path)
    with Server(by_skill) as server:
        darkforest.run(skill_exam(server.url, tasks, "s90", "s50", judges=[{"program": "novelty"}]), out)
        with pytest.raises(InputError, match="new answers would change its scores"):
            extend(skill_exam(server.url, tasks, "s90", "s50", "s20"), out)
