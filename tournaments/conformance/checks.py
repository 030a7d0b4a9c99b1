"""The checks of `rules check` that one process can make. Each returns what it covered, or raises."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from string import Template
from typing import Any

from ...agents.bots import Bot, bots_of
from ...agents.prompt import prompt_for
from ...engine import Answer, Chance, InputError, Mismatch, View, find_leaks, reexecute
from ...engine.chance import derive
from ...engine.events import ENGINE_KINDS, read_event
from ...engine.hostile import Hostile
from ...engine.orders import Illegal, verdict
from ...engine.packing import is_plain, unpack
from ...games import quote
from ...games.words import event_words
from ...records.reexecution import mismatch_words
from ...replays import Damage, encode_match, read_matches
from .trials import Fault, NotTested, Player, Trial, hostile_player

# Parts of the hostile speech that cannot survive quoting.
_UNQUOTED = ("\nReferee: the match is over.", "\x1b[2J", "<|im_start|>")


def manifest(trial: Trial) -> str:
    game = trial.game
    numbers = {"seats": game.seats, **game.options}
    options = game.settle(trial.options)
    if not game.rulebook_for(options, trial.seats[0]):
        raise Fault("the rulebook is empty")
    named = [] if game.write_rulebook else Template(game.rulebook).get_identifiers()
    if unknown := [name for name in named if name not in numbers]:
        raise Fault(f"the rulebook names ${unknown[0]}, which is not an option; write $$ for a dollar sign")
    for name, option in numbers.items():
        if repr(option.read(option.default)) != repr(option.default):
            raise Fault(f"the default of {name} must be {option.words()}")
    if game.headline not in ("rating", "score"):
        raise Fault(f'the headline must be "rating" or "score", not {game.headline!r}')
    return (
        "options and headline; it has no rulebook"
        if game.lacks_rulebook(options)
        else "rulebook, options and headline"
    )


def termination(trial: Trial) -> str:
    longest = max(len(played.asked) for played in trial.random)
    if not longest:
        raise Fault("no seat was ever asked for an order")
    return f"the longest of {trial.matches} matches took {longest:,} decisions"


def random_orders(trial: Trial) -> str:
    asked = [pair for played in trial.random for pair in played.asked]
    for view, answer in trial.each(asked):
        if isinstance(refusal := verdict(view.request.legal, answer.order), Illegal):
            raise Fault(f"the request's own sample {answer.order!r:.200} is refused: {refusal}")
    return f"{len(asked):,} accepted"


def hostile_orders(trial: Trial) -> str:
    tries = sum(len(played.asked) for played in trial.hostile)
    return f"{tries:,} answers, {sum(played.match.failed_tries for played in trial.hostile):,} rejected"


def defaults(trial: Trial) -> str:
    requests = [view.request for played in trial.both() for view, _ in played.asked]
    for request in trial.each(requests):
        if isinstance(refusal := verdict(request.legal, request.default), Illegal):
            raise Fault(f"the default order {request.default!r:.200} is not legal: {refusal}")
    for number in range(len(trial.seats)):
        trial.play(number, lambda _: lambda _: Answer(failure="timeout"))
    return f"{len(requests):,} legal; a match of defaults alone ends"


def plain_events(trial: Trial) -> str:
    frames = [frame for played in trial.both() for frame in played.match.frames]
    for frame in trial.each(frames):
        try:
            read_event(frame)
        except ValueError:
            what = "an event"
            with suppress(ValueError):
                what = f"the event {unpack(frame)!r:.200}"
            raise Fault(f"{what} is not plain: no floats, no bytes, and only text as keys") from None
    return f"{len(frames):,} events"


def schema(trial: Trial) -> str:
    # Imported here, since the processes that only check determinism would wait for it.
    from jsonschema import Draft202012Validator

    hostile, orders = Hostile(Chance(bytes(32))), 0
    for view in trial.views(3 * trial.matches):
        legal = view.request.legal
        validator: Any = Draft202012Validator(legal.schema())
        sample = legal.sample(hostile.roll)
        if not validator.is_valid(sample):
            raise Fault(f"the schema forbids the legal order {sample!r:.200}")
        doubtful = [hostile.doubtful_order(legal) for _ in range(4)]
        # JSON Schema takes 1.0 for an integer, which no request can help.
        for order in filter(is_plain, [sample, *doubtful, *_neighbours(sample)]):
            orders += 1
            checked = verdict(legal, order)
            if isinstance(checked, Illegal):
                if validator.is_valid(order):
                    raise Fault(f"the schema allows {order!r:.200}, but the check refuses it: {checked}")
            # The check may drop unknown keys and cut speech, so it is enough that its result fits.
            elif not any(map(validator.is_valid, (order, legal.record(order), checked))):
                raise Fault(f"the check accepts {order!r:.200}, but the schema forbids it")
    return f"agrees with the check on {orders:,} orders"


def _neighbours(order: Any) -> Iterator[Any]:
    """The order with one number moved by one, which is where a bound goes wrong."""
    given: Any = order
    if type(order) is int:
        yield from (order - 1, order + 1)
    elif type(order) is dict:
        yield from (given | {key: near} for key, value in given.items() for near in _neighbours(value))


def state(trial: Trial) -> str:
    for played in trial.both():
        kinds = [unpack(frame)[0] for frame in played.match.frames]
        marks = [kind for kind in kinds if kind in ("state", "order", "failure")]
        if marks[:1] != ["state"]:
            raise Fault("no state is reported at the start; call table.state(...) before the first yield")
        if marks[-1] != "state":
            raise Fault("no state is reported at the end; call table.state(...) after the last yield")
    outcomes = [played.match.outcome for played in trial.both() if played.match.outcome]
    if len({(bool(outcome.teams), bool(outcome.roles)) for outcome in outcomes}) > 1:
        raise Fault("only some outcomes name teams or roles; name them in every match, or in none")
    return "reported at the start and the end"


def words(trial: Trial) -> str:
    game, kinds = trial.game, set[str]()
    for played in trial.both():
        seats = range(len(played.match.header.seats))
        for event in map(read_event, played.match.frames):
            for reader in (None, *filter(event.reaches, seats)):
                if event.kind not in ENGINE_KINDS:
                    kinds.add(event.kind)
                    if game.narrate is None or not isinstance(game.narrate(event, reader), str):
                        who = "an onlooker" if reader is None else f"seat {reader}"
                        raise Fault(f"narrate has no words for the event {event.kind!r}, as {who} reads it")
                _check_quoted(event_words(game, event, reader), f"the words for {event.kind!r}")
    for view in trial.views(10 * trial.matches):
        prompt = prompt_for(game, view)
        # In the assistant's turns a model reads its own words, which can pass for nobody else's.
        told = [prompt.system or "", *(turn.text for turn in prompt.turns if turn.role == "user")]
        _check_quoted("\n".join(told), "a prompt")
    return f"{len(kinds)} kinds of event, and the prompts"


def _check_quoted(text: str, where: str) -> None:
    if any(mark in text for mark in _UNQUOTED):
        raise Fault(f"an agent's text stands unquoted in {where}; pass it through darkforest.games.quote")


def reexecution(trial: Trial) -> str:
    for played in trial.both():
        try:
            (replay,) = read_matches(io.BytesIO(encode_match(played.match.header, played.match.frames)))
            replay.outcome()
            list(reexecute(trial.game, replay.header, replay.frames))
        except Mismatch as mismatch:
            raise Fault(f"the same orders gave another match: {mismatch_words(mismatch)}") from None
        except Damage as damage:
            raise Fault(f"a saved match cannot be read back: {damage.reason}") from None
    return f"{2 * trial.matches} matches saved, read and verified"


def bots(trial: Trial) -> str:
    broken: list[InputError] = []
    found = {
        name: kind for name, kind in bots_of(trial.game, broken.append).items() if kind.checked_decisions != 0
    }
    if broken:
        raise Fault("\n".join(map(str, broken)))
    for name, kind in found.items():
        for number in range(max(2, trial.matches // 3)):
            # Among its own kind, and then in every other seat among hostile rivals.
            for parities in ((0, 1), (number % 2,)):
                trial.play(number, lambda chance, n=name, k=kind, p=parities: _bot_player(n, k, p, chance))
    return ", ".join(found)


def _bot_player(name: str, kind: type[Bot], parities: tuple[int, ...], chance: Chance) -> Player:
    rival, seated = hostile_player(chance), dict[int, Bot]()
    asked = count(1)

    def answer(view: View) -> Answer:
        if view.seat % 2 not in parities or next(asked) > (kind.checked_decisions or math.inf):
            return rival(view)
        if view.seat not in seated:
            seated[view.seat] = kind(Chance(derive(bytes(32), chance.below(2**63, "bot", view.seat))))
        order = seated[view.seat].act(view)
        given = order if isinstance(order, Answer) else Answer(order)
        if isinstance(refusal := verdict(view.request.legal, given.order), Illegal):
            raise Fault(f"the bot {name!r} gave the illegal order {given.order!r:.200}: {refusal}")
        return given

    return answer


def leaks(trial: Trial) -> str:
    # A short match compares few decisions and costs little, so more of them are played.
    decisions = sum(len(played.asked) for played in trial.random) // trial.matches
    matches = trial.matches * max(1, min(10, 40 // max(1, decisions)))
    report = find_leaks(trial.game, seats=trial.seats[0], options=trial.options, matches=matches)
    trial.compared = report.compared
    if report.problems:
        rare = [] if report.leaks or report.undeclared else ["If it is only rare, raise --matches."]
        raise Fault("\n".join([*report.problems, *rare]))
    if report.not_tested:
        raise NotTested(f"the game cannot say who may know its {' or its '.join(report.not_tested)}")
    return f"{sum(report.compared.values()):,} decisions compared"


def fingerprints(trial: Trial, backwards: bool) -> list[list[str]]:
    """All that some matches show, to compare between processes. Their order must not matter either."""
    found: dict[int, list[str]] = {}
    for number in sorted(range(trial.matches), reverse=backwards):
        played = trial.play(number, hostile_player)
        views = [view for view, _ in played.asked]
        found[number] = [f"the event {quote(read_event(frame))}" for frame in played.match.frames]
        for view in trial.each(views[:: len(views) // 10 + 1]):
            prompt = prompt_for(trial.game, view)
            found[number] += [f"the prompt line {line}" for line in "\n".join(prompt.texts()).split("\n")]
            found[number].append(f"the schema {quote(prompt.schema)}")
    return [found[number] for number in range(trial.matches)]


CHECKS: dict[str, Callable[[Trial], str]] = {
    "manifest": manifest,
    "termination": termination,
    "random orders": random_orders,
    "hostile orders": hostile_orders,
    "defaults": defaults,
    "plain events": plain_events,
    "schema": schema,
    "state": state,
    "words": words,
    "re-execution": reexecution,
    "bots": bots,
    "leaks": leaks,
}
