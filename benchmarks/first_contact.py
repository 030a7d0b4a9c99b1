"""Measure the balance of First Contact with its bots, and exit with 1 if a target is missed."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from math import sqrt
from statistics import fmean, stdev

from search.arena import CONTACT, SEATS
from search.contact_exploits import HELD_OUT
from search.measuring import Meter, Targets, read_arguments, show, show_results, verdict

from darkforest.agents.bots.first_contact import Veteran
from darkforest.agents.bots.policies.mixture import read_population

PAR = 50.0


def two_against_two(meter: Meter) -> Targets:
    """One invader among silent residents has nobody to trade with, so only an even table can test the target."""
    bots, matches = CONTACT.bots, meter.size(400)
    tables = [[place % 2 == turn for place in range(SEATS)] for turn in (0, 1)]
    rows, clear = {name: dict.fromkeys(bots, PAR) for name in bots}, Counter[str]()
    for first, second in combinations(bots, 2):
        seatings = [tables[n % 2] for n in range(matches)]
        outcomes = meter.outcomes([[bots[first if own else second] for own in each] for each in seatings])
        shares = [_pairs_won(outcome.scores, each) for outcome, each in zip(outcomes, seatings, strict=True)]
        rows[first][second], rows[second][first] = fmean(shares), 100 - fmean(shares)
        if abs(fmean(shares) - PAR) > 2 * stdev(shares) / sqrt(matches):
            clear[first if fmean(shares) > PAR else second] += 1
    title = f"Two of the row against two of the column, % of rival pairs won, {matches} matches each"
    show(title, list(bots), {name: list(row.values()) for name, row in rows.items()})
    print(
        f"\nBeaten by more than two standard errors: {', '.join(f'{n} by {name}' for name, n in clear.items())}."
    )
    return {"no character beats all the others": all(beaten < len(bots) - 1 for beaten in clear.values())}


def _pairs_won(scores: Sequence[int], is_own: Sequence[bool]) -> float:
    ours, theirs = (
        [score for score, own in zip(scores, is_own, strict=True) if own is side] for side in (True, False)
    )
    return 100 * fmean((a > b) + (a == b) / 2 for a in ours for b in theirs)


def characters(meter: Meter) -> None:
    bots, matches = CONTACT.bots, 240
    rows = {
        name: [PAR if other is bot else meter.invade(bot, other, matches).placing for other in bots.values()]
        for name, bot in bots.items()
    }
    show(
        f"Invader (row) against three residents, placing, {meter.size(matches)} matches each",
        list(bots),
        rows,
    )


def population(meter: Meter) -> Targets:
    outcomes = meter.outcomes([[Veteran] * SEATS] * meter.size(600))
    mean = {name: sum(sum(o.conduct[name]) for o in outcomes) / len(outcomes) for name in outcomes[0].conduct}
    trades = mean["trades"] / 2  # both parties count a trade
    lies, declarations = mean["overstatements"] + mean["understatements"], mean["declarations"]
    share = _percent(lies, declarations)
    print(
        f"\nFour veterans, {len(outcomes)} matches. Per match: {trades:.1f} trades, {declarations:.1f} declarations, "
        f"{mean['raids']:.1f} raids.\nLies: {share:.1f}% of declarations. "
        f"Challenged: {_percent(mean['lies_challenged'], lies):.1f}% of lies, "
        f"{_percent(mean['truths_challenged'], declarations - lies):.1f}% of truths."
    )
    return {
        "veterans trade at least 4 times a match": trades >= 4,
        "veterans lie in 10 to 40% of declarations": 10 <= share <= 40,
    }


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else float("nan")


def against_veterans(meter: Meter) -> None:
    groups = (
        ("A character", CONTACT.bots),
        ("An exploit that tuning met", CONTACT.exploits),
        ("A held-out exploit", HELD_OUT),
    )
    for title, bots in groups:
        results = {name: meter.invade(bot, Veteran, 200) for name, bot in bots.items()}
        show_results(f"{title}, against three veterans", results)
    starts = {"from the veteran's policies": [p for _, p in read_population(CONTACT.file, CONTACT.settings)]}
    found = meter.responses(starts, win_weight=0, matches=12_000)
    results = {name: meter.invade(policy, Veteran, 800) for name, policy in found.items()}
    show_results("A fresh best response against three veterans", results)


def main() -> int:
    arguments = read_arguments(__doc__)
    with ProcessPoolExecutor(arguments.processes) as pool:
        meter = Meter(CONTACT.game.name, pool, arguments.seed, arguments.percent)
        characters(meter)
        targets = two_against_two(meter) | population(meter)
        against_veterans(meter)
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
