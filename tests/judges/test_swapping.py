"""A gauntlet under one paid judge, and then under another."""

import re
import shutil

import pytest

import darkforest
from darkforest import InputError
from growth.specs import gauntlet
from support.judged import add_judge, both
from support.judging import answers_run, judgments, model_judge, verdict
from support.runs import cli, write_spec
from support.server import Server, unused_url

CONTESTANTS = {"adaptive", "random"}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two contestants in each of 4 seats of 2 deals, so 16 matches."""
    out = tmp_path_factory.mktemp("gauntlet") / "run"
    darkforest.run(gauntlet(*sorted(CONTESTANTS), deals=2, rounds=1), out)
    return out


@pytest.fixture
def run(played, tmp_path):
    return shutil.copytree(played, tmp_path / "run")


@pytest.fixture
def server():
    with Server(
        lambda request: verdict(request, "A" if "# Contestant B" in str(request.body) else 5)
    ) as found:
        yield found


def calls(run, judge, **flags):
    return darkforest.judge(run, judge, dry_run=True, **flags).judges[0].forecast.calls


def scorer(values):
    """`values(agent, deal, seat)` is a contestant's score. References get none."""

    def verdicts(item):
        (subject,) = item.subjects
        if subject.agent not in CONTESTANTS:
            return []
        value = values(subject.agent, item.deal, subject.seat)
        return [{"score": value, "rationale": f"Worth {value}.", "cites": [subject.cite(3)]}]

    return verdicts


@pytest.fixture
def swapped(run):
    """`first` prefers adaptive throughout. `second` does too, but for seat 2 of deal 1, which turns its order."""
    for name, odd in (("first", 4), ("second", 30)):
        values = lambda agent, *place, odd=odd: 5 if agent == "adaptive" else odd if place == (1, 2) else 4  # noqa: E731
        add_judge(run, f"openai:{name}/strategy", scorer(values), "score", model=f"openai:{name}")
    return run


@pytest.mark.parametrize(("mode", "usual", "every"), [("score", 4 * 2, 16 * 2), ("pair", 24 * 2, 48 * 2)])
def test_a_model_is_asked_only_about_items_with_a_contestant(played, mode, usual, every):
    judge = model_judge(unused_url(), mode=mode)
    assert (calls(played, judge, sample=1), calls(played, judge, sample=1, with_references=True)) == (
        usual,
        every,
    )


def test_a_specs_judge_is_priced_and_asked_alike(server, tmp_path):
    spec = gauntlet("random", deals=1, rounds=1, judges=[model_judge(server.url)])
    planned = cli("run", write_spec(tmp_path / "spec.toml", spec), "--dry-run", "--json").json
    darkforest.run(spec, tmp_path / "run")
    assert ([judge["calls"] for judge in planned["judges"]], server.count) == ([4], 4)


@pytest.mark.slow
def test_a_set_that_holds_references_resumes_and_verifies_and_so_does_a_panel(run, server):
    judge = model_judge(server.url)
    assert darkforest.judge(run, judge, sample=1, with_references=True).skipped_references == []
    done = darkforest.judge(run, {"panel": [judge, "discipline"]})
    assert (server.count, done.skipped_references) == (32 + 8, ["hermit", "hunter", "trader"])
    assert [(each.name, each.judgments, each.remaining) for each in done.judges] == [
        ("critic", 40, 0),
        ("discipline", 64, 0),
        ("panel", 16, 0),
    ]
    assert darkforest.verify(run).status == "verified"


def test_a_paid_reply_about_a_reference_still_becomes_a_judgment(run, server, monkeypatch):
    judge = model_judge(server.url)
    with monkeypatch.context() as patch:
        patch.setattr("darkforest.tournaments.judging.judge_runner.add_judgment", lambda log, judgment: None)
        darkforest.judge(run, judge, sample=1, with_references=True)
    assert (server.count, darkforest.verify(run).status) == (32, "incomplete")
    darkforest.judge(run, judge, sample=1)
    assert (server.count, len(judgments(run)), darkforest.verify(run).status) == (32, 32, "verified")


def test_a_second_judge_is_told_of_the_first_ones_deals_and_can_keep_to_them(run, server, caplog):
    darkforest.judge(run, model_judge(server.url), sample=1, seed="organiser")
    other = model_judge(server.url, name="other")
    assert calls(run, other) == 16
    assert "critic judged only 1 of these 2 deals" in caplog.text and "--deals-of critic" in caplog.text
    caplog.clear()
    darkforest.judge(run, other, deals_of="critic")
    assert ({each.item for each in judgments(run, "other")}, caplog.text) == (
        {j.item for j in judgments(run)},
        "",
    )
    with pytest.raises(InputError, match="Did you mean 'critic'"):
        darkforest.judge(run, other, deals_of="critik")
    assert "critic (model, strategy@1, mode score): 1 deal\n" in cli("judge", run).err


def test_the_list_offers_only_the_judges_that_fit_the_run(played, tmp_path):
    def offered(run):
        return set(
            re.findall(r"^  (\w+)", cli("judge", run).err.partition("  PROVIDER:MODEL")[0], re.MULTILINE)
        )

    assert offered(played) == {"cooperation", "secrecy", "placing", "discipline", "length"}
    assert offered(answers_run(tmp_path)) == {"discipline", "length", "novelty", "peer"}
    with pytest.raises(InputError, match="is for a gauntlet"):
        darkforest.judge(tmp_path, "length", with_references=True)


def test_unreadable_replies_are_warned_of_early_and_one_is_quoted(run):
    with Server(lambda request: "I would rather not\nsay.\x1b[2J") as server:
        done = cli("judge", run, "--judge", "openai:mute", "--base-url", server.url)
    assert "none of its first 10 verdicts could be read" in done.err
    assert "16 of its 16 replies" in done.err and r"'I would rather not\nsay.\x1b[2J'" in done.err
    assert "Next:" not in done.out and "--with-references" in done.out


def test_contestants_are_paired_by_seat_and_a_reversal_is_traced_to_that_seat(swapped):
    found = darkforest.compare(swapped, resamples=0)
    assert (found.shared_items, found.ranked_items, found.outcome_matches) == (8, 16, 16)
    assert [[(a.name, a.rating) for a in judge.ranking.agents] for judge in found.judges] == [
        [("adaptive", 5), ("random", 4)],
        [("random", 7.25), ("adaptive", 5)],
    ]
    (reversal,) = found.pairs[0].reversals
    case = found.cases[reversal.causes[0].item]
    assert (case.deal, [(seat.agent, seat.seat) for seat in case.subjects]) == (
        1,
        [("adaptive", 2), ("random", 2)],
    )


def test_a_judge_of_pairs_and_one_of_scores_are_ranked_on_the_same_seats(swapped):
    def verdicts(item):
        agents = [subject.agent for subject in item.subjects]
        if item.deal or CONTESTANTS.isdisjoint(agents):
            return []
        return both(agents.index("random") if "random" in agents else 1 - agents.index("adaptive"))

    add_judge(swapped, "pairs", verdicts)
    found = darkforest.compare(swapped, ["pairs", "openai:second/strategy"], resamples=0)
    assert (found.shared_items, found.ranked_items, found.notes) == (0, 8, [])
    assert [[(a.name, a.rating) for a in judge.ranking.agents] for judge in found.judges] == [
        [("random", 100), ("adaptive", 0)],
        [("adaptive", 5), ("random", 4)],
    ]
    command = ["compare", swapped, "--judge", "pairs", "--judge", "openai:second/strategy"]
    text = " ".join(cli(*command).out.split())
    assert "so they share no item" in text and "in only the 8 of 16 matches" in text
    assert "--pair" not in text
    assert "pairs and second share no item" in cli(*command, "--pair", "random", "adaptive").out
    assert "Of the seats that both had" in " ".join(cli("compare", swapped).out.split())


@pytest.mark.slow
def test_a_seat_with_more_rivals_weighs_no_more_with_a_judge_of_pairs(tmp_path):
    agents = [{"bot": "liar", "name": "known", "reference": True}, {"bot": "random"}, {"bot": "liar"}]
    spec = {"game": "werewolf", "schedule": "gauntlet", "deals": 1, "seed": 3, "agents": agents}
    darkforest.judge(darkforest.run(spec, tmp_path).out, {"program": "placing", "mode": "pair"})
    found = darkforest.compare(tmp_path, resamples=0)
    by_judge, by_rules = (
        {a.name: a.rating for a in r.agents} for r in (found.judges[0].ranking, found.outcome)
    )
    assert by_judge == pytest.approx(by_rules) and 0 < by_rules["liar"] < 100


def test_compare_opens_with_each_judges_order_and_the_command_for_the_cases(swapped):
    lines = cli("compare", swapped).out.splitlines()
    assert lines[1:6] == [
        "  first stands for openai:first/strategy",
        "  second stands for openai:second/strategy",
        "",
        "first puts adaptive first, and random last.",
        "second puts random first, and adaptive last.",
    ]
    assert lines[6].startswith("Furthest apart: adaptive is 1st by first and 2nd by second")
    assert f"  darkforest compare {swapped} --pair adaptive random" in lines[:12]


def test_the_cases_of_a_pair_end_in_commands_that_open_them(swapped):
    text = cli("compare", swapped, "--pair", "random", "adaptive", "--limit", 1).out
    assert "8 cases between the two, in 1 of which" in text and "--limit 8 shows all" in text
    assert "both in seat 2: adaptive v random" in text and "second prefers random (scores 5 v 30)" in text
    commands = [line.split()[1:] for line in text.splitlines() if line.startswith("    darkforest show")]
    assert [(command[-1][-2:], cli(*command).code) for command in commands] == [("e3", 0)] * 2
    found = cli("compare", swapped, "--pair", "random", "adaptive", "--json").json
    assert (len(found["cases"]), found["judges"][0]["name"]) == (8, "openai:first/strategy")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--pair", "random", "hermit"], "is a reference"),
        (["--pair", "random", "adaptiv"], "Did you mean 'adaptive'"),
        (["--pair", "random", "random"], "two different agents"),
        (["--limit", "3"], "Give --pair"),
    ],
)
def test_a_bad_pair_is_refused(swapped, flags, words):
    done = cli("compare", swapped, *flags)
    assert (done.code, words in done.err) == (2, True)


@pytest.mark.slow
def test_a_reader_learns_the_packets_judges_from_verify_and_keeps_to_their_deals(run, server, tmp_path):
    darkforest.judge(run, model_judge(server.url), sample=1, seed="organiser")
    darkforest.export(run, packet := tmp_path / "study.zip")
    assert "one of the packet's judges saw: critic." in cli("verify", packet).out
    darkforest.judge(packet, model_judge(server.url, name="other"), deals_of="critic")
    assert (server.count, darkforest.compare(packet, resamples=0).ranked_items) == (16, 8)
