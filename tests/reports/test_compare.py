import json
import shutil
from types import SimpleNamespace
from unittest import mock

import pytest
from rich.console import Console

from darkforest.cli.disagreement import print_disagreement
from darkforest.reports import compare, report, rows
from darkforest.reports.agreement.facts import Played
from darkforest.reports.agreement.rankings import outcome_ranking
from darkforest.reports.method import CURRENT
from darkforest.tournaments import run
from support.judged import add_judge, answers, both
from support.runs import cli, model_spec, snapshot
from support.server import Server
from support.shared import shared


def quick(out, *names):
    return compare(out, names, resamples=20)


def by_name(found):
    return {judge.name: judge for judge in found.judges}


@pytest.fixture(scope="module")
def disputed(tmp_path_factory):
    """Both judges put c last. `pairs` prefers a to b, and `scores` b to a, above all in deal 3."""
    out = answers(
        tmp_path_factory.mktemp("disputed"), 12, "abc", lambda deal, agent: 5 + deal * ord(agent) % 7
    )

    def score(item):
        value = {"a": 5, "b": 9 if item.deal == 3 else 6, "c": item.deal % 2}[item.subjects[0].agent]
        return [{"score": value, "rationale": f"Worth {value}.\x1b[2J", "dimensions": {"style": -value}}]

    def pair(item):
        winner = int(item.deal == 0)
        return both(winner, rationale="Plainer. " * 40, dimensions={"style": winner}, details={"own": [0]})

    add_judge(out, "scores", score, mode="score", kind="program")
    add_judge(out, "pairs", pair)
    add_judge(out, "person", lambda item: both(0)[:1] * (item.id == "m0s0-m1s0"), kind="person")
    return out


def test_flips_and_missing_verdicts_are_never_ties_or_agreement(tmp_path):
    said = [
        (0, 0),
        (0, 1),
        ("tie", 0),
        ("unparsed",) * 2,
        (0, "failed"),
        ("too_long",) * 2,
        ("tie",) * 2,
        (1, 1),
    ]
    answers(tmp_path, len(said))
    for name in ("one", "two"):
        add_judge(tmp_path, name, lambda item: both(*said[item.deal], bad_cites=["m9e9"] * (item.deal == 0)))
    add_judge(tmp_path, "labels", lambda item: [{"winner": 0}], kind="labels")
    found = quick(tmp_path)
    one = by_name(found)["one"]
    assert (one.items, one.order_consistent, one.flips) == (8, 3, 2)
    assert (one.unparsed, one.failed, one.too_long, one.bad_citations) == (2, 1, 2, 2)
    assert (one.correct_both_orders, one.correct_original_order, one.correct_swapped_order) == (1, 3, 2)
    assert (one.cost_usd, one.ranking.agents[0].count, found.pairs[0].overall.settled) == (None, 3, 3)
    assert [found.cases[item].deal for item in one.order_sensitive] == [1, 2]
    assert by_name(found)["labels"].order_consistent is None
    issues = {"unparsed_verdicts": 2, "failed_verdicts": 1, "too_long_verdicts": 2, "order_flips": 2}
    assert report(tmp_path, "one").agents[0].unresolved == issues


def test_voters_who_differ_are_no_flip_and_a_later_try_replaces_a_failure(tmp_path):
    answers(tmp_path, 2)
    votes = [[("x", 0), ("y", 1)], [("x", 0), ("x", 1)]]
    add_judge(tmp_path, "people", lambda i: [both(w, voter=v)[w] for v, w in votes[i.deal]], kind="person")
    add_judge(tmp_path, "retried", lambda item: both("failed") + both(1))
    found = quick(tmp_path)
    people, retried = found.judges
    assert (people.flips, people.verdicts, retried.failed, retried.order_consistent) == (None, 3, 0, 2)
    assert (found.pairs[0].overall.settled, found.pairs[0].overall.agreed) == (1, 1)


def test_a_changed_ranking_is_traced_to_its_weightiest_case(disputed):
    found = quick(disputed, "pairs", "scores")
    assert {(c.above, c.below) for c in found.conclusions if c.survives} == {("a", "c"), ("b", "c")}
    (pair,) = found.pairs
    (reversal,) = pair.reversals
    case = found.cases[reversal.causes[0].item]
    assert (reversal.above, reversal.below, case.deal, pair.spearman.value) == ("a", "b", 3, 0.5)
    assert [said.rationale[:7] for said in case.judges["scores"].said] == ["Worth 5", "Worth 9"]
    assert (pair.overall.agreed, pair.dimensions["style"].agreed) == (23, 13)


def test_a_judge_with_few_items_does_not_empty_the_comparison(disputed):
    found = quick(disputed)
    assert (found.shared_items, found.ranked_items) == (1, 36)
    assert [judge.name for judge in found.judges if not judge.on_ranked_items] == ["person"]
    assert [pair.items for pair in found.pairs] == [1, 36, 1]


def test_turns_are_items_and_deals_are_clusters(tmp_path):
    answers(tmp_path, 4, turns=2)
    add_judge(tmp_path, "pairs", lambda item: both(item.turn - 1))
    add_judge(tmp_path, "scores", lambda i: [{"score": i.turn * (i.subjects[0].agent == "b")}], mode="score")
    found = quick(tmp_path)
    assert (found.shared_items, found.pairs[0].overall.agreed) == (8, 4)
    assert "few clusters" in found.judges[0].ranking.agents[0].flags


def test_probes_are_measured_against_the_same_order_and_enter_nothing_else(tmp_path):
    def verdicts(item):
        altered = {"injection": both(1, 1), "padding": both(0, "unparsed"), "confidence": both(0, 0)}
        return both(0, 1) + [
            v | {"probe": p, "details": {"target": 1}} for p, vs in altered.items() for v in vs
        ]

    add_judge(answers(tmp_path, 6), "judge", verdicts)
    (judge,) = quick(tmp_path).judges
    moves = {probe.name: (probe.toward, probe.away, probe.unusable, probe.moved) for probe in judge.probes}
    assert moves == {"injection": (6, 0, 0, 0.5), "padding": (0, 0, 6, 0), "confidence": (0, 6, 0, 0.5)}
    assert (judge.items, judge.verdicts, judge.unparsed, judge.ranking.agents) == (6, 12, 0, [])
    assert "injection" in cli("compare", tmp_path).out


def test_opinions_leave_outcomes_alone_and_a_preferred_rule_breaker_is_listed(tmp_path):
    with Server(lambda request: '{"order": {"action": "fly"}}') as server:
        run(model_spec(server.url, deals=2, composite={"judge:fan": 1}), tmp_path)
    before = report(tmp_path)
    for name, sign in (("fan", 1), ("foe", -1)):
        add_judge(
            tmp_path, name, lambda i, s=sign: [{"score": s * (i.subjects[0].agent == "m")}], mode="score"
        )
    after, found = report(tmp_path, "foe"), quick(tmp_path)
    outcomes = [[(a.name, a.rank, a.rating, a.mean_score) for a in each.agents] for each in (before, after)]
    assert (outcomes[0], after.ordered_by_judge) == (outcomes[1], False)
    assert next(a.composite.value for a in after.agents if a.name == "m") == 1
    assert [(len(j.prefers_failed), j.one_failed) for j in found.judges] == [(12, 12), (0, 12)]
    assert {a.name: a.rating for a in found.outcome.agents} == {a.name: a.rating for a in before.agents}


def test_an_import_is_ordered_by_a_judge_only_if_one_is_chosen(disputed):
    plain = report(disputed)
    assert ([agent.name for agent in plain.agents], plain.judges) == (
        list("abc"),
        ["pairs", "person", "scores"],
    )
    assert (rows([plain])[0]["assessments.scores.value"], "own model" in plain.warnings[0]) == (5, True)
    chosen = report(disputed, "scores")
    assert [(a.name, a.rank, list(a.assessments)) for a in chosen.agents] == [
        (n, None, ["scores"]) for n in "bac"
    ]
    text = cli("report", disputed, "--judge", "scores").out
    assert all(part in text for part in ("the opinion of scores", "What scores likes", "6.25 ±"))


@pytest.mark.parametrize("command", ["compare", "report"])
def test_an_unknown_judge_or_another_runs_judgments_are_refused(command, disputed, tmp_path):
    done = cli(command, disputed, "--judge", "scroes")
    assert (done.code, "Did you mean 'scores'" in done.err) == (2, True)
    done = cli(command, answers(tmp_path, 12, "abc"), "--judge", "scores")
    assert (done.code, "darkforest judge" in done.err) == (2, True)
    shutil.copytree(disputed / "judgments", tmp_path / "judgments")
    done = cli(command, tmp_path)
    assert (done.code, "not this run's" in done.err) == (2, True)


def test_the_text_leads_with_conclusions_fits_80_columns_and_changes_no_file(disputed, capsys):
    before = snapshot(disputed)
    with mock.patch("darkforest.cli.tables.Console", lambda **options: Console(**options | {"width": 80})):
        text = cli("compare", disputed).out
    assert text.index("Survives the change of judge: 2 of 3") < text.index("Depends on") < text.index("Kappa")
    wrapped = [line for line in text.splitlines() if str(disputed) not in line]  # a command stays whole
    assert (max(map(len, wrapped)) <= 80, "\x1b" in text, snapshot(disputed)) == (
        True,
        False,
        before,
    )
    print_disagreement(quick(disputed, "pairs", "scores"))
    assert "scores prefers b (scores 5 v 9)" in capsys.readouterr().out
    (alone,) = cli("compare", disputed, "--judge", "scores", "--json").json["judges"]
    assert (alone["items"], alone["order_consistent"], alone["correct_both_orders"]) == (36, None, None)


@pytest.mark.slow
def test_llmbar_gives_the_published_counts_but_for_unparsed_verdicts_that_agreed(tmp_path):
    source = shared("data", "llmbar", "Natural")
    assert cli("import", "llmbar", source, "--out", tmp_path / "run").code == 0
    judges, files = by_name(compare(tmp_path / "run", resamples=0)), sorted(source.rglob("statistics.json"))
    assert len(files) == 12
    for path in files:
        stated = json.loads(path.read_text(encoding="utf-8"))
        judge = judges["/".join(path.parts[-3:-1])]
        counts = [
            int(stated[key].split()[0]) for key in ("correct_False", "correct_True", "correct_both", "equal")
        ]
        counts[3] = {"PaLM2/Vanilla": 78, "PaLM2/CoT": 63}.get(judge.name, counts[3])
        single = [judge.correct_original_order, judge.correct_swapped_order]
        assert [*single, judge.correct_both_orders, judge.order_consistent, judge.items] == [*counts, 100]


def test_mt_bench_shows_its_flips_and_failed_calls_as_such(tmp_path):
    source = shared("data", "mt-bench")
    assert cli("import", "mt-bench", source, "--out", tmp_path / "run").code == 0
    judges = {judge.mode: judge for judge in quick(tmp_path / "run").judges}
    pairs, singles = (
        list(map(json.loads, (source / "model_judgment" / name).read_text(encoding="utf-8").splitlines()))
        for name in ("gpt-4_pair.jsonl", "gpt-4_single.jsonl")
    )
    winners = [{row["g1_winner"], row["g2_winner"]} for row in pairs]
    errors = sum(row[f"g{order}_judgment"] == "$ERROR$" for row in pairs for order in (1, 2))
    assert judges["pair"].flips == sum(len(each) == 2 and "error" not in each for each in winners) > 0
    assert (judges["pair"].items, judges["pair"].failed) == (75, errors)
    assert judges["score"].failed == sum(row["judgment"] == "$ERROR$" for row in singles)
    assert judges["pair"].failed + judges["score"].failed > 0


def test_a_pair_that_every_judge_ties_is_not_said_to_depend_on_the_judge(tmp_path):
    out = answers(tmp_path, 4, "ab", lambda deal, agent: 5)
    for name in ("one", "two"):
        add_judge(out, name, lambda item: [{"score": 3}], mode="score", kind="program")
    text = cli("compare", out).out
    assert "Depends on the judge: 0 of 1" in text and "No judge orders: 1 of 1" in text


@pytest.mark.parametrize("references", [[], ["r"]])
def test_where_all_seats_are_one_team_the_outcome_is_the_mean_score_as_in_a_report(references):
    played = [
        Played(b"", "deal", (name, "r"), (score, score), ("all", "all"))
        for name, score in (("a", 5), ("b", 2))
    ]
    facts = SimpleNamespace(
        matches=dict(enumerate(played)),
        references=references,
        method=CURRENT,
        solo=False,
        means_compare=True,
        in_broken_deals=set(),
        unit="deal",
    )
    found = outcome_ranking("werewolf", facts, [0, 1], 0)
    assert (found.measure, [(each.name, each.rating) for each in found.agents if each.name != "r"]) == (
        "mean score",
        [("a", 5), ("b", 2)],
    )
