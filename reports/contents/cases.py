"""The cases on which one run's judges part: what the contestants wrote, and each side's reasons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...engine.wording import count, some
from ...records.saved import SavedRun, reading
from ..agreement.results import Case, Comparison, Said
from ..cases.catalogue import where_the_rest_are
from ..cases.excerpts import Excerpts, withheld
from ..cases.judged import NO_RATIONALE, UNSETTLED, JudgedItem
from ..cases.topics import command_for, title_of
from ..document import (
    Block,
    CaseList,
    Command,
    Details,
    Example,
    Paragraph,
    Sides,
    Source,
    Span,
    Topic,
    with_code,
)
from ..release import CASES_KIND
from ..section_types import Detail, Form, RunSection
from ..sources import Run

_CASES, _UNFOLDED = 30, 3
_SETTLED = (0, 1, "tie")  # preferences

_Rationales = set[tuple[str, str | None]]  # each with its judge


def _compute(run: Run) -> Comparison | None:
    found = run.comparison
    return found if found and len(found.judges) > 1 else None


def _weightiest_first(found: Comparison) -> list[Case]:
    disputed = {item: case for item, case in found.cases.items() if case.disputed}
    weights = dict.fromkeys(disputed, 0.0)
    for cause in (c for pair in found.pairs for each in pair.reversals for c in each.causes):
        if cause.item in weights:
            weights[cause.item] += cause.weight
    weighty = sorted(disputed, key=lambda item: (-weights[item], -_dissent(disputed[item])))
    return [disputed[item] for item in weighty]


def _spread(weighty: list[Case]) -> list[Case]:
    """The weightiest, but new deals and new pairs of agents first: one odd answer would fill the page."""
    chosen: list[Case] = []
    seen: Counter[int | frozenset[str]] = Counter()

    def marks(case: Case) -> tuple[int, frozenset[str]]:
        return case.deal, frozenset(seat.agent for seat in case.subjects)

    while weighty and len(chosen) < _CASES:
        best = min(range(len(weighty)), key=lambda index: sum(seen[m] for m in marks(weighty[index])))
        chosen.append(weighty.pop(best))
        seen.update(marks(chosen[-1]))
    return chosen


def _dissent(case: Case) -> int:
    votes = Counter(stance.preference for stance in case.judges.values())
    return min(votes[0], votes[1])


def _rationales(saved: SavedRun, chosen: Sequence[Case]) -> _Rationales:
    """By judge. A comparison gives the raw reply where there is no rationale, and that may not be shown."""
    wanted = {(name, s.rationale) for c in chosen for name, stance in c.judges.items() for s in stance.said}
    with reading(saved.path):
        return {
            key
            for each in (saved.judgment_sets() if wanted else ())
            for judgment in each.judgments()
            if judgment.rationale and (key := (each.info.name, judgment.rationale)) in wanted
        }


def _blocks(found: Comparison, run: Run, form: Form) -> Iterator[Block]:
    disputed = _weightiest_first(found)
    total, topic = len(disputed), Topic("disagreements", run=run.number)
    if not any(pair.items for pair in found.pairs):
        yield Paragraph(
            "No two judges share a pair of seats, so there is nothing on which they could disagree."
        )
        return
    if not total:
        yield Paragraph("No two judges have opposite settled verdicts on the same item.")
        return
    yield Paragraph(
        ("Judges disagree on ", Span(count(total, "pair of seats", "pairs of seats"), opens=topic), ".")
    )
    if why := form.release(run.saved).why_kind(CASES_KIND):
        yield withheld("Every case", why)
        return
    if form.shareable and not form.lists_cases:
        yield Paragraph(with_code("`report --html` quotes them, and this command lists them all:"))
        yield Command(command_for(topic, total))
        return
    chosen = _spread(disputed)
    excerpts = Excerpts(Source(run.saved, run.number, form.release(run.saved)))
    rationales = _rationales(run.saved, chosen)
    cases = [Example(list(_case(excerpts, case, rationales))) for case in chosen]
    blocks = [*where_the_rest_are(topic, cases, total), *cases[:_UNFOLDED]]
    if total > len(cases):
        why = (
            "First come those that weigh most on a change of ranking or split the judges most, spread over the run "
            "and its agents. They are no random sample."
        )
        blocks.insert(0, Paragraph(why))
    if further := cases[_UNFOLDED:]:
        blocks.append(Details(count(len(further), "more case"), further))
    yield CaseList(topic, title_of(topic), total, blocks, folded=False)


def _case(excerpts: Excerpts, case: Case, rationales: _Rationales) -> Iterator[Block]:
    camps: dict[int | str, list[str]] = {}  # the judges, by preference
    said: dict[str, list[Said]] = {}
    for judge, stance in sorted(case.judges.items(), key=lambda each: str(each[1].preference)):
        camps.setdefault(stance.preference, []).append(judge)
        said[judge] = [
            s if (judge, s.rationale) in rationales else replace(s, rationale=None) for s in stance.said
        ]
    item = JudgedItem(excerpts, case.subjects, case.turn)
    yield item.heading()
    yield from item.contents()
    yield Sides([list(_camp(item, side, camps[side], said)) for side in _SETTLED if side in camps])
    for preference, judges in camps.items():
        if preference not in _SETTLED:
            yield Paragraph(f"{UNSETTLED[str(preference)]}: {some(judges, 12)}.", "note")


def _camp(
    item: JudgedItem, preference: int | str, judges: list[str], verdicts: dict[str, list[Said]]
) -> Iterator[Block]:
    """One judge speaks for those that share its preference: the first that gave a reason."""
    judge = max(judges, key=lambda name: any(said.rationale for said in verdicts[name]))
    yield item.verdict(judge, preference)
    first_on_seat: dict[int, Said] = {}
    for said in verdicts[judge]:
        if said.subject is not None:
            first_on_seat.setdefault(said.subject, said)
    reasoned = [said for said in verdicts[judge] if said.rationale or said.cites]
    for said in list(first_on_seat.values()) or reasoned[:2]:
        if said.subject is not None:
            score = "" if said.score is None else f", score {said.score:.4g}"
            yield Paragraph(f"On {item.seats[said.subject].agent}{score}", "note")
        elif said.first is not None:
            yield Paragraph(f"Shown {item.seats[said.first].agent} first", "note")
        yield from item.reasons(said.rationale, said.cites)
    if not any(said.rationale for said in reasoned):
        yield NO_RATIONALE
    if allies := [name for name in judges if name != judge]:
        yield Paragraph(f"With it: {some(allies, 12)}.", "note")


CASES = RunSection("cases", "Disagreements", _compute, _blocks, Detail.FULL)
