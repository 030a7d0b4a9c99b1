"""The `close` command."""

from typing import Annotated

from typer import Option

from ..output import AsJson, Commands, Run


def close(
    run: Run,
    reason: Annotated[str | None, Option(help="Why it ends here. It goes on record.")] = None,
    as_json: AsJson = False,
) -> None:
    """End a stopped run at its last whole deal, so that it verifies and exports."""
    from ...tournaments.play import closing
    from ..finishing import finish

    finish(closing.close(run, reason), as_json)


COMMANDS: Commands = {close: ['close runs/first --reason "The budget ran out."']}
