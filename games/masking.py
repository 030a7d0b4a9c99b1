"""Take names out of a contestant's text, and leave ordinary words alone. This is version 1: frozen.

A name that could be nothing else (`gpt-4o`, `team_7`) goes wherever it stands, unless the question has it too.
A plain word (`trader`, `a`), a model family or a vendor goes only where the writer says that it is that.
Style can still give a writer away: this hides names, not authorship.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

MASK = "[name]"

_FAMILIES = (
    "chat ?gpt|gpt|claude|gemini|gemma|bard|palm|llama|mistral|mixtral|le chat|qwen|tongyi qianwen|deepseek|"
    "grok|phi|copilot|bing|command[ -]r|kimi|chatglm|glm|ernie|yi|falcon|vicuna|alpaca|koala|guanaco|"
    "open ?assistant|smollm|olmo|nemotron|granite|nova|wizardlm|zephyr|dolly"
)
_VENDORS = (
    "open ?ai|anthropic|google(?: deepmind)?|deepmind|meta(?: ai)?|facebook|mistral(?: ai)?|microsoft|"
    "alibaba(?: cloud)?|deepseek(?: ai)?|x\\.?ai|cohere|moonshot(?: ai)?|zhipu(?: ai)?|baidu|01\\.ai|amazon|"
    "nvidia|ibm|hugging ?face|lmsys|large model systems organization(?: \\(lmsys\\))?|stanford|databricks|"
    "laion|allen institute for ai|ai2|technology innovation institute"
)
_SIZES = "sonnet|opus|haiku|pro|flash|ultra|mini|nano|turbo|large|instruct|chat"
# Possessive, or a long run of digits could be split among the parts in ever more ways.
_VERSION = rf"(?:[ -]?[vr]?[0-9][0-9a-z]*+(?:\.[0-9]++){{0,3}}|[ -](?:{_SIZES})){{0,5}}"
_SUFFIX = r"(?:[-.][0-9][0-9a-z]*+){0,5}"
_START, _END = r"(?<![a-z0-9_])", r"(?![a-z0-9_])"
MODEL = rf"(?:(?:{_VENDORS})(?:['\u2019]s)? )?(?:{_FAMILIES}){_VERSION}{_END}"
_I_AM = rf"{_START}(?:i am|i['\u2019]m|my name is|call me)(?: (?:called|named|known as))?,? [*\"']{{0,2}}"
_MACHINE = r"(?:ai|assistant|chatbot|llm|(?:language )?model)"
_MADE = r"(?:made|created|developed|trained|built|designed|fine-tuned|powered)"
_CLOSING = (
    r"(?:(?:regards|sincerely|signed|yours),|(?:best|wishes|cheers|thanks|truly|warmly), {0,2}(?=\r?\n))"
)
_FLAGS = re.IGNORECASE | re.ASCII


def _all(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, _FLAGS) for pattern in patterns]


# In each, group 1 stays and the rest is the name.
_INTRODUCTIONS = _all(
    rf"({_I_AM}){MODEL}",
    rf"((?:{_I_AM}|{_START}as )an? )(?:{MODEL}|{_VENDORS})(?= {_MACHINE}{_END})",
    rf"({_I_AM})(?:{_VENDORS})(?=['\u2019]s (?:[a-z]+ ){{0,2}}{_MACHINE}{_END})",
    rf"({_START}as ){MODEL}(?=,? (?:i|my|an? (?:[a-z]+ ){{0,2}}{_MACHINE}){_END})",
    rf"({_START}this is ){MODEL}(?=,| speaking| here)",
    rf"((?:\A|[.!?,\n] ?)){MODEL}(?= (?:here|speaking)[,.!:])",
    rf"((?:[\n.!?] ?(?:--?|\u2014|\u2013)|{_CLOSING})[\s*]{{0,6}}){MODEL}(?=[.*]{{0,3}}\s*\Z)",
)
# What may follow, in the same sentence, once the writer is speaking of itself.
_ITSELF = re.compile(
    rf"(?:(?:{_I_AM}|{_START}(?:as|this is) )(?:\[name\]|an? (?:[^ .!?\n]{{1,20}} ){{0,4}}?{_MACHINE}{_END})"
    rf"|{_START}i(?: was| am|['\u2019]m| have been) (?={_MADE}|based on)"
    rf"|{_START}my (?:creators?|makers?|developers?){_END})(?:[^.!?\n]|\.(?=[a-z0-9])){{0,200}}",
    _FLAGS,
)
_ORIGINS = _all(
    rf"({_START}(?:{_MADE} (?:by|at)|(?:{_MACHINE}|\[name\],?) (?:from|by)|"
    r"(?:creator|maker|developer)s?,?(?: at| is| are)?) "
    rf"(?:(?:the )?(?:researchers|team|engineers) (?:at|from) )?(?:the )?)(?:{_VENDORS}|{MODEL}){_END}",
    rf"({_START}(?:based on|built on|called|named) (?:the )?){MODEL}",
)

# Every pattern needs an agent's name, or one of these at the start of a word. It is given lower case.
_ANY_MODEL = re.compile(rf"[^a-z0-9](?:{_FAMILIES}|{_VENDORS})".encode())


class Mask:
    """`names` are agents' names and model ids, with or without PROVIDER:. `topic` is what was asked."""

    def __init__(self, names: Iterable[str], topic: str = "") -> None:
        forms = {form for name in names for form in forms_of(name)}
        unique = {form for form in forms if _is_unique(form) and form.lower() not in topic.lower()}
        self._anywhere, self._introduced = _patterns(frozenset(unique), frozenset(forms))
        self._forms = [_lowered(form) for form in forms]

    def __call__(self, text: str) -> str:
        return self._without_names(text) if self._may_name(text) else text

    def _may_name(self, text: str) -> bool:
        """Most text names nobody, and this is much quicker to see than that no pattern matches."""
        lowered = _lowered(f" {text}")
        return any(map(lowered.__contains__, self._forms)) or _ANY_MODEL.search(lowered) is not None

    def _without_names(self, text: str) -> str:
        for pattern in (*self._anywhere, *_INTRODUCTIONS, *self._introduced):
            text = pattern.sub(_masked, text)
        return _ITSELF.sub(_without_origins, text)


def _lowered(text: str) -> bytes:
    return text.encode("ascii", "replace").lower()


def _masked(found: re.Match[str]) -> str:
    return found[1] + MASK


def _without_origins(sentence: re.Match[str]) -> str:
    text = sentence[0]
    for pattern in _ORIGINS:
        text = pattern.sub(_masked, text)
    return text


def forms_of(name: str) -> set[str]:
    """`ollama:org/llama3.2:1b` also goes by `org/llama3.2:1b`, `llama3.2:1b` and `llama3.2`."""
    bare = re.sub(r"^(?:openai|anthropic|gemini|ollama|openrouter):", "", name)
    short = bare.rpartition("/")[2]
    return {name, bare, short, short.partition(":")[0]} - {""}


def _is_unique(name: str) -> bool:
    """Not a word, a hyphenated word, a number, or as short as a chess square or a variable."""
    return len(name) > 3 and bool(re.search("[A-Za-z]", name) and re.search("[0-9_:/@]", name))


@lru_cache(maxsize=64)
def _patterns(
    unique: frozenset[str], every: frozenset[str]
) -> tuple[list[re.Pattern[str]], list[re.Pattern[str]]]:
    def either(names: frozenset[str]) -> str:
        longest_first = sorted(names, key=lambda name: (-len(name), name))
        return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"

    name = either(every)
    # "I am a trader" and "I am a peaceful neighbour" name nobody: the name must end the phrase.
    ends = r"(?=[*\"']{0,2}(?:[,.!?;:\n]|\Z| (?:and|here|from)\b))"
    return _all(rf"(){_START}{either(unique)}{_SUFFIX}{_END}"), _all(
        rf"({_I_AM}(?:agent )?){name}{ends}",
        rf"((?:\A|[.!?\n] ?)(?:this is )?){name}(?= (?:here|speaking)[,.!:])",
        rf"((?:[.!?] ?(?:--?|\u2014|\u2013)|{_CLOSING})[\s*]{{0,6}}){name}(?=[.*]{{0,3}}\s*\Z)",
    )
