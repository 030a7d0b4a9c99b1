"""What a page may hold. A page is written to be sent on, so it asks before it shows a match or a private text."""

from ..replays import Replay

# Two more things to ask `why_kind` about. Both follow from the tasks and matches, and have no setting of their own.
CASES_KIND = "cases"  # that a certain match had a certain verdict, fault or claim, even without its text
SUBJECTS_KIND = "subjects"  # the names of an exam's subjects


class Release:
    """This one allows everything, which is right for a packet: what it withholds is not there to be shown.

    A run's page gets the subclass in `packets/pages.py`, which applies the policy and the review of an export.
    Each method gives the reason why something must be left out, to be shown in its place, or None if it may go in.
    """

    def why_kind(self, kind: str) -> str | None:
        """For all content of a kind in `packets/kinds.py`, such as "reasoning", "rationales" or "tasks"."""
        return None

    def why_match(self, replay: Replay) -> str | None:
        """For a match's header and events, and any part of them. Ask only of one that is about to be shown."""
        return None

    def why_text(self, kind: str, text: str, place: str) -> str | None:
        """For a text that is not in a replay, and is about to be shown. `place` says where it is, as "match 3"."""
        return None


EVERYTHING = Release()
