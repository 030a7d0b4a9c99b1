"""The publication review of a page. What a packet of the same run would withhold or object to, a page does too."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, cast

from markupsafe import Markup

from ..records.saved import SavedRun, reading
from ..replays import Replay
from ..reports.release import EVERYTHING, Release
from .policy import BY_DEFAULT, REVIEWED, Policy, words_of
from .redacting import withhold_deals_with_findings
from .review import ExportBlocked, Objection, Review


class _RunRelease(Release):
    def __init__(self, policy: Policy | None, review: Review) -> None:
        """A replay file has no plan, and so no policy. It is only scanned."""
        self._policy, self.review = policy, review
        self.withheld = Counter[tuple[str, str]]()  # by kind and reason

    def why_kind(self, kind: str) -> str | None:
        return self._counted(kind, self._policy.why(kind) if self._policy else None)

    def why_match(self, replay: Replay) -> str | None:
        why = self._policy.why_match(replay.header.match) if self._policy else None
        if why is None:
            self.review.note(
                self.review.in_match(replay), f"match {replay.header.match}", self._policy is not None
            )
        return self._counted("matches", why)

    def why_text(self, kind: str, text: str, place: str) -> str | None:
        if why := self.why_kind(kind):
            return why
        findings = self.review.in_value(text)
        if self._policy and self._policy.findings.intersection(each.id for each in findings):
            return self._counted(kind, REVIEWED)
        self.review.note(findings, place, True)
        return None

    def _counted(self, kind: str, why: str | None) -> str | None:
        if why:
            self.withheld[kind, why] += 1
        return why


class PageReview:
    """Give its `release` to whatever puts the page together, and call `settle` before anything is written."""

    def __init__(
        self,
        include: Iterable[str] = (),
        withhold: Iterable[str] = (),
        accept: Iterable[str] = (),
        patterns: Iterable[str] = (),
    ) -> None:
        self._include, self._withhold, self._accepted = (
            words_of(include),
            words_of(withhold),
            set(words_of(accept)),
        )
        self._patterns = [patterns] if isinstance(patterns, str) else list(patterns)
        self._releases: dict[Path | None, _RunRelease] = {}

    def release(self, saved: SavedRun | None) -> Release:
        """For a run, a packet, or (None) a replay file. A packet has passed its review, unless more is asked of it."""
        if saved and saved.is_packet and not (self._withhold or self._patterns):
            return EVERYTHING
        key = saved.path if saved else None
        if key not in self._releases:
            self._releases[key] = self._new_release(saved)
        return self._releases[key]

    def _new_release(self, saved: SavedRun | None) -> _RunRelease:
        if saved is None:
            return _RunRelease(None, Review(None, self._patterns))
        with reading(saved.path):
            policy, review = Policy(saved.plan, self._include, self._withhold), Review(saved, self._patterns)
            withhold_deals_with_findings(saved, policy, review)
        return _RunRelease(policy, review)

    def settle(self, document: object = None) -> list[str]:
        """Raises ExportBlocked while there is a finding. Returns what to tell the publisher of what was withheld.

        `document` is scanned whole, for the text that no section asks about, such as names and settings.
        """
        reviews = [each.review for each in self._releases.values()]
        texts = list(dict.fromkeys(_texts_in(document)))
        for review in reviews:
            # A run's seed and keys are known only to its own review, so each reads all.
            noted = {each.excerpt for other in reviews for each in other.found.values()}
            unasked = [each for each in review.in_value(texts) if each.id not in review.found]
            review.note([each for each in unasked if each.excerpt not in noted], "the page", False)
        blocking: list[Objection] = []
        for review in reviews:
            try:
                # No page holds the seed, so none may give it away.
                review.settle(self._accepted, seed_withheld=True)
            except ExportBlocked as blocked:
                blocking += blocked.findings
        if blocking:
            raise ExportBlocked(blocking)
        withheld = sorted({key for each in self._releases.values() for key in each.withheld})
        return [
            f"The page leaves out {kind}: {why}."
            + (f" To show them, give --include {kind}." if why == BY_DEFAULT else "")
            for kind, why in withheld
        ]


def _texts_in(value: object) -> Iterator[str]:
    """Markup is left out: it is made of what has been asked about."""
    if isinstance(value, str):
        yield from () if isinstance(value, Markup) else (value,)
    elif isinstance(value, list | tuple):
        for part in cast(Iterable[Any], value):
            yield from _texts_in(part)
    elif is_dataclass(value):
        for field in fields(value):
            yield from _texts_in(getattr(value, field.name))
