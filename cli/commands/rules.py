"""The `rules` command: list the games, read one, or check one."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..output import CHECK_FAILED, AsJson, Commands, count, say, say_json

if TYPE_CHECKING:
    from ...functions.games import GameRules
    from ...tournaments.conformance import Conformance

_LEAK_TEST = {True: "passed", False: "not tested", None: "not known"}


def rules(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[check] GAME",
            help="GAME is NAME, NAME@VERSION or a family.",
        ),
    ] = None,
    seats: Annotated[
        int | None, Option(help="To check: only this many seats.  [default: usual, fewest and most]")
    ] = None,
    option: Annotated[
        list[str] | None, Option(help="To check: a game option as NAME=VALUE. Repeat it.")
    ] = None,
    matches: Annotated[
        int | None, Option(min=1, max=10_000, help="To check: matches for each check.  [default: 30]")
    ] = None,
    timeout_s: Annotated[
        float | None,
        Option(
            min=0.1, max=3600, metavar="SECONDS", help="To check: how long one step may take.  [default: 10]"
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the games, print one's rulebook, options and bots, or check one.

    `rules openspiel` and `rules textarena` list the games of those families.
    `rules check GAME` runs the suite that the built-in games pass, and exits with 1 if a check fails.
    """
    from ...engine import InputError
    from ...functions.games import game_rules
    from ...games.families import FAMILIES
    from ...games.plugins import plugin_names
    from ...games.registry import GROUP
    from ..flags import given, options_from

    options = options_from(option or [], seats)
    seats = options.pop("seats", None)
    settings = given(seats=seats, options=options or None, matches=matches, timeout_s=timeout_s)
    match words or []:
        case ["check", game]:
            from ...tournaments.conformance import check_game

            _print_checks(check_game(game, **settings), as_json)
        case ["check"] | [_, _, *_]:
            raise InputError("write `rules GAME` or `rules check GAME`, such as `rules check allocation`.")
        case _ if settings:
            raise InputError("--seats, --option, --matches and --timeout-s belong to `rules check GAME`.")
        case [name] if name.removesuffix(":") in FAMILIES and name not in plugin_names(GROUP):
            _print_family(name.removesuffix(":"), as_json)
        case [game]:
            _print_rules(game_rules(game), as_json)
        case _:
            _print_games(as_json)


def _seats(about: "GameRules") -> str:
    low, high = about.options["seats"].limits()
    return f"{low}-{high}" if low < high else str(low)


def _print_games(as_json: bool) -> None:
    from ...functions.games import list_families, list_games

    games, families = list_games(), list_families()
    if as_json:
        say_json({"games": list(map(asdict, games)), "families": list(map(asdict, families))})
        return
    say(*(f"{each.game:<16} {_seats(each):>3} seats  {each.summary}" for each in games))
    plug_ins = " For a plug-in, run `rules check GAME`." * any(not each.leak_tested for each in games)
    say(f"Each built-in game has a rulebook and was leak-tested.{plug_ins}", "")
    for each in families:
        status = f"{each.with_rulebook} have a rulebook, and {each.leak_tested} were leak-tested."
        say(f"{each.family + ':NAME':<16} {each.games:>3} games  {each.summary} {status}")
        say(
            f"{'':<28}`darkforest rules {each.family}` lists them."
            + (f" To play: {each.needs}" if each.needs else "")
        )


def _print_family(family: str, as_json: bool) -> None:
    from ...functions.games import list_games

    games = list_games(family)
    if as_json:
        say_json({"games": list(map(asdict, games))})
        return
    names = [each.game.partition(":")[2].partition("@")[0] for each in games]
    room = max(map(len, names))
    say(f"{'NAME':<{room}}  Seats  Rulebook  Leak test")
    for name, each in zip(names, games, strict=True):
        status = f"{'yes' if each.has_rulebook else 'no':<8}  {_LEAK_TEST[each.leak_tested]:<10}"
        say(f"{name:<{room}}  {_seats(each):>5}  {status}  {each.summary}")
    say(
        "",
        f"Name one as {family}:NAME. `darkforest rules {family}:{names[0]}` gives its rules, options and bots.",
    )
    if not all(each.has_rulebook for each in games):
        say(
            "A game without a rulebook is for bots and programs, unless you supply one as the option rulebook_file."
        )


def _print_checks(found: "Conformance", as_json: bool) -> None:
    if as_json:
        say_json({"passed": found.passed, "failed": found.failed, **asdict(found)})
    else:
        first_with: dict[str, str] = {}
        room = max(8, *(len(check.status) for check in found.checks))
        for check in found.checks:
            # One exception in a game fails most checks, and is shown once.
            first = (
                first_with.setdefault(check.detail, check.name) if check.status == "failed" else check.name
            )
            head, *rest = (check.detail if first == check.name else f"as under {first}").split("\n")
            mark = {"passed": "ok", "failed": "FAILED"}.get(check.status, check.status)
            say(
                f"{mark:<{room}} {check.name:<15} {head}".rstrip(), *(f"{'':<{room}} {line}" for line in rest)
            )
        if found.compared:
            say("", "Decisions compared, by secret")
            say(*(f"{number:>8,} {secret}" for secret, number in found.compared.items()))
        passed = sum(check.status == "passed" for check in found.checks)
        untested = "".join(
            f" Not tested: {check.name}." for check in found.checks if check.status == "not tested"
        )
        say("", f"{found.game} passed {passed} of {count(len(found.checks), 'check')}.{untested}")
    if found.failed:
        raise Exit(CHECK_FAILED)


def _print_rules(about: "GameRules", as_json: bool) -> None:
    if as_json:
        say_json(asdict(about))
        return
    from ...engine import options as kinds

    say(about.rulebook, "", "Options")
    for name, option in about.options.items():
        if isinstance(option, kinds.Option | kinds.DecimalOption):
            setting, span = f"{name} = {option.default}", f"{option.low} to {option.high}"
        else:
            setting, span = f"{name} = {json.dumps(option.default)}", option.words()
        say(f"  {setting:<22} {span:<11} {option.help}".rstrip())
    say("", "Bots", *(f"  {name:<12} {what}" for name, what in about.bots.items()), "")
    say(f"Leak test: {_LEAK_TEST[about.leak_tested]}.", *filter(None, [about.needs]))
    if about.erratum:
        say(f"Erratum: {about.erratum}")
    say(f"{about.game}, rules hash {about.rules_hash}")


COMMANDS: Commands = {rules: ["rules", "rules dark-forest", "rules openspiel", "rules check allocation"]}
