"""The command that gives you a seat."""

import shlex
import sys
from concurrent.futures import wait
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ...engine.activity import paused
from ..output import STOPPED_EARLY, Commands, MaxReplyBytes, need_terminal, program, say, shell, warn
from ..request_options import with_model_flags

if TYPE_CHECKING:
    from ...engine import Game
    from ...records.spec import Agent
    from ...tournaments import Spec
    from ...tournaments.play.with_person import LiveMatch


@with_model_flags
def play(
    game: Annotated[str | None, Argument(help="The game; `rules` lists them.")] = None,
    agent: Annotated[
        list[str] | None,
        Option(help="A rival: [NAME=]BOT or [NAME=]PROVIDER:MODEL. Repeat it.  [default: bots]"),
    ] = None,
    seat: Annotated[int, Option(help="Your seat, from 0.")] = 0,
    seats: Annotated[int | None, Option(help="Seats at the table, yours included.")] = None,
    name: Annotated[str, Option(help="Your name in the record.")] = "person",
    seed: Annotated[str | None, Option(help="Without one, a secret random seed.")] = None,
    option: Annotated[list[str] | None, Option(help="A game option as NAME=VALUE. Repeat it.")] = None,
    timeout_s: Annotated[
        float | None, Option(metavar="SECONDS", help="How long to wait for a rival. You have no limit.")
    ] = None,
    max_reply_bytes: MaxReplyBytes = None,
    max_cost_usd: Annotated[float | None, Option(help="The match's budget. Overrides the spec.")] = None,
    spec: Annotated[
        Path | None, Option(help="Take the game and rivals from a spec; --agent then picks by name.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run's folder. The same command continues it.  [default: runs/play]")
    ] = None,
    *,
    models: dict[str, Any],
) -> None:
    """Take a seat yourself, against bots or models."""
    from ...engine import InputError
    from ...functions.starting import unused_folder
    from ...games.registry import version_meant
    from ...records.amendments import game_begun
    from ...records.spec import with_limits
    from ...tournaments.play.with_person import LiveMatch, with_person
    from ..flags import given, number_or_text, options_from

    options = options_from(option or [], seats, game)
    if spec is not None:
        if options or models:
            raise InputError(f"set options and model settings in {spec}, or use flags without --spec.")
        loaded, rivals = _from_spec(spec, game, agent or [], out)
    elif game is not None:
        game = version_meant(game, game_begun(out))
        loaded = _from_flags(game, agent or [], options, models, given(timeout_s=timeout_s))
        rivals = loaded.agents
    else:
        raise InputError("name a game, as in: darkforest play dark-forest. `darkforest rules` lists them.")
    if agent and len(agent) >= loaded.seats:
        raise InputError(
            f"--agent names {len(agent)} rivals, but the table has {loaded.seats} seats, and one is yours."
        )
    # A spec's seed is its tournament's: the deal would be the same every time, and may have been read.
    loaded = loaded.model_copy(update={"seed": number_or_text(seed) if seed else None})
    limits = given(max_cost_usd=max_cost_usd, timeout_s=timeout_s, max_reply_bytes=max_reply_bytes)
    loaded = with_limits(with_person(loaded, rivals, seat, name), limits)
    need_terminal("play", "To seat a script, give it as a `command` agent in a spec.")

    live = LiveMatch(loaded, out or unused_folder("play"))
    with paused():
        _show_table(live)
    again = f"{program()} {shlex.join(sys.argv[1:])}" + ("" if out else f" --out {shell(live.out)}")
    _print_ending(live, again)


def _from_flags(
    name: str, agents: list[str], options: dict[str, Any], models: dict[str, Any], limits: dict[str, Any]
) -> "Spec":
    from ...games import find_game
    from ...games.kinds import kind_of_game
    from ...tournaments import load_spec
    from ...tournaments.play.with_person import usual_rivals
    from ..flags import agents_from

    game = find_game(name)
    seats = min(max(game.seats.default, len(agents) + 1), game.seats.high)
    rivals = agents_from(agents or usual_rivals(game), models)
    if kind_of_game(game.name).pooled:
        return load_spec(_panel(game, rivals, options, len(agents)) | {"game": name, "limits": limits})
    # Enough deals for the spec to be valid as a tournament. One match of it is played.
    source: dict[str, Any] = {"game": name, "limits": limits, "agents": rivals}
    if not kind_of_game(game).on_tasks:
        source["deals"] = len(rivals)
    return load_spec(source | {"options": {"seats": seats} | options})


def _panel(game: "Game", rivals: list[dict[str, Any]], options: dict[str, Any], named: int) -> dict[str, Any]:
    """A peer review has one agent for each seat, so rivals are repeated. The last gives way to the person."""
    from ...engine import InputError

    seats = options.get("seats", min(named + 1, game.seats.high) if named else game.seats.default)
    if seats not in range(game.seats.low, game.seats.high + 1):
        raise InputError(f"--seats must be from {game.seats.low} to {game.seats.high} in {game.name}.")
    agents = [
        rival if n < len(rivals) else rival | {"name": f"{rival['name'][:90]}-{n + 1}"}
        for n, rival in zip(range(seats), cycle(rivals))
    ]
    return {"agents": agents, "options": options, "judges": []}


def _from_spec(
    file: Path, game: str | None, names: list[str], out: Path | None
) -> "tuple[Spec, list[Agent]]":
    from ...engine import InputError
    from ...engine.errors import suggest
    from ...games import find_game
    from ...records.amendments import spec_for

    spec = spec_for(file, out)
    if game is not None and find_game(game).name != find_game(spec.game).name:
        raise InputError(f"{file} is a spec for {spec.game}, not {game}. Leave out the game, or --spec.")
    known = {agent.name: agent for agent in spec.agents}
    for name in names:
        if name not in known:
            raise InputError(f"--agent: {file} has no agent {name[:100]!r}. {suggest(name, known)}")
    return spec, [known[name] for name in names] or spec.agents


def _show_table(live: "LiveMatch") -> None:
    from ...tui.play import PlayApp

    try:
        live.start()
        PlayApp(live).run()
    except KeyboardInterrupt:
        pass  # a closed terminal ends the same way as the quit key
    finally:
        live.leave()
    try:
        if not wait([live.ended], timeout=0.5).done:
            warn("Waiting for the calls in flight, which are paid for. Ctrl-C abandons them.")
        live.ended.result()
    except KeyboardInterrupt:
        raise typer.Exit(STOPPED_EARLY) from None


def _print_ending(live: "LiveMatch", again: str) -> None:
    from ...tui.play import result_words

    replay, out = live.replay(), shell(live.out)
    if replay is None:
        warn(f"Stopped early: {live.why_stopped().rstrip('.')}.")
        warn(f"Every order so far is saved. To continue:\n  {again}")
        raise typer.Exit(STOPPED_EARLY)
    say(*result_words(replay, live.seat), "", f"Saved in {out}. Next:")
    say(*(f"  {program()} {command} {out}" for command in ("view", "verify", "receipt")))


COMMANDS: Commands = {
    play: [
        "play dark-forest",
        "play werewolf --seats 5",
        "play allocation --agent ollama:llama3.2 --seat 1 --out runs/me",
    ]
}
