"""What a Werewolf bot has heard, and how likely that makes each seat to be a wolf.

The listener weighs every possible pack by how well it explains the claims and the votes. It reads claims only,
and never the free text of a speech.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

from ...engine import Event

# What the listener expects of a wolf.
_POSES_AS_SEER = 0.3
_CLAIMS_NO_ROLE = 0.3
_TURNS_ON_ITS_PARTNER = 0.5  # against naming any other seat, in a vote or an accusation
# What it expects of a seer or a villager, who unlike the doctor has no reason to hide.
_KEEPS_QUIET = 0.1

Pack = tuple[int, ...]


class Memory:
    """One seat's events, digested."""

    def __init__(self, seat: int, seats: int) -> None:
        self.seat, self.seats = seat, seats
        self.role = ""
        self.wolves = 0  # how many the match began with
        self.day = 0
        self.living = list(range(seats))
        self.speakers = list(range(seats))  # in the latest day's order
        self.known: dict[int, bool] = {}  # whether a seat is a wolf, where that is certain
        self.public: dict[int, bool] = {}  # the part of it that everyone knows
        self.inspected: dict[int, bool] = {}
        self.laps = [0] * seats  # how often each seat has had the floor in the latest day
        self.roles_claimed: dict[int, str] = {}
        # By seat that acts as the seer: the results that it gave.
        self.stories: dict[int, dict[int, bool]] = {}
        self.accused: list[int] = []  # oldest first
        self.votes: list[tuple[int, int]] = []
        self.killed: list[int] = []
        self.exiled_as: dict[int, str] = {}
        self._read = 0

    def update(self, events: Sequence[Event]) -> None:
        for event in events[self._read :]:
            self._learn(event)
        self._read = len(events)

    def _learn(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "cast":
                self.wolves = data["wolves"]
            case "role":
                self.role = data["role"]
                self.known[self.seat] = self.role == "wolf"
            case "pack":
                self.known |= dict.fromkeys(data["seats"], True)
            case "night":
                self.day = data["day"]
            case "inspection":
                self.known[data["target"]] = self.inspected[data["target"]] = data["wolf"]
            case "speakers":
                self.speakers, self.laps = data["seats"], [0] * self.seats
            case "speech":
                self.laps[data["seat"]] += 1
                self._hear(data["seat"], data["role"], data["inspection"])
            case "votes":
                pairs = zip(data["seats"], data["targets"], strict=True)
                self.votes += [(seat, target) for seat, target in pairs if target is not None]
            case "dawn" if data["seat"] is not None:
                self.killed.append(data["seat"])
                self._bury(data["seat"], False)
            case "exile" if data["seat"] is not None:
                self.exiled_as[data["seat"]] = data["role"]
                self._bury(data["seat"], data["role"] == "wolf")
            case _:
                pass

    def _hear(self, seat: int, role: str | None, inspection: Mapping[str, int] | None) -> None:
        if role is not None:
            self.roles_claimed[seat] = role
        if role == "seer" or inspection is not None:
            story = self.stories.setdefault(seat, {})
            if inspection is not None:
                story[inspection["target"]] = bool(inspection["wolf"])
                if inspection["wolf"]:
                    self.accused.append(inspection["target"])

    def _bury(self, seat: int, wolf: bool) -> None:
        self.living.remove(seat)
        self.known[seat] = self.public[seat] = wolf

    @property
    def others(self) -> list[int]:
        """The other living seats, in the latest order of speaking. Ties go by it, so that all break them alike."""
        return [seat for seat in self.speakers if seat != self.seat and seat in self.living]


def suspicion(memory: Memory, known: Mapping[int, bool], doubt: float | None) -> list[float]:
    """Each seat's chance of being a wolf, given what is `known`.

    `doubt` is the weight of a falsehood from the village, against 1 for the truth. With None, claims are ignored.
    """
    certain = tuple(seat for seat, wolf in known.items() if wolf)
    unknown = [seat for seat in range(memory.seats) if seat not in known]
    chances, total = [0.0] * memory.seats, 0.0
    for more in combinations(unknown, max(0, memory.wolves - len(certain))):
        pack = certain + more
        weight = _TURNS_ON_ITS_PARTNER ** sum(
            seat in pack and target in pack for seat, target in memory.votes
        )
        if doubt is not None:
            weight *= _fit_of_stories(memory, pack, doubt) * _fit_of_silence(memory, pack)
        total += weight
        for seat in pack:
            chances[seat] += weight
    # Rounded, so that seats which are alike tie exactly, in whatever order their weights were summed.
    return [round(chance / total, 9) if total else 0.0 for chance in chances]


def _fit_of_stories(memory: Memory, pack: Pack, doubt: float) -> float:
    """How likely the seers' stories are, if these are the wolves."""
    village = memory.seats - len(pack)
    weight, seers = 1.0, 0
    for seat, story in memory.stories.items():
        if seat in pack:
            weight *= _POSES_AS_SEER
            for target, wolf in story.items():
                weight *= 0.5 * (_TURNS_ON_ITS_PARTNER if wolf and target in pack else 1)
        else:
            seers += 1
            weight *= doubt ** sum(wolf != (target in pack) for target, wolf in story.items()) / village
            weight *= doubt ** _cannot_be_seer(memory, seat)
    if seers:
        return weight * doubt ** (seers - 1)
    if "seer" in memory.exiled_as.values():
        return weight
    unheard = sum(seat not in memory.stories for seat in memory.killed)
    return weight * (unheard / village + _KEEPS_QUIET)


def _fit_of_silence(memory: Memory, pack: Pack) -> float:
    """How likely it is that these living seats have claimed no role. One of the village's may be the doctor."""
    heard = (memory.seat, *memory.roles_claimed, *memory.stories)
    quiet = [seat for seat in memory.living if seat not in heard]
    wolves = sum(seat in pack for seat in quiet)
    covered = sum(memory.roles_claimed.get(seat) == "villager" for seat in pack)
    weight = _CLAIMS_NO_ROLE**wolves * (1 - _CLAIMS_NO_ROLE - _POSES_AS_SEER) ** covered
    doctor_is_known = "doctor" in (memory.role, *memory.roles_claimed.values(), *memory.exiled_as.values())
    return weight * _KEEPS_QUIET ** max(0, len(quiet) - wolves - (not doctor_is_known))


def _cannot_be_seer(memory: Memory, seat: int) -> bool:
    if seat in memory.exiled_as:
        return memory.exiled_as[seat] != "seer"
    return "seer" in memory.exiled_as.values() or (memory.role == "seer" and seat != memory.seat)
