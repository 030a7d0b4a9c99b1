"""The list of commands, and what every one of them does with an error.

Commands import what they need when they run, so that `--help` starts quickly.
"""

import io
import logging
import signal
import sys
from collections import Counter
from typing import Annotated, Any

import typer

from ..engine import InputError
from ..replays.shortages import shortage_behind
from .commands import (
    claims,
    closing,
    compare,
    crowd,
    data,
    demo,
    disclosure,
    holdout,
    importing,
    judge,
    play,
    publishing,
    rate,
    reading,
    report,
    revising,
    rules,
    run,
    search,
    view,
)
from .listing import Grouped, Sectioned
from .output import LOG_HANDLER, flush, warn


class _Command(Grouped):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Warn of a flag that takes one value and got several, such as a --base-url after each --agent.

        It is no error, since scripts override an earlier flag in this way.
        """
        parser: Any = self.make_parser(ctx)
        _, _, flags = parser.parse_args(list(args))
        for flag, times in Counter[Any](flags).items():
            if times > 1 and not (flag.multiple or flag.is_flag):
                from .tables import print_warnings

                print_warnings([f"{flag.opts[0]} is given {times} times, and only the last one counts."])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        from .status import status_shown

        with status_shown():
            return super().invoke(ctx)


app = typer.Typer(
    name="darkforest",
    cls=Sectioned,
    help="A deterministic arena for evaluating language-model agents.",
    epilog="Example: darkforest demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A traceback with local variables could show a key.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _module in (
    demo,
    run,
    closing,
    reading,
    report,
    search,
    data,
    claims,
    judge,
    compare,
    crowd,
    view,
    play,
    importing,
    rate,
    revising,
    publishing,
    disclosure,
    holdout,
    rules,
):
    for _command, _examples in _module.COMMANDS.items():
        # \b keeps the help formatter from wrapping the lines together.
        _epilog = "\b\nExample:" + "".join(f"\n  darkforest {line}" for line in _examples)
        app.command(_examples[0].split()[0], cls=_Command, epilog=_epilog)(_command)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"darkforest {version('darkforest')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def start() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A request to stop, or a closed terminal, gets the same orderly end as Ctrl-C. Under nohup it is ignored.
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    logging.getLogger("darkforest").addHandler(LOG_HANDLER)
    try:
        try:
            app(prog_name="darkforest")
        finally:
            flush()
    except Exception as error:
        named = shortage_behind(error) or error
        if not isinstance(named, InputError):
            raise
        warn(f"Error: {named}")
        sys.exit(2)
