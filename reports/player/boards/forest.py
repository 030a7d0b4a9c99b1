"""Dark Forest and First Contact: a map of the sectors with what passes between them, and each seat's holdings."""

from collections.abc import Sequence
from math import cos, sin, sqrt

from markupsafe import Markup

from ...knowledge.market import Market, Offer, last_answered
from ...knowledge.sky import Sky, latest, round_words, star_marks
from ...knowledge.told import Told
from .markup import (
    NOTHING,
    Content,
    Drawing,
    badge,
    chips,
    colour,
    false_mark,
    join,
    seat_label,
    table,
    tag,
)
from .shapes import WIDTH, Point, arrow, arrows, canvas, group, name_plate, path, ring, stamps, text

_GOLDEN_ANGLE = 2.399963  # radians; it spreads any number of stars evenly over a disc
_NUMBERED = 4  # a list of at most so many stars shows their numbers
# By the number of seats: the map's height, a sector's radius, and how near to the map's side its centre may be.
_LAYOUTS = {4: (350, 66, 96), 5: (400, 52, 64), 6: (400, 48, 62), 7: (410, 43, 56), 8: (420, 39, 54)}
_SAMPLES = 16  # the most points on a line of the chart
_LABEL = 12  # the height of a line's label
_SIGHT = "m-12 0h7m10 0h7m-12-12v7m0 10v7m0-12"
_DIAMOND = "m0-7 7 7-7 7-7-7zm0 7"
# By the name of a star's mark: its class, its outline and its key in the legend.
_MARKS = {
    "possible": ("maybe", "h0", "• may be home"),
    "home": ("home", "m0-9 2 7 7 2-7 2-2 7-2-7-7-2 7-2zm0 9", "✦ home"),
    "claimed": ("said", _DIAMOND, "◇ claimed to be home"),
    "named": ("said", "m-5-5h10v10h-10zm5 5", "□ named by a dead hand"),
    "strike": ("aim", _SIGHT, "✛ aimed at"),
    "strike on home": ("aim", _SIGHT, "✛ aimed at"),
    "destroyed": ("aim", "m-7-7 14 14m0-14-14 14m7-7", "✕ destroyed"),
}
_HOME = _MARKS["home"]


def dark_forest(told: Told) -> Drawing:
    sky = Sky(told)
    offers = [(offer["seat"], offer["target"]) for offer in sky.offers]
    news = [
        _between(o["seat"], o["target"], f"offer at {o['price']:d}{' with peace' * bool(o['peace'])}")
        for o in sky.offers
    ]
    details = [_holdings(told, sky, {}), _energy(told, sky), chips([*_strikes(sky), *news])]
    return Drawing(round_words(told, sky), _map(told, sky, offers), details)


def first_contact(told: Told) -> Drawing:
    sky, market = Sky(told), Market(told)
    waiting = [offer for offer in market.offers.values() if offer.fate is None]
    raids = [
        join([badge(raid.seat), f"raided at star {raid.star:d}", f", lost {raid.lost}" if raid.lost else ""])
        for raid in market.raids
        if raid.round >= market.round - 1
    ]
    drawn = _map(told, sky, [(offer.seat, offer.target) for offer in waiting])
    details = [
        _holdings(told, sky, market.cargo),
        _offers([*waiting, *last_answered(market)]),
        chips([*raids, *_strikes(sky)]),
    ]
    return Drawing(round_words(told, sky), drawn, details)


def _map(told: Told, sky: Sky, offers: Sequence[tuple[int, int]]) -> list[Markup]:
    """The drawing and its legend."""
    height, radius, inset = _LAYOUTS[max(told.seats, 4)]
    centres = ring(told.seats, (WIDTH // 2, height // 2), WIDTH // 2 - inset, height // 2 - radius - 23)
    stars = _stars(told.options["stars"], radius - 10)
    marks = [star_marks(told, sky, seat) for seat in range(told.seats)]

    def between(seat: int, target: int, bend: float) -> tuple[str, str]:
        return arrow(centres[seat], centres[target], (radius + 2, radius + 2), bend)

    def at_star(seat: int, target: int, star: int) -> tuple[str, str]:
        (x, y), (dx, dy) = centres[target], stars[star]
        return arrow(centres[seat], (x + dx, y + dy), (radius + 2, 12))

    pacts = "".join("M{} {}L{} {}".format(*centres[a], *centres[b]) for a, b in sky.living_pacts())
    links = {
        "scan": [between(seat, target, 0.04) for seat, target in sky.scans],
        "offer": [between(seat, target, 0.16) for seat, target in offers],
        "strike": [at_star(s["seat"], s["target"], s["star"]) for s in sky.strikes],
    }
    drawn = canvas(
        "sky crowded" if len(stars) > radius * radius // 60 else "sky",
        height,
        _description(told, marks),
        path("pact", pacts),
        *(_sector(told, sky, seat, centres[seat], radius, stars, marks[seat]) for seat in range(told.seats)),
        *(arrows(kind, outlines) for kind, outlines in links.items()),
    )
    used = {mark for each in marks for mark in each.values()}
    meanings = {name: key for name, (_, _, key) in _MARKS.items()}
    if told.referee:
        meanings["possible"] = "• on the shortest list"
    keys = dict.fromkeys(key for name, key in meanings.items() if name in used)
    lines = [tag("i", kind, kind) for kind, some in {"pact": pacts, **links}.items() if some]
    return [drawn, tag("p", "key", *(tag("span", "", key) for key in keys), *lines)]


def _stars(count: int, radius: int) -> dict[int, Point]:
    """By number, from the centre of a sector outwards. The rules give stars no places."""
    places: dict[int, Point] = {}
    for star in range(1, count + 1):
        reach = radius * sqrt((star - 0.5) / count)
        places[star] = round(reach * cos(star * _GOLDEN_ANGLE)), round(reach * sin(star * _GOLDEN_ANGLE))
    return places


def _sector(
    told: Told, sky: Sky, seat: int, at: Point, radius: int, stars: dict[int, Point], marks: dict[int, str]
) -> Markup:
    parts = [tag("circle", "", r=radius), path("dust", stamps(p for n, p in stars.items() if n not in marks))]
    for name, (classes, outline, _) in _MARKS.items():
        places = [stars[star] for star, mark in marks.items() if mark == name]
        if name == "strike on home":
            parts.append(path(_HOME[0], stamps(places, _HOME[1])))
        parts.append(path(classes, stamps(places, outline)))
    for star, mark in marks.items():
        if mark != "possible" or len(marks) <= _NUMBERED:
            parts.append(text("tiny", (stars[star][0] + 10, stars[star][1] - 5), star))
    # The name stands on the side away from the middle, where no arrow crosses it.
    above = at[1] < _LAYOUTS[max(told.seats, 4)][0] // 2
    parts.append(name_plate(told, seat, (0, -radius - 7 if above else radius + 15), radius // 4 - 1))
    return group(f"{colour(seat)}{'' if sky.sectors[seat].alive else ' gone'}", at, *parts)


def _description(told: Told, marks: Sequence[dict[int, str]]) -> str:
    sentences: list[str] = []
    for seat, known in enumerate(marks):
        said = [f"star {star} {mark}" for star, mark in known.items() if mark != "possible"]
        sentences.append(f"Seat {seat}: {', '.join(said) or f'{len(known)} possible'}.")
    return f"Sectors of {told.options['stars']} stars. {' '.join(sentences)}"


def _holdings(told: Told, sky: Sky, cargo: dict[int, int]) -> Markup:
    sectors = sky.sectors
    if not any(sector.energy for sector in sectors):
        return NOTHING
    columns: dict[str, Sequence[int | None]] = {
        "Energy": [latest(sector.energy) for sector in sectors],
        "Tech": [latest(sector.tech) for sector in sectors],
        "Cargo": [cargo.get(seat) for seat in range(told.seats)],
        "Score": [sector.score for sector in sectors],
    }
    columns = {name: values for name, values in columns.items() if any(n is not None for n in values)}
    rows: list[list[Content]] = []
    for seat, sector in enumerate(sectors):
        held = {"exposed": sector.exposed, "dead hand": sector.armed}
        flags = [flag for flag, holds in held.items() if holds] if sector.alive else ["destroyed"]
        if sector.energy and not told.referee and (seat != told.me or not sector.alive):
            flags.append(f"as of round {max(sector.energy):d}")
        name = join([seat_label(told, seat), tag("small", "", ", ".join(flags)) if flags else ""])
        rows.append([name, *(_figure(values[seat]) for values in columns.values())])
    return table(["Seat", *columns], rows)


def _energy(told: Told, sky: Sky) -> Markup:
    """A line for each seat whose energy was seen more than once. A long match is sampled."""
    known = {seat: sector.energy for seat, sector in enumerate(sky.sectors) if len(sector.energy) > 1}
    if not known:
        return NOTHING
    rounds, top = told.options["rounds"], max(1, *(max(series.values()) for series in known.values()))
    left, across, floor, tall = 36, WIDTH - 60, 122, 96
    lines: list[Markup] = []
    low = floor + _LABEL  # the last label's height. Each is raised clear of the one before.
    for seat, series in sorted(known.items(), key=lambda each: each[1][max(each[1])]):
        seen = sorted(series)[:: -(len(series) // _SAMPLES + 1)]
        points = [(left + across * each // rounds, floor - tall * series[each] // top) for each in seen]
        outline = "M" + " ".join(f"{x:d} {y:d}" for x, y in points)
        room = (len(known) - len(lines)) * _LABEL  # which this label and those above it need
        low = max(min(points[0][1] + 4, low - _LABEL), room + _LABEL)
        lines.append(tag("g", colour(seat), path("", outline), text("", (points[0][0] + 9, low), seat)))
    axes = [
        path("axis", f"M{left} {floor - tall}v{tall}h{across}"),
        text("start", (0, 13), f"Energy over {rounds:d} rounds"),
        text("end", (left - 6, floor - tall + 8), top),
        text("end", (left - 6, floor), 0),
    ]
    return canvas("chart", floor + 6, f"Each seat's energy by round, up to {top:d}.", *axes, *lines)


def _offers(offers: Sequence[Offer]) -> Markup:
    rows: list[list[Content]] = []
    for offer in offers:
        says = _figure(offer.declare)
        fate = (offer.fate or "open") + ", peace" * bool(offer.peace)
        declared = false_mark(says) if offer.true is False else f"{'✓ ' * bool(offer.true)}{says}"
        figures = map(_figure, (offer.cargo, offer.reading, offer.ask))
        rows.append([_between(offer.seat, offer.target, tag("small", "", fate)), declared, *figures])
    return table(["Offer", "Says", "Cargo", "Read", "Asks"], rows) if rows else NOTHING


def _strikes(sky: Sky) -> list[Markup]:
    coming = [
        _between(s["seat"], s["target"], f"strike on star {s['star']:d} lands in round {s['lands']:d}")
        for s in sky.strikes
    ]
    return coming + [
        _between(seat, target, "strike hit" if how == "hit" else "strike missed")
        for seat, target, how in sky.landed
    ]


def _between(seat: int, target: int, what: str) -> Markup:
    return join([badge(seat), "→ ", badge(target), what])


def _figure(value: int | None) -> str:
    return "?" if value is None else f"{value:d}"
