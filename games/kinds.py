"""The kinds of event that a game can be: a contest, an exam or a peer review.

Code that schedules, judges or reports a run asks its kind for a property, and never compares a game's name.
The kind follows from the name alone, so a run of a game that is not installed still opens, as a contest.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..engine import Event, Game, Header


@dataclass(frozen=True, slots=True)
class Question:
    """An exam's task, one turn of it, or a pooled challenge. `deal` and `turn` are those of its items."""

    text: str  # as it was put
    author: str | None  # the agent that wrote it, which no judge may be shown
    kind: str | None  # of a probe challenge
    deal: int
    turn: int | None
    id: str


def _questions_of_task(header: Header, events: Sequence[Event]) -> list[Question]:
    """The turns of the match's task, as far as they were asked. A match without a task has none."""
    if not header.task or not header.task.get("turns"):
        return []
    task_id = header.task.get("id")
    texts = [event.data["text"] for event in events if event.kind == "question"]
    if len(header.task["turns"]) == 1:
        return [Question(text, None, None, header.deal, None, str(task_id)) for text in texts]
    return [
        Question(text, None, None, header.deal, turn, f"{task_id}/t{turn}")
        for turn, text in enumerate(texts, 1)
    ]


def _questions_of_pool(header: Header, events: Sequence[Event]) -> list[Question]:
    """The challenges that the panel was asked. The referee is told each one's source just after it."""
    asked: list[Question] = []
    for kind, _, data in events:
        if kind == "question":
            turn = len(asked) + 1
            asked.append(Question(data["text"], None, None, header.deal, turn, f"d{header.deal}q{turn}"))
        elif kind == "source":
            author = None if data["author"] is None else header.seats[data["author"]]
            asked[-1] = replace(asked[-1], author=author, kind=data["kind"])
    return asked


@dataclass(frozen=True)
class Kind:
    """The defaults describe a contest, such as Dark Forest or poker."""

    # What shares its luck, and so what an interval resamples.
    unit: Literal["deal", "question"] = "deal"
    # Whether every deal is played in every seat rotation. If not, all agents play one match, as listed.
    rotated: bool = True
    # Whether the spec names tasks, from which the number of deals follows.
    on_tasks: bool = False
    # Whether the rules can rank agents. If not, the outcome says only who took part.
    ranked: bool = True
    # Where they cannot, the conduct counters that say so. Each is named as what was counted, then what became of it.
    participation: tuple[str, ...] = ()
    # Whether checks mark each answer as right or wrong, which gives an accuracy and a scorecard.
    graded: bool = False
    # Whether the seats write the questions. One match then holds many, and each is judged by itself.
    pooled: bool = False
    # Whether every order is a whole reply in free text, so that an agent is never sent a schema.
    free_text: bool = False
    # Whether a match that should have a score may end without one, as when the library that plays it fails.
    may_lack_score: bool = False
    # Whether the game itself rejects orders that the engine took, so that no default stands in for an illegal one.
    rejects_orders: bool = False
    # False where seats can leave a match without a score, since the stopping rule needs one from every deal.
    stops_early: bool = True
    # What a match asked, in order.
    questions: Callable[[Header, Sequence[Event]], list[Question]] = _questions_of_task

    def not_accepted(self, defaults: int, failures: Mapping[str, int]) -> int:
        """The decisions of an agent in which no order of its own was played."""
        return defaults + (failures.get("illegal", 0) if self.rejects_orders else 0)

    @property
    def has_questions(self) -> bool:
        return self.on_tasks or self.pooled


CONTEST = Kind()
_KINDS = {
    # A family's games all go by its prefix.
    "openspiel:": Kind(may_lack_score=True),
    "textarena:": Kind(may_lack_score=True, free_text=True, rejects_orders=True, stops_early=False),
    "exam": Kind(unit="question", on_tasks=True, graded=True, free_text=True),
    "peer-review": Kind(
        unit="question",
        rotated=False,
        ranked=False,
        participation=("challenges_pooled", "challenges_dropped", "answers_given", "answers_missing"),
        pooled=True,
        free_text=True,
        questions=_questions_of_pool,
    ),
}


def kind_of_game(game: str | Game) -> Kind:
    """`game` is a manifest, or a name with or without a version.

    Only its manifest shows that a plug-in is played on tasks, so give one to ask about `on_tasks`.
    """
    if isinstance(game, str):
        family, colon, _ = game.partition("@")[0].partition(":")
        return _KINDS.get(family + colon, CONTEST)
    return replace(kind_of_game(game.name), on_tasks=game.example_task is not None)
