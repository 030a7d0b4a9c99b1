"""Find what should not be published in outgoing text. Nothing is sent anywhere, and no finding holds its secret.

Every built-in pattern takes linear time: it is bounded, or can start only at the edge of the run of
characters that it consumes. Of detect-secrets we take the token formats. Its entropy and keyword detectors
would flag every hash and every game about secrets, and its verification calls the token's issuer.
"""

import html
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast
from urllib.parse import unquote

from blake3 import blake3

from ..engine import InputError
from ..providers.adapters import PROVIDERS
from ..providers.keys import is_placeholder
from ..records.signing import PASSPHRASE_VARIABLE
from .screening import FOLDERS, groups_possible

Kind = Literal["credential", "email", "phone", "path", "pattern"]

_SEQUENCES = (list, tuple)
_NESTED = (dict, list, tuple)
_CONTEXT = 24
_REMEMBERED = 2**14
_MANY_LINES, _LONGEST_LINE = 10, 1000

_PLUGINS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
# Formats that it lacks, or matches in quadratic time.
_TOKENS = {
    "API key": r"(?<![A-Za-z0-9])sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}",
    "Google API key": r"AIza[\w-]{35}",
    "API token": r"(?<![A-Za-z0-9])(?:(?:hf_|gsk_|xai-|pplx-|r8_|npm_)[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "JSON Web Token": r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",
}
# With a digit and a letter, so that neither "password: forgotten" nor "token=4096" is one.
_VALUE = r"(?=[^\s\"'&,;]{0,60}[0-9])(?=[^\s\"'&,;]{0,60}[A-Za-z])[^\s\"'&,;]"
_NAME = r"(?:api[_ -]?key|(?:access|auth|secret)[_ -]?(?:key|token)|client[_-]secret|passw(?:or)?d)"
_NAMED = rf"(?i){_NAME}[\"']?(?: {{0,3}}[:=] {{0,3}}| is )[\"']?(?P<it>{_VALUE}{{8,}})"
_NAMING = re.compile(rf"(?i)(?:{_NAME}|(?:^|[_-])token|^--?(?:key|secret)|authorization)$")
_PHONE = (
    r"(?<![\w.+/-])(?:\+[1-9][0-9]{9,14}"
    r"|\+[1-9][0-9]{0,2}(?=(?:[ .()-]{1,2}[0-9]|[0-9]){8})"
    r"(?:[ -][0-9]{8,11}|(?:[ .-]| ?\([0-9]{1,4}\) ?)[0-9]{1,5}(?:[ .-][0-9]{2,8}){1,4})"
    r"|(?:1[ -])?\([2-9][0-9]{2}\) ?[0-9]{3}[ .-][0-9]{4}"
    r"|(?:1[.-])?[2-9][0-9]{2}(?P<gap>[.-])[0-9]{3}(?P=gap)[0-9]{4}"
    r"|0[1-9][0-9]{1,3} [0-9]{3,4} ?[0-9]{3,4}|0[1-9](?: [0-9]{2}){4}"
    r")(?![\w]|[.-][0-9])"
)
_PATH_REST = r"[^\s\"'`<>|,;)\]]"
_PATH = (
    rf"(?:(?<![\w./~-])|(?<=file://))(?:/(?:{FOLDERS})|~)/[\w.]{_PATH_REST}*"
    # In JSON, "Plan C:\nwait\nthen" is no Windows path.
    r"|(?<![\w\\])(?:[C-Zc-z]:(?!\\n[^\\]{0,60}\\n)(?:\\{1,2}|/)[\w $.-]{2,60}[\\/]"
    rf"|\\\\[\w.-]{{3,60}}\\[\w$]{{2,60}}\\){_PATH_REST}*"
)
# What a text must also hold for a group to apply. Without it, "xoxb-" in capitals or a sum could be a finding.
_NEEDS = {
    "tokens": re.compile(r"[\w+/=-]{16}|xox|hooks\.slack"),
    "phones": re.compile(r"[0-9]{2}[ .-]?[0-9]{2}"),
}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([/\"])|[nrt])")
_LONG_WORD = re.compile(r"[\w+/-]{16,}")
_ENTITY = re.compile(r"&#?\w{1,8};")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Finding:
    id: str  # the same for the same text wherever it stands, so that one decision covers all its places
    kind: Kind
    what: str
    place: str
    excerpt: str


class _Rule(NamedTuple):
    kind: Kind
    what: str
    pattern: re.Pattern[str]


class _Hit(NamedTuple):
    start: int
    end: int
    rule: _Rule


@cache
def _groups() -> dict[str, list[_Rule]]:
    """The built-in rules, under the names that `groups_possible` gives them."""

    def plugin(module: str, name: str) -> list[_Rule]:
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        return [_Rule("credential", detector.secret_type, pattern) for pattern in detector.denylist]

    def rule(kind: Kind, what: str, pattern: str) -> _Rule:
        return _Rule(kind, what, re.compile(pattern))

    tokens = [each for module, name in _PLUGINS.items() for each in plugin(module, name)]
    tokens += [rule("credential", what, pattern) for what, pattern in _TOKENS.items()]
    email = r"(?<![\w.%+-])[\w.%+-]++@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}(?![\w-])"
    return {
        "tokens": tokens,
        "private keys": plugin("private_key", "PrivateKeyDetector"),
        "addresses": [*plugin("basic_auth", "BasicAuthDetector"), rule("email", "e-mail address", email)],
        "named": [
            rule("credential", "named key or password", _NAMED),
            rule("credential", "bearer token", rf"(?i)bearer (?P<it>{_VALUE}{{16,}})"),
            rule("credential", "key in a URL", rf"(?i)[?&](?:key|token|secret)=(?P<it>{_VALUE}{{8,}})"),
        ],
        "phones": [rule("phone", "phone number", _PHONE)],
        "paths": [rule("path", "local path", _PATH)],
    }


def keys_in_environment(variables: Iterable[str | None] = ()) -> dict[str, str]:
    """The values of the variables that a run names, and of those that it would use without naming them."""
    usual = [name for provider in PROVIDERS.values() for name in provider.host.key_variables]
    names = [*filter(None, variables), *usual, PASSPHRASE_VARIABLE]
    return {name: value for name in names if (value := os.environ.get(name, "").strip())}


class Scanner:
    """`patterns` are the user's regular expressions. `keys` are exact values, each with a name to show.

    `salt` goes into the ids. Keep it private, or a guess at a short secret can be tested against its id.
    """

    def __init__(
        self,
        patterns: Iterable[str] = (),
        keys: Mapping[str, str] | None = None,
        *,
        folders: Iterable[str | os.PathLike[str]] = (),
        salt: str = "",
    ) -> None:
        self._salt = salt
        self._clean: set[str] = set()
        self._own = [
            _Rule("credential", f"the value of {name}", re.compile(re.escape(value)))
            for name, value in (keys or {}).items()
            if not is_placeholder(value)
        ]
        self._own += [
            _Rule("path", "local path", _below(name))
            for name in map(str, folders)
            if Path(name).is_absolute() and len(name) > 4
        ]
        users = [_Rule("pattern", f"pattern {n}", _compiled(each)) for n, each in enumerate(patterns, 1)]
        # A user's pattern, or a key with a line end in it, may match in a text and in none of its lines.
        self._by_line = not users and not any("\n" in rule.pattern.pattern for rule in self._own)
        self._own += users
        self._known_ordinary = lru_cache(_REMEMBERED)(partial(_is_ordinary, self._own))

    def scan(self, text: str, place: str) -> list[Finding]:
        """One finding for each different thing found."""
        if text in self._clean or self._has_only_ordinary_lines(text):
            return []
        found: dict[str, Finding] = {}
        # The plain form first: it can show a secret that an excerpt of the other would leave unmasked.
        plain = _plain(text)
        for form in dict.fromkeys((plain, text)):
            hits = self._hits(form)
            for index, (start, end, rule) in enumerate(hits):
                named = f"{self._salt}\0{rule.kind}\0{_plain(form[start:end])}".encode(errors="replace")
                short = blake3(named, derive_key_context="darkforest finding").hexdigest(4)
                if short not in found:
                    excerpt = _excerpt(form, hits, index, context=form is plain)
                    found[short] = Finding(short, rule.kind, rule.what, place, excerpt)
        if not found and len(text) < 500:
            if len(self._clean) >= _REMEMBERED:
                self._clean.clear()
            self._clean.add(text)
        return list(found.values())

    def _has_only_ordinary_lines(self, text: str) -> bool:
        """Judges' prompts repeat the rules and a match's record, and each such line is tested once."""
        if not self._by_line or len(lines := text.split("\n")) < _MANY_LINES:
            return False
        return all(
            self._known_ordinary(line) if len(line) <= _LONGEST_LINE else _is_ordinary(self._own, line)
            for line in lines
        )

    def scan_value(self, value: object, place: str) -> list[Finding]:
        """Every string in JSON-like data, keys included. Bytes and numbers are not text."""
        found: dict[str, Finding] = {}
        clean, waiting = self._clean, [value]
        while waiting:
            item = waiting.pop()
            if isinstance(item, str):
                if item not in clean:
                    found.update((each.id, each) for each in self.scan(item, place))
            elif isinstance(item, dict):
                table = cast("dict[Any, Any]", item)
                if not clean.issuperset(table):
                    waiting += table
                waiting += self._unscanned(table.items())
            elif isinstance(item, _SEQUENCES):
                waiting += self._unscanned(pairwise([None, *cast("list[Any]", item)]))
        return list(found.values())

    def _unscanned(self, named: Iterable[tuple[object, object]]) -> list[object]:
        """The values that may hold new text. Each comes after its name."""
        values: list[object] = []
        for name, value in named:
            if not isinstance(value, str):
                if isinstance(value, _NESTED):
                    values.append(cast(object, value))
            # A setting's key, or the flag before an argument, is all that shows some values to be secret.
            elif isinstance(name, str) and len(name) < 100 and _is_naming(name):
                values += (value, f"password: {value}")
            elif value not in self._clean:
                values.append(value)
        return values

    def _hits(self, text: str) -> list[_Hit]:
        """In order. Those that overlap become one, of the gravest kind, so accepting a path frees no key."""
        groups = (name for name in groups_possible(text) if name not in _NEEDS or _NEEDS[name].search(text))
        rules = self._own + [rule for name in groups for rule in _groups()[name]]
        merged: list[_Hit] = []
        for hit in sorted(_matches(text, rules), key=lambda hit: hit.start):
            if merged and hit.start < merged[-1].end:
                last = merged.pop()
                graver = hit.rule.kind == "credential" != last.rule.kind
                hit = _Hit(last.start, max(last.end, hit.end), hit.rule if graver else last.rule)
            merged.append(hit)
        return merged


def _is_ordinary(own: list[_Rule], line: str) -> bool:
    """Whether it gives no pattern a reason to search the text that it stands in."""
    for form in {line, _plain(line)}:
        # With its line end, since hexadecimal digits are passed over only where they are the whole text.
        if groups_possible(f"{form}\n") or any(rule.pattern.search(form) for rule in own):
            return False
    return True


def _below(folder: str) -> re.Pattern[str]:
    """The folder's name comes first, since `re` searches fastest for a pattern that begins with fixed letters."""
    name = re.escape(folder)
    return re.compile(rf"{name}(?<![\w.]{name})(?!\w){_PATH_REST}*")


@lru_cache(maxsize=1024)
def _is_naming(name: str) -> bool:
    return _NAMING.search(name) is not None


def _matches(text: str, rules: list[_Rule]) -> Iterator[_Hit]:
    for rule in rules:
        for match in rule.pattern.finditer(text):
            part = "it" if rule.kind == "credential" and "it" in rule.pattern.groupindex else 0
            start, end = match.span(part)
            if rule.what == "Private Key":
                # The pattern finds the heading, and the secret is what follows.
                yield _Hit(start, len(text), rule)
                break
            if end > start:
                yield _Hit(start, end, rule)


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(
            f"the pattern {pattern[:100]!r} is not a regular expression: {error}. "
            "Put \\ before a sign that stands for itself."
        ) from None
    if compiled.fullmatch(""):
        raise InputError(f"the pattern {pattern[:100]!r} matches empty text. Make it need a character.")
    return compiled


def _plain(text: str) -> str:
    """Without the escapes of JSON, URLs and HTML, in which an error body or an address holds its text."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2] or " ", text)
    if "%" in text:
        text = unquote(text)
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    if not text.isascii():
        # In pieces, since ordering a long run of combining marks takes quadratic time.
        text = _INVISIBLE.sub("", text)
        text = "".join(unicodedata.normalize("NFKC", text[at : at + 256]) for at in range(0, len(text), 256))
    return text


def _excerpt(text: str, hits: list[_Hit], index: int, context: bool) -> str:
    """The words around a hit, stopping short of its neighbours."""
    start, end, rule = hits[index]
    shown = 0 if rule.kind == "pattern" else min(4, (end - start) // 5)
    mask = f"{text[start : start + shown]}****"
    if not context:
        return mask
    left = max(start - _CONTEXT, hits[index - 1].end if index else 0)
    right = min(end + _CONTEXT, hits[index + 1].start if index + 1 < len(hits) else len(text))
    # A pattern may have stopped inside the token, or the token may have a partner beside it.
    before, after = text[left:start], re.sub(r"^[\w+/=-]+", "", text[end:right])
    return " ".join(f"{_LONG_WORD.sub('****', before)}{mask}{_LONG_WORD.sub('****', after)}".split())
