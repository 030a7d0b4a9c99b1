"""Play the talking games with scripted draws, so that a rule test reads as a story with known numbers."""

from darkforest.engine import Answer, Chance, Match
from darkforest.engine.claims import claims_in
from darkforest.engine.events import read_event
from darkforest.games.first_contact import FIRST_CONTACT_1
from darkforest.games.werewolf import WEREWOLF_1
from support.story import WAIT, Script, Story


def claims_of(match):
    return claims_in(enumerate(map(read_event, match.frames)), len(match.header.seats))


class Contact(Story):
    """Every seat's cargo runs 2, 8, 14 and again. Every reading is 8."""

    def __init__(self, seats=3, retries=0, **options):
        self.script = _Readings()
        header = FIRST_CONTACT_1.header(bytes(32), ["agent"] * seats, retries, **options)
        self.match = Match(FIRST_CONTACT_1, header, self.script)
        self._marks = [0] * seats


class _Readings(Script):
    def pick(self, items, purpose, *name):
        return 8 if purpose == "reading" else super().pick(items, purpose, *name)


def selling(target, declare, ask, order=WAIT, **more):
    return {**order, "offer": {"target": target, "declare": declare, "ask": ask, **more}}


def challenge(target):
    return {"action": "challenge", "target": target}


class _InOrder(Chance):
    def __init__(self):
        self.tied = None

    def sample(self, items, count, *_name):
        return list(items)[:count]

    def pick(self, items, *_name):
        self.tied = list(items)
        return items[-1]


class Hamlet:
    """Of seven seats, 0 and 1 are the wolves, 2 the seer and 3 the doctor. They speak in seat order."""

    def __init__(self, seats=7, **options):
        self.script = _InOrder()
        self.match = Match(
            WEREWOLF_1, WEREWOLF_1.header(bytes(32), ["agent"] * seats, 0, **options), self.script
        )

    @property
    def task(self):
        return self.match.pending[0].view.request.legal.actions[0].name if self.match.pending else None

    @property
    def asked(self):
        return [decision.view.seat for decision in self.match.pending]

    def give(self, orders):
        """By seat. A seat that is left out gives its default."""
        given = [orders.get(d.view.seat, d.view.request.default) for d in self.match.pending]
        self.match.submit([order if isinstance(order, Answer) else Answer(order) for order in given])
        return self

    def night(self, targets=None):
        if self.task == "whisper":
            self.give({})
        powers = {d.view.seat: d.view.request.legal.actions[0].name for d in self.match.pending}
        return self.give({s: {"action": powers[s], "target": t} for s, t in (targets or {}).items()})

    def day(self, votes=None, speeches=None):
        """Each speech is made once, in the first lap."""
        speeches = dict(speeches or {})
        while self.task == "speak":
            said = speeches.pop(self.asked[0], {})
            self.give({self.asked[0]: said if isinstance(said, Answer) else {"action": "speak", **said}})
        return self.give({s: {"action": "vote", "target": t} for s, t in (votes or {}).items()})

    def told(self, seat, kind):
        events = map(read_event, self.match.seen(seat))
        return [{k: v for k, v in e.data.items() if k != "day"} for e in events if e.kind == kind]

    @property
    def living(self):
        return next(e for e in map(read_event, reversed(self.match.frames)) if e.kind == "state").data[
            "living"
        ]

    def finish(self):
        while self.match.outcome is None:
            self.give({})
        return self.match.outcome
