"""A peer review: the pool as it grows, then the latest question with its answers. Authors are the referee's."""

from collections.abc import Iterator

from rich.text import Text

from ...reports.knowledge.questions import Question, challenges, open_question, question_words
from .scene import Scene, cut, lines

POOL_LINES = 8


def draw(scene: Scene) -> Text:
    question = open_question(scene)
    return lines(_answers(scene, question) if question else _pool(scene))


def _pool(scene: Scene) -> list[Text]:
    rows: list[Text] = []
    for author, text, fate in challenges(scene):
        if author is None:
            rows.append(cut(f"· {text}", scene.width))
        elif fate == "pooled":
            rows.append(_said(scene, author, text))
        else:
            rows.append(_said(scene, author, f"({fate}) {text}", "dim"))
    room = max(POOL_LINES, scene.height - 2)
    earlier = [Text(f"{len(rows) - room} earlier", "dim")] if len(rows) > room else []
    title = Text("Writing challenges", "bold cyan")
    return [title, *earlier, *(rows[-room:] or [Text("None to see yet.", "dim")])]


def _answers(scene: Scene, question: Question) -> Iterator[Text]:
    yield cut(question_words(scene, question), scene.width, "bold cyan")
    yield cut(question.text, 3 * scene.width)
    for seat, answer in question.answers.items():
        yield _said(scene, seat, answer or "(no answer)", "" if answer else "dim")


def _said(scene: Scene, seat: int, text: str, style: str = "") -> Text:
    label = scene.label(seat)
    return Text.assemble(label, " ", cut(text, scene.width - label.cell_len - 1, style))
