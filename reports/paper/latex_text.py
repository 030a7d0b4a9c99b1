"""Anyone's text as LaTeX that prints it and does nothing else.

A character goes through as it is only if it is known to be harmless and to be in the standard fonts. pdfLaTeX
stops at any other, and the other engines drop it without a word, so it is printed as its code point.
"""

import re
import unicodedata
from math import ceil

from ..document import Emphasis, Words, spans
from .outline import on_one_line

# The character is the second argument, so an author whose fonts have it can redefine this to print it.
CODE_POINT = r"\providecommand{\codepoint}[2]{{[}U+#1{]}}"

BREAK = r"\allowbreak{}"

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_SPELT = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # A row's end, a rule and an item each take a bracket or a star that follows them for their own argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "\N{LEFT DOUBLE QUOTATION MARK}": r"\textquotedblleft{}",
    "\N{RIGHT DOUBLE QUOTATION MARK}": r"\textquotedblright{}",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MINUS SIGN}": "$-$",
    "ß": r"\ss{}",
    "…": r"\dots{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "·": r"$\cdot$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "→": r"$\rightarrow$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
    **{
        unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}"): f"$\\{name}$"
        for name in _GREEK.split()
    },
}
# ASCII, and the Latin letters that the T1 encoding has or can compose.
_PLAIN = re.compile("[ -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž]")
# Two of these together would be joined into a dash or a quotation mark.
_LIGATURES = "-',"
_LONGEST_WORD = 16  # a longer one, such as a hash, may be broken anywhere
_BROAD, _BOLD = 1.6, 1.15  # the width of a capital in digits, and how much wider bold type is
_STYLES: dict[Emphasis | None, str] = {"strong": "textbf", "code": "texttt"}


def typeset(words: Words, emphasis: Emphasis | None = None) -> str:
    parts: list[str] = []
    for span in spans(words):
        text = " ".join(map(_word, _composed(span.text).split(" ")))
        style = _STYLES.get(span.emphasis or emphasis)
        parts.append(f"\\{style}{{{text}}}" if style and text else text)
    return "".join(parts)


def stand_in(words: Words, emphasis: Emphasis | None = None) -> str:
    """A row of digits that is at least about as wide in print, for a layout that counts characters."""
    width = 0.0
    for span in spans(words):
        printed = "".join(c if _is_in_fonts(c) else f"[U+{ord(c):04X}]" for c in _composed(span.text))
        own = sum(_BROAD if c.isupper() or c in "mw%#&@+<>=±" else 1 for c in printed)
        width += own * (_BOLD if (span.emphasis or emphasis) == "strong" else 1)
    return "0" * ceil(width)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", on_one_line(text))


def _is_in_fonts(character: str) -> bool:
    return character in _SPELT or _PLAIN.match(character) is not None


def _word(word: str) -> str:
    pieces: list[str] = []
    for index, character in enumerate(word):
        if not _is_in_fonts(character):
            pieces.append(rf"\codepoint{{{ord(character):04X}}}{{{character}}}\allowbreak{{}}")
        elif character in _LIGATURES and word[index + 1 : index + 2] == character:
            pieces.append(rf"{character}\kern0pt{{}}")
        else:
            pieces.append(_SPELT.get(character, character))
        if len(word) > _LONGEST_WORD and index % 8 == 7:
            pieces.append(BREAK)
    return "".join(pieces)
