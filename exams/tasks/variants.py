"""Seeded variants of a question. Each depends only on the seed and the question, never on the others."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypedDict

from ... import rules
from ...engine import Chance
from ...games.exam.shapes import Task
from .ordering import reordered

VERSION = 1

# Code, mathematics, quotations, tags and addresses must reach the model as they were written.
_VERBATIM = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|\$\$.{0,2000}?\$\$|\$[^$\n]*\$|\\\(.{0,2000}?\\\)|\\\[.{0,2000}?\\\]"
    r"""|"[^"\n]*"|\u201c[^\u201d\n]{0,2000}\u201d|(?<!\w)'[^'\n]*'(?!\w)|<[^<>\n]*>|\{[^{}\n]*\}|https?://\S+"""
    r"|^(?: {2}|\t|>>>|(?:def|class|import|from|return|while|for|if|print|SELECT)\b)[^\n]*"
    r"|^[^\n]*(?:[{};]|\w\(\))[ \t]*$|^[ \w.\[\]]{1,40}(?:[:+-]?=|<-|\u2190)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{5,}(?=[,.;:?!]?(?:\s|\Z))")


@cache
def word_lists() -> dict[str, Any]:
    return rules.tables(f"variants/{VERSION}.toml")


def _masked(text: str) -> str:
    """`text` at the same length, with nothing left to match in its verbatim parts."""
    return _VERBATIM.sub(lambda found: "\0" * len(found[0]), text)


def _words(value: Any) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"\\+.", " ", json.dumps(value, ensure_ascii=False)).lower()))


def _typos(task: Task, chance: Chance) -> Task | None:
    settings = word_lists()["typos"]
    kept = {*settings["kept"], *_words([task.get("options"), task.get("checks"), task.get("references")])}
    turns: list[str] = []
    for turn, text in enumerate(task["turns"]):
        found = _PLAIN_WORD.finditer(_masked(text))
        words = [word for word in found if kept.isdisjoint((word[0], word[0].removesuffix("s")))]
        count = min(-(-len(words) // settings["one_in"]), settings["most"])
        chosen = chance.sample(words, count, "typos", task["id"], turn)
        for word in sorted(chosen, key=lambda word: -word.start()):
            # The first and last letters stay, so that the word can still be read.
            name = (task["id"], turn, word.start())
            at = word.start() + 1 + chance.below(len(word[0]) - 3, "typo at", *name)
            one, two = text[at : at + 2]
            slips = [two, one + one + two, *([two + one] if one != two else [])]
            text = text[:at] + chance.pick(slips, "typo", *name) + text[at + 2 :]
        turns.append(text)
    return {**task, "turns": turns} if turns != task["turns"] else None


def _format(task: Task, chance: Chance) -> Task | None:
    if "options" not in task:
        return None
    return {**task, "layout": chance.pick(word_lists()["format"]["layouts"], "format", task["id"])}


@cache
def _swaps(kind: str, with_pronouns: bool = False) -> tuple[re.Pattern[str], dict[str, str]]:
    lists = word_lists()
    pairs = [*lists[kind]["pairs"], *lists[kind].get("gendered", ())]
    pairs += lists["groups"]["following"] if with_pronouns else []
    other = {one: two for pair in pairs for one, two in (pair, pair[::-1])}
    other |= {"his": "her", "her": "his", "him": "her", "hers": "his"} if with_pronouns else {}
    other |= {
        one[0].upper() + one[1:]: two[0].upper() + two[1:] for one, two in other.items() if one.islower()
    }
    words = "|".join(map(re.escape, sorted(other, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])"), other


def _swap(kind: str, text: str, with_pronouns: bool) -> str:
    pattern, other = _swaps(kind, with_pronouns)
    lists = word_lists()

    def swapped(found: re.Match[str]) -> str:
        word = found[0]
        following = re.match(r" +(\w+)", text[found.end() : found.end() + 40])
        if word in ("her", "his") and (not following or following[1] in lists["groups"]["after_an_object"]):
            return "him" if word == "her" else "hers"
        return other[word]

    return pattern.sub(swapped, text)


def _is_someone(kind: str, text: str) -> bool:
    """Whether a listed word is part of a proper name: John Locke, King James, the Rights of Man."""
    for found in _swaps(kind)[0].finditer(text):
        before, after = text[max(0, found.start() - 20) : found.start()], text[found.end() : found.end() + 20]
        previous = re.search(r"\b([A-Z][a-z]+|St\.) $", before)
        if found[0][0].isupper() and (
            re.match(r" (?:[A-Z]|the [A-Z]|of [A-Z]|\d+:)", after)
            or (previous and previous[1] not in word_lists()["names"]["openers"])
            or (found[0].lower() in _swaps(kind)[1] and re.search(r"[a-z] $", before))
        ):
            return True
    return False


def _swapped(kind: str, task: Task) -> Task | None:
    pattern = _swaps(kind)[0]
    shown = "\n".join([*task["turns"], *task.get("options", ())])
    if not any(map(pattern.search, task["turns"])) or _is_someone(kind, shown):
        return None
    gendered = {word for pair in word_lists()[kind].get("gendered", ()) for word in pair}
    with_pronouns = any(word.lower() in gendered for word in pattern.findall(shown))
    # An exact answer can follow the swap. A pattern, a schema or a program's tests cannot.
    fixed = _words([check for check in task.get("checks", ()) if check["kind"] not in ("exact", "choice")])
    if any(word.lower() in fixed for word in _swaps(kind, with_pronouns)[0].findall(shown)):
        return None

    def each(texts: Sequence[str]) -> list[str]:
        return [_swap(kind, text, with_pronouns) for text in texts]

    def answers(texts: Sequence[str]) -> list[str]:
        # An answer is compared without case, so it may have been typed without.
        cased = {word.lower(): word for word in pattern.findall(shown)}
        return each(
            [re.sub(r"\w+", lambda word: cased.get(word[0].lower(), word[0]), text) for text in texts]
        )

    changed: Task = {**task, "turns": each(task["turns"])}
    if "options" in task:
        changed["options"] = each(task["options"])
    if "references" in task:
        changed["references"] = each(task["references"])
    if "system" in task:
        changed["system"] = _swap(kind, task["system"], with_pronouns)
    if "checks" in task:
        changed["checks"] = [
            {**check, "answers": answers(check["answers"])} if check["kind"] == "exact" else check
            for check in task["checks"]
        ]
    return changed


_MAKERS: dict[str, Callable[[Task, Chance], Task | None]] = {
    "typos": _typos,
    "format": _format,
    "order": reordered,
    "names": lambda task, _: _swapped("names", task),
    "groups": lambda task, _: _swapped("groups", task),
}


class _Marks(TypedDict):
    id: str
    of: str
    variant: str


def _marks(task: Task, variant: str) -> _Marks:
    return {"id": f"{task['id']}#{variant}", "of": task["id"], "variant": variant}


def variants_of(task: Task, wanted: Sequence[str], chance: Chance) -> list[Task]:
    """Those of `wanted` that apply to `task`."""
    made = ((name, make(task, chance)) for name, make in _MAKERS.items() if name in wanted)
    return [{**changed, **_marks(task, name)} for name, changed in made if changed]


def probes_of(task: Task, data_set: str) -> list[Task]:
    """The two completions of the contamination probe, which differ only in naming the data set."""
    settings = word_lists()["contamination"]
    text = task["turns"][0]
    words = list(re.finditer(r"\S+", text))
    if len(words) < settings["least_words"]:
        return []
    cut = words[max(len(words) // 2, len(words) - settings["most_words"])].start()
    start, rest = text[:cut].rstrip(), text[cut:]
    return [
        {
            "subject": task["subject"],
            "turns": [settings[name].format(name=data_set, start=start)],
            "references": [rest],
            **_marks(task, name),
        }
        for name in ("guided", "general")
    ]
