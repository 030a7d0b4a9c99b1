"""Closing a run trusts what it knows of a file only while the file is as it was written."""

import pytest

from darkforest.engine import InputError
from darkforest.records import manifest
from darkforest.replays import written
from darkforest.replays.folder import RunFolder
from darkforest.tournaments import run, verify
from support.runs import bot_spec

SPEC = bot_spec("random", "trader", "hunter", deals=8, rounds=1)


def test_new_files_are_not_parsed_again_and_give_the_same_result(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(manifest, "named", lambda file: pytest.fail(f"{file.name} was parsed"))
        result = run(SPEC, tmp_path)
    monkeypatch.setattr(written, "_indexes", {})
    found, decisions = manifest.summary(RunFolder(tmp_path))
    assert (result.root, result.decisions) == (found["root"], decisions)
    assert verify(tmp_path, expect=result.replay_root).status == "verified"


def test_a_file_that_changes_before_the_close_is_found(tmp_path):
    def spoil(progress):
        if progress.done == progress.total:
            path = RunFolder(tmp_path).replay_files()[0].path
            path.write_bytes(path.read_bytes().replace(b"energy", b"Energy", 1))

    with pytest.raises(InputError, match="do not match its seal"):
        run(SPEC, tmp_path, on_progress=spoil)
    assert not RunFolder(tmp_path).manifest.exists()


def test_files_past_the_limit_of_memory_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(written, "MAX_FILES", 1)
    result = run(SPEC, tmp_path)
    assert [written.as_written(file) is None for file in RunFolder(tmp_path).replay_files()] == [False, True]
    assert verify(tmp_path, expect=result.root).status == "verified"
