"""The poker and dice tables. A card or die is face down until an event shows it."""

from collections.abc import Sequence

from markupsafe import Markup

from ...knowledge.hands import Hand, dice_faces, result_words
from ...knowledge.told import Told
from .markup import NOTHING, Drawing, badge, chips, clip, colour, join, note, tag
from .shapes import WIDTH, Point, canvas, group, name_plate, path, stamps, text

_POKER_HEIGHT, _DICE_HEIGHT = 250, 204
_PLACES = ((90, 98), (310, 98))  # by seat
_CENTRE = WIDTH // 2, 98
_STACK = 7  # chips in one pile
_MAX_CHIPS = 3 * _STACK
_PIPS: dict[int, Sequence[Point]] = {
    1: [(0, 0)],
    2: [(-15, -15), (15, 15)],
    3: [(-15, -15), (0, 0), (15, 15)],
    4: [(-15, -15), (15, -15), (-15, 15), (15, 15)],
    5: [(-15, -15), (15, -15), (0, 0), (-15, 15), (15, 15)],
    6: [(-15, -16), (15, -16), (-15, 0), (15, 0), (-15, 16), (15, 16)],
}


def poker(told: Told) -> Drawing:
    hand = Hand(told)
    pot = sum(hand.stakes)
    seats = [
        _seat(told, seat, _card(hand.cards.get(seat)), result_words(told, seat) or hand.last[seat])
        for seat in (0, 1)
    ]
    stakes = [_stake((x, 208), stake) for x, stake in zip((140, 260), hand.stakes, strict=True)]
    middle = [text("", (0, -54), "Board"), _card(hand.board)] if hand.board else []
    middle.append(text("big", (0, 68 if hand.board else 6), f"Pot {pot:d}"))
    held = (
        f"Seat {seat} holds {clip(hand.cards.get(seat, 'a hidden card'), 13)} and has staked {stake:d}."
        for seat, stake in enumerate(hand.stakes)
    )
    description = " ".join([*held, *([f"The board is {clip(hand.board, 3)}."] if hand.board else [])])
    drawn = _table(_POKER_HEIGHT, description, *seats, *stakes, group("", _CENTRE, *middle))
    moves = (
        f"board {clip(what, 3)}" if seat is None else join([badge(seat), what]) for seat, what in hand.moves
    )
    stage = (
        "Showdown"
        if told.last("showdown")
        else f"Seat {hand.last.index('fold')} folds"
        if "fold" in hand.last
        else "Betting"
    )
    return Drawing(f"{stage} · pot {pot:d}", [drawn, chips(moves)])


def dice(told: Told) -> Drawing:
    faces, bids, called = dice_faces(told), told.every("bid"), told.last("challenge")
    moves = [join([badge(bid["seat"]), "{} of face {}".format(*_bid(bid["bid"]))]) for bid in bids]
    results = [result_words(told, seat) for seat in (0, 1)]
    title, middle = "No bid yet", [text("", (0, 4), "No bid")]
    if bids:
        quantity, face = _bid(bids[-1]["bid"])
        title = f"Seat {bids[-1]['seat']:d} bids {quantity} of face {face}"
        small = tag("g", "", _die(face), transform="translate(24) scale(.55)")
        middle = [
            text("", (0, -32), "Bid"),
            text("big", (-22, 8), f"{quantity} \N{MULTIPLICATION SIGN}"),
            small,
        ]
    if called:
        title = f"Seat {called['seat']:d} calls Liar"
        moves.append(join([badge(called["seat"]), "Liar!"]))
        middle.append(text("", (0, 42), f"{called['matching']:d} found"))
        results[called["winner"]] = results[called["winner"]] or "wins"
    seats = [_seat(told, seat, _die(faces.get(seat)), results[seat]) for seat in (0, 1)]
    description = " ".join(f"Seat {seat}'s die is {faces.get(seat, 'hidden')}." for seat in (0, 1))
    drawn = _table(_DICE_HEIGHT, description, *seats, group("", _CENTRE, *middle))
    return Drawing(title, [drawn, chips(moves), note("A 6 matches any bid.")])


def _bid(words: str) -> tuple[int, int]:
    quantity, face = map(int, words.split("-"))
    return quantity, face


def _table(height: int, description: str, *content: Markup) -> Markup:
    felt = tag("rect", "cloth", x=5, y=5, width=WIDTH - 10, height=height - 10, rx=64)
    return canvas("felt", height, description, felt, *content)


def _seat(told: Told, seat: int, held: Markup, words: str) -> Markup:
    return group(
        colour(seat),
        _PLACES[seat],
        name_plate(told, seat, (0, -54), 12),
        held,
        text("won" if words.startswith("wins") else "did", (0, 66), words) if words else NOTHING,
    )


def _card(card: str | None) -> Markup:
    blank = tag("rect", "face", x=-31, y=-43, width=62, height=86, rx=7)
    if card is None:
        back = tag("rect", "back", x=-26, y=-38, width=52, height=76, rx=4)
        return blank + back + path("weave", "M0-28l18 28-18 28-18-28zM0-13l8 13-8 13-8-13z")
    name = clip(card, 2)
    return join(
        [
            blank,
            text("rank", (0, 14), name[:1]),
            text("index", (-19, -28), name),
            text("index", (19, 36), name),
        ]
    )


def _die(face: int | None) -> Markup:
    if face is None:
        return path("cup", "M-20-36h40l10 62h5v8h-70v-8h5z") + text("big", (0, 6), "?")
    return tag("rect", "face", x=-30, y=-30, width=60, height=60, rx=11) + path("pips", stamps(_PIPS[face]))


def _stake(at: Point, stake: int) -> Markup:
    shown = min(stake, _MAX_CHIPS)
    piles = -(-shown // _STACK)
    places = [(chip // _STACK * 26 - 13 * (piles - 1), -(chip % _STACK) * 5) for chip in range(shown)]
    pile = stamps(places, "m-9 0h18m-9 0")
    return group("", at, path("coins", pile), text("", (0, 20), f"stake {stake:d}"))
