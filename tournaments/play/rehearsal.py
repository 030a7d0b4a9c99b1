"""Play matches without calling anybody, to learn how many prompts a run sends and how long they are.

Bots play as themselves. A model is played by a stand-in, which imitates the model once a trial has heard it.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import chain, islice
from typing import Any, TypeVar, cast

from ...agents.bots import find_bot
from ...agents.bots.bot import Bot, RandomBot, bot_answer
from ...agents.prompt import prompt_for
from ...engine import Answer, Chance, Match, Text, View
from ...engine.activity import counted
from ...engine.orders import accepts
from ...engine.tools import rehearsed
from ...games import find_game
from ...games.kinds import kind_of_game
from ...judges.model import ModelBacked
from ...providers.messages import Prompt, estimate_tokens
from ...providers.settings import ModelSettings
from ...records.schedule import Schedule
from ...records.spec import BotAgent, ModelAgent, Spec
from ...replays.dfr import Replay, encode_match, read_matches

REHEARSALS = 24  # matches for each model
TASK_REHEARSALS = 500
# It is never a run's seed, so a rehearsal says nothing about a run's deals.
SEED = bytes(32)

T = TypeVar("T")


@dataclass
class Load:
    """The prompts that one model is sent. Their sizes are those of `estimate_tokens`."""

    # Requests of one kind draw replies of a like length: see `kind_of_request`.
    by_kind: dict[str, float] = field(default_factory=dict[str, float])
    tokens: float = 0
    longest: int = 0

    @property
    def calls(self) -> float:
        return sum(self.by_kind.values())

    def add(self, prompt: Prompt, kind: str = "") -> None:
        size = estimate_tokens(prompt)
        self.by_kind[kind] = self.by_kind.get(kind, 0) + 1
        self.tokens += size
        self.longest = max(self.longest, size)

    def times(self, factor: float) -> "Load":
        by_kind = {kind: calls * factor for kind, calls in self.by_kind.items()}
        return replace(self, by_kind=by_kind, tokens=self.tokens * factor)


def kind_of_request(view: View) -> str:
    """A peer review's challenges are much shorter than its answers, and their limits tell the two apart."""
    legal = view.request.legal
    return f"text of {legal.limit}" if isinstance(legal, Text) else ""


def kind_of_judging(judge: ModelBacked, prompt: Prompt) -> str:
    return "opening" if prompt in judge.opening_prompts() else ""


def spread(items: Sequence[T], most: int) -> list[T]:
    """Up to `most` items, from the middles of equal stretches. Tasks come by subject, so the first would mislead."""
    most = min(most, len(items))
    places = [len(items) * (2 * index + 1) // (2 * most) for index in range(most)]
    if len(items) >= 2 * most:
        # Items may alternate, as a question and its variant do, so odd and even places take turns.
        places = [place - (place - index) % 2 for index, place in enumerate(places)]
    return [items[place] for place in places]


def replay_of(match: Match) -> Replay:
    return next(read_matches(BytesIO(encode_match(match.header, match.frames))))


class Rehearsal:
    """`text_tokens` gives the length of the texts that a model writes, as long as none of them has been heard."""

    def __init__(self, spec: Spec, schedule: Schedule, text_tokens: Callable[[ModelSettings], int]) -> None:
        self.spec, self.schedule, self.game = spec, schedule, find_game(spec.game)
        self.is_pooled = kind_of_game(spec.game).pooled
        self._text_tokens = text_tokens
        self._models = {agent.name: agent for agent in spec.models}
        bots = (agent for agent in spec.agents if isinstance(agent, BotAgent))
        self._bots = {agent.name: find_bot(self.game, agent.bot) for agent in bots}
        self._heard: dict[tuple[str, str], list[Answer]] = {}
        self.longest_views: dict[str, tuple[int, View]] = {}  # by model, with the size of its prompt

    def hear(self, name: str, view: View, answer: Answer) -> None:
        """A real answer. What a model says and notes becomes part of later prompts, so its stand-in repeats it."""
        self._heard.setdefault((name, kind_of_request(view)), []).append(answer)

    def begin(self, number: int) -> tuple[Match, list[Bot]]:
        """A match with a bot in every seat. No tool is run in it."""
        header = self.schedule.header(number, SEED)
        players = [
            self._bots.get(name, RandomBot)(Chance(self.schedule.agent_seed(SEED, number, seat)))
            for seat, name in enumerate(header.seats)
        ]
        return Match(self.game, header, tools=rehearsed), players

    def stand_in(self, name: str, bot: Bot, view: View) -> Answer:
        if name not in self._models:
            return bot_answer(bot, view)
        heard = self._heard.get((name, kind_of_request(view)))
        like = heard[bot.roll(len(heard))] if heard else None
        if isinstance(legal := view.request.legal, Text):
            return Answer(self._text(name, bot, view, like)[: legal.limit])
        if like is None:
            return bot_answer(bot, view)
        if accepts(legal, like.order):
            return like
        order, said = bot_answer(bot, view).order, like.order
        if isinstance(order, dict) and isinstance(said, dict) and "say" in said:
            order = cast(dict[str, Any], order) | {"say": cast(dict[str, Any], said)["say"]}
        return Answer(order, like.note)

    def _text(self, name: str, bot: Bot, view: View, like: Answer | None) -> str:
        """No two are alike, because a peer review drops a challenge that repeats another."""
        mark = f"{view.seat}x{len(view.frames)} "
        if like is None:
            size = 4 * self._text_tokens(self._models[name])
            return (mark * (size // len(mark) + 1))[:size]
        if not self.is_pooled:
            return like.order
        words: list[str] = like.order.split()
        return mark + " ".join(bot.chance.sample(words, len(words), mark))

    def play(self, number: int, watch: Callable[[str, View], None] = lambda name, view: None) -> Match:
        match, players = self.begin(number)

        def answer(view: View) -> Answer:
            name = match.header.seats[view.seat]
            watch(name, view)
            return self.stand_in(name, players[view.seat], view)

        match.play(answer)
        return match

    def matches_of(self, name: str, most: int = REHEARSALS) -> list[int]:
        """Some of an agent's matches that stand for all of them."""
        schedule = self.schedule
        if len(schedule.tasks) > 1:
            numbers = self.matches_in(spread(range(len(schedule.tasks)), most))
        else:
            numbers = chain(*schedule.stretches()) if schedule.matches_of().get(name) else ()
        return list(islice((number for number in numbers if name in schedule.seats(number)), most))

    def load_in(self, agent: ModelAgent, numbers: Iterable[int]) -> Load:
        load = Load()

        def watch(name: str, view: View) -> None:
            if name == agent.name:
                load.add(prompt_for(self.game, view, agent.instructions), kind_of_request(view))
                if name not in self.longest_views or load.longest > self.longest_views[name][0]:
                    self.longest_views[name] = load.longest, view

        for number in counted(numbers, f"Rehearsing {agent.name}", "matches"):
            self.play(number, watch)
        return load

    def load_of(self, agent: ModelAgent) -> Load:
        """Over all of its matches."""
        is_exam = len(self.schedule.tasks) > 1
        numbers = self.matches_of(agent.name, TASK_REHEARSALS if is_exam else REHEARSALS)
        scheduled = self.schedule.matches_of().get(agent.name, 0)
        load = self.load_in(agent, numbers).times(scheduled / max(len(numbers), 1))
        if is_exam:
            own = (n for n in self.matches_in([self.longest_deal()]) if agent.name in self.schedule.seats(n))
            load.longest = max(load.longest, self.load_in(agent, own).longest)
        return load

    def longest_deal(self) -> int:
        """The deal whose task holds the most text for a prompt."""
        shown = ("system", "shots", "turns", "options")
        sizes = [len(json.dumps([task.get(key) for key in shown])) for task in self.schedule.tasks]
        return sizes.index(max(sizes)) if sizes else 0

    def matches_in(self, deals: Iterable[int]) -> Iterator[int]:
        return chain.from_iterable(map(self.schedule.matches_in, deals))

    def whole_deals(self) -> list[Replay]:
        """Matches for a judge. They are whole deals, since a pair may span the matches of one."""
        schedule = self.schedule
        # One round of a peer review stands for all: they are alike, and each is large.
        most = 1 if self.is_pooled else -(-REHEARSALS * schedule.deals // schedule.matches)
        deals = range(min(most, schedule.deals))
        if len(schedule.tasks) > 1:
            deals = spread(range(len(schedule.tasks)), REHEARSALS)
        return [replay_of(self.play(number)) for number in self.matches_in(deals)]


def judging_load(judge: ModelBacked, replays: Iterable[Replay], factor: float = 1) -> Load:
    """What a judge is sent about `factor` times as many matches as these."""
    load = Load()
    for prompt in judge.prompts_on(replays):
        load.add(prompt)
    load = load.times(factor)
    for prompt in judge.opening_prompts():
        load.add(prompt, kind_of_judging(judge, prompt))
    return load
