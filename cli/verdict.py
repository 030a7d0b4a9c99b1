"""What `verify` prints."""

from typing import TYPE_CHECKING

from .output import count, say

if TYPE_CHECKING:
    from ..packets.results import PacketVerification
    from ..records.findings import Verification


def print_verification(found: "Verification", packet_root: str | None = None) -> None:
    from ..packets.results import CollectionVerification
    from ..replays.clutter import some_of
    from ..verification.sweeps import SweepVerification

    done = f"{count(found.matches, 'match', 'matches')} re-executed ({count(found.decisions, 'decision')})"
    done += f", {count(found.prompts, 'prompt hash', 'prompt hashes')} rebuilt" if found.prompts else ""
    done += f", {count(found.withheld, 'match', 'matches')} withheld" if found.withheld else ""
    say(*([found.origin] if found.origin else []))
    say(f"{found.status}: {done}.", *(f"  {problem}" for problem in found.problems))
    if found.more_problems:
        say(f"  ... and {found.more_problems:,} more")
    if isinstance(found, SweepVerification | CollectionVerification) and found.runs:
        say("Its runs, each by itself:")
        for name, run in found.runs.items():
            changes = [
                *(["extended"] if run.earlier_roots else []),
                *(["closed early"] if run.called_off else []),
            ]
            say(", ".join([f"  {name}: {run.status}", count(run.matches, "match", "matches"), *changes]))
    if found.ignored:
        say(f"Ignored, as no part of the record: {some_of(found.ignored)}.")
    if found.judgments:
        say(
            f"{count(found.judgments, 'judgment')} bound to their matches, {found.judgments_rebuilt:,} of them rebuilt."
        )
    if found.status in ("verified", "partial"):
        say(f"root        {found.root}", f"replay_root {found.replay_root}")
        say(*([f"packet_root {packet_root}"] if packet_root else []))
        _print_history(found)
        if found.expected:
            say(f"The expected root matches. It covers {found.expected}.")
        if found.plan_signature:
            is_resized = found.earlier_roots or found.called_off
            say(
                f"Plan: {found.plan_signature}."
                + (" That covers no extension or closing." if is_resized else "")
            )


def _print_history(found: "Verification") -> None:
    for number, root in enumerate(found.earlier_roots, 1):
        say(f"Before extension {number}, the root was {root}")
    if found.stops_recomputed:
        say(f"{count(found.stops_recomputed, 'decision')} of the stopping rule recomputed.")
    if found.stops_unchecked:
        say(
            f"Not recomputed, for withheld matches: {count(found.stops_unchecked, 'decision')} of the stopping rule."
        )
    if found.called_off:
        aside = f", of which {found.set_aside:,} had been played" if found.set_aside else ""
        say(
            f"Closed early: {count(found.called_off, 'planned match does', 'planned matches do')} not count{aside}."
        )


def print_packet(found: "PacketVerification") -> None:
    from ..reports.method import EDITION

    print_verification(found, found.packet_root)
    if found.converted:
        say(
            f"The line endings of {count(len(found.converted), 'file')} were converted, as Git's core.autocrlf "
            "does, and were restored for this check. To keep every byte, commit the packet as a zip file, or "
            "with a .gitattributes that says `* -text`."
        )
    if found.status in ("verified", "partial"):
        say(f"Packet: {found.signature or 'not signed'}.")
        if found.edition is not None and found.edition < EDITION:
            say(
                f"Its tables are of edition {found.edition}, and were checked by that edition's method, which "
                f"edition {EDITION} corrects. `darkforest report` gives the corrected figures, and warns if a run's differ."
            )
    if found.reader_judgments or found.reader_problems:
        say(f"Beside the packet: {count(found.reader_judgments, 'sound judgment')}.")
        say(*(f"  {problem}" for problem in found.reader_problems))
    say("")
    for each in found.questions:
        say(each.question + (f" {each.answer.capitalize()}." if each.answer else ""))
        say(*(f"  {detail}" for detail in each.details))
