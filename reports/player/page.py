"""One match as a page of its own. Without script, and on paper, it is a transcript."""

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ...engine import InputError
from ...engine.ids import Moment
from ...engine.wording import some
from ..browsing.library import Library
from ..release import EVERYTHING, Release
from .embedding import MATCH_LIMIT, LeftOut, asset, embed_with_data, player, policy_hash
from .texts import text_of

TRANSCRIPT_LIMIT = 200_000  # characters of events, which the page holds a second time


def render_match(
    library: Library, match: int, release: Release = EVERYTHING, event: int | None = None
) -> str:
    """The page opens at `event`. Raises InputError if that is not there, or the match is withheld or too large."""
    found = embed_with_data(library, match, release, "", MATCH_LIMIT)
    if isinstance(found, LeftOut):
        raise InputError(
            f"{library.path}: match {match} cannot go into a page: {found.reason}. "
            + _remedy(library, match, release, found)
        )
    embedded, data = found
    entries, all_steps = data["texts"], data["views"][0]["steps"]
    Moment(match, event).check_within(len(all_steps))
    steps = [step for step in all_steps if step.words is not None]
    # As in the player, an event without words is shown by the last one that has any.
    opening = None if event is None else next((step for step in steps[::-1] if step.event <= event), None)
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
        opens_at=event or 0,
        opening=opening,
        unprinted=len(steps) - printed,
        last_board=Markup(text(all_steps[-1].board)) if all_steps else "",
        text=text,
        embedded=embedded,
        player=player(),
        style=Markup(style),
        policy=Markup(policy),
    )


def _remedy(library: Library, match: int, release: Release, left_out: LeftOut) -> str:
    remedy = "Leave out --html to read it as text"
    if left_out.too_large or library.run is None:
        return f"{remedy}."
    if why := release.why_kind("matches"):
        return f"{remedy}, or give --include tasks." if "tasks" in why else f"{remedy}."
    schedule = library.run.plan.schedule
    deal = schedule.deal(match)
    remedy += ", or change --withhold."
    if len(matches := schedule.matches_in(deal)) == 1:
        return remedy
    return (
        f"Matches {some([*map(str, matches)], 10)} share deal {deal}, and a deal is withheld whole. {remedy}"
    )
