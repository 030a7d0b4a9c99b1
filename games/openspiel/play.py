"""One match of any OpenSpiel game: draw at its chance nodes, ask at the others, and take its returns as scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from ...engine import ALL, Choice, Outcome, Play, Request, Table
from ...engine.fields import Roll
from ...engine.orders import Legal
from ..libraries import UNIT, in_units
from .library import State, load_game, pyspiel
from .listing import Entry
from .presentation import Menu, Presentation
from .presentations import presentation_of
from .recorded import opening_move, recorded_draw
from .views import Views

FORFEIT = "forfeit"  # the option, the order and the event
SEED = "seed"  # the purpose of the draw that seeds a game which draws for itself
DEFAULT = "default"  # the purpose of the draws that choose default orders


@dataclass(frozen=True, slots=True)
class _OrForfeit:
    """Also takes the order that gives up the match. Prompts do not mention it, and random play never gives it."""

    orders: Legal

    def record(self, order: Any) -> Any:
        return order if order == FORFEIT else self.orders.record(order)

    def check(self, order: Any) -> Any:
        return order if order == FORFEIT else self.orders.check(order)

    def schema(self) -> dict[str, Any]:
        return self.orders.schema()

    def words(self) -> str:
        return self.orders.words()

    def sample(self, roll: Roll) -> Any:
        return self.orders.sample(roll)


@dataclass(frozen=True, slots=True)
class _ListedWithForfeit(Choice):
    """Where the rules have a forfeit, it is the last of the values that a seat is shown."""

    orders: _OrForfeit  # which may accept more spellings than are listed

    def check(self, order: Any) -> Any:
        return self.orders.check(order)

    def sample(self, roll: Roll) -> Any:
        return self.orders.sample(roll)


def play(entry: Entry, table: Table, on_menus: Callable[[Mapping[int, Menu]], object] | None = None) -> Play:
    """`on_menus` is told each turn's menus, for a caller that holds the library's actions and must give orders."""
    try:
        return (yield from _play(entry, table, on_menus))
    except pyspiel().SpielError:
        # The same orders would fail again, so raising would strand the whole run. No seat is to blame.
        table.tell("news", ALL, text="The library failed, so the match ends without a score.")
        table.state(board="")
        return Outcome([0] * table.seats, facts={"scored": 0}, unit=UNIT)


def _play(entry: Entry, table: Table, on_menus: Callable[[Mapping[int, Menu]], object] | None) -> Play:
    seed = table.chance.below(2**31 - 1, SEED) if entry.seeded else None
    game = load_game(entry, table.options, table.seats, seed)
    state = game.new_initial_state()
    shown = presentation_of(entry.name)(table, entry.hides(table.options))
    views = Views(table, shown, game)
    draws, turn, forfeits = 0, 0, list[int]()
    while True:
        while state.is_chance_node():
            if (action := recorded_draw(table.task, state, draws)) is None:
                action = shown.draw(state, draws)
            shown.tell_draw(state, action)
            state.apply_action(action)
            shown.tell_effects(state)
            draws += 1
        table.state(board=shown.board(state))
        if state.is_terminal() or forfeits:
            break
        if (action := opening_move(table.task, state, turn)) is not None:
            seat = state.current_player()
            table.tell(
                "news", ALL, text=f"The next move is part of a set opening. Seat {seat} did not choose it."
            )
            _move(shown, state, {seat: action})
            turn += 1
            continue
        menus = {seat: shown.menu(state, seat) for seat in seats_to_move(state, table.seats)}
        if on_menus:
            on_menus(menus)
        views.tell(state, menus)
        orders: dict[int, Any] = yield [
            _request(shown, state, seat, menu, turn) for seat, menu in menus.items()
        ]
        if table.options.get(FORFEIT) or table.task.get("abandoned"):
            forfeits = [seat for seat, order in orders.items() if order == FORFEIT]
        if not forfeits:
            _move(shown, state, {seat: menus[seat].action_of(order) for seat, order in orders.items()})
        turn += 1
    for seat in forfeits:
        table.tell(FORFEIT, ALL, seat=seat)
    conduct = {"forfeits": [int(seat in forfeits) for seat in range(table.seats)]} if forfeits else {}
    if forfeits and not table.options.get(FORFEIT):
        return Outcome([0] * table.seats, conduct, facts={"scored": 0}, unit=UNIT)
    scores = [
        in_units(points) for points in (_after_forfeit(game, forfeits) if forfeits else state.returns())
    ]
    views.tell(state, range(table.seats), scores=scores)
    table.tell("result", ALL, scores=scores, board=None if shown.hides else shown.board(state))
    return Outcome(
        scores,
        conduct=conduct,
        teams=list(islice(cycle(entry.teams), table.seats)),
        unit=UNIT,
    )


def seats_to_move(state: State, seats: int) -> list[int]:
    if state.is_simultaneous_node():
        return [seat for seat in range(seats) if state.legal_actions(seat)]
    return [state.current_player()]


def _request(shown: Presentation, state: State, seat: int, menu: Menu, turn: int) -> Request:
    if shown.table.options.get(FORFEIT):
        assert isinstance(menu.legal, Choice)
        values = (*map(str, menu.legal.values), FORFEIT)
        return Request(seat, _ListedWithForfeit(values, _OrForfeit(menu.legal)), FORFEIT)
    if shown.table.task.get("abandoned"):
        return Request(seat, _OrForfeit(menu.legal), FORFEIT)
    action = shown.passive_action(state, seat)
    if action is None:
        action = shown.table.chance.pick(state.legal_actions(seat), DEFAULT, turn, seat)
    return Request(seat, menu.legal, menu.order_of(action))


def _move(shown: Presentation, state: State, actions: Mapping[int, int]) -> None:
    shown.tell_moves(state, actions)
    if state.is_simultaneous_node():
        state.apply_actions(
            [actions.get(seat, pyspiel().INVALID_ACTION) for seat in range(shown.table.seats)]
        )
    else:
        state.apply_action(*actions.values())
    shown.tell_effects(state)


def _after_forfeit(game: Any, forfeits: list[int]) -> list[float]:
    """The worst result that the game has, and the best. If both seats give up at once, neither has won."""
    return [game.min_utility() if seat in forfeits else game.max_utility() for seat in (0, 1)]
