"""Say which matches are to be played next, and put the stopping rule's decisions on record."""

from bisect import bisect_left

from ...records.history.entries import append_entry
from ...records.history.following import Follower
from ...records.plan import Plan
from ...replays import Damage
from ...replays.folder import RunFolder
from ...replays.written import endings_in


class Monitor:
    """The caller holds the run's lock. `plan` follows the decisions as they are taken."""

    def __init__(self, folder: RunFolder, plan: Plan) -> None:
        self.plan, self._folder = plan, folder
        self._follower = Follower(plan.stages[-1]) if plan.spec.stopping else None
        self._read: set[range] = set()

    def due(self) -> list[range]:
        """All that is missing; or with `[stopping]`, what is missing before the next look.

        Nothing past a look is begun until it is taken, so no call is paid for that the rule would have spared.
        """
        if (follower := self._follower) is None:
            return self.plan.missing(self._folder)
        for file in self._folder.replay_files():
            if file.matches not in self._read:
                self._read.add(file.matches)
                for replay in endings_in(file):
                    follower.add(replay)
        while self._decide(follower):
            pass
        gaps, look = self.plan.missing(self._folder), follower.race.due
        if look is not None:
            gaps = [gap[: bisect_left(gap, look, key=self.plan.schedule.deal)] for gap in gaps]
        return [gap for gap in gaps if gap]

    def _decide(self, follower: Follower) -> bool:
        """Returns whether it recorded anything. That changes what is missing, and may allow a further look."""
        recorded = self.plan.stages[-1].decisions
        decisions = follower.decisions(self.plan.whole_deals(self._folder))
        if decisions[: len(recorded)] != recorded:
            raise Damage("corrupt", "history/ holds a decision to stop that the matches do not give")
        for decision in decisions[len(recorded) :]:
            append_entry(self._folder, decision)
            self.plan = self.plan.followed_by(decision)
        return len(decisions) > len(recorded)
