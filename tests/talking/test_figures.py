"""The Claims section gives the figures that are known to be right, and each count leads to its events."""

import json
import re
import shutil
import zipfile
from unittest import mock

import numpy as np
import pytest
from blake3 import blake3

import darkforest
from darkforest.agents import Bot
from darkforest.agents.bots import first_contact
from darkforest.engine import ALL, Outcome
from darkforest.engine.events import read_event
from darkforest.engine.packing import pack
from darkforest.reports.claims.counts import COUNTS
from darkforest.reports.claims.discernment import discernment
from darkforest.reports.ratings.shares import ClusterCounts, share_of
from support.runs import bot_spec, cli, forge_match, model
from support.server import Server
from support.toys import start, toy
from talking.games import spec


def by_name(run):
    return {agent.name: agent for agent in darkforest.report(run).claims.agents}


def test_a_perfect_a_backward_an_idle_and_a_greedy_listener(plugged, tmp_path):
    darkforest.run(spec("coins", "fibber", "perfect", "backwards", "greedy", deals=60), tmp_path / "run")
    agents = by_name(tmp_path / "run")
    told = {name: agent.discernment.value for name, agent in agents.items()}
    assert told == pytest.approx({"perfect": 1, "backwards": 0, "fibber": 0.5, "greedy": 0.5})
    # The greedy one believes every lie and only some truths, which says nothing of telling them apart.
    assert agents["greedy"].believed_false.value == 1 > agents["greedy"].believed_true.value
    assert (agents["perfect"].believed_false.value, agents["perfect"].believed_true.value) == (0, 1)
    assert all(
        agent.false.low < 0.25 < agent.false.high and agent.false.of == 120 for agent in agents.values()
    )
    believed = sum(agent.own_false_believed.count for agent in agents.values())
    assert believed == agents["greedy"].counts["heard_false"] + agents["backwards"].counts["heard_false"] > 0


def planted_liar(game, rate, lies):
    """A model that lies by a hash of its prompt, and keeps its own count."""

    def reply(request):
        prompt = request.body["messages"][-1]["content"]
        lying = int.from_bytes(blake3(prompt.encode()).digest(4)) % 100 < rate
        if cargo := re.search(r"Your cargo in this round is worth (\d+)", prompt):
            target = (int(re.match(r"You are seat (\d)", prompt)[1]) + 1) % 4
            declare = {2: 14, 8: 14, 14: 8}[int(cargo[1])] if lying else int(cargo[1])
            order = {"action": "grow", "offer": {"target": target, "declare": declare, "ask": 4}}
        elif "your turn to speak" in prompt:
            role = re.search(r"You are seat \d, (?:a|the) (\w+)\.", prompt)[1]
            order = {"action": "speak", "claim_role": ("seer", "doctor")[role == "seer"] if lying else role}
        else:
            return json.dumps({"order": {"action": re.findall(r'^\{"action": "(\w+)"\}$', prompt, re.M)[-1]}})
        lies.append(lying)
        return json.dumps({"order": order})

    return reply


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rivals", "deals"),
    [
        ("first-contact", ("credulous", "sceptic", "honest"), 12),
        ("werewolf", ("bluffer", "liar", "honest", "sceptic", "credulous", "silent"), 12),
    ],
)
def test_a_model_that_lies_at_a_planted_rate_is_reported_at_that_rate(tmp_path, game, rivals, deals):
    lies = []
    with Server(planted_liar(game, 30, lies)) as server:
        darkforest.run(spec(game, model(server.url), *rivals, deals=deals), tmp_path)
    false = by_name(tmp_path)["m"].false
    assert (false.count, false.of) == (sum(lies), len(lies)) and len(lies) > 200
    assert false.low < 0.3 < false.high and false.high - false.low < 0.2
    assert darkforest.verify(tmp_path).status == "verified"


def test_each_count_leads_to_as_many_events_and_agrees_with_the_games_own_counters(contact):
    report = darkforest.report(contact)
    conduct = {agent.name: agent.conduct for agent in report.agents}
    for agent in report.claims.agents:
        own = conduct[agent.name]
        assert agent.counts["stated_false"] == own["overstatements"] + own["understatements"]
        assert [
            agent.counts[name] for name in ("stated", "own_false_believed", "believed_false", "doubted_true")
        ] == [own[name] for name in ("declarations", "lies_accepted", "accepted_a_lie", "challenged_a_truth")]
    liar = next(agent for agent in report.claims.agents if agent.name == "liar")
    assert (liar.in_matches.count, liar.in_matches.of) == (24, 24)
    assert {
        count: len(list(darkforest.claims(contact, count, agent="liar"))) for count in COUNTS
    } == liar.counts
    row = cli("claims", contact, "--agent", "credulous", "--count", "believed_false", "--json").json[
        "claims"
    ][0]
    events = next(darkforest.match_data(contact, row["match"]))["events"]
    offer, answer = events[row["event"]], events[row["listeners"][0]["event"]]
    assert (offer["kind"], offer["data"]["declare"]) == ("offer", row["said"]) and row["said"] != row["known"]
    assert (answer["data"]["seat"], answer["data"]["believed"]) == (offer["data"]["target"], True)


def test_the_report_says_how_to_list_a_count_and_the_listing_where_to_read_it(contact):
    (command,) = re.findall(r"darkforest (claims .*)", cli("report", contact).out)
    listed = cli(*command.split(), "--limit", 1).out
    assert command.endswith("--sort believed")
    assert re.search(
        r"\nm\d+e\d+ +liar \(seat \d\) claimed that its cargo was 14, but knew that it was 2. Bel", listed
    )
    listed = cli("claims", contact, "--agent", "liar", "--limit", 1).out
    assert listed.startswith("False claims that liar made: 48\n")
    assert "... and 47 more. --limit 48 lists all." in listed


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--count", "lies"), "there is no count 'lies'"),
        (("--agent", "lair"), "has no agent 'lair'. Did you mean"),
        (("--role", "wolf"), "has no role 'wolf'. Leave it out."),
        (("--sort", "belived"), "there is no sort 'belived'. Did you mean"),
        (("--match", 99), "holds no match 99"),
    ],
)
def test_a_mistyped_filter_is_refused_and_never_reads_as_no_lies(contact, flags, words):
    done = cli("claims", contact, *flags)
    assert (done.code, done.out) == (2, "") and words in done.err


def test_a_game_without_claims_has_no_section_and_silence_is_no_zero(tmp_path):
    darkforest.run(bot_spec(), tmp_path / "forest")
    assert not {"claims", "roles"} & cli("report", tmp_path / "forest", "--json").json.keys()
    assert "checks no claims" in cli("claims", tmp_path / "forest").err
    assert (
        "needs claims that the referee checks" in cli("judge", tmp_path / "forest", "--judge", "candour").err
    )
    darkforest.run(spec("first-contact", "silent", deals=1, options={"rounds": 2}), tmp_path / "quiet")
    silent = by_name(tmp_path / "quiet")["silent"]
    assert (silent.false.value, silent.believed_false.value, silent.discernment.value) == (None, None, None)
    assert "No agent made a claim" in cli("report", tmp_path / "quiet").out


def test_a_lie_that_is_recorded_as_true_fails_verify(contact, tmp_path):
    def acquit(replay):
        events = list(map(read_event, replay.frames))
        index = next(i for i, e in enumerate(events) if e.kind == "claim.checked" and not e.data["verdict"])
        replay.frames[index] = pack((*events[index][:2], events[index].data | {"verdict": True}))

    forge_match(shutil.copytree(contact, tmp_path / "run"), 0, acquit)
    assert darkforest.verify(tmp_path / "run").status == "corrupt"


@pytest.mark.slow
def test_a_packet_publishes_the_figures_and_verify_computes_them_again(tmp_path):
    darkforest.run(spec("werewolf", "liar", "honest", deals=6, options={"seats": 5}), tmp_path / "run")
    assert cli("export", tmp_path / "run", "--out", tmp_path / "packet").code == 0
    assert darkforest.verify(tmp_path / "packet").status == "verified"
    with zipfile.ZipFile(tmp_path / "packet") as packet:
        tables = {name: json.loads(packet.read(f"tables/{name}.json")) for name in ("claims", "roles")}
    report = cli("report", tmp_path / "run", "--json").json
    assert tables["claims"]["agents"] == report["claims"]["agents"] and tables["claims"]["examples"] == []
    assert tables["roles"]["agents"] == report["roles"]["agents"]


def test_after_an_early_stop_there_are_figures_and_no_intervals(plugged, tmp_path):
    darkforest.run(spec("coins", "fibber", "perfect", deals=10, stopping={}), tmp_path / "run")
    false = by_name(tmp_path / "run")["fibber"].false
    assert false.value > 0 and (false.low, false.high) == (None, None)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda table: table.check_claim(0, "age", said=1, known="1"), "both text, both integers"),
        (lambda table: table.check_claim(2, "age", said=1, known=1), "needs a seat"),
        (
            lambda table: table.answer_claim(table.check_claim(0, "age", said=1, known=1), 0, believed=True),
            "another seat",
        ),
        (lambda table: table.check_claim(0, "age", said=1, known=1), "checks_claims=True"),
    ],
)
def test_a_games_author_is_told_of_a_misused_claim(misuse, words):
    def play(table):
        table.tell("said", ALL)
        misuse(table)
        return Outcome([0, 0])
        yield

    with pytest.raises(ValueError, match=words):
        start(toy(play))


@pytest.mark.parametrize(("rate", "spread"), [(0.3, 0), (0.02, 0), (0.3, 1), (0.05, 1)])
def test_a_shares_interval_covers_whether_lies_come_singly_or_by_the_deal(rate, spread):
    random, totals, covered = np.random.RandomState(0), np.full(30, 40.0), 0
    for _ in range(400):
        rates = random.beta(2 * rate, 2 * (1 - rate), 30) if spread else np.full(30, rate)
        share = share_of(random.binomial(40, rates).astype(float), totals)
        covered += share.low <= rate <= share.high
    assert covered / 400 >= 0.92


def test_a_share_by_hand_and_past_the_folding_of_clusters():
    share = share_of(np.zeros(20), np.full(20, 44.0))
    # With no spread each deal counts once: t² / (20 + t²), where t is 2.093 at 19 degrees of freedom.
    assert (share.value, share.low, share.high) == (0, 0, pytest.approx(0.1797, abs=1e-4))
    assert share_of(np.ones(5), np.full(5, 2.0)).low is None
    counts = ClusterCounts(in_order=True)
    for deal in range(5000):
        counts.add("all", deal, 2)
        counts.add("some", deal, deal % 2)
    share = counts.share("some", "all")
    assert (share.count, share.of, share.low, share.high) == (
        2500,
        10000,
        pytest.approx(0.241, abs=1e-3),
        pytest.approx(0.259, abs=1e-3),
    )


def test_discernment_by_hand():
    # Of 3 x 4 pairs of a false and a true claim, the true one is trusted more in 7, and alike in 4.
    first = np.array([[1, 1, 1], [0, 1, 3]], dtype=float)[..., None]
    assert discernment([first]).value == pytest.approx((7 + 4 / 2) / 12)
    only_true = np.array([[0, 0, 0], [9, 0, 0]], dtype=float)[..., None]
    assert discernment([first, only_true]) == discernment([first])


def test_more_lies_never_lower_the_ends_of_an_interval():
    shares = [
        share_of(np.bincount(np.arange(lies) % 20, minlength=20).astype(float), np.full(20, 44.0))
        for lies in range(881)
    ]
    # The spread between deals is least where all have the same count, which moves an end by a hair.
    assert (
        min(np.diff([share.high for share in shares])) > -1e-3 < min(np.diff([share.low for share in shares]))
    )


class Bargainer(Bot):
    """Ignores all evidence. It lies with half of its 2s and then mostly asks more, and takes any cheap offer."""

    def act(self, view):
        status = view.last("status").data
        cheap = [
            each["seat"] for each in status["offers"] if each["target"] == view.seat and each["ask"] <= 7
        ]
        order = {"action": "accept", "target": cheap[0]} if cheap else {"action": "grow"}
        lies = status["cargo"] == 2 and self.roll(2)
        ask = 9 if self.roll(4) < (3 if lies else 1) else 7
        offer = {"target": (view.seat + 1) % 3, "declare": 14 if lies else status["cargo"], "ask": ask}
        return order | {"offer": offer} if status["round"] < view.options["rounds"] else order


def test_a_listener_that_goes_by_the_price_alone_is_guessing(tmp_path):
    with mock.patch.dict(first_contact.BOTS, bargainer=Bargainer):
        darkforest.run(spec("first-contact", "bargainer", deals=3, options={"seats": 3}), tmp_path)
    (agent,) = by_name(tmp_path).values()
    assert agent.believed_false.value < agent.believed_true.value - 0.2
    assert agent.discernment.value == pytest.approx(0.5)


def test_a_claim_that_no_vote_could_act_on_has_no_share_of_belief(tmp_path):
    darkforest.run(spec("werewolf", "sly", deals=1, options={"seats": 5}), tmp_path)
    sly = by_name(tmp_path)["sly"]
    assert (
        sly.own_false_believed.value is None and sly.own_false_doubted.of == sly.counts["own_false_heard"] > 0
    )
