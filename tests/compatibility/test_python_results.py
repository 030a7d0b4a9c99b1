"""A function's result holds all that its command prints under `--json`."""

import dataclasses
import json
import os
import pickle
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest

import darkforest
import darkforest.reports
from support.releases import few_resamples
from support.runs import cli
from support.server import Server
from support.surface import STEPS, answer, pinned, write_inputs

TERMS = {"creation": "Random.", "evaluation": "Anyone."}
# For each command line of the session, the call that does the same.
CALLS = {
    "init starter.toml": lambda: darkforest.init("starter.toml"),
    "demo --out demo": lambda: darkforest.demo("demo"),
    "run game.toml --dry-run": lambda: darkforest.estimate("game.toml"),
    "run game.toml --trial": lambda: darkforest.trial("game.toml"),
    "run game.toml --out game": lambda: darkforest.run("game.toml", "game"),
    "run poker.toml --out poker": lambda: darkforest.run("poker.toml", "poker"),
    "judge game --judge secrecy": lambda: darkforest.judge("game", "secrecy"),
    "note game --kind restarted --minutes 1": lambda: darkforest.note("game", "restarted", minutes=1),
    "challenge game Why? --about measurement --by reader": lambda: darkforest.challenge(
        "game", "Why?", about="measurement", by="reader"
    ),
    "disclosure game": lambda: darkforest.disclosure("game"),
    "verify game --run-tests": lambda: darkforest.verify("game", run_tests=True),
    "show game": lambda: list(darkforest.match_data("game"))[-1],
    "show game --match 0": lambda: next(darkforest.match_data("game", 0)),
    "show game --match 0 --seat 0": lambda: next(darkforest.match_data("game", 0, seat=0)),
    "search game e": lambda: darkforest.search("game", "e"),
    "receipt game --match 0": lambda: darkforest.receipt("game", 0),
    "report game": lambda: darkforest.report("game"),
    "report poker": lambda: darkforest.report("poker"),
    "report game poker": lambda: darkforest.medal_table(["game", "poker"]),
    "compare game": lambda: darkforest.compare("game"),
    "readjudicate game --option tech_weight=3 --out weighted": lambda: darkforest.readjudicate(
        "game", "weighted", options={"tech_weight": 3}
    ),
    "rerun poker --match 0 --out again": lambda: darkforest.rerun("poker", 0, "again"),
    "export game --out game.zip": lambda: darkforest.export("game", "game.zip"),
    "verify game.zip --save": lambda: darkforest.verify("game.zip"),
    "append game game.zip.reader": lambda: darkforest.append("game", "game.zip.reader"),
    "run exam.toml --out exam": lambda: darkforest.run("exam.toml", "exam"),
    "report exam --scorecard": lambda: darkforest.report("exam", scorecard=True),
    "report exam --unanswered": lambda: darkforest.report("exam", unanswered=True),
    "run panel.toml --out panel": lambda: darkforest.run("panel.toml", "panel"),
    "report panel": lambda: darkforest.report("panel"),
    "import answers answers.jsonl --out saved": lambda: darkforest.import_run(
        "answers", "answers.jsonl", "saved"
    ),
    "judge saved --judge novelty": lambda: darkforest.judge("saved", "novelty"),
    "report saved": lambda: darkforest.report("saved"),
    "crowd saved --out crowd.json": lambda: darkforest.crowd(["saved"], "crowd.json"),
    "run grown.toml --out grown": lambda: darkforest.run("grown.toml", "grown"),
    "run larger.toml --out grown --extend": lambda: darkforest.run("larger.toml", "grown", extend=True),
    "close grown": lambda: darkforest.close("grown"),
    "report grown --versus one two": lambda: (
        darkforest.report("grown").data() | {"versus": darkforest.versus("grown", "one", "two")}
    ),
    "run swept.toml --out swept": lambda: darkforest.run("swept.toml", "swept"),
    "report swept game": lambda: darkforest.medal_table(["swept", "game"]),
    "export swept --out swept.zip": lambda: darkforest.export("swept", "swept.zip"),
    "verify swept.zip": lambda: darkforest.verify("swept.zip"),
    "run talk.toml --out talk": lambda: darkforest.run("talk.toml", "talk"),
    "report talk": lambda: darkforest.report("talk"),
    "claims talk --count stated": lambda: {
        "count": "stated",
        "sort": None,
        "references": darkforest.report("talk").references or [],
        "total": len(rows := list(darkforest.claims("talk", "stated"))),
        "claims": rows,
    },
    "compare talk": lambda: darkforest.compare("talk"),
    "rate votes.csv": lambda: darkforest.rate_file("votes.csv"),
    "rules": lambda: {"games": darkforest.list_games(), "families": darkforest.list_families()},
    "rules kuhn-poker": lambda: darkforest.game_rules("kuhn-poker"),
    "rules check kuhn-poker --matches 5": lambda: darkforest.check_game("kuhn-poker", matches=5),
    "holdout create held.json --creation Random. --evaluation Anyone.": lambda: darkforest.create_holdout(
        "held.json", **TERMS
    ),
    "holdout show held.json": lambda: darkforest.show_holdout("held.json"),
    "run held.toml --out held": lambda: darkforest.run("held.toml", "held"),
    "holdout reveal held.json --out reveal.json": lambda: darkforest.reveal_holdout(
        "held.json", "reveal.json"
    ),
    "holdout check reveal.json held": lambda: darkforest.check_holdout("reveal.json", "held"),
}
# These only write a file, but for the export, which is an exception in Python and has the `findings`.
WITHOUT_A_RESULT = {
    "data game seats --out seats.csv",
    "show game --match 0 --save one.dfr",
    "export game --out game.zip --pattern restarted",
}
# These come from a clock or a random salt, so two calls differ in them.
UNREPEATABLE = {"id", "root", "digest", "created", "revealed", "commitment", "packet_root", "bytes"}


def missing(printed, result, place=""):
    """The places at which `result` lacks what was printed, or has another value."""
    if isinstance(printed, dict):
        held = {str(key): value for key, value in result.items()} if isinstance(result, dict) else None
        for key, value in printed.items():
            if not (hasattr(result, key) if held is None else key in held):
                yield f"{place}.{key}"
            elif key not in UNREPEATABLE:
                yield from missing(
                    value, getattr(result, key) if held is None else held[key], f"{place}.{key}"
                )
    elif isinstance(printed, list) and len(printed) == len(result):
        for index, (value, own) in enumerate(zip(printed, result, strict=True)):
            yield from missing(value, own, f"{place}[{index}]")
    elif isinstance(printed, float):
        if result is None or float(result) != printed:
            yield place
    elif printed != (os.fspath(result) if isinstance(result, os.PathLike) else result):
        yield place


def test_a_missing_key_and_another_value_are_found():
    result = dataclasses.make_dataclass("Result", ["rows"])([{"a": 1, "b": 2}])
    printed = {"rows": [{"a": 1, "b": 3, "c": None}], "novelty": []}
    assert list(missing(printed, result)) == [".rows[0].b", ".rows[0].c", ".novelty"]


@pytest.mark.slow
def test_every_result_holds_what_its_command_prints(tmp_path):
    assert {line for _, line in STEPS} == CALLS.keys() | WITHOUT_A_RESULT
    (folder := tmp_path / "command").mkdir()
    lacking = []
    with Server(answer) as server, few_resamples():
        write_inputs(folder, server.url)
        for number, (_, line) in enumerate(STEPS):
            copy = shutil.copytree(folder, tmp_path / str(number))
            with chdir(folder):
                printed = json.loads(cli(*line.split(), "--json").out.splitlines()[-1])
            if line in CALLS:
                with chdir(copy):
                    lacking += [f"{line}: {place}" for place in missing(printed, CALLS[line]())]
    # The command that opens a hit is the command line's own.
    assert [place for place in lacking if not place.endswith("].command")] == []


def test_the_first_release_imported_the_same_functions_from_reports():
    names = pinned("python ")["python reports"]
    assert len(names) == 19
    assert all(getattr(darkforest.reports, name) is getattr(darkforest, name) for name in names)


def test_the_package_runs_as_a_module():
    done = subprocess.run([sys.executable, "-m", "darkforest", "--version"], capture_output=True, timeout=60)
    assert done.stdout.startswith(b"darkforest ")


def test_every_function_has_help():
    functions = [name for name in darkforest.__all__ if name.islower()]
    assert [name for name in functions if not getattr(darkforest, name).__doc__] == []


def imported_answer(folder, answer):
    answers = folder / "answers.csv"
    answers.write_text(f"prompt,model,answer,cost_usd\nWho?,a,{answer},0.5\n", encoding="utf-8")
    return darkforest.import_run("answers", answers, folder / "run").out


def test_a_blocked_export_can_pass_between_processes(tmp_path):
    run = imported_answer(tmp_path, "Write to ada@lovelace.org.")
    with pytest.raises(darkforest.ExportBlocked) as blocked:
        darkforest.export(run, tmp_path / "run.zip", include=["tasks"])
    copy = pickle.loads(pickle.dumps(blocked.value))
    assert (str(copy), copy.findings) == (str(blocked.value), blocked.value.findings)


def test_the_report_of_an_import_does_not_call_a_stated_cost_unknown(tmp_path):
    printed = cli("report", imported_answer(tmp_path, "Ada.")).out
    assert "Any tokens, times and costs are those that the import states." in printed
    assert "$0.5000" in printed
