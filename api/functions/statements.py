"""What people state about a run: the organiser's disclosure, notes of interventions, and challenges."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..engine import InputError
from ..engine.ids import match_number
from ..records.challenges import Challenge, add_answer, add_challenge, challenges_of
from ..records.disclosure import Disclosure, disclosure_of
from ..records.notes import add_note
from ..records.plan import HeldOut
from ..records.plan_signing import check_plan_signature
from ..records.saved import SavedRun, reading
from ..records.signing import Signed


@dataclass(frozen=True)
class HoldoutUse:
    """What a run's plan says of the holdout that it was played on."""

    name: str
    creation: str
    evaluation: str
    max_uses: int | None
    use: int  # this run is the holdout's first use, or second, and so on
    commitment: str
    later_uses: list[int] = field(default_factory=list[int])  # of the extensions that brought in agents

    def words(self) -> str:
        planned = {name: value for name, value in vars(self).items() if name != "later_uses"}
        return HeldOut(**planned).words(self.later_uses)


@dataclass(frozen=True)
class RunDisclosure(Disclosure):
    signature: Signed | None  # of the plan; None if it is not signed
    holdout: HoldoutUse | None
    challenges: list[Challenge]


@dataclass(frozen=True)
class NoteAdded:
    run: Path
    kind: str
    minutes: float | None
    match: int | None


@dataclass(frozen=True)
class ChallengeAdded:
    id: str
    answers: str | None  # the challenge that this is an answer to
    folder: Path  # where it is saved; for a packet, that is in the reader's folder beside it


def disclosure(
    run: str | os.PathLike[str], *, signers: str | os.PathLike[str] | None = None
) -> RunDisclosure:
    """Who paid for a run and chose its parts, who signed its plan, and its challenges.

    `signers` is an allowed-signers or .pub file. A bad signature raises nothing: check `signature.status`.
    """
    saved = SavedRun(run)
    declared, challenges, held = disclosure_of(saved), challenges_of(saved), saved.plan.record.holdout
    with reading(saved.path):
        signature = check_plan_signature(saved.folder, signers)
    holdout = HoldoutUse(**held.model_dump(), later_uses=saved.plan.later_holdout_uses) if held else None
    return RunDisclosure(**vars(declared), signature=signature, holdout=holdout, challenges=challenges)


def note(
    run: str | os.PathLike[str],
    kind: str,
    *,
    minutes: float | None = None,
    match: int | str | None = None,
    text: str = "",
) -> NoteAdded:
    """Record that a person stepped in, or with the kind "none" that nobody did. No result changes."""
    match = match_number(match)
    add_note(run, kind, minutes=minutes, match=match, text=text)
    return NoteAdded(Path(run), kind, minutes, match)


def challenge(
    run: str | os.PathLike[str],
    text: str,
    *,
    by: str,
    about: str | None = None,
    match: int | str | None = None,
    agent: str | None = None,
    answer: str | None = None,
) -> ChallengeAdded:
    """Append a challenge `about` the "organiser" or the "measurement", or an `answer` to the one with that id."""
    saved = SavedRun(run)
    if answer is None:
        added = add_challenge(saved, about or "", by, text, match=match_number(match), agent=agent)
    elif (about, match, agent) != (None, None, None):
        raise InputError("an answer is about what its challenge is. Leave out --about, --match and --agent.")
    else:
        added = add_answer(saved, answer, by, text)
    return ChallengeAdded(added, answer, saved.additions.challenges)
