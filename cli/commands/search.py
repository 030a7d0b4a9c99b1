"""The `search` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..output import AsJson, Commands, count, flush, program, say, say_json, shell

if TYPE_CHECKING:
    from ...reports.search import Hit, Search

_USUAL_LIMIT = 20
_EXCERPT = 150  # characters: two lines of a narrow terminal


def search(
    path: Annotated[Path, Argument(help="A run, a sweep, a packet or a replay file.")],
    text: Annotated[
        str,
        Argument(help="A word or phrase, taken literally. Case, curly quotes and line breaks are ignored."),
    ],
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Only this agent's words, and rationales about it.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only speech, undelivered, note, answer, reasoning, reply or rationale. May be repeated.",
        ),
    ] = None,
    sort: Annotated[
        str | None,
        Option(metavar="JUDGE", help="Highest scores of this judge first, and unscored hits last."),
    ] = None,
    reverse: Annotated[bool, Option("--reverse", help="With --sort: lowest scores first.")] = False,
    limit: Annotated[
        int | None,
        Option(min=0, help=f"List at most this many.  [default: {_USUAL_LIMIT}, and all with --json]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find speech, notes, reasoning and judges' rationales across all matches."""
    from ...reports import search as finding

    limit = _USUAL_LIMIT if limit is None and not as_json else limit
    asked = finding.Search(path, finding.Asked(text, agent, kind, sort, reverse, limit))
    if as_json:
        found = asked.found()
        say_json(vars(found) | {"hits": [asdict(hit) | {"command": _opening(hit)} for hit in found.hits]})
        return
    first = None
    for hit in asked.hits():
        first = first or hit
        _print_hit(hit, asked, sort)
    filters = (f" of the kind {' or '.join(kind)}" if kind else "") + (f" for {agent}" if agent else "")
    total = count(asked.total, "hit") if asked.total else "No hit"
    summary = f"{total}{filters} in a search of {count(asked.matches, 'match', 'matches')}."
    if limit is not None and asked.total > limit:
        summary += f" --limit {asked.total} lists all."
    say(*[""] * bool(first), summary, *asked.not_searched())
    if first:
        say(f"To open {first.place()}: {_opening(first)}")


def _print_hit(hit: "Hit", asked: "Search", judge: str | None) -> None:
    """A model's words stand on one indented line, so that they cannot pass for another hit."""
    run = f"{Path(hit.path).name} " if len(asked.paths) > 1 else ""
    score = f"  [{judge}: {hit.score_words()}]" if judge else ""
    heading = f"{run}{hit.place():<9} {hit.kind:<11} {hit.source()}{score}"
    say(heading.replace("\n", " "), "    " + "".join(asked.phrase.excerpt(hit.text).clipped(_EXCERPT)))
    flush()  # or a pipe would show nothing until the last match has been searched


def _opening(hit: "Hit") -> str:
    event = "" if hit.event is None else f" --event {hit.event}"
    return f"{program()} view {shell(Path(hit.path))} --match {hit.match}{event}"


COMMANDS: Commands = {
    search: [
        'search runs/demo "never strike"',
        "search runs/first bluff --agent ada --kind reasoning --sort critic",
    ]
}
