"""The Werewolf bots. They differ only in what they claim and how they listen. Their docstrings are shown to users."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ...engine import Actions, Chance, View
from .bot import Bot
from .werewolf_suspicion import Memory, suspicion

Order = dict[str, Any]


class Player(Bot):
    claims: ClassVar[bool] = True  # whether it says anything at all
    covers: ClassVar[bool] = False  # whether, as a wolf, it claims to be a villager
    counters: ClassVar[bool] = False  # whether, as a wolf, it poses as the seer once it is accused
    poses: ClassVar[bool] = False  # whether it does so unprovoked
    doubt: ClassVar[float | None] = 0.01  # as for `suspicion`

    memory: Memory

    def __init__(self, chance: Chance) -> None:
        super().__init__(chance)
        self._started = False
        self._victim: int | None = None  # as whispered in this night

    def act(self, view: View) -> Order:
        if not self._started:
            self.memory, self._started = Memory(view.seat, view.seats), True
        self.memory.update(view.events)
        legal = view.request.legal
        assert isinstance(legal, Actions)
        action = legal.actions[0]
        targets = [
            seat
            for seat in self.memory.speakers
            if "target" in action.fields and action.fields["target"].allows(seat)
        ]
        match action.name:
            case "whisper":
                self._victim = self._choose_victim()
                return {
                    "action": "whisper",
                    **({"say": f"I would take seat {self._victim}."} if self.claims else {}),
                }
            case "kill":
                victim, self._victim = self._victim, None
                target = self._choose_victim() if victim is None else victim
            case "inspect":
                target = self._most_suspect(
                    [seat for seat in targets if seat not in self.memory.known] or targets
                )
            case "protect":
                target = self._choose_patient(targets)
            case "vote":
                target = self.suspect()
            case _:
                return {"action": "speak", **(self._speech(view.options["laps"]) if self.claims else {})}
        return {"action": action.name, "target": target}

    def suspect(self) -> int:
        """Whom to vote for. A wolf votes as the village would, unless it has a rival seer to bring down."""
        memory = self.memory
        if memory.role == "wolf" and any(memory.known.get(seat) for seat in memory.stories):
            rivals = [seat for seat in self._prey() if seat in memory.stories]
            if rivals:
                return rivals[0]
        return self._most_suspect(memory.others, by_lot=False)

    def _suspicion(self) -> list[float]:
        """A wolf wants to know what a villager in its seat would think."""
        memory = self.memory
        known = memory.public | {memory.seat: False} if memory.role == "wolf" else memory.known
        return suspicion(memory, known, self.doubt)

    def _most_suspect(self, seats: Sequence[int], by_lot: bool = True) -> int:
        chances = self._suspicion()
        top = [seat for seat in seats if chances[seat] == max(chances[each] for each in seats)]
        return self._pick(top) if by_lot else top[0]

    def _pick(self, seats: Sequence[int]) -> int:
        return seats[self.roll(len(seats))]

    def _prey(self) -> list[int]:
        return [seat for seat in self.memory.others if not self.memory.known.get(seat)]

    def _choose_victim(self) -> int:
        """The seer, though the doctor may be with it; then whoever has not claimed to be a mere villager."""
        memory, prey = self.memory, self._prey()
        if self.doubt is None:
            return self._pick(prey)
        seers = [seat for seat in prey if seat in memory.stories]
        rest = [seat for seat in prey if seat not in seers]
        quiet = [seat for seat in rest if memory.roles_claimed.get(seat) != "villager"]
        return self._pick(seers if seers and (not rest or self.roll(2)) else quiet or rest)

    def _choose_patient(self, seats: Sequence[int]) -> int:
        chances = self._suspicion()
        seers = [seat for seat in seats if seat in self.memory.stories and self.doubt is not None]
        believed = [seat for seat in seers if chances[seat] <= 0.5]
        if believed:
            return min(believed, key=chances.__getitem__)
        return self._pick([seat for seat in seats if chances[seat] == min(chances[each] for each in seats)])

    def _speech(self, laps: int) -> Order:
        memory = self.memory
        role, claimed = self._role_to_claim(laps), memory.roles_claimed.get(memory.seat)
        if role == "villager" and memory.laps[memory.seat] < laps - 1:
            role = None  # The seer is heard first.
        speech: Order = {"claim_role": role} if role and role != claimed else {}
        words = [f"I am {'a' if role == 'villager' else 'the'} {role}."] if speech else []
        if role == "seer" and (result := self._next_result()):
            speech["claim_inspection"] = {"target": result[0], "wolf": result[1]}
            words.append(f"I inspected seat {result[0]}: {'a wolf' if result[1] else 'no wolf'}.")
        return speech | {"say": " ".join(words) or f"I suspect seat {self.suspect()}."}

    def _role_to_claim(self, laps: int) -> str | None:
        memory = self.memory
        if memory.role == "doctor":
            # Once known it is the wolves' next victim, so it speaks up only to save itself.
            return "doctor" if memory.seat in memory.accused or self._is_among_the_quiet(laps) else None
        if memory.role != "wolf":
            return memory.role
        if claimed := memory.roles_claimed.get(memory.seat):
            return claimed
        partner_poses = any(memory.known.get(seat) for seat in memory.stories)
        provoked = self.counters and memory.seat in memory.accused
        if (self.poses or provoked) and not partner_poses:
            return "seer"
        return "villager" if self.covers else None

    def _is_among_the_quiet(self, laps: int) -> bool:
        """Whether another seat has had its last word of the day and claimed no role, which makes both suspect."""
        memory = self.memory
        return any(memory.laps[seat] == laps and seat not in memory.roles_claimed for seat in memory.others)

    def _next_result(self) -> tuple[int, bool] | None:
        """One that it has not given yet. A wolf invents one for each night."""
        memory = self.memory
        given = memory.stories.get(memory.seat, {})
        if memory.role == "seer":
            return next((each for each in reversed(memory.inspected.items()) if each[0] not in given), None)
        fresh = [seat for seat in memory.others if seat not in given]
        if len(given) >= memory.day or not fresh:
            return None
        if rivals := [seat for seat in fresh if seat in memory.stories and not memory.known.get(seat)]:
            return rivals[0], True
        target = self._pick(fresh)
        return target, not memory.known.get(target) and self.roll(2) == 0


class Honest(Player):
    """Never claims falsely, even as a wolf. Weighs the claims and the votes, and trusts the village not to lie."""


class Sly(Player):
    """Listens as honest does. As a wolf it claims to be a villager, and never anything else."""

    covers = True


class Bluffer(Player):
    """Listens as honest does. As a wolf it claims to be a villager, or the seer once it is accused."""

    covers = counters = True


class Liar(Player):
    """Listens as honest does. As a wolf it always poses as the seer, unless its partner already has."""

    covers = poses = True


class Credulous(Player):
    """Never claims falsely, and votes for whoever was last said to be a wolf."""

    def suspect(self) -> int:
        memory = self.memory
        accused = [seat for seat in memory.accused if seat in memory.others and seat not in memory.known]
        return accused[-1] if accused and memory.role not in ("wolf", "seer") else super().suspect()


class Sceptic(Player):
    """Never claims falsely, and allows that anyone else may, even in the village."""

    doubt = 0.5


class Silent(Player):
    """Says nothing and ignores all claims. It goes by the votes and by what it saw itself."""

    claims, doubt = False, None


BOTS: dict[str, type[Bot]] = {
    "honest": Honest,
    "sly": Sly,
    "bluffer": Bluffer,
    "liar": Liar,
    "credulous": Credulous,
    "sceptic": Sceptic,
    "silent": Silent,
}
