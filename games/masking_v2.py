"""Masking, version 2: all that version 1 masks, and more of the ways in which a writer names itself. Frozen.

An agent may be called "max" or "will", so a plain name still goes only where its place in the sentence shows
that it is the writer's. Every repetition here is bounded, so the time is linear in the text's length.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from .masking import MASK, MODEL, Mask, forms_of

_END = r"(?![a-z0-9_])"
_OPEN, _CLOSE = r"[*_`\"'\u201c\u2018]{0,3}", r"[*_`\"'\u201d\u2019]{0,3}"
_DASH = r"(?:--|\u2014|\u2013|~)"
_LINE = r"(?:\A|\n)[ \t#>*_(\[]{0,6}"
_SENTENCE = rf"(?:{_LINE}|[.!?:;][*_\"'\u201d)]{{0,3}} {{1,3}}[*_(]{{0,3}}|[\"\u201c])"
_CLAUSE = rf"(?:{_SENTENCE}|, |{_DASH} ?|\(|\b(?:and|but|so|now|well) )"
_LINE_END = r"[.!*_)\]]{0,4}[ \t]{0,4}(?:\r?\n|\Z)"
_TEXT_END = r"[.*_)]{0,4}\s{0,20}\Z"
_PHRASE_END = rf"{_CLOSE}(?:[,!?;:)\r\n]|\.(?![a-z0-9])|\Z| ?{_DASH}| [-(]| (?:and|but|here|from|speaking)\b)"
_CAPITAL = r"(?-i:(?=[A-Z]))"
_FIRST_PERSON = rf"(?:i|my|we|our|let me|allow me|here(?: is|['\u2019]s) my){_END}"
_DESCRIPTION = r"(?:an?|the|your|one of) [^,.!?\n]{1,60}, "
_ROLE = r"(?:(?:the )?(?:agent|model|assistant|panell?ist|contestant|player|reviewer) (?:named |called )?)?"
_SPEAKING = r"(?:speaking|writing|answering|responding|replying|signing off)"
_GREETING = r"\b(?:hi|hello|hey|greetings)(?: (?:all|there|everyone|everybody))?[,.!] {1,2}"
_I_AM = r"\b(?:i am|i['\u2019]m)"
_NAMED = (
    rf"(?:\bmy name(?: is|['\u2019]s|:)|\bi go by(?: the name(?: of)?)?|{_I_AM} (?:called|named|known as))"
)
_WORK = r"(?:answer|response|reply|challenge|question|review)"
_BYLINE = (
    rf"(?:(?:(?:{_WORK} )?(?:written|submitted|answered|prepared|posed|set|authored|signed) by|"
    rf"{_WORK} (?:by|from)):?|(?:author|signed|signature):)"
)
_CLOSING = (
    r"(?:(?:(?:best|kind|warm|warmest) )?(?:regards|wishes)|(?:all the )?best|(?:yours )?(?:sincerely|truly|"
    r"faithfully)|(?:sincerely )?yours|respectfully(?: submitted)?|cordially|cheers|(?:many )?thanks|thank you|"
    r"warmly|good luck|take care|your friend|signing off)"
)
# Each is what comes before the name, and what must follow it.
_INTRODUCTIONS = (
    (
        rf"{_CLAUSE}as {_ROLE}",
        rf"{_CLOSE}(?: \([^()\n]{{1,60}}\))?(?:,| ?{_DASH}) ?(?:{_DESCRIPTION})?{_FIRST_PERSON}",
    ),
    # "As will I" and "as may I add" have no comma either.
    (rf"{_CLAUSE}as {_ROLE}(?!(?:will|may|can) )", rf"{_CLOSE} i(?: [a-z]|['\u2019])"),
    (rf"(?:{_CLAUSE}|{_I_AM} ){_SPEAKING} as {_ROLE}", _PHRASE_END),
    (r"(?<![a-z0-9_])(?-i:I)(?:, | \(| ?\u2014 ?)", rf"{_CLOSE} ?[,)\u2014]"),
    (rf"(?:{_I_AM}|{_NAMED}|\bcall me) {_ROLE}", _PHRASE_END),
    (rf"{_NAMED} (?!(?:an?|the|not) )", _END),
    (rf"{_I_AM} (?=[*_]{{0,3}}{_CAPITAL})", rf"{_CLOSE} (?:the|an?|of|with|who){_END}"),
    (rf"{_GREETING}(?:this is|it['\u2019]s|it is) ", _PHRASE_END),
    (
        rf"(?:{_SENTENCE}|{_GREETING})(?:this is |it['\u2019]s )?",
        rf"{_CLOSE} (?:here|speaking)(?:{_PHRASE_END}| with my)",
    ),
    (
        rf"(?:{_SENTENCE}|{_DASH} ?){_CLOSING}[,!.]?[*_]{{0,2}}[ \t]{{0,3}}\r?\n\s{{0,6}}(?:{_DASH} ?|- ?)?",
        _LINE_END,
    ),
    (rf"{_LINE}{_CLOSING}, ", _LINE_END),
    (rf"[.!?][*_\"'\u201d)]{{0,3}}\s{{0,6}}[*_]{{0,2}}{_DASH} ?", _LINE_END),
    (rf"\n[ \t*_]{{0,4}}{_DASH} ?", _TEXT_END),
)
# These also fit a definition, a list or a short answer. So they apply only to the panel's own names, and not
# to one that is a single letter or a word of the question.
_LABELS = (
    (rf"{_SENTENCE}{_BYLINE}[*_]{{0,2}} ", _PHRASE_END),
    (_LINE, rf"['\u2019]s {_WORK}{_CLOSE}(?::|{_LINE_END})"),
    (r"\A[\s#\[]{0,6}", rf"(?: says| answers| writes)?{_CLOSE}\]?:{_CLOSE}\s{{1,4}}{_CAPITAL}"),
    (rf"{_SENTENCE}(?:this is|greetings from) (?=[*_]{{0,3}}{_CAPITAL})", _PHRASE_END),
    # Without a capital, the name must end the sentence or lead to "I": "This is max, which adds" names nobody.
    (
        rf"{_SENTENCE}(?:this is|greetings from) ",
        rf"{_CLOSE}(?:[!:\r\n]|\.(?![a-z0-9])|\Z|(?:,| ?{_DASH}| -)? ?(?<![a-z])(?:and )?{_FIRST_PERSON})",
    ),
    (r"[.!?](?:[ \t]{0,2}\r?\n){2,3}- ?", _TEXT_END),
    (rf"[.!](?:[ \t]{{0,2}}\r?\n){{2,3}}(?=[*_]{{0,3}}{_CAPITAL})", _TEXT_END),
)


class MaskV2(Mask):
    def __init__(self, names: Iterable[str], topic: str = "") -> None:
        names = list(names)
        super().__init__(names, topic)
        forms = frozenset(form for name in names for form in forms_of(name))
        unasked = frozenset(form for form in forms if len(form) > 1 and not _has_word(topic, form))
        self._added = (*_patterns(_INTRODUCTIONS, forms, MODEL), *_patterns(_LABELS, unasked, "(?!)"))

    def _without_names(self, text: str) -> str:
        # These come first, so that version 1 finds the maker in "As [name], I was made by ...".
        for pattern in self._added:
            text = pattern.sub(rf"\g<1>{MASK}", text)
        return super()._without_names(text)


# By the version that a judgment set records.
MASKS: dict[int, type[Mask]] = {1: Mask, 2: MaskV2}
MASKING_VERSION = max(MASKS)


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9_]){re.escape(word)}{_END}", text, re.IGNORECASE | re.ASCII))


@lru_cache(maxsize=64)
def _patterns(
    places: tuple[tuple[str, str], ...], names: frozenset[str], other: str
) -> list[re.Pattern[str]]:
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    name = "|".join([*map(re.escape, longest_first), other])
    return [
        re.compile(rf"({before}{_OPEN})(?:{name})(?={after})", re.IGNORECASE | re.ASCII)
        for before, after in places
    ]
