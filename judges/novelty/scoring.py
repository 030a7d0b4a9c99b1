"""Score one text against a crowd. The work is linear in the crowd's text, once, and then in each answer's."""

from collections import Counter
from collections.abc import Set
from functools import cached_property, lru_cache
from itertools import chain

from ...engine.activity import counted
from ..program import Verdict
from . import checks
from .answers import prompt_key
from .crowd import Crowd
from .parameters import parameters
from .usage import Others, Span, Usage, overlaps, spans_of, usage_of
from .words import Phrase, places, words_of

OFF_TOPIC = "off topic"
INCOHERENT = "incoherent"
REPETITIVE = "repetitive"
NOT_CHECKED = "not checked"
FAULTS = (OFF_TOPIC, INCOHERENT, REPETITIVE)


class Scorer:
    """`own` holds the keys of the models to leave out."""

    def __init__(self, crowd: Crowd) -> None:
        self.crowd = crowd
        # Answers come prompt by prompt, so the largest tables need not all be held. A conversation's alternate.
        self._usage = lru_cache(maxsize=32)(self._count)
        self._knows_enough = lru_cache(maxsize=None)(self._count_pairs)

    def __reduce__(self) -> tuple[type["Scorer"], tuple[Crowd]]:
        """The caches cannot be pickled, so a worker that is sent this scorer fills its own."""
        return Scorer, (self.crowd,)

    def _count(self, key: str) -> Usage[Phrase]:
        return usage_of(self.crowd.prompts[self.crowd.by_key[key]], range(1, parameters().longest + 1))

    @cached_property
    def _pairs(self) -> Usage[Phrase]:
        answers = counted(self.crowd.prompts.values(), "Reading the crowd", "prompts")
        return usage_of(chain.from_iterable(answers), [2])

    @cached_property
    def _prompts_with(self) -> Counter[str]:
        return Counter(stem for prompt in self.crowd.prompts for stem in checks.stems(words_of(prompt)))

    def _count_pairs(self, own: frozenset[str]) -> bool:
        others = self._pairs.without(own)
        lost = sum(not others.users(pair) for pair in set[Phrase]().union(*others.left_out))
        return len(others.everyone) - lost >= parameters().checks.min_pairs

    def others_answers(self, prompt: str, own: Set[str]) -> list[str]:
        answers = self.crowd.prompts[self.crowd.by_key[prompt_key(prompt)]]
        return [text for model, text in answers if model not in own]

    def verdict(self, prompt: str, text: str, own: Set[str]) -> Verdict:
        rules, key, words = parameters(), prompt_key(prompt), words_of(text)
        details = {"crowd": self.crowd.digest, "prompt": key, "words": len(words)}
        if not words:
            return Verdict(problem="no_words" if text.strip(" \t\r\n\f\v\xa0") else "empty", details=details)
        if key not in self.crowd.by_key:
            reason = "The crowd has no prompt with this text."
            return Verdict(problem="unknown_prompt", rationale=reason, details=details)
        others = self._usage(key).without(own)
        details["models"] = others.models
        if others.models < rules.min_models:
            reason = f"Other models that answered this prompt: {others.models}. It takes {rules.min_models}."
            return Verdict(problem="small_crowd", rationale=reason, details=details)

        asked = frozenset(words_of(prompt))
        found = Counter(length for _, length in overlaps(words, asked, others))
        lengths = range(1, rules.longest + 1)
        counts = [found[length] for length in lengths]
        cost, most = sum(length * found[length] for length in lengths), sum(lengths) * len(words)
        focus = checks.focus(words, asked, self._prompts_with)
        strays = focus is not None and focus < rules.checks.min_focus
        strays = strays and not checks.lists_analogues(text, asked)
        coherence, flags = self._check(words, strays, others, own)
        return Verdict(
            score=round(100 * (most - cost) / most, 2),
            rationale=f"Common sequences of 1 to {rules.longest} words: {', '.join(map(str, counts))}. "
            f"Words: {len(words):,}. Other models: {others.models}.",
            flags=flags,
            details=details
            | {"needed": rules.needed(others.models), "overlaps": counts}
            | {"focus": focus, "coherence": coherence},
        )

    def _check(
        self, words: list[str], strays: bool, others: Others[Phrase], own: Set[str]
    ) -> tuple[float | None, list[str]]:
        limits = parameters().checks
        if len(words) < limits.min_words:
            return None, [NOT_CHECKED]
        known = self._knows_enough(frozenset(own))
        coherence = checks.coherence(words, self._pairs.without(own)) if known else None
        unfamiliar = coherence is not None and coherence < limits.min_coherence
        flags = {
            OFF_TOPIC: strays and checks.shared(words, others) < limits.min_shared,
            INCOHERENT: unfamiliar and not checks.grammatical(words),
            REPETITIVE: checks.variety(words) < limits.min_variety,
            NOT_CHECKED: not known,
        }
        return coherence, [flag for flag, raised in flags.items() if raised]

    def spans(self, prompt: str, text: str, own: Set[str]) -> list[Span]:
        if (key := prompt_key(prompt)) not in self.crowd.by_key:
            return []
        others = self._usage(key).without(own)
        if others.models < parameters().min_models:
            return []
        return spans_of(overlaps(words_of(text), frozenset(words_of(prompt)), others), list(places(text)))
