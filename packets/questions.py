"""The four questions that a second reader has, answered from what verification found and nothing else."""

from collections.abc import Iterator
from typing import Literal

from ..engine.wording import some
from ..judges.store import sets_in
from ..records.challenges import challenges_of
from ..records.disclosure import UNDECLARED, disclosure_of
from ..records.saved import SavedRun
from ..reports.receipts import merged_sentences
from .manifest import Manifest
from .results import PacketVerification, Question
from .tables import receipt_of

QUESTIONS = (
    "Can the outcomes be reconstructed?",
    "Can the judge be replaced?",
    "Can the ranking be explained?",
    "What is private, missing or untested?",
)


def answers(found: PacketVerification, saved: SavedRun | None, manifest: Manifest | None) -> list[Question]:
    if found.status in ("incomplete", "corrupt") or saved is None or manifest is None:
        unknown = [f"Unknown, since the packet is {found.status}. Begin with the problems that are listed."]
        return [*(Question(each, "no", []) for each in QUESTIONS[:3]), Question(QUESTIONS[3], None, unknown)]
    judging = f"`darkforest judge` can score {share_of(found)} again."
    if names := [each.info.name for each in sets_in(saved.folder.judgments)]:
        judging += f" With `--deals-of NAME` it keeps to what one of the packet's judges saw: {some(names)}."
    attested = f"Attested, not recomputed: {', '.join(found.attested)}."
    gaps = [*_private(manifest), *_missing(found, saved), *_untested(found, saved)]
    return sound_answers(found, judging, attested, gaps)


def share_of(found: PacketVerification) -> str:
    return f"{found.matches:,} of {found.matches + found.withheld:,} matches"


def sound_answers(found: PacketVerification, judging: str, attested: str, gaps: list[str]) -> list[Question]:
    """For a packet of one run or several. `attested` is said only if matches are withheld."""
    verdict = _verdict(found)
    outcomes = [f"{share_of(found)} were re-executed from their orders."]
    ranking = [f"{found.numbers:,} published numbers were recomputed from the evidence."]
    if found.withheld:
        outcomes.append(f"{found.withheld:,} are withheld, and are not verified.")
        ranking.append(attested)
    return [
        Question(QUESTIONS[0], verdict, outcomes),
        Question(QUESTIONS[1], verdict, [judging]),
        Question(QUESTIONS[2], verdict, ranking),
        Question(QUESTIONS[3], None, gaps),
    ]


def _verdict(found: PacketVerification) -> Literal["yes", "partly", "no"]:
    """A sound packet's answer to the first three questions."""
    if not found.matches:
        return "no"
    return "partly" if found.withheld else "yes"


def _private(manifest: Manifest) -> Iterator[str]:
    reasons: dict[str, list[str]] = {}
    for each in manifest.withheld:
        reasons.setdefault(each.why, []).append(f"{each.what} ({each.count:,})")
    return (f"Private: {', '.join(kinds)}: {why}." for why, kinds in reasons.items())


def _missing(found: PacketVerification, saved: SavedRun) -> Iterator[str]:
    if excluded := saved.plan.schedule.matches - found.matches - found.withheld:
        yield f"Missing: {excluded:,} scheduled matches are excluded, and have no outcome."
    made, omissions = receipt_of(saved)
    if made.unfinished_attempts:
        yield f"Missing: attempts that ended without an outcome: {len(made.unfinished_attempts):,}."
    yield from (f"Missing: {omission}" for omission in merged_sentences(made, omissions))
    if undeclared := [label.lower() for label, words in disclosure_of(saved).rows() if words == UNDECLARED]:
        yield f"Missing: {UNDECLARED}: {', '.join(undeclared)}."
    if found.unpublished:
        yield f"Missing: the tables leave out {', '.join(found.unpublished)}."
    if unanswered := sum(each.open for each in challenges_of(saved)):
        yield f"Missing: challenges without an answer: {unanswered:,}."


def _untested(found: PacketVerification, saved: SavedRun) -> Iterator[str]:
    if found.orders_unchecked:
        yield f"Untested: that {found.orders_unchecked:,} orders are the ones in the withheld replies."
    if unbuilt := found.judgments - found.judgments_rebuilt:
        yield f"Untested: {unbuilt:,} of {found.judgments:,} verdicts, which cannot be made again from what is here."
    if found.stops_unchecked:
        yield f"Untested: {found.stops_unchecked:,} decisions to stop, which rest on withheld matches."
    if saved.plan.was_resized:
        yield "Untested: why the run has this size. It was chosen after results were seen: see tables/history.json."
    if not saved.folder.secrets.exists():
        yield "Untested: that the deals came from the committed seed, which is withheld."
    if found.reports:
        yield (
            f"Untested: earlier readers' reports in verifications/: {found.reports:,}, "
            f"of which {found.reports_with_problems:,} found problems."
        )
    if not found.same_resampling:
        yield "Untested: rank ranges and close calls; intervals only roughly. They came from another random stream."
    if not (found.signer or found.expected):
        yield "Untested: whose record this is. That takes --expect with a root, or --signers, from elsewhere."
    yield "Untested: that no other run was discarded, and that an agent would act the same again."
