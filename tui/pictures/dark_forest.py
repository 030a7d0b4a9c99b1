"""Dark Forest: a row of stars for each sector, who has narrowed whom down, and what is in the air."""

from rich.text import Text

from ...reports.knowledge.sky import Sky
from . import sectors
from .charts import chart_room
from .scene import Scene, beside, flow, lines


def draw(scene: Scene) -> Text:
    sky = Sky(scene)
    rows, legend = sectors.seat_rows(scene, sky)
    lists = sectors.lists(scene, sky)
    # It depends on the screen alone, so that the layout keeps still from one event to the next.
    tall = min(8, (scene.height - 2 * scene.seats - 17) // 2)
    if tall >= 3 and chart_room(scene) >= 6:
        rows = [Text(), *rows, Text(), *sectors.lists_and_charts(scene, sky, tall)]
    elif lists and (spare := scene.width - rows[0].cell_len - lists[0].cell_len - 4) >= 22:
        rows = beside(rows, lists, sectors.trends(scene, sky, spare), gap=2)
    else:
        rows += sectors.lists_and_trends(scene, sky)
    news = [*sectors.strike_news(scene, sky), *_offers(scene, sky), *sectors.trade_news(scene, sky)]
    return lines([sectors.title(scene, sky), *rows, *flow(news, scene.width), *flow(legend, scene.width)])


def _offers(scene: Scene, sky: Sky) -> list[Text]:
    news: list[Text] = []
    for offer in sky.offers:
        terms = f"{offer['price']:d}{' + peace' if offer['peace'] else ''}"
        news.append(Text(f"Offer {scene.who(offer['seat'])}→{scene.who(offer['target'])} {terms}", "cyan"))
    return news
