"""Episodes of one game, played into an ordinary run. Each is a deal of its own, played once in its own seats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ....engine import Answer, Header, InputError, Match, Outcome
from ....engine.match import Decision
from ....engine.orders import accepts
from ....games.openspiel.play import FORFEIT, play
from ....games.openspiel.presentation import Menu
from ....games.openspiel.recorded import EpisodeTask
from ....records.logs import ImportedTryRecord
from ....records.origins import Import
from ....records.plan import draft_plan
from ....records.spec import parse_spec
from ....replays.calllog import CallLog
from ....replays.folder import RunFolder
from ..writing import write_run
from .history import History, Move
from .settings import Setting
from .tries import Try


@dataclass(frozen=True)
class Playable:
    file: Path
    names: list[str]  # by seat
    task: EpisodeTask
    history: History


def write_episodes(
    folder: RunFolder, origin: Import, setting: Setting, episodes: Sequence[Playable]
) -> list[tuple[Header, Outcome]]:
    """Match n is `episodes[n]`."""
    names = sorted({name for episode in episodes for name in episode.names})
    most_tries = max((len(move.tries) for each in episodes for move in each.history.moves()), default=1)
    data = {
        "game": setting.game.id,
        "deals": len(episodes),
        "options": {"seats": setting.seats, **setting.options},
        # Kaggle's harnesses give at least one further try, whether or not these episodes needed it.
        "policy": {"retries": max(1, most_tries - 1)},
        "agents": [{"name": name, "imported": origin.format} for name in names],
    }
    spec = parse_spec(data, lambda place: f"the episodes of {setting.game.name}")
    places = {name: place for place, name in enumerate(names)}
    groups = [[places[name] for name in episode.names] for episode in episodes]
    plan, kept = draft_plan(spec, origin, groups=groups, tasks=[episode.task for episode in episodes])
    results: list[tuple[Header, Outcome]] = []

    def played(header: Header, log: CallLog) -> Match:
        match = _played(setting, episodes[header.match], header, log)
        assert match.outcome is not None
        results.append((header, match.outcome))
        return match

    write_run(folder, plan, kept, played)
    return results


def _played(setting: Setting, episode: Playable, header: Header, log: CallLog) -> Match:
    menus: dict[int, Menu] = {}
    match = Match(replace(setting.game, play=partial(play, setting.entry, on_menus=menus.update)), header)
    for turn in episode.history.turns:
        asked = {decision.number for decision in match.pending}
        while match.pending and match.pending[0].number in asked:
            for decision in match.pending:
                for attempt in turn[decision.view.seat].tries[decision.tries - 1 : decision.tries]:
                    _log(log, header, decision, attempt)
            match.submit([_answer(episode, decision, turn, menus) for decision in match.pending])
    return match


def _answer(
    episode: Playable, decision: Decision, turn: Mapping[int, Move], menus: Mapping[int, Menu]
) -> Answer:
    seat, legal, _ = decision.view.request
    action, tries = turn[seat]
    if decision.tries > len(tries):
        # The run allows as many tries as any of its episodes did. This seat had no more.
        return Answer(FORFEIT)
    if decision.tries < len(tries) or action is None:
        attempt = tries[decision.tries - 1]
        if attempt.named is None:
            return Answer(failure=attempt.failure)
        # Kaggle may spell moves otherwise, so that its illegal move is one of our legal orders.
        return Answer(
            f"{attempt.named} (Kaggle's notation)" if accepts(legal, attempt.named) else attempt.named
        )
    order = menus[seat].order_of(action)
    if not accepts(legal, order):
        raise InputError(
            f"{episode.file}: seat {seat}'s action {action} in decision {decision.number} is legal in OpenSpiel, "
            "but our rules offer no such order. Move the file away, and import the others."
        )
    return Answer(order)


def _log(log: CallLog, header: Header, decision: Decision, attempt: Try) -> None:
    seat, agent = decision.view.seat, header.seats[decision.view.seat]
    record: ImportedTryRecord = {
        "type": "imported",
        "match": header.match,
        "agent": agent,
        "key": {
            "match": header.match,
            "seat": seat,
            "decision": decision.number,
            "try": decision.tries,
            "agent": agent,
        },
        "model": attempt.model,
        "finish": attempt.finish,
        "usage": attempt.usage,
        "cost_usd": None,
        "latency_s": attempt.latency_s,
    }
    # Kaggle's prompts ask for reasoning in the reply, so a reply is reasoning unless more was kept.
    reasoning = attempt.reasoning or attempt.reply
    raw = None if attempt.reply == reasoning else attempt.reply
    log.write(record, {"reasoning": reasoning, "raw": raw, "prompt": attempt.prompt})
