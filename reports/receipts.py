"""The receipt for a run or one match: what was asked of whom, and the time and money that it took.

Every attempt counts, the failed and retried ones too. What was not recorded is None, and is listed.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypedDict

from ..engine import InputError
from ..engine.ids import match_number
from ..engine.wording import count, some
from ..providers.adapters import sent_with_every_call
from ..providers.messages import UsageRecord
from ..providers.sent import request_settings
from ..records.logs import LogLine, Note, SealedText, SeatKey, is_seat_line
from ..records.saved import SavedRun, reading
from ..records.spec import Agent, BotAgent, ImportedAgent, ModelAgent, PersonAgent, PythonAgent
from ..replays.calllog import log_files
from ..replays.commitments import WITHHELD
from .ledger import Account, Amendment, Bill, Ledger, SourcedPrice


class Intervention(TypedDict):
    time: str
    match: int | None  # None for the whole run
    kind: str
    duration_s: float | None
    text: str


class ReadersNote(Intervention):
    reader: str | None


class CallReceipt(SeatKey):
    """One send. The fields from `output` on are None if it was never answered."""

    time: str
    prompt_hash: SealedText
    retry_delay_s: float
    input: str  # the file and line of its intent
    output: str | None  # those of its reply
    model: str | None
    status: int | None
    failure: str | None
    cause: str | None
    usage: UsageRecord | None
    cost_usd: float | None
    latency_s: float | None


@dataclass(frozen=True)
class AgentReceipt:
    name: str
    kind: str  # bot, model, python, command, imported or person
    asked: str
    answered: dict[str, int]  # the model names in the replies, and how many replies gave each
    sampling: dict[str, Any]  # only what was sent
    structured: bool | None  # None for what is not a model
    tools: list[str] | None  # those offered; None for a program, which we do not confine
    prices: list[SourcedPrice]
    cost_sources: dict[str, int]
    failed_calls: dict[str, int]
    bill: Bill
    latency_s: float | None
    retry_delay_s: float
    reply_cap: int | None = None  # as it was sent, also where a plan of format 1 does not name it
    # The other settings that shape a request, whether the spec gave them or the plan filled them in.
    request: dict[str, Any] = field(default_factory=dict[str, Any])
    # What every call sends beside its prompt, in the provider's own words, with the names of custom headers. That
    # depends on the server's address, so it is None in a packet.
    sent: dict[str, Any] | None = None


@dataclass(frozen=True)
class Receipt:
    match: int | None  # None for the whole run
    origin: str | None  # says so, if this is a rerun or a readjudication
    game: str
    rules_hash: str
    options: dict[str, Any]
    policy: dict[str, int | str]
    budget: dict[str, Any]  # the limits in the plan
    amendments: list[Amendment]
    status: (
        str  # completed or unfinished; a run that ended with excluded matches is closed, and they excluded
    )
    unfinished_attempts: list[str]  # why each ended
    links: dict[str, str | None]
    agents: list[AgentReceipt]
    time: dict[str, float | None]  # summed over calls, which may overlap
    interventions: list[Intervention] | None  # None if nobody has said
    calls: list[CallReceipt]  # for one match
    omissions: list[str]
    readers_notes: list[ReadersNote]  # they are no part of the organiser's account


class Omission(NamedTuple):
    """Something that was not recorded."""

    text: str
    agents: tuple[str, ...] = ()  # that it is about
    calls: int = 0  # of theirs that it is about. `text` then continues a count of them.
    of_calls: int = 0

    @property
    def what(self) -> str:
        return f"{self.calls:,} of {self.of_calls:,} calls {self.text}" if self.calls else self.text

    def who(self, everyone: int) -> str:
        return "Every agent" if len(self.agents) == everyone > 2 else some(self.agents, 12)

    def sentence(self, everyone: int) -> str:
        return f"{self.who(everyone)}: {self.what}" if self.agents else self.what


def merged(omissions: Iterable[Omission]) -> list[Omission]:
    """Each omission once, so that seventy agents with the same one take a line. Their calls are summed."""
    found: dict[str, Omission] = {}
    for each in omissions:
        old = found.get(each.text, Omission(each.text))
        agents = tuple(dict.fromkeys(old.agents + each.agents))
        found[each.text] = Omission(each.text, agents, old.calls + each.calls, old.of_calls + each.of_calls)
    return list(found.values())


def merged_sentences(made: "Receipt", omissions: Iterable[Omission]) -> list[str]:
    return [each.sentence(len(made.agents)) for each in merged(omissions)]


_TIMES = ("model_latency_s", "program_s", "tool_s", "retry_delay_s", "human_s")


def receipt(run: str | os.PathLike[str], match: int | str | None = None) -> Receipt:
    """The models, settings, time and cost behind a run or a packet, or behind one `match` of it."""
    made, _ = receipt_and_omissions(run, match_number(match))
    return made


def receipt_and_omissions(
    run: str | os.PathLike[str], match: int | None = None
) -> tuple[Receipt, list[Omission]]:
    """The receipt has a sentence for each agent's omission, which programs read. For people they are merged."""
    saved = SavedRun(run)
    spec, schedule = saved.plan.spec, saved.plan.schedule
    if match is not None and not 0 <= match < schedule.numbers:
        raise InputError(f"--match must be from 0 to {schedule.numbers - 1} in {saved.path}.")
    records = saved.calls() if match is None else [r for r in saved.calls() if _match_of(r) in (None, match)]
    ledger = Ledger(records)
    gaps = saved.folder.missing(schedule.numbers)
    seated = [a for a in spec.agents if match is None or a.name in schedule.seats(match)]
    agents = [_agent_receipt(agent, ledger.accounts[agent.name], saved.is_packet) for agent in seated]
    notes = [_intervention(note) for note in saved.notes() if match is None or note["match"] in (None, match)]
    durations = [note["duration_s"] for note in notes] + [a.latency_s for a in agents if a.kind == "person"]
    known = [seconds for seconds in durations if seconds is not None]
    ends = (ledger.unfinished(m, not any(m in gap for gap in gaps)) for m in ledger.attempted())
    imported = any(agent.kind == "imported" for agent in agents)
    latencies = [agent.latency_s for agent in agents if agent.kind == "model"]
    omissions = list(_omissions(agents, ledger, bool(notes)))
    if called_off := schedule.numbers - schedule.matches:
        omissions.append(
            Omission(f"The run was closed early, which called off {count(called_off, 'match', 'matches')}.")
        )
    made = Receipt(
        match=match,
        origin=saved.plan.record.origin.label() if saved.plan.record.origin else None,
        game=schedule.game,
        rules_hash=schedule.rules.hex(),
        options=spec.options,
        policy=spec.policy.model_dump(),
        budget={} if imported else spec.limits.model_dump(),
        amendments=ledger.amendments,
        status=("called off" if any(match in gap for gap in gaps) else "set aside")
        if match is not None and not schedule.counts(match)
        else _status(match, saved.missing(), ledger),
        unfinished_attempts=[end for each in ends for end in each],
        links=_links(saved, match),
        agents=agents,
        time=dict.fromkeys(_TIMES)
        if imported
        else {
            "model_latency_s": None if None in latencies else round(sum(filter(None, latencies)), 3),
            "program_s": round(sum(a.latency_s or 0 for a in agents if a.kind in ("python", "command")), 3),
            "tool_s": round(ledger.tool_s, 3),
            "retry_delay_s": round(sum(agent.retry_delay_s for agent in agents), 3),
            "human_s": sum(known) if known and len(known) == len(durations) else None,
        },
        interventions=notes or None,
        calls=[] if match is None else _calls(records),
        omissions=[each.sentence(len(agents)) for each in omissions],
        readers_notes=[
            {"reader": note.get("reader"), **_intervention(note)}
            for note in saved.readers_notes()
            if match is None or note["match"] in (None, match)
        ],
    )
    return made, omissions


def _status(match: int | None, gaps: list[range], ledger: Ledger) -> str:
    if not any(match is None or match in gap for gap in gaps):
        return "completed"
    if match is not None:
        return "excluded" if match in ledger.excluded else "unfinished"
    return "closed" if all(each in ledger.excluded for gap in gaps for each in gap) else "unfinished"


def _intervention(note: Note) -> Intervention:
    return {
        "time": note["time"],
        "match": note["match"],
        "kind": note["kind"],
        "duration_s": note["duration_s"],
        "text": note["text"],
    }


def _match_of(record: LogLine) -> int | None:
    return record["key"]["match"] if is_seat_line(record) else record.get("match")


def _links(saved: SavedRun, match: int | None) -> dict[str, str | None]:
    links: dict[str, str | None] = {"plan": "plan.json", "root": saved.root}
    if match is None:
        return links | {"replays": "replays/", "calls": "calls/" if log_files(saved.folder.calls) else None}
    with reading(saved.path):
        for file in saved.folder.replay_files():
            if match in file.matches:
                digest = next(replay.digest for replay in file.read() if replay.header.match == match)
                return links | {"replay": file.name, "digest": digest.hex()}
        for file in saved.folder.withheld_files():
            if match in file.matches:
                digest = next(islice(file.digests(), match - file.matches.start, None))
                return links | {"replay": WITHHELD, "digest": digest.hex()}
    return links | {"replay": None, "digest": None}


def _agent_receipt(agent: Agent, account: Account, is_packet: bool) -> AgentReceipt:
    sampling: dict[str, Any] = {}
    request: dict[str, Any] = {}
    structured = reply_cap = None
    if isinstance(agent, ModelAgent):
        kind, asked, structured = "model", agent.model, agent.structured
        sent = {"max_tokens", "temperature", "top_p", "seed", "reasoning", "logprobs", "extra"}
        sampling = agent.model_dump(include=sent, exclude_defaults=True)
        reply_cap = agent.adapter.reply_cap(agent)
        request = request_settings(agent)
    elif isinstance(agent, BotAgent):
        kind, asked = "bot", agent.bot
    elif isinstance(agent, PythonAgent):
        kind, asked = "python", agent.python
    elif isinstance(agent, ImportedAgent):
        kind, asked = "imported", agent.imported
    elif isinstance(agent, PersonAgent):
        kind, asked = "person", agent.person
    else:
        kind, asked = "command", " ".join(agent.command)
    is_untimed = kind in ("bot", "imported") or "batch" in request
    return AgentReceipt(
        name=agent.name,
        kind=kind,
        asked=asked,
        answered=dict(account.answered_as),
        sampling=sampling,
        structured=structured,
        tools=[] if kind in ("model", "bot") else None,
        prices=account.prices,
        cost_sources=dict(account.cost_sources),
        failed_calls=dict(account.failed_calls),
        bill=account.bill(agent),
        latency_s=None if is_untimed else round(account.spend.latency_s + account.turn_s, 4),
        retry_delay_s=round(account.spend.retry_delay_s, 4),
        reply_cap=reply_cap,
        request=request,
        sent=sent_with_every_call(agent) if isinstance(agent, ModelAgent) and not is_packet else None,
    )


def _calls(records: Iterable[LogLine]) -> list[CallReceipt]:
    """Each send, with where the log holds its input and its output."""
    calls: dict[str, CallReceipt] = {}
    for record in records:
        place = f"{record['file']}:{record['line']}"
        if record["type"] == "intent":
            calls[record["call"]] = {
                **record["key"],
                "time": record["time"],
                "prompt_hash": record["prompt_hash"],
                "retry_delay_s": record["retry_delay_s"],
                "input": place,
                "output": None,
                "model": None,
                "status": None,
                "failure": None,
                "cause": None,
                "usage": None,
                "cost_usd": None,
                "latency_s": None,
            }
        elif record["type"] == "reply" and record["call"] in calls:
            calls[record["call"]].update(
                output=place,
                model=record["model"],
                status=record["status"],
                failure=record["failure"],
                cause=record["cause"],
                usage=record["usage"],
                cost_usd=record["cost_usd"],
                latency_s=record["latency_s"],
            )
    return list(calls.values())


def _omissions(agents: list[AgentReceipt], ledger: Ledger, has_notes: bool) -> Iterator[Omission]:
    for agent in agents:
        for text, calls in _gaps(agent, ledger.accounts[agent.name]):
            yield Omission(text, (agent.name,), calls, agent.bill.calls)
        yield from (Omission(text, (agent.name,)) for text in _not_recorded(agent))
    for kind, number in Counter(ledger.excluded.values()).items():
        yield Omission(f"No result for {count(number, 'match', 'matches')}: {kind}.")
    if not has_notes:
        yield Omission("Nobody has said whether a person stepped in (darkforest note).")


def _gaps(agent: AgentReceipt, account: Account) -> Iterator[tuple[str, int]]:
    """What some of its calls lack, and how many do."""
    bill = agent.bill
    gaps = [
        (len(account.uncollected), "in a batch that is not collected yet"),
        (
            bill.unanswered_calls - len(account.uncollected),
            "sent but never answered, and may have been billed",
        ),
        (bill.unknown_usage_calls, "without token counts"),
        (bill.unknown_cost_calls, "of unknown cost"),
    ]
    yield from ((f"{what}.", calls) for calls, what in gaps if calls)
    for kind in ("cached", "reasoning"):
        if bill.tokens[kind] is not None and (calls := account.uncounted[kind]):
            yield f"gave no count of {kind} tokens, so that total is partial.", calls


def _not_recorded(agent: AgentReceipt) -> Iterator[str]:
    bill = agent.bill
    if agent.kind == "model" and bill.calls and not agent.answered:
        yield "the server did not say which model answered."
    if agent.kind == "model" and "temperature" not in agent.sampling:
        yield "no temperature was sent, and the server's default is not recorded."
    if "batch" in agent.request:
        yield "asked in batches, which do not tell how long the model took."
    if agent.kind == "imported":
        rest = ", and its spend is as its source gave it" if bill.calls else ", nor are its time and cost"
        yield f"imported, so its prompts and settings are not recorded{rest}."
    if agent.kind in ("python", "command"):
        yield "a program's code, tools and spending are not recorded."
    if agent.kind == "person":
        yield "a person; any help used, and time on an unsent order, are not recorded."
