"""Learn Kuhn poker by self-play, with counterfactual regret minimization (Zinkevich et al., 2007).

    python examples/training/kuhn_learner.py --deals 2000 --seed 0

The learner knows nothing of poker. Its table has a row for each text that it has been shown, and it tries every
order of a decision by branching there. Exploitability is what a best response would win, in chips a hand.
"""

import argparse
from dataclasses import dataclass

import darkforest
from darkforest.reports.skill import Tree


@dataclass
class Row:
    state: tuple[int, bytes]  # the seat and its events, which only the measurement needs
    regrets: list[float]
    played: list[float]  # how much each order has been played, which gives the average strategy


def shares(weights):
    positive = [max(weight, 0.0) for weight in weights]
    total = sum(positive)
    return [weight / total if total else 1 / len(weights) for weight in positive]


def learn_from(env, table, reach=(1.0, 1.0)):
    """Both seats' expected rewards from here. `reach` is the chance that each seat's own play leads here."""
    seen = env.observe()
    if seen.done:
        return env.outcome.points
    seat, orders = seen.seat, seen.orders
    state = seat, b"".join(seen.view.frames)
    row = table.setdefault(seen.text, Row(state, [0.0] * len(orders), [0.0] * len(orders)))
    strategy = shares(row.regrets)
    values = []
    for order, share in zip(orders, strategy, strict=True):
        branch = env.branch()
        branch.step(order)
        values.append(learn_from(branch, table, [reach[s] * (share if s == seat else 1) for s in (0, 1)]))
    expected = [sum(share * value[s] for share, value in zip(strategy, values, strict=True)) for s in (0, 1)]
    for index, value in enumerate(values):
        row.regrets[index] += reach[1 - seat] * (value[seat] - expected[seat])
        row.played[index] += reach[seat] * strategy[index]
    return expected


def train(env, deals):
    table = {}
    for _ in range(deals):
        env.reset()
        learn_from(env, table)
    return table


def exploitability(env, table):
    """Exact, over the whole game tree. Where the table has no row, every order is equally likely."""
    tree = Tree(env.game)
    played = {row.state: row.played for row in table.values()}
    return tree.exploitability(
        [shares(played.get((state.seat, state.view), [0.0] * state.orders)) for state in tree.states]
    )


def main():
    parser = argparse.ArgumentParser(description="Learn Kuhn poker by self-play.")
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    env = darkforest.make_env("kuhn-poker", seed=given.seed)
    print(f"Exploitability before: {exploitability(env, {}):.4f}")
    print(f"Exploitability after {given.deals} deals: {exploitability(env, train(env, given.deals)):.4f}")


if __name__ == "__main__":
    main()
