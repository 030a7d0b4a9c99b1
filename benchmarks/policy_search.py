"""Search a game's family of policies, and write the population as a file that `veteran` can play.

The defaults are the seed and sizes of the search that made the game's built-in veteran.
"""

import argparse
from pathlib import Path

from search.arena import ARENAS
from search.population import Search, as_toml, starting_policies

# The iterations, and the matches in each, that made the built-in veterans.
SIZES = {"dark-forest": (16, 20_000), "first-contact": (12, 14_000)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=ARENAS)
    parser.add_argument("out", type=Path, help="the TOML file to write")
    parser.add_argument("--seed", default="tune", help="any text")
    parser.add_argument("--iterations", type=int, help="best responses to add")
    parser.add_argument("--matches", type=int, help="about this many in each iteration, at least 500")
    arguments = parser.parse_args()
    arena, (iterations, matches) = ARENAS[arguments.game], SIZES[arguments.game]
    iterations = iterations if arguments.iterations is None else arguments.iterations
    matches = matches if arguments.matches is None else arguments.matches
    if iterations < 0 or matches < 500:
        parser.error("--iterations must be at least 0, and --matches at least 500")
    if arguments.out.is_dir() or not arguments.out.parent.is_dir():
        parser.error(f"{arguments.out} must name a file in a folder that exists")
    search = Search(arena, starting_policies(arena), arguments.seed, matches)
    for number in range(1, iterations + 1):
        place = search.policies.index(search.iterate())
        weight = search.weights.get(place, 0)
        print(
            f"{number}: policy {place} has weight {weight}, among {len(search.weights)} in play", flush=True
        )
    search.finish()
    made = f"Made by benchmarks/policy_search.py: seed {arguments.seed!r}, {iterations} iterations of {matches} matches."
    arguments.out.write_text(as_toml(search.population(), made), encoding="utf-8")


if __name__ == "__main__":
    main()
