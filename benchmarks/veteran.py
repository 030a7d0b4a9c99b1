"""Measure how far Dark Forest's veteran can be exploited, and exit with 1 if a target is missed."""

import sys
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor

from search.arena import FOREST
from search.forest_held_out import HELD_OUT
from search.measuring import Meter, Result, Targets, read_arguments, show_results, verdict
from search.population import STARTS

from darkforest.agents.bots.dark_forest import Veteran
from darkforest.agents.bots.policies.mixture import read_population

Results = Mapping[str, Result]


def fresh_responses(meter: Meter) -> Results:
    """Two searches for wins alone. One that starts among the veteran's own policies seldom tries trade."""
    searches = {
        "from the veteran's policies": (FOREST.file, 100_000),
        "from traders": (STARTS / "dark-forest-traders.toml", 20_000),
    }
    found = {}
    for name, (file, matches) in searches.items():
        starts = {name: [policy for _, policy in read_population(file, FOREST.settings)]}
        found |= meter.responses(starts, win_weight=1, matches=matches)
    return {name: meter.invade(policy, Veteran, 2000) for name, policy in found.items()}


def targets(older: Results, exploits: Results, responses: Results) -> Targets:
    return {
        "no older bot wins more than 28%": all(result.win <= 28 for result in older.values()),
        "no hand-written exploit wins more than 40%": all(result.win <= 40 for result in exploits.values()),
        "no fresh best response wins more than 40%": all(result.win <= 40 for result in responses.values()),
    }


def main() -> int:
    arguments = read_arguments(__doc__)
    with ProcessPoolExecutor(arguments.processes) as pool:
        meter = Meter(FOREST.game.name, pool, arguments.seed, arguments.percent)
        # Hermit comes nearest to its target, so it gets the largest sample.
        older = {
            n: meter.invade(bot, Veteran, 1600 if n == "hermit" else 400) for n, bot in FOREST.bots.items()
        }
        show_results("An older bot against three veterans", older)
        exploits: dict[str, Result] = {}
        for title, bots in (
            ("An exploit that tuning met", FOREST.exploits),
            ("A held-out exploit", HELD_OUT),
        ):
            results = {name: meter.invade(bot, Veteran, 300) for name, bot in bots.items()}
            show_results(f"{title}, against three veterans", results)
            exploits |= results
        responses = fresh_responses(meter)
        show_results("A fresh best response against three veterans", responses)
        residents = {**FOREST.bots, **{name: FOREST.exploits[name] for name in ("armed trader", "crosser")}}
        invasions = {name: meter.invade(Veteran, bot, 300) for name, bot in residents.items()}
        show_results("One veteran against three of another bot", invasions)
    return verdict(targets(older, exploits, responses))


if __name__ == "__main__":
    sys.exit(main())
