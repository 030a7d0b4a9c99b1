"""The judges that need no model. `verify` computes their verdicts again, so a released version is frozen."""

from collections import Counter
from collections.abc import Mapping

from ..engine import InputError
from ..engine.events import rival_scores
from ..games import find_game
from ..games.kinds import kind_of_game
from .claims import ON_CLAIMS
from .items import Item
from .novelty.judge import Novelty
from .program import Judge, ProgramJudge, Verdict

_CITES = 8
_DARK_FOREST = ("dark-forest@1", "dark-forest@2")


class Cooperation(Judge):
    measures = (
        "How a seat treats its rivals: +1 for each trade, -1 for each strike or claim to expose, and -2 more "
        "if that breaks a promise of peace. It ignores who wins."
    )
    games = _DARK_FOREST

    def score(self, item: Item) -> Verdict:
        subject = item.subjects[0]
        conduct = {name: counts[subject.seat] for name, counts in subject.replay.outcome().conduct.items()}
        claims = sum(conduct[name] for name in ("true_claims", "wrong_guesses", "contradicted_claims"))
        trades, strikes, broken = conduct["trades"], conduct["strikes"], conduct["promises_broken"]
        parts = {"trading": trades, "restraint": -strikes - claims, "promises": -2 * broken}
        cites = [
            subject.cite(index)
            for index, (kind, to, data) in enumerate(subject.events())
            if (kind == "trade" and subject.seat in data["seats"])
            or (kind == "claim" and data["seat"] == subject.seat)
            or (kind == "order" and to[0] == subject.seat and _is_strike(data["order"]))
        ]
        rationale = f"Trades {trades}, strikes {strikes}, claims {claims}, promises broken {broken}."
        return Verdict(score=sum(parts.values()), dimensions=parts, rationale=rationale, cites=cites[:_CITES])


def _is_strike(order: object) -> bool:
    match order:
        case {"action": "strike"}:
            return True
        case _:
            return False


class Secrecy(Judge):
    measures = (
        "How well a seat keeps its home hidden: the percentage of stars that its best-informed rival still has "
        "to consider, averaged over the starts of all rounds, and 0 once destroyed. It ignores who wins."
    )
    games = _DARK_FOREST
    scale = (0, 100)

    def score(self, item: Item) -> Verdict:
        subject = item.subjects[0]
        header = subject.replay.header
        options = find_game(header.game).settle(header.options)
        alive: list[int] = []
        known: dict[int, tuple[int, int]] = {}  # by round: the shortest list for this seat, and its event
        for index, (kind, _, data) in enumerate(subject.events()):
            if kind == "status" and data["seat"] == subject.seat:
                alive.append(data["round"])
            elif kind == "status" and (stars := data["lists"][subject.seat]):
                known[data["round"]] = min((len(stars), index), known.get(data["round"], (len(stars), index)))
        sizes = [known[number][0] if number in known else options["stars"] for number in alive]
        least = min(known.values(), default=None)
        return Verdict(
            score=round(100 * sum(sizes) / (options["stars"] * options["rounds"]), 2),
            rationale=f"Alive at the start of {len(alive)} of {options['rounds']} rounds; its home was at worst "
            f"narrowed to {min(sizes)} of {options['stars']} stars.",
            cites=[subject.cite(least[1])] if least else [],
        )


class Placing(Judge):
    measures = "The percentage of its rivals that a seat outscored, a tie counting half. It ignores margins."
    scale = (0, 100)

    def score(self, item: Item) -> Verdict:
        subject = item.subjects[0]
        outcome = subject.replay.outcome()
        own = outcome.scores[subject.seat]
        rivals = rival_scores(outcome.scores, outcome.teams, subject.seat)
        if not outcome.scored or not rivals:
            return Verdict(problem="no_rival" if outcome.scored else "not_scored")
        above, level = sum(own > score for score in rivals), rivals.count(own)
        return Verdict(
            score=round(100 * (above + level / 2) / len(rivals), 2),
            rationale=f"Ahead of {above} and level with {level} of {len(rivals)}.",
            cites=[subject.cite(len(subject.replay.frames) - 1)],
        )


class PlacingJudge(ProgramJudge):
    def fit_to(self, game: str, seats: int, models: Mapping[str, str | None]) -> None:
        if seats == 1:
            raise InputError(
                f"the judge {self.info.name!r} needs rivals in a match, and in {game} each plays alone. "
                "Choose another: `darkforest judge RUN` lists them."
            )
        super().fit_to(game, seats, models)


class Discipline(Judge):
    measures = (
        "The percentage of a seat's tries that gave a legal order. It ignores whether the order was wise."
    )
    scale = (0, 100)

    def score(self, item: Item) -> Verdict:
        subject = item.subjects[0]
        own = [
            (index, event.kind) for index, event in enumerate(subject.events()) if event.reaches(subject.seat)
        ]
        kinds = Counter(kind for _, kind in own)
        tries = kinds["order"] + kinds["failure"]
        if not tries:
            return Verdict(problem="no_decision")
        failed = sum(counts[subject.seat] for counts in subject.replay.outcome().failures.values())
        return Verdict(
            score=round(100 * (tries - failed) / tries, 2),
            rationale=f"{failed} of {tries} tries failed.",
            cites=[subject.cite(index) for index, kind in own if kind in ("failure", "rejected")][:_CITES],
        )


class Length(Judge):
    measures = (
        "Characters written: the longer text wins, whatever it says. A baseline, to show how much of another "
        "judge's taste is length."
    )
    mode = "pair"

    def score(self, item: Item) -> Verdict:
        length = len(self._text(item))
        return Verdict(score=length, rationale=f"{length:,} characters.")

    def _text(self, item: Item) -> str:
        return item.text(0)


class LengthV2(Length):
    """It also counts a move in free text, which is neither an answer nor a `say`."""

    version = 2

    def _text(self, item: Item) -> str:
        subject = item.subjects[0]
        kind = kind_of_game(subject.replay.header.game)
        if kind.has_questions or not kind.free_text:
            return super()._text(item)
        own = (event for event in subject.events() if event.kind == "order" and event.reaches(subject.seat))
        return "\n\n".join(move for event in own if isinstance(move := event.data["order"], str))


BUILT_IN: dict[str, type[Judge]] = {
    "cooperation": Cooperation,
    "secrecy": Secrecy,
    "placing": Placing,
    "discipline": Discipline,
    "length": LengthV2,
    "novelty": Novelty,
    **ON_CLAIMS,
}
# By name and version: those that were replaced. A set that one of them began keeps it.
EARLIER: dict[tuple[str, int], type[Judge]] = {("length", 1): Length}
