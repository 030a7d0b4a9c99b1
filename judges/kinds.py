"""The kinds of judge. A new one is a subclass of `NamedJudge` and an entry here.

A set's description only chooses among these classes, so verifying a set never runs code that it names.
"""

from .base import NamedJudge
from .builtin import BuiltInJudge, Placing, PlacingJudge
from .claims import ON_CLAIMS, ClaimsJudge
from .judgment import JudgeInfo
from .model import ModelJudge
from .novelty.judge import Novelty
from .novelty.named import NoveltyJudge
from .panel import Panel
from .peer.reviewer import Reviewer
from .program import Judge, ProgramJudge

# The first that recognises a set is its writer, so a special kind stands before the general one.
KINDS: list[type[NamedJudge]] = [Reviewer, ModelJudge, Panel, NoveltyJudge, BuiltInJudge]
# The programs that need more of a run than the public `Judge` is given, each with the class that wraps it.
WRAPPERS: dict[type[Judge], type[ProgramJudge]] = {
    Novelty: NoveltyJudge,
    Placing: PlacingJudge,
    **dict.fromkeys(ON_CLAIMS.values(), ClaimsJudge),
}


def kind_of_set(info: JudgeInfo) -> type[NamedJudge] | None:
    """None for verdicts that no code of ours gave, such as a person's or imported ones."""
    return next((kind for kind in KINDS if kind.wrote(info)), None)


def wrapper_of(judge: Judge) -> type[ProgramJudge]:
    return next((wrapper for kind, wrapper in WRAPPERS.items() if isinstance(judge, kind)), ProgramJudge)
