"""Version 2 of the exam gives any reply a mark, under every kind of check. The input is that of `order`."""

import json

from darkforest.games import find_game

from . import order
from .files import CASES

check, mutate = order.check, order.mutate


def seeds():
    lines = (CASES / "extraction.jsonl").read_bytes().splitlines()
    checks = [(_check(case), case["reply"]) for case in map(json.loads, lines[::3]) if case.get("check")]
    checks += [({"kind": "math", "answer": r"\frac{1}{2}"}, r"So $x = \boxed{\dfrac12}$."), *order.CHECKS]
    game = find_game("exam@2").id
    cases = [{"game": game, "replies": [r], "task": {"turns": ["?"], "checks": [c]}} for c, r in checks]
    golden = [seed for seed in order.seeds() if json.loads(seed)["game"] == game]
    return golden + [json.dumps({"cut": False} | case).encode() for case in cases]


def _check(case):
    if case["check"] == "exact":
        return {"kind": "exact", "answers": [case["answer"]]}
    options = {"options": len(case["options"])} if case["check"] == "choice" else {}
    return {"kind": case["check"], "answer": case["answer"], **options}
