"""Memory does not grow with the matches. It is sampled after each replay file, when all before it is counted."""

import gc
import json
import tracemalloc
from unittest import mock

import pytest

from darkforest.packets import export, verify_packet
from darkforest.records.call_index import CallIndex
from darkforest.records.saved import SavedRun
from darkforest.replays import Damage
from darkforest.replays.folder import ReplayFile
from darkforest.reports import report
from darkforest.reports.agreement.facts import Facts
from darkforest.reports.agreement.verdicts import Verdicts
from darkforest.reports.ledger import Ledger
from darkforest.reports.ratings import clusters
from darkforest.reports.ratings.clusters import BLOCKS, Clusters
from darkforest.tournaments import run, verify
from support.judged import add_judge, answers, both
from support.releases import few_resamples
from support.runs import model_spec, records
from support.server import Server, completion

FEW, MANY = 2000, 4000  # matches; both make 100 files


def held(work):
    """The most bytes that `work` holds at the end of any replay file."""
    read, samples = ReplayFile.read, [0]

    def sampled(file):
        yield from read(file)
        samples[0] = max(samples[0], tracemalloc.get_traced_memory()[0])

    gc.collect()
    tracemalloc.start()
    try:
        with mock.patch.object(ReplayFile, "read", sampled):
            work()
    finally:
        tracemalloc.stop()
    assert samples[0]
    return samples[0]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    for matches in (20, FEW, MANY):
        agents = [{"bot": "random"}, {"bot": "equilibrium"}]
        run({"game": "kuhn-poker", "deals": matches // 2, "seed": 1, "agents": agents}, folder / str(matches))
    return folder


def growth(runs, work):
    """Bytes for each further match. Buffers of a fixed size are made small, so that both runs fill them."""
    with (
        few_resamples(),
        mock.patch("darkforest.reports.ratings.clusters.BLOCKS", 16),
        mock.patch("darkforest.reports.ratings.comparisons._BUFFER", 16),
        mock.patch("darkforest.reports.evidence.BATCH", 16),
        mock.patch.object(clusters, "_block", clusters._block.__wrapped__),
        mock.patch("darkforest.replays.written._indexes", {}),  # as in a process that did not play them
    ):
        work(runs / "20")  # fills the caches
        return (held(lambda: work(runs / str(MANY))) - held(lambda: work(runs / str(FEW)))) / (MANY - FEW)


@pytest.mark.slow
def test_a_report_keeps_nothing_for_a_match(runs):
    assert growth(runs, report) < 20


@pytest.mark.slow
def test_a_digest_kept_for_each_match_would_be_seen(runs):
    def hoard(path):
        files = sorted((path / "replays").iterdir())
        spans = [range(int(file.stem[:8]), int(file.stem[9:]) + 1) for file in files]
        return [replay.digest for file in map(ReplayFile, spans, files) for replay in file.read()]

    assert growth(runs, hoard) > 32


@pytest.mark.slow
def test_export_and_verification_keep_nothing_for_a_match(runs):
    def publish(path):
        assert verify_packet(export(path, path.with_suffix(".zip")).packet).status == "verified"

    assert growth(runs, publish) < 20


def test_verify_holds_one_matchs_replies_at_a_time(tmp_path):
    reply = completion(json.dumps({"order": {"action": "grow"}}), reasoning_content="x" * 200_000)
    with Server(lambda request: reply) as server:
        run(model_spec(server.url, deals=5, rounds=1), tmp_path / "run")
    assert verify(tmp_path / "run").prompts == 15
    assert held(lambda: verify(tmp_path / "run")) < 15 * 200_000 / 4


def test_the_index_gives_each_matchs_records_and_notices_a_change(tmp_path):
    with Server(lambda request: completion(json.dumps({"order": {"action": "grow"}}))) as server:
        run(model_spec(server.url, deals=6, rounds=1), tmp_path)
    log = tmp_path / "calls" / "000001.jsonl"
    for name in ("000002.jsonl", "000004.jsonl"):
        log.with_name(name).write_bytes(log.read_bytes())
    log.with_name("000003.jsonl").write_bytes(b'{"torn')
    index, logged = CallIndex(log.parent), records(tmp_path)
    for match in range(19):
        expected = [(r["file"], r["check"]) for r in logged if r["key"]["match"] == match]
        assert [(r["file"], r["check"]) for r in index.records(match)] == expected
        assert len(expected) == (6 if match < 18 else 0)
    log.write_bytes(log.read_bytes()[5:])
    with pytest.raises(Damage, match="changed while it was being read"):
        list(index.records(0))


def test_clusters_in_order_get_the_same_slots_and_count():
    ordered, free = Clusters(in_order=True), Clusters()
    for number in range(2 * (BLOCKS + 50)):
        assert ordered.slot(f"deal {number // 2}") == free.slot(f"deal {number // 2}")
    for again in ("deal 0", f"deal {BLOCKS}", f"deal {BLOCKS + 1}"):
        free.slot(again)
    assert ordered.count == free.count == BLOCKS + 50


def test_attempts_are_told_apart_by_start_however_far_apart_the_matches():
    def left(file, match):
        return {"type": "unfinished", "file": file, "match": match, "kind": f"left in {file}", "outages": []}

    def turn(file, match):
        return {"type": "turn", "file": file, "key": {"match": match, "agent": "a"}, "latency_s": 0}

    ledger = Ledger([turn("1", 2**62), left("1", 1024), turn("1", 1023), turn("2", 1024), turn("2", 1023)])
    assert list(ledger.attempted()) == [1023, 1024, 2**62]
    assert ledger.unfinished(1023, completed=True) == ["interrupted"]
    assert ledger.unfinished(1024, completed=False) == ["left in 1", "interrupted"]


def test_only_judged_matches_are_held_and_a_judge_may_still_be_at_work(tmp_path):
    out = answers(tmp_path / "run", deals=5)
    add_judge(out, "early", lambda item: both(0) if item.subjects[0].replay.header.deal == 1 else [])
    facts = Facts(saved := SavedRun(out))
    assert sorted(facts.matches) == [2, 3]
    add_judge(out, "late", lambda item: both(1))
    assert [len(Verdicts(each, facts).entries) for each in saved.judgment_sets()] == [1, 5]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["score", "pair"])
def test_a_judgment_is_held_in_a_few_hundred_bytes(tmp_path, mode):
    deals, agents = 1000, [{"bot": "random"}, {"bot": "equilibrium"}]
    run({"game": "kuhn-poker", "deals": deals, "seed": 1, "agents": agents}, tmp_path / "run")
    add_judge(tmp_path / "run", "critic", lambda item: both(0) if mode == "pair" else [{"score": 1.5}], mode)
    (judgments,) = (saved := SavedRun(tmp_path / "run")).judgment_sets()
    Verdicts(judgments, Facts(saved))  # fills what is cached once
    tracemalloc.start()
    try:
        verdicts = Verdicts(judgments, Facts(saved))
        assert len(verdicts.pairs) == 2 * deals
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] / (4 * deals) < 400
    finally:
        tracemalloc.stop()
