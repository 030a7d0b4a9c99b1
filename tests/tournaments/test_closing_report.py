"""The report that closes `run` parses no file that was just written, and is what any other process prints."""

import pytest

from darkforest.engine import InputError
from darkforest.replays import written
from darkforest.replays.folder import RunFolder
from darkforest.reports import report
from darkforest.tournaments import run, verify
from support.runs import bot_spec, cli, write_spec

LEDUC = {
    "game": "leduc-poker",
    "deals": 60,
    "seed": 1,
    "options": {"raises": 1},
    "agents": [{"name": name, "bot": "random"} for name in "abc"],
}
KUHN = LEDUC | {"game": "kuhn-poker", "options": {}}
STOPPING = KUHN | {"stopping": {}, "agents": KUHN["agents"][:2]}
SPECS = {"leduc": LEDUC, "forest": bot_spec(deals=11), "stopping": STOPPING}


def interrupt(progress):
    if progress.done:
        raise KeyboardInterrupt


def check_closing_report(tmp_path, monkeypatch, spec, *flags):
    """Returns how many files the closing report parsed."""
    out, parsed, named = tmp_path / "run", [], written.named
    monkeypatch.setattr(written, "named", lambda file: parsed.append(file) or named(file))
    command = ("run", write_spec(tmp_path / "spec.toml", spec), "--out", out)
    closing = cli(*command, *flags)
    assert closing.code == 0, closing.err
    assert written.was_written_here(RunFolder(out))
    figures, files = report(out).data(), len(set(parsed))

    written._indexes.clear()
    assert report(out).data() == figures
    assert cli(*command).out == closing.out
    standings = closing.out.partition("\nSaved ")[0].splitlines()
    assert len(standings) > 5
    assert set(standings) <= set(cli("report", out).out.splitlines())
    assert verify(out).status == "verified"
    return files


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_a_new_run(tmp_path, monkeypatch, name):
    assert check_closing_report(tmp_path, monkeypatch, SPECS[name], "--workers", 1) == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leduc", "forest"])
def test_several_workers(tmp_path, monkeypatch, name):
    assert check_closing_report(tmp_path, monkeypatch, SPECS[name], "--workers", 2) == 0
    assert run(SPECS[name], tmp_path / "alone").replay_root == run(SPECS[name], tmp_path / "run").replay_root


def test_a_run_that_another_process_began(tmp_path, monkeypatch):
    assert run(KUHN, tmp_path / "run", on_progress=interrupt).matches == 20
    written._indexes.clear()
    assert check_closing_report(tmp_path, monkeypatch, KUHN) == 1


def test_an_extended_run(tmp_path, monkeypatch):
    run(KUHN, tmp_path / "run")
    larger = KUHN | {"deals": 70, "agents": [*KUHN["agents"], {"name": "d", "bot": "random"}]}
    assert check_closing_report(tmp_path, monkeypatch, larger, "--extend") == 0


def test_a_file_that_changes_before_the_report_is_found(tmp_path):
    run(KUHN, tmp_path)
    path = RunFolder(tmp_path).replay_files()[0].path
    path.write_bytes(path.read_bytes().replace(b"card", b"Card", 1))
    with pytest.raises(InputError, match="do not match its seal"):
        report(tmp_path)


def test_other_options_do_not_get_the_positions_of_the_last_run(tmp_path):
    for ante in (1, 2):
        run(LEDUC | {"options": {"ante": ante}}, tmp_path / str(ante))
        assert verify(tmp_path / str(ante)).status == "verified"
