"""A table of questions, in any format and layout, gives tasks that can be stored and played, or an InputError.

So does the file of a text option, which here is the one that ends in .md.
"""

import logging
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from darkforest.engine import InputError, Match
from darkforest.engine.tools import rehearsed
from darkforest.exams.tasks import build_tasks
from darkforest.games import find_game
from darkforest.records.spec import load_spec
from darkforest.records.task_options import TaskOptions
from darkforest.records.taskfile import stored_tasks

from .files import CASES, changed_file, name_and_content, named

mutate = changed_file

_TABLES = ("*-shape.*", "questions.*", "bbh-rows.*", "*-input.*", "*-key.*", "*-import.*", "unittest-*")
_REFUSED = ("arena", "ifeval")


@cache
def _files():
    files = {file.name: file.read_bytes() for pattern in _TABLES for file in sorted(CASES.glob(pattern))}
    return {name: content for name, content in files.items() if not name.startswith(_REFUSED)} | {
        "aime.csv": b"id,problem,answer\n1,What is 2 + 3?,005\n",
        "decimals.csv": b"question;answer;tolerance\nHalf of five?;2,5;0,01\n",
        "rules.md": "Move first.\r\nWin $5, café.\n".encode("utf-8-sig"),
    }


def seeds():
    return [named(name, content) for name, content in _files().items()]


def check(data):
    """Returns the tasks or the spec, unless the file was refused."""
    name, content = name_and_content(data)
    if name not in _files():
        return None
    with TemporaryDirectory() as place, mock.patch.object(logging.Logger, "handle"):
        (file := Path(place, name)).write_bytes(content)
        try:
            return _spec_with(file) if file.suffix == ".md" else _tasks_in(file)
        except InputError as error:
            assert name in str(error)
            return None


def _spec_with(file):
    agents = [{"name": name, "bot": "random"} for name in "ab"]
    options = {"rulebook_file": str(file)}
    spec = load_spec({"game": "openspiel:quoridor", "deals": 1, "options": options, "agents": agents})
    assert spec.options["rulebook"].encode()
    return spec


def _tasks_in(file):
    game, tasks = find_game("exam"), build_tasks(TaskOptions(tasks=file.name), file.parent, bytes(32)).tasks
    stored_tasks(tasks)
    for task in tasks[:3]:
        Match(game, game.header(bytes(32), ["model"])._replace(task=task), tools=rehearsed)
    return tasks
