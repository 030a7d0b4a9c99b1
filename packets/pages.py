"""The publication review of a page. What a packet of the same run would withhold or object to, a page does too."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, cast

from markupsafe import Markup

from ..engine import InputError
from ..records.saved import SavedRun, reading
from ..replays import Replay
from ..reports.release import CASES_KIND, EVERYTHING, SUBJECTS_KIND, Release
from .policy import BY_DEFAULT, HELD_OUT, ON_REQUEST, REVIEWED, Policy, words_of
from .redacting import withhold_deals_with_findings
from .review import ExportBlocked, Objection, Review


class _RunRelease(Release):
    def __init__(self, policy: Policy | None, review: Review) -> None:
        """A replay file has no plan, and so no policy. It is only scanned."""
        self._policy, self.review = policy, review
        self.withheld = Counter[tuple[str, str]]()  # by kind and reason
        self.findings = policy.findings if policy else set[str]()  # whatever holds one of these is withheld
        self.met: set[str] = set()  # those for which something was

    def why_kind(self, kind: str) -> str | None:
        if self._policy is None:
            return None
        # Only a holdout's packet withholds its verdicts too, because one can give a task's answer away.
        if kind == CASES_KIND:
            return self._counted(kind, HELD_OUT if self._policy.why("matches") == HELD_OUT else None)
        # A table by subject is a result. It stays unless the questions are kept secret on purpose.
        if kind == SUBJECTS_KIND:
            return self._counted(
                kind, why if (why := self._policy.why("tasks")) in (HELD_OUT, ON_REQUEST) else None
            )
        return self._counted(kind, self._policy.why(kind))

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
        if hit := self.findings.intersection(each.id for each in findings):
            self.met |= hit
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
        self._releases: dict[Path | None, Release] = {}

    def release(self, saved: SavedRun | None) -> Release:
        """For a run, a packet, or (None) a replay file."""
        key = saved.path if saved else None
        if key not in self._releases:
            self._releases[key] = self._new_release(saved)
        return self._releases[key]

    def _new_release(self, saved: SavedRun | None) -> Release:
        if saved is None:
            if self._withhold:
                raise InputError(
                    "--withhold needs a run or a packet. A replay file's page holds its whole match."
                )
            return _RunRelease(None, Review(None, self._patterns))
        with reading(saved.path):
            policy = Policy(saved.plan, self._include, self._withhold, of_packet=saved.is_packet)
            # A packet has passed its review. What its reader has added beside it has not.
            has_additions = saved.readers_folder is not None and saved.readers_folder.path.exists()
            if saved.is_packet and not (has_additions or self._withhold or self._patterns):
                return EVERYTHING
            release = _RunRelease(policy, Review(saved, self._patterns))
            release.met |= withhold_deals_with_findings(saved, policy, release.review)
        return release

    def settle(self, document: object = None) -> list[str]:
        """Raises ExportBlocked while there is a finding. Returns what to tell the publisher of what was withheld.

        `document` is scanned whole, for the text that no section asks about, such as names and settings.
        """
        releases = [each for each in self._releases.values() if isinstance(each, _RunRelease)]
        reviews = [each.review for each in releases]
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
        withheld = sorted({key for each in releases for key in each.withheld})
        named = self._accepted.union(*(each.findings for each in releases))
        unused = named.difference(*(review.found for review in reviews), *(each.met for each in releases))
        return [f"No outgoing text has the finding {each[:100]}." for each in sorted(unused)] + [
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
