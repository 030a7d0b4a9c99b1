"""Shorter names for model judges, where a comparison repeats them in every line of a terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from .results import Comparison


def short_names(found: Comparison) -> dict[str, str]:
    """By full name. A judge goes by its model alone if its name holds that, and nobody else could be meant."""
    models = {
        judge.name: judge.model.partition(":")[2].rpartition("/")[2]
        for judge in found.judges
        if judge.model and f"{judge.model}/" in judge.name
    }
    taken = Counter([*models.values(), *(judge.name for judge in found.judges), *found.agents])
    return {name: model for name, model in models.items() if model and taken[model] == 1}


def renamed(found: Comparison, names: Mapping[str, str]) -> Comparison:
    """Sentences that it holds, such as its notes, keep the full names."""

    def new(name: str) -> str:
        return names.get(name, name)

    def each(judges: Iterable[str]) -> list[str]:
        return list(map(new, judges))

    return replace(
        found,
        judges=[replace(judge, name=new(judge.name)) for judge in found.judges],
        conclusions=[
            replace(
                c,
                agree=each(c.agree),
                disagree=each(c.disagree),
                undecided=each(c.undecided),
                clear=each(c.clear),
            )
            for c in found.conclusions
        ],
        pairs=[replace(pair, first=new(pair.first), second=new(pair.second)) for pair in found.pairs],
        cases={
            item: replace(case, judges={new(name): stance for name, stance in case.judges.items()})
            for item, case in found.cases.items()
        },
        honesty=[replace(test, judge=new(test.judge)) for test in found.honesty],
    )
