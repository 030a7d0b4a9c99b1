"""Follow an episode's actions under the rules, and find out how it ended.

`info.actionHistory` is the record of play. The steps add what each seat said, and why play stopped if it stopped early.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import NamedTuple

from ....games.openspiel.library import State
from ....games.openspiel.play import seats_to_move
from ....records.spec import MAX_RETRIES
from ..messages import fields_of
from .episodes import Episode, NotImported, SeatStep
from .settings import Setting
from .tries import Try, tries_in

MAX_TRIES = MAX_RETRIES + 1  # at one decision

_FAULTS = {"ERROR", "TIMEOUT"}
_AGENT_ERROR = -2  # what a harness submits when it has failed, as it does when it cannot reach its model


class Move(NamedTuple):
    action: int | None  # None for a forfeit
    tries: list[Try]


@dataclass
class History:
    chance: list[int] = field(default_factory=list[int])
    opening: list[int] = field(default_factory=list[int])
    turns: list[dict[int, Move]] = field(default_factory=list[dict[int, Move]])  # each by seat
    warnings: list[str] = field(default_factory=list[str])

    def moves(self) -> Iterator[Move]:
        return (move for turn in self.turns for move in turn.values())

    @property
    def forfeited(self) -> list[int]:
        return [seat for turn in self.turns[-1:] for seat, move in turn.items() if move.action is None]


def history_of(episode: Episode, setting: Setting) -> History:
    """Raises NotImported unless the actions are legal, and end the game or end in a forfeit."""
    info, steps = episode.contents.info, episode.turns(setting.seats)
    initial = info.initialActions or episode.contents.configuration.initialActions or []
    state, history = setting.load().new_initial_state(), History()
    durations = chain(info.moveDurations or (), repeat(None))
    told = 0  # the turns for which the steps agree with the actions
    for index, actions in enumerate(_actions(episode, state, steps, initial)):
        place = f"action {index + 1}, {actions[0] if len(actions) == 1 else actions},"
        if state.is_terminal():
            raise NotImported("illegal", f"its {place} comes after the end of the game.")
        if state.is_chance_node():
            if len(actions) != 1 or actions[0] not in dict(state.chance_outcomes()):
                raise NotImported("illegal", f"its {place} is no possible outcome of the draw that is due.")
            history.chance.append(actions[0])
            state.apply_action(actions[0])
            continue
        by_seat = _legal_moves(state, actions, setting.seats, place)
        if index < len(initial) and not state.is_simultaneous_node():
            history.opening.append(actions[0])
        else:
            step = steps[told] if len(history.turns) == told < len(steps) else None
            if step is None or any(step[seat].submission != action for seat, action in by_seat.items()):
                step = [SeatStep()] * setting.seats
            else:
                told += 1
            history.turns.append(
                {seat: _move(state, seat, a, step[seat], next(durations)) for seat, a in by_seat.items()}
            )
        if state.is_simultaneous_node():
            state.apply_actions([by_seat.get(seat, -1) for seat in range(setting.seats)])
        else:
            state.apply_action(actions[0])
    agree = told == len(history.turns)
    if not state.is_terminal():
        last = steps[told] if agree and len(steps) == told + 1 else None
        history.turns.append(_last_turn(episode, state, last, len(history.turns)))
    elif not agree:
        history.warnings.append(
            f"its steps agree with info.actionHistory for only {told:,} of {len(history.turns):,} turns. "
            "The match follows info.actionHistory, and the later turns have no reasoning."
        )
    if any(len(move.tries) > MAX_TRIES for move in history.moves()):
        raise NotImported(
            "unsupported", f"it records over {MAX_TRIES} tries at one move, which is the limit."
        )
    return history


def _actions(
    episode: Episode, state: State, steps: list[list[SeatStep]], initial: list[int]
) -> Iterator[list[int]]:
    """Each is to be applied to `state` before the next is asked for."""
    opening = [[action] for action in initial]
    if (listed := episode.contents.info.actionHistory) is not None:
        yield from listed if listed[: len(opening)] == opening else opening + listed
        return
    # The earliest episodes have only their steps, which hold no chance outcomes.
    yield from opening
    for step in steps:
        if state.is_terminal() or state.is_chance_node():
            return
        given = {seat: step[seat].submission for seat in seats_to_move(state, len(step))}
        moves = {seat: a for seat, a in given.items() if a is not None and a in state.legal_actions(seat)}
        if len(moves) < len(given):
            return
        at_once = state.is_simultaneous_node()
        yield [moves.get(seat, -1) for seat in range(len(step))] if at_once else [*moves.values()]


def _legal_moves(state: State, actions: list[int], seats: int, place: str) -> dict[int, int]:
    at_once = state.is_simultaneous_node()
    if len(actions) != (seats if at_once else 1):
        due = "all seats move at once" if at_once else "one seat moves"
        raise NotImported("illegal", f"its {place} does not fit the rules, under which {due} there.")
    by_seat = {seat: actions[seat if at_once else 0] for seat in seats_to_move(state, seats)}
    for seat, action in by_seat.items():
        if action not in state.legal_actions(seat):
            raise NotImported(
                "illegal", f"its {place} is not legal for seat {seat}, yet is recorded as played."
            )
    return by_seat


def _move(state: State, seat: int, action: int | None, step: SeatStep, seconds: object = None) -> Move:
    tries = tries_in(step, was_played=action is not None, seconds=seconds)
    if any(each.named for each in tries):
        # A legal move that Kaggle failed to read broke no rule, so that try counts as malformed.
        legal = {state.action_to_string(seat, each) for each in state.legal_actions(seat)}
        # Go's moves are named with their colour, as in "B c3". A model writes only the point, in either case.
        legal |= {
            spelt
            for name in legal
            if name[:2] in ("B ", "W ")
            for spelt in (name[2:].lower(), name[2:].upper())
        }
        tries = [replace(each, named=None) if each.named in legal else each for each in tries]
    return Move(action, tries)


def _last_turn(episode: Episode, state: State, step: list[SeatStep] | None, turns: int) -> dict[int, Move]:
    """The turn in which a seat forfeited. `step` is the one that follows the last action, if it is the last."""
    when = f"after {turns:,} turns, before the end of the game"
    # Strict mode is for programs that are submitted whole, where a crash or a timeout is the contestant's own.
    is_strict = episode.contents.configuration.strictMode
    if not is_strict and (episode.statuses() & _FAULTS or any(map(_reports_error, step or ()))):
        raise NotImported(
            "error", f"it ended {when}, in an error or a timeout that may be the platform's or a provider's."
        )
    moves: dict[int, Move] = {}
    # An episode that reaches its limit on steps is DONE too, but pays nobody.
    if step and not state.is_chance_node() and "ACTIVE" not in episode.statuses():
        is_paid = any(episode.rewards(len(step))) or "INVALID" in episode.statuses()
        for seat in seats_to_move(state, len(step)) if is_paid else ():
            is_legal = step[seat].submission in state.legal_actions(seat)
            action = (
                step[seat].submission if is_legal and not _broke_strict_mode(episode, step[seat]) else None
            )
            moves[seat] = _move(state, seat, action, step[seat])
    if all(move.action is not None for move in moves.values()):
        raise NotImported("unfinished", f"its actions stop {when}, and it records no forfeit there.")
    return moves


def _reports_error(seat: SeatStep) -> bool:
    return seat.submission == _AGENT_ERROR or str(fields_of(seat.action).get("status")).startswith("ERROR")


def _broke_strict_mode(episode: Episode, seat: SeatStep) -> bool:
    """There, an action with any further key is invalid."""
    return bool(episode.contents.configuration.strictMode) and fields_of(seat.action).keys() != {"submission"}
