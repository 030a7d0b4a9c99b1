"""How a page comes to hold matches that play: `embed` each match, and include `player()` once.

    found = embed(library, 107, release, prefix="r2", limit=budget - used)
    if isinstance(found, Embedded): ...  # put `found.html` anywhere in the body; it takes `found.size` bytes
    else: ...                            # say `found.reason` where the link would have been

Put `player().html` at the end of the body, and add its two hashes to the page's policy. A plain link to
`#r2m107` or `#r2m107e39` then opens the player over the page, and Back or Escape returns to where the reader
was. The player lives in a shadow tree, so its styles and the page's do not meet.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ..browsing.library import Library
from ..browsing.match_list import read_row
from ..browsing.story import Story
from ..release import EVERYTHING, Release
from .match_data import MatchData, match_data
from .texts import TooLargeError, as_json

MATCH_LIMIT = 8_000_000  # bytes


class Embedded(NamedTuple):
    address: str  # such as "r2m107". The address of an event adds "e39".
    html: Markup  # data, which shows nothing by itself
    size: int  # of `html`, in bytes


class LeftOut(NamedTuple):
    reason: str
    too_large: bool = False  # otherwise the release withholds it


class Player(NamedTuple):
    html: Markup  # its frame, its style and its script
    script_hash: str  # for the policy's script-src, with its quotes: 'sha256-...'
    style_hash: str  # likewise, for style-src


def embed(
    library: Library, match: int, release: Release = EVERYTHING, prefix: str = "", limit: int = MATCH_LIMIT
) -> Embedded | LeftOut:
    """One match in at most `limit` bytes. Raises InputError if the library does not hold it.

    Prompts, reasoning and perspectives that do not fit are left out, and the player says so.
    """
    found = embed_with_data(library, match, release, prefix, limit)
    return found if isinstance(found, LeftOut) else found[0]


def embed_with_data(
    library: Library, match: int, release: Release, prefix: str, limit: int
) -> tuple[Embedded, MatchData] | LeftOut:
    row = library.find(match)
    replay = read_row(row)
    if reason := release.why_match(replay):
        return LeftOut(reason)
    try:
        data = match_data(library, Story(replay, row.damage), release, min(limit, MATCH_LIMIT))
    except TooLargeError:
        return LeftOut(f"its events alone take more than {min(limit, MATCH_LIMIT):,} bytes", too_large=True)
    address = f"{prefix}m{match}"
    element = Markup('<script type="application/json" data-match="{}">{}</script>')
    html = element.format(address, Markup(as_json(data)))
    return Embedded(address, html, len(html.encode())), data


def asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def policy_hash(source: str) -> str:
    """What a Content-Security-Policy names to allow the inline script or style `source`."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@cache
def player() -> Player:
    style = "".join(map(asset, ("colours.css", "boards.css", "player.css")))
    script = asset("player.js")
    frame = f'<template id="player-frame"><style>{style}</style>{asset("player.html")}</template>'
    html = f'{frame}<script type="module">{script}</script>'
    return Player(Markup(html), policy_hash(script), policy_hash(style))
