"""Small runs, the command line, and forgeries with every hash recomputed."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from blake3 import blake3

from darkforest.cli import main
from darkforest.replays import commitments, encode_match
from darkforest.replays.calllog import read_logs
from darkforest.replays.folder import RunFolder
from darkforest.reports import report

COMMAND = [sys.executable, "-m", "darkforest.cli"]
GROW = '{"order": {"action": "grow"}}'


def bot_spec(*bots, deals=1, rounds=3, **more):
    bots = bots or ("hunter", "trader", "random", "adaptive")
    agents = [{"bot": bot} if isinstance(bot, str) else bot for bot in bots]
    options = {"rounds": rounds, "seats": max(3, min(len(agents), 4))}
    return {"game": "dark-forest", "deals": deals, "seed": 7, "options": options, "agents": agents} | more


def model(url, name="m", **settings):
    return {"name": name, "model": "openai:test-model", "base_url": url} | settings


def model_spec(url, deals=1, rounds=2, settings=None, **more):
    """One model and two bots: `deals` x 3 matches, and `rounds` calls in each."""
    return bot_spec(model(url, **(settings or {})), "hermit", "trader", deals=deals, rounds=rounds, **more)


def write_spec(path, spec):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
        return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)

    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in spec.items()), encoding="utf-8")
    return path


def varied_order(request):
    """An order that depends on the whole prompt and nothing else, as a model at temperature 0 gives."""
    digest = blake3(json.dumps(request.body["messages"]).encode()).hexdigest()
    action = ("grow", "hide", "wait", "fly")[int(digest[0], 16) % 4]
    return json.dumps({"order": {"action": action, "say": digest[:6]}, "note": digest[6:12]})


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    """The `darkforest` command, in this process. An exception that would be a traceback is raised."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    argv = mock.patch.object(sys, "argv", ["darkforest", *map(str, arguments)])
    with argv, mock.patch("signal.signal"), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return Done(code, out.getvalue(), err.getvalue())


def cli_process(*arguments, **env):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | env, timeout=120)
    return Done(done.returncode, done.stdout, done.stderr)


def snapshot(folder):
    own = (".lock", ".gitattributes")
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.name not in own)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def records(out, kind=None):
    return [record for record in read_logs(out / "calls") if kind in (None, record["type"])]


def forge_manifest(out):
    folder = RunFolder(out)
    manifest = folder.manifest_for(replay.digest for replay in folder.matches())
    folder.manifest.write_text(json.dumps(manifest), encoding="utf-8")


def forge_match(out, match, change):
    """`change(replay)` edits one match in place. Its seal and the manifest are then made to fit."""
    file = next(file for file in RunFolder(out).replay_files() if match in file.matches)
    replays = list(file.read())
    change(replays[file.matches.index(match)])
    file.path.write_bytes(b"".join(encode_match(replay.header, replay.frames) for replay in replays))
    forge_manifest(out)


def forge_log(path, change):
    """`change(lines)` edits a log's records in place. Every line's check is then made to fit."""
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    change(lines)
    check = ""
    for line in lines:
        line.pop("check", None)
        line["check"] = check = commitments.digest([check, line])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")


def save(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def the_model(out):
    return next(agent for agent in report(out).agents if agent.name == "m")
