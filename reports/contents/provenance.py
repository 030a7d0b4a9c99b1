"""The sections about what a run took, and about what a report cannot tell."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from ...engine.wording import UNKNOWN, count, some
from ...providers.answering_model import model_name
from ..cases.topics import issues_linked
from ..document import Block, Bullets, Facts, Span, TableBlock, Words, figure_columns, label_column
from ..figures import known_dollars, known_tokens, settings, structured_output, tallied
from ..receipts import AgentReceipt, Receipt, merged
from ..section_types import Detail, Form, RunSection, StandingsSection
from ..sources import Results, Run

_KINDS = {
    "person": "People",
    "bot": "Bots, which call nobody",
    "python": "Python agents",
    "command": "Programs",
    "imported": "Imported",
}
_TIMES = {
    "model_latency_s": "models",
    "program_s": "programs",
    "tool_s": "tools",
    "retry_delay_s": "retry delay",
    "human_s": "people",
}
_NOT_VERIFIED = (
    "Seals were checked for this report, but no match was re-executed. A hash identifies a record: it does not "
    "show that a model would act so again, or that no other run was discarded."
)
_LEFT_OUT = (
    "Left out on purpose: seeds, endpoints and file paths. Where anything else is withheld, the reason stands in "
    "its place."
)

_Quoted = Callable[[str, str, str], str]  # `Form.quoted`, for one run


def _receipts(receipt: Receipt, run: Run, form: Form) -> Iterator[Block]:
    yield Facts(list(_facts(receipt, partial(form.quoted, run.saved))))
    if models := [agent for agent in receipt.agents if agent.kind == "model"]:
        columns = figure_columns("Calls", "Tokens in", "Out", "Of those, reasoning", "Cost")
        notes = ["Every attempt counts. A + marks a total that leaves out unknown calls."]
        yield TableBlock(
            [label_column("Model agent"), *columns], [_bill(agent) for agent in models], notes=notes
        )
        yield Bullets(
            [(Span(f"{agent.name}:", "strong"), " ", _set_up(agent, receipt.game)) for agent in models]
        )


def _facts(receipt: Receipt, quoted: _Quoted) -> Iterator[tuple[str, Words]]:
    status = receipt.status
    if receipt.unfinished_attempts:
        status += f"; attempts left unfinished: {tallied(Counter(receipt.unfinished_attempts))}"
    yield "Status", status
    root = receipt.links["root"]
    yield "Root", Span(root, "code") if root else "none, until the run is closed"
    yield "Rules hash", Span(receipt.rules_hash, "code")
    yield "Failure policy", settings(receipt.policy)
    if receipt.budget:
        yield "Limits", settings(receipt.budget)
    for each in receipt.amendments:
        yield "Limits amended", f"{each['time']}: {settings(each['limits'])}"
    times = [f"{_TIMES.get(key, key)} {_seconds(seconds)}" for key, seconds in receipt.time.items()]
    yield "Time, summed over calls", ", ".join(times)
    notes = (quoted("notes", note["kind"], "an operator's note") for note in receipt.interventions or [])
    yield "Operators' notes", tallied(Counter(notes)) or "none"
    others: dict[str, list[str]] = {}
    for agent in receipt.agents:
        if agent.kind != "model":
            others.setdefault(agent.kind, []).append(_named(agent, quoted))
    for kind, names in others.items():
        yield _KINDS.get(kind, kind.capitalize()), some(names, 100)


def _seconds(seconds: float | None) -> str:
    return UNKNOWN if seconds is None else f"{seconds:.1f} s"


def _named(agent: AgentReceipt, quoted: _Quoted) -> str:
    # A command line is made of paths, and may hold a key, so a program goes by its name alone.
    if agent.kind in ("bot", "python") and agent.asked != agent.name:
        asked = (
            agent.asked if agent.kind == "bot" else quoted("programs", agent.asked, f"the agent {agent.name}")
        )
        return f"{agent.name} ({asked})"
    return agent.name


def _bill(agent: AgentReceipt) -> list[str]:
    bill = agent.bill
    tokens = [
        known_tokens(bill.tokens[k], bill.unknown_usage_calls) for k in ("input", "output", "reasoning")
    ]
    return [agent.name, f"{bill.calls:,}", *tokens, known_dollars(bill.cost_usd, bill.unknown_cost_calls)]


def _set_up(agent: AgentReceipt, game: str) -> str:
    answered = some([model_name(name) for name in agent.answered]) or UNKNOWN
    prices = "; ".join(settings(price | {"source": None}) for price in agent.prices) or UNKNOWN
    sentences = [
        f"Asked for {model_name(agent.asked)}; answered as {answered}.",
        f"Sampling: {settings(agent.sampling) or 'nothing sent'}.",
        f"Structured output {structured_output(agent.structured, game)}.",
        f"US dollars a million tokens: {prices}.",
    ]
    if agent.failed_calls:
        sentences.append(f"Failed calls: {tallied(agent.failed_calls)}.")
    return " ".join(sentences)


def _unknowns(results: Results, form: Form) -> Iterator[Block]:
    report = results.report
    scheduled = count(report.scheduled, "match", "matches")
    entries: list[Words] = []

    def add(what: str, detail: str) -> None:
        entries.append((Span(f"{what}:", "strong"), f" {detail}"))

    if report.excluded:
        add(
            f"No outcome for {sum(report.excluded.values()):,} of {scheduled}", f"{tallied(report.excluded)}."
        )
    if report.withheld:
        unused = "They were played, and enter no outcome or opinion here."
        add("Withheld from this packet", f"{report.withheld:,} of {scheduled}. {unused}")
    if report.unresolved:
        entries.append((Span("Unresolved:", "strong"), " ", *issues_linked(report.unresolved), "."))
    for omission in merged(each for run in results.runs for each in run.omissions):
        if omission.agents:
            add(omission.who(len(report.agents)), omission.what)
        else:
            entries.append(omission.what)
    if not report.judges:
        entries.append("No judge has assessed these matches.")
    if report.chosen_judge:
        entries.append(f"Only the judge {report.chosen_judge} was asked for. The run may hold others.")
    entries.append(_NOT_VERIFIED)
    if form.shareable:
        entries.append(_LEFT_OUT)
    yield Bullets(entries)


RECEIPTS = RunSection("receipts", "Receipts", lambda run: run.receipt, _receipts, Detail.FULL)
UNKNOWNS = StandingsSection("unknowns", "Missing or unknown", _unknowns, Detail.FULL)
