"""What one viewpoint has been told of an exam or a peer review."""

from typing import Any, NamedTuple

from .told import Told


class Message(NamedTuple):
    turn: int | None  # of a question; None for an answer
    text: str


class Challenge(NamedTuple):
    author: int | None  # a writer is shown the pool without its authors
    text: str
    fate: str = "pooled"


class Question(NamedTuple):
    turn: int
    text: str
    source: dict[str, Any] | None  # only the referee is told
    answers: dict[int, str]  # by seat


def conversation(told: Told) -> list[Message]:
    """An exam's questions and answers, in turn."""
    return [
        Message(data["turn"], data["text"])
        if kind == "question"
        else Message(None, data["order"] or "(no answer)")
        for kind, _, data in told.events
        if kind in ("question", "order", "default")
    ]


def check_words(check: dict[str, Any]) -> str:
    return f"{check['points']:d}/100, {check['extracted']}" if check["answered"] else "unanswered"


def challenges(told: Told) -> list[Challenge]:
    """Of a peer review in which no question has been asked yet."""
    written: list[Challenge] = []
    for kind, to, data in told.events:
        if kind == "challenge":
            written.append(Challenge(data["seat"], data["text"], data["fate"]))
        elif kind == "write" and not told.referee:
            written += [Challenge(None, text) for text in data["pooled"]]
        elif kind == "order" and not told.referee and data["order"]:
            written.append(Challenge(int(to[0]), data["order"]))
    return written


def open_question(told: Told) -> Question | None:
    """A peer review's latest."""
    source, answers = None, dict[int, str]()
    for kind, to, data in reversed(told.events):
        if kind == "question":
            return Question(data["turn"], data["text"], source, dict(sorted(answers.items())))
        if kind == "source":
            source = data
        elif kind in ("order", "default"):
            answers.setdefault(int(to[0]), data["order"])
    return None


def question_words(told: Told, question: Question) -> str:
    """With its author, or its kind if it is a probe."""
    origin = ""
    if source := question.source:
        origin = f", by {told.names[source['author']]}" if source["kind"] is None else f": {source['kind']}"
    return f"Question {question.turn:d}{origin}"
