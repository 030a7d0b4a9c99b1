"""An exam's latest question, answer and checks, and a peer review's pool or its latest question."""

from markupsafe import Markup

from ...knowledge.questions import challenges, check_words, conversation, open_question, question_words
from ...knowledge.told import Told
from .markup import Drawing, clip, colour, note, passage, seat_label, tag

QUESTION, ANSWERS = 1200, 1600  # characters; the answers to one question share theirs
POOL, TESTS = 8, 60


def exam(told: Told) -> Drawing:
    messages = conversation(told)
    asked = [place for place, message in enumerate(messages) if message.turn is not None]
    if not asked:
        public = told.me is None and not told.referee
        return Drawing("An exam has nothing public" if public else "No question yet", [])
    question, *answers = messages[asked[-1] :]
    parts = [tag("div", "question", passage(question.text, QUESTION))]
    parts += (_answer(told, 0, answer.text, ANSWERS) for answer in answers[-1:])
    return Drawing(f"Question {question.turn:d}", [*parts, *_marking(told)])


def _marking(told: Told) -> list[Markup]:
    """Only the referee has these events."""
    rows: list[Markup] = []
    for kind, _, data in told.events:
        if kind == "tool":
            passed = data["result"]["passed"]
            marks = "".join("✓" if each else "✗" for each in passed[:TESTS]) + "…" * (len(passed) > TESTS)
            rows.append(note(f"{sum(map(bool, passed))} of {len(passed)} tests passed {marks}"))
        elif kind == "check":
            grade, mark = {100: ("good", "✓"), 0: ("bad", "✗")}.get(data["points"], ("", "◐"))
            words = clip(f"Check {data['check']}: {check_words(data)}", 120)
            rows.append(tag("p", f"check {grade}", tag("strong", "", mark), words))
    return rows


def peer_review(told: Told) -> Drawing:
    if question := open_question(told):
        room = ANSWERS // told.seats
        answers = (
            _answer(told, seat, text or "(no answer)", room) for seat, text in question.answers.items()
        )
        asked = tag("div", "question", passage(question.text, QUESTION))
        return Drawing(clip(question_words(told, question), 80), [asked, *answers])
    written = challenges(told)
    parts = [note(f"{len(written) - POOL} earlier")] if len(written) > POOL else []
    for author, text, fate in written[-POOL:]:
        words = text if fate == "pooled" else f"({fate}) {text}"
        unsigned = tag("div", "question", passage(words, ANSWERS // POOL))
        parts.append(unsigned if author is None else _answer(told, author, words, ANSWERS // POOL))
    return Drawing("Writing challenges", parts or [note("There is none to see yet.")])


def _answer(told: Told, seat: int, text: str, most: int) -> Markup:
    return tag("div", f"answer {colour(seat)}", seat_label(told, seat), tag("p", "", passage(text, most)))
