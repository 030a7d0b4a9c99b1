"""How a page comes to hold matches that play: `embed` each match, and include `player()` once.

    found = embed(library, 107, release, prefix="r2", limit=budget - used)
    if isinstance(found, Embedded): ...  # put `found.html` anywhere in the body; it takes `found.size` bytes
    else: ...                            # say `found.reason` where the link would have been

Put `player().html` at the end of the body, and add its two hashes to the page's policy. A plain link to
`#r2m107` or `#r2m107e39` then opens the player over the page, and Back or Escape returns to where the reader
was. The player lives in a shadow tree, so its styles and the page's do not meet.
"""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from ..browsing.library import Library
from ..browsing.match_list import read_row
from ..browsing.story import Story
from ..release import EVERYTHING, Release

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
    """One match in at most `limit` bytes. Raises InputError if the library does not hold it."""
    row = library.find(match)
    story = Story(read_row(row), row.damage)
    if reason := release.why_match(story.replay):
        return LeftOut(reason)
    address = f"{prefix}m{match}"
    html = _element(address, {"match": match})
    size = len(html.encode())
    return Embedded(address, html, size) if size <= limit else LeftOut("It is too large.", too_large=True)


def _element(address: str, data: Any) -> Markup:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Markup('<script type="application/json" data-match="{}">{}</script>').format(address, Markup(text))


def asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def policy_hash(source: str) -> str:
    """What a Content-Security-Policy names to allow the inline script or style `source`."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@cache
def player() -> Player:
    style, script = asset("boards.css"), ""
    html = f'<template id="player-frame"><style>{style}</style></template><script type="module">{script}</script>'
    return Player(Markup(html), policy_hash(script), policy_hash(style))
