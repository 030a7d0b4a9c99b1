"""The commands as `darkforest --help` lists them: by what a user is doing, each in a line of 80 columns."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Play": {
        "demo": "Let bots play, then judge and report. Needs no key.",
        "init": "Write a commented starter spec.",
        "run": "Play a tournament or an exam, or resume or extend one.",
        "close": "End a stopped run at its last whole deal.",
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
        "claims": "List the false claims, or others, behind a count.",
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
