"""The publication review on the command line: its flags, and its findings. A packet and a page share both."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from .output import CHECK_FAILED, count, say, say_json

if TYPE_CHECKING:
    from ..packets.review import Objection

_LISTED = 30

Include = Annotated[
    list[str] | None,
    Option(metavar="KIND", help="Publish these too: replies, reasoning, errors, endpoints, voters, tasks."),
]
Withhold = Annotated[
    list[str] | None,
    Option(
        metavar="WHAT",
        help="A kind of content, match:3, match:3-8, NAME/match:3, or whatever holds a finding, by its id.",
    ),
]
Accept = Annotated[list[str] | None, Option(metavar="ID", help="Publish a finding as it is.")]
Pattern = Annotated[list[str] | None, Option(metavar="REGEX", help="Text of your own that must not go out.")]


def review_keywords(include: Include, withhold: Withhold, accept: Accept, pattern: Pattern) -> dict[str, Any]:
    """Those flags that were given, as the keywords of `export` and of the functions that write pages."""
    flags = {"include": include, "withhold": withhold, "accept": accept, "patterns": pattern}
    return {name: given for name, given in flags.items() if given}


@contextmanager
def findings_shown(as_json: bool) -> Generator[None]:
    """A finding is a check that failed, and no bad input."""
    from ..packets.review import ExportBlocked

    try:
        yield
    except ExportBlocked as blocked:
        if as_json:
            say_json({"status": "blocked", "findings": list(map(asdict, blocked.findings))})
        else:
            _print_findings(blocked.findings)
        raise Exit(CHECK_FAILED) from None


def _print_findings(findings: "list[Objection]") -> None:
    say(f"Blocked by {count(len(findings), 'finding')}. Nothing was written.")
    for each in findings[:_LISTED]:
        more = f", and {count(each.places - 1, 'other place')}" if each.places > 1 else ""
        allowed = {"--withhold": each.can_withhold, "--accept": each.can_accept}
        ways = [f"{flag} {each.id}" for flag, is_allowed in allowed.items() if is_allowed]
        fixed = (
            "" if each.can_withhold else " (it is in a public field of the record, so it cannot be withheld)"
        )
        say("", f"{each.id}  {each.what} in {each.place}{more}", f"          {each.excerpt}")
        say(f"          {' or '.join(ways) or 'This run cannot be exported'}{fixed}")
    if len(findings) > _LISTED:
        say("", f"... and {len(findings) - _LISTED:,} more. --json lists them all.")
    say("", "Withholding text in a match withholds its whole deal.")
