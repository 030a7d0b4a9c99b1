"""The judges to choose from, and what they did or would do, as text."""

import textwrap

from ..engine.wording import count, dollars, spend
from ..judges.registry import all_programs
from ..rules import rubrics
from ..tournaments.judging.running import Judging
from ..tournaments.judging.workload import JudgeResult
from .output import say, warn
from .tables import listed, print_warning, say_wrapped


def judge_choices() -> str:
    def entry(name: str, words: str) -> str:
        return textwrap.fill(words, 79, initial_indent=f"  {name:<15} ", subsequent_indent=" " * 18)

    programs = all_programs(lambda error: warn(f"Left out: {error}"))
    newest = {data["name"]: data["summary"] for data in rubrics().values()}
    return "\n".join(
        [
            "name a judge with --judge. None is ever chosen for you.",
            "",
            *(
                entry(name, kind.measures + (f" For {', '.join(kind.games)}." if kind.games else ""))
                for name, kind in sorted(programs.items(), key=lambda both: bool(both[1].games))
            ),
            entry(
                "peer",
                "The run's models score all answers blind, by their own criteria. See --reviewer.",
            ),
            entry("PROVIDER:MODEL", "A model with a rubric, such as ollama:llama3.2."),
            entry("FILE.toml", "A model, a program or a panel, with all its settings."),
            "",
            "A model's --rubric is a file of your own, or one of:",
            *(entry(name, summary) for name, summary in newest.items()),
            "",
            "To judge by hand: darkforest review RUN",
        ]
    )


def print_judging(done: Judging, dry_run: bool = False) -> None:
    for each in done.judges:
        does = "compares pairs" if each.mode == "pair" else "scores seats"
        say(f"{each.name} ({each.kind}{f', {each.rubric}' if each.rubric else ''}; {does})")
        say_wrapped(each.measures)
        say(*(f"  {line}" for line in (_planned(each, done.deals) if dry_run else _held(each))), "")


def _planned(each: JudgeResult, deals: int) -> list[str]:
    lines = [f"{count(each.wanted, 'judgment')} on {count(deals, 'deal')}, {each.remaining:,} still to make"]
    if (ahead := each.forecast) is None:
        return [*lines, "no calls"]
    if ahead.too_long:
        lines.append(f"{ahead.too_long:,} too long for the judge's context: they would not be sent")
    return [
        *lines,
        f"{count(ahead.calls, 'call')}, about {ahead.input_tokens:,} tokens in and {ahead.output_tokens:,} out",
        f"the longest prompt has about {ahead.longest_prompt_tokens:,} tokens",
        "cost UNKNOWN: give the judge a price, with --price or in its file"
        if ahead.cost_usd is None
        else f"cost about {dollars(ahead.cost_usd)}; {dollars(ahead.max_cost_usd)} with every reply at its cap",
    ]


def _held(each: JudgeResult) -> list[str]:
    probes = f" and {count(each.probes, 'probe')}" if each.probes else ""
    lines = [
        f"{count(each.judgments, 'judgment')}{probes} on {count(each.items, 'item')}, {each.added:,} new"
    ]
    issues = {status.replace("_", " "): number for status, number in each.statuses.items() if status != "ok"}
    issues |= {"flipped with the order": each.order_flips, "with a bad citation": each.bad_cites}
    if any(issues.values()):
        lines.append(listed({what: number for what, number in issues.items() if number}))
    if each.problems:
        lines.append(f"why no verdict: {listed({p.replace('_', ' '): n for p, n in each.problems.items()})}")
    if each.kind == "model":
        lines.append(f"{count(each.calls, 'call')}, spend {spend(each.cost_usd, each.unknown_calls)}")
    return lines


def print_warnings(done: Judging) -> None:
    for warning in done.warnings:
        print_warning(warning)
