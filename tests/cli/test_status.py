"""The status line. The clock is given to it, so nothing here is timed."""

import io
import threading
import time

import pytest
from rich.console import Console

from darkforest.cli import progress, status
from darkforest.cli.output import say, warn
from darkforest.engine import activity
from darkforest.records.progress import Progress
from darkforest.records.saved import SavedRun
from support.runs import cli

ERASE_LINE = "\x1b[2K"


@pytest.fixture
def shown(monkeypatch):
    """Draws a status as if so many seconds had passed, and returns what that wrote to the terminal."""
    terminal = io.StringIO()
    made = status.Status(Console(file=terminal, force_terminal=True, no_color=True, width=80))
    monkeypatch.setattr(status, "_statuses", [made])
    started = time.monotonic()

    def after(seconds):
        before = terminal.tell()
        made.draw(started + seconds)
        return terminal.getvalue()[before:]

    after.terminal = terminal
    with activity.displayed(made.paused):
        yield after


def test_work_that_reports_nothing_shows_that_it_goes_on(shown):
    assert shown(-5) == ""
    assert "Working" in shown(2)


def test_a_pass_over_a_run_is_counted_and_ends(shown, tmp_path):
    line = "run --game kuhn-poker --agent a=random --agent b=random --deals 3 --out"
    cli(*line.split(), tmp_path)
    matches = SavedRun(tmp_path).matches()
    next(matches), next(matches)
    assert "1/6 matches" in shown(2)
    next(matches)
    assert "2/6 matches, 0:00:08 left" in shown(4)
    matches.close()
    assert activity.current() is None


def test_the_main_work_is_shown_until_it_is_done_and_then_what_follows_it(shown):
    with progress.progress_bar("Playing") as on_progress, activity.step("Scanning", "texts"):
        on_progress(Progress(1, 2, calls=7, unknown_calls=7))
        line = shown(0)
        assert "Playing" in line and "1/2 matches" in line and "7 calls, 0 failed, spend UNKNOWN" in line
        on_progress(Progress(2, 2))
        assert "Scanning" in shown(0)


@pytest.mark.parametrize("write", [say, warn])
def test_the_status_is_erased_before_anything_is_printed(shown, write, monkeypatch):
    monkeypatch.setattr(shown.terminal, "isatty", lambda: True)
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(f"sys.{stream}", shown.terminal)
    shown(2)
    write("A result")
    assert shown.terminal.getvalue().endswith(f"{ERASE_LINE}A result\n")


def test_nothing_is_drawn_over_a_screen_whose_other_threads_can_still_warn(shown, capsys):
    with activity.paused():
        other = threading.Thread(target=warn, args=("From another thread",), daemon=True)
        other.start()
        other.join(60)
        assert shown(5) == ""
    assert capsys.readouterr().err == "From another thread\n"


def test_a_log_gets_a_plain_line_now_and_then(capsys):
    made = status.Status(Console(file=io.StringIO()))
    with activity.step("Reading", "matches", 10):
        for seconds in (-5, 31, 32):
            made.draw(time.monotonic() + seconds)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Reading 0/10 matches, ")
