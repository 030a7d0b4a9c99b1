"""A decision and a judge's opinions in words. What is absent is said to be, and is never shown as zero."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...agents.prompt import prompt_for
from ...engine.wording import UNKNOWN
from ...games import quote
from ...games.words import decision_words
from ...judges.judgment import JudgeInfo, Judgment
from ...providers.reading.thinking import reasoning_of
from ...providers.spend import read_reply
from ...records.logs import SeatLine
from ...records.spec import BotAgent, ModelAgent
from ...tournaments.play.seats import logged_answer
from ..phrasing.orders import order_words
from .imported import ImportedTry, call_facts
from .match_records import MatchRecords, instructions_withheld
from .story import DECISION_KINDS, Story

ABSENT = "withheld or not recorded"


@dataclass
class Detail:
    """One try at a decision. It holds nothing that is another seat's."""

    facts: dict[str, str]
    prompt_title: str
    prompt: str
    reply: str = ABSENT
    reasoning: str = ABSENT


# The labels of the facts that tell of a fault, which the viewer marks.
ERROR, REJECTED = "Error", "Rejected"


def detail_of(story: Story, records: MatchRecords, index: int, known_to: int | None = None) -> Detail:
    """Of the input at event `index`. With `known_to`, what followed that event is left out."""
    number, tries, view = story.decisions[index]
    name, event, game = story.header.seats[view.seat], story.events[index], story.game
    assert game is not None  # there are decisions only where the rules are installed
    agent = records.agents.get(name)
    facts = {"Order": f"none: {event.data.get('kind')}"}
    if event.kind == "order":
        order = event.data["order"]
        facts["Order"] = order_words(game.id, order, is_legal=not story.is_refused(index), limit=None)
        if isinstance(order, dict) and (recorded := quote(order)) != facts["Order"]:
            facts["Recorded"] = recorded
    if "note" in event.data:
        facts["Note"] = quote(event.data["note"])
    facts["Try"] = f"{tries} of at most {story.header.retries + 1}"
    facts |= _ruling(story, index, known_to)
    origin = story.header.origin or {}
    kept = origin.get("from_decision")
    if isinstance(kept, int) and number < kept:
        facts["Source"] = "kept from the original match, whose run holds the call"
    detail = Detail(facts, "What it was asked", decision_words(game, view))
    key = {"decision": number, "try": tries, "seat": view.seat}
    logged = [call for call in records.calls if key.items() <= call["key"].items()]
    if isinstance(agent, BotAgent):
        detail.reply = detail.reasoning = "None: a bot gives its order directly."
    elif isinstance(agent, ModelAgent):
        prompt = prompt_for(game, view, agent.instructions)
        turns = [("system", prompt.system or ""), *((turn.role, turn.text) for turn in prompt.turns)]
        detail.prompt = "\n\n".join(f"--- {role}\n{text}" for role, text in turns)
        detail.prompt += f"\n\n--- reply schema\n{quote(prompt.schema)}"
        _add_calls(detail, logged, None if instructions_withheld(agent) else prompt.digest())
    elif imported := records.imported.get((number, tries)):
        _add_imported(detail, imported)
    elif turn := next((record for record in logged if record["type"] == "turn"), None):
        facts["Latency"] = f"{turn['latency_s']:.2f} s"
        answer = None if "answer" in turn.get("withheld", ()) else logged_answer(turn)
        detail.reply = ABSENT if answer is None else quote(answer.order)
        if error := turn.get("error"):
            facts[ERROR] = str(error)
    else:
        facts["Call"] = ABSENT
    return detail


def _ruling(story: Story, index: int, known_to: int | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for event in story.events[index + 1 : None if known_to is None else known_to + 1]:
        if event.kind not in DECISION_KINDS:
            break
        if event.to == story.events[index].to:
            if event.kind == "rejected":
                found[REJECTED] = f"{event.data['kind']}: {event.data['reason']}"
            elif event.kind == "default":
                found["Default"] = order_words(story.header.game, event.data["order"], limit=None)
            else:
                break
    return found


def _add_calls(detail: Detail, records: list[SeatLine], digest: str | None) -> None:
    """`digest` is None if the prompt could not be rebuilt whole."""
    sent = [record for record in records if record["type"] == "intent"]
    same = {record["call"] for record in sent if record["prompt_hash"] == digest}
    unhashed = {record["call"] for record in sent if not (record["prompt_hash"] and digest)}
    state = "exact: its hash is the logged one" if same else f"rebuilt; its hash is {ABSENT}"
    state = state if digest else "rebuilt; its instructions are withheld"
    detail.prompt_title = f"Prompt ({'NOT the logged one' if sent and not same | unhashed else state})"
    replies = [record for record in records if record["type"] == "reply"]
    # The first answer to this very prompt is the one that was played.
    answers = (r for r in replies if r["call"] in same | unhashed and r["failure"] != "outage")
    used, facts = next(answers, None), detail.facts
    if used is None:
        facts["Call"] = ABSENT
        return
    reply = read_reply(used)
    if isinstance(body := used.get("body"), str):
        detail.reply = reply.text or f"No text. The response was:\n{body}"
        detail.reasoning = reasoning_of(reply.reasoning, reply.text) or ABSENT
    lost = [r["cause"] or r["failure"] or "answered" for r in replies if r is not used]
    lost += ["unanswered"] * (len(sent) - len(replies))
    facts |= call_facts(used["model"], used["latency_s"], reply.usage)
    facts["Cost"] = _exact_dollars(used["cost_usd"])
    facts["Retries"] = f"{len(lost)} ({', '.join(lost)})" if lost else "none in transport"
    if error := used.get("error"):
        facts[ERROR] = str(error)


def _add_imported(detail: Detail, imported: ImportedTry) -> None:
    detail.facts |= call_facts(imported.model, imported.latency_s, imported.usage)
    detail.facts |= {"Finish": imported.finish or UNKNOWN, "Cost": UNKNOWN}
    detail.reply, detail.reasoning = imported.reply or ABSENT, imported.reasoning or ABSENT
    detail.prompt_title, detail.prompt = "Prompt (as the episode records it)", imported.prompt or ABSENT


def _exact_dollars(amount: float | None) -> str:
    return UNKNOWN if amount is None else f"${amount:.8f}".rstrip("0").removesuffix(".")


def judge_words(info: JudgeInfo) -> str:
    scale = f" Scale {info.scale[0]:g} to {info.scale[-1]:g}." if info.scale else ""
    return f"{info.model or info.kind}. {info.measures}{scale}"


def by_seat(judgments: Iterable[Judgment], match: int) -> dict[tuple[int, int], list[Judgment]]:
    """By seat and turn, which is 0 for the whole match. One that compares two of its seats goes with the lower."""
    found: dict[tuple[int, int], list[Judgment]] = {}
    for judgment in sorted(judgments, key=lambda each: (each.item, each.order or [])):
        seat = min(subject.seat for subject in judgment.subjects if subject.match == match)
        found.setdefault((seat, judgment.turn or 0), []).append(judgment)
    return found


def verdict_words(judgment: Judgment, match: int) -> str:
    names = [
        f"{each.agent} ({f'seat {each.seat}' if each.match == match else f'match {each.match}'})"
        for each in judgment.subjects
    ]
    turn = f"Turn {judgment.turn}: " if judgment.turn else ""
    if judgment.status != "ok":
        return f"{turn}{' v '.join(names)}: no verdict ({judgment.status})"
    if judgment.score is not None:
        return f"{turn}{names[0]}: {judgment.score:g}"
    if isinstance(judgment.winner, int):
        return f"{turn}{names[judgment.winner]} over {names[1 - judgment.winner]}"
    return f"{turn}{' and '.join(names)}: a tie"


def remarks_on(judgment: Judgment) -> list[str]:
    order = judgment.order or []
    parts = [f"{judgment.subjects[order[0]].agent} shown first"] if len(order) == 2 else []
    for name, value in judgment.dimensions.items():
        paired = len(judgment.subjects) == 2 and value in (0, 1)
        said = value if isinstance(value, str) else f"{value:g}"
        parts.append(f"{name}: {judgment.subjects[int(value)].agent if paired else said}")
    parts += [f"voter {judgment.voter}"] if judgment.voter else []
    parts += [f"cites {', '.join(judgment.cites)}"] if judgment.cites else []
    parts += [f"cites {', '.join(judgment.bad_cites)}, which it was not shown"] if judgment.bad_cites else []
    return parts + judgment.flags
