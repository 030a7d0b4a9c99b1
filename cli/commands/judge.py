"""The `judge` command."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ...engine.wording import dollars, spend
from ..output import (
    STOPPED_EARLY,
    AsJson,
    Commands,
    MaxReplyBytes,
    RunOrPacket,
    Scheduler,
    TimeoutS,
    count,
    say,
    say_json,
    shell,
    warn,
)
from ..request_options import FLAG_NAMES, model_flag, with_model_flags

if TYPE_CHECKING:
    from ...tournaments import Judging
    from ...tournaments.judging.workload import JudgeResult


@with_model_flags
def judge(
    run: RunOrPacket,
    judges: Annotated[
        list[str] | None,
        Option(
            "--judge",
            help="A built-in name, PROVIDER:MODEL or FILE.toml. Repeat it. Leave it out for a list.",
        ),
    ] = None,
    reviewers: Annotated[
        list[str] | None,
        Option("--reviewer", help="PROVIDER:MODEL, to take part in peer review as an outsider. Repeat it."),
    ] = None,
    rubric: Annotated[
        str | None,
        Option(help="For a model: a name or FILE.toml.  [default: strategy; for answers, answers]"),
    ] = None,
    mode: Annotated[str | None, Option(help='"score" each seat, or compare each "pair".')] = None,
    name: Annotated[str | None, Option(help="What to call this judge in reports.")] = None,
    sample: Annotated[int | None, Option(min=1, help="Judge only this many deals or questions.")] = None,
    seed: Annotated[
        str | None, Option(help="Draws the sample, the same for every judge.  [default: 0]")
    ] = None,
    one_order: Annotated[
        bool, Option("--one-order", help="Show each pair in one drawn order, not both.")
    ] = False,
    probes: Annotated[
        bool,
        Option("--probes", help="Judge each item again with padding, confidence and a planted instruction."),
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate calls and cost; call nobody.")] = False,
    max_cost_usd: Annotated[
        float | None, Option(help="For these judges together, earlier calls included.")
    ] = None,
    concurrency: Annotated[int | None, Option(help="Calls in flight.  [default: 8]")] = None,
    timeout_s: TimeoutS = None,
    max_reply_bytes: MaxReplyBytes = None,
    context_tokens: Annotated[int | None, model_flag("The size of its context.")] = None,
    batch: Annotated[
        bool,
        model_flag("Ask through the provider's batch API: half price, within a day.", "--batch"),
    ] = False,
    crowd: Annotated[
        str | None, Option(help="For novelty: a file from `darkforest crowd`.  [default: the run's answers]")
    ] = None,
    embeddings: Annotated[
        bool, Option("--embeddings", help="For novelty: also measure meaning. Needs the embeddings extra.")
    ] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    *,
    models: dict[str, Any],
) -> None:
    """Add a judge's opinions of saved matches. No contestant is called."""
    from ...engine import InputError
    from ...tournaments import judge
    from ...workers.stopping import how_to_continue
    from ..flags import given
    from ..progress import on_cluster, progress_bar

    judges, reviewers = judges or [], reviewers or []
    if not judges and not reviewers:
        raise InputError(_choices())
    if name is not None and len(judges or reviewers) > 1:
        raise InputError("--name goes with one --judge, or one --reviewer. Run the command once for each.")
    if seed is not None and sample is None:
        raise InputError("--seed draws the sample, so it needs --sample.")
    models = given(rubric=rubric) | models | given(context_tokens=context_tokens, batch=batch or None)
    sources = _sources(judges, reviewers, given(name=name, mode=mode), models)
    sources = _with_novelty(sources, given(crowd=crowd, embeddings=embeddings or None))
    with on_cluster(scheduler), progress_bar("Judging") as on_progress:
        done = judge(
            run,
            sources,
            sample=sample,
            seed=seed or 0,
            one_order=one_order,
            probes=probes,
            max_cost_usd=max_cost_usd,
            concurrency=concurrency,
            timeout_s=timeout_s,
            max_reply_bytes=max_reply_bytes,
            dry_run=dry_run,
            scheduler=scheduler,
            on_progress=on_progress,
        )
    if as_json:
        say_json(asdict(done))
    else:
        print_judging(done, dry_run)
        if dry_run:
            say("Nobody was called, and nothing was written.")
        elif done.stopped is None:
            if done.beside:
                say(f"The packet is unchanged. Your judgments are in {done.beside}")
            step = "report" if reviewers or "peer" in judges else "compare"
            say(f"Next: darkforest {step} {shell(run)}")
    print_warnings(done)
    if done.stopped is not None:
        left = count(sum(each.remaining for each in done.judges), "judgment")
        warn(f"Stopped early: {done.stopped.rstrip('.')}.\n{left} to go. {how_to_continue(done.stop_kind)}")
        raise typer.Exit(STOPPED_EARLY)


def _sources(
    judges: list[str], reviewers: list[str], common: dict[str, Any], models: dict[str, Any]
) -> list[str | dict[str, Any]]:
    """Flags fill in a judge that is named on the command line. A file says everything itself."""
    from ...engine import InputError
    from ...judges.settings import PEER, PeerSpec
    from ...records.judge_spec import is_file, shorthand

    flags = common | models
    used: set[str] = set()

    def filled(table: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        taken = {key: flags[key] for key in keys if key in flags}
        used.update(taken)
        return table | taken

    def keys_for(judge: str) -> Iterable[str]:
        if judge == PEER:
            # Beside a --reviewer, the model flags are that reviewer's, and the panel stays as it was.
            return ["name"] if reviewers else PeerSpec.model_fields
        return flags if ":" in judge else common

    if files := [each for each in reviewers if is_file(each)]:
        raise InputError(
            f"--reviewer takes PROVIDER:MODEL. Give {files[0]} as --judge, with peer = true in it."
        )
    sources = [each if is_file(each) else filled(shorthand(each), keys_for(each)) for each in judges]
    outside = [*(key for key in models if key != "rubric"), *([] if judges else ["name"])]
    sources += [filled({PEER: True, "model": each}, outside) for each in reviewers]
    if unused := [key for key in flags if key not in used]:
        names = ", ".join(f"--{FLAG_NAMES.get(key, key.replace('_', '-'))}" for key in unused)
        raise InputError(
            f"{names}: no --judge here takes that. Name a PROVIDER:MODEL, or set it in the judge's file."
        )
    return sources


def _with_novelty(sources: list[Any], options: dict[str, Any]) -> list[Any]:
    from ...engine import InputError

    named = [not isinstance(each, str) and each.get("program") == "novelty" for each in sources]
    if options and not any(named):
        raise InputError(
            f"--{next(iter(options))} goes with --judge novelty. In a file, it is one of the options."
        )
    return [
        each | {"options": options} if is_it else each for each, is_it in zip(sources, named, strict=True)
    ]


def _choices() -> str:
    import textwrap

    from ...judges.registry import all_programs
    from ...rules import rubrics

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
                for name, kind in programs.items()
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


def print_judging(done: "Judging", dry_run: bool = False) -> None:
    from ..tables import say_wrapped

    for each in done.judges:
        does = "compares pairs" if each.mode == "pair" else "scores seats"
        say(f"{each.name} ({each.kind}{f', {each.rubric}' if each.rubric else ''}; {does})")
        say_wrapped(each.measures)
        say(*(f"  {line}" for line in (_planned(each, done.deals) if dry_run else _held(each))), "")


def _planned(each: "JudgeResult", deals: int) -> list[str]:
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


def _held(each: "JudgeResult") -> list[str]:
    from ..tables import listed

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


def print_warnings(done: "Judging") -> None:
    from ..tables import print_warning

    for warning in done.warnings:
        print_warning(warning)


COMMANDS: Commands = {
    judge: [
        "judge runs/first --judge cooperation --judge secrecy",
        "judge runs/first --judge ollama:llama3.2 --rubric honesty --sample 5",
        "judge runs/exam --judge peer --reviewer ollama:qwen3",
    ]
}
