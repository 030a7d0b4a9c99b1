"""Judges that are deterministic programs: the class to derive from, and how its verdicts become judgments."""

import json
import sys
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from pydantic import ValidationError

from ..engine import InputError
from ..games import find_game
from ..games.plugins import error_words
from ..replays import Damage, Replay
from .base import NamedJudge
from .cases import Case
from .dossier import LABELS
from .items import Item, Mode
from .judgment import JudgeInfo, Judgment, Winner
from .rebuilding import Evidence, Rebuilder
from .store import Writer


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A `score` for one subject or the `winner` of two; or, where there is none, a `problem`."""

    score: float | None = None
    winner: Winner | None = None
    problem: str | None = None  # a short code. The judgment is stored as failed, never as a zero
    rationale: str | None = None
    dimensions: Mapping[str, Any] = field(default_factory=dict[str, Any])  # scores or winners
    cites: Sequence[str] = ()  # from `Subject.cite`
    flags: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict[str, Any])  # numbers; no free text


class Judge:
    """Set `measures` and write `score`. A judge's `options` are its constructor's keyword arguments."""

    measures: ClassVar[str] = ""  # in plain words
    version: ClassVar[int] = 1  # raise it whenever a verdict would change
    mode: ClassVar[Mode] = "score"  # unless the user asks for the other
    scale: ClassVar[tuple[float, float] | None] = None  # the least and the greatest score
    games: ClassVar[Sequence[str] | None] = None  # as NAME or NAME@VERSION; None for any

    def prepare(self, matches: Iterable[Replay]) -> None:
        """Called once before any verdict, with every match of the run, also when only a sample is judged."""

    def score(self, item: Item) -> Verdict:
        """`item` has one subject. Higher is better."""
        raise NotImplementedError("it has no score(); judge it with mode = 'pair', or write one")

    def compare(self, item: Item) -> Verdict:
        """`item` has two subjects. Unless this is overridden, the higher score wins."""
        first, second = both = [self.score(replace(item, subjects=(each,))) for each in item.subjects]
        if first.score is None or second.score is None:
            return Verdict(problem=first.problem or second.problem)
        shared = [name for name in first.dimensions if name in second.dimensions]
        reasons = [
            f"{label}: {each.rationale}" for label, each in zip(LABELS, both, strict=True) if each.rationale
        ]
        return Verdict(
            winner=higher(first.score, second.score),
            rationale=" ".join(reasons) or None,
            dimensions={name: higher(first.dimensions[name], second.dimensions[name]) for name in shared},
            cites=list(dict.fromkeys([*first.cites, *second.cites])),
            flags=list(dict.fromkeys([*first.flags, *second.flags])),
            details={"scores": [float(first.score), float(second.score)]},
        )


def _names_of(game: str) -> set[str]:
    """Those under which a judge may list a game's version."""
    name = game.partition("@")[0]
    with suppress(InputError):  # A saved run can be judged without its game.
        if earlier := find_game(game).plays_like:
            return {game, name, f"{name}@{earlier}"}
    return {game, name}


def higher(first: float, second: float) -> Winner:
    if first == second:
        return "tie"
    return 0 if first > second else 1


class ProgramJudge(NamedJudge):
    """A Judge under a name. Whatever its author's code raises or prints is reported as theirs."""

    def __init__(
        self, name: str, mode: Mode, program: str, judge: Judge, options: Mapping[str, Any], **kept: Any
    ) -> None:
        """`kept` are further settings: what a built-in judge needs to be made again."""
        self.judge = judge
        self._name = name
        with self._guarded("describe itself"):
            self.info = JudgeInfo(
                name=name,
                kind="program",
                mode=mode,
                measures=judge.measures,
                scale=[float(end) for end in judge.scale] if judge.scale and mode == "score" else None,
                settings={"program": program, "version": judge.version, "options": dict(options)} | kept,
            )

    @classmethod
    def usual_name(cls, program: str, judge: Judge) -> str:
        """The name of its set, unless the user gives one."""
        return program

    @classmethod
    def kept_settings(cls, judge: Judge) -> dict[str, Any]:
        """The `kept` of a judge that is made from its options."""
        return {}

    def fit_to(self, game: str, seats: int, models: Mapping[str, str | None]) -> None:
        """Tell it of the run that it is for. Raises InputError if it cannot judge such a run."""
        games = self.judge.games
        if games is not None and _names_of(game).isdisjoint(games):
            raise InputError(
                f"the judge {self._name!r} is for {', '.join(games)}, and this run is of {game}. "
                "Choose another: `darkforest judge RUN` lists them."
            )

    def keep_inputs(self, writer: Writer, matches: Iterable[int]) -> None:
        """Store in its set what it judges by, if the run does not hold that. `matches` has one of each deal."""

    def prepare(self, matches: Iterable[Replay]) -> None:
        with self._guarded("prepare"):
            self.judge.prepare(matches)

    def judgment(self, case: Case) -> Judgment:
        item = case.shown
        with self._guarded(f"judge {item.id}"):
            said: Any = self.judge.score(item) if self.info.mode == "score" else self.judge.compare(item)
            if not isinstance(said, Verdict):
                raise TypeError(f"it must return a darkforest.judges.Verdict, not {type(said).__name__}")
            scale = self.info.scale
            if scale and said.score is not None and not scale[0] <= said.score <= scale[1]:
                raise ValueError(f"the score {said.score} is outside its scale")
            real = {
                s.cite(index) for s in item.subjects if said.cites for index in range(len(s.replay.frames))
            }
            return case.judgment(
                status="ok" if said.problem is None else "failed",
                problem=said.problem,
                score=None if said.score is None else float(said.score),
                winner=said.winner,
                rationale=said.rationale,
                dimensions={k: v if v == "tie" else float(v) for k, v in said.dimensions.items()},
                cites=[cite for cite in said.cites if cite in real],
                bad_cites=[cite for cite in said.cites if cite not in real],
                flags=list(said.flags),
                details=json.loads(json.dumps(dict(said.details), allow_nan=False)),
                cost_usd=0.0,
            )

    def rebuilder(self, evidence: Evidence) -> Rebuilder:
        return Rebuilder(self.judgment)

    @contextmanager
    def _guarded(self, task: str) -> Generator[None]:
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (InputError, Damage):
            raise
        except (Exception, SystemExit) as error:
            words = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error_words(error)
            raise InputError(
                f"the judge {self._name!r} could not {task}: {words}. Mend it; its earlier judgments are kept."
            ) from None
