"""First Contact: Dark Forest's sectors, with each offer's declaration beside its cargo and its reading."""

from collections import Counter
from dataclasses import replace

from rich.text import Text

from ...reports.knowledge.market import Market, Offer, last_answered
from ...reports.knowledge.sky import Sky
from . import sectors
from .charts import chart_room
from .market import TRUTHS, offer_history, offer_table
from .scene import Scene, beside, flow, lines, padded

_OFFER = 26  # cells in the row of an open offer
_ANSWERED = 36  # and of one with its fate


def draw(scene: Scene) -> Text:
    sky, market = Sky(scene), Market(scene)
    waiting = [offer for offer in market.offers.values() if offer.fate is None]
    # It depends on the screen alone, so that the layout keeps still from one event to the next.
    spare = scene.height - 4 * scene.seats - 12
    if spare >= 0 and scene.width >= 68:
        rows, legend = sectors.seat_rows(scene, sky)
        rows = [Text(), *rows, Text(), *_all_offers(scene, market, waiting), Text()]
        rows += [*offer_history(scene, market), Text()]
        if (tall := min(6, spare // 2 - 4)) >= 3 and chart_room(scene) >= 6:
            rows += sectors.lists_and_charts(scene, sky, tall)
        else:
            rows += sectors.lists_and_trends(scene, sky)
    else:
        rows, legend = _short(scene, sky, market, waiting)
    if any(offer.true is False for offer in market.offers.values()):
        legend.insert(0, Text.assemble(TRUTHS[False], (" false", "dim")))
    if any(offer.peace for offer in waiting):
        legend.append(Text("P with peace", "dim"))
    news = [*_raids(scene, market), *sectors.strike_news(scene, sky), *sectors.trade_news(scene, sky)]
    news += _false_declarations(scene, market)
    return lines([_title(scene, sky, market), *rows, *flow(news, scene.width), *flow(legend, scene.width)])


def _short(scene: Scene, sky: Sky, market: Market, waiting: list[Offer]) -> tuple[list[Text], list[Text]]:
    """The rows and the legend where height is scarce. The open offers must be seen without scrolling."""
    answered = offer_table(scene, last_answered(market), answered=True)
    if scene.referee and scene.width >= 72:
        by_seat = {offer.seat: offer for offer in waiting}
        offers = offer_table(scene, [by_seat.get(seat) for seat in range(scene.seats)])
        rows, legend = sectors.seat_rows(scene, sky, _OFFER + 1)
        rows = beside(rows, padded(offers, least=_OFFER))
    else:
        rows, legend = sectors.seat_rows(scene, sky)
        offers = offer_table(scene, waiting)
        rows = [*offers, *rows] if scene.height < scene.seats + 6 else [*rows, *offers]
    if scene.width < 72:
        return [*rows, *answered, *sectors.lists_and_trends(scene, sky)], legend
    lists = sectors.lists_and_trends(replace(scene, width=scene.width - _ANSWERED - 2), sky)
    return [*rows, *_side_by_side(answered, lists, _ANSWERED)], legend


def _title(scene: Scene, sky: Sky, market: Market) -> Text:
    title = sectors.title(scene, sky)
    if scene.me in market.cargo and market.round < scene.options["rounds"]:
        title.append(f" · your cargo {market.cargo[scene.me]:d}", "cyan")
    elif scene.referee and market.cargo:
        values = " ".join(f"{market.cargo[seat]:d}" for seat in sorted(market.cargo))
        title.append(f" · cargo{' by seat' * (scene.width >= 60)} {values}", "cyan")
    return title


def _all_offers(scene: Scene, market: Market, waiting: list[Offer]) -> list[Text]:
    """As tall as if every seat had made one."""
    left = offer_table(scene, waiting) or [Text("No offer is open", "dim")]
    left += [Text()] * (scene.seats + 1 - len(left))
    return _side_by_side(left, offer_table(scene, last_answered(market), answered=True), _OFFER + 2)


def _side_by_side(left: list[Text], right: list[Text], least: int) -> list[Text]:
    height = max(len(left), len(right))
    left, right = ([*rows, *[Text()] * (height - len(rows))] for rows in (left, right))
    return beside(padded(left, least=least), right, gap=2)


def _raids(scene: Scene, market: Market) -> list[Text]:
    news: list[Text] = []
    for raid in market.raids:
        if raid.round >= market.round - 1:
            by = f" by {'+'.join(map(scene.who, raid.attackers))}" if raid.attackers else ""
            lost = "" if raid.lost is None else f", lost {raid.lost:d}"
            news.append(Text(f"Raid on {scene.who(raid.seat)} star {raid.star:d}{by}{lost}", "bold red"))
    return news + _tally(scene, "Raided", [raid.seat for raid in market.raids])


def _false_declarations(scene: Scene, market: Market) -> list[Text]:
    false = [offer.seat for offer in market.offers.values() if offer.true is False]
    return _tally(scene, "False offers" if scene.referee else "Known false", false)


def _tally(scene: Scene, heading: str, seats: list[int]) -> list[Text]:
    counts = " ".join(f"{scene.who(seat)}({count})" for seat, count in sorted(Counter(seats).items()))
    return [Text(f"{heading} {counts}", "red")] if seats else []
