"""The report document as a page. Every value is escaped, and its policy allows only the player's
script, and no request.
"""

from collections.abc import Callable
from functools import cache
from itertools import count as counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...engine.activity import step
from ...engine.inert import inert
from ...engine.wording import count
from ..document import Block, Caution, Chart, Collection, Document, Notice, spans
from ..player.embedding import player, policy_hash
from .links import Links
from .matches import with_matches
from .svg import svg_of
from .tables import column_classes, group_spans, split_for_paper


def _finalize(value: Any) -> Any:
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _kind(block: Block) -> str:
    return type(block).__name__


def _banners(document: Document) -> list[Block]:
    """For the top of a page of several runs, where a warning has to say which it is about. A notice does so itself."""
    return [
        Caution(f"{document.title}: {block.text}") if isinstance(block, Caution) else block
        for block in document.opening
        if isinstance(block, Caution | Notice)
    ]


_FILTERS: dict[str, Callable[..., Any]] = {
    "kind": _kind,
    "banners": _banners,
    "spans": spans,
    "count": count,
    "column_classes": column_classes,
    "group_spans": group_spans,
    "split_for_paper": split_for_paper,
}


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= _FILTERS
    return templates


def render(report: Collection) -> str:
    numbers = counter(1)

    def new_id() -> str:
        return f"part-{next(numbers)}"

    def svg(chart: Chart, narrow: bool = False) -> Markup:
        return svg_of(chart, new_id(), narrow)

    report, matches = with_matches(report)
    style = _templates().get_template("page.css").render()
    styles, scripts = policy_hash(style), "'none'"
    if matches:
        styles, scripts = f"{styles} {player().style_hash}", player().script_hash
    policy = (
        f"default-src 'none'; style-src {styles}; script-src {scripts}; base-uri 'none'; form-action 'none'"
    )
    page = _templates().get_template("page.html")
    played = [*(match.html for match in matches.values()), player().html] if matches else []
    shown = {"report": report, "style": Markup(style), "policy": Markup(policy), "played": played}
    with step("Drawing the page"):
        return page.render(**shown, new_id=new_id, svg=svg, links=Links(matches.keys())) + "\n"
