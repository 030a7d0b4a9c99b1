"""What one export includes and withholds, and why: the defaults, and what the publisher asked for."""

import re
from collections.abc import Iterable

from ..engine import InputError
from ..engine.errors import suggest
from ..games.episodes import task_is_episode
from ..records.origins import Rerun
from ..records.plan import Plan
from ..records.task_options import BUILT_IN
from .kinds import KINDS

BY_DEFAULT = "private by default"
ON_REQUEST = "at the publisher's request"
REVIEWED = "the publication review found private text"
HELD_OUT = "the run was played on a holdout"
DERIVED = "derived from a withheld match"

_MATCHES = re.compile(r"(?:match[: =]?|m)?([0-9]{1,8})(?:-([0-9]{1,8}))?")
_FINDING = re.compile("[0-9a-f]{8,64}")


def tasks_are_private(plan: Plan) -> bool:
    """Tasks may be someone else's, or unpublished, so they leave only on request. The built-in ones are ours."""
    ours = (plan.spec.task_options or {}).get("tasks") in BUILT_IN
    is_public = ours or task_is_episode(plan.spec.game)
    return plan.record.tasks is not None and (held_out(plan) or not is_public)


def held_out(plan: Plan) -> bool:
    return plan.record.holdout is not None or plan.spec.holdout is not None


def words_of(arguments: Iterable[str]) -> list[str]:
    """Flags may be repeated, or hold lists with commas."""
    given = [arguments] if isinstance(arguments, str) else arguments
    return [word.strip().lower() for each in given for word in each.split(",") if word.strip()]


class Policy:
    def __init__(
        self, plan: Plan, include: Iterable[str], withhold: Iterable[str], *, of_packet: bool = False
    ) -> None:
        """What a packet holds has been published, so for a page `of_packet` nothing is private by default."""
        self._plan = plan
        self.findings: set[str] = set()  # whatever holds one of these is withheld
        self.deals: dict[int, str] = {}  # withheld, and why
        self._why = {name: BY_DEFAULT for name, kind in KINDS.items() if not kind.public}
        self._asked_for = words_of(include)
        if tasks_are_private(plan):
            self._why["tasks"] = BY_DEFAULT
        if of_packet:
            self._why.clear()
        if isinstance(plan.record.origin, Rerun):
            self._why["seed"] = "it would open every deal of the original run"
        for word in self._asked_for:
            if word not in KINDS:
                raise InputError(f"--include {word[:100]}: no such kind of content. {suggest(word, KINDS)}")
            self._why.pop(word, None)
        for word in words_of(withhold):
            self._withhold(word)
        if "rubrics" in self._why:
            self._why.setdefault("prompts", "they hold the rubrics, which are withheld")
        if held_out(plan):
            self._why |= dict.fromkeys(("matches", "tasks", "seed"), HELD_OUT)
        if plan.record.tasks is not None and "tasks" in self._why:
            self._why.setdefault("matches", "they hold the tasks, which are withheld")
        self.check()

    def _withhold(self, word: str) -> None:
        schedule = self._plan.schedule
        if word in KINDS:
            self._why[word] = ON_REQUEST
        elif _FINDING.fullmatch(word):
            self.findings.add(word)
        elif span := _MATCHES.fullmatch(word):
            first, last = int(span[1]), int(span[2] or span[1])
            if not first <= last < schedule.numbers:
                raise InputError(f"--withhold {word}: the matches are 0 to {schedule.numbers - 1}.")
            self.deals |= dict.fromkeys(map(schedule.deal, range(first, last + 1)), ON_REQUEST)
        else:
            raise InputError(
                f"--withhold {word[:100]}: give a kind of content, a match (match:3, match:3-8) or a "
                f"finding's id. {suggest(word, KINDS)}"
            )

    def check(self) -> None:
        """Raises InputError if something that was asked for cannot be included."""
        for word in self._asked_for:
            # The tasks of the other deals still go out, within their matches.
            partly = word == "tasks" and not self._why.keys() & {"tasks", "matches"}
            if (why := self.why(word)) and not partly:
                raise InputError(f"--include {word} cannot be met: {_REMEDIES.get(why, why)}.")

    def why(self, kind: str) -> str | None:
        """Why all of a kind is withheld. None if it is not."""
        if kind in ("seed", "tasks") and (self.deals or "matches" in self._why):
            return self._why.get(kind, "it would give away a withheld match")
        return self._why.get(kind)

    def why_match(self, match: int) -> str | None:
        """A deal goes whole, since its other rotations show the same seed, cards and task."""
        return self._why.get("matches") or self.deals.get(self._plan.schedule.deal(match))


_REMEDIES = {
    ON_REQUEST: "--withhold names it too",
    HELD_OUT: f"{HELD_OUT}, whose matches, tasks and seed never leave it",
    "they hold the tasks, which are withheld": "they hold the tasks. Give --include tasks",
}
