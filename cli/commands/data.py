"""The `data` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..output import AsJson, Commands, count, say, say_json, warn


def data(
    path: Annotated[Path, Argument(help="A run, a packet, a replay file or a folder of those files.")],
    table: Annotated[str, Argument(help="seats, decisions, messages, judgments or chats.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .jsonl or .parquet file.")],
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's rows.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a row for each seat, decision, message, judgment or chat, with its cost and latency."""
    from ...reports.data import write_data

    rows = write_data(path, table, out, agent=agent)
    for note in rows.notes:
        warn(note)
    if as_json:
        say_json({"rows": rows.count, "out": out, "columns": list(rows.columns), "notes": rows.notes})
    else:
        say(f"Wrote {count(rows.count, 'row')} of {table} to {out}")


COMMANDS: Commands = {
    data: [
        "data runs/first seats --out seats.csv",
        "data runs/first decisions --out decisions.parquet",
        "data runs/first chats --agent NAME --out chats.jsonl",
    ]
}
