"""A stranger with only the wheel and a packet verifies it, and replaces its judge."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from test_packaging import built_wheel

from darkforest.tournaments import judge, run
from support.judging import model_judge, verdict
from support.releases import exported
from support.runs import cli, model_spec, varied_order
from support.server import Server

OUTCOME = ("name", "rank", "rating", "low", "high", "mean_score", "win_share", "completed", "violations")


def installed(place):
    """The Python of a new environment that has the wheel. Its dependencies are borrowed, to need no network."""
    venv.create(place / "env", symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", {"base": place / "env", "platbase": place / "env"})
    with built_wheel(place) as wheel:
        wheel.extractall(paths["purelib"])
    shutil.rmtree(place / "source")
    # Python does not read the .pth files of a folder that is added so, and so the editable install is not seen.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return Path(paths["scripts"], "python")


@pytest.mark.slow
def test_a_second_reader_gets_the_same_outcomes_and_other_assessments(tmp_path):
    def answer(request):
        return verdict(request, 3) if request.body["model"] == "judge-model" else varied_order(request)

    with Server(answer) as server:
        run(model_spec(server.url, deals=2, rounds=4), out := tmp_path / "run")
        judge(out, model_judge(server.url, rubric="negotiation", mode="score"))
    theirs = cli("report", out, "--json").json
    (desk := tmp_path / "desk").mkdir()
    published = exported(out, desk / "p.zip").read_bytes()
    shutil.rmtree(out)
    python = installed(tmp_path)

    def reader(*arguments):
        env = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        return subprocess.run(
            [python, "-I", *arguments], cwd=desk, env=env, check=True, capture_output=True, timeout=120
        ).stdout

    def darkforest(*arguments):
        return json.loads(reader("-m", "darkforest.cli", *arguments, "--json"))

    assert str(tmp_path / "env").encode() in reader("-c", "import darkforest.engine as e; print(e.__file__)")
    found = darkforest("verify", "p.zip", "--expect", theirs["root"])
    assert (found["status"], found["matches"]) == ("verified", 6)
    darkforest("judge", "p.zip", "--judge", "secrecy")
    mine = darkforest("report", "p.zip")

    def outcomes(report):
        return [[agent[key] for key in OUTCOME] for agent in report["agents"]]

    def opinions(report, name):
        return [agent["assessments"][name]["value"] for agent in report["agents"]]

    [added] = set(mine["judges"]) - {"critic"}
    assert outcomes(mine) == outcomes(theirs)
    assert opinions(mine, "critic") == opinions(theirs, "critic") == [3, 3, 3]
    assert len(set(opinions(mine, added))) > 1
    assert (desk / "p.zip").read_bytes() == published
