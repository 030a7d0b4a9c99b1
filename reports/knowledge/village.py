"""What one viewpoint has been told of a Werewolf match. Nothing is inferred, and unknown is None."""

from dataclasses import dataclass, field
from typing import Any

from ...engine.events import CLAIM_CHECKED, Audience
from .told import Told

Data = dict[str, Any]


@dataclass
class Claim:
    kind: str  # role or inspection
    words: str
    false: bool = False  # only the referee is told


@dataclass
class Player:
    role: str | None = None  # or "no wolf", which is all that an inspection may tell
    death: tuple[str, int] | None = None  # killed or exiled, and the day
    claims: list[Claim] = field(default_factory=list[Claim])
    said: str | None = None  # the latest words that it spoke


@dataclass
class Day:
    """A night and the day that follows it."""

    actions: dict[int, tuple[str, int]] = field(default_factory=dict[int, tuple[str, int]])  # by seat
    attacked: int | None = None
    dawn: Data | None = None
    speakers: list[int] = field(default_factory=list[int])
    speeches: int = 0
    votes: dict[int, int | None] = field(default_factory=dict[int, int | None])
    exile: Data | None = None


class Village:
    def __init__(self, told: Told) -> None:
        self.players = [Player() for _ in range(told.seats)]
        self.days: list[Day] = []
        self.wolves: int | None = None  # how many were dealt
        self.winner: str | None = None
        for kind, to, data in told.events:
            if kind == "night":
                self.days.append(Day())
            elif kind in ("order", "rejected"):
                self._order(to, data.get("order"))
            elif kind in ("cast", "role", "pack", "end"):
                self._roles(kind, data)
            elif self.days:
                self._news(kind, data, self.days[-1])

    def _roles(self, kind: str, data: Data) -> None:
        if kind == "cast":
            self.wolves = data["wolves"]
        elif kind == "role":
            self.players[int(data["seat"])].role = data["role"]
        elif kind == "pack":
            for seat in data["seats"]:
                self.players[int(seat)].role = "wolf"
        else:
            self.winner = data["winner"]
            for player, role in zip(self.players, data["roles"], strict=True):
                player.role = role

    def _order(self, to: Audience, order: Any) -> None:
        """A protection has no event but its order, so night actions are read from orders that stand."""
        if not self.days or self.days[-1].dawn:
            return
        actions, seat = self.days[-1].actions, int(to[0])
        match order:
            case {"action": "kill" | "inspect" | "protect" as action, "target": int(target)}:
                actions[seat] = action, target
            case _:
                actions.pop(seat, None)

    def _news(self, kind: str, data: Data, day: Day) -> None:
        match kind:
            case "hunt":
                named = zip(data["seats"], data["targets"], strict=True)
                day.actions |= {seat: ("kill", target) for seat, target in named if target is not None}
                day.attacked = data["target"]
            case "inspection":
                seen = self.players[int(data["target"])]
                seen.role = seen.role or ("wolf" if data["wolf"] else "no wolf")
            case "dawn":
                day.dawn = data
                self._dies(data, "killed")
            case "speakers":
                day.speakers = data["seats"]
            case "speech":
                day.speeches += 1
                self._speech(self.players[int(data["seat"])], data)
            case "votes":
                day.votes = dict(zip(data["seats"], data["targets"], strict=True))
            case "exile":
                day.exile = data
                self._dies(data, "exiled")
            case _ if kind == CLAIM_CHECKED:
                claims = [
                    each for each in self.players[int(data["seat"])].claims if each.kind == data["kind"]
                ]
                claims[-1].false |= not data["verdict"]
            case _:
                pass

    def _dies(self, data: Data, how: str) -> None:
        if data["seat"] is not None:
            player = self.players[int(data["seat"])]
            player.death, player.role = (how, len(self.days)), data.get("role", player.role)

    def _speech(self, player: Player, data: Data) -> None:
        """A claim that is repeated is listed once, as the latest."""
        player.said = data["text"] or player.said
        claims = [Claim("role", data["role"])] if data["role"] else []
        if found := data["inspection"]:
            claims.append(Claim("inspection", f"{found['target']:d}{'=' if found['wolf'] else '≠'}wolf"))
        for claim in claims:
            # The mark stays, even if an inspection has since made the same words true.
            claim.false = any(old.false for old in player.claims if old.words == claim.words)
            player.claims = [*(old for old in player.claims if old.words != claim.words), claim]


def phase_words(told: Told, village: Village) -> str:
    if not village.days:
        return "Before night 1"
    number, day, laps = len(village.days), village.days[-1], told.options["laps"]
    if not day.dawn:
        return f"Night {number}"
    if day.exile:
        return f"After day {number}"
    if not day.speakers:
        return f"Day {number}, dawn"
    lap = day.speeches // len(day.speakers) + 1
    return f"Day {number}, lap {lap} of {laps}" if lap <= laps else f"Day {number}, vote"
