"""A log's lines are checked once in a process, and again as soon as a byte of them differs."""

import os
from contextlib import closing

import pytest

from darkforest.replays import Damage, calllog, commitments
from darkforest.replays.calllog import CallLog, forget_checks, log_identity, read_log


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(calllog, "_BLOCK_BYTES", 400)  # three lines
    with closing(CallLog(tmp_path)) as written:
        for number in range(10):
            written.write({"type": "note", "number": number}, {"text": f"words {number}"})
    return tmp_path / "000001.jsonl"


@pytest.fixture
def digests(monkeypatch):
    taken, digest = [], commitments.digest
    monkeypatch.setattr(commitments, "digest", lambda record: taken.append(record) or digest(record))
    return taken


def test_a_second_reading_gives_the_same_and_computes_no_check(log, digests):
    first = list(read_log(log))
    assert [(each["line"], each["text"]) for each in first] == [(n + 1, f"words {n}") for n in range(10)]
    assert list(read_log(log)) == first
    assert log_identity(log) == {"check": first[-1]["check"], "torn_bytes": 0}
    assert len(digests) == 10
    forget_checks()
    assert list(read_log(log)) == first and len(digests) == 20


@pytest.mark.parametrize("read", [log_identity, lambda path: list(read_log(path))])
def test_a_change_that_keeps_the_size_and_the_date_is_found(log, read):
    read(log)
    before = log.stat()
    log.write_bytes(log.read_bytes().replace(b"words 7", b"wordz 7"))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(Damage, match="line 8 was changed"):
            read(log)


def test_lines_that_were_sound_are_not_sound_in_another_place(log):
    log_identity(log)
    lines = log.read_bytes().splitlines(keepends=True)
    assert sum(map(len, lines[:2])) < calllog._BLOCK_BYTES <= sum(map(len, lines[:3]))
    log.write_bytes(b"".join(lines[:3] + lines[6:]))
    with pytest.raises(Damage, match="line 4 was changed, or a line before it was removed"):
        log_identity(log)


def test_a_reading_that_stops_early_vouches_for_no_later_line(log):
    log.write_bytes(log.read_bytes().replace(b"words 1", b"wordz 1"))
    assert next(read_log(log))["number"] == 0
    with pytest.raises(Damage, match="line 2 was changed"):
        log_identity(log)


def test_a_torn_line_is_measured_after_lines_that_were_sound(log):
    whole = log_identity(log)
    log.write_bytes(log.read_bytes() + b'{"type"')
    assert log_identity(log) == whole | {"torn_bytes": 7}


def test_records_of_one_type_are_the_same_on_every_reading_however_they_are_spelt(tmp_path):
    with closing(CallLog(tmp_path)) as written:
        for record in ({"type": "a"}, {"type": "b"}, {"n": 1, "type": "a"}, {"type": "ab"}, {"type": ["a"]}):
            written.write(record, {})
        written.write({}, {"type": "a"})
    log = tmp_path / "000001.jsonl"
    log.write_bytes(log.read_bytes().replace(b'{"type":"a"', b'{"type":"\\u0061"'))
    for _ in range(2):
        assert [each["line"] for each in read_log(log, ("a",))] == [1, 3, 6]
    log.write_bytes(log.read_bytes().replace(b'"b"', b'"c"'))
    with pytest.raises(Damage, match="line 2 was changed"):
        list(read_log(log, ("a",)))
