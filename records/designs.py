"""The parts of a spec that say who meets whom and when play ends: `schedule`, `reference` and `[stopping]`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ..agents.bots import default_reference
from ..engine import Game
from ..games.kinds import kind_of_game
from ..inputs.validation import Where, refusal

MAX_STOPPED_CONTESTANTS = 100  # The test follows every pair.


def _ascending(ends: list[int]) -> list[int]:
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError("must be the lowest and the highest score, such as [-20, 60]")
    return ends


class Stopping(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    goal: Literal["best", "ranking"] = "best"
    confidence: float = Field(default=0.95, ge=0.5, lt=1)
    every: int = Field(default=10, ge=1, le=10**6)  # deals between two looks at the results
    # With it, contestants are compared on their scores, and one outside it counts as the nearer end.
    score_range: Annotated[list[int], AfterValidator(_ascending)] | None = None
    version: Literal[1] = 1  # of the rule


def with_default_reference(data: Mapping[str, Any], game: Game, where: Where) -> Mapping[str, Any]:
    """A gauntlet's spec as it was written, with the game's own reference bot added if it marks none."""
    bot, agents = default_reference(game.name), data.get("agents")
    tables = (
        [cast(dict[str, Any], each) for each in cast(list[Any], agents) if isinstance(each, dict)]
        if isinstance(agents, list)
        else []
    )
    if bot is None or not tables or any(table.get("reference") for table in tables):
        return data
    for index, table in enumerate(tables):
        if table.get("name", table.get("bot")) == bot:
            message = (
                f"{bot!r} is the name of {game.name}'s default reference. Give this agent reference = true, "
                "or another name to make it a contestant."
            )
            raise refusal(where, ("agents", index), message)
    return {**data, "agents": [*data["agents"], {"bot": bot, "reference": True}]}


def check_gauntlet(game: Game, seats: int, is_gauntlet: bool, marks: list[bool], where: Where) -> None:
    """`marks` say which of the agents are references."""
    if any(marks) and not is_gauntlet:
        message = 'goes with schedule = "gauntlet". Add that at the top of the spec, or remove this.'
        raise refusal(where, ("agents", marks.index(True), "reference"), message)
    if not is_gauntlet:
        return
    if seats == 1 or not kind_of_game(game).rotated:
        raise refusal(where, ("schedule",), f"{game.name} has no rivals to choose. Leave it out.")
    if not any(marks):
        message = "a gauntlet needs agents for the contestants to meet. Give one or more reference = true."
        raise refusal(where, ("schedule",), message)
    if all(marks):
        raise refusal(where, ("agents",), "all are references. Add a contestant, without reference = true.")


def check_stopping(game: Game, seats: int, is_gauntlet: bool, contestants: int, where: Where) -> None:
    place = ("stopping",)
    if not kind_of_game(game).ranked:
        raise refusal(where, place, f"no rule ranks the agents in {game.name}. Leave it out.")
    if not kind_of_game(game).stops_early:
        message = f"needs a score from every match, and those of {game.name} may end without one."
        raise refusal(where, place, f"{message} Leave it out.")
    if not 2 <= contestants <= MAX_STOPPED_CONTESTANTS:
        message = f"compares 2 to {MAX_STOPPED_CONTESTANTS} contestants, and this spec has {contestants}."
        raise refusal(where, place, f"{message} Change the agents, or leave it out.")
    if contestants > 2 and seats > 1 and not is_gauntlet:
        raise refusal(
            where,
            place,
            "to drop one of several agents that meet each other would change the others' scores. Set "
            'schedule = "gauntlet" and give some agents reference = true, or keep to two agents.',
        )


def check_independent_questions(task_options: Mapping[str, Any], where: Where) -> None:
    """The test takes each deal for new evidence, which a question that is asked again is not."""
    for name in ("repeats", "variants", "contamination", "scorecard"):
        if task_options.get(name) not in (None, 1, []):
            message = (
                "does not go with [stopping], which asks each question at most once. Remove one of them."
            )
            raise refusal(where, ("options", name), message)


def with_score_range(
    rule: Stopping, game: Game, options: Mapping[str, int], seats: int, where: Where
) -> Stopping:
    """A game that is ranked by its margins is tested on them, and the test needs to know their bounds."""
    place = ("stopping", "score_range")
    if kind_of_game(game).graded:
        if rule.score_range is not None:
            raise refusal(where, place, "an exam is compared on its correct answers. Leave it out.")
        return rule
    if game.headline != "score" and seats > 1:
        if rule.score_range is not None:
            raise refusal(where, place, f"{game.name} is compared on the rivals outscored. Leave it out.")
        return rule
    if rule.score_range is not None:
        return rule
    if game.score_range is None:
        raise refusal(
            where,
            ("stopping",),
            f"{game.name} is ranked by its scores, and the test needs their bounds. Add score_range = "
            "[LOW, HIGH]. A score outside them counts as the nearer one.",
        )
    return rule.model_copy(update={"score_range": list(game.score_range(options))})
