"""Measure the balance of First Contact with its bots, and exit with 1 if a target is missed."""

import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor

from search.arena import CONTACT, SEATS
from search.contact_exploits import HELD_OUT
from search.measuring import Meter, Targets, read_arguments, show, show_results, verdict

from darkforest.agents.bots.first_contact import Veteran
from darkforest.agents.bots.policies.mixture import read_population

PAR = 50.0


def beats_all(rows: Mapping[str, Sequence[float]], but: str = "") -> list[str]:
    """The characters that place above par against every other. Columns are in the order of the rows."""
    return [
        name
        for name, row in rows.items()
        if all(cell > PAR for other, cell in zip(rows, row, strict=True) if other not in (name, but))
    ]


def characters(meter: Meter) -> Targets:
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
    # Three silent residents leave nobody to trade with, so that column alone can meet the target.
    print(
        f"\nAbove par against every character that talks: {', '.join(beats_all(rows, 'silent')) or 'none'}."
    )
    return {"no character beats all the others": not beats_all(rows)}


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
        targets = characters(meter) | population(meter)
        against_veterans(meter)
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
