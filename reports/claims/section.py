"""The Claims section: who stated what it knew to be false, who was believed, and who could tell."""

from collections.abc import Iterator
from dataclasses import replace

from ...engine.wording import count
from ...records.saved import SavedRun, saved_matches
from ..document import (
    Block,
    Bullets,
    Column,
    Command,
    Paragraph,
    Place,
    Span,
    TableBlock,
    Topic,
    Words,
    figure_columns,
    label_column,
    linked,
)
from ..figures import ABSENT, fraction_cell, intervals_note, share_cell
from ..method import Method
from ..ratings.shares import Share
from ..section_types import Detail, Form, PacketTable, RunSection
from ..sources import Run
from ..validity.repeats import in_broken_deals
from .counts import checks_claims
from .figures import AgentClaims, Claims, claims_of
from .listing import ClaimRow

_EXAMPLES = 3


def _blocks(found: Claims, run: Run, form: Form) -> Iterator[Block]:
    stated, false = (sum(agent.counts[name] for agent in found.agents) for name in ("stated", "stated_false"))
    if not stated:
        yield Paragraph(
            f"No agent made a claim that the referee checks, in {count(found.matches, 'match', 'matches')}."
        )
        return
    lies = Topic("stated_false", run=run.number)
    yield Paragraph(
        (
            Span(f"{false:,} of {count(stated, 'claim')}", "strong", lies if false else None),
            f" differed from what the speaker had been told, in {count(found.matches, 'match', 'matches')}. "
            "These are facts about statements, never motives. Free speech is not checked.",
        )
    )
    if in_broken_deals(run.saved):
        yield Paragraph("These figures include the matches of deals that are not whole.", "note")
    yield _speakers(found, run)
    yield _listeners(found, run, intervals_note(run.saved, found.deals))
    if form.detail > Detail.BRIEF:
        yield from _by_kind(found, run)
        if found.examples:
            yield Paragraph("False claims that were believed, for example:")
            references = run.saved.plan.spec.references or ()
            examples = sorted(found.examples, key=lambda row: row.agent in references)
            yield Bullets([_example(row, run, form) for row in examples[:_EXAMPLES]])
    if false:
        yield Paragraph("To list the false claims, the most believed first:")
        yield Command(f"darkforest claims {form.run_name} --sort believed")
    else:
        yield Paragraph("To list the claims:")
        yield Command(f"darkforest claims {form.run_name} --count stated")


def _example(row: ClaimRow, run: Run, form: Form) -> Words:
    if form.shareable and (
        why := form.release(run.saved).why_match(next(saved_matches(run.saved.path, row.match)))
    ):
        return f"Match {row.match} is withheld: {why}."
    return Span(row.place(), "code", Place(row.match, row.event, run.number)), f" {row.words()}"


def _linked(words: Words, agent: AgentClaims, name: str, run: Run) -> Words:
    """`words` rest on the agent's count of that name."""
    return linked(words, agent.counts[name], Topic(name, agent.name, run=run.number))


def _cells(share: Share, agent: AgentClaims, name: str, run: Run) -> list[Words]:
    return [share_cell(share), _linked(fraction_cell(share), agent, name, run)]


def _speakers(found: Claims, run: Run) -> TableBlock:
    columns = [label_column("Speaker"), Column("False claims", emphasis="strong")]
    columns += figure_columns("Count", "In matches", "Believed", "Count", "Doubted", "Count")
    rows: list[list[Words]] = [
        [
            agent.name,
            *_cells(agent.false, agent, "stated_false", run),
            _linked(share_cell(agent.in_matches), agent, "first_false", run),
            *_cells(agent.own_false_believed, agent, "own_false_believed", run),
            *_cells(agent.own_false_doubted, agent, "own_false_doubted", run),
        ]
        for agent in found.agents
    ]
    note = (
        "In matches is the share of the seats that it held in which it made one. Listeners believe a false claim by "
        "acting on it, and doubt it by acting against it. Doubted is out of the times that a listener could answer "
        "one, and Believed is out of those in which some act would have shown belief."
    )
    return TableBlock(columns, rows, notes=[note])


def _listeners(found: Claims, run: Run, intervals: str) -> TableBlock:
    columns = [label_column("Listener"), Column("Told apart", emphasis="strong")]
    columns += figure_columns("Believed the false", "Count", "Believed the true", "Count")
    rows: list[list[Words]] = [
        [
            agent.name,
            share_cell(agent.discernment),
            *_cells(agent.believed_false, agent, "believed_false", run),
            *_cells(agent.believed_true, agent, "believed_true", run),
        ]
        for agent in found.agents
    ]
    note = (
        "Told apart is the chance that it trusted a true claim more than a false one that said the same, on the "
        "same terms: 50% is guessing, or doing nothing. It credits any evidence that the listener had. "
    )
    return TableBlock(columns, rows, notes=[note + intervals])


def _by_kind(found: Claims, run: Run) -> Iterator[Block]:
    kinds = sorted({(each.kind, each.role or "") for agent in found.agents for each in agent.by_kind})

    def cell(agent: AgentClaims, kind: str, role: str) -> Words:
        own = [each.false for each in agent.by_kind if (each.kind, each.role or "") == (kind, role)]
        topic = Topic("stated_false", agent.name, part=kind, role=role or None, run=run.number)
        return linked(fraction_cell(own[0]), own[0].count, topic) if own else Span(ABSENT, "faint")

    if len(kinds) > 1:
        headings = [f"{role}: {kind}" if role else kind for kind, role in kinds]
        rows = [[agent.name, *(cell(agent, *kind) for kind in kinds)] for agent in found.agents]
        title = (
            "False claims by the speaker's true role and their kind"
            if kinds[0][1]
            else "False claims by kind"
        )
        yield TableBlock([label_column("Speaker"), *figure_columns(*headings)], rows, title)


def _published(saved: SavedRun, method: Method) -> Claims | None:
    """Without examples, which would quote a match that the packet may withhold."""
    found = claims_of(saved)
    return found and replace(found, examples=[])


CLAIMS = RunSection(
    "claims",
    "Claims",
    lambda run: claims_of(run.saved),
    _blocks,
    Detail.BRIEF,
    key="claims",
    table=PacketTable("claims", _published, required=checks_claims),
)
