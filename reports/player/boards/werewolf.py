"""Werewolf: the village in a ring, with the night's actions or the day's votes, and each seat's claims."""

from markupsafe import Markup

from ...knowledge.told import Told
from ...knowledge.village import Day, Player, Village, phase_words
from .markup import (
    NOTHING,
    Content,
    Drawing,
    badge,
    chips,
    clip,
    colour,
    false_mark,
    join,
    table,
    tag,
)
from .shapes import WIDTH, Point, arrow, arrows, canvas, group, name_plate, path, ring, text

_RADIUS = 21  # of a seat's token
_CLAIMS = 4  # the latest of each seat's that are shown
_PERSON = "M0-12a5 5 0 1 0 .1 0M-10 11q0-11 10-11t10 11z"
_ICONS = {
    "wolf": "M-11-13l7 6h8l7-6 2 15-13 13-13-13zM-8-1l5 4v-3zM8-1l-5 4v-3z",
    "seer": "M-15 0q15-18 30 0-15 18-30 0M0-6a6 6 0 1 0 .1 0M0-3a3 3 0 1 0 .1 0",
    "doctor": "M-4-12h8v8h8v8h-8v8h-8v-8h-8v-8h8z",
}
_MOON = "M6-30a30 30 0 1 0 22 44 26 26 0 0 1-22-44"
_SUN = "M0-30a30 30 0 1 0 .1 0"


def draw(told: Told) -> Drawing:
    village = Village(told)
    day = village.days[-1] if village.days else Day()
    night = not day.dawn
    height = 320 if told.seats <= 7 else 400
    centre = WIDTH // 2, height // 2
    places = ring(told.seats, centre, WIDTH // 2 - 52, height // 2 - 46)
    acts = dict(day.actions) if not day.speeches else {}
    acts |= {seat: ("vote", target) for seat, target in day.votes.items() if target is not None}
    pointing: dict[str, list[tuple[str, str]]] = {}
    for seat, (action, target) in sorted(acts.items()):
        shaft = arrow(places[seat], places[target], (_RADIUS + 3, _RADIUS + 4), 0.08)
        pointing.setdefault(action, []).append(shaft)
    speaker = (told.last("speech") or {}).get("seat") if day.speeches and not day.votes else None
    description = "; ".join(f"{seat} {action}s {target}" for seat, (action, target) in sorted(acts.items()))
    states = (f"{seat} {_state(player) or 'alive'}" for seat, player in enumerate(village.players))
    drawn = canvas(
        "village sky" if night else "village",
        height,
        f"Seats: {', '.join(states)}. {description}".strip(),
        group("orb", centre, path("", _MOON if night else _SUN)),
        *(arrows(action, outlines) for action, outlines in pointing.items()),
        *(
            _token(told, seat, player, places[seat], seat == speaker)
            for seat, player in enumerate(village.players)
        ),
    )
    key = tag("p", "key", *(tag("i", action, action) for action in pointing))
    return Drawing(_title(told, village), [drawn, key], [chips(_news(day)), _claims(village)])


def _title(told: Told, village: Village) -> str:
    if village.winner:
        return "The village wins" if village.winner == "village" else "The wolves win"
    return f"{phase_words(told, village)} · {sum(not player.death for player in village.players)} alive"


def _state(player: Player) -> str:
    how = [player.death[0]] if player.death else []
    return ", ".join([clip(player.role, 10), *how] if player.role else how)


def _token(told: Told, seat: int, player: Player, at: Point, speaking: bool) -> Markup:
    return group(
        f"{colour(seat)}{' gone' if player.death else ' wolf' * (player.role == 'wolf')}",
        at,
        tag("circle", "turn" * speaking, r=_RADIUS),
        path("", _ICONS.get(player.role, _PERSON)) if player.role else text("big", (0, 8), "?"),
        path("aim", "M-17 17l34-34" * bool(player.death)),
        name_plate(told, seat, (0, -_RADIUS - 6), 10),
        text("", (0, _RADIUS + 14), "speaking" if speaking and not player.role else _state(player)),
    )


def _news(day: Day) -> list[Content]:
    # An arrow cannot show these.
    news: list[Content] = [
        join([badge(seat), f"chose to {action} itself"])
        for seat, (action, target) in day.actions.items()
        if seat == target
    ]
    if day.attacked is not None:
        news.append(join([badge(day.attacked), "was attacked"]))
    for event, nobody, how in (
        (day.dawn, "Nobody died", "died"),
        (day.exile, "Nobody was exiled", "was exiled"),
    ):
        if event:
            news.append(nobody if event["seat"] is None else join([badge(event["seat"]), how]))
    return news


def _claims(village: Village) -> Markup:
    """With the votes of the last two days."""
    voted = [(number, day.votes) for number, day in enumerate(village.days, 1) if day.votes][-2:]
    if not voted and not any(player.claims for player in village.players):
        return NOTHING
    rows: list[list[Content]] = []
    for seat, player in enumerate(village.players):
        said = [(clip(claim.words, 12), claim.false) for claim in player.claims]
        if earlier := said[:-_CLAIMS]:
            said = [(f"{len(earlier)} earlier", any(false for _, false in earlier)), *said[-_CLAIMS:]]
        claims = (false_mark(words) if false else tag("em", "", words) for words, false in said)
        ballots = (_ballot(votes, seat) for _, votes in voted)
        rows.append([join([badge(seat), *claims]), *ballots])
    return table(["Claims", *(f"Vote {number}" for number, _ in voted)], rows)


def _ballot(votes: dict[int, int | None], seat: int) -> str:
    if seat not in votes:
        return ""
    return "none" if votes[seat] is None else f"→ {votes[seat]:d}"
