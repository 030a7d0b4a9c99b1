"""The poker and dice tables. A card or die is face down until an event shows it."""

from collections.abc import Sequence

from rich.text import Text

from ...reports.knowledge.hands import Hand, dice_faces, result_words
from .scene import Scene, beside, cut, flow, lines

_PIPS = {
    1: ("     ", "  ●  ", "     "),
    2: ("●    ", "     ", "    ●"),
    3: ("●    ", "  ●  ", "    ●"),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}
_BACK = [Text("░░░░░", "dim")] * 3


def poker(scene: Scene) -> Text:
    hand = Hand(scene)
    cards, stakes, last = hand.cards, hand.stakes, hand.last
    moves = [
        Text.assemble("[", cut(what, 3), "]", style="cyan") if seat is None else _move(scene, seat, what)
        for seat, what in hand.moves
    ]
    seats = [
        [
            *_card(cards.get(seat)),
            Text(f"stake {stakes[seat]:d}"),
            _result(scene, seat) or Text(last[seat], "cyan"),
        ]
        for seat in (0, 1)
    ]
    middle = [Text("board", "dim"), *_card(hand.board)] if hand.board else [Text()] * 6
    return _table(
        scene,
        seats,
        [*middle, Text(f"pot {sum(stakes):d}", "bold"), Text()],
        moves,
        "░ face down" if len(cards) < 2 else "",
    )


def dice(scene: Scene) -> Text:
    faces = dice_faces(scene)
    bids = scene.every("bid")
    moves = [_move(scene, bid["seat"], bid["bid"]) for bid in bids]
    middle = [Text(), Text(), Text("no bid", "dim"), Text(), Text(), Text(), Text()]
    if bids:
        quantity, face = map(int, bids[-1]["bid"].split("-"))
        middle[2:4] = Text("bid", "dim"), Text(f"{quantity} x {face}", "bold")
    results = [_result(scene, seat) for seat in (0, 1)]
    if called := scene.last("challenge"):
        moves.append(_move(scene, called["seat"], "Liar"))
        middle[4] = Text(f"{called['matching']:d} found")
        results[called["winner"]] = results[called["winner"]] or Text("wins", "bold green")
    seats = [
        [
            *_framed([Text(row, "bold") for row in _PIPS[faces[seat]]] if seat in faces else _BACK),
            results[seat],
        ]
        for seat in (0, 1)
    ]
    hidden = "░ hidden  " if len(faces) < 2 else ""
    return _table(scene, seats, middle, moves, f"{hidden}6 matches any bid")


def _result(scene: Scene, seat: int) -> Text:
    words = result_words(scene, seat)
    return Text(words, "bold green" if words.startswith("wins") else "")


def _move(scene: Scene, seat: int, what: str) -> Text:
    return Text.assemble(("you: " if seat == scene.me else f"{seat:d}: ", "dim"), cut(what, 8))


def _card(card: str | None) -> list[Text]:
    if card is None:
        return _framed(_BACK)
    name = cut(card, 2, "bold")
    gap = " " * (5 - name.cell_len)
    return _framed([Text.assemble(name, gap), Text("     "), Text.assemble(gap, name)])


def _framed(rows: Sequence[Text]) -> list[Text]:
    return [Text("╭───────╮"), *(Text.assemble("│ ", row, " │") for row in rows), Text("╰───────╯")]


def _table(scene: Scene, seats: list[list[Text]], middle: list[Text], moves: list[Text], legend: str) -> Text:
    room = max(9, min(scene.width // 3, 20))
    first, second = ([scene.label(seat, room), *seats[seat]] for seat in (0, 1))
    columns = [[_centred(cell, room) for cell in column] for column in (first, middle, second)]
    return lines(
        [*beside(*columns, gap=0), *flow(moves, scene.width), *([Text(legend, "dim")] if legend else [])]
    )


def _centred(cell: Text, room: int) -> Text:
    spare = room - cell.cell_len
    return Text.assemble(" " * (spare // 2), cell, " " * (spare - spare // 2))
