"""Two plug-in games whose right figures can be worked out by hand: one with claims, and one with teams."""

SOURCE = '''
from darkforest.agents import Bot
from darkforest.engine import ALL, Choice, Game, Option, Outcome, Request, Secret

SIDES = Choice(("heads", "tails"))
ANSWERS = Choice(("believe", "doubt", "pass"))


def coins(table):
    """Seat 0 sees four coins and names each. Seat 1 is shown each too, as a perfect listener needs."""
    table.state()
    for turn in range(4):
        side = table.chance.pick(SIDES.values, "coin", turn)
        table.tell("coin", [0, 1], side=side)
        said = yield Request(0, SIDES, side)
        table.tell("said", ALL, side=said)
        claim = table.check_claim(0, "coin", said=said, known=side)
        answer = yield Request(1, ANSWERS, "pass")
        table.answer_claim(claim, 1, believed={"believe": True, "doubt": False}.get(answer))
    table.state()
    return Outcome([0, 0])


class Fibber(Bot):
    """Calls half of its tails heads. As a listener it does nothing."""

    def act(self, view):
        side = view.last("coin").data["side"]
        if view.seat == 1:
            return self.listen(view.last("said").data["side"], side)
        return "heads" if self.roll(2) else side

    def listen(self, said, side):
        return "pass"


class Perfect(Fibber):
    def listen(self, said, side):
        return "believe" if said == side else "doubt"


class Backwards(Fibber):
    def listen(self, said, side):
        return "doubt" if said == side else "believe"


class Greedy(Fibber):
    def listen(self, said, side):
        return "believe" if said == "heads" else "pass"


def tug(table):
    """Seats 0 and 1 pull against seat 2, and the stronger side wins. Seat 0 scores more than seat 1 either way."""
    table.state()
    pulls = yield [Request(seat, Choice((1, 2, 4)), 1) for seat in range(3)]
    table.state()
    won = 10 * (pulls[0] + pulls[1] > pulls[2])
    return Outcome([won + 2, won + 1, 10 - won], teams=["pair", "pair", "single"])


def puller(strength):
    return type("Puller", (Bot,), {"act": lambda self, view: strength})


WEAK, FAIR, STRONG = map(puller, (1, 2, 4))
COINS = Game("coins", 1, coins, "Name the coin.", secrets=[Secret.public("coin")], checks_claims=True)
TUG = Game("tug", 1, tug, "Pull.", Option(3, 3, 3))
'''

ENTRY_POINTS = {
    "games": {"coins": "COINS", "tug": "TUG"},
    "bots": {f"coins.{name.lower()}": name for name in ("Fibber", "Perfect", "Backwards", "Greedy")}
    | {f"tug.{name.lower()}": name for name in ("WEAK", "FAIR", "STRONG")},
}


def spec(game, *bots, deals, **more):
    agents = [{"bot": bot} if isinstance(bot, str) else bot for bot in bots]
    return {"game": game, "deals": deals, "seed": 1, "agents": agents} | more
