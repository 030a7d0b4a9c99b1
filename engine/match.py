"""Step a match: hand out decisions, take answers, and apply retries and defaults.

The log depends on the header and the answers alone. Simultaneous answers are taken together and
logged in seat order, so the order in which they arrived leaves no trace.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .chance import Chance
from .events import MAX_NAME, REFEREE, Header, Outcome, fits_seats
from .game import Game
from .orders import Illegal, Request
from .packing import new_tuple, unpack
from .storable import clean_text
from .table import Log, Table
from .tools import Tool, Tools
from .view import View

NOTE_LIMIT = 500

# Every way in which an agent can fail to give an order, with the reason that its seat is told.
FAILURES = {
    "malformed": "the reply held no JSON order",
    "refusal": "the reply was a refusal",
    "truncated": "the reply was cut off before an order",
    "timeout": "no reply came in time",
    "crash": "the agent crashed",
    "over_budget": "the seat's budget or context was exceeded",
}
RETRIED = ("malformed", "illegal")


class Answer(NamedTuple):
    """An order, with a private note that replaces the seat's last one; or a code from FAILURES."""

    order: Any = None
    note: str | None = None
    failure: str | None = None


class Decision(NamedTuple):
    """A request that waits for its answer. An agent gets only `view`."""

    number: int  # from 1, over all seats
    tries: int  # 1, or more after a rejected order
    view: View


class Match:
    """Call `submit` with one answer for each of `pending` until there is an `outcome`.

    `tools` gives a tool's result at once. Without it, the match waits with `tool` set until `supply` is called.
    """

    __slots__ = (
        "_asked", "_checks_claims", "_defaults", "_log", "_number", "_orders", "_play", "_requests", "_retries",
        "_single", "_table", "_tools", "frames", "header", "outcome", "pending", "tool",
    )  # fmt: skip

    def __init__(
        self, game: Game, header: Header, chance: Chance | None = None, tools: Tools | None = None
    ) -> None:
        seats = len(header.seats)
        game.check_seats(seats)
        self.header = header
        self.pending: list[Decision] = []
        self.outcome: Outcome | None = None
        self.tool: Tool | None = None
        self._tools = tools
        self._retries = header.retries if game.retried else 0
        self._checks_claims = game.checks_claims
        self._log = Log(seats)
        self.frames = self._log.frames
        self._table = Table(
            seats, game.settle(header.options), chance or Chance(header.seed), self._log, header.task or {}
        )
        self._play = game.play(self._table)
        self._number = 0
        self._asked = [0] * seats
        self._defaults = [0] * seats
        self._orders: dict[int, Any] = {}
        # By the number of their decision. An agent could put another request into its view.
        self._requests: dict[int, Request] = {}
        self._single = False
        self._advance(None)

    def play(self, answer: Callable[[View], Answer]) -> Outcome:
        """Play to the end, asking `answer` for every seat."""
        while self.outcome is None:
            if self._single and self.pending:
                self._submit_single(answer(self.pending[0].view))
            else:
                self.submit([answer(decision.view) for decision in self.pending])
        return self.outcome

    @property
    def failed_tries(self) -> int:
        return sum(map(sum, self._table.failures.values()))

    def seen(self, seat: int) -> list[bytes]:
        """Every event that has reached a seat so far, packed."""
        return self._log.feeds[seat].frames[:]

    def submit(self, answers: Sequence[Answer]) -> None:
        if not self.pending or len(answers) != len(self.pending):
            raise ValueError(f"{len(self.pending)} decisions are pending, but {len(answers)} answers came")
        if self._single:
            self._submit_single(answers[0])
            return
        failed: list[tuple[Decision, str, str]] = []
        for decision, answer in zip(self.pending, answers, strict=True):
            if fault := self._take(self._requests[decision.number], answer):
                failed.append((decision, *fault))
        # Rejections follow all the inputs, so that re-execution finds the inputs side by side.
        self.pending = [again for fault in failed if (again := self._reject(*fault))] if failed else []
        if not self.pending:
            orders, self._orders = self._orders, {}
            self._advance(dict(sorted(orders.items())))

    def _submit_single(self, answer: Answer) -> None:
        """The usual turn, in which one seat is asked and there is nothing to collect."""
        decision = self.pending[0]
        request = self._requests[decision.number]
        fault = self._take(request, answer)
        if fault and (again := self._reject(decision, *fault)):
            self.pending = [again]
        else:
            self.pending = []
            self._advance(self._orders.pop(request.seat))

    def supply(self, result: Any) -> None:
        """Give the result of the `tool` that the match waits for."""
        if self.tool is None:
            raise ValueError("no tool is waited for")
        tool, self.tool = self.tool, None
        self._advance(self._take_result(tool, result))

    def _take_result(self, tool: Tool, result: Any) -> Any:
        """Log a result. The game gets it as the log holds it, as it will in re-execution."""
        if not tool.accepts(result):
            raise ValueError(f"{result!r:.200} is no result of the tool {tool.name!r}")
        self._log.add("tool", REFEREE, {"name": tool.name, "input": tool.digest(), "result": result})
        return unpack(self.frames[-1])[2]["result"]

    def _take(self, request: Request, answer: Answer) -> tuple[str, str] | None:
        """Log one answer. Returns the failure kind and reason, unless it is a legal order."""
        seat, legal, _ = request
        order, note, failure = answer
        if failure is not None:
            reason = FAILURES[failure]
            self._log.add("failure", (seat,), {"kind": failure})
            return failure, reason
        order = legal.record(order)
        data = {"order": order}
        if isinstance(note, str):
            data["note"] = clean_text(note, NOTE_LIMIT)
        self._log.add("order", (seat,), data)
        try:
            self._orders[seat] = legal.check(order)
        except Illegal as illegal:
            return "illegal", str(illegal)
        return None

    def _reject(self, decision: Decision, kind: str, reason: str) -> Decision | None:
        """Tell a seat why its answer failed. Returns its next try, or gives it the default."""
        request = self._requests[decision.number]
        self._table.reject(request.seat, reason, kind)
        if kind in RETRIED and decision.tries <= self._retries:
            return self._decision(request, decision.number, decision.tries + 1)
        self._log.add("default", (request.seat,), {"order": request.default})
        self._defaults[request.seat] += 1
        self._orders[request.seat] = request.default
        return None

    def _decision(self, request: Request, number: int, tries: int) -> Decision:
        table = self._table
        view = View(request, table.seats, table.options, self._log.feeds[request.seat])
        return new_tuple(Decision, (number, tries, view))

    def _advance(self, orders: Any) -> None:
        try:
            asked = self._play.send(orders)
            while isinstance(asked, Tool):
                if self._tools is None:
                    self.tool = asked
                    return
                asked = self._play.send(self._take_result(asked, self._tools(asked)))
        except StopIteration as stop:
            self._finish(stop.value)
            return
        self._single = isinstance(asked, Request)
        self._requests = {}
        for request in (asked,) if isinstance(asked, Request) else _in_seat_order(asked):
            self._number += 1
            self._requests[self._number] = request
            self.pending.append(self._decision(request, self._number, 1))
            self._asked[request.seat] += 1

    def _finish(self, outcome: Any) -> None:
        if not isinstance(outcome, Outcome) or [*map(type, outcome.scores)] != [int] * len(self._asked):
            raise ValueError("a game must return an Outcome with one integer score for each seat")
        if type(outcome.unit) is not int or outcome.unit < 1:
            raise ValueError("an Outcome's unit is a positive integer: the score that is worth one point")
        if (outcome.teams or outcome.roles) and not fits_seats(
            outcome.teams, outcome.roles, len(self._asked)
        ):
            raise ValueError(
                f"an Outcome's teams and roles are each a list with a one-line name of 1 to {MAX_NAME} characters for "
                "every seat"
            )
        if self._checks_claims:
            outcome.claims = self._table.claims
        elif self._table.claims:
            raise ValueError("a game that calls table.check_claim must have checks_claims=True")
        outcome.decisions = self._asked
        if self._table.failures:
            outcome.failures = dict(sorted(self._table.failures.items()))
            outcome.defaults = self._defaults if any(self._defaults) else ()
        self._log.add("outcome", REFEREE, outcome.data())
        self.outcome = outcome


def _in_seat_order(requests: Sequence[Request]) -> list[Request]:
    by_seat = {request.seat: request for request in requests}
    if not by_seat or len(by_seat) != len(requests):
        raise ValueError("a game must ask at least one seat, and each seat at most once at a time")
    return [by_seat[seat] for seat in sorted(by_seat)]
