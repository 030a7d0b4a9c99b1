"""The judges to choose from, and what they did or would do, as text."""

import textwrap
from pathlib import Path

from ..engine import InputError
from ..engine.wording import count, dollars, shell, some, spend
from ..judges.registry import all_programs
from ..judges.settings import PEER, JudgeSpec, ProgramJudgeSpec
from ..records.saved import SavedRun
from ..rules import rubrics
from ..tournaments.judging.coverage import described
from ..tournaments.judging.peer_setup import has_questions
from ..tournaments.judging.running import Judging
from ..tournaments.judging.setup import build_judges
from ..tournaments.judging.workload import JudgeResult
from .output import program, say, warn
from .tables import listed, say_wrapped


def _fits(judge: JudgeSpec, run: SavedRun) -> bool:
    """By the checks that `judge` itself makes. Nobody is called."""
    try:
        build_judges([judge], run.plan.spec)
    except InputError:
        return False
    return True


def _entry(name: str, words: str) -> str:
    return textwrap.fill(words, 79, initial_indent=f"  {name:<15} ", subsequent_indent=" " * 18)


def judge_choices(path: Path) -> str:
    """Those that can judge this run, and those that have."""
    run = SavedRun(path)
    programs = all_programs(lambda error: warn(f"Left out: {error}"))
    fitting = {
        name: kind.measures for name, kind in programs.items() if _fits(ProgramJudgeSpec(program=name), run)
    }
    if has_questions(run.plan.spec):
        fitting[PEER] = "The run's models score all answers blind, by their own criteria. See --reviewer."
    unfit = [name for name in (*programs, PEER) if name not in fitting]
    newest = {data["name"]: data["summary"] for data in rubrics().values()}
    lines = [
        "name a judge with --judge. None is ever chosen for you.",
        "",
        *(_entry(name, measures) for name, measures in fitting.items()),
        _entry("PROVIDER:MODEL", "A model with a rubric, such as ollama:llama3.2."),
        _entry("FILE.toml", "A model, a program or a panel, with all its settings."),
    ]
    if unfit:
        lines += ["", textwrap.fill(f"Not for this run, or not without options: {', '.join(unfit)}.", 79)]
    lines += ["", "A model's --rubric is a file of your own, or one of:"]
    lines += [_entry(name, summary) for name, summary in newest.items()]
    if earlier := described(run):
        lines += ["", "Its judges so far. To judge what one of them saw, give --deals-of NAME:"]
        lines += [f"  {line}" for line in earlier]
    return "\n".join([*lines, "", f"To judge by hand: {program()} review {shell(path)}"])


def print_judging(done: Judging, dry_run: bool = False) -> None:
    for each in done.judges:
        does = "compares pairs" if each.mode == "pair" else "scores seats"
        say(f"{each.name} ({each.kind}{f', {each.rubric}' if each.rubric else ''}; {does})")
        say_wrapped(each.measures)
        say(*(f"  {line}" for line in (_planned(each, done.deals) if dry_run else _held(each))), "")
    if done.skipped_references:
        say_wrapped(
            f"A model is asked only about items with a contestant, since the references ({some(done.skipped_references)}) "
            "are not ranked. --with-references adds the rest."
        )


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
