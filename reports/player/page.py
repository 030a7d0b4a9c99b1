"""One match as a page of its own. Without script, and on paper, it is a transcript."""

import os
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ...engine import InputError
from ..browsing.library import Library
from ..release import EVERYTHING, Release
from .embedding import MATCH_LIMIT, LeftOut, asset, embed_with_data, player, policy_hash
from .texts import text_of

TRANSCRIPT_LIMIT = 200_000  # characters of events, which the page holds a second time


def render_match(library: Library, match: int, release: Release = EVERYTHING) -> str:
    """Raises InputError if the match is not there, is withheld, or is too large."""
    found = embed_with_data(library, match, release, "", MATCH_LIMIT)
    if isinstance(found, LeftOut):
        remedy = " Leave out --html to read it as text." if found.too_large else ""
        raise InputError(f"{library.path}: match {match} cannot go into a page: {found.reason}.{remedy}")
    embedded, data = found
    entries, all_steps = data["texts"], data["views"][0]["steps"]
    steps = [step for step in all_steps if step.words is not None]
    room, printed = TRANSCRIPT_LIMIT, 0
    for step in steps:
        room -= sum(len(text_of(entries, each)) for each in (step.words, step.said) if each is not None)
        printed += room >= 0
    style = "".join(map(asset, ("colours.css", "boards.css", "transcript.css")))
    policy = (
        f"default-src 'none'; script-src {player().script_hash}; "
        f"style-src {player().style_hash} {policy_hash(style)}; base-uri 'none'; form-action 'none'"
    )
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)

    def text(number: int) -> str:
        return text_of(entries, number)

    return templates.from_string(asset("page.html")).render(
        **data,
        steps=steps[:printed],
        unprinted=len(steps) - printed,
        last_board=Markup(text(all_steps[-1].board)) if all_steps else "",
        text=text,
        embedded=embedded,
        player=player(),
        style=Markup(style),
        policy=Markup(policy),
    )


def write_match(
    library: Library, match: int, file: str | os.PathLike[str], release: Release = EVERYTHING
) -> None:
    """The page is rendered whole before the file is touched, and replaces nothing but an .html file."""
    check_target(Path(file))
    save_page(render_match(library, match, release), Path(file))


def check_target(file: Path) -> None:
    # A link is judged by what it leads to, since that is what would be replaced.
    if os.path.exists(file) and file.resolve().suffix.lower() != ".html":  # noqa: PTH110 (never raises)
        raise InputError(
            f"{file} exists and is not an .html file, so it is left as it is. Choose another path."
        )


def save_page(page: str, file: Path) -> None:
    """For a caller that has checked the target."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page.encode())
    except OSError as error:
        raise InputError(f"{file}: cannot be written ({error.strerror}). Choose another path.") from None
