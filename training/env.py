"""Reset and step over any contest. An episode is an ordinary match, so its replay verifies like any other."""

import os
import secrets
from collections.abc import Mapping, Sequence
from copy import copy
from io import TextIOBase
from numbers import Integral
from pathlib import Path
from typing import IO, Any, cast

from ..engine import Answer, Chance, Game, InputError, Outcome
from ..engine.chance import SEED_BYTES, derive
from ..engine.events import MAX_NAME, is_name
from ..games import find_game
from ..games.kinds import kind_of_game
from ..games.libraries import check_playable
from ..inputs.option_files import with_option_files
from ..records.plan import seed_from
from ..records.spec import MAX_RETRIES
from ..replays import encode_match
from ..replays.disk import publish
from .episode import Episode
from .observation import Observation
from .opponents import Opponent, Player, pool_of


def make_env(
    game: str | Game,
    *,
    opponents: Opponent | Sequence[Opponent] | None = None,
    seat: int | None = None,
    options: Mapping[str, Any] | None = None,
    retries: int = 1,
    seed: int | str | None = None,
    name: str = "policy",
) -> "Env":
    """An environment in which to play `game` a step at a time.

    Without `opponents` you play every seat. With them you play `seat`, or one that is drawn for each episode.
    An opponent is a bot's name, a subclass of Bot, or a function from an observation to an order. A list is a pool,
    from which each of the other seats is drawn for each episode. `options` are the game's, with `seats` for the
    number of seats. `retries` is how many further tries follow a malformed or illegal order before the default is
    played. `seed` fixes all the episodes, and `name` is yours in their replays.
    """
    found = _contest(game)
    if not isinstance(cast(object, options), Mapping | None):
        raise InputError(f'options must be a dict, such as {{"seats": 4}}, not {options!r:.100}.')
    given = {"options": {str(key): _plain(value) for key, value in (options or {}).items()}}
    changed = dict(with_option_files(given, found, lambda place: "", Path())["options"])
    seats = changed.pop("seats", found.seats.default)
    check_playable(found, changed, seats)
    pool = pool_of(found, opponents)
    if seat is not None and not pool:
        raise InputError('a seat needs opponents for the others. Add opponents="random", or leave out seat.')
    if not is_name(name):
        raise InputError(f"name must be one line of 1 to {MAX_NAME} characters, not {name!r:.100}.")
    own = None if seat is None else _up_to(seats - 1, seat, "seat")
    tries = _up_to(MAX_RETRIES, retries, "retries")
    return Env(found, found.settle(changed), seats, pool, own, tries, _seed(seed), name)


class Env:
    """Made by `make_env`. Call `reset`, and then `step` until an observation is `done`."""

    def __init__(
        self,
        game: Game,
        options: Mapping[str, Any],
        seats: int,
        pool: Sequence[Player],
        seat: int | None,
        retries: int,
        seed: bytes,
        name: str,
    ) -> None:
        self.game = game
        self.options = options  # every option's value
        self.seats = seats
        self._pool = pool
        self._seat = seat
        self._retries = retries
        self._seed = seed
        self._caller = Player(name)
        self._begun = 0  # episodes since the seed was set
        self._current: Episode | None = None

    def reset(self, seed: int | str | None = None) -> Observation:
        """Begin the next episode. A `seed` fixes this one and those that follow it."""
        if seed is not None:
            self._seed, self._begun = _seed(seed), 0
        # The name differs from a tournament's, so training under a run's seed does not play that run's deals.
        root = derive(self._seed, "episode", self._begun)
        players = self._players(Chance(derive(root, "players")))
        header = self.game.header(derive(root, "match"), [each.name for each in players], self._retries)
        header = header._replace(options=self.game.changed(self.options), deal=self._begun)
        self._begun += 1
        self._current = Episode(self.game, header, players, {0: derive(root, "bots")})
        return self.observe()

    def step(self, order: Any, seat: int | None = None) -> Observation:
        """Give the order of the first seat that is `waiting`, or of `seat`. Returns what `observe()` then does.

        Text is taken as the order itself. For a model's reply, step with `observation.read(reply)`.
        """
        waiting = self.waiting
        if not waiting:
            raise InputError("the episode is over. Call reset() for the next, or branch(steps) to go back.")
        seat = waiting[0] if seat is None else self._own(seat)
        if seat not in waiting:
            raise InputError(f"seat {seat} is not asked for an order now. The seats that are: {waiting}.")
        self._episode.take(seat, _plain(order))
        return self.observe()

    def observe(self, seat: int | None = None) -> Observation:
        """The newest observation of one of your seats: by default the first that is waiting, or else your first."""
        seats = self.waiting or self._episode.own
        return self._episode.observation(seats[0] if seat is None else self._own(seat))

    @property
    def waiting(self) -> list[int]:
        """Your seats that are to give an order. A simultaneous turn has several, and the end has none."""
        return self._episode.waiting()

    @property
    def outcome(self) -> Outcome | None:
        """What the rules decided, once the episode is over. Its `points` are every seat's reward."""
        return self._episode.match.outcome

    def branch(self, steps: int | None = None, *, seed: int | str | None = None) -> "Env":
        """An independent copy, as the episode stands now or as it stood after its first `steps` steps.

        The game's draws stay the same, since one seed must give them all for a replay to verify. So do the bots'
        random choices, unless a `seed` gives them new ones from there on.
        """
        taken = len(self._episode.steps)
        branch = copy(self)
        branch._current = self._episode.branch(
            taken if steps is None else _up_to(taken, steps, "steps"),
            None if seed is None else derive(_seed(seed), "branch", self._episode.match.header.seed.hex()),
        )
        return branch

    def save(self, file: str | os.PathLike[str] | IO[bytes], match: int = 0) -> None:
        """Write the finished episode as a replay, numbered `match`, to a new file or an open binary one."""
        played = self._episode.match
        if played.outcome is None:
            raise InputError(
                "the episode is not over, and a replay holds whole matches. Step until it is done."
            )
        data = encode_match(played.header._replace(match=_up_to(2**63 - 1, match, "match")), played.frames)
        if not isinstance(file, str | os.PathLike):
            if isinstance(file, TextIOBase) or not hasattr(file, "write"):
                raise InputError(f'save takes a path or a file that is open in mode "xb", not {file!r:.100}.')
            file.write(data)
            return
        path = Path(file)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            publish(path, data)
        except OSError as error:
            if path.exists():
                raise InputError(
                    f"{path} exists already, and is never overwritten. Name a new file."
                ) from None
            raise InputError(
                f"{path} could not be written: {error.strerror}. Check the path and the disk."
            ) from None

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise InputError("no episode has begun. Call reset() first.")
        return self._current

    def _own(self, seat: int) -> int:
        seat = _up_to(self.seats - 1, seat, "seat")
        if seat not in self._episode.own:
            raise InputError(
                f"seat {seat} is an opponent's. Yours in this episode is {self._episode.own[0]}."
            )
        return seat

    def _players(self, chance: Chance) -> list[Player]:
        if not self._pool:
            return [self._caller] * self.seats
        players = [chance.pick(self._pool, "opponent", seat) for seat in range(self.seats)]
        players[chance.below(self.seats, "seat") if self._seat is None else self._seat] = self._caller
        return players


def _contest(game: object) -> Game:
    found = find_game(game) if isinstance(game, str) else game
    if not isinstance(found, Game):
        raise InputError(f'game must be a name, such as "kuhn-poker", or a Game, not {game!r:.100}.')
    if kind_of_game(found).has_questions:
        raise InputError(
            f"{found.name} is played on questions, and make_env takes only contests. Play it with darkforest.run."
        )
    return found


def _seed(given: object) -> bytes:
    seed = _plain(given)
    if seed is None:
        return secrets.token_bytes(SEED_BYTES)
    if type(seed) not in (int, str):
        raise InputError(
            f"seed must be an integer or text, not {seed!r:.100}. Leave it out for a random one."
        )
    return seed_from(seed)


def _up_to(most: int, given: object, name: str) -> int:
    number = _plain(given)
    if type(number) is not int or not 0 <= number <= most:
        raise InputError(f"{name} must be an integer from 0 to {most}, not {given!r:.100}.")
    return number


def _plain(value: Any) -> Any:
    """With NumPy's integers as Python's. Learners compute with them, and the rules would call them illegal."""
    given: Any = value
    if isinstance(value, Answer):
        return value._replace(order=_plain(value.order))
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in given.items()}
    return int(given) if isinstance(value, Integral) and type(given) is not bool else given
