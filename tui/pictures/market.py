"""The tables of First Contact's offers."""

from collections.abc import Sequence

from rich.text import Text

from ...reports.knowledge.market import Market, Offer
from .scene import FALSE, Scene, beside, padded

_FATES = {"accepted": "green", "challenged": "magenta", "lapsed": "dim"}
TRUTHS = {True: ("✓", "green"), False: (FALSE, "bold red"), None: ("?", "dim")}


def offer_table(scene: Scene, offers: Sequence[Offer | None], answered: bool = False) -> list[Text]:
    """A heading and a row for each offer, which is blank for None. Empty if there are no rows."""
    if not offers:
        return []
    headings = ("past" if answered else "offer", "says", "true", "read", "ask", "")
    rows = [_cells(scene, offer) if offer else [Text()] * len(headings) for offer in offers]
    columns = [
        padded([Text(heading, "dim"), *cells], right=0 < place < 5, least=5 * (place == 0))
        for place, (heading, *cells) in enumerate(zip(headings, *rows, strict=True))
    ]
    return beside(*columns)


def _cells(scene: Scene, offer: Offer) -> list[Text]:
    says, cargo, reading, ask = (
        Text("?", "dim") if value is None else Text(f"{value:d}")
        for value in (offer.declare, offer.cargo, offer.reading, offer.ask)
    )
    if offer.true is False or (offer.true and offer.declare is None):
        mark, style = TRUTHS[offer.true]
        says = Text(mark + says.plain.strip("?"), style)
    asked = offer.target == scene.me and offer.fate is None
    parties = Text(f"{scene.who(offer.seat)}→{scene.who(offer.target)}", "bold cyan" if asked else "cyan")
    last = Text(offer.fate, _FATES[offer.fate]) if offer.fate else Text("P" * bool(offer.peace), "green")
    return [parties, says, cargo, reading, ask, last]


def offer_history(scene: Scene, market: Market) -> list[Text]:
    """Every offer that is known, by seller and round. A long match shows its latest rounds."""
    labels = scene.labels()
    fit = (scene.width - labels[0].cell_len) // (max(2, len(str(scene.options["rounds"]))) + 1)
    last = min(scene.options["rounds"] - 1, max(market.round, fit))
    columns: list[list[Text]] = []
    for made in range(max(1, last - fit + 1), last + 1):
        cells = [Text(f"{made:d}", "dim")]
        for offer in (market.offers.get((made, seat)) for seat in range(scene.seats)):
            fate = (offer.fate[0], _FATES[offer.fate]) if offer and offer.fate else ""
            cells.append(Text.assemble(TRUTHS[offer.true], fate) if offer else Text("·", "dim"))
        columns.append(padded(cells, least=2))
    key = f"Offers by round: ✓ true, {FALSE} false; a accepted, c challenged, l lapsed"
    return [Text(key, "dim"), *beside(labels, *columns)]
