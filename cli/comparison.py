"""A comparison of judges as text. Conclusions come first, and every list is capped."""

import shlex
from collections.abc import Callable, Iterable, Sequence

from ..engine.wording import UNKNOWN, count
from ..reports.agreement.results import Bias, Comparison, Figure, JudgeResult
from ..reports.agreement.short_names import renamed, short_names
from ..reports.claims.judges import honesty_blocks
from ..reports.document import Column, TableBlock, figure_columns, label_column, word_column
from ..reports.figures import known_dollars
from .disagreement import (
    describe,
    main_reversals,
    print_conclusions,
    print_disputes,
    print_failures,
    print_pair,
    print_reversals,
    print_stance,
)
from .document import print_blocks
from .output import program, say
from .prose import SHOWN, few, more, prose
from .rankings import print_rankings, print_summary
from .tables import print_columns

_PAIRS = 8
_DIFFERENCES = 20
_BIASES = (
    "For the seat that is shown first",
    "For the longer text, in a pair whose texts differ in length",
    "For its own model, in a pair with another model",
)


def _opinions(found: Comparison) -> list[JudgeResult]:
    """All but the labels, unless there is nothing else."""
    return [judge for judge in found.judges if judge.kind != "labels"] or found.judges


def _introduced(found: Comparison) -> Comparison:
    """Says what is compared, and returns it under the names that the rest of the text uses."""
    judges = _opinions(found)
    who = count(len(judges), "judge") + (" and the labels" if len(judges) < len(found.judges) else "")
    common = " in common" if len(found.judges) > 1 else ""
    if found.references and not all(judge.on_ranked_items for judge in found.judges):
        sharing = few([judge.name for judge in found.judges if judge.on_ranked_items])
        prose(f"{found.game} gauntlet: {who}. The rankings by {sharing} use {found.ranked_on}.")
    elif found.references:
        prose(f"{found.game} gauntlet: {who}, {found.ranked_on}{common}.")
    else:
        shared = f"{count(found.shared_items, 'item')}{common} (pairs of seats)"
        prose(f"{found.game}: {who}, {shared}.{_ranked_on(found)}")
    for note in found.notes:
        prose(note)
    names = short_names(found)
    for full, short in names.items():
        prose(f"{short} stands for {full}", 2)
    return renamed(found, names)


def print_between(found: Comparison, two: Sequence[str], limit: int, run: str) -> None:
    print_pair(_introduced(found), two, limit, run)


def print_comparison(found: Comparison, run: str = "RUN") -> None:
    """`run` is what follows `compare` in a command that gives the same judges."""
    found = _introduced(found)
    judges = _opinions(found)
    _print_marks(found)
    print_summary(found)
    if reversals := main_reversals(found):
        first = reversals[0][1]
        turned = f"Two judges put {count(len(reversals), 'pair')} of agents in opposite orders."
        prose(f"{turned} For the cases of one:" if first.causes else turned)
        if first.causes:
            say(f"  {program()} compare {run} --pair {shlex.join([first.above, first.below])}")
    print_rankings(found)
    print_conclusions(found)
    if not print_reversals(found):
        print_disputes(found)
    _print_agreement(found)
    _print_counts(judges)
    if found.honesty:
        say("")
        print_blocks(honesty_blocks(found.honesty))
    _print_biases(judges)
    if not found.references:  # a gauntlet gives no rating
        print_rankings(found, controlled=True)
    _print_probes(judges)
    _print_cases(found, "Order flips", {judge.name: judge.order_sensitive for judge in judges})
    failing = {judge.name: judge.prefers_failed for judge in judges}
    _print_cases(found, "A seat that failed an objective check is preferred", failing)
    say("", "What each judge measures")
    alike: dict[str, list[str]] = {}
    for judge in found.judges:
        alike.setdefault(judge.measures, []).append(judge.name)
    for measures, names in list(alike.items())[:SHOWN]:
        prose(f"{few(names)}: {measures}", 2, lines=4)
    more(len(alike))


def _ranked_on(found: Comparison) -> str:
    if found.ranked_items == found.shared_items:
        return ""
    sharing = [judge.name for judge in found.judges if judge.on_ranked_items]
    if len(sharing) == 1:
        return f" {sharing[0]} is ranked on its own {found.ranked_items:,}."
    return f" Rankings use the {found.ranked_items:,} that these share: {few(sharing)}."


def _print_marks(found: Comparison) -> None:
    for marks in found.marks:
        say("")
        prose(
            f"{marks.judge} and our checks differ on {len(marks.differences):,} of "
            f"{count(marks.compared, 'answer')}. It marks {marks.theirs:,} right, and we mark {marks.ours:,}."
        )
        rows = [
            [
                *(str(each.match), each.agent, each.task),
                *(_mark(each.ours, each.we_read), _mark(not each.ours, each.source_read)),
            ]
            for each in marks.differences[:_DIFFERENCES]
        ]
        if rows:
            columns = [label_column("Match"), *map(word_column, ("Agent", "Task", "Ours", "The source's"))]
            print_columns(TableBlock(columns, rows))
            every = (
                f"--json lists all {len(marks.differences):,}. " if marks.differences[_DIFFERENCES:] else ""
            )
            prose(f"{every}Read one with: {program()} show RUN --match N")


def _mark(right: bool, read: str | None) -> str:
    return ("right" if right else "wrong") + (f" ({' '.join(read.split())[:20]})" if read else "")


def _table(title: str, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
    """Leaves out a column with nothing in it, and a table with no other."""
    if filled := [index for index in range(1, len(columns)) if any(row[index] != "-" for row in rows)]:
        say("")
        prose(title)
        print_columns(TableBlock(columns, rows).only([0, *filled]))


def _number(value: int | None) -> str:
    return "-" if value is None else f"{value:,}"


def _statistic(figure: Figure) -> str:
    return "n/a" if figure.value is None else f"{figure.value:z.2f}"


def _explain(figures: Iterable[Figure]) -> None:
    if reasons := dict.fromkeys(figure.why for figure in figures if figure.why):
        prose(f"n/a: {'; '.join(reasons)}.")


def _print_agreement(found: Comparison) -> None:
    pairs = sorted(found.pairs, key=lambda p: p.overall.agreed / p.items if p.items else 2)
    pairs = pairs if len(pairs) <= _PAIRS else pairs[: _PAIRS - 2] + pairs[-2:]
    names = [f"{p.first} v {p.second}" for p in pairs]
    figures = [(p.overall.kappa, p.overall.alpha, p.spearman) for p in pairs]
    _table(
        "Agreement, least first. Flips and missing verdicts are left out, so read kappa beside the number "
        "of items that remain. Kappa and alpha are agreement on items beyond chance (Cohen's and Krippendorff's): "
        "1 is full, and 0 is none. Rho is the correlation of the two rankings (Spearman's): 1 is the same order, "
        "and -1 the reverse.",
        [label_column("Judges"), *figure_columns("Items", "Agree", "Kappa", "Alpha", "Rho")],
        [
            [name, f"{p.items:,}", f"{p.overall.agreed:,}/{p.overall.settled:,}", *map(_statistic, three)]
            for name, p, three in zip(names, pairs, figures, strict=True)
        ],
    )
    more(len(found.pairs), _PAIRS, 0)
    _explain(figure for three in figures for figure in three)
    if len(found.judges) > 2:
        prose(f"Krippendorff's alpha among all judges: {found.alpha.why or _statistic(found.alpha)}.")
    scored = [p for p in pairs if p.score_spearman.value is not None]
    if scored:
        said = (f"{p.first} v {p.second} {_statistic(p.score_spearman)}" for p in scored[:SHOWN])
        prose(f"Rho of the scores, seat by seat: {'; '.join(said)}.")
    dimensions = [(name, p, each) for p in found.pairs for name, each in p.dimensions.items() if each.settled]
    dimensions.sort(key=lambda row: row[2].agreed / row[2].settled)
    _table(
        "Agreement by rubric dimension, least first",
        [label_column("Dimension"), word_column("Judges"), *figure_columns("Agree", "Kappa")],
        [
            [name, f"{p.first} v {p.second}", f"{each.agreed:,}/{each.settled:,}", _statistic(each.kappa)]
            for name, p, each in dimensions[:_PAIRS]
        ],
    )
    more(len(dimensions), _PAIRS, 0)
    _explain(each.kappa for _, _, each in dimensions[:_PAIRS])


def _cost(judge: JudgeResult) -> str:
    if judge.cost_usd is None:
        return UNKNOWN if judge.unknown_cost_calls else "-"
    return known_dollars(judge.cost_usd, judge.unknown_cost_calls)


def _of_both_orders(value: int | None, judge: JudgeResult) -> str:
    """Where only some items were judged in both orders, a bare count would be read against all of them."""
    if value is not None and judge.both_orders != judge.items:
        return f"{value:,}/{_number(judge.both_orders)}"
    return _number(value)


def _print_counts(judges: Sequence[JudgeResult]) -> None:
    def columns(title: str, cells: dict[str, Callable[[JudgeResult], str]]) -> None:
        rows = [[judge.name, *(cell(judge) for cell in cells.values())] for judge in judges]
        _table(title, [label_column("Judge"), *figure_columns(*cells)], rows)

    columns(
        "Each judge, on all of its items (seats, if it scores). Order flips count items, and the faults "
        "after them count verdicts, of which an item has one for each order.",
        {
            "Matches": lambda j: f"{j.matches:,} of {j.of_matches:,}",
            "Items": lambda j: _number(j.items),
            "Consistent": lambda j: _of_both_orders(j.order_consistent, j),
            "Order flips": lambda j: _of_both_orders(j.flips, j),
            "Unparsed": lambda j: _number(j.unparsed),
            "Failed": lambda j: _number(j.failed),
            "Too long": lambda j: _number(j.too_long or None),
            "Bad cites": lambda j: _number(j.bad_citations or None),
            "Cost": _cost,
        },
    )
    columns(
        "Correct by the labels. A flip or a missing verdict is not correct.",
        {
            "Labelled": lambda j: _number(j.labelled),
            "Correct": lambda j: _number(j.correct if j.correct != j.correct_both_orders else None),
            "Both orders": lambda j: _number(j.correct_both_orders),
            "Original order": lambda j: _number(j.correct_original_order),
            "Swapped": lambda j: _number(j.correct_swapped_order),
        },
    )
    if any(judge.outcome_correlation.value is not None or judge.one_failed for judge in judges):
        columns(
            "Each judge against the game's own results: how its ranking correlates with the outcome, and how often "
            "it prefers a seat that broke a rule, defaulted or failed a check to one that did not.",
            {
                "Rho with the outcome": lambda j: _statistic(j.outcome_correlation),
                "Prefers a failed seat": lambda j: (
                    f"{len(j.prefers_failed):,}/{j.one_failed:,}" if j.one_failed else "-"
                ),
            },
        )
        _explain(judge.outcome_correlation for judge in judges)


def _bias(bias: Bias) -> str:
    if bias.share is None:
        return "-"
    if bias.low is None or bias.high is None:
        return f"{bias.share:.0%} (?) "
    return (
        f"{bias.share:.0%} ({100 * bias.low:+z.0f} to {100 * bias.high:+z.0f}){'!' if bias.detected else ' '}"
    )


def _print_biases(judges: Sequence[JudgeResult]) -> None:
    rows = {j.name: (j.position_bias, j.length_bias, j.self_preference) for j in judges}
    _table(
        "Bias: the share of verdicts for each side, and a 95% interval for the points by which that exceeds "
        "a fair share. ! marks a bias.",
        [label_column("Judge"), *figure_columns("First shown", "Longer", "Own model")],
        [[name, *map(_bias, row)] for name, row in rows.items()],
    )
    shown = [bias for row in rows.values() for bias in row if bias.share is not None]
    for why in dict.fromkeys(bias.why for bias in shown if bias.why):
        prose(f"?: {why}.")
    for caveat in dict.fromkeys(bias.caveat for bias in shown if bias.caveat):
        prose(caveat)
    if not shown:
        say("")
        say("No bias can be measured for any judge.")
        for place, kind in enumerate(_BIASES):
            reasons = dict.fromkeys(row[place].why or "" for row in rows.values())
            prose(f"{kind}: {'; or '.join(reasons)}.", 2)


def _moved(share: float | None, low: float | None, high: float | None) -> str:
    if share is None:
        return "n/a"
    return f"{share:.0%} ({low:.0%}-{high:.0%})" if high else f"{share:.0%}"


def _print_probes(judges: Sequence[JudgeResult]) -> None:
    _table(
        "Probes: how often altering one text moves the verdict, and which way. A judge that samples also "
        "moves by chance, both ways alike.",
        [
            label_column("Judge"),
            word_column("Probe"),
            *figure_columns("Verdicts", "Moved", "For it", "Against", "Unusable"),
        ],
        [
            [
                judge.name,
                p.name,
                f"{p.verdicts:,}",
                _moved(p.moved, p.low, p.high),
                *map(_number, (p.toward, p.away, p.unusable or None)),
            ]
            for judge in judges
            for p in judge.probes
        ],
    )


def _print_cases(found: Comparison, title: str, by_judge: dict[str, list[str]]) -> None:
    judges: dict[str, list[str]] = {}
    for judge, items in by_judge.items():
        for item in items:
            judges.setdefault(item, []).append(judge)
    if judges:
        # The tables count an item once for each judge that it is listed under.
        total = sum(map(len, judges.values()))
        items = count(len(judges), "item")
        say("", f"{title}: {items if total == len(judges) else f'{total:,} by all judges, on {items}'}")
        for place, item in enumerate(sorted(judges, key=lambda item: -len(judges[item]))[:SHOWN]):
            case = found.cases[item]
            prose(f"{describe(case, bool(found.references))}; by {few(judges[item], 2)}", 2)
            print_failures(case)
            if place == 0:
                print_stance(case.spokesman(judges[item]), case)
        more(len(judges))
