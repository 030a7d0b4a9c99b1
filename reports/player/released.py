"""What a page shows beside a replay's events: decisions and verdicts, each text as the release allows it."""

import zlib
from dataclasses import replace
from typing import NamedTuple, TypedDict

from ...engine.inert import inert
from ...judges.items import cited_event
from ...judges.judgment import Judgment
from ...providers.answering_model import model_name
from ...records.spec import BotAgent, ModelAgent
from ...replays.commitments import WITHHELD
from ..browsing.details import (
    ABSENT,
    ERROR,
    REJECTED,
    Detail,
    detail_of,
    judge_words,
    remarks_on,
    verdict_words,
)
from ..browsing.match_records import MatchRecords
from ..browsing.story import Story
from ..phrasing.orders import order_words, speech_words
from ..release import Release
from .texts import Texts


class Passage(NamedTuple):
    """The script reads these by position."""

    title: str
    text: int
    present: bool  # otherwise the text says why there is none


class Decision(TypedDict):
    title: str
    seat: int
    order: int
    facts: list[tuple[str, int]]
    passages: list[Passage]


class Verdict(TypedDict):
    words: str
    remarks: str
    rationale: Passage | None
    cites: list[str]


class Judge(TypedDict):
    name: str
    about: str
    verdicts: list[Verdict]


def _speech(order: object) -> str:
    """As it was written, since it has a box of its own. Only a rejected order's may be no text, and is quoted."""
    match order:
        case {"say": str(say), "to": int(to)}:
            return f"To seat {to}: {say}"
        case {"say": str(say)}:
            return say
        case _:
            return speech_words(order).strip()


class Released:
    """One match's records, behind a release."""

    def __init__(self, story: Story, records: MatchRecords, release: Release, texts: Texts) -> None:
        self._story, self._release, self._texts = story, release, texts
        self._place = f"match {story.header.match}"
        self._details: dict[int, tuple[Detail, bytes]] = {}
        agents, self._without_instructions = dict(records.agents), dict[str, str]()
        for name in dict.fromkeys(story.header.seats):
            agent = agents.get(name)
            if isinstance(agent, ModelAgent) and (why := self._why("instructions", agent.instructions)):
                agents[name] = agent.model_copy(update={"instructions": WITHHELD})
                self._without_instructions[name] = why
        self._records = replace(records, agents=agents)

    def _why(self, kind: str, text: str | None) -> str | None:
        asked = text and text not in (ABSENT, WITHHELD)
        return self._release.why_text(kind, text, self._place) if text and asked else None

    def public(self, text: str) -> str:
        """For a name or a description. It goes out with its match, but a review may find something in it."""
        why = self._why("matches", text)
        return inert(f"Withheld: {why}." if why else text)

    def _passage(self, title: str, text: str, why: str | None, series: object = None) -> Passage:
        if why or text in (ABSENT, WITHHELD):
            said = f"Withheld: {why}." if why else f"{text.capitalize()}."
            return Passage(title, self._texts.add(inert(said)), False)
        return Passage(title, self._texts.add(inert(text), series), True)

    def _detail(self, index: int) -> Detail:
        """A prompt is as long as the history. Kept compressed, those of a long match still fit in memory."""
        if index not in self._details:
            detail = detail_of(self._story, self._records, index)
            packed = zlib.compress(inert(detail.prompt).encode(), 1)
            self._details[index] = replace(detail, prompt=""), packed
        return self._details[index][0]

    def decision(self, index: int) -> Decision:
        story, facts = self._story, dict(self._detail(index).facts)
        (number, tries, view), data = story.decisions[index], story.events[index].data
        order = facts.pop("Order")
        if "order" in data:  # in short: a long text is in the list of events
            order = order_words(story.header.game, data["order"], is_legal=not story.is_refused(index))
        facts.pop("Note", None)
        if why := self._why("errors", facts.get(ERROR)):
            facts[ERROR] = f"Withheld: {why}."
        if "Model" in facts:
            facts["Model"] = self.public(model_name(facts["Model"]))  # a local server names a file's path
        shown = {
            REJECTED: facts.pop(REJECTED, None),
            "Speech": _speech(data.get("order")),
            "Note": data.get("note"),
        }
        return Decision(
            title=f"Decision {number}" + (f", try {tries}" if tries > 1 else ""),
            seat=view.seat,
            order=self._texts.add(inert(order)),
            facts=[(name, self._texts.add(inert(value))) for name, value in facts.items()],
            passages=[self._passage(title, str(text), None) for title, text in shown.items() if text],
        )

    def answers(self, index: int) -> list[Passage]:
        """A raw reply may hold the reasoning, or be an error's body, so it is shown only where those may be."""
        if isinstance(self._records.agents.get(self._name(index)), BotAgent):
            return []
        detail = self._detail(index)
        failed = ERROR in detail.facts or self._story.events[index].kind == "failure"
        kinds = ("replies", "reasoning", "errors") if failed else ("replies", "reasoning")
        why_reply = next(filter(None, (self._why(kind, detail.reply) for kind in kinds)), None)
        return [
            self._passage("Reasoning", detail.reasoning, self._why("reasoning", detail.reasoning)),
            self._passage("Raw reply", detail.reply, why_reply),
        ]

    def prompt(self, index: int) -> list[Passage]:
        """Ours is rebuilt from the events. An imported one is recorded, and may quote the reasoning."""
        number, tries, view = self._story.decisions[index]
        title, text = self._detail(index).prompt_title, zlib.decompress(self._details[index][1]).decode()
        why = self._why("reasoning", text) if (number, tries) in self._records.imported else None
        passages = [self._passage(title, text, why, ("prompt", view.seat))]
        if why := self._without_instructions.get(self._name(index)):
            passages.append(self._passage("Instructions", "", why))
        return passages

    def _name(self, index: int) -> str:
        return self._story.header.seats[self._story.decisions[index].view.seat]

    def judges(self) -> list[Judge]:
        return [
            Judge(
                name=self.public(info.name),
                about=self.public(judge_words(info)),
                verdicts=[*map(self._verdict, said)],
            )
            for info, said in self._records.opinions
            if said
        ]

    def _verdict(self, judgment: Judgment) -> Verdict:
        voter = None if self._why("voters", judgment.voter) else judgment.voter
        rationale = judgment.rationale
        return Verdict(
            words=self.public(verdict_words(judgment, self._story.header.match)),
            remarks=self.public(
                "; ".join(remarks_on(judgment.model_copy(update={"cites": [], "voter": voter})))
            ),
            rationale=self._passage("Rationale", rationale, self._why("rationales", rationale))
            if rationale
            else None,
            cites=[cite for cite in judgment.cites if cited_event(cite)],
        )
