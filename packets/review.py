"""The publication review: what the scanner found in outgoing text, and what can be done about each."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from ..engine import InputError
from ..engine.events import read_event
from ..engine.packing import pack
from ..records.plan import read_secrets
from ..records.saved import SavedRun
from ..records.spec import Spec
from ..replays import Replay
from .scanning import Finding, Scanner, keys_in_environment

MAX_FINDINGS = 10_000
_SHORT_BYTES = 300
_REMEMBERED = 2**15
_SEED = "the run's seed"


@dataclass
class Objection:
    """One piece of private text, wherever it stands."""

    id: str
    kind: str
    what: str
    excerpt: str  # with the text itself masked
    place: str  # the first
    places: int = 0
    can_withhold: bool = True  # not where the text is part of a hashed, public field
    can_accept: bool = True


class ExportBlocked(InputError):
    def __init__(self, findings: list[Objection]) -> None:
        listed = "; ".join(f"{each.id} ({each.what}, in {each.place})" for each in findings[:5])
        super().__init__(f"nothing was written. Withhold or accept each finding of the review: {listed}.")
        self.findings = findings

    def __reduce__(self) -> tuple[type["ExportBlocked"], tuple[list[Objection]]]:
        """By default it would be rebuilt from its message, and could not leave a caller's process pool."""
        return ExportBlocked, (self.findings,)


def _secret_variables(spec: Spec) -> list[str]:
    judges = spec.judges or ()
    members = [member for each in judges for member in getattr(each, "panel", None) or ()]
    return [
        name for each in (*spec.agents, *judges, *members) for name in getattr(each, "secret_variables", ())
    ]


class Review:
    def __init__(self, saved: SavedRun | None, patterns: Iterable[str], salt: str | None = None) -> None:
        """Reviews with the same private `salt` give a text the same id. By default it is the run's own.

        A page may be made of a replay file, which has no run, or of a run or packet without its secrets.
        """
        kept = read_secrets(saved.folder) if saved and saved.folder.secrets.exists() else None
        keys = keys_in_environment(_secret_variables(saved.plan.spec) if saved else ())
        keys |= {_SEED: kept.seed, f"{_SEED}'s salt": kept.seed_salt} if kept else {}
        folders = [*([saved.path.resolve()] if saved else []), Path.home()]
        patterns = [patterns] if isinstance(patterns, str) else patterns
        self._scanner = Scanner(
            patterns, keys, folders=folders, salt=salt or (kept.seed_salt if kept else "")
        )
        # Most frames and headers of a card game recur. Those without a finding are not even decoded again.
        self._clean_frames: set[bytes] = set()
        self._clean_headers: set[bytes] = set()
        self.found: dict[str, Objection] = {}

    def in_value(self, value: object) -> list[Finding]:
        return self._scanner.scan_value(value, "")

    def in_match(self, replay: Replay) -> list[Finding]:
        header = replay.header
        found: list[Finding] = []
        # Without the parts that differ from match to match, which are not text.
        words = pack(tuple(header._replace(seed=b"", match=0, deal=0)))
        if words not in self._clean_headers:
            found += self._scanned(tuple(header), words, self._clean_headers)
        for frame in filterfalse(self._clean_frames.__contains__, replay.frames):
            found += self._scanned(tuple(read_event(frame)), frame, self._clean_frames)
        return found

    def _scanned(self, value: object, stored: bytes, clean: set[bytes]) -> list[Finding]:
        found = self.in_value(value)
        if not found and len(stored) < _SHORT_BYTES:
            if len(clean) == _REMEMBERED:
                clean.clear()
            clean.add(stored)
        return found

    def note(self, findings: list[Finding], place: str, can_withhold: bool) -> None:
        """These are in text that is going out."""
        for each in {each.id: each for each in findings}.values():
            if each.id not in self.found and len(self.found) >= MAX_FINDINGS:
                raise ExportBlocked(list(self.found.values()))
            entry = self.found.setdefault(
                each.id, Objection(each.id, each.kind, each.what, each.excerpt, place)
            )
            entry.places += 1
            entry.can_withhold &= can_withhold

    def settle(self, accepted: set[str], seed_withheld: bool) -> list[Objection]:
        """Those that were accepted. Raises ExportBlocked if there is any other."""
        for each in self.found.values():
            each.can_accept = not (seed_withheld and _SEED in each.what)
        if blocking := [
            each for each in self.found.values() if each.id not in accepted or not each.can_accept
        ]:
            raise ExportBlocked(blocking)
        return sorted(self.found.values(), key=lambda each: each.id)
