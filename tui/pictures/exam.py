"""An exam's conversation, then its checks. Long texts lose their middle: options and answers stand at the end."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from ...reports.knowledge.questions import check_words, conversation
from ..look import plain
from .scene import Scene, cut, lines

EARLIER_LINES, QUESTION_LINES, ANSWER_LINES, MAX_TEXTS = 3, 16, 8, 8


def draw(scene: Scene) -> Text:
    texts: list[tuple[Text, str, int]] = []
    asked = 0  # where the latest question stands
    for turn, text in conversation(scene):
        if turn is not None:
            asked = len(texts)
            texts.append((Text(f"Question {turn:d}", "bold cyan"), text, QUESTION_LINES))
        else:
            texts.append((scene.label(0, scene.width), text, ANSWER_LINES))
    if not texts:
        public = scene.me is None and not scene.referee
        return Text("An exam has nothing public." if public else "No question yet.", "dim")
    rows = [Text(f"{len(texts) - MAX_TEXTS} earlier messages", "dim")] if len(texts) > MAX_TEXTS else []
    for place, (speaker, text, most) in list(enumerate(texts))[-MAX_TEXTS:]:
        shown = _wrapped(text, scene.width - 2, most if place >= asked else EARLIER_LINES)
        rows += [speaker, *(Text.assemble(("│ ", "dim"), row) for row in shown)]
    return lines([*rows, *_marking(scene)])


def _marking(scene: Scene) -> Iterator[Text]:
    """Only the referee has these events."""
    for kind, _, data in scene.events:
        if kind == "tool":
            marks = "".join("✓" if passed else "✗" for passed in data["result"]["passed"])
            yield cut(f"Tests {marks}", scene.width)
        elif kind == "check":
            style = {100: "green", 0: "red"}.get(data["points"], "yellow")
            yield cut(f"Check {data['check']}: {check_words(data)}", scene.width, style)


def _wrapped(text: str, width: int, most: int) -> list[Text]:
    def rows_of(part: str) -> list[Text]:
        return [Text(row) for line in plain(part).plain.split("\n") for row in textwrap.wrap(line, width)]

    room = (most + 1) * width
    start = rows_of(text[:room])
    if len(start) <= most and len(text) <= room:
        return start
    head = most // 4 + 1
    return [*start[:head], Text("…", "dim"), *rows_of(text[-room:])[head - most :]]
