"""A command ends without the collector's last passes, unless somebody else's code may need them."""

import pytest

from support.plugin import plugin
from support.runs import cli_process

GAME = """
import os

from darkforest.engine import Game, Option

LOG = open(os.environ["TOY_LOG"], "w")
VERSIONS = (Game("toy", 1, lambda table: None, "Rules.", Option(2, 2, 2)),)


def note(words):
    LOG.write(words)


note("loaded")
"""


@pytest.mark.slow
def test_a_file_that_a_plug_in_leaves_open_is_written_out(tmp_path):
    with plugin(tmp_path, GAME, games={"toy": "VERSIONS"}):
        done = cli_process("rules", "toy", TOY_LOG=str(tmp_path / "log"))
    assert done.code == 0, done
    assert (tmp_path / "log").read_text(encoding="utf-8") == "loaded"
