"""The `rate` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..output import AsJson, Commands, count, say, say_json

if TYPE_CHECKING:
    from ...reports.ratings import Ratings


def rate(
    file: Annotated[Path, typer.Argument(help="Votes, as CSV, JSON Lines or a JSON array.")],
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Resample whole groups of votes, such as those on one prompt."),
    ] = None,
    resamples: Annotated[int, typer.Option(help="Resamples for the intervals; 0 for none.")] = 1000,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the ratings as CSV.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bradley-Terry ratings from pairwise votes.

    The columns are left,right,winner or model_a,model_b,winner. The winner is left, right, model_a,
    model_b, tie, or the winner's own name.
    """
    from ...engine import InputError
    from ...reports.spreadsheet import write_csv
    from ...reports.votes import rate_file
    from ..tables import print_warnings

    if csv and csv.exists() and file.exists() and csv.samefile(file):
        raise InputError(f"--csv {csv}: that would overwrite the votes. Choose another path.")
    result = rate_file(file, by, resamples)
    if csv:
        write_csv(csv, [asdict(rating) for rating in result.ratings])
    if as_json:
        say_json(asdict(result))
    else:
        _print(result, f"{by} value" if by else "vote")
    print_warnings(result.notes)


def _print(result: "Ratings", unit: str) -> None:
    from ...reports.document import Column, figure_columns, word_column
    from ..tables import print_table

    votes = sum(rating.count for rating in result.ratings) // 2
    close = {name for name, _ in result.too_close} if result.resamples else set[str]()
    flagged = any(rating.flags for rating in result.ratings)
    columns = [
        Column("Rank"),
        word_column("Player"),
        *figure_columns("Rating", "95% interval", "Ranks", "Votes"),
    ]
    if flagged:
        columns.append(word_column("Flags"))
    print_table(
        f"{count(len(result.ratings), 'player')}, {count(votes, 'vote')}",
        columns,
        [
            [
                f"{r.rank}{'~' if r.name in close else ' '}",
                r.name,
                f"{r.rating:.0f}",
                "-" if r.low is None else f"{r.low:.0f} to {r.high:.0f}",
                str(r.best_rank) if r.best_rank == r.worst_rank else f"{r.best_rank}-{r.worst_rank}",
                f"{r.count:,}",
                *([", ".join(r.flags)] if flagged else []),
            ]
            for r in result.ratings
        ],
    )
    if result.resamples:
        say("", f"Intervals are from {result.resamples:,} resamples of {count(result.clusters, unit)}.")
    if close:
        say("~ Too close to call against the next player.")
    if result.more_clusters:
        more = count(result.more_clusters, f"more {unit}")
        say(f"If their gap holds, about {more} would separate the top two.")


COMMANDS: Commands = {rate: ["rate votes.csv", "rate battles.jsonl --by question_id --csv ratings.csv"]}
