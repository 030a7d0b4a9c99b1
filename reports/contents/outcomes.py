"""The sections that show more of the standings: who beat whom, skill, spend, failures and conduct."""

from collections.abc import Iterator
from dataclasses import replace

from ...engine.wording import UNKNOWN, count, dollars, some, spend
from ...games.kinds import Kind
from ..assessments import ISSUES
from ..cases.topics import failures_linked, issues_linked
from ..charts.outcomes import against_cost, heat_map
from ..document import (
    Block,
    Column,
    Paragraph,
    Span,
    TableBlock,
    Topic,
    Words,
    advice,
    figure_columns,
    label_column,
    prose_column,
)
from ..figures import (
    count_cell,
    estimate_cell,
    known_dollars,
    known_tokens,
    percent,
    places_for,
    spaced,
)
from ..results import AgentResult, Report
from ..section_types import Detail, Form, StandingsSection
from ..sources import Results
from .standings import score_estimate

_AGENT = label_column("Agent")
_MAPPED = 80  # agents; beyond that a heat map's names cannot be read
_ACROSS = 7  # agents that can each have a column of their own


def _head_to_head(results: Results, form: Form) -> Iterator[Block]:
    pairs = results.report.head_to_head
    records = {(pair.name, pair.opponent): f"{pair.wins}-{pair.ties}-{pair.losses}" for pair in pairs}
    met = {pair.name for pair in pairs}
    names = [agent.name for agent in results.report.agents if agent.name in met]
    if not names:
        return
    rows = [[name, *(records.get((name, opponent), "") for opponent in names)] for name in names]
    table = TableBlock([label_column(""), *figure_columns(*names)], rows, "The row's wins, ties and losses")
    chart = heat_map(names[:_MAPPED], pairs)
    caption = chart.caption
    if len(names) > _MAPPED:
        caption += f" Only the first {_MAPPED} of {len(names):,} agents are drawn."
    yield replace(chart, caption=caption, alternative=[table])


def _skill(results: Results, form: Form) -> Iterator[Block]:
    skills = {agent.name: agent.skill for agent in results.report.agents if agent.skill}
    if not skills:
        return
    yield Paragraph(
        "What a best response would win from each agent, in chips a hand. Lower is better, and 0 is an equilibrium."
    )
    rows: list[list[Words]] = []
    for name, skill in skills.items():
        seen = f"{skill.states_seen:,} of {skill.states:,} ({skill.share_seen:.0%})"
        rows.append([name, f"{skill.exploitability:z.3f}", seen, f"{skill.decisions:,}"])
    columns = [_AGENT, Column("Exploitability", emphasis="strong")]
    columns += figure_columns("Information states seen", "Decisions")
    rules = sorted({skill.unseen_rule for skill in skills.values()})
    notes = [f"{rule.capitalize()}. With few decisions the figure runs high." for rule in rules]
    yield TableBlock(columns, rows, notes=notes)


def _composite(results: Results, form: Form) -> Iterator[Block]:
    report = results.report
    found = {agent.name: agent.composite for agent in report.agents if agent.composite}
    if not found or report.composite is None:
        return

    def cell(value: float | None) -> str:
        return UNKNOWN if value is None else f"{value:.6g}"

    yield Paragraph(("As declared in the spec: ", Span(report.composite, "code"), ". It orders nothing."))
    inputs = next(iter(found.values())).inputs
    rows = [[name, cell(each.value), *map(cell, each.inputs.values())] for name, each in found.items()]
    yield TableBlock([_AGENT, Column("Composite", emphasis="strong"), *figure_columns(*inputs)], rows)


def _cost(results: Results, form: Form) -> Iterator[Block]:
    scored = [(agent, score) for agent in results.report.agents if (score := score_estimate(agent))]
    if not scored:
        return
    unknown = [agent.name for agent, _ in scored if agent.cost_per_completion is None]
    points = [
        (score, agent.cost_per_completion, bool(agent.unknown_cost_calls))
        for agent, score in scored
        if agent.cost_per_completion is not None
    ]
    if any(cost for _, cost, _ in points):
        places = places_for(score.value for score, _, _ in points)
        rows = [
            [each.name, estimate_cell(each.value, each.low, each.high, places), known_dollars(cost, partial)]
            for each, cost, partial in points
        ]
        table = TableBlock([_AGENT, *figure_columns("Score", "Cost of a completed match")], rows)
        yield replace(against_cost(points), alternative=[table])
    elif unknown:
        yield Paragraph(advice("There is nothing to plot: no agent is known to have cost anything."))
    else:
        yield Paragraph(advice("There is nothing to plot: no agent cost anything."))
    if unknown:
        yield Paragraph(advice(f"Cost is {UNKNOWN}, and so not drawn, for {some(unknown, 12)}."))


def _spend(results: Results, form: Form) -> Iterator[Block]:
    agents = [a for a in results.report.agents if a.calls or a.cost_usd is None or a.failures.get("outage")]
    if agents:
        columns = figure_columns("Attempts", "Calls", "Tokens in", "out", "Cost", "Per completed match")
        yield TableBlock([_AGENT, *columns], [_spend_row(agent) for agent in agents])


def _spend_row(agent: AgentResult) -> list[str]:
    tokens = [known_tokens(agent.tokens[kind], agent.unknown_usage_calls) for kind in ("input", "output")]
    cost = spend(agent.cost_usd or 0, agent.unknown_cost_calls) if agent.calls else dollars(agent.cost_usd)
    if agent.completed or agent.withheld:
        each = known_dollars(agent.cost_per_completion, agent.unknown_cost_calls)
    else:
        each = "undefined"
    return [agent.name, f"{agent.attempts:,}", f"{agent.calls:,}", *tokens, cost, each]


def _failures(results: Results, form: Form) -> Iterator[Block]:
    report = results.report
    agents = [agent for agent in report.agents if agent.failures or agent.defaults]
    if agents:
        note = "Failed tries are those in completed matches, and outages, which are never scored."
        if len(agents) < len(report.agents):
            note += " The other agents had none."
        columns = [*figure_columns("Decisions", "Accepted", "Default played"), prose_column("Failed tries")]
        yield TableBlock(
            [_AGENT, *columns], [_failures_row(agent, report.kind) for agent in agents], notes=[note]
        )
    # With no match to read, a clean record would mislead.
    elif report.completed and form.detail is Detail.FULL:
        decisions = sum(agent.decisions for agent in report.agents)
        yield Paragraph(f"No agent had a failed try, in {count(decisions, 'decision')}.")
    if report.completed and form.detail is Detail.FULL:
        yield from (Paragraph(note, "note") for note in _other_faults(report))


def _other_faults(report: Report) -> Iterator[Words]:
    """What a reader would also call a failure, by the name and the count that it has elsewhere."""
    if of_judges := {kind: number for kind, number in report.unresolved.items() if kind in ISSUES}:
        yield "The judges' faults are counted apart, as unresolved issues: ", *issues_linked(of_judges), "."
    if unanswered := sum(agent.unanswered or 0 for agent in report.agents):
        yield (
            "The standings count ",
            Span(count(unanswered, "unanswered question"), opens=Topic("unanswered")),
            ". A reply that arrived, but in which no answer was found, is unanswered without being a failed try.",
        )


def _failures_row(agent: AgentResult, kind: Kind) -> list[Words]:
    lost = min(kind.not_accepted(agent.defaults, agent.failures), agent.decisions)
    accepted = percent(1 - lost / agent.decisions if agent.decisions else None)
    defaults = count_cell(agent.defaults, Topic("defaults", agent.name))
    return [
        agent.name,
        f"{agent.decisions:,}",
        accepted,
        defaults,
        failures_linked(agent.name, agent.failures),
    ]


def _conduct(results: Results, form: Form) -> Iterator[Block]:
    agents = results.report.agents
    counters = list(dict.fromkeys(name for agent in agents for name in agent.conduct))
    # Where the outcome is who took part, the standings have shown the counters that matter.
    if not counters or (results.report.only_participation and form.detail < Detail.FULL):
        return

    def cell(agent: AgentResult, counter: str) -> Words:
        return count_cell(agent.conduct.get(counter, 0) if agent.completed else None)

    yield Paragraph(
        "The game's own counters, summed over each agent's completed matches. They record acts, never motives."
    )
    used = {name: spaced(name).capitalize() for name in counters if any(a.conduct.get(name) for a in agents)}
    if used and len(agents) <= _ACROSS:
        rows = [[heading, *(cell(agent, name) for agent in agents)] for name, heading in used.items()]
        yield TableBlock([label_column(""), *figure_columns(*(agent.name for agent in agents))], rows)
    elif used:
        rows = [[agent.name, *(cell(agent, name) for name in used)] for agent in agents]
        yield TableBlock([_AGENT, *figure_columns(*used.values())], rows)
    if never := [spaced(name) for name in counters if name not in used]:
        yield Paragraph(f"Zero in every completed match: {', '.join(never)}.", "note")


HEAD_TO_HEAD = StandingsSection("head-to-head", "Head to head", _head_to_head)
SKILL = StandingsSection("skill", "Exact skill", _skill, Detail.BRIEF)
COMPOSITE = StandingsSection("composite", "Composite", _composite, Detail.BRIEF)
COST = StandingsSection("cost", "Score against cost", _cost, Detail.FULL)
SPEND = StandingsSection("spend", "Spend, over every attempt", _spend, Detail.BRIEF)
FAILURES = StandingsSection("failures", "Failures", _failures, Detail.BRIEF)
CONDUCT = StandingsSection("conduct", "Conduct", _conduct)
