"""The `judge` command."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

from ..output import (
    STOPPED_EARLY,
    AsJson,
    Commands,
    MaxReplyBytes,
    RunOrPacket,
    Scheduler,
    TimeoutS,
    count,
    program,
    say,
    say_json,
    shell,
    warn,
)
from ..request_options import FLAG_NAMES, model_flag, with_model_flags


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
    deals_of: Annotated[
        str | None, Option(metavar="JUDGE", help="Judge only the deals that this earlier judge saw.")
    ] = None,
    with_references: Annotated[
        bool, Option("--with-references", help="In a gauntlet, ask a model about the references' seats too.")
    ] = False,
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
    from ..judging import judge_choices, print_judging
    from ..progress import on_cluster, progress_bar
    from ..tables import print_warnings

    judges, reviewers = judges or [], reviewers or []
    if not judges and not reviewers:
        raise InputError(judge_choices(run))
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
            deals_of=deals_of,
            with_references=with_references,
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
            if any(each.statuses.get("ok") for each in done.judges):
                say(f"Next: {program()} {step} {shell(run)}")
    print_warnings(done.warnings)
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


COMMANDS: Commands = {
    judge: [
        "judge runs/first --judge cooperation --judge secrecy",
        "judge runs/first --judge ollama:llama3.2 --rubric honesty --sample 5",
        "judge study.zip --judge ollama:qwen3 --rubric honesty --deals-of critic",
        "judge runs/exam --judge peer --reviewer ollama:qwen3",
    ]
}
