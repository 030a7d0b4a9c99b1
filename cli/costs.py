"""A dry run's estimate, and a trial's result, as text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TypeVar

from ..engine.wording import UNKNOWN, count, dollars, some, spend
from ..reports.document import figure_columns, word_column
from ..reports.figures import structured_output
from ..tournaments.play.estimate import AgentEstimate, Estimate
from ..tournaments.play.trial import AgentTrial, Trial
from .output import say, say_json
from .receipts import print_rows, settings_text
from .tables import print_table, print_warnings, say_wrapped

_Row = TypeVar("_Row", AgentEstimate, AgentTrial)


def _named(agents: Sequence[_Row], judges: Sequence[_Row]) -> list[tuple[str, _Row]]:
    return [(row.name, row) for row in agents] + [(f"{row.name} (judge)", row) for row in judges]


def _number(value: int | None) -> str:
    return UNKNOWN if value is None else f"{value:,}"


def _cap(tokens: int | None) -> str:
    return f"{tokens:,}" if tokens else "none"


def print_estimate(estimate: Estimate, as_json: bool) -> None:
    if as_json:
        say_json(asdict(estimate))
    else:
        _print_estimate(estimate)
    print_warnings(estimate.warnings)


def _print_estimate(estimate: Estimate) -> None:
    matches = count(estimate.matches, "match", "matches")
    if estimate.continues:
        matches = f"{estimate.matches:,} of {count(estimate.scheduled, 'match', 'matches')} left"
    size = f"{matches}, about {count(estimate.calls, 'model call')}"
    say(
        f"{estimate.game}: {size}, estimated cost {dollars(estimate.cost_usd)}. Nothing was played or called."
    )
    if estimate.references:
        say(f"The contestants meet: {', '.join(estimate.references)}.")
    if estimate.continues:
        say(
            f"That is for the rest of the run. Spent so far: {spend(estimate.spent_usd, estimate.unknown_calls)}."
        )
    if not (rows := _named(estimate.agents, estimate.judges)):
        return
    say("")
    print_table(
        "",
        [
            word_column("Agent"),
            *figure_columns("Matches", "Calls", "Tokens in", "Tokens out", "Cost", "Reply cap"),
        ],
        [
            [
                name,
                *map(_number, (a.matches, a.calls, a.input_tokens, a.output_tokens)),
                dollars(a.cost_usd),
                _cap(a.max_tokens),
            ]
            for name, a in rows
        ],
    )
    alike: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}  # by settings, each agent's model
    for place, (name, row) in enumerate(rows):
        game = estimate.game if place < len(estimate.agents) else None
        sent = {
            "API": f"{row.api}, at {row.url}",
            "Request": settings_text(row.request),
            "Every call sends": settings_text(row.sent),
            "Structured output": structured_output(row.structured, game),
            "Reply length": _reply_length(row),
        }
        alike.setdefault(tuple(sent.items()), {})[name] = row.model
    for settings, models in alike.items():
        say("", ", ".join(models))
        print_rows({"Model": ", ".join(models.values())} | dict(settings), "  ")
    notes: list[str] = []
    if any(row.calls and not row.measured for _, row in rows):
        notes.append("From a rehearsal with random play. It counts no retry, speech or cache discount.")
    if batched := [name for name, row in rows if row.request.get("batch")]:
        notes.append(f"The cost of {some(batched)} is at the batch rate.")
    if estimate.cost_at_caps_usd:
        most = dollars(estimate.cost_at_caps_usd)
        notes.append(
            f"With every reply at its cap and every further try used, the cost could reach about {most}."
        )
    if notes:
        say("")
        say_wrapped(" ".join(notes))


def _reply_length(row: AgentEstimate) -> str:
    if not row.calls:
        return ""
    tokens = round(row.output_tokens / row.calls)
    source = (
        "as measured in this run" if row.measured else "its cap" if tokens == row.max_tokens else "a guess"
    )
    return f"{count(tokens, 'token')}, {source}"


def print_trial(trial: Trial, as_json: bool) -> None:
    if as_json:
        say_json(asdict(trial))
    else:
        _print_trial(trial)
    print_warnings(trial.warnings)


def _print_trial(trial: Trial) -> None:
    if rows := _named(trial.agents, trial.judges):
        made = count(trial.trial_calls, "call")
        say(f"The trial made {made}, which cost {dollars(trial.trial_cost_usd)}. Nothing was saved.", "")
        print_table(
            "",
            [
                *map(word_column, ("Agent", "Result", "Answered as")),
                *figure_columns("Understood", "Longest reply", "Reply cap"),
            ],
            [[name, *_findings(row)] for name, row in rows],
        )
        say("")
        print_table(
            "The whole run, by the measured tokens",
            [word_column("Agent"), *figure_columns("Calls", "Tokens in", "Tokens out", "Cost")],
            [
                [name, *map(_number, (a.calls, a.input_tokens, a.output_tokens)), dollars(a.cost_usd)]
                for name, a in rows
            ],
        )
        say("")
    else:
        say("The spec has no model and no model judge, so nobody was called.")
    size = f"{count(trial.matches, 'match', 'matches')}, about {count(trial.calls, 'model call')}"
    say(f"{trial.game}: {size}, measured cost {dollars(trial.cost_usd)}.")
    if (low := dollars(trial.cost_low_usd)) != (high := dollars(trial.cost_high_usd)):
        say_wrapped(
            f"It would be {low} with every reply as short as the shortest, and {high} as long as the longest."
        )
    say("", f"{count(len(trial.problems), 'problem')}:" if trial.problems else "No problem was found.")
    for problem in trial.problems:
        say_wrapped(f"- {problem}")


def _findings(row: AgentTrial) -> list[str]:
    return [
        "ok" if row.ok else "PROBLEM",
        ", ".join(row.answered_as) or UNKNOWN,
        f"{row.understood} of {row.replies}",
        _number(row.longest_reply_tokens),
        _cap(row.max_tokens),
    ]
