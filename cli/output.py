"""Everything that reaches the terminal goes through here, so that text from a file or a model stays text."""

import json
import logging
import os
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from ..engine import InputError
from ..engine.activity import paused
from ..engine.inert import inert
from ..engine.wording import count as count
from ..engine.wording import shell as shell

# What a module adds to the command line: each command, with examples that start with its name.
Commands = dict[Callable[..., None], list[str]]
Run = Annotated[Path, typer.Argument(help="A run folder.")]
RunOrPacket = Annotated[Path, typer.Argument(help="A run folder or a packet.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON to standard output.")]
TimeoutS = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="How long a server may stay silent. Can be raised on resume.  [default: 600]"
    ),
]
MaxReplyBytes = Annotated[
    int | None, typer.Option(help="The largest reply accepted. Can be raised on resume.  [default: 32 MiB]")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="A Dask scheduler, whose workers do the work. Needs the dask extra."
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, help="Processes that play bots or verify matches.  [default: all cores]"),
]

MATCH = "N|ID"  # how help shows a --match, which takes a number or an id such as m24e31

CHECK_FAILED = 1
STOPPED_EARLY = 3


def say(*lines: str) -> None:
    say_all(lines)


def say_all(lines: Iterable[str]) -> None:
    for line in lines:
        _print(inert(line))


def indented(text: str, depth: int) -> str:
    """Every line, so that nobody's words can pass for a row or an answer of their own."""
    return " " * depth + text.replace("\n", "\n" + " " * depth)


def say_labelled(rows: list[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in rows) + 2
    say(*(label + indented(words, width)[len(label) :] for label, words in rows))


def say_json(value: Any) -> None:
    _print(json.dumps(value, allow_nan=False, default=os.fspath))


def _print(line: str) -> None:
    # What goes to a pipe may reach the terminal, and what goes to a file cannot.
    is_file = sys.stdout.seekable() and not sys.stdout.isatty()
    try:
        with nullcontext() if is_file else paused():
            print(line)
    except BrokenPipeError:
        # As under `head`. Exit as a shell's own tools do, and not with the 1 that means a failed check.
        mute(sys.stdout)
        raise typer.Exit(141) from None
    except OSError as error:
        raise _unwritten(error) from None


def flush() -> None:
    """Output that is redirected waits in a buffer, so a full disk may show only at the end."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        mute(sys.stdout)
        sys.exit(141)
    except OSError as error:
        raise _unwritten(error) from None


def _unwritten(error: OSError) -> InputError:
    mute(sys.stdout)
    return InputError(f"the output could not be written: {error.strerror}.")


def warn(text: str) -> None:
    """Never raises: Ctrl-C also ends the `tee` that we write to, and paid calls are still to be saved."""
    with paused(), unbreakable():
        sys.stdout.flush()
        print(inert(text), file=sys.stderr, flush=True)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


# The library logs its warnings. They may quote a file or a plug-in, so the command prints them through `warn`.
LOG_HANDLER = _Warnings()


@contextmanager
def unbreakable() -> Generator[None]:
    try:
        yield
    except OSError:
        mute(sys.stdout)
        mute(sys.stderr)


def mute(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def need_terminal(command: str, instead: str) -> None:
    if not _has_terminal():
        raise InputError(f"{command} needs a terminal. {instead}")


def program() -> str:
    """How to call this program again, also from a virtual environment that is not activated."""
    import shutil

    called = Path(sys.argv[0])
    if called.stem != "darkforest" or shutil.which("darkforest") == str(called):
        return "darkforest"
    return shell(called.relative_to(Path.cwd()) if called.is_relative_to(Path.cwd()) else called)
