"""Two ways to start: a tournament of bots that needs no key, and a spec to edit."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..engine import InputError
from ..engine.errors import suggest
from ..engine.wording import shell
from ..records.progress import OnProgress, ignore
from ..tournaments.play.running import RunResult, run

DEMO_SPEC = {
    "game": "dark-forest",
    "deals": 30,
    "seed": 7,
    "agents": [{"bot": bot} for bot in ("adaptive", "deterrent", "hermit", "hunter", "random", "trader")],
    "judges": [{"program": "cooperation"}, {"program": "secrecy"}],
}
_CHARACTERS = ("bluffer", "credulous", "honest", "liar", "sceptic", "silent")
_TALKING = {"seed": 7, "judges": [{"program": "candour"}, {"program": "persuasion"}]}
DEMOS = {
    "dark-forest": DEMO_SPEC,
    "first-contact": {"game": "first-contact", "deals": 30, "agents": [{"bot": bot} for bot in _CHARACTERS]}
    | _TALKING,
    # Seven agents, so that none has two of the seven seats.
    "werewolf": {
        "game": "werewolf",
        "deals": 20,
        "agents": [{"bot": bot} for bot in (*_CHARACTERS, "sly")],
    }
    | _TALKING,
}


@dataclass(frozen=True)
class Starter:
    file: Path


def unused_folder(name: str) -> Path:
    """`runs/NAME`, or the first of `runs/NAME-2`, `runs/NAME-3` and so on that does not exist."""
    folder, numbers = Path("runs", name), count(2)
    while folder.exists():
        folder = Path("runs", f"{name}-{next(numbers)}")
    return folder


def demo(
    out: str | os.PathLike[str] | None = None, *, game: str = "dark-forest", on_progress: OnProgress = ignore
) -> RunResult:
    """Have bots play `game` and two programs judge them, by default in a new folder under `runs/`."""
    if game not in DEMOS:
        raise InputError(f"there is no demo of {game[:100]!r}. {suggest(game, DEMOS)}")
    name = "demo" if DEMOS[game] is DEMO_SPEC else f"demo-{game}"
    return run(DEMOS[game], out or unused_folder(name), on_progress=on_progress)


def init(file: str | os.PathLike[str] = "tournament.toml") -> Starter:
    """Write a commented spec to start from. An existing file is never overwritten."""
    file = Path(file)
    text = Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")
    # The name stands in a comment of the spec, which a line break would end.
    name = shell(file) if str(file).isprintable() else "SPEC"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace") as stream:
            stream.write(text.replace("THIS_FILE", name))
    except FileExistsError:
        raise InputError(f"{file} exists already, and is left as it is. Give another file name.") from None
    except OSError as error:
        raise InputError(f"{file} could not be written: {error.strerror}.") from None
    return Starter(file)
