"""What users' code and scripts can depend on, as a set of words under each heading."""

import dataclasses
import inspect
import json
import typing
from collections import defaultdict
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from darkforest.cli.app import app
from darkforest.reports import match_rows, report, rows

from .judging import verdict
from .novelty_runs import stormy
from .panels import panel_spec, vain
from .releases import few_resamples
from .runs import GROW, bot_spec, cli, model, model_spec, write_spec
from .server import Server

GOLDEN = Path(__file__).parents[1] / "golden" / "public" / "surface.txt"
PACKAGES = ("darkforest", "reports", "reports.ratings", "engine", "games", "agents", "judges")
# Of a dataclass, the fields are public. Of these, the methods are too.
USED_BY_PLUG_INS = {"View", "Secret", "Table", "Chance", "Bot", "Judge", "Comparisons", "Means"}
USED_BY_JUDGES = {"Item": ["text"], "Subject": ["agent", "answer", "events"]}
TRAINING = ("env.Env", "observation.Observation", "pettingzoo.AECEnv", "pettingzoo.ParallelEnv")
# What is under these keys is a game's or a user's own.
DATA = {"final_state", "data", "schema", "default", "options", "conduct"}


def pinned(kind="", file=GOLDEN):
    lines = file.read_text(encoding="utf-8").splitlines()
    pairs = (
        line.split(": ", 1)
        for line in lines
        if line.startswith(kind) and not line.startswith("#") and ": " in line
    )
    return {heading: set(words.split()) for heading, words in pairs}


def lost(old, new):
    return [
        f"{heading}: {word}" for heading in old for word in sorted(old[heading] - new.get(heading, set()))
    ]


def parameters(function):
    """`0:run` is a position, `seed=0` a default. `needs(...)` changes if a parameter becomes required."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    needed = [
        p.name for p in given if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    words = {f"needs({','.join(needed)})"}
    for place, each in enumerate(given):
        words.add(each.name if each.kind is each.KEYWORD_ONLY else f"{place}:{each.name}")
        if each.default is None or isinstance(each.default, int | float):
            words.add(f"{each.name}={each.default}")
    return words


def _fields(kind):
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")]
    return getattr(kind, "_fields", ())


def _results(kind, heading, found, seen):
    """Results are named by the way to them, since their classes are not public."""
    for part in typing.get_args(kind):
        for each in part if isinstance(part, list) else [part]:
            _results(each, heading, found, seen)
    kind = typing.get_origin(kind) or kind  # a generic result has the fields of its class
    if isinstance(kind, type) and _fields(kind) and kind not in seen:
        hints = typing.get_type_hints(kind)
        for name in _fields(kind):
            found[heading].add(name)
            _results(hints[name], f"{heading}.{name}", found, {*seen, kind})


def python_api():
    found = defaultdict(set)
    for package in PACKAGES:
        module = import_module(package if package == "darkforest" else f"darkforest.{package}")
        found[f"python {package}"] = set(module.__all__)
        for name in module.__all__:
            thing, heading = getattr(module, name), f"python {package}.{name}"
            if inspect.isfunction(thing):
                found[heading] = parameters(thing)
                hints = typing.get_type_hints(thing)
                if package.startswith(("darkforest", "reports")) or name == "find_leaks":
                    _results(hints.get("return"), f"{heading}()", found, set())
                    _results(hints.get("on_progress"), "python on_progress", found, set())
            elif inspect.isclass(thing) and not issubclass(thing, Exception):
                members = [each for each in dir(thing) if each[0] != "_" and name in USED_BY_PLUG_INS]
                members += [each for each in USED_BY_JUDGES.get(name, ()) if hasattr(thing, each)]
                found[heading] = {f".{each}" for each in (*_fields(thing), *members)}
                # The engine alone makes these.
                if name not in ("Table", "View", "Twins", "Turn", "Item", "Subject"):
                    found[heading] |= parameters(thing)
                for each in members:
                    if inspect.isroutine(member := getattr(thing, each)):
                        found[f"{heading}.{each}"] = parameters(member)
    return found | training_api()


def training_api():
    """Users get these from `make_env`. The adapter for verifiers needs an environment of its own, and is tested there."""
    found = {}
    for name in TRAINING:
        module, _, own = name.rpartition(".")
        thing = getattr(import_module(f"darkforest.training.{module}"), own)
        members = [each for each in {*vars(thing), *_fields(thing)} if each[0] != "_"]
        found[f"python training.{name}"] = {f".{each}" for each in members}
        found[f"python training.{name}"] |= parameters(thing) if module == "pettingzoo" else set()
        for each in members:
            if inspect.isfunction(member := getattr(thing, each, None)):
                found[f"python training.{name}.{each}"] = parameters(member)
    return found


def commands():
    root = get_command(app)
    found = {"command darkforest": {*root.commands, *(flag for each in root.params for flag in each.opts)}}
    for name, command in root.commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each not in arguments]
        needed = [each.opts[0] for each in options if each.required]
        found[f"command {name}"] = {
            f"needs({','.join([str(sum(each.required for each in arguments)), *needed])})",
            *(f"argument-{place}" for place, _ in enumerate(arguments, 1)),
            *(flag + ("" if each.is_flag else "=") for each in options for flag in each.opts),
        }
    return found


def _keys(value, heading, path, found):
    if isinstance(value, list):
        for each in value:
            _keys(each, heading, path, found)
    elif isinstance(value, dict):
        for key, each in value.items():
            word = "_".join(key.split())
            found[f"{heading} {path}".strip()].add(word)
            if key not in DATA:
                _keys(each, heading, f"{path}.{word}", found)


def answer(request):
    if request.body["model"] == "critic":
        return verdict(request, 3)
    return GROW if request.body["model"] == "test-model" else vain(request)


# Each command that has --json, in an order in which they can run. A label tells kinds of output apart.
SESSION = """
init                 | init starter.toml
demo                 | demo --out demo
run --dry-run        | run game.toml --dry-run
run --trial          | run game.toml --trial
run                  | run game.toml --out game
run                  | run poker.toml --out poker
judge                | judge game --judge secrecy
note                 | note game --kind restarted --minutes 1
challenge            | challenge game Why? --about measurement --by reader
disclosure           | disclosure game
verify               | verify game --run-tests
show                 | show game
show --match         | show game --match 0
show --seat          | show game --match 0 --seat 0
show --save          | show game --match 0 --save one.dfr
receipt              | receipt game --match 0
report               | report game
report               | report poker
report (several)     | report game poker
compare              | compare game
readjudicate         | readjudicate game --option tech_weight=3 --out weighted
rerun                | rerun poker --match 0 --out again
export (blocked)     | export game --out game.zip --pattern restarted
export               | export game --out game.zip
verify (packet)      | verify game.zip --save
append               | append game game.zip.reader
run                  | run exam.toml --out exam
report (exam)        | report exam --scorecard
report --unanswered  | report exam --unanswered
run                  | run panel.toml --out panel
report (peer review) | report panel
import               | import answers answers.jsonl --out saved
judge                | judge saved --judge novelty
report (novelty)     | report saved
crowd                | crowd saved --out crowd.json
run                  | run grown.toml --out grown
run                  | run larger.toml --out grown --extend
close                | close grown
report (grown)       | report grown --versus one two
run (sweep)          | run swept.toml --out swept
report (sweep)       | report swept game
export (several)     | export swept --out swept.zip
verify (several)     | verify swept.zip
run                  | run talk.toml --out talk
report (claims)      | report talk
claims               | claims talk --count stated
search               | search game e
data                 | data game seats --out seats.csv
compare (claims)     | compare talk
rate                 | rate votes.csv
rules                | rules
rules GAME           | rules kuhn-poker
rules check          | rules check kuhn-poker --matches 5
holdout create       | holdout create held.json --creation Random. --evaluation Anyone.
holdout show         | holdout show held.json
run                  | run held.toml --out held
holdout reveal       | holdout reveal held.json --out reveal.json
holdout check        | holdout check reveal.json held
"""
STEPS = [[part.strip() for part in line.split("|")] for line in SESSION.strip().splitlines()]


def json_keys(folder):
    found = defaultdict(set)
    with Server(answer) as server, chdir(folder), few_resamples():
        write_inputs(folder, server.url)
        for label, line in STEPS:
            done = cli(*line.split(), "--json")
            assert done.code == ("blocked" in label), (line, done)
            for printed in done.out.splitlines():
                _keys(json.loads(printed), f"json {label}", "", found)
        found["json columns of rows"] = {*rows([report("game")])[0], *rows([report("exam")])[0]}
        found["json columns of match_rows"] = set(match_rows("game")[0])
    return found


def write_inputs(folder, url):
    critic = {"name": "critic", "model": "openai:critic", "base_url": url, "rubric": "strategy"}
    poker = {"game": "kuhn-poker", "deals": 2, "agents": [{"name": n, "bot": "random"} for n in "ab"]}
    contestants = [{"name": name, "bot": "random"} for name in ("one", "two")]
    specs = {
        "game": model_spec(url, deals=2, rounds=1, judges=[critic]),
        "poker": poker | {"seed": 7},
        "held": {key: value for key, value in bot_spec(holdout="held.json").items() if key != "seed"},
        "exam": {"game": "exam", "seed": 7, "options": {"tasks": "questions.csv"}, "agents": [model(url)]},
        "grown": poker | {"seed": 7, "agents": contestants, "stopping": {"goal": "best"}},
        "larger": poker | {"seed": 7, "agents": contestants, "stopping": {"goal": "best"}, "deals": 3},
        "swept": bot_spec(deals=1, rounds=1, sweep={"strike_cost": [5, 20]}),
        "talk": {
            "game": "werewolf",
            "deals": 1,
            "seed": 7,
            "options": {"seats": 5},
            "agents": [{"bot": "liar"}, {"bot": "credulous"}],
            "judges": [{"program": "consistency"}],
        },
        "panel": panel_spec(url, options={"challenges": 1, "probes": 1}),
    }
    for name, spec in specs.items():
        write_spec(folder / f"{name}.toml", spec)
    (folder / "questions.csv").write_text("question,A,B,answer\nOdd?,1,2,A\nEven?,1,2,B\n", encoding="utf-8")
    (folder / "votes.csv").write_text("left,right,winner\na,b,left\na,b,right\n", encoding="utf-8")
    stormy(folder)
