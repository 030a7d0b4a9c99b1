"""The kinds of judge. A new one is a subclass of `NamedJudge` and an entry here.

A set's description only chooses among these classes, so verifying a set never runs code that it names.
"""

from typing import Self

from .base import NamedJudge
from .builtin import BUILT_IN, EARLIER, LengthV2, Placing, PlacingJudge
from .claims import ON_CLAIMS, ClaimsJudge
from .judgment import JudgeInfo
from .model import ModelJudge
from .novelty.judge import Novelty
from .novelty.named import NoveltyJudge
from .panel import Panel
from .peer.reviewer import Reviewer
from .program import Judge, ProgramJudge
from .rebuilding import Evidence


class BuiltInJudge(ProgramJudge):
    """One of `BUILT_IN`, in the version of its set. `verify` restores no plug-in, which a set could only name."""

    def adopt(self, begun: JudgeInfo) -> None:
        program, version = self.info.settings["program"], begun.settings.get("version")
        if type(version) is int and (earlier := EARLIER.get((program, version))):
            self.judge = earlier()
            self.info = self.info.model_copy(update={"settings": self.info.settings | {"version": version}})

    @classmethod
    def wrote(cls, info: JudgeInfo) -> bool:
        return info.kind == "program"

    @classmethod
    def restore(cls, evidence: Evidence) -> Self | None:
        info, program = evidence.stored.info, evidence.settings.get("program", "")
        if (kind := BUILT_IN.get(program)) is None:
            return None
        judge = kind()
        kept = wrapper_of(judge).kept_settings(judge)
        if not kept.keys() <= evidence.settings.keys():
            return None
        evidence.check_program_version(kind.version)
        restored = cls(info.name, info.mode, program, judge, {}, **kept)
        restored.adopt(info)
        return restored


# The first that recognises a set is its writer, so a special kind stands before the general one.
KINDS: list[type[NamedJudge]] = [Reviewer, ModelJudge, Panel, NoveltyJudge, BuiltInJudge]
# The programs that need more of a run than the public `Judge` is given, each with the class that wraps it.
WRAPPERS: dict[type[Judge], type[ProgramJudge]] = {
    Novelty: NoveltyJudge,
    Placing: PlacingJudge,
    LengthV2: BuiltInJudge,
    **dict.fromkeys(ON_CLAIMS.values(), ClaimsJudge),
}


def kind_of_set(info: JudgeInfo) -> type[NamedJudge] | None:
    """None for verdicts that no code of ours gave, such as a person's or imported ones."""
    return next((kind for kind in KINDS if kind.wrote(info)), None)


def wrapper_of(judge: Judge) -> type[ProgramJudge]:
    return next((wrapper for kind, wrapper in WRAPPERS.items() if isinstance(judge, kind)), ProgramJudge)
