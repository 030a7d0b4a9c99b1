"""A model with a rubric. It makes no call itself: a judgment is a pure function of a case and a reply."""

import re
from collections.abc import Collection, Generator, Hashable, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, Self

from ..providers.messages import Prompt, Reply
from ..providers.settings import ModelSettings
from ..replays import Replay
from ..replays.commitments import is_withheld
from .base import Backlog, NamedJudge, Scope
from .cases import Case, Key, cases_of
from .dossier import Dossier, dossier
from .items import Item, Mode, items_of
from .judgment import JudgeInfo, Judgment, JudgmentFields
from .prompt import PROMPT_VERSION, prompt_for
from .reading import read_verdict
from .rebuilding import Evidence, Objection, Rebuilder
from .settings import Rubric
from .store import Record, StoredPrompt
from .versions import Versions

OWN_MODEL = "own model"
# By naming version. `verify` tells a judge's own model again, so a further provider needs a further version.
_PROVIDERS = {
    1: "openai|anthropic|gemini|ollama|openrouter",
    2: "openai|anthropic|gemini|ollama|openrouter|azure",
}


class Call(NamedTuple):
    key: Key
    prompt: Prompt


class Done(NamedTuple):
    judgments: list[Judgment]
    records: list[Record]


# Yields each call that it needs, and is sent the reply: from the model, or from the log.
Work = Generator[Call, Reply, Done]


class Unit(Protocol):
    """What a model is asked about in one `Work`. It is pickled on its way to a cluster's worker."""

    @property
    def topic(self) -> Hashable:
        """What `ModelBacked.topic` gives for each of its calls and records."""
        ...

    @property
    def keys(self) -> list[Key]:
        """The judgments that finish it. A unit without any is finished by a record."""
        ...


class ModelBacked(NamedJudge):
    """Any judge that is a model. `models` gives each contestant's model, or None if it has none."""

    def __init__(self, settings: ModelSettings, models: Mapping[str, str | None]) -> None:
        self.settings = settings
        self._models = models
        self._names = [*models, *filter(None, models.values())]
        self.versions = Versions()

    @property
    def own(self) -> list[str]:
        """The contestants that are its own model."""
        version = self.versions.naming_version
        itself = _bare(self.settings.model, version)
        return [agent for agent, model in self._models.items() if model and _bare(model, version) == itself]

    def adopt(self, begun: JudgeInfo) -> None:
        self.versions = Versions.recorded_in(begun.settings)
        settings = Versions.others_in(self.info.settings) | self.versions.settings()
        # Streaming shapes no verdict, so it may change when judging resumes. The set says how it began.
        settings.pop("stream", None)
        settings |= {name: value for name, value in begun.settings.items() if name == "stream"}
        self.info = self.info.model_copy(update={"settings": settings})

    def stages(self, backlog: Backlog) -> list[Iterator[Unit]]:
        """The work that is left. A stage is not read until the one before it has ended."""
        raise NotImplementedError

    def work(self, unit: Unit) -> Work:
        raise NotImplementedError

    def topic(self, key: Key) -> Hashable:
        """The topic of the unit that a call or a record belongs to. A cluster sends those along with the unit."""
        return key

    def unpaid_prompts(self, backlog: Backlog) -> Iterator[Prompt]:
        """For a dry run: what `stages` would send, without retries."""
        raise NotImplementedError

    def opening_prompts(self) -> list[Prompt]:
        """For an estimate: what it sends once, however many matches there are."""
        return []

    def prompts_on(self, replays: Iterable[Replay]) -> Iterator[Prompt]:
        """For an estimate: what it sends about these matches, without probes or retries."""
        raise NotImplementedError

    def warnings(self) -> Iterator[str]:
        if self.own:
            yield f"{self.info.name} judges its own model, which plays as {', '.join(self.own)}."

    def cannot_fit(self, prompt: Prompt) -> bool:
        """Certainly too long, since a word is at least a token. Closer cases are the server's to report."""
        size = self.settings.context_tokens
        return size is not None and sum(len(text.split()) for text in prompt.texts()) > size

    def _verdict_settings(self) -> dict[str, Any]:
        # A price or a key's variable shapes no verdict, so either may change when judging resumes.
        names = set(ModelSettings.model_fields) - {"model", "price", "api_key_env", "headers_env"}
        return self.settings.model_dump(include=names, exclude_none=True) | self.versions.settings()

    def _with_own(self, item: Item, fields: JudgmentFields) -> JudgmentFields:
        agents = self.own
        if own := [index for index, subject in enumerate(item.subjects) if subject.agent in agents]:
            details = fields.get("details", {}) | {"own": own}
            return fields | {"flags": [*fields.get("flags", ()), OWN_MODEL], "details": details}
        return fields


def without_verdict(reply: Reply | None) -> JudgmentFields:
    """A Judgment's fields for a reply that failed, or for a prompt that was not sent."""
    if reply is None:
        return {"status": "too_long", "problem": "not_sent"}
    if reply.failure == "over_budget":
        return {"status": "too_long", "problem": "context"}
    return {"status": "failed", "problem": reply.failure}


class ModelJudge(ModelBacked):
    def __init__(
        self,
        name: str,
        mode: Mode,
        settings: ModelSettings,
        rubric: Rubric,
        models: Mapping[str, str | None],
        references: Collection[str] = (),
    ) -> None:
        """`references` are a gauntlet's. They shape no verdict, and so are no part of its settings."""
        super().__init__(settings, models)
        self.rubric, self._references = rubric, references
        self.ordered = mode == "pair"
        self.info = JudgeInfo(
            name=name,
            kind="model",
            mode=mode,
            measures=rubric.summary,
            model=settings.model,
            rubric=rubric.id,
            scale=None if self.ordered else [float(end) for end in rubric.scale],
            settings=self._verdict_settings()
            | {"rubric_text": rubric.model_dump(), "prompt_version": PROMPT_VERSION},
        )

    def wants(self, item: Item, scope: Scope) -> bool:
        """A verdict on references alone would be paid for, and enter no ranking."""
        return scope.with_references or self._has_contestant(item)

    def _has_contestant(self, item: Item) -> bool:
        return any(subject.agent not in self._references for subject in item.subjects)

    def takes(self, case: Case) -> bool:
        """A probe in words that this rubric does not show would test nothing."""
        return case.probe is None or self._dossier(case.shown, case) != self._dossier(case.item, case)

    def ask(self, case: Case) -> tuple[Dossier, Prompt]:
        shown = self._dossier(case.shown, case)
        return shown, prompt_for(self.rubric, shown)

    def stages(self, backlog: Backlog) -> list[Iterator[Unit]]:
        return [self._open_cases(backlog)]

    def _open_cases(self, backlog: Backlog) -> Iterator[Case]:
        return (case for case in self.cases(backlog) if case.key not in backlog.done)

    def unpaid_prompts(self, backlog: Backlog) -> Iterator[Prompt]:
        for case in self._open_cases(backlog):
            if case.key not in backlog.paid:
                yield self.ask(case)[1]

    def prompts_on(self, replays: Iterable[Replay]) -> Iterator[Prompt]:
        for item in filter(self._has_contestant, items_of(replays, self.info.mode)):
            for case in cases_of(item, self.ordered):
                yield self.ask(case)[1]

    def work(self, unit: Unit) -> Work:
        assert isinstance(unit, Case)
        case = unit
        shown, prompt = self.ask(case)
        reply = None if self.cannot_fit(prompt) else (yield Call(case.key, prompt))
        return Done([self.judgment(case, shown, prompt, reply)], [])

    def judgment(self, case: Case, shown: Dossier, prompt: Prompt, reply: Reply | None) -> Judgment:
        """`reply` is None where the prompt was not sent because it cannot fit."""
        if reply is None or reply.failure is not None:
            fields = without_verdict(reply) | {"cost_usd": 0.0}
        else:
            fields = read_verdict(reply.text, self.rubric, shown, case.order, self.versions.reader_version)
        if reply is not None:
            fields |= {"model": reply.model, "cost_usd": reply.cost_usd}
            fields |= {"raw": reply.text, "reasoning": reply.reasoning}
        fields["prompt"] = StoredPrompt(system=prompt.system, user=prompt.turns[0].text)
        return case.judgment(**self._with_own(case.item, fields))

    @classmethod
    def wrote(cls, info: JudgeInfo) -> bool:
        return info.kind == "model"

    @classmethod
    def restore(cls, evidence: Evidence) -> Self:
        info, settings = evidence.stored.info, evidence.settings_for_prompt(PROMPT_VERSION)
        rubric = Rubric.model_validate(settings.pop("rubric_text"))
        if rubric.is_impostor():
            raise Objection(f"its rubric is not the released {rubric.id}")
        model = ModelSettings.model_validate(settings | {"model": info.model})
        judge = cls(info.name, info.mode, model, rubric, evidence.models)
        judge.adopt(info)
        return judge

    def rebuilder(self, evidence: Evidence) -> Rebuilder:
        return Rebuilder(partial(self._from_log, evidence), set(evidence.replies), evidence.unread)

    def _from_log(self, evidence: Evidence, case: Case) -> Judgment:
        shown, prompt = self.ask(case)
        if self.cannot_fit(prompt):
            return self.judgment(case, shown, prompt, None)
        if case.key not in evidence.replies:
            raise Objection("the log holds no reply for it")
        logged, reply = evidence.replies[case.key]
        if not is_withheld(logged) and logged != prompt.digest():
            raise Objection(f"the logged prompt hash is {logged[:64]}, but the match gives {prompt.digest()}")
        return self.judgment(case, shown, prompt, reply)

    def _dossier(self, item: Item, case: Case) -> Dossier:
        masking = self.versions.masking_version
        return dossier(item, case.order, self.rubric.sees, self.rubric.outcome, self._names, masking)


@cache
def _bare(model: str, naming_version: int) -> str:
    """A model's name without its provider, its organisation or its release date."""
    name = re.sub(f"^(?:{_PROVIDERS[naming_version]}):", "", model.lower()).rpartition("/")[2]
    return re.sub(r"[:-]latest$|-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$|-[01][0-9][0-3][0-9]$", "", name)
