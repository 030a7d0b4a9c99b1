"""Quick tests that let the scanner pass over ordinary prose, on which its patterns spend most of their time.

Each test is true of every text in which a pattern of its group can match, and of some others. So a test changes
how long a scan takes, and never what it finds. None looks past a line end, so a text passes a test only if one of
its lines, with its line end, does.
"""

import re

_HEXADECIMAL = re.compile("[0-9a-f]*")
# Letters outside ASCII that match i, s or k when case is ignored.
_FOLDING = ("\u0130", "\u0131", "\u017f", "\u212a")


def _classes(members: bytes) -> bytes:
    """For `bytes.translate`: a 1 for each byte that the pattern `members` matches, and a 0 for any other."""
    return b"".join(b"1" if re.match(members, bytes([byte])) else b"0" for byte in range(256))


_IN_TOKEN = _classes(rb"[\w+/=\x80-\xff-]")
_DIGIT = _classes(rb"[0-9]")
# One pattern for each word, since `re` searches fastest for one that begins with fixed letters.
_NAMES = [
    re.compile(word + rb"[\"']?(?: {0,3}[:=]| is )").search
    for word in (b"key", b"token", b"secret", b"passw(?:or)?d")
]
FOLDERS = (
    "home|Users|root|tmp|var|mnt|media|Volumes|private|opt|srv|etc|usr"
    "|data|scratch|work|workspace|content|nfs|gpfs|lustre"
)
_SLASH = re.compile(rf"/(?:(?<=[~:]/)|(?:{FOLDERS})/)").search
_BACKSLASH = re.compile(r"\\(?:(?<=:\\)|\\)").search


def groups_possible(text: str) -> list[str]:
    """The groups of patterns that may match in `text`."""
    # A record is full of hashes, and every pattern needs some other character.
    if _HEXADECIMAL.fullmatch(text):
        return []
    data = text.encode(errors="surrogatepass")
    possible = {
        "tokens": b"1" * 16 in data.translate(_IN_TOKEN) or "xox" in text or "hooks.slack" in text,
        "private keys": "PRIVATE KEY" in text or "PuTTY" in text,
        "addresses": "@" in text,
        "named": _may_name(data.lower()) or any(letter in text for letter in _FOLDING),
        "phones": b"1" * 8 in data.translate(_DIGIT, b" .()-"),
        "paths": _SLASH(text) or _BACKSLASH(text),
    }
    return [group for group, passed in possible.items() if passed]


def _may_name(lowered: bytes) -> bool:
    return b"bearer " in lowered or any(search(lowered) for search in _NAMES)
