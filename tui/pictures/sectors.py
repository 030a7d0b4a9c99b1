"""What the pictures of Dark Forest and First Contact share: the stars, the holdings and the lists."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from ...reports.knowledge.sky import Sector, Sky, latest, round_words, star_marks
from .charts import charts
from .scene import Scene, beside, padded

# Where one cell stands for several stars, the first of these that applies is drawn.
_MARKS = {
    "✕": ("destroyed", "bold red"),
    "◆": ("strike on home", "bold red"),
    "●": ("home", "bold green"),
    "▼": ("strike", "bold red"),
    "!": ("named", "bold magenta"),
    "?": ("claimed", "bold magenta"),
    "○": ("possible", "cyan"),
    "·": ("", "dim"),
}
_SYMBOLS = {name: mark for mark, (name, _) in _MARKS.items()}
_BARS = "▁▂▃▄▅▆▇█"


def seat_rows(scene: Scene, sky: Sky, beside_them: int = 0) -> tuple[list[Text], list[Text]]:
    """A heading and a row for each seat, with its stars and holdings; and the legend of those and of the lists.

    `beside_them` cells are left free at the right.
    """
    names, figures = scene.labels(), _figures(scene, sky)
    left = scene.width - beside_them - names[0].cell_len - 1 - (figures[0].cell_len + 1 if figures else 0)
    stars, marks = _stars(scene, sky, left)
    legend = [
        Text.assemble((mark, style), (f" {_meaning(scene, mark)}", "dim"))
        for mark, (name, style) in _MARKS.items()
        if name and mark in marks
    ]
    return beside(names, stars, figures), legend + _keys(scene, sky)


def title(scene: Scene, sky: Sky) -> Text:
    return Text(round_words(scene, sky), "bold")


def _meaning(scene: Scene, mark: str) -> str:
    return "on shortest list" if mark == "○" and scene.referee else _MARKS[mark][0]


def _stars(scene: Scene, sky: Sky, room: int) -> tuple[list[Text], set[str]]:
    """A ruler and the sectors, and the marks that they use."""
    count, room = scene.options["stars"], max(room, 4)
    size, each = max(1, min(3, room // count)), -(-count // room)
    firsts = range(1, count + 1, each)
    step = next(n for n in (1, 2, 4, 8) if n * size > len(str(count)))
    ruler = ""
    for index, star in list(enumerate(firsts))[::step]:
        start = index * size + (2 - len(str(star)) if size == 3 else 0)
        if start + len(str(star)) <= size * len(firsts):
            ruler = ruler.ljust(start) + str(star)
    rows, used, rank = [Text(ruler, "dim")], set[str](), list(_MARKS).index
    for seat in range(scene.seats):
        marks, row = star_marks(scene, sky, seat), Text()
        for first in firsts:
            mark = min((_SYMBOLS[marks.get(star, "")] for star in range(first, first + each)), key=rank)
            used.add(mark)
            row.append(f"{mark:^{size}}", _MARKS[mark][1])
        rows.append(row)
    return padded(rows), used


def _figures(scene: Scene, sky: Sky) -> list[Text]:
    if not any(sector.energy for sector in sky.sectors):
        return []
    wide = scene.width >= 110 or scene.width >= 3 * scene.options["stars"] + 36

    def column(heading: str, values: Sequence[int | None]) -> list[Text]:
        cells = [Text("?", "dim") if value is None else Text(f"{value:d}") for value in values]
        return padded([Text(heading, "dim"), *cells], right=True)

    columns = [
        column("energy" if wide else " en", [latest(sector.energy) for sector in sky.sectors]),
        column("tech" if wide else "te", [latest(sector.tech) for sector in sky.sectors]),
    ]
    if scene.referee and scene.width >= 60:
        columns.append(column("score", [sector.score for sector in sky.sectors]))
    flags = [Text(" "), *(_flags(scene, seat, sector) for seat, sector in enumerate(sky.sectors))]
    return beside(*columns, padded(flags))


def _flags(scene: Scene, seat: int, sector: Sector) -> Text:
    flags = Text()
    if sector.alive and (sector.armed or sector.exposed):
        flags.append(*(("E", "bold red") if sector.exposed else ("A", "bold magenta")))
    if sector.energy and not scene.referee and (seat != scene.me or not sector.alive):
        flags.append(f"@{max(sector.energy):d}", "dim")
    return flags


def lists(scene: Scene, sky: Sky) -> list[Text]:
    """How many stars are left in each row's sector, for each holder of a list."""
    full = scene.options["stars"]
    styles: dict[int | None, str] = {full: "dim", 1: "bold red"}

    def column(heading: str, sizes: Sequence[int | None]) -> list[Text]:
        cells = [Text(heading, "dim")]
        for sector, size in zip(sky.sectors, sizes, strict=True):
            style = styles.get(size, "")
            cells.append(Text(f"{size:d}", style) if size and sector.alive else Text("-", "dim"))
        return padded(cells, right=True, least=len(str(full)))

    def held_by(holder: int) -> list[int | None]:
        return [len(sector.lists.get(holder, ())) for sector in sky.sectors]

    if scene.referee and sky.sectors[0].energy:
        return beside(*(column(f"{'' if n else 'by '}{n}", held_by(n)) for n in range(scene.seats)))
    if scene.me is not None and sky.known_to:
        return beside(column("you→", held_by(scene.me)), column("→you", sky.known_to))
    return []


def trends(scene: Scene, sky: Sky, room: int) -> list[Text]:
    """Energy and tech by round, each on one scale for all seats."""
    rounds = scene.options["rounds"] + 1
    length = min(rounds, (room - 1) // 2)
    if length < min(rounds, 4) or room < 11:
        return []
    columns: list[list[Text]] = []
    for heading, style, every in (
        ("energy", "green", [sector.energy for sector in sky.sectors]),
        ("tech", "cyan", [sector.tech for sector in sky.sectors]),
    ):
        top = max([1, *(value for series in every for value in series.values())])
        rows = [Text(heading, "dim")]
        for series in every:
            cells = [" "] * length
            for played, value in series.items():
                cells[played * length // rounds] = _BARS[value * (len(_BARS) - 1) // top]
            rows.append(Text("".join(cells), style))
        columns.append(padded(rows))
    return beside(*columns)


def lists_and_charts(scene: Scene, sky: Sky, height: int) -> list[Text]:
    """For a tall screen. Each chart takes `height` rows and three more."""
    rows: list[Text] = []
    if sizes := lists(scene, sky):
        rows += [Text("Stars left on each list", "dim"), *beside(scene.labels(), sizes), Text()]
    for heading, style, every in (
        ("Energy by round", "green", [sector.energy for sector in sky.sectors]),
        ("Tech by round", "cyan", [sector.tech for sector in sky.sectors]),
    ):
        if any(every):
            rows += [*charts(scene, heading, style, every, scene.options["rounds"] + 1, height), Text()]
    return rows


def lists_and_trends(scene: Scene, sky: Sky) -> list[Text]:
    """As rows of their own, where they have no room beside the stars."""
    if not (sizes := lists(scene, sky)):
        return []
    numbers = [Text(), *(Text(str(seat), "bold") for seat in range(scene.seats))]
    rows = beside(scene.labels() if scene.width >= 60 else numbers, sizes)
    return beside(rows, trends(scene, sky, scene.width - rows[0].cell_len - 2), gap=2)


def strike_news(scene: Scene, sky: Sky) -> list[Text]:
    who = scene.who
    return [
        Text(
            f"Strike {who(s['seat'])}→{who(s['target'])} star {s['star']:d}, lands round {s['lands']:d}",
            "red",
        )
        for s in sky.strikes
    ]


def trade_news(scene: Scene, sky: Sky) -> list[Text]:
    who, news = scene.who, list[Text]()
    if living := sky.living_pacts():
        news.append(Text("Pacts " + " ".join(f"{who(a)}={who(b)}" for a, b in living), "green"))
    if sky.trades and not scene.referee:
        trades: list[str] = []
        for (a, b), times in sorted(Counter(sky.trades).items()):
            pair = f"{who(a)}+{who(b)}"
            trades.append(f"{pair}({times})" if times > 1 else pair)
        news.append(Text("Trades " + " ".join(trades)))
    return news


def _keys(scene: Scene, sky: Sky) -> list[Text]:
    flags = "".join(_flags(scene, seat, sector).plain for seat, sector in enumerate(sky.sectors))
    keys = [key for key in ("A dead hand", "E exposed", "@ as of round") if key[0] in flags]
    if scene.referee and sky.sectors[0].energy:
        keys.append("by N: stars on N's list")
    elif sky.known_to:
        keys.append("→ stars on a list")
    return [Text(key, "dim") for key in keys]
