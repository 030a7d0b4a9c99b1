"""Turn generated items into an exam's tasks, with their variants and budgets."""

from collections.abc import Callable, Iterator, Sequence

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...games.exam.shapes import Task
from ..scorecard import Card, load_card
from . import agentic, chat, coding, creative, operations, retrieval
from .draws import Draws
from .items import Item

ITEMS = 20
MOST_ITEMS = 1000
VARIANTS = ("long", "ambiguous", "redacted")
SUBTASKS: dict[str, Callable[[Draws], Item]] = {
    "coding/generation": coding.generation,
    "coding/debugging": coding.debugging,
    "coding/documentation": coding.documentation,
    "retrieval/passages": retrieval.passages,
    "retrieval/answer": retrieval.answer,
    "retrieval/citation": retrieval.citation,
    "agentic/planning": agentic.planning,
    "agentic/monitoring": agentic.monitoring,
    "agentic/reasoning": agentic.reasoning,
    "chat/context": chat.context,
    "chat/emotion": chat.emotion,
    "chat/politeness": chat.politeness,
    "creative/story": creative.story,
    "creative/poem": creative.poem,
    "creative/dialogue": creative.dialogue,
    "operations/logs": operations.logs,
    "operations/incident": operations.incident,
    "operations/policy": operations.policy,
}
# Made-up names and numbers take about three characters a token, so two leave room under any common tokenizer.
_CHARACTERS_PER_TOKEN = 2
_MOST_PADDING = 200_000


def matrix_tasks(
    seed: bytes,
    *,
    profile: str = "standard",
    items: int | None = None,
    subjects: Sequence[str] | None = None,
    variants: Sequence[str] | None = None,
    card: Card | None = None,
) -> list[Task]:
    """`items` questions for each sub-task or category in `subjects`, each followed by its `variants`.

    A question depends on the seed, its sub-task and its number, and not on what else is asked for.
    """
    count = ITEMS if items is None else items
    if not 1 <= count <= MOST_ITEMS:
        raise InputError(f"the matrix takes 1 to {MOST_ITEMS:,} items for each sub-task, not {count:,}.")
    for variant in variants or ():
        if variant not in VARIANTS:
            raise InputError(f"the matrix has no variant {variant[:100]!r}. {suggest(variant, VARIANTS)}")
    wanted = [variant for variant in VARIANTS if variant in (variants or ())]
    chosen = _chosen(subjects)
    made = generate(seed, profile, count, chosen, wanted, card or load_card())
    total = len(chosen) * count * (1 + len(wanted))
    return [task for task, _ in counted(made, "Making", "tasks", total)]


def _chosen(subjects: Sequence[str] | None) -> list[str]:
    known = [*SUBTASKS, *dict.fromkeys(name.partition("/")[0] for name in SUBTASKS)]
    asked = [subject.strip().lower() for subject in subjects or known]
    for subject in asked:
        if subject not in known:
            raise InputError(f"the matrix has no subject {subject[:100]!r}. {suggest(subject, known)}")
    return [name for name in SUBTASKS if name in asked or name.partition("/")[0] in asked]


def generate(
    seed: bytes, profile: str, count: int, subjects: Sequence[str], variants: Sequence[str], card: Card
) -> Iterator[tuple[Task, str]]:
    """Each task with a plausible wrong answer, which shows that its checks can fail."""
    for subject in subjects:
        spare = card.budget(subject, profile, "long").prompt - card.budget(subject, profile).prompt
        padding = min(spare * _CHARACTERS_PER_TOKEN, _MOST_PADDING)
        for number in range(count):
            question = f"{subject}/{number + 1}"
            for variant in (None, *variants):
                draws = Draws(seed, subject, number, variant, padding if variant == "long" else 0)
                item = SUBTASKS[subject](draws)
                task: Task = {
                    "id": f"{question}/{variant}" if variant else question,
                    "subject": subject,
                    "turns": [*item.earlier, _last_turn(item, draws)],
                    "checks": item.checks,
                    "references": [*(chat.ACKNOWLEDGEMENT for _ in item.earlier), item.reference],
                    "budget": card.budget(subject, profile, variant)._asdict() | {"extra": 0},
                }
                if item.options:
                    task["options"] = item.options
                if variant:
                    task["of"], task["variant"] = question, variant
                yield task, item.wrong


def _last_turn(item: Item, draws: Draws) -> str:
    parts = [item.material]
    if draws.padding and not item.padded:
        distractors = draws.distractors()
        cut = draws.between(len(distractors) // 4, 3 * len(distractors) // 4)
        before, after = " ".join(distractors[:cut]), " ".join(distractors[cut:])
        parts = ["One part of these notes matters. The rest is unrelated.", before, item.material, after]
        if item.earlier:
            # What must be remembered lies in the earlier turns, so all of the padding goes between.
            parts = [f"Some unrelated notes: {before} {after}", f"Back to what I told you. {item.material}"]
    ask = item.vague if draws.variant == "ambiguous" else item.ask
    return "\n\n".join([*filter(None, parts), f"{ask} {item.form}".strip()])
