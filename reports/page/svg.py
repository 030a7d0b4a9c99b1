"""A matplotlib figure as SVG that can stand inline, beside others, under a policy that forbids inline styles."""

import io
import re
import warnings
from typing import Any
from xml.etree import ElementTree

from blake3 import blake3
from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure

from ...engine.inert import inert
from ..charts.style import FAINT, INK, RULE
from ..document import Chart

_WIDTH, _NARROW_WIDTH = 8.6, 4.2  # inches
_STYLE = {
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "darkforest",  # ids are random without one
    "text.parse_math": False,  # or a name with two dollar signs is read as a formula
    "font.size": 8.5,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": FAINT,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.wspace": 0.05,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
_EXCESS_DIGITS = re.compile(r"(\.\d\d)\d+")
_REFERENCE = re.compile(r"url\(#(.*?)\)")


def svg_of(chart: Chart, place: str, narrow: bool = False) -> Markup:
    """It owes nothing to the user's matplotlibrc. `place` is unique on the page, and so its ids are too."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():  # pyright: ignore[reportUnknownMemberType]
        # The browser draws the glyphs; matplotlib only measures them.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_NARROW_WIDTH if narrow else _WIDTH, chart.height), layout="constrained")
        chart.draw(figure)
        return _inline(figure, place, chart.description)


def _inline(figure: Any, place: str, description: str) -> Markup:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    root = ElementTree.fromstring(text.getvalue())
    prefix, ids = blake3(place.encode()).hexdigest(5), dict[str, str]()

    def renamed(old: str) -> str:
        return ids.setdefault(old, f"f{prefix}-{len(ids)}")

    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [child for child in element if not child.tag.endswith("style")]
        element.tail, element.text = None, element.text if element.tag == "text" else None
        given = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        rules = (rule.partition(":") for rule in given.pop("style", "").split(";") if rule.strip())
        given |= {name.strip(): value.strip() for name, _, value in rules}
        given.pop("font-family", None)
        if (old := given.pop("id", None)) and element.tag != "g":
            given["id"] = renamed(old)
        if "href" in given:
            given["href"] = f"#{renamed(given['href'][1:])}"
        if "d" in given:
            given["d"] = _EXCESS_DIGITS.sub(r"\1", " ".join(given["d"].split()))
        element.attrib = {k: _REFERENCE.sub(lambda m: f"url(#{renamed(m[1])})", v) for k, v in given.items()}
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": inert(description)}
    # The serialiser has escaped every text and attribute.
    return Markup(ElementTree.tostring(root, encoding="unicode"))
