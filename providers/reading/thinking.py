"""Some servers leave a model's thinking in its text, between tags. This tells it from the rest."""

from ..extract import MARK, object_at


def without_thinking(text: str) -> str:
    """For a reply whose whole text is its order."""
    thinking, rest = _split(text, skips_objects=False)
    return "".join(rest).strip() if thinking else text


def thinking_in(text: str) -> str:
    """Without its tags. A tag inside an object is part of what the model said, as it is to `last_object`."""
    thinking, _ = _split(text, skips_objects=True)
    return "\n\n".join(filter(None, map(str.strip, thinking)))


def reasoning_of(beside: str | None, text: str | None) -> str | None:
    """A reply's reasoning: what was returned `beside` its text, and then any other thinking in that text."""
    within = thinking_in(text or "")
    if beside and within in beside:
        return beside
    return "\n\n".join(filter(None, (beside, within))) or None


def _split(text: str, *, skips_objects: bool) -> tuple[list[str], list[str]]:
    """A block left open runs to the end, and one that was never opened began in the chat template."""
    thinking: list[str] = []
    rest: list[str] = []
    is_open, start, position = False, 0, 0
    while mark := MARK.search(text, position):
        position = mark.end()
        if mark.lastgroup == "close":
            if not is_open:
                thinking += rest
                rest = []
            thinking.append(text[start : mark.start()])
            is_open, start = False, position
        elif mark.lastgroup == "open" and not is_open:
            rest.append(text[start : mark.start()])
            is_open, start = True, position
        elif skips_objects and not is_open:
            _, position = object_at(text, mark.start())
    (thinking if is_open else rest).append(text[start:])
    return thinking, rest
