"""How `--help` lists things: the commands by what a user is doing, and a command's flags in their groups."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

SECTIONS = {
    "Play": {
        "demo": "Let bots play, then judge and report. Needs no key.",
        "init": "Write a commented starter spec.",
        "run": "Play a tournament or an exam, or resume or extend one.",
        "close": "End a stopped run early, so that it can be published.",
        "play": "Take a seat yourself, against bots or models.",
        "import": "Make a run from answers that were saved elsewhere.",
        "rules": "List the games, print a rulebook, or check a game.",
    },
    "Read": {
        "report": "Print the standings, or write them as a page or for a paper.",
        "view": "Step through matches in the terminal.",
        "show": "List matches, print one, or write it as a page.",
        "search": "Find speech, notes, reasoning and rationales.",
        "data": "Write a row for each seat, decision, message or chat.",
        "claims": "List who lied, and who believed it.",
        "receipt": "Print the models, settings, time and cost behind a result.",
        "rate": "Rate players from a file of pairwise votes.",
    },
    "Judge": {
        "judge": "Add a judge's opinions of saved matches.",
        "review": "Vote blind on pairs yourself.",
        "compare": "Set judges side by side, and see why they differ.",
        "crowd": "Gather answers for the novelty judge to score against.",
    },
    "Check": {
        "verify": "Re-execute a run, packet or replay file, offline.",
        "readjudicate": "Run the saved orders under other rules.",
        "rerun": "Ask agents to act again in one match.",
        "challenge": "Object to a run, or answer an objection.",
    },
    "Publish": {
        "export": "Write a packet that others can verify.",
        "append": "Add a reader's judgments and notes to the run.",
        "note": "Record that a person stepped in.",
        "disclosure": "Print who paid for a run, chose its parts and signed it.",
        "holdout": "Keep a seed or tasks secret, and reveal them later.",
    },
}


class Sectioned(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, summaries in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])


class Grouped(TyperCommand):
    """Lists each flag under its `rich_help_panel`, and names its value by a word and not by its Python type."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for each in self.params:
            each.metavar = each.metavar or each.opts[0].rpartition("-")[2].upper()

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        parameters: list[Any] = self.get_params(ctx)
        for each in parameters:
            if each.param_type_name == "argument":
                groups["Arguments"].append((each.metavar, each.help or ""))
            else:
                title = getattr(each, "rich_help_panel", None) or "Options"
                groups.setdefault(title, []).append(each.get_help_record(ctx))
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
