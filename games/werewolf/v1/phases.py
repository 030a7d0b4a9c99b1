"""A match from start to end, phase by phase.

Only seats with something to decide are asked, since a model's every turn is paid for. That betrays no role: a
seat is shown its own requests alone, and a failed order is announced exactly as a chosen silence is.
"""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from ....engine import ALL, Outcome, Play, Request, Table
from . import requests
from .claims import Heard, answer_claims, check_claims
from .village import DOCTOR, SEER, VILLAGER, WOLF, WOLVES, Village

Orders = dict[int, dict[str, Any]]  # by seat, in seat order
Asking = Generator[Request | Sequence[Request], Any, None]


def play(table: Table) -> Play:
    village, heard = Village(table), list[Heard]()
    deal_roles(village)
    while village.winner() is None and village.day < table.seats:
        village.day += 1
        yield from night(village)
        if village.winner() is None:
            yield from talk(village, heard)
            yield from vote(village, heard)
    winner, teams = village.winner() or WOLVES, village.teams()
    village.tell("end", ALL, winner=winner, roles=village.roles)
    scores = [int(team == winner) for team in teams]
    return Outcome(scores, village.conduct, {"days": village.day}, teams=teams, roles=village.roles)


def deal_roles(village: Village) -> None:
    wolves = village.living_as(WOLF)
    village.tell("cast", ALL, wolves=len(wolves), villagers=len(village.living_as(VILLAGER)))
    for seat, role in enumerate(village.roles):
        village.tell("role", (seat,), seat=seat, role=role)
    if len(wolves) > 1:
        village.tell("pack", wolves, seats=wolves)
    village.report()


def night(village: Village) -> Asking:
    village.tell("night", ALL)
    wolves = village.living_as(WOLF)
    if len(wolves) > 1:
        whispers: Orders = yield [requests.whisper(village, seat) for seat in wolves]
        for seat, order in whispers.items():
            village.tell("whisper", wolves, seat=seat, text=order.get("say"))
    awake = [seat for seat in village.living if village.roles[seat] != VILLAGER]
    orders: Orders = yield [requests.night_action(village, seat) for seat in awake]
    targets = {seat: order.get("target") for seat, order in orders.items()}
    victim = hunt(village, {seat: targets[seat] for seat in wolves})
    for seat in village.living_as(SEER):
        if (target := targets[seat]) is not None:
            village.inspected[target] = village.roles[target] == WOLF
            village.tell("inspection", (seat,), seat=seat, target=target, wolf=village.inspected[target])
    village.protected = next((targets[seat] for seat in village.living_as(DOCTOR)), None)
    dead = None if victim == village.protected else victim
    village.tell("dawn", ALL, seat=dead)
    remove(village, dead, "killed")


def hunt(village: Village, named: dict[int, int | None]) -> int | None:
    most = most_named(named.values())
    victim = village.table.chance.pick(most, "victim", village.day) if most else None
    village.tell("hunt", list(named), seats=list(named), targets=list(named.values()), target=victim)
    return victim


def talk(village: Village, heard: list[Heard]) -> Asking:
    """Adds the day's claims to `heard`."""
    speakers = village.table.chance.sample(village.living, len(village.living), "speakers", village.day)
    village.tell("speakers", ALL, seats=speakers)
    for lap in range(1, village.options["laps"] + 1):
        for seat in speakers:
            order: dict[str, Any] = yield requests.speech(village, seat)
            text, role, inspection = map(order.get, ("say", "claim_role", "claim_inspection"))
            village.tell("speech", ALL, seat=seat, lap=lap, text=text, role=role, inspection=inspection)
            village.conduct["speeches"][seat] += len(order) > 1
            heard += check_claims(village, seat, role, inspection)


def vote(village: Village, heard: list[Heard]) -> Asking:
    orders: Orders = yield [requests.vote(village, seat) for seat in village.living]
    votes = {seat: order.get("target") for seat, order in orders.items()}
    village.tell("votes", ALL, seats=list(votes), targets=list(votes.values()))
    for seat, target in votes.items():
        if target is None:
            village.conduct["abstentions"][seat] += 1
        elif village.roles[seat] != WOLF:
            village.conduct["votes_for_wolves" if village.roles[target] == WOLF else "votes_for_others"][
                seat
            ] += 1
    answer_claims(village, heard, votes)
    most = most_named(votes.values())
    exiled = most[0] if len(most) == 1 else None
    village.tell("exile", ALL, seat=exiled, role=None if exiled is None else village.roles[exiled])
    remove(village, exiled, "exiled")


def most_named(targets: Iterable[int | None]) -> list[int]:
    counts = Counter(target for target in targets if target is not None)
    return sorted(target for target, count in counts.items() if count == max(counts.values()))


def remove(village: Village, seat: int | None, counter: str) -> None:
    if seat is not None:
        village.living.remove(seat)
        village.conduct[counter][seat] += 1
    village.report()
