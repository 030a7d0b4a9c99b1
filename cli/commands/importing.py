"""The `import` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..output import AsJson, Commands, count, program, say, say_json, shell

if TYPE_CHECKING:
    from ...tournaments.imports.results import Imported, ImportedEpisodes


def import_(
    format: Annotated[
        str,
        typer.Argument(
            help="answers, inspect, lm-eval, openai-batch, arena, arena-hard, mt-bench, alpaca-eval, "
            "llmbar, mmlu-pro or kaggle."
        ),
    ],
    path: Annotated[Path, typer.Argument(help="A table of answers, a log, an episode, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the run.")],
    prompts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The prompts, if the answers hold only their ids.")
    ] = None,
    verdicts: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Saved votes or scores. Repeatable.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The right verdicts, to measure judges against.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=HEADING",
            help="Say which column is which: model=name, answer=doc.reply, verdicts.voter=user, or id= for none. "
            "Repeatable.",
        ),
    ] = None,
    model_column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING", help="A column of one model's answers, named after it. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a run from answers, verdicts or episodes that were saved elsewhere.

    The format `answers` is CSV or JSON Lines with the columns prompt, model and answer, and optionally id,
    subject, turn, reference, answer_key, is_correct, input_tokens, output_tokens, latency_s and cost_usd. Its verdicts
    have prompt, left, right and winner, or prompt, model and score, and optionally judge and voter. An
    OpenAI batch's output needs --prompts. The other formats find their own files. The source's own marks
    become a judge, and `compare` lists the answers that it marks otherwise than we do.

    The format `kaggle` re-executes episodes of Kaggle Game Arena under OpenSpiel's rules, keeps the models'
    reasoning, and reports any result that the rules contradict. Episodes of several games make a run for each,
    in folders under --out.
    """
    from ...tournaments.imports import import_run
    from ...tournaments.imports.results import ImportedEpisodes
    from ..flags import pairs_from
    from ..tables import print_warnings

    columns = pairs_from("--column", column or [], "NAME=HEADING, such as model=name")
    done = import_run(
        format,
        path,
        out,
        prompts=prompts,
        verdicts=verdicts or (),
        labels=labels,
        columns=columns,
        model_columns=model_column or (),
    )
    if as_json:
        say_json(asdict(done))
    elif isinstance(done, ImportedEpisodes):
        _print_episodes(done)
    else:
        _print(done)
    print_warnings(done.warnings)


def _print(done: "Imported") -> None:
    from ...reports.document import figure_columns, word_column
    from ..tables import print_table, say_wrapped

    say_wrapped(
        f"Imported {count(done.matches, 'match', 'matches')}: the answers of {count(len(done.models), 'model')} "
        f"to {count(done.prompts, 'prompt')}."
    )
    if done.empty_answers or done.failed_answers:
        say(f"Empty answers: {done.empty_answers:,}. Failed answers: {done.failed_answers:,}.")
    if done.scored:
        rest = f" No answer could be extracted from {done.unanswered:,}." if done.unanswered else ""
        say(f"Correct: {done.correct:,} of {done.scored:,}.{rest}")
    if done.judges:
        say("")
        print_table(
            "",
            [
                *map(word_column, ("Judge", "Mode")),
                *figure_columns("Verdicts", "Unparsed", "Failed", "Order flips"),
            ],
            [
                [
                    judge.name,
                    judge.mode,
                    *(f"{number:,}" for number in (judge.judgments, judge.unparsed, judge.failed)),
                    "-" if judge.order_flips is None else f"{judge.order_flips:,}",
                ]
                for judge in done.judges
            ],
        )
    for judge in done.judges:
        if judge.own_model:
            say_wrapped(f"{judge.name} judges its own model in {count(judge.own_model, 'verdict')}.")
    steps = ["report", "show", *(["compare"] if done.judges else [])]
    say("", "Try next:", *(f"  {program()} {step} {shell(done.out)}" for step in steps))


def _print_episodes(done: "ImportedEpisodes") -> None:
    from ...reports.document import figure_columns, word_column
    from ..tables import print_table, say_wrapped

    several = (
        f", in {len(done.runs)} runs: a run holds one game with one set of options"
        if done.root is None
        else ""
    )
    say_wrapped(
        f"Imported {done.matches:,} of {count(done.matches + len(done.left_out), 'episode')}, "
        f"played by {count(len(done.models), 'agent')}{several}."
    )
    say("")
    print_table(
        "",
        [*map(word_column, ("Run", "Game")), *figure_columns("Matches", "Forfeits", "Contradicted")],
        [
            [
                run.out.resolve().name,
                run.game.partition("@")[0],
                *(f"{number:,}" for number in (run.matches, run.forfeits, run.contradicted)),
            ]
            for run in done.runs
        ],
    )
    first = shell(done.runs[0].out)
    steps = [f"report {first}", f"show {first} --match 0", f"view {first}"]
    say("", "Try next:", *(f"  {program()} {step}" for step in steps))


COMMANDS: Commands = {
    import_: [
        "import answers answers.csv --verdicts votes.csv --out runs/saved",
        "import answers sheet.csv --model-column llama --model-column qwen --out runs/sheet",
        "import inspect logs --out runs/inspect",
        "import lm-eval results/my-model --out runs/lm-eval",
        "import openai-batch output.jsonl --prompts input.jsonl --out runs/batch",
        "import mt-bench llm_judge/data/mt_bench --out runs/mt-bench",
        "import mmlu-pro eval_results/llama-3-70b.json --out runs/mmlu-pro",
        "import kaggle episodes --out runs/arena",
    ]
}
