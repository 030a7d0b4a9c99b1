"""The commands that open a screen."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...engine.activity import paused
from ..output import MATCH, Commands, RunOrPacket, count, need_terminal, program, say, shell


def view(
    path: Annotated[Path, Argument(help="A run (even one being played), a packet or a replay file.")],
    match: Annotated[
        str | None,
        Option(metavar=MATCH, help="Open this match at once. An id such as m3e26 opens that event."),
    ] = None,
    seat: Annotated[int | None, Option(min=0, help="With --match: from this seat's perspective.")] = None,
    event: Annotated[int | None, Option(min=0, help="With --match: at this event.")] = None,
    light: Annotated[bool, Option("--light", help="Start in the light theme.")] = False,
) -> None:
    """Browse standings and step through matches, as the referee or as any seat."""
    from ...engine import InputError
    from ...engine.ids import moment_of
    from ...reports.browsing.library import Library
    from ...reports.browsing.match_list import read_row
    from ...tui.viewer.app import ViewerApp

    if seat is not None and match is None:
        raise InputError("--seat needs --match.")
    if event is not None and match is None:
        raise InputError("--event needs --match.")
    moment = None if match is None else moment_of(match, event)
    library = Library(path)
    first = moment and library.find(moment.match)
    if first and seat is not None and seat >= len(first.seats):
        raise InputError(f"--seat must be from 0 to {len(first.seats) - 1} in match {first.match}.")
    if first and moment:
        moment.check_within(len(read_row(first).frames))
    need_terminal("view", f"For text, use: {program()} show {shell(path)}")
    app = ViewerApp(library, first, seat, light, moment and moment.event)
    with paused():
        app.run()
    raise SystemExit(app.return_code)


def review(
    run: RunOrPacket,
    voter: Annotated[str, Option(help="Who votes. Each voter continues where it left off.")] = "reviewer",
    sample: Annotated[int, Option(min=1, max=10_000, help="How many pairs to offer.")] = 30,
    at_random: Annotated[bool, Option("--random", help="A random sample, not disputed cases first.")] = False,
    seed: Annotated[str, Option(help="Of the sample.")] = "0",
    instructions: Annotated[str | None, Option(help="What the voter is asked to look for.")] = None,
    sees: Annotated[
        Literal["seat", "public", "all"], Option(help="What is shown of a game: seat, public or all.")
    ] = "seat",
    outcome: Annotated[bool, Option("--outcome", help="Also show the final scores.")] = False,
    name: Annotated[str, Option(help="The judge that the votes are stored as.")] = "human",
) -> None:
    """Vote blind on pairs. The votes become one more judge."""
    from ...records.saved import SavedRun
    from ...reports.agreement import disputed_items
    from ...tournaments.judging.human_votes import INSTRUCTIONS, Terms, reviewing
    from ...tui.review import ReviewApp

    saved = SavedRun(run)
    need_terminal("review", "Votes cast elsewhere come in with `darkforest import answers --verdicts`.")
    terms = Terms(name, instructions or INSTRUCTIONS, sees, outcome)
    with (
        reviewing(saved, terms, voter, sample, seed, () if at_random else disputed_items(saved)) as votes,
        paused(),
    ):
        ReviewApp(votes).run()
    if votes.votes:
        stored = f"Saved {count(votes.votes, 'vote')} as the judge {votes.terms.name!r}."
        say(f"{stored} To compare: {program()} compare {shell(run)}")
    else:
        say("No vote was cast.")


COMMANDS: Commands = {
    view: ["view runs/first", "view runs/first --match 3 --seat 1"],
    review: ["review runs/first --voter ada --sample 20"],
}
